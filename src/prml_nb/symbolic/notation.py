"""The few pieces of notation that sympy lacks, and the vocabulary for taking expressions apart."""

from collections.abc import Iterator

import sympy as sp
from sympy.core.function import AppliedUndef


class Unsupported(Exception):
    """The step uses something for which the checker has no rule."""


class Expectation(sp.Expr):
    """``Expectation(f, x)`` is the average of f over x, for any one distribution of x.

    Every other symbol is held fixed, and the distribution does not depend on it.

    >>> from sympy import Function, symbols
    >>> from prml_nb import check
    >>> x, c = symbols("x c")
    >>> f = Function("f")
    >>> check(Expectation(c * f(x) + 1, x), c * Expectation(f(x), x) + 1).status
    'proved'
    """

    is_commutative = True

    def __new__(cls, body: sp.Expr, variable: sp.Symbol) -> "Expectation":
        if not isinstance(variable, sp.Symbol):
            raise TypeError(f"Expectation averages over a Symbol, not over {variable!r}")
        return super().__new__(cls, sp.sympify(body, strict=True), variable)


class Group(sp.Function):
    """``Group(e)`` equals e, but sympy leaves it as typed: use it to show a step before it is simplified.

    ``Group(a, b, c)`` is a + b + c, printed in that order.

    >>> from sympy import Symbol
    >>> from prml_nb import latex
    >>> x = Symbol("x")
    >>> print(latex(2 * Group(x, -1, x)))
    2 \\left(x - 1 + x\\right)
    """

    is_commutative = True


class Scalar(sp.Trace):
    """``Scalar(w.T * x)`` is a 1 × 1 matrix as a number, which can go into exp, ln or a sum of numbers.

    >>> from sympy import MatrixSymbol, Symbol, exp
    >>> from prml_nb import check
    >>> D = Symbol("D", integer=True, positive=True)
    >>> w, x = MatrixSymbol("w", D, 1), MatrixSymbol("x", D, 1)
    >>> check(exp(Scalar(w.T * x) + 1), exp(1) * exp(Scalar(x.T * w))).status
    'proved'
    """

    def __new__(cls, matrix: sp.MatrixExpr) -> sp.Expr:
        if shape(matrix) != (1, 1):
            raise ValueError(f"Scalar takes a 1 × 1 matrix, not {matrix}")
        return super().__new__(cls, matrix)


class Entry(sp.Expr):
    """Entry (i, j) of a matrix expression, counting from 1."""

    is_commutative = True

    def __new__(cls, matrix: sp.Expr, i: sp.Expr | int, j: sp.Expr | int) -> sp.Expr:
        if isinstance(matrix, sp.MatrixSymbol):
            return split(matrix)[0][i, j]
        return super().__new__(cls, matrix, sp.S(i), sp.S(j))


def shape(expr: sp.Basic) -> tuple[sp.Expr, ...]:
    """Return the shape of a matrix or of a gradient with respect to one, and () for a scalar."""
    if isinstance(expr, sp.Derivative):
        shapes = [shape(variable) for variable, _ in expr.variable_count]
        if any(shapes) and (expr.derivative_count != 1 or shape(expr.expr) not in ((), (1, 1))):
            raise ValueError(
                "only a gradient may be taken by a matrix; write a Jacobian or Hessian by entries"
            )
        return shapes[0]
    return tuple(expr.shape) if isinstance(expr, (sp.MatrixExpr, sp.MatrixBase)) else ()


class Indicator(sp.Expr):
    """PRML's I(condition), which is 1 where the condition holds and 0 elsewhere.

    >>> from sympy import Ne
    >>> Indicator(Ne(1, -1))
    1
    """

    is_commutative = True
    is_nonnegative = True

    def __new__(cls, condition: sp.Basic) -> sp.Expr:
        if condition in (sp.true, sp.false):
            return sp.S(int(bool(condition)))
        return super().__new__(cls, condition)  # a Piecewise here would swallow the factors around it


NAMED = (sp.Symbol, sp.Indexed, AppliedUndef, sp.MatrixSymbol)
BINDERS = (sp.Sum, sp.Product, sp.Integral)
WRAPPERS = (Group, Indicator)


def unwrap(wrapper: sp.Expr) -> sp.Expr:
    """Return the plain sympy that a piece of notation stands for."""
    if isinstance(wrapper, Indicator):
        return sp.Piecewise((1, wrapper.args[0]), (0, True))
    return sp.Add(*wrapper.args)


def split(named: sp.Basic) -> tuple[sp.Basic, tuple[sp.Expr, ...]]:
    """Return the family and the arguments of x, w[n] or f(x): (x, ()), (w, (n,)) or (f, (x,))."""
    if isinstance(named, sp.Indexed):
        return named.base, named.indices
    if isinstance(named, AppliedUndef):
        return named.func, named.args
    return sp.IndexedBase(named.name) if isinstance(named, sp.MatrixSymbol) else named, ()


def in_turn(derivative: sp.Derivative) -> list[sp.Expr]:
    """Return the variables of a derivative, each as often as it is used."""
    if not all(count.is_Integer for _, count in derivative.variable_count):
        raise Unsupported("the order of a derivative must be a number")
    return [variable for variable, count in derivative.variable_count for _ in range(count)]


def declared(family: sp.Basic) -> dict[str, bool]:
    """Return what the author declared about a family, such as positive=True. Everything is real."""
    if isinstance(family, (sp.IndexedBase, sp.Idx)):
        family = family.label
    known = family.default_assumptions if isinstance(family, sp.FunctionClass) else family.assumptions0
    kept = ("positive", "negative", "nonnegative", "nonpositive", "nonzero", "integer", "even", "odd")
    return {"real": True} | {fact: True for fact in kept if known.get(fact)}


def free_parts(expr: sp.Basic, bound: frozenset[sp.Basic] = frozenset()) -> Iterator[sp.Basic]:
    """Yield each x, w[n], f(x) and free index in expr. (free_symbols mixes in labels and bound indices.)"""
    children = expr.args
    if isinstance(expr, (*NAMED, sp.Idx)):
        if expr in bound:
            return
        yield expr
        children = expr.args[1:] if isinstance(expr, (sp.Idx, sp.MatrixSymbol)) else split(expr)[1]
    elif isinstance(expr, BINDERS):
        for variable, *limits in reversed(expr.limits):
            yield from free_parts(sp.Tuple(*limits), bound)
            bound |= {variable}
        children = (expr.function,)
    elif isinstance(expr, (Expectation, sp.Limit)):
        bound |= {expr.args[1]}
        children = expr.args[0:3:2]
    for child in children:
        yield from free_parts(child, bound)


def families(expr: sp.Basic) -> set[sp.Basic]:
    """Return the symbols, arrays and functions that expr mentions."""
    return {split(part)[0] for part in free_parts(expr)}
