"""What every fitted model has in common: it cannot be changed, and it prints a readable summary."""

from dataclasses import dataclass
from typing import Any

import numpy as np
from numpy.typing import NDArray


@dataclass(frozen=True, eq=False, repr=False)
class Result:
    """Base of the fitted models. Subclasses repeat the decorator above and write their own summary."""

    def __post_init__(self) -> None:
        fields = vars(self)
        for name, value in fields.items():
            if isinstance(value, np.ndarray):
                fields[name] = view = value.view()  # locking a view leaves the caller's own array writable
                view.setflags(write=False)

    def summary(self) -> str:
        """Return a few lines that say what was fitted and how the fit ended."""
        raise NotImplementedError

    def __repr__(self) -> str:
        return self.summary()


@dataclass(frozen=True, eq=False, repr=False)
class Ended(Result):
    """Put before the class of a model, this adds how its iterative fit ended."""

    converged: bool
    ending: str

    def summary(self) -> str:
        return f"{super().summary()}\n  {self.ending}"


def describe(title: str, rows: dict[str, Any]) -> str:
    """Lay out a summary: the title, then one aligned row for each name. Rows that hold None are left out."""
    width = max(map(len, rows), default=0)
    lines = [title]
    for name, value in rows.items():
        if isinstance(value, np.ndarray):
            value = _show(value)
        elif isinstance(value, float):
            value = f"{value:.8g}"
        if value is not None:
            lines.append(f"  {name:<{width}}  " + str(value).replace("\n", "\n" + " " * (width + 4)))
    return "\n".join(lines)


def _show(array: NDArray[Any]) -> str:
    """Give numbers five digits and, in a matrix, one width, so that its columns line up."""
    padded = array.ndim > 1 and array.dtype.kind == "f"
    width = max(len(f"{entry:.5g}") for entry in array.flat) if padded else 1
    return np.array2string(array, 100, threshold=60, formatter={"float_kind": lambda x: f"{x:{width}.5g}"})
