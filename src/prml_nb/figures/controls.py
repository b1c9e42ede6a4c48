"""The parameters of a figure: each has a label, a list of values and a name for each value."""

import math
from collections.abc import Iterable, Mapping
from numbers import Integral, Real
from typing import Any

import numpy as np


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
        values = [value.item() if isinstance(value, np.generic) else value for value in values]
        names = [format.format(value) for value in values] if format else _names(values)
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
        named = options if isinstance(options, Mapping) else {option: option for option in options}
        super().__init__(list(named.values()), [str(name) for name in named], label, default)


def format_number(value: Any) -> str:
    """Write a number to about three significant figures, with a true minus sign."""
    if isinstance(value, Integral):
        return f"{value:,}".replace("-", "−")
    value = float(value)
    if math.isnan(value):
        raise ValueError("a number to be shown is NaN")
    text = "0" if value == 0 else f"{value:,.1f}" if 99.95 <= abs(value) < 1e6 else f"{value:#.3g}"
    return text.replace("-", "−").replace("inf", "∞")


def _names(values: list[Any]) -> list[str]:
    """Name the values with as few decimals as they all need, so that the label keeps its width."""
    if not all(isinstance(value, Real) for value in values):
        return [str(value) for value in values]
    for decimals in range(4):
        if np.allclose(np.round(values, decimals), values, rtol=0, atol=1e-12 * np.ptp(values or [0])):
            return [f"{value:z.{decimals}f}".replace("-", "−") for value in values]
    return [format_number(value) for value in values]


def _same(default: Any, value: Any, name: str) -> bool:
    if isinstance(default, Real) and isinstance(value, Real):
        return math.isclose(default, value, abs_tol=1e-14)
    return default is value or (isinstance(default, str) and default in (name, str(value)))
