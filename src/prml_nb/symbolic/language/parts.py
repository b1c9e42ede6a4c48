"""Take expressions apart. sympy's own ``free_symbols`` and ``subs`` confuse free and bound indices."""

import re
from collections.abc import Iterator, Mapping
from functools import lru_cache

import sympy as sp
from sympy.core.function import AppliedUndef

from .notation import Expectation, ForAll, Member

NAMED = (sp.Symbol, sp.Indexed, AppliedUndef, sp.MatrixSymbol, Member)
REPEATED = (sp.Sum, sp.Product, sp.Integral)


class Unsupported(Exception):
    """The step uses something for which the checker has no rule. The message is for the reader."""


_array_called = lru_cache(4096)(sp.IndexedBase)


def split(named: sp.Basic) -> tuple[sp.Basic, tuple[sp.Expr, ...]]:
    """Return the family and the arguments of x, w[n] or f(x): (x, ()), (w, (n,)) or (f, (x,)).

    The entries of a matrix, counted from 1, are the array of the same name.
    """
    if isinstance(named, sp.MatrixSymbol):
        return _array_called(named.name), ()
    if isinstance(named, (sp.Indexed, Member)):
        return named.args[0], named.args[1:]
    if isinstance(named, AppliedUndef):
        return named.func, named.args
    return named, ()


@lru_cache(4096)
def declared(family: sp.Basic) -> Mapping[str, bool]:
    """Return what the author declared about a family, such as positive=True. Everything is real."""
    if isinstance(family, (sp.IndexedBase, sp.Idx)):
        family = family.label
    known = family.default_assumptions if isinstance(family, sp.FunctionClass) else family.assumptions0
    kept = ("positive", "negative", "nonnegative", "nonpositive", "nonzero", "integer", "even", "odd")
    return {"real": True} | {fact: True for fact in kept if known.get(fact)}


def declared_relation(family: sp.Basic) -> str | None:
    """Return the relation to zero that a family was declared with, such as ">"."""
    relations = {"positive": ">", "negative": "<", "nonnegative": ">=", "nonpositive": "<=", "nonzero": "!="}
    return next((relation for fact, relation in relations.items() if fact in declared(family)), None)


def spelling(name: str) -> str:
    r"""Return what a name looks like in print, so that ``alpha_1`` and ``\alpha_{1}`` are the same."""
    return re.sub(r"[\\{} ]", "", re.sub(r"^([A-Za-z]+)(\d+)$", r"\1_\2", name))


def bound_by(expr: sp.Basic) -> tuple[sp.Basic, ...]:
    """Return the variables to which the outermost operator of expr gives values."""
    if isinstance(expr, (*REPEATED, sp.Subs)):
        return tuple(expr.variables)
    if isinstance(expr, (Expectation, sp.Limit)):
        return (expr.args[1],)
    return tuple(expr.args[0]) if isinstance(expr, ForAll) else ()


@lru_cache(1 << 16)
def subterms(expr: sp.Basic) -> tuple[sp.Basic, ...]:
    """Return each distinct part of an expression, outermost first."""
    return tuple(dict.fromkeys([expr, *(part for arg in expr.args for part in subterms(arg))]))


def parts_in(expr: sp.Basic, *kinds: type) -> list[sp.Basic]:
    """Return the parts of these kinds, free or bound. Unlike sympy's ``atoms``, this walks a tree once."""
    return [part for part in subterms(expr) if isinstance(part, kinds)]


@lru_cache(1 << 16)
def free_parts(expr: sp.Basic) -> tuple[sp.Basic, ...]:
    """Return each x, w[n], f(x) and free index in expr, and the sizes that they mention."""
    return tuple(dict.fromkeys(_free_parts(expr)))


def _free_parts(expr: sp.Basic) -> Iterator[sp.Basic]:
    children, body = expr.args, None
    if isinstance(expr, (sp.Idx, sp.MatrixSymbol)):
        children = expr.args[1:]
    elif isinstance(expr, NAMED):
        children = (*split(expr)[1], *(expr.shape if isinstance(expr, Member) else ()))
    elif isinstance(expr, REPEATED):
        *inner_limits, (variable, *children) = expr.limits
        body = sp.Basic.__new__(type(expr), expr.function, *inner_limits) if inner_limits else expr.function
        yield from (part for part in free_parts(body) if part != variable)
    elif bound_by(expr):
        body, children = (expr.args[1], ()) if isinstance(expr, ForAll) else (expr.args[0], expr.args[2:3])
        yield from (part for part in free_parts(body) if part not in bound_by(expr))
    if isinstance(expr, (*NAMED, sp.Idx)):
        yield expr
    for child in children:
        yield from free_parts(child)


def families(*expressions: sp.Basic) -> set[sp.Basic]:
    """Return the symbols, arrays and functions that the expressions mention."""
    return {split(part)[0] for expr in expressions for part in free_parts(expr)}


def in_turn(derivative: sp.Derivative) -> list[sp.Expr]:
    """Return the variables of a derivative, each as often as it is used."""
    if not all(count.is_Integer and count <= 20 for _, count in derivative.variable_count):
        raise Unsupported("the order of a derivative must be a number, up to 20")
    return [variable for variable, count in derivative.variable_count for _ in range(count)]


def last_derivative(derivative: sp.Derivative) -> tuple[sp.Expr, sp.Expr]:
    """Return what is differentiated last, and by which variable."""
    *earlier, variable = in_turn(derivative)
    return sp.Derivative(derivative.expr, *earlier) if earlier else derivative.expr, variable


def primed(symbol: sp.Basic) -> sp.Basic:
    """Return a symbol, index, array or matrix like this one, with a prime on its name."""
    name = symbol.name + "'"
    if isinstance(symbol, sp.Idx):
        return sp.Idx(sp.Symbol(name, integer=True), *symbol.args[1:])
    if isinstance(symbol, (sp.Symbol, sp.IndexedBase)):
        return (sp.Symbol if symbol.is_Symbol else sp.IndexedBase)(name, **declared(symbol))
    return type(symbol)(name, *symbol.args[1:])


def substitute(expr: sp.Basic, values: Mapping[sp.Basic, sp.Expr]) -> sp.Basic:
    """Replace free symbols, priming a bound variable that would capture a part of a value."""
    values = {old: new for old, new in values.items() if old in free_parts(expr)}
    if not values or expr in values:
        return values.get(expr, expr)
    for variable in bound_by(expr):
        if variable in values or variable in families(*values.values()):
            expr = _rebind(expr, variable, sp.Tuple(expr, *values.values()))
    return expr.func(*(substitute(arg, values) for arg in expr.args))


def _rebind(expr: sp.Basic, variable: sp.Basic, taken: sp.Basic) -> sp.Basic:
    """Give a bound variable a name that does not occur in ``taken``."""
    if variable in free_parts(expr):
        raise Unsupported(f"{variable} is both free and bound in {expr}; rename one of them")
    fresh = primed(variable)
    while taken.has(fresh):
        fresh = primed(fresh)
    return expr.xreplace({variable: fresh})
