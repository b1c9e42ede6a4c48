"""Numbers that carry slopes: for derivatives, and for solving hypotheses that are linear."""

from collections.abc import Callable
from dataclasses import dataclass
from fractions import Fraction
from itertools import count

from . import enclosures
from .enclosures import Number, Unsuitable

_levels = count()


class NotLinear(Exception):
    """An unknown stands where an equation is not linear in it."""


class _Arithmetic:
    """Subtraction and the reflected operations, from addition and multiplication."""

    def __add__(self, other: Number) -> Number:
        raise NotImplementedError

    def __mul__(self, other: Number) -> Number:
        raise NotImplementedError

    def __radd__(self, other: Number) -> Number:
        return self + other

    def __rmul__(self, other: Number) -> Number:
        return self * other

    def __neg__(self) -> Number:
        return self * -1

    def __sub__(self, other: Number) -> Number:
        return self + -other

    def __rsub__(self, other: Number) -> Number:
        return -self + other


@dataclass(eq=False)
class Dual(_Arithmetic):
    """value + slope h, where h² = 0. In nested derivatives the parts are Duals of a lower level."""

    level: int
    value: Number
    slope: Number

    @staticmethod
    def nudge() -> "Dual":
        return Dual(next(_levels), 0, 1)

    def parts_of(self, x: Number) -> tuple[Number, Number]:
        """Return the value and the slope of x at this level."""
        return (x.value, x.slope) if isinstance(x, Dual) and x.level == self.level else (x, 0)

    def __add__(self, other: Number) -> Number:
        if isinstance(other, Dual) and other.level > self.level:
            return other + self
        value, slope = self.parts_of(other)
        return Dual(self.level, self.value + value, self.slope + slope)

    def __mul__(self, other: Number) -> Number:
        if isinstance(other, Dual) and other.level > self.level:
            return other * self
        if isinstance(other, Dual) and other.level == self.level:
            return Dual(
                self.level, self.value * other.value, self.value * other.slope + self.slope * other.value
            )
        return Dual(self.level, self.value * other, self.slope * other)


@dataclass(eq=False)
class Linear(_Arithmetic):
    """constant + Σ coefficients[u] u, in some unknowns u."""

    constant: Number
    coefficients: dict[object, Number]

    def __add__(self, other: Number) -> Number:
        if isinstance(other, Dual):
            return other + self
        if not isinstance(other, Linear):
            return Linear(self.constant + other, self.coefficients)
        unknowns = self.coefficients | other.coefficients
        total = {u: self.coefficients.get(u, 0) + other.coefficients.get(u, 0) for u in unknowns}
        return Linear(self.constant + other.constant, total)

    def __mul__(self, other: Number) -> Number:
        if isinstance(other, Dual):
            return other * self
        if isinstance(other, Linear):
            raise NotLinear
        return (
            0
            if other == 0
            else Linear(self.constant * other, {u: c * other for u, c in self.coefficients.items()})
        )


def plain(x: Number) -> Number:
    """Return a number without its slopes."""
    while isinstance(x, Dual):
        x = x.value
    if isinstance(x, Linear):
        raise NotLinear
    return x


def magnitude(x: Number) -> float:
    """Return a rough size of a number and all its slopes."""
    if isinstance(x, Dual):
        return magnitude(x.value) + magnitude(x.slope)
    if isinstance(x, Linear):
        return magnitude(x.constant) + sum(map(magnitude, x.coefficients.values()))
    if isinstance(x, enclosures.Enclosure):
        return float(abs(x.middle))
    return float(abs(x)) if abs(x) < 1e300 or isinstance(x, float) else float("inf")


def smooth(function: Callable[[Number], Number], slope: Callable[[Number], Number]) -> Callable:
    """Extend a function to Duals by the chain rule."""

    def extended(x: Number) -> Number:
        if isinstance(x, Dual):
            return Dual(x.level, extended(x.value), slope(x.value) * x.slope)
        return function(plain(x))

    return extended


def power(x: Number, y: Number) -> Number:
    if isinstance(y, (Dual, Linear)):
        return exp(y * log(x))
    if y == 1 or y == 0:
        return x if y else 1
    if isinstance(x, Dual) and plain(x) == 0 and not (isinstance(y, (int, Fraction)) and y.denominator == 1):
        raise Unsuitable  # a root has no slope at zero
    return smooth(lambda u: enclosures.power(u, y), lambda u: y * power(u, y - 1))(x)


def divide(x: Number, y: Number) -> Number:
    return x * power(y, -1)


def polygamma(order: Number, x: Number) -> Number:
    return smooth(lambda u: enclosures.polygamma(int(order), u), lambda u: polygamma(order + 1, u))(x)


def side_of(x: Number) -> int:
    """Return the sign of x, where a function has a jump or a corner at zero."""
    side = enclosures.sign(plain(x))
    if side == 0 and isinstance(x, Dual):
        raise Unsuitable
    return side


def floor(x: Number) -> int:
    whole = enclosures.floor(plain(x))
    side_of(x - whole)
    return whole


exp: Callable = smooth(enclosures.exp, lambda x: exp(x))
log = smooth(enclosures.log, lambda x: power(x, -1))
sin: Callable = smooth(enclosures.sin, lambda x: cos(x))
cos: Callable = smooth(enclosures.cos, lambda x: -sin(x))
atan = smooth(enclosures.atan, lambda x: power(1 + power(x, 2), -1))
gamma: Callable = smooth(enclosures.gamma, lambda x: gamma(x) * polygamma(0, x))
_ERF_SLOPE = 2 / enclosures.power(enclosures.PI, Fraction(1, 2))
erf = smooth(enclosures.erf, lambda x: _ERF_SLOPE * exp(-power(x, 2)))
