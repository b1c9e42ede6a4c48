"""Small tables of numbers, with exact forms beside their decimals."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from importlib.resources import files
from typing import Any

import numpy as np
import sympy as sp

from ..prose import as_html, math_html
from ..symbolic.display.printing import latex
from .estimates import Estimate

STYLE = " ".join(files(__package__).joinpath("tables.css").read_text("utf-8").split())
STANDARD_ERRORS = 4
LONGEST_EXACT_FORM, MOST_ENTRIES = 60, 6  # characters of LaTeX; entries of an array


@dataclass(frozen=True, repr=False)
class Table:
    """Rows of values under column headings. It displays itself."""

    rows: Mapping[Any, Sequence[Any]]
    columns: Sequence[Any]
    digits: int
    footer: str = ""

    def __repr__(self) -> str:
        return "\n".join(f"{label}: {', '.join(map(str, row))}" for label, row in self.rows.items())

    def _repr_html_(self) -> str:
        head = "".join(f'<th scope="col">{as_html(str(column))}</th>' for column in self.columns)
        body = "".join(self._row(label, row) for label, row in self.rows.items())
        footer = f"<p>{self.footer}</p>" if self.footer else ""
        grid = f"<table><thead><tr><td></td>{head}</tr></thead><tbody>{body}</tbody></table>"
        return f'<style>{STYLE}</style><div class="prml-table">{grid}{footer}</div>'

    def _row(self, label: Any, row: Sequence[Any]) -> str:
        cells = "".join(f"<td>{self._cell(value)}</td>" for value in row)
        return f'<tr><th scope="row">{as_html(str(label))}</th>{cells}</tr>'

    def _cell(self, value: Any) -> str:
        if value is None or isinstance(value, str):
            return as_html(value or "")
        if isinstance(value, Estimate):
            error = np.format_float_positional(value.error, precision=1, fractional=False, trim="-")
            return f"{self._decimal(value.mean)} ±&nbsp;{error}"
        if np.ndim(value) > 0:
            array = np.asarray(value, dtype=float)
            if array.size > MOST_ENTRIES:
                return (
                    f"{' × '.join(map(str, array.shape))} values, norm {self._decimal(np.linalg.norm(array))}"
                )
            return "<br>".join(", ".join(map(self._decimal, row)) for row in np.atleast_2d(array))
        if isinstance(value, (int, np.integer, sp.Integer)):
            return str(value).replace("-", "−")
        if isinstance(value, sp.Expr) and not value.is_number:
            return math_html(latex(value))
        if isinstance(value, sp.Expr) and not value.has(sp.Float) and len(latex(value)) <= LONGEST_EXACT_FORM:
            return f"{math_html(latex(value))} =&nbsp;{self._decimal(value)}"
        return self._decimal(value)

    def _decimal(self, value: Any) -> str:
        number = float(value)
        plain = abs(number) < 1e-12 or min(0.01, 10.0 ** (2 - self.digits)) <= abs(number) < 1e7
        return (f"{number:z.{self.digits}f}" if plain else f"{number:.2e}").replace("-", "−")


def table(rows: Mapping[Any, Sequence[Any]], columns: Sequence[Any], *, digits: int = 6) -> Table:
    """Display labelled rows of numbers, exact values or text. ``$...$`` is mathematics; None is blank.

    Examples
    --------
    >>> table({"tree A": [0.25, 2]}, ["error", "leaves"])
    tree A: 0.25, 2
    """
    for label, row in rows.items():
        if len(row) != len(columns):
            raise ValueError(f"row {label!r} has {len(row)} values for {len(columns)} columns")
    return Table(rows, columns, digits)


def compare(
    rows: Mapping[Any, Sequence[Any]], columns: Sequence[Any], *, tolerance: float = 1e-9, digits: int = 6
) -> Table:
    """Display a table in which each row holds one quantity found by several routes. Raise if they differ.

    Each value, a number or an array, must lie within ``tolerance * (1 + |first|)`` of the first in its row
    that was not sampled. A ``monte_carlo`` estimate must lie within four standard errors of it.

    Examples
    --------
    >>> compare({"mean": [4, 4.1]}, ["derived", "optimiser"])
    Traceback (most recent call last):
    AssertionError: mean: derived gives 4, but optimiser gives 4.1
    """
    table(rows, columns)
    differences = []
    for label, row in rows.items():
        values = [(column, value) for column, value in zip(columns, row, strict=True) if value is not None]
        if len(values) < 2:
            raise ValueError(f"row {label!r} needs two values to compare")
        (source, first), *others = sorted(values, key=lambda entry: isinstance(entry[1], Estimate))
        for column, value in others:
            if not _agree(first, value, tolerance):
                raise AssertionError(f"{label}: {source} gives {first}, but {column} gives {value}")
            if not isinstance(value, Estimate):
                differences.append(np.abs(_floats(value) - _floats(first)).max(initial=0))

    bounds = []
    if differences:
        relative = " (relative to 1 + its size)" if max(differences) > tolerance else ""
        bounds.append(math_html(_scientific(tolerance)) + relative)
    if any(isinstance(value, Estimate) for row in rows.values() for value in row):
        bounds.append(f"{STANDARD_ERRORS} standard errors (±) where it is sampled")
    return Table(rows, columns, digits, f"Each row agrees to within {', or within '.join(bounds)}.")


def _agree(first: Any, value: Any, tolerance: float) -> bool:
    if isinstance(first, Estimate):  # then both were sampled, and their errors add in squares
        first, value = first.mean, Estimate(value.mean, np.hypot(first.error, value.error))
    first = _floats(first)
    if not np.isfinite(first).all():
        return False
    if isinstance(value, Estimate):
        return bool(abs(first - value.mean) <= STANDARD_ERRORS * value.error)
    other = _floats(value)
    return other.shape == first.shape and bool(np.all(abs(other - first) <= tolerance * (1 + abs(first))))


def _floats(value: Any) -> np.ndarray:
    return np.asarray(value, dtype=float)


def _scientific(number: float) -> str:
    mantissa, exponent = np.format_float_scientific(number, precision=6, trim="-").split("e")
    if int(exponent) == 0:
        return mantissa
    return ("" if mantissa == "1" else rf"{mantissa} \times ") + f"10^{{{int(exponent)}}}"
