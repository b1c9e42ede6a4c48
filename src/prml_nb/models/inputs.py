"""The one place where a reader's data and options are checked and turned into arrays.

Nothing here writes to its argument. Rows and columns in messages count from zero.
"""

import math
from collections.abc import Collection
from dataclasses import dataclass
from datetime import date, timedelta
from decimal import Decimal
from numbers import Integral, Real
from typing import Any, Literal

import numpy as np
from numpy.typing import ArrayLike, NDArray

FloatArray = NDArray[np.float64]
IntArray = NDArray[np.intp]

MISSING = {"", "?", "NA", "N/A", "n/a", "#N/A", "<NA>", "NaN", "nan", "NaT", "NULL", "null"}
DROP = "drop or fill such rows"
FEW_CLASSES = 10  # up to this many whole numbers are always taken as labels


@dataclass(frozen=True)
class Columns:
    """What a fit remembers of its inputs: how many columns there were and, for a table, their names."""

    argument: str
    width: int
    names: tuple[Any, ...] | None = None

    def read(self, X: Any) -> FloatArray:
        """Return new inputs as an (N, width) array. Named columns are matched by name."""
        names = _column_names(X)
        if self.names and names and names != self.names:
            if len(names) != self.width or set(names) != set(self.names) or len(set(names)) < self.width:
                raise ValueError(
                    f"{self.argument} has the columns {list(names)}, but the fit had {list(self.names)}"
                )
            X = X[list(self.names)]
        matrix = read_matrix(X, self.argument)
        if matrix.shape[1] != self.width:
            hint = "; write a single row as [[a, b, ...]]" if np.ndim(X) == 1 else ""
            raise ValueError(
                f"{self.argument} has {matrix.shape[1]} column(s), but the fit had {self.width}{hint}"
            )
        return matrix


@dataclass(frozen=True)
class Data:
    """Checked training data, without the rows of weight zero.

    X has shape (N, D). t holds floats, or for labels the indices into the sorted classes, so that
    classes[t] gives the reader's labels back (classes is empty otherwise). weights are positive, shape (N,).
    columns describes X, and outputs describes t.
    """

    X: FloatArray
    t: NDArray[Any]
    weights: FloatArray
    columns: Columns
    outputs: Columns
    classes: NDArray[Any]


def read_data(
    X: ArrayLike,
    t: ArrayLike,
    weights: ArrayLike | None = None,
    *,
    target: Literal["numbers", "counts", "vectors", "labels", "binary"],
    name: str = "X",
) -> Data:
    """Check inputs, targets and weights together. Only "vectors" lets t have more than one column."""
    matrix = read_matrix(X, name)
    labelled = target in ("labels", "binary")
    targets = read_labels(t) if labelled else read_numbers(t, "t")
    if target != "vectors":
        targets = _one_column(targets, "t")
    if target == "counts":
        _refuse(targets < 0, targets, "t", "counts cannot be negative")
        _refuse(targets != np.floor(targets), targets, "t", "counts must be whole numbers")
    check_same_rows(X, t, name, "t", len(matrix), len(targets))
    check_digits(X, matrix, name)
    if not labelled:
        check_digits(t, targets, "t")

    given = targets
    if weights is None:
        row_weights = np.ones(len(matrix))
    else:
        row_weights = _one_column(read_numbers(weights, "weights"), "weights")
        check_same_rows(X, weights, name, "weights", len(matrix), len(row_weights))
        check_same_rows(t, weights, "t", "weights", len(matrix), len(row_weights))
        _refuse(row_weights < 0, row_weights, "weights", "weights cannot be negative")
        kept = row_weights > 0
        if not kept.any():
            raise ValueError("weights are all zero: at least one row must have a positive weight")
        if not kept.all():
            matrix, targets, row_weights = matrix[kept], targets[kept], row_weights[kept]

    classes = _classes(targets) if labelled else np.empty(0)
    if labelled:
        _check_spelling(classes, given)
        _check_classes(classes, targets, binary=target == "binary", declared=are_declared(t))
        indices = targets == classes[1] if len(classes) == 2 else np.searchsorted(classes, targets)
        targets = indices.astype(np.intp, copy=False)
    columns = Columns(name, matrix.shape[1], _column_names(X))
    width = targets.size // len(targets)
    outputs = Columns("t", width, _column_names(t) if width > 1 else None)
    return Data(matrix, targets, row_weights, columns, outputs, classes)


def read_matrix(X: ArrayLike, name: str) -> FloatArray:
    """Return finite floats of shape (N, D); a 1-D input is one column."""
    matrix = read_numbers(X, name)
    return matrix if matrix.ndim == 2 else matrix[:, None]


