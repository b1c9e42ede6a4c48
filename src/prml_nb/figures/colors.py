"""The book's colours: Okabe and Ito's colour-blind-safe hues, and colour maps made from them.

A named colour reaches the page as a CSS variable, so it follows the light or dark theme. The maps fade to
transparent rather than to white, for the same reason.
"""

import numpy as np
from matplotlib.colors import Colormap, LinearSegmentedColormap, ListedColormap, to_rgba, to_rgba_array
from numpy.typing import ArrayLike, NDArray

blue = "#0072b2"
orange = "#d55e00"
green = "#009e73"
purple = "#b8609a"
gold = "#c28500"
sky = "#3d9bd1"
ink = "#222832"  # text, and whatever would be black
muted = "#667080"  # reference lines and secondary text
faint = "#d9dde3"  # grids and neutral fills
paper = "#ffffff"  # the page behind the figure

cycle = [blue, orange, green, purple, gold, sky]


def shade(color: str) -> Colormap:
    """Return a map from transparent to `color`, for a density."""
    return LinearSegmentedColormap.from_list("shade", [to_rgba(color, 0), to_rgba(color, 0.85)])


def classes(count: int, alpha: float = 1.0) -> Colormap:
    """Return a map from 0, ..., count - 1 to the colours of the cycle; use `vmin=0, vmax=count - 1`."""
    return ListedColormap(to_rgba_array(cycle, alpha)[np.arange(count)])


def blend(weights: ArrayLike, alpha: float = 1.0) -> NDArray[np.float64]:
    """Mix the colours of the cycle by probabilities of shape (..., K); return RGBA of shape (..., 4)."""
    shares = np.asarray(weights, dtype=float)
    if not np.allclose(shares.sum(axis=-1), 1, atol=1e-4):
        raise ValueError(f"weights must sum to one along their last axis; their shape is {shares.shape}")
    return np.clip(shares @ to_rgba_array(cycle[: shares.shape[-1]], alpha), 0, 1)


sequential = shade(blue)
diverging = LinearSegmentedColormap.from_list(
    "diverging",
    [(0, to_rgba(blue, 0.4)), (0.5, to_rgba(blue, 0)), (0.5, to_rgba(orange, 0)), (1, to_rgba(orange, 0.4))],
)
