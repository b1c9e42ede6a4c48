"""The order of terms and factors, and where brackets are needed. sympy forgets how a formula was typed."""

from collections.abc import Iterator
from functools import lru_cache

import sympy as sp

from ..language.notation import Expectation, Group, Indicator, MatrixGroup, Scalar
from ..language.parts import NAMED, REPEATED, split

GROUPS = (Group, MatrixGroup, Scalar)
_ranks: dict[sp.Basic, int] = {}
OPERATORS = (*REPEATED, sp.Derivative, sp.Limit)  # these reach to the end of a term


def rank(*families: sp.Basic) -> None:
    """Say in what order symbols, arrays and functions are printed, since sympy forgets how they were typed.

    Examples
    --------
    >>> from sympy import symbols
    >>> from prml_nb import latex
    >>> a, z = symbols("a z")
    >>> rank(z, a)
    >>> latex(a * z + a + z)
    'z + z a + a'
    >>> rank()
    """
    _ranks.clear()
    _ranks.update({split(family)[0]: position for position, family in enumerate(families)})


def _visible(expr: sp.Basic) -> Iterator[sp.Basic]:
    """Yield the names and indices in expr, leaving out the sizes that only give their ranges."""
    if isinstance(expr, (*NAMED, sp.Idx)):
        yield expr
    inner = split(expr)[1] if isinstance(expr, (*NAMED, sp.Idx)) else expr.args
    for part in inner[:1] if isinstance(expr, REPEATED) else inner:
        yield from _visible(part)


def place(expr: sp.Basic) -> tuple:
    """Order by the page's ranks, then by name, and then by indices."""
    parts = [split(part)[0] for part in _visible(expr)]
    keys = [(_ranks.get(part, len(_ranks)), part.name.lstrip("\\").lower()) for part in parts]
    names = sorted({key for key, part in zip(keys, parts, strict=True) if not isinstance(part, sp.Idx)})
    return [key for key in names if key[0] < len(_ranks)] or names, keys, *_spelled(expr)


@lru_cache(1 << 14)
def _spelled(expr: sp.Basic) -> tuple[int, str]:
    """The last resort: fewer minus signs come first, and then the alphabet."""
    text = sp.sstr(expr, order="none") if not expr.has(sp.MatrixExpr) else sp.srepr(expr, order="none")
    return text.count("-"), text


def _weight(factor: sp.Expr) -> float:
    """Numbers lead a product. Then come names, brackets and functions, and sums close it."""
    base = factor.base if factor.is_Pow else factor
    if isinstance(base, OPERATORS):
        return 6 if isinstance(base, sp.Derivative) else 5
    if isinstance(base, (sp.log, Expectation)) or isinstance(base, Group) and base.has(sp.log, *OPERATORS):
        return 4
    if factor.is_number:
        return 0
    if isinstance(base, (sp.exp, Indicator)):
        return 2.5
    if any(split(part)[0] in _ranks for part in _visible(base) if not isinstance(part, sp.Idx)):
        return 3 if base.has(sp.log, *OPERATORS) or _is_long(base) else 2
    return 1 if isinstance(base, (*NAMED, sp.Idx)) else 3


def _is_long(factor: sp.Expr) -> bool:
    return is_sum(factor) and len({split(part)[0] for part in _visible(factor) if not part.is_integer}) > 1


def is_sum(expr: sp.Expr) -> bool:
    """Say whether expr needs brackets as a factor, or after a sum sign."""
    if isinstance(expr, GROUPS):
        return len(expr.args) > 1 or is_sum(expr.args[0])
    return bool(expr.is_Add)


def is_ratio(expr: sp.Expr) -> bool:
    """Say whether expr is a derivative of a name, which is printed as one fraction."""
    return isinstance(expr, sp.Derivative) and isinstance(expr.expr, NAMED)


def is_negative(term: sp.Expr) -> bool:
    return any(
        factor.is_Number and factor < 0
        for factor in (term.args if isinstance(term, sp.MatMul) else sp.Mul.make_args(term))
    )


def as_fraction(product: sp.Expr) -> tuple[list[sp.Expr], list[sp.Expr], int]:
    """Return the factors above and below the line, and the sign. sympy's √2/(2√π) becomes 1/√(2π) again."""
    factors = sp.Mul.make_args(product)
    number = sp.Mul(*(f for f in factors if f.is_Rational))
    above, below = [], []
    for factor in (f for f in factors if not f.is_Rational):
        base, exponent = factor.args if factor.is_Pow else (factor, sp.S.One)
        if exponent == sp.S.Half and base.is_Integer and base > 0 and number.q % base == 0:
            number, exponent = number * base, -exponent
        if exponent.is_Rational and exponent < 0:
            below.append(base if exponent == -1 else sp.Pow(base, -exponent, evaluate=False))
        else:
            above.append(factor)
    for side, whole in ((above, abs(number.p)), (below, number.q)):
        roots = [f for f in side if f.is_Pow and f.exp == sp.S.Half and f.base.is_positive]
        if len(roots) > 1:
            side[:] = [f for f in side if f not in roots] + [sp.sqrt(Group(sp.Mul(*(r.base for r in roots))))]
        side += [sp.S(whole)] * (whole != 1)
    return above, below, -1 if number < 0 else 1


def term_order(term: sp.Expr) -> tuple:
    """Positive terms come first."""
    return is_negative(term), not _ranks and term.has(*OPERATORS), place(term)


def factor_order(factor: sp.Expr) -> tuple:
    return _weight(factor), not factor.is_Number, place(factor)


def is_open_ended(expr: sp.Expr) -> bool:
    """Say whether a factor that followed expr would seem to stand under one of its sums or derivatives."""
    if is_sum(expr):
        return False  # it gets brackets anyway
    if isinstance(expr, (*GROUPS, sp.Mul)):
        return any(map(is_open_ended, expr.args))
    return isinstance(expr, OPERATORS) and not is_ratio(expr)