def read_numbers(values: ArrayLike, name: str) -> FloatArray:
    """Return finite floats in one or two dimensions. The result may share memory with values."""
    array = _as_array(values, name)
    if array.dtype.kind not in "biuf":
        bad = ~np.vectorize(_is_number, otypes=[bool])(array) | (array.dtype != object)
        if bad.any():
            reason = "every entry must be a real number" + _advice(array.flat[bad.argmax()], name)
            _refuse(bad, array, name, reason, values)
    try:
        array = array.astype(np.float64, copy=False)
    except OverflowError:
        raise ValueError(f"{name} has a number beyond the range of floats: rescale it") from None
    flat = array.ravel("K")
    if not math.isfinite(np.vdot(flat, flat)):  # one quick pass clears nearly all data
        _refuse(~np.isfinite(array), array, name, f"NaN and infinity cannot be used; {DROP}", values)
    return array


def read_labels(t: ArrayLike) -> NDArray[Any]:
    """Return class labels, shape (N,), in their own type: all numbers or all text, none missing."""
    labels = _one_column(_as_array(t, "t"), "t")
    if labels.dtype.kind in "OT":
        labels = labels.astype(object, copy=False)
        is_text = np.array([isinstance(label, str | bytes) for label in labels])
        is_number = np.array([_is_number(label) and label == label for label in labels])
        reason = "it must be a number or text, and not missing; drop such rows, or turn objects into text"
        _refuse(~is_text & ~is_number, labels, "t", reason)
        _refuse(is_text != is_text[0], labels, "t", "labels must be all numbers or all text")
        labels = np.array(labels.tolist())
    if labels.dtype.kind in "fcmM":
        _refuse(~np.isfinite(labels), labels, "t", f"it cannot be missing or infinite; {DROP}")
    return labels


def look_measured(labels: NDArray[Any], classes: NDArray[Any]) -> bool:
    """Say whether numbers, with these distinct values, look like measurements rather than class labels.

    Many classes are numbered from 0 or 1, with few gaps and several rows each. Measurements begin anywhere,
    skip values, seldom repeat or thin out towards the largest.
    """
    if classes.dtype.kind not in "iufO" or len(classes) <= 2:
        return False
    classes = classes.astype(float)
    if (classes % 1).any():
        return True
    return len(classes) > FEW_CLASSES and not (
        classes[0] in (0, 1)
        and 0.8 * classes[-1] <= len(classes) <= len(labels) / 2
        and np.mean(labels >= 0.75 * classes[-1]) >= 0.1
    )


def declare(labels: NDArray[Any]) -> NDArray[Any]:
    """Mark labels as checked, so that a resample of them is never mistaken for measurements."""
    return labels.astype(np.dtype(labels.dtype, metadata={"labels": True}))


def are_declared(t: Any) -> bool:
    """Say whether t is a pandas categorical, or was marked by ``declare``."""
    dtype = getattr(t, "dtype", None)
    return hasattr(dtype, "categories") or "labels" in (getattr(dtype, "metadata", None) or ())


def read_known_labels(t: ArrayLike, classes: NDArray[Any]) -> FloatArray:
    """Return the one-of-C coding of labels that a fit has seen, shape (C, N)."""
    labels = read_labels(t)
    coding = labels == classes[:, None]
    _refuse(~coding.any(axis=0), labels, "t", f"the fit knows only the classes {classes.tolist()}")
    return coding.astype(float)


def read_shaped(values: Any, name: str, shape: tuple[int, ...]) -> FloatArray:
    """Return finite floats of exactly this shape."""
    array = np.asarray(values, dtype=None if isinstance(values, np.ndarray) else object)
    if array.shape != shape:
        raise ValueError(f"{name} must have shape {shape}, not {array.shape}")
    return read_numbers(array.reshape(len(array), -1), name).reshape(shape)


def read_shares(values: Any, name: str, shape: tuple[int, ...]) -> FloatArray:
    """Return probabilities of this shape that sum to one along the last axis."""
    shares = read_shaped(values, name, shape)
    _refuse(shares < 0, shares, name, "probabilities cannot be negative")
    totals = shares.sum(axis=-1, keepdims=True)
    _refuse(abs(totals.ravel() - 1) > 1e-6, totals.ravel(), f"the sum of {name}", "it must be one")
    return shares / totals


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


def check_same_rows(X: Any, other: Any, name: str, other_name: str, rows: int, other_rows: int) -> None:
    """Raise unless two arguments, with these numbers of rows, can be paired row by row."""
    if rows != other_rows:
        raise ValueError(f"{name} has {rows} rows but {other_name} has {other_rows}: lengths must be equal")
    both_pandas = hasattr(X, "iloc") and hasattr(other, "iloc")
    if both_pandas and not X.index.equals(other.index) and set(X.index) == set(other.index):
        raise ValueError(
            f"{name} and {other_name} have the same index in different orders: align them, "
            f"or pass {other_name}.to_numpy() to pair the rows by position"
        )


