"""Design matrices for the linear models."""

from typing import Any

import numpy as np

from .arrays import check_digits, check_same_rows, read_matrix


def with_ones(X: Any, *more: Any) -> Any:
    """Return the design matrix Phi: a column of ones for the intercept, then the columns given.

    Each argument is one column, shape (N,), or several, shape (N, D). If all are pandas objects, the result
    is a DataFrame with their index and names; otherwise it is an array.

    Examples
    --------
    >>> with_ones([2, 3], [4, 9]).tolist()
    [[1.0, 2.0, 4.0], [1.0, 3.0, 9.0]]
    """
    inputs = {"X": X} | {f"argument {place}": other for place, other in enumerate(more, start=2)}
    blocks = {name: read_matrix(given, name) for name, given in inputs.items()}
    N = len(blocks["X"])
    for name, block in blocks.items():
        check_same_rows(X, inputs[name], "X", name, N, len(block))
        check_digits(inputs[name], block, name)
    if all(hasattr(given, "iloc") for given in inputs.values()):
        import pandas as pd  # the library needs it only for those who use it

        return pd.concat([pd.Series(1.0, X.index, name="ones"), X, *more], axis=1)
    return np.column_stack([np.ones(N), *blocks.values()])
