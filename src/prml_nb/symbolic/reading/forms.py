"""Set aside how a formula was typed, to compare it with another."""

import sympy as sp

from ..language.notation import Expectation, Group, Matrices, MatrixGroup, Member
from ..language.parts import NAMED, Unsupported, split, substitute

NAMES = (sp.Symbol, sp.Idx, sp.Indexed, sp.MatrixSymbol, Matrices, Member)


def plain(expr: sp.Basic) -> sp.Basic:
    """Return a formula as sympy would have made it, without the Groups that keep its typed form."""
    if not expr.args or isinstance(expr, (*NAMES, sp.MatrixBase)):
        return expr
    args = [plain(arg) for arg in expr.args]
    if isinstance(expr, Group):
        return sp.Add(*args)
    if isinstance(expr, (MatrixGroup, sp.MatAdd)):
        terms = [term for arg in args for term in (arg.args if isinstance(arg, MatrixGroup) else [arg])]
        return terms[0] if len(terms) == 1 and terms[0].is_Matrix else Group(*sp.ordered(terms))
    if isinstance(expr, sp.MatMul):
        factors = [factor for arg in args for factor in (arg.args if isinstance(arg, sp.MatMul) else [arg])]
        scale = sp.Mul(*(factor for factor in factors if not factor.is_Matrix))
        factors = [scale] * (scale != 1) + [factor for factor in factors if factor.is_Matrix]
        return sp.MatMul(*factors) if factors[1:] else factors[0]
    return expr.func(*args, evaluate=False) if isinstance(expr, sp.Rel) else expr.func(*args)


def form(expr: sp.Basic) -> sp.Basic:
    """Return what is left of a formula without its order, its spare brackets and the letters of its sums."""
    return _renamed(plain(expr), 0)


def _renamed(expr: sp.Basic, depth: int) -> sp.Basic:
    if isinstance(expr, (sp.Sum, sp.Product)):
        fresh = {v: sp.Symbol(f"#{depth + i}", integer=True) for i, v in enumerate(expr.variables)}
        body = _renamed(expr.function.xreplace(fresh), depth + len(fresh))
        return expr.func(body, *(limit.xreplace(fresh) for limit in expr.limits))
    if expr.has(sp.Sum, sp.Product):
        return expr.func(*(_renamed(part, depth) for part in expr.args))
    return expr


def written_out(expr: sp.Basic, definitions: list[sp.Eq]) -> sp.Basic:
    """Return a formula with each defined name replaced by its meaning."""
    meanings = {split(definition.lhs)[0]: definition for definition in definitions}

    def unfold(part: sp.Basic) -> sp.Basic:
        if isinstance(part, NAMED) and split(part)[0] in meanings:
            definition, arguments = meanings[split(part)[0]], map(unfold, split(part)[1])
            values = dict(zip(split(definition.lhs)[1], arguments, strict=True))
            return Group(unfold(substitute(definition.rhs, values)))
        if not part.args or isinstance(part, (*NAMES, sp.MatrixBase)):
            return part
        kept = isinstance(
            part, (sp.Derivative, sp.Sum, sp.Product, sp.Integral, sp.Subs, sp.Limit, Expectation)
        )
        return part.func(unfold(part.args[0]), *(part.args[1:] if kept else map(unfold, part.args[1:])))

    try:
        return unfold(expr)
    except Unsupported:  # a definition uses one letter in two ways
        return expr


def length(expr: sp.Basic) -> int:
    """Count the names, numbers and operations in a formula."""
    if isinstance(expr, NAMES):
        return 1
    return 1 + sum(map(length, expr.args[:1] if isinstance(expr, (sp.Sum, sp.Product)) else expr.args))
