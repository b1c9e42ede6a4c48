"""Compare the numbers that an instance comes to."""

from contextlib import suppress

import mpmath
import sympy as sp
from sympy.core.evalf import PrecisionExhausted

from .claims import RELATIONS, Hypothesis
from .notation import declared

DIGITS = 120


class Unsuitable(Exception):
    """These numbers break a hypothesis, leave a side undefined or cannot be told apart."""


def as_declared(family: sp.Basic, value: sp.Expr) -> bool:
    value = _decimal(value, 15) if value.has(sp.Integral, sp.Sum) else value
    return all(getattr(value, f"is_{fact}") for fact in declared(family))


def meets(h: Hypothesis, case: sp.Expr) -> bool:
    if h.relation == "in":
        return any(stands(case, "==", value) for value in h.rhs)
    return stands(case, h.relation, sp.S.Zero)


def stands(lhs: sp.Expr, relation: str, rhs: sp.Expr) -> bool:
    """Say whether lhs stands in the relation to rhs."""
    allowed = RELATIONS[relation]
    if _sign(lhs, rhs, strict=0 not in allowed) in allowed:
        return True
    if any(sp.Tuple(*i.limits).has(sp.oo, -sp.oo) for i in sp.Tuple(lhs, rhs).atoms(sp.Integral)):
        # Quadrature can miss a narrow peak on an endless range, so a failure needs a second opinion.
        lhs, rhs = lhs.doit(), rhs.doit()
        if sp.Tuple(lhs, rhs).has(sp.Integral) or stands(lhs, relation, rhs):
            raise Unsuitable
    return False


def _sign(lhs: sp.Expr, rhs: sp.Expr, strict: bool) -> complex:
    """Return the sign of lhs - rhs: exactly if it is rational, and otherwise from many digits."""
    if any(side.has(sp.nan, sp.zoo) or side.is_infinite or not side.is_number for side in (lhs, rhs)):
        raise Unsuitable
    if (lhs - rhs).is_Rational:
        return int(sp.sign(lhs - rhs))
    digits = 15 if sp.Tuple(lhs, rhs).has(sp.Integral, sp.Sum) else DIGITS
    left, right = _decimal(lhs, digits), _decimal(rhs, digits)
    gap, scale = left - right, 1 + abs(left) + abs(right)
    if not (scale.is_Number and scale.is_finite):
        raise Unsuitable
    if abs(gap) < scale * sp.Rational(10) ** (digits // 6 + 2 - digits):
        return _sign_of_tiny(lhs - rhs) if strict else 0
    if not abs(_decimal(lhs - rhs, digits + 10) - gap) < abs(gap) / 1000:  # a disguised 1/0
        raise Unsuitable
    return int(sp.sign(gap)) if gap.is_real else 1j


def _sign_of_tiny(gap: sp.Expr) -> int:
    """A strict inequality must not fail merely because its sides are close."""
    if gap.has(sp.Integral, sp.Sum):
        raise Unsuitable
    if gap.expand() == 0:
        return 0
    with suppress(PrecisionExhausted):
        if value := gap.evalf(5, strict=True, maxn=400):
            return int(sp.sign(value))
    raise Unsuitable


def _decimal(expr: sp.Expr, digits: int) -> sp.Expr:
    """Evaluate a number, with mpmath's quadrature: sympy's gives up on an integral that is zero."""
    areas = {}
    for integral in (i for i in expr.atoms(sp.Integral) if i.is_number and len(i.limits) == 1):
        z, lower, upper = integral.limits[0]
        with mpmath.workdps(digits + 5):
            ends = [float(end) if end.is_infinite else end.evalf(digits + 5) for end in (lower, upper)]
            area, error = mpmath.quad(sp.lambdify(z, integral.function, "mpmath"), ends, error=True)
            if not error < 1e-13 * (1 + abs(area)):
                raise Unsuitable
            areas[integral] = sp.sympify(area)
    return expr.xreplace(areas).evalf(digits)
