"""What a formula takes for granted: whoever writes ln a means that a > 0."""

from collections.abc import Iterator

import sympy as sp
from sympy.core.function import AppliedUndef

from ..language.notation import Matrices, Scalar
from .contents import family, free_indices, names_in
from .forms import plain
from .standard import GAUSSIAN, SIGMOID


def conditions(formulas: list[sp.Basic], definitions: list[sp.Eq]) -> list[sp.Basic]:
    """Return what makes the formulas real, and the meanings of the defined names that they use."""
    meanings = {family(definition.lhs): definition for definition in definitions}
    found = dict.fromkeys(c for formula in formulas for c in _of(formula, meanings, frozenset()))
    strict = {c.lhs for c in found if isinstance(c, sp.StrictGreaterThan)}
    return [c for c in found if not (isinstance(c, sp.GreaterThan) and c.lhs in strict)]


def _of(expr: sp.Basic, meanings: dict[sp.Basic, sp.Eq], bound: frozenset[sp.Basic]) -> Iterator[sp.Basic]:
    if (definition := meanings.get(family(expr))) is not None:
        others = {name: other for name, other in meanings.items() if other is not definition}
        pairs = zip(definition.lhs.args, expr.args, strict=False) if isinstance(expr, AppliedUndef) else ()
        point = dict(pairs)
        for condition in _of(definition.rhs, others, bound):
            yield from _signed(condition.lhs.subs(point, simultaneous=True), condition.rel_op, bound)
    if isinstance(expr, sp.Subs):
        point = dict(zip(expr.variables, expr.point, strict=True))
        for condition in _of(expr.expr, meanings, bound):
            yield from _signed(condition.lhs.subs(point), condition.rel_op, bound)
        expr = expr.point
    if isinstance(expr, (sp.Integral, sp.Limit)):
        bound |= {expr.args[1]} if isinstance(expr, sp.Limit) else set(expr.variables)
    if isinstance(expr, sp.log):
        yield from _signed(expr.args[0], ">", bound)
    elif isinstance(expr, GAUSSIAN):
        yield from _signed(expr.args[2], ">", bound)
    elif isinstance(expr, sp.Pow) and not plain(expr.exp).is_integer:
        yield from _signed(expr.base, ">=" if expr.exp.is_positive else ">", bound)
    for part in (
        expr.args if not isinstance(expr, (sp.Idx, sp.MatrixSymbol, sp.IndexedBase, Matrices)) else ()
    ):
        yield from _of(part, meanings, bound)


def _signed(typed: sp.Expr, relation: str, bound: frozenset[sp.Basic]) -> Iterator[sp.Basic]:
    value = plain(typed)
    if value.is_Mul:  # 2π/α > 0 says that α > 0
        value = sp.Mul(*(factor for factor in value.args if not (factor.is_number and factor.is_positive)))
    if value.is_Pow and value.exp == -1:
        value, relation = value.base, ">"
    evident = value.replace(SIGMOID, lambda a: sp.Dummy(positive=True)).replace(GAUSSIAN, lambda *_: sp.S.One)
    evident = evident.replace(sp.exp, lambda _: sp.Dummy(positive=True))
    if value.has(Scalar) and value.has(sp.exp):  # the parts of a Gaussian have conditions of their own
        evident = evident.replace(lambda part: part.is_Pow and not part.exp.is_integer, lambda _: sp.S.One)
    is_evident = evident.is_positive if relation == ">" else evident.is_nonnegative
    # Where an integral runs is for its limits to say, and an index is whatever its sum makes it.
    about_the_range = value.has(*bound) and not value.has(AppliedUndef)
    about_counts = all(name.is_integer for name in names_in(value).values()) and free_indices(value)
    if not (value.is_number or is_evident or about_the_range or about_counts):
        yield sp.Rel(value, 0, relation, evaluate=False)
