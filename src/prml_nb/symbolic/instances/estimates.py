"""Numerical integrals, series and limits. They give floats, which never refute a step by themselves."""

import math
from collections.abc import Callable
from fractions import Fraction

from .duals import Dual, magnitude, plain
from .enclosures import TOLERANCE, Number, Unsuitable

Function = Callable[[Number], Number]


class OnlyKnownAtPoints(Exception):
    """An arbitrary function was asked for its value at a point of a numerical integration."""


def integral(f: Function, lower: Number, upper: Number) -> Number:
    """Integrate f. Limits with slopes bring the terms of Leibniz's rule."""
    moving = [end for end in (lower, upper) if isinstance(end, Dual)]
    if not moving:
        try:
            return _double_exponential(f, float(plain(lower)), float(plain(upper)))
        except OnlyKnownAtPoints:
            return _stand_in(f, lower, upper)
    h = max(moving, key=lambda end: end.level)
    (a, a_slope), (b, b_slope) = h.parts_of(lower), h.parts_of(upper)
    edges = [slope * f(end) for end, slope in ((a, -a_slope), (b, b_slope)) if slope != 0]
    return integral(f, a, b) + Dual(h.level, 0, 1) * sum(edges)


def _stand_in(f: Function, lower: Number, upper: Number) -> Number:
    """Replace the integral of an arbitrary function by a three-point sum. Both are linear and positive."""
    start = next((end for end in (lower, upper - 3) if magnitude(end) < math.inf), -1)
    width = upper - lower if magnitude(lower) + magnitude(upper) < math.inf else 3
    return sum(f(start + width * Fraction(i, 4)) for i in (1, 2, 3)) * width * (1 / 3)


def _double_exponential(f: Function, lower: float, upper: float) -> Number:
    """The trapezium rule, after a substitution that makes the integrand die away quickly at both ends."""
    if lower >= upper:
        return 0.0 if lower == upper else -_double_exponential(f, upper, lower)

    def term(t: float) -> Number:
        u, weight = math.sinh(t), math.cosh(t)
        if math.isinf(lower) and math.isinf(upper):
            x, weight = math.sinh(u), weight * math.cosh(u)
        elif math.isinf(lower) or math.isinf(upper):
            x, weight = (
                lower + math.exp(u) if math.isinf(upper) else upper - math.exp(u),
                weight * math.exp(u),
            )
        else:
            x, weight = (
                lower + (upper - lower) / (1 + math.exp(-2 * u)),
                weight * (upper - lower) / (2 * math.cosh(u) ** 2),
            )
        try:
            value = f(x) * weight if lower < x < upper else 0.0
        except (Unsuitable, ZeroDivisionError, OverflowError):
            value = math.nan
        if not math.isfinite(magnitude(value)):
            if abs(t) < 1.5:
                raise Unsuitable
            return 0.0  # floats overflow far out, where a convergent integrand is negligible
        return value

    step, reach = 1 / 4, 4.5
    terms = [term(step * i) for i in range(-18, 19)]
    sizes = [size for size in map(magnitude, terms) if size]
    if sizes and max(magnitude(terms[0]), magnitude(terms[-1])) > TOLERANCE * max(sizes):
        raise Unsuitable  # it may diverge
    reach = min(
        reach,
        step * (1 + max((abs(i - 18) for i, t in enumerate(terms) if magnitude(t) > 1e-15), default=18)),
    )
    total = sum(terms) * step
    for _ in range(6):
        step, previous = step / 2, total
        total = (
            total * 0.5
            + sum(term(step * i) for i in range(1 - round(reach / step), round(reach / step), 2)) * step
        )
        if step < 1 / 8 and magnitude(total - previous) < TOLERANCE / 10 * (1 + magnitude(total)):
            return total
    raise Unsuitable


def series(f: Function, first: int) -> Number:
    """Sum f from first to ∞. A tail like 1/n is removed by Richardson's extrapolation."""
    table: list[Number] = []
    total, done = 0.0, 0
    for length in (16, 32, 64, 128, 256, 512):
        added = sum(f(first + n) * 1.0 for n in range(done, length))
        total, done = total + added, length
        if length > 32 and magnitude(added) < TOLERANCE / 100 * magnitude(total):
            return total
        previous, table = table, [total]
        for order, estimate in enumerate(previous, 1):
            table.append(table[-1] + (table[-1] - estimate) * (1 / (2**order - 1)))
    return _if_settled(table[-1], previous[-1])


def limit(f: Function, point: Number, direction: str) -> Number:
    """Read a limit from two values very near its point."""
    if isinstance(point, float):
        near = [int(math.copysign(1, point)) * 10**digits for digits in (10, 14)]
    else:
        sides = {"+": (1, 1), "-": (-1, -1)}.get(direction, (1, -1))
        near = [point + Fraction(side, 10**digits) for side, digits in zip(sides, (18, 22), strict=True)]
    return _if_settled(f(near[1]) * 1.0, f(near[0]) * 1.0)


def _if_settled(best: Number, rougher: Number) -> Number:
    if not magnitude(best - rougher) < TOLERANCE * (1 + magnitude(best)) < math.inf:
        raise Unsuitable
    return best
