"""Turn a reader's lists, arrays and tables into finite floats, or say which entry is at fault.

Nothing here writes to its argument. Rows and columns in messages count from zero.
"""

import math
from datetime import date, timedelta
from decimal import Decimal
from numbers import Integral, Real
from typing import Any

import numpy as np
from numpy.typing import ArrayLike, NDArray

FloatArray = NDArray[np.float64]
IntArray = NDArray[np.intp]
BoolArray = NDArray[np.bool_]

MISSING = {"", "?", "NA", "N/A", "n/a", "#N/A", "<NA>", "NaN", "nan", "NaT", "NULL", "null"}
DROP = "drop or fill such rows"


def read_matrix(X: ArrayLike, name: str) -> FloatArray:
    """Return finite floats of shape (N, D); a 1-D input is one column."""
    matrix = read_numbers(X, name)
    return matrix if matrix.ndim == 2 else matrix[:, None]


def read_numbers(values: ArrayLike, name: str) -> FloatArray:
    """Return finite floats in one or two dimensions. The result may share memory with values."""
    array = as_array(values, name)
    if array.dtype.kind not in "biuf":
        bad = ~np.vectorize(is_number, otypes=[bool])(array) | (array.dtype != object)
        if bad.any():
            # One stray word turns a whole column of a file into text, so name the word.
            culprits = bad & ~np.vectorize(_is_number_as_text, otypes=[bool])(array)
            bad = culprits if culprits.any() else bad
            reason = "every entry must be a real number" + _advice(array.flat[bad.argmax()], name)
            refuse(bad, array, name, reason, values)
    try:
        array = array.astype(np.float64, copy=False)
    except OverflowError:
        raise ValueError(f"{name} has a number beyond the range of floats: rescale it") from None
    flat = array.ravel("K")
    if not math.isfinite(np.vdot(flat, flat)):  # one quick pass clears nearly all data
        refuse(~np.isfinite(array), array, name, f"NaN and infinity cannot be used; {DROP}", values)
    return array


def read_shaped(values: Any, name: str, shape: tuple[int, ...]) -> FloatArray:
    """Return finite floats of exactly this shape."""
    array = np.asarray(values, dtype=None if isinstance(values, np.ndarray) else object)
    if array.shape != shape:
        raise ValueError(f"{name} must have shape {shape}, not {array.shape}")
    return read_numbers(array.reshape(len(array), -1), name).reshape(shape)


def read_shares(values: Any, name: str, shape: tuple[int, ...]) -> FloatArray:
    """Return probabilities of this shape that sum to one along the last axis."""
    shares = read_shaped(values, name, shape)
    refuse(shares < 0, shares, name, "probabilities cannot be negative")
    totals = shares.sum(axis=-1, keepdims=True)
    refuse(abs(totals.ravel() - 1) > 1e-6, totals.ravel(), f"the sum of {name}", "it must be one")
    return shares / totals


def check_same_rows(X: Any, other: Any, name: str, other_name: str, rows: int, other_rows: int) -> None:
    """Raise unless two arguments, with these numbers of rows, can be paired row by row."""
    if rows != other_rows:
        raise ValueError(f"{name} has {rows} rows but {other_name} has {other_rows}: lengths must be equal")
    if hasattr(X, "iloc") and hasattr(other, "iloc") and not X.index.equals(other.index):
        how = (
            "the same index in different orders" if set(X.index) == set(other.index) else "different indexes"
        )
        raise ValueError(
            f"{name} and {other_name} have {how}: take both from the same rows of one table, "
            f"or pass {other_name}.to_numpy() to pair the rows by position"
        )


def check_digits(values: Any, floats: FloatArray, name: str) -> None:
    """Raise if a column holds integers, such as nanoseconds, whose differences are lost in floats."""
    if np.vdot(floats[:1], floats[:1]) < 2.0**106:  # no entry of the first row reaches 2^53
        return
    exact = values.astype(object) if hasattr(values, "iloc") else values
    if not isinstance(values, np.ndarray):
        exact = np.array(exact, dtype=object)
    elif values.dtype.names:
        exact = np.array(values.tolist(), dtype=object)
    for d, column in enumerate(exact.reshape(len(floats), -1).T):
        if isinstance(column[0], Integral):
            low, high = int(column.min()), int(column.max())
            if abs(high) >= 2**53 and 0 < high - low < 1e-10 * abs(high):
                raise ValueError(
                    f"{name} has integers in column {_column(values, d)} that are too large for floats "
                    f"to keep their differences: subtract an offset, such as {low}"
                )


