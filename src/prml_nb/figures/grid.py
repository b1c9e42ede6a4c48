"""A grid of points on which to ask a model about the whole plane."""

from typing import Any

import numpy as np
from matplotlib.axes import Axes
from matplotlib.image import AxesImage
from numpy.lib.stride_tricks import sliding_window_view
from numpy.typing import ArrayLike, NDArray

from . import colors


class Grid:
    """`size` × `size` points that cover a box. Evaluate a model at ``points``, and draw what it returns.

    A smooth field needs about 40 points a side, and the sharp regions of a tree about 160.

    Attributes
    ----------
    points : array, shape (size², 2)
        One row (x1, x2) for each point. The methods take one value for each, in this order.
    x1 : array, shape (size, size)
        The first coordinates, as matplotlib's ``contour`` takes them.
    x2 : array, shape (size, size)
        The second coordinates.

    Examples
    --------
    >>> Grid((0, 1), (0, 10), size=2).points.tolist()
    [[0.0, 0.0], [1.0, 0.0], [0.0, 10.0], [1.0, 10.0]]
    """

    def __init__(self, xlim: tuple[float, float], ylim: tuple[float, float], size: int = 40) -> None:
        if size < 2:
            raise ValueError(f"a grid needs at least two points a side, not {size}")
        self.xlim, self.ylim, self.size = xlim, ylim, size
        self.x1, self.x2 = np.meshgrid(np.linspace(*xlim, size), np.linspace(*ylim, size))
        self.points = np.column_stack([self.x1.ravel(), self.x2.ravel()])

    def image(self, ax: Axes, values: ArrayLike, **options: Any) -> AxesImage:
        """Fill the axes with a number or a ``colors.blend`` for each point; `options` go to ``imshow``."""
        (left, right), (bottom, top) = self.xlim, self.ylim
        dx, dy = np.array([right - left, top - bottom]) / (2 * self.size - 2)  # a point is a pixel's centre
        extent = left - dx, right + dx, bottom - dy, top + dy
        image = ax.imshow(self._square(values), origin="lower", extent=extent, **options)
        ax.set(xlim=self.xlim, ylim=self.ylim)
        return image

    def regions(self, ax: Axes, labels: ArrayLike, classes: ArrayLike, alpha: float = 0.18) -> None:
        """Tint each point by its label: ``classes[k]`` gets ``colors.cycle[k]``."""
        matches = np.asarray(labels)[:, None] == np.asarray(classes)
        if not matches.any(axis=1).all():
            raise ValueError(f"some labels are not among the classes {np.asarray(classes).tolist()}")
        K = matches.shape[1]
        self.image(ax, matches.argmax(axis=1), cmap=colors.classes(K, alpha), vmin=0, vmax=K - 1)

    def boundaries(self, ax: Axes, scores: ArrayLike, **options: Any) -> None:
        """Draw where one score changes sign, or where the largest of K columns of scores changes.

        `options` go to ``contour``.
        """
        a = self._square(scores)
        options.setdefault("colors", [colors.ink])
        leads = [a] if a.ndim == 2 else [_lead_over_later_classes(a, k) for k in range(a.shape[-1] - 1)]
        for lead in leads:
            if (lead < 0).any() and (lead > 0).any():
                ax.contour(self.x1, self.x2, lead, [0], **options)

    def _square(self, values: ArrayLike) -> NDArray[np.float64]:
        array = np.asarray(values, dtype=float)
        if array.shape[:1] != (len(self.points),):
            raise ValueError(
                f"the grid has {len(self.points)} points, but the values have shape {array.shape}"
            )
        return array.reshape(self.size, self.size, *array.shape[1:])


def _lead_over_later_classes(a: NDArray[np.float64], k: int) -> NDArray[np.float64]:
    """Return class k's lead, masked along its edges with earlier classes: dashes drawn twice look solid."""
    others = np.delete(a, k, axis=-1)
    rival_is_later = others.argmax(axis=-1) >= k
    near = sliding_window_view(np.pad(rival_is_later, 1), (3, 3)).any(axis=(2, 3))  # no gap where edges meet
    return np.ma.masked_array(a[..., k] - others.max(axis=-1), ~near)
