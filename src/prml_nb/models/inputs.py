"""The one place where the inputs, targets and weights of a fit are checked together."""

import math
from dataclasses import dataclass
from typing import Any, Literal

import numpy as np
from numpy.typing import ArrayLike, NDArray

from .arrays import (
    FloatArray,
    check_digits,
    check_same_rows,
    column_names,
    one_column,
    read_matrix,
    read_numbers,
    refuse,
)
from .labels import as_categorical, check_classes, encode, read_labels


@dataclass(frozen=True)
class Columns:
    """What a fit remembers of its inputs: how many columns there were and, for a table, their names."""

    argument: str
    width: int
    names: tuple[Any, ...] | None = None

    def read(self, X: Any) -> FloatArray:
        """Return new inputs as an (N, width) array. Named columns are matched by name."""
        names = column_names(X)
        if self.names and names and names != self.names:
            if len(names) != self.width or set(names) != set(self.names) or len(set(names)) < self.width:
                raise ValueError(
                    f"{self.argument} has the columns {list(names)}, but the fit had {list(self.names)}: "
                    "pass a table with those columns, or an array to match them by position"
                )
            X = X[list(self.names)]
        matrix = read_matrix(X, self.argument)
        if matrix.shape[1] != self.width:
            hint = "; write a single row as [[a, b, ...]]" if np.ndim(X) == 1 else ""
            raise ValueError(
                f"{self.argument} has {matrix.shape[1]} column(s), but the fit had {self.width}{hint}"
            )
        return matrix

    @np.errstate(invalid="ignore", over="ignore")
    def times(self, X: Any, W: FloatArray) -> FloatArray:
        """Return W X^T for new inputs X, and weights W of shape (width,) or (K, width)."""
        if type(X) is np.ndarray and X.dtype == float and X.shape[1:] == (self.width,) and len(X):
            # Checking X would cost as much as the product. A NaN or an infinity in X spoils the product too.
            a = _long_product(X, W) if W.ndim == 1 and len(X) > 10_000 else W.dot(X.T)
            if math.isfinite(np.vdot(a, a)) and np.count_nonzero(W[-1] if W.ndim == 2 else W) == self.width:
                return a
        return W @ self.read(X).T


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
        targets = one_column(targets, "t")
    if target == "counts":
        refuse(targets < 0, targets, "t", "counts cannot be negative")
        refuse(targets != np.floor(targets), targets, "t", "counts must be whole numbers")
    check_same_rows(X, t, name, "t", len(matrix), len(targets))
    check_digits(X, matrix, name)
    if not labelled:
        check_digits(t, targets, "t")

    given = targets
    if weights is None:
        row_weights = np.ones(len(matrix))
    else:
        row_weights = one_column(read_numbers(weights, "weights"), "weights")
        check_same_rows(X, weights, name, "weights", len(matrix), len(row_weights))
        check_same_rows(t, weights, "t", "weights", len(matrix), len(row_weights))
        refuse(row_weights < 0, row_weights, "weights", "weights cannot be negative")
        kept = row_weights > 0
        if not kept.any():
            raise ValueError("weights are all zero: at least one row must have a positive weight")
        if not kept.all():
            matrix, targets, row_weights = matrix[kept], targets[kept], row_weights[kept]

    classes = np.empty(0)
    if labelled:
        classes, targets = encode(targets)
        if as_categorical(t) is None:
            check_classes(classes, given)
        if len(classes) == 1:
            raise ValueError(f"t holds only one class, {classes.tolist()[0]!r}: at least two are needed")
        if target == "binary" and len(classes) > 2:
            raise ValueError(
                f"t must hold two classes, but holds {len(classes)}, from {classes[:3].tolist()} on"
            )
    columns = Columns(name, matrix.shape[1], column_names(X))
    outputs = Columns("t", targets.size // len(targets), column_names(t))
    return Data(matrix, targets, row_weights, columns, outputs, classes)


def _long_product(X: FloatArray, w: FloatArray) -> FloatArray:
    """Return X w. BLAS finds it a sixth sooner in stacks of a few hundred rows than all at once."""
    a, N = np.empty(len(X)), len(X) // 256 * 256
    np.matmul(X[:N].reshape(-1, 256, len(w)), w, out=a[:N].reshape(-1, 256))
    a[N:] = X[N:] @ w
    return a
