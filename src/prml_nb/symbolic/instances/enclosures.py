"""Numbers that say how far they can be trusted.

An int or a Fraction is exact. An Enclosure is a narrow interval that certainly contains the true value. A
float is an estimate, from numerical integration for instance, and makes an estimate of all that it touches.
"""

import math
import operator
from collections.abc import Callable
from fractions import Fraction
from functools import cached_property, lru_cache
from typing import Any

import mpmath
from mpmath.ctx_iv import MPIntervalContext
from mpmath.libmp import fnan, mpf_sign

from ..language.relations import NOT_REAL, Signs

BITS = 200
NARROW = 1e-30  # an enclosure of zero that is narrower than this counts as agreement
TOLERANCE = 1e-7  # the same for an estimate
LARGEST_EXPONENT = 10**5

iv, mp = MPIntervalContext(), mpmath.mp.clone()
iv.prec, mp.prec = BITS, BITS + 40
iv._mp = mp
Number = Any


class Unsuitable(Exception):
    """These numbers break a hypothesis, leave a side undefined or cannot be told apart."""


def _interval(x: Number) -> Any:
    return x.interval if isinstance(x, Enclosure) else _around(x.numerator, x.denominator)


@lru_cache(4096)
def _around(numerator: int, denominator: int) -> Any:
    return iv.mpf(numerator) / denominator


def _arithmetic(operation: Callable, reflected: bool = False) -> Callable:
    def method(self: "Enclosure", other: Number) -> Number:
        if not isinstance(other, (int, Fraction, float, Enclosure)):
            return NotImplemented
        left, right = (other, self) if reflected else (self, other)
        if operation is operator.truediv and 0 in signs(right):
            raise Unsuitable
        if other == 0 and operation in (operator.mul, operator.truediv):
            return other
        if isinstance(other, float):
            return operation(float(left), float(right))
        return Enclosure(operation(_interval(left), _interval(right)))

    return method


class Enclosure:
    """A real or complex interval."""

    def __init__(self, interval: Any) -> None:
        self.interval = interval

    __add__ = __radd__ = _arithmetic(operator.add)
    __mul__ = __rmul__ = _arithmetic(operator.mul)
    __sub__, __rsub__ = _arithmetic(operator.sub), _arithmetic(operator.sub, reflected=True)
    __truediv__, __rtruediv__ = _arithmetic(operator.truediv), _arithmetic(operator.truediv, reflected=True)

    def __neg__(self) -> "Enclosure":
        return Enclosure(-self.interval)

    def __float__(self) -> float:
        if self.is_complex:
            raise Unsuitable
        return float(self.middle)

    @property
    def is_complex(self) -> bool:
        return isinstance(self.interval, iv.mpc)

    @cached_property
    def middle(self) -> Any:
        real, imaginary = (mp.mpf(part.mid._mpi_[0]) for part in (self.interval.real, self.interval.imag))
        return mp.mpc(real, imaginary) if imaginary else real

    @cached_property
    def signs(self) -> Signs:
        if self.is_complex and 0 not in self.interval.imag:
            return Signs({NOT_REAL})
        if fnan in (ends := self.interval.real._mpi_):
            raise Unsuitable
        low, high = map(mpf_sign, ends)
        possible = {-1: low < 0, 0: low <= 0 <= high, 1: high > 0, NOT_REAL: self.is_complex}
        return Signs(sign for sign, is_possible in possible.items() if is_possible)

    @cached_property
    def is_narrow(self) -> bool:
        return bool(self.interval.real.delta + self.interval.imag.delta < NARROW * (1 + abs(self.middle)))


def between(lower: Number, upper: Number) -> Enclosure:
    ends = [end if isinstance(end, float) else _interval(end) for end in (lower, upper)]
    return Enclosure(iv.mpf(ends))


def signs(x: Number) -> Signs:
    """Return the signs that a number may have. An estimate near zero may have any."""
    if isinstance(x, Enclosure):
        return x.signs
    if isinstance(x, float) and math.isnan(x):
        raise Unsuitable
    return Signs({(x > 0) - (x < 0)})


def sign(x: Number) -> int:
    """Return the sign of a real number, if that is certain."""
    found = signs(x)
    if len(found) > 1 or NOT_REAL in found:
        raise Unsuitable
    return int(next(iter(found)).real)


def is_negligible(gap: Number, scale: float = 1.0) -> bool:
    """Say whether an inexact number is zero, as far as can be told."""
    if isinstance(gap, Enclosure):
        return 0 in signs(gap) and gap.is_narrow
    return isinstance(gap, float) and abs(gap) <= TOLERANCE * scale


