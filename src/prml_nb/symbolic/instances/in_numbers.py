"""Write an expression out in exact fractions and enclosures, with derivatives by dual numbers."""

import math
from collections.abc import Callable
from fractions import Fraction
from functools import reduce

import sympy as sp

from ..language.budget import spend
from ..language.parts import Unsupported
from ..language.relations import RELATIONS
from . import duals, enclosures, estimates
from .duals import Dual, divide, exp, gamma, log, plain, power, side_of
from .enclosures import Enclosure, Number, Unsuitable, signs
from .writing_out import Value, WrittenOut, each

HALF = Fraction(1, 2)
CONSTANTS = {
    **{sp.pi: enclosures.PI, sp.E: exp(1), sp.I: enclosures.I, sp.EulerGamma: enclosures.EULER_GAMMA},
    **{sp.oo: math.inf, -sp.oo: -math.inf, sp.true: True, sp.false: False},
}


def _binomial(n: Number, k: Number) -> Number:
    if not isinstance(k, (int, Fraction)) or k.denominator != 1:
        return divide(gamma(n + 1), gamma(k + 1) * gamma(n - k + 1))
    spend(abs(int(k)))
    return math.prod((n - i) * Fraction(1, i + 1) for i in range(int(k))) if k >= 0 else 0


FUNCTIONS: dict[type, Callable] = {
    sp.Pow: power,
    sp.exp: exp,
    sp.log: log,
    sp.erf: duals.erf,
    sp.erfc: lambda x: 1 - duals.erf(x),
    sp.sin: duals.sin,
    sp.cos: duals.cos,
    sp.tan: lambda x: divide(duals.sin(x), duals.cos(x)),
    sp.cot: lambda x: divide(duals.cos(x), duals.sin(x)),
    sp.atan: duals.atan,
    sp.sinh: lambda x: (exp(x) - exp(-x)) * HALF,
    sp.cosh: lambda x: (exp(x) + exp(-x)) * HALF,
    sp.sech: lambda x: divide(2, exp(x) + exp(-x)),
    sp.tanh: lambda x: 1 - divide(2, exp(2 * x) + 1),
    sp.asinh: lambda x: log(x + power(power(x, 2) + 1, HALF)),
    sp.atanh: lambda x: (log(1 + x) - log(1 - x)) * HALF,
    sp.gamma: gamma,
    sp.loggamma: lambda x: log(gamma(x)) if side_of(x) > 0 else log(0),
    sp.polygamma: duals.polygamma,
    sp.digamma: lambda x: duals.polygamma(0, x),
    sp.factorial: lambda x: gamma(x + 1),
    sp.beta: lambda a, b: divide(gamma(a) * gamma(b), gamma(a + b)),
    sp.binomial: _binomial,
    sp.Abs: lambda x: x * side_of(x),
    sp.sign: side_of,
    sp.Heaviside: lambda x, at_zero: (side_of(x) + 1) // 2 if side_of(x) else at_zero,
    sp.Max: lambda *xs: reduce(lambda a, b: a if side_of(a - b) > 0 else b, xs),
    sp.Min: lambda *xs: reduce(lambda a, b: a if side_of(a - b) < 0 else b, xs),
    sp.floor: duals.floor,
    sp.ceiling: lambda x: -duals.floor(-x),
    sp.Mod: lambda a, b: a - b * duals.floor(divide(a, b)),
    sp.KroneckerDelta: lambda a, b: int(side_of(a - b) == 0),
    sp.And: lambda *truths: all(truths),
    sp.Or: lambda *truths: any(truths),
    sp.Not: lambda truth: not truth,
}


class InNumbers(WrittenOut):
    negative: list[sp.Expr]  # what stood under a logarithm or a root, and was negative
    is_integrating = False

    def apply(self, expr: sp.Basic, args: list[Value]) -> Value:
        if expr.is_Rational:
            return expr.p if expr.q == 1 else Fraction(expr.p, expr.q)
        if isinstance(expr, sp.Rel):
            return side_of(args[0] - args[1]) in RELATIONS[expr.rel_op]
        if not args and expr in CONSTANTS:
            return self._rounded(CONSTANTS[expr]) if expr.is_NumberSymbol else CONSTANTS[expr]
        if isinstance(expr, (sp.exp, sp.log, sp.erf, sp.gamma)) or (expr.is_Pow and not expr.exp.is_Integer):
            args[0] = self._rounded(args[0])
        if expr.func not in FUNCTIONS:
            raise Unsupported(f"{type(expr).__name__} cannot be tried on numbers")
        if isinstance(expr, sp.log) or (expr.is_Pow and not expr.exp.is_integer):
            is_whole_power = expr.is_Pow and getattr(args[1], "denominator", 0) == 1
            if not is_whole_power and signs(plain(args[0])) == {-1}:
                self.negative.append(expr.args[0])
        return FUNCTIONS[expr.func](*args)

    def _rounded(self, x: Value) -> Value:
        """Inside a numerical integration an enclosure would only cost time."""
        return float(x) if self.is_integrating and isinstance(x, (int, Fraction, Enclosure)) else x

    def slope(self, f: Callable[[Value], Value]) -> Value:
        h = Dual.nudge()
        return each(lambda nudged: h.parts_of(nudged)[1], f(h))

    def limiting(self, expr: sp.Basic, f: Callable[[Value], Value], *ends: Value) -> Value:
        if isinstance(expr, sp.Limit):
            return estimates.limit(f, ends[0], str(expr.args[3]))
        if isinstance(expr, sp.Sum):
            return estimates.series(f, self.whole(ends[0]))

        def integrand(x: Value) -> Value:
            was, self.is_integrating = self.is_integrating, self.is_integrating or isinstance(x, float)
            try:
                return f(x)
            finally:
                self.is_integrating = was

        return estimates.integral(integrand, *ends)

    def whole(self, value: Value) -> int:
        if isinstance(value, int):
            return value
        if isinstance(plain(value), float) or isinstance(value, Dual) or value != enclosures.floor(value):
            raise Unsuitable
        return int(value)

    def coincide(self, args: tuple, target: tuple) -> bool:
        return len(args) == len(target) and all(
            a is b or side_of(a - b) == 0 for a, b in zip(args, target, strict=True)
        )

    def inverse(self, matrix: Value) -> Value:
        """Gauss–Jordan elimination."""
        size = len(matrix)
        spend(size**3)
        rows = [[*row, *(int(i == j) for j in range(size))] for i, row in enumerate(matrix)]
        for k in range(size):
            pivot = next((i for i in range(k, size) if 0 not in signs(plain(rows[i][k]))), None)
            if pivot is None:
                raise Unsuitable
            rows[k], rows[pivot] = rows[pivot], rows[k]
            reciprocal = power(rows[k][k], -1)
            rows[k] = [cell * reciprocal for cell in rows[k]]
            for i in set(range(size)) - {k}:
                rows[i] = [cell - rows[i][k] * above for cell, above in zip(rows[i], rows[k], strict=True)]
        return [row[size:] for row in rows]

    def determinant(self, matrix: Value) -> Value:
        """Laplace's expansion, which needs no division."""
        spend(len(matrix))
        if len(matrix) == 1:
            return matrix[0][0]
        minors = ([row[:j] + row[j + 1 :] for row in matrix[1:]] for j in range(len(matrix)))
        return sum((-1) ** j * matrix[0][j] * self.determinant(minor) for j, minor in enumerate(minors))
