"""What a formula mentions, as a reader sees it: the N that is only a sum's limit is not in sight."""

from collections.abc import Iterator

import sympy as sp
from sympy.core.function import AppliedUndef

from ..language.notation import Expectation, Member
from .standard import DEFINED


def family(expr: sp.Basic) -> sp.Basic | None:
    """Return the x of x, x_n or x(a), and None for anything that is no name."""
    if isinstance(expr, AppliedUndef):
        return expr.func
    if isinstance(expr, (sp.Indexed, Member)):
        return expr.args[0]
    return expr if isinstance(expr, (sp.Symbol, sp.MatrixSymbol, sp.Idx)) else None


def in_sight(expr: sp.Basic, bound: frozenset[sp.Basic] = frozenset()) -> Iterator[sp.Basic]:
    """Yield each x, x_n, f(x) and free index."""
    parts = expr.args
    if family(expr) is not None:
        if expr not in bound:
            yield expr
        parts = (
            ()
            if isinstance(expr, (sp.Idx, sp.MatrixSymbol))
            else parts[isinstance(expr, (sp.Indexed, Member)) :]
        )
    elif isinstance(expr, (sp.Sum, sp.Product)):
        parts, bound = parts[:1], bound | set(expr.variables)
    elif isinstance(expr, (sp.Integral, sp.Subs)):
        bound |= set(expr.variables)
    elif isinstance(expr, (Expectation, sp.Limit)):
        parts, bound = parts[0:3:2], bound | {parts[1]}
    elif isinstance(expr, (sp.Identity, sp.OneMatrix, sp.MatrixBase)):
        parts = tuple(expr) if isinstance(expr, sp.MatrixBase) else ()
    for part in parts:
        yield from in_sight(part, bound)


def _is_index(part: sp.Basic) -> bool:
    return isinstance(part, sp.Idx) or (part.is_Symbol and part.is_integer and not part.is_positive)


def names_in(*formulas: sp.Basic) -> dict[sp.Basic, sp.Basic]:
    """Return one use of each name, by family, other than the indices and the standard functions."""
    standard = {definition.lhs.func for definition in DEFINED.values()}
    parts = [part for formula in formulas for part in in_sight(formula) if not _is_index(part)]
    found: dict[sp.Basic, sp.Basic] = {}
    for part in parts:
        if family(part) not in standard:
            found.setdefault(family(part), part)
    return found


def free_indices(*formulas: sp.Basic) -> set[sp.Basic]:
    return {part for formula in formulas for part in in_sight(formula) if _is_index(part)}
