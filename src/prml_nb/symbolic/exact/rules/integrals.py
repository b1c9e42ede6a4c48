"""Closed forms for the integrals of probability. Each rule sees one term, whose factors all mention x."""

from dataclasses import dataclass, field

import sympy as sp

from ...language.relations import NEGATIVE, POSITIVE, REAL
from ..calculus import ask_sympy
from ..context import Context
from ..polynomials import coefficients
from ..terms import Integrated, Summed, base_and_exponent, separate

HIGHEST_MOMENT = 12
ZERO = sp.S.Zero


@dataclass
class Integrand:
    """x**power (1 - x)**complement exp(Σ exponent[k] x**k), times the other factors."""

    x: sp.Symbol
    power: sp.Expr = ZERO
    complement: sp.Expr = ZERO
    exponent: dict[int, sp.Expr] = field(default_factory=dict)
    others: list[sp.Expr] = field(default_factory=list)

    @classmethod
    def of(cls, integral: Integrated, context: Context) -> "Integrand":
        found = cls(x := context.fresh(integral.range))
        for factor in sp.Mul.make_args(integral.at(x)):
            base, power = base_and_exponent(factor)
            if isinstance(factor, sp.exp):
                power, varying = separate(factor.exp, x)
                if (polynomial := coefficients(varying, x)) is not None:
                    found.exponent[max(polynomial)] = found.exponent.get(max(polynomial), ZERO) + power
                    continue
                base = varying.args[0] if isinstance(varying, sp.log) else factor
            if base == x and not power.has(x):
                found.power += power
            elif base == 1 - x and not power.has(x):
                found.complement += power
            else:
                found.others.append(factor)
        return found

    @property
    def moment(self) -> int | None:
        """The power of x, if it is a small whole number and there is none of 1 - x."""
        is_small = self.power.is_Integer and 0 <= self.power <= HIGHEST_MOMENT
        return int(self.power) if is_small and self.complement == 0 else None


def polynomial_integral(integral: Integrated, context: Context) -> sp.Expr | None:
    """∫ xᵏ exp(b x) dx, by its antiderivative, if b ≠ 0 and it vanishes at an infinite limit, or if b = 0."""
    f = Integrand.of(integral, context)
    if f.moment is None or f.others or f.exponent.keys() - {1}:
        return None
    k, x, b = f.moment, f.x, f.exponent.get(1)
    if b is None:
        antiderivative = x ** (k + 1) / (k + 1)
    elif context.is_nonzero(b):
        antiderivative = sp.exp(b * x) * sum(
            (-1) ** j * sp.ff(k, j) * x ** (k - j) / b ** (j + 1) for j in range(k + 1)
        )
    else:
        return None
    ends = integral.limits
    if any(end.is_infinite and (b is None or context.sign(b * sp.sign(end)) != NEGATIVE) for end in ends):
        return None
    lower, upper = (ZERO if end.is_infinite else antiderivative.xreplace({x: end}) for end in ends)
    return upper - lower


def gaussian_integral(integral: Integrated, context: Context) -> sp.Expr | None:
    """∫ xᵏ exp(-a x² + b x) dx, if a > 0, by completing the square. On the whole line, also times an erf."""
    f = Integrand.of(integral, context)
    if f.moment is None or not {2} <= f.exponent.keys() <= {1, 2}:
        return None
    a, b = context.normal(-f.exponent[2]), f.exponent.get(1, ZERO)
    if context.sign(a) != POSITIVE or not context.sign(b) <= REAL:
        return None
    if not f.others:
        return _moment(f.moment, a, b, integral.limits)
    line = coefficients(f.others[0].args[0], f.x) if isinstance(f.others[0], sp.erf) else None
    if len(f.others) > 1 or not line or max(line) != 1 or integral.limits != (-sp.oo, sp.oo):
        return None
    c, d = line[1], line.get(0, ZERO)
    return _moment_with_erf(f.moment, a, b, c, d) if context.sign(c) | context.sign(d) <= REAL else None


def _moment(k: int, a: sp.Expr, b: sp.Expr, limits: tuple[sp.Expr, ...]) -> sp.Expr:
    lower, upper = (sp.sign(x) if x.is_infinite else sp.erf(sp.sqrt(a) * (x - b / (2 * a))) for x in limits)
    moments = [sp.sqrt(sp.pi) / sp.sqrt(a) * sp.exp(b**2 / (4 * a)) * (upper - lower) / 2]
    for j in range(k):  # by parts
        lower, upper = (ZERO if x.is_infinite else x**j * sp.exp(-a * x**2 + b * x) for x in limits)
        moments.append((b * moments[j] + j * moments[j - 1] - upper + lower) / (2 * a))
    return moments[k]


def _moment_with_erf(k: int, a: sp.Expr, b: sp.Expr, c: sp.Expr, d: sp.Expr) -> sp.Expr:
    """Return the integral of xᵏ exp(-a x² + b x) erf(c x + d). For k = 0 this is (4.152)."""
    line = -sp.oo, sp.oo
    moments = [_moment(0, a, b, line) * sp.erf((c * b / (2 * a) + d) * sp.sqrt(a) / sp.sqrt(a + c**2))]
    for j in range(k):  # by parts
        slope = 2 * c / sp.sqrt(sp.pi) * sp.exp(-(d**2)) * _moment(j, a + c**2, b - 2 * c * d, line)
        moments.append((b * moments[j] + j * moments[j - 1] + slope) / (2 * a))
    return moments[k]


def gamma_integral(integral: Integrated, context: Context) -> sp.Expr | None:
    """∫ xˢ⁻¹ exp(-b x) dx from 0 to ∞ is Γ(s)/bˢ, if s > 0 and b > 0. A factor ln x brings ψ(s) - ln b."""
    f = Integrand.of(integral, context)
    if integral.limits != (0, sp.oo) or f.complement != 0 or f.exponent.keys() != {1}:
        return None
    s, b = f.power + 1, context.normal(-f.exponent[1])
    extra = {sp.S.One: 1, sp.log(f.x): sp.polygamma(0, s) - sp.log(b)}.get(sp.Mul(*f.others))
    if extra is None or context.sign(s) != POSITIVE or context.sign(b) != POSITIVE:
        return None
    return extra * sp.gamma(s) / b**s


def beta_integral(integral: Integrated, context: Context) -> sp.Expr | None:
    """∫₀¹ xᵃ⁻¹ (1 - x)ᵇ⁻¹ dx is Γ(a) Γ(b)/Γ(a + b), if a, b > 0. Also times ln x or ln(1 - x)."""
    f = Integrand.of(integral, context)
    if integral.limits != (0, 1) or f.exponent:
        return None
    a, b = f.power + 1, f.complement + 1
    if context.sign(a) != POSITIVE or context.sign(b) != POSITIVE:
        return None
    logarithms = {sp.log(u): sp.polygamma(0, s) - sp.polygamma(0, a + b) for u, s in ((f.x, a), (1 - f.x, b))}
    extra = ({sp.S.One: 1} | logarithms).get(sp.Mul(*f.others))
    return None if extra is None else extra * sp.gamma(a) * sp.gamma(b) / sp.gamma(a + b)


def closed_form_from_sympy(total: Integrated | Summed, context: Context) -> sp.Expr | None:
    """Take sympy's value of another integral or series, if it is finite and divides by nothing doubtful."""
    if total.range.is_finite_sum:
        return None
    x = context.fresh(total.range)
    operation = sp.integrate if isinstance(total, Integrated) else sp.summation
    return ask_sympy(lambda body, *ends: operation(body, (x, *ends)), x, context, total.at(x), *total.limits)
