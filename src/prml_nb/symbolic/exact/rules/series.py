"""Closed forms for sums of powers, and for geometric, binomial and exponential series.

Each rule sees one term rᵏ aʳ g(r). The factor rᵏ is put in by applying a d/da to the sum k times.
"""

from collections.abc import Iterator
from dataclasses import dataclass

import sympy as sp
from sympy.functions.combinatorial.numbers import stirling

from ...language.parts import parts_in
from ...language.relations import NONNEGATIVE, POSITIVE
from ..context import Context
from ..polynomials import coefficients
from ..terms import Arbitrary, Summed, base_and_exponent, symbols_in

HIGHEST_MOMENT = 8


@dataclass
class Summand:
    """r**moment, times base**(slope r + offset) for each triple in ``powers``, over some factorials."""

    r: sp.Symbol
    moment: int
    powers: list[tuple[sp.Expr, sp.Expr, sp.Expr]]
    factorials: set[sp.Expr]

    def ratio(self, rising: bool = True) -> sp.Expr:
        """Return what a step up multiplies by, from the powers that rise or from those that fall."""
        return sp.Mul(*(b ** (s if rising else -s) for b, s, _ in self.powers if _falls(b, s) != rising))

    def at_ends(self, first: sp.Expr, last: sp.Expr) -> Iterator[sp.Expr]:
        """Yield each power where its exponent is least."""
        return (b ** (s * (last if _falls(b, s) else first) + c) for b, s, c in self.powers)


def _falls(base: sp.Expr, slope: sp.Expr) -> bool:
    return bool(slope.is_Integer and slope < 0 and base != sp.E)


def _read(total: Summed, context: Context) -> Summand | None:
    if any(total.variables[0] in symbols_in(array) for array in parts_in(total.body, Arbitrary)):
        return None  # no formula sums an arbitrary array
    summand = Summand(r := context.fresh(total.range), 0, [], set())
    for factor in sp.Mul.make_args(total.at(r)):
        base, exponent = (sp.E, factor.exp) if isinstance(factor, sp.exp) else base_and_exponent(factor)
        line = coefficients(exponent, r)
        if base == r and exponent.is_Integer and 0 < exponent <= HIGHEST_MOMENT:
            summand.moment = int(exponent)
        elif base == r and exponent == -1:  # r! has become r Γ(r)
            summand.moment = -1
        elif isinstance(base, sp.gamma) and exponent == -1:
            summand.factorials.add(base.args[0] - 1)
        elif r not in symbols_in(base) and line and max(line) == 1 and (base == sp.E or line[1].is_Integer):
            summand.powers.append((base, line[1], line.get(0, sp.S.Zero)))
        else:
            return None
    if r - 1 in summand.factorials:  # 1/(r - 1)! = r/r!
        summand.factorials ^= {r - 1, r}
        summand.moment += 1
    return summand if summand.moment >= 0 else None


def sum_of_powers(total: Summed, context: Context) -> sp.Expr | None:
    """Σ rᵏ over a finite range is a polynomial in its limits."""
    if not total.range.is_finite_sum or base_and_exponent(total.body)[0] not in total.variables:
        return None
    if (summand := _read(total, context)) is None:
        return None
    n = sp.Dummy()
    up_to = sp.expand((sp.bernoulli(summand.moment + 1, n + 1)) / (summand.moment + 1))
    return up_to.xreplace({n: total.range.upper}) - up_to.xreplace({n: total.range.lower - 1})


def geometric_sum(total: Summed, context: Context) -> sp.Expr | None:
    """Σ aʳ over 0..n - 1 is (1 - aⁿ)/(1 - a), if a ≠ 1. Over 0..∞ it is 1/(1 - a), if -1 < a < 1."""
    summand = None if total.has(sp.gamma) else _read(total, context)
    if summand is None or not summand.powers:
        return None
    _, lower, upper = total.range
    ratio = summand.ratio() / summand.ratio(rising=False)
    first = sp.Mul(*summand.at_ends(lower, lower))
    if not (context.has_value(ratio) and context.has_value(first)):
        return None
    ratio = context.normal(ratio)
    if upper.is_infinite:
        converges = all(context.sign(context.normal(1 + side * ratio)) == POSITIVE for side in (1, -1))
        if not converges:
            return None
    elif not context.is_nonzero(context.normal(1 - ratio)):
        return None
    a, a_to_n = sp.Dummy(), sp.Dummy()
    n = sp.S.Zero if upper.is_infinite else total.range.total_of_one
    value = (1 - a_to_n) / (1 - a)
    for _ in range(summand.moment):  # r = lower + the number of steps taken
        value = lower * value + a * value.diff(a) + n * a_to_n * value.diff(a_to_n)
    return first * value.xreplace({a: ratio, a_to_n: sp.S.Zero if upper.is_infinite else ratio**n})


def binomial_sum(total: Summed, context: Context) -> sp.Expr | None:
    """Σ aʳ bⁿ⁻ʳ/(r! (n - r)!) over 0..n is (a + b)ⁿ/n!, and Σ aʳ/r! over 0..∞ is eᵃ."""
    summand = _read(total, context) if total.has(sp.gamma) else None
    _, lower, n = total.range
    if summand is None or lower not in (0, 1):
        return None
    r, a, b = summand.r, summand.ratio(), summand.ratio(rising=False)
    if summand.factorials != ({r} if n.is_infinite else {r, n - r}) or (n.is_infinite and b != 1):
        return None
    # With S the Stirling numbers, rᵏ = Σ_j S(k, j) r (r - 1) ... (r - j + 1). Each shifts the sum.
    start = sp.Mul(*summand.at_ends(sp.S.Zero, n))
    parts = []
    for j in range(summand.moment + 1):
        shifted = (
            sp.exp(a)
            if n.is_infinite
            else sp.ff(n, j).expand(func=True) * (a + b) ** (n - j) / sp.gamma(n + 1)
        )
        parts.append(stirling(summand.moment, j) * a**j * shifted)
    if lower == 1 and summand.moment == 0:
        parts.append(-1 if n.is_infinite else -(b**n) / sp.gamma(n + 1))
    divides = not n.is_infinite and not context.sign(n - summand.moment) <= NONNEGATIVE
    if not context.has_value(start) or (divides and not context.is_nonzero(context.normal(a + b))):
        return None
    return start * sp.Add(*parts)
