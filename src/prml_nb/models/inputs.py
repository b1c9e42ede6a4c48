"""The one place where a reader's data and options are checked and turned into arrays.

Nothing here writes to its argument. Rows and columns in messages count from zero.
"""

import math
from collections.abc import Collection
from dataclasses import dataclass
from decimal import Decimal
from numbers import Integral, Real
from typing import Any, Literal

import numpy as np
from numpy.typing import ArrayLike, NDArray

FloatArray = NDArray[np.float64]
IntArray = NDArray[np.intp]

NUMBER = (Real, Decimal, np.bool_)


class OneClassError(ValueError):
    """The labels hold a single class, so there is nothing to tell apart."""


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
    """

    X: FloatArray
    t: NDArray[Any]
    weights: FloatArray
    columns: Columns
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
    _same_rows(X, t, name, "t", len(matrix), len(targets))

    if weights is None:
        row_weights = np.ones(len(matrix))
    else:
        row_weights = _one_column(read_numbers(weights, "weights"), "weights")
        _same_rows(X, weights, name, "weights", len(matrix), len(row_weights))
        _refuse(row_weights < 0, row_weights, "weights", "weights cannot be negative")
        kept = row_weights > 0
        if not kept.any():
            raise ValueError("weights are all zero: at least one row must have a positive weight")
        if not kept.all():
            matrix, targets, row_weights = matrix[kept], targets[kept], row_weights[kept]

    classes, targets = _encode(targets, binary=target == "binary") if labelled else (np.empty(0), targets)
    return Data(matrix, targets, row_weights, Columns(name, matrix.shape[1], _column_names(X)), classes)


def read_matrix(X: ArrayLike, name: str) -> FloatArray:
    """Return finite floats of shape (N, D); a 1-D input is one column."""
    matrix = read_numbers(X, name)
    return matrix.reshape(len(matrix), -1)


def read_numbers(values: ArrayLike, name: str) -> FloatArray:
    """Return finite floats in one or two dimensions. The result may share memory with values."""
    array = _as_array(values, name)
    if array.dtype.kind not in "biuf":
        is_number = np.vectorize(lambda value: isinstance(value, NUMBER), otypes=[bool])
        bad = ~is_number(array) if array.dtype == object else np.ones(array.shape, dtype=bool)
        _refuse(bad, array, name, "every entry must be a real number")
    array = array.astype(np.float64, copy=False)
    _refuse(~np.isfinite(array), array, name, "NaN and infinity cannot be used; drop or fill such rows")
    return array


def read_labels(t: ArrayLike) -> NDArray[Any]:
    """Return class labels, shape (N,), in their own type: all numbers or all text, none missing."""
    labels = _one_column(_as_array(t, "t"), "t")
    if labels.dtype == object:
        is_text = np.array([isinstance(label, str | bytes) for label in labels])
        is_number = np.array([isinstance(label, NUMBER) and label == label for label in labels])
        _refuse(~is_text & ~is_number, labels, "t", "a label must be a number or text, and not missing")
        _refuse(is_text != is_text[0], labels, "t", "labels must be all numbers or all text")
        labels = np.array(labels.tolist())
    if labels.dtype.kind == "f":
        _refuse(~np.isfinite(labels), labels, "t", "a label cannot be NaN or infinity")
    return labels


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


def _as_array(values: Any, name: str) -> NDArray[Any]:
    if hasattr(values, "filled") and np.ma.is_masked(values):
        _refuse(np.ma.getmaskarray(values), values, name, "it is masked; drop or fill such rows")
    try:
        array = np.asarray(values)
    except ValueError:
        raise ValueError(f"{name} has rows of unequal length") from None
    if array.dtype.names:  # a table with named columns, such as the bundled data
        columns = [array[column] for column in array.dtype.names]
        numeric = all(column.dtype.kind in "biuf" for column in columns)
        array = np.stack(columns, axis=-1, dtype=None if numeric else object)
    if array.dtype.kind in "US" and not isinstance(values, np.ndarray):
        array = np.asarray(values, dtype=object)  # numpy would turn the numbers beside text into text
    if array.ndim not in (1, 2):
        found = f"a {type(values).__name__}" if array.ndim == 0 else f"an array of shape {array.shape}"
        raise ValueError(f"{name} must be a list, array or table with one row for each point, not {found}")
    if array.size == 0:
        raise ValueError(f"{name} has no {'columns' if len(array) else 'rows'}")
    return array


def _one_column(array: NDArray[Any], name: str) -> NDArray[Any]:
    if array.size != len(array):
        raise ValueError(f"{name} must have one value for each row, but has shape {array.shape}")
    return array.reshape(-1)


def _refuse(bad: NDArray[np.bool_], array: NDArray[Any], name: str, reason: str) -> None:
    """Raise if any entry is bad, naming the first."""
    if bad.any():
        index = np.unravel_index(bad.argmax(), bad.shape)
        place = f"row {index[0]}" + (f", column {index[1]}" if len(index) > 1 else "")
        value = array[index]
        shown = repr(str(value)) if isinstance(value, str) else value
        raise ValueError(f"{name} has {shown} in {place}: {reason}")


def _same_rows(X: Any, other: Any, name: str, other_name: str, rows: int, other_rows: int) -> None:
    if rows != other_rows:
        raise ValueError(f"{name} has {rows} rows but {other_name} has {other_rows}: lengths must be equal")
    both_pandas = hasattr(X, "iloc") and hasattr(other, "iloc")
    if both_pandas and not X.index.equals(other.index) and set(X.index) == set(other.index):
        raise ValueError(
            f"{name} and {other_name} have the same index in different orders: align them, "
            f"or pass {other_name}.to_numpy() to pair the rows by position"
        )


def _column_names(X: Any) -> tuple[Any, ...] | None:
    if isinstance(X, np.ndarray):
        return X.dtype.names
    return tuple(X.columns) if hasattr(X, "columns") else None


def _encode(labels: NDArray[Any], *, binary: bool) -> tuple[NDArray[Any], IntArray]:
    """Return the sorted classes, and each label's index among them."""
    ordered = np.sort(labels)  # several times as fast as np.unique, which hashes
    classes = ordered[np.concatenate([[True], ordered[1:] != ordered[:-1]])]
    if len(classes) == 1:
        raise OneClassError(f"t holds only one class, {classes.tolist()[0]!r}: at least two are needed")
    if classes.dtype.kind == "f" and len(classes) > 2:
        _refuse(labels != np.floor(labels), labels, "t", "class labels are needed, not measurements")
    if binary and len(classes) > 2:
        raise ValueError(f"t must hold two classes, but holds {len(classes)}, from {classes[:3].tolist()} on")
    indices = labels == classes[1] if len(classes) == 2 else np.searchsorted(classes, labels)
    return classes, indices.astype(np.intp, copy=False)