def as_array(values: Any, name: str) -> NDArray[Any]:
    """Return a list, array or table as an array of one or two dimensions, whose entries keep their type."""
    try:
        array = np.asarray(values)
        if isinstance(values, list | tuple) and array.ndim == 2 and hasattr(values[0], "filled"):
            values = np.ma.array(values)  # rows of a masked array
    except ValueError:
        raise ValueError(f"{name} has rows of unequal length") from None
    if array.dtype.names:  # a table with named columns, such as the bundled data
        table = np.asanyarray(values)
        columns = [as_array(table[column], f"{name}[{column!r}]") for column in array.dtype.names]
        if any(column.dtype.kind not in "biuf" for column in columns):
            columns = [np.array(list(column), dtype=object) for column in columns]
        array = np.stack(columns, axis=-1)
    elif hasattr(values, "filled") and np.ma.is_masked(values):
        refuse(np.ma.getmaskarray(values), values, name, f"it is masked; {DROP}")
    if array.dtype.kind in "US" and not isinstance(values, np.ndarray):
        array = np.asarray(values, dtype=object)  # numpy would turn the numbers beside text into text
    if array.ndim not in (1, 2):
        found = f"a {type(values).__name__}" if array.ndim == 0 else f"an array of shape {array.shape}"
        found += "; call its toarray()" if hasattr(values, "toarray") else ""
        raise ValueError(f"{name} must be a list, array or table with one row for each point, not {found}")
    if array.size == 0:
        raise ValueError(f"{name} has no {'columns' if len(array) else 'rows'}")
    return array


def one_column(array: NDArray[Any], name: str) -> NDArray[Any]:
    if array.size != len(array):
        raise ValueError(f"{name} must have one value for each row, but has shape {array.shape}")
    return array.reshape(-1)


def is_number(value: Any) -> bool:
    return isinstance(value, Real | Decimal | np.bool_) and not isinstance(value, np.timedelta64)


def column_names(X: Any) -> tuple[Any, ...] | None:
    """Return the names of a table's columns, or the name of a single column; None if there are none."""
    if isinstance(X, np.ndarray):
        return X.dtype.names
    if getattr(X, "ndim", 2) == 1:  # a Series
        return (X.name,) if isinstance(getattr(X, "name", None), str) else None
    return tuple(X.columns) if hasattr(X, "columns") else None


def refuse(bad: BoolArray, array: NDArray[Any], name: str, reason: str, table: Any = None) -> None:
    """Raise if any entry is bad, naming the first; and its column too, if the reader's table has names."""
    if bad.any():
        index = np.unravel_index(bad.argmax(), bad.shape)
        place = f"row {index[0]}" + (f", column {_column(table, index[1])}" if len(index) > 1 else "")
        value = array[index]
        shown = repr(str(value)) if isinstance(value, str) else value
        raise ValueError(f"{name} has {shown} in {place}: {reason}")


def _advice(value: Any, name: str) -> str:
    """Say what to do about an entry that is not a number."""
    if str(value).strip() in MISSING or value is None:
        return f"; {DROP}"
    if isinstance(value, date | timedelta | np.datetime64 | np.timedelta64):
        return "; turn dates and durations into numbers, such as days since the first"
    if _is_number_as_text(value):
        return "; convert numbers held as text with astype(float)"
    if isinstance(value, str | bytes) and name in ("X", "Phi"):
        return "; correct it or, if it is a category, encode those as columns of 0 and 1 (pandas.get_dummies)"
    return ""


def _is_number_as_text(value: Any) -> bool:
    try:
        return isinstance(value, str | bytes) and not math.isnan(float(value))
    except ValueError:
        return False


def _column(table: Any, position: Any) -> str:
    names = column_names(table)
    return repr(names[position]) if names else str(position)
