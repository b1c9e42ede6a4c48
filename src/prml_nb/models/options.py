"""Checks of the options that the fits take."""

import math
from collections.abc import Collection
from numbers import Integral, Real
from typing import Any


def check_choice(value: Any, name: str, choices: Collection[str]) -> None:
    """Raise unless value is one of the choices."""
    if not isinstance(value, str) or value not in choices:
        raise ValueError(f"{name} must be one of {', '.join(map(repr, choices))}, not {value!r}")


def check_integer(value: Any, name: str, *, minimum: int) -> None:
    """Raise unless value is an integer, and at least the minimum."""
    if not isinstance(value, Integral) or isinstance(value, bool) or int(value) < minimum:
        raise ValueError(f"{name} must be an integer of at least {minimum}, not {value!r}")


def check_number(value: Any, name: str, low: float, high: float = math.inf, *, ends: str = "[)") -> None:
    """Raise unless value lies between low and high; ends gives the interval's brackets."""
    inside = isinstance(value, Real) and (
        low < float(value) < high or (value == low and ends[0] == "[") or (value == high and ends[1] == "]")
    )
    if not inside:
        raise ValueError(f"{name} must be a number in {ends[0]}{low:g}, {high:g}{ends[1]}, not {value!r}")