def whole_power(x: Number, n: int) -> Number:
    if n <= 0:
        return 1 if n == 0 else Fraction(1) / whole_power(x, -n)
    if isinstance(x, float):
        return x**n if abs(x) < 1e300 ** (1 / n) else math.inf * (-1 if x < 0 and n % 2 else 1)
    if not isinstance(x, Enclosure) and n * (max(abs(x.numerator), x.denominator).bit_length() - 1) < 10_000:
        return x**n
    if n > 10**12:
        raise Unsuitable
    return Enclosure(_interval(x) ** n)


def exp(x: Number) -> Number:
    if isinstance(x, float):
        return math.exp(x) if x < 700 else math.inf
    if x == 0:
        return 1
    interval = _interval(x)
    if interval.real.b < -LARGEST_EXPONENT and not isinstance(interval, iv.mpc):
        return Enclosure(iv.exp(iv.mpf([-math.inf, -LARGEST_EXPONENT])))
    if interval.real.a > LARGEST_EXPONENT and not isinstance(interval, iv.mpc):
        return Enclosure(iv.exp(iv.mpf([LARGEST_EXPONENT, math.inf])))
    if abs(interval).b > 2 * LARGEST_EXPONENT:
        raise Unsuitable
    return Enclosure(iv.exp(interval))


def log(x: Number) -> Number:
    side = sign(x)
    if side == 0 or (isinstance(x, float) and side < 0):
        raise Unsuitable
    if isinstance(x, float):
        return math.log(x)
    size = 0 if x == side else Enclosure(iv.log(_interval(x * side)))
    return size if side > 0 else size + Enclosure(iv.mpc(0, iv.pi))


def power(x: Number, y: Number) -> Number:
    """The principal value of x**y, exact where a root is."""
    is_exact = isinstance(y, (int, Fraction))
    if is_exact and y.denominator == 1:
        return whole_power(x, int(y))
    if x == 0 and sign(y) > 0:
        return x
    if is_exact and isinstance(x, (int, Fraction)) and 0 < x < 10**15 and x.denominator < 10**15:
        root = Fraction(*(round(part ** (1 / y.denominator)) for part in (x.numerator, x.denominator)))
        if y.denominator < 100 and root**y.denominator == x:
            return whole_power(root, y.numerator)
    return exp(y * log(x))


def _by_ends(name: str, at_zero: int | None = None) -> Callable[..., Number]:
    """Enclose a smooth function that is monotone over a narrow interval by its values at the two ends."""

    def function(x: Number, *before: int) -> Number:
        if isinstance(x, float):
            return math.erf(x) if name == "erf" else float(getattr(mp, name)(*before, x))
        if x == 0 and at_zero is not None:
            return at_zero
        interval = _interval(x)
        if isinstance(interval, iv.mpc) or not (name in ("erf", "atan") or Enclosure(interval).is_narrow):
            raise Unsuitable
        low, high = sorted(getattr(mp, name)(*before, mp.mpf(end)) for end in interval._mpi_)
        margin = (high - low) * (name not in ("erf", "atan")) + (abs(low) + abs(high)) * mp.mpf(2) ** -BITS
        return Enclosure(iv.mpf([low - margin, high + margin]))

    return function


erf, atan, _gamma, _polygamma = _by_ends("erf", 0), _by_ends("atan", 0), _by_ends("gamma"), _by_ends("psi")


def floor(x: Number) -> int:
    if not isinstance(x, Enclosure):
        return math.floor(x)
    whole = math.floor(float(x))
    if signs(x - whole) != {1} or signs(whole + 1 - x) != {1}:
        raise Unsuitable
    return whole


def _refuse_pole(x: Number) -> None:
    if signs(x) != {1} and x == floor(x):
        raise Unsuitable


def gamma(x: Number) -> Number:
    _refuse_pole(x)
    if abs(float(x)) > 10**4:
        raise Unsuitable
    return math.factorial(int(x) - 1) if isinstance(x, (int, Fraction)) and x.denominator == 1 else _gamma(x)


def polygamma(order: int, x: Number) -> Number:
    _refuse_pole(x)
    return _polygamma(x, order)


def sin(x: Number) -> Number:
    return math.sin(x) if isinstance(x, float) else 0 if x == 0 else Enclosure(iv.sin(_interval(x)))


def cos(x: Number) -> Number:
    return math.cos(x) if isinstance(x, float) else 1 if x == 0 else Enclosure(iv.cos(_interval(x)))


PI, I = Enclosure(+iv.pi), Enclosure(iv.mpc(0, 1))
EULER_GAMMA = Enclosure(+iv.euler)