def _as_array(values: Any, name: str) -> NDArray[Any]:
    try:
        array = np.asarray(values)
        if isinstance(values, list | tuple) and array.ndim == 2 and hasattr(values[0], "filled"):
            values = np.ma.array(values)  # rows of a masked array
    except ValueError:
        raise ValueError(f"{name} has rows of unequal length") from None
    if array.dtype.names:  # a table with named columns, such as the bundled data
        table = np.asanyarray(values)
        columns = [_as_array(table[column], f"{name}[{column!r}]") for column in array.dtype.names]
        if any(column.dtype.kind not in "biuf" for column in columns):
            columns = [np.array(list(column), dtype=object) for column in columns]
        array = np.stack(columns, axis=-1)
    elif hasattr(values, "filled") and np.ma.is_masked(values):
        _refuse(np.ma.getmaskarray(values), values, name, f"it is masked; {DROP}")
    if array.dtype.kind in "US" and not isinstance(values, np.ndarray):
        array = np.asarray(values, dtype=object)  # numpy would turn the numbers beside text into text
    if array.ndim not in (1, 2):
        found = f"a {type(values).__name__}" if array.ndim == 0 else f"an array of shape {array.shape}"
        found += "; call its toarray()" if hasattr(values, "toarray") else ""
        raise ValueError(f"{name} must be a list, array or table with one row for each point, not {found}")
    if array.size == 0:
        raise ValueError(f"{name} has no {'columns' if len(array) else 'rows'}")
    return array


def _one_column(array: NDArray[Any], name: str) -> NDArray[Any]:
    if array.size != len(array):
        raise ValueError(f"{name} must have one value for each row, but has shape {array.shape}")
    return array.reshape(-1)


def _is_number(value: Any) -> bool:
    return isinstance(value, Real | Decimal | np.bool_) and not isinstance(value, np.timedelta64)


def _advice(value: Any, name: str) -> str:
    """Say what to do about an entry that is not a number."""
    if str(value).strip() in MISSING or value is None:
        return f"; {DROP}"
    if isinstance(value, date | timedelta | np.datetime64 | np.timedelta64):
        return "; turn dates and durations into numbers, such as days since the first"
    if isinstance(value, str | bytes):
        encode = "; encode categories as columns of 0 and 1 (pandas.get_dummies)"
        return "; convert numbers held as text with astype(float)" + encode * (name in ("X", "Phi"))
    return ""


def _refuse(bad: NDArray[np.bool_], array: NDArray[Any], name: str, reason: str, table: Any = None) -> None:
    """Raise if any entry is bad, naming the first; and its column too, if the reader's table has names."""
    if bad.any():
        index = np.unravel_index(bad.argmax(), bad.shape)
        place = f"row {index[0]}" + (f", column {_column(table, index[1])}" if len(index) > 1 else "")
        value = array[index]
        shown = repr(str(value)) if isinstance(value, str) else value
        raise ValueError(f"{name} has {shown} in {place}: {reason}")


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


def _column(table: Any, position: Any) -> str:
    names = _column_names(table)
    return repr(names[position]) if names else str(position)


def _column_names(X: Any) -> tuple[Any, ...] | None:
    if isinstance(X, np.ndarray):
        return X.dtype.names
    return tuple(X.columns) if hasattr(X, "columns") else None


def _classes(labels: NDArray[Any]) -> NDArray[Any]:
    ordered = np.sort(labels)  # several times as fast as np.unique, which hashes
    return ordered[np.concatenate([[True], ordered[1:] != ordered[:-1]])]


def _check_spelling(classes: NDArray[Any], labels: NDArray[Any]) -> None:
    if classes.dtype.kind in "US":
        seen = set()
        for label in classes.tolist():
            text = (label.decode("latin-1") if isinstance(label, bytes) else label).strip()
            if text in MISSING:
                reason = "that marks a missing label; drop such rows, or rename it if it is a class"
                _refuse(labels == label, labels, "t", reason)
            if text in seen:
                _refuse(labels == label, labels, "t", "another label differs from it only by spaces")
            seen.add(text)


def _check_classes(classes: NDArray[Any], labels: NDArray[Any], *, binary: bool, declared: bool) -> None:
    if len(classes) == 1:
        raise ValueError(f"t holds only one class, {classes.tolist()[0]!r}: at least two are needed")
    if not declared and look_measured(labels, classes):
        raise ValueError(
            f"t holds {len(classes)} different numbers from {classes[0]} to {classes[-1]}, which look like "
            "measurements, but class labels are needed. To predict a number, fit a regression (for a tree, "
            "criterion='squared'). If they are classes, pass them as text or as a pandas categorical"
        )
    if binary and len(classes) > 2:
        raise ValueError(f"t must hold two classes, but holds {len(classes)}, from {classes[:3].tolist()} on")
