"""The parameters of a figure: each has a label, a list of values and a name for each value."""

import math
import re
from collections.abc import Iterable, Mapping
from itertools import chain, islice
from numbers import Integral, Real
from typing import Any

import numpy as np

MAX_FRAMES = 1000  # in one figure: the product of the numbers of values


class Control:
    """The values that one argument of a drawing function takes; `start` is the index of the default."""

    def __init__(self, values: list[Any], names: list[str], label: str, default: Any) -> None:
        if len(values) < 2:
            raise ValueError(f"{label!r} needs at least two values, but has {len(values)}")
        self.values, self.names, self.label = values, names, label
        matches = [i for i, value in enumerate(values) if default is None or _same(default, value, names[i])]
        if not matches:
            raise ValueError(f"the default {default!r} of {label!r} is not among {', '.join(names)}")
        self.start = matches[0]


class Slider(Control):
    """A slider over `values`. It starts at `default`, or at the first; `format` is like "{:.0%}"."""

    def __init__(
        self, values: Iterable[Any], label: str, *, default: Any = None, format: str | None = None
    ) -> None:
        values = list(islice(values, MAX_FRAMES + 1))
        if len(values) > MAX_FRAMES:
            raise ValueError(f"{label!r} has more than {MAX_FRAMES} values, the limit for a figure")
        values = [value.item() if isinstance(value, np.generic) else value for value in values]
        names = [format_value(format.format(value)) for value in values] if format else _names(values)
        super().__init__(values, names, label, default)


class Player(Slider):
    """A slider with buttons to play and to step, for the iterations of an algorithm."""

    @property
    def interval(self) -> int:
        """Milliseconds for each step: a run takes about eight seconds."""
        return min(max(8000 // len(self.values), 60), 700)


class Choice(Control):
    """Named options: a list of names, or a mapping from each name to the value that it stands for."""

    def __init__(
        self, options: Iterable[Any] | Mapping[str, Any], label: str, *, default: Any = None
    ) -> None:
        if isinstance(options, str):
            raise TypeError(f"the options of {label!r} must be a list or a mapping, not one string")
        named = options if isinstance(options, Mapping) else {option: option for option in options}
        super().__init__(list(named.values()), [str(name) for name in named], label, default)


def format_value(value: Any) -> str:
    """Write a float to about three significant figures, and any number with a true minus sign."""
    if isinstance(value, str):
        return re.sub(r"(?<![\w)])-(?=\d)", "−", value)
    if isinstance(value, bool | np.bool_):
        return "yes" if value else "no"
    if isinstance(value, Integral):
        return _in_print(f"{value:,}")
    value = float(value)
    if math.isnan(value):
        raise ValueError("a number to be shown is NaN")
    text = "0" if value == 0 else f"{value:,.1f}" if 99.95 <= abs(value) < 1e6 else f"{value:#.3g}"
    return _in_print(text)


def _in_print(number: str) -> str:
    """Turn Python's spelling of a number into a book's."""
    digits, _, exponent = number.partition("e")
    if exponent:
        digits += "×10" + str(int(exponent)).translate(str.maketrans("-0123456789", "⁻⁰¹²³⁴⁵⁶⁷⁸⁹"))
    return digits.replace("-", "−").replace("inf", "∞")


def _names(values: list[Any]) -> list[str]:
    """Name the values briefly but distinctly. Evenly spaced values all get the same decimals."""
    if not all(isinstance(value, Real) for value in values):
        return [str(value) for value in values]
    numbers = np.array(values, dtype=float)
    if np.isnan(numbers).any():
        raise ValueError("the values of a slider include NaN")
    is_even = np.isfinite(numbers).all() and np.allclose(np.diff(numbers, 2), 0, atol=1e-12)
    if is_even:
        numbers[np.abs(numbers) < 1e-12 * np.abs(numbers).max(initial=0)] = 0  # rounding error in a range
    exact = [d for d in range(4) if is_even and np.allclose(numbers.round(d), numbers, rtol=0, atol=1e-12)]
    fixed = ([f"{number:z.{decimals}f}" for number in numbers] for decimals in exact)
    rounded = ([_rounded(number, digits) for number in numbers] for digits in range(3, 18))
    names = next(names for names in chain(fixed, rounded) if len(set(names)) == len(set(numbers)))
    return [_in_print(name) for name in names]


def _rounded(number: float, digits: int) -> str:
    """Round to so many significant digits, but keep every digit before the point: 1996 is not 2000."""
    if 10**digits <= abs(number) < 1e16:
        return f"{number:.0f}"
    return str(float(f"{number:.{digits}g}")).removesuffix(".0")


def _same(default: Any, value: Any, name: str) -> bool:
    if isinstance(default, Real) and isinstance(value, Real):
        return math.isclose(default, value) or (default == 0 and math.fabs(value) < 1e-14)
    return default is value or (isinstance(default, str | tuple) and str(default) in (name, str(value)))
