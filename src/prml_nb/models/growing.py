"""The greedy growing of a tree (PRML section 14.4)."""

import itertools
from collections.abc import Callable
from typing import Any, NamedTuple

import numpy as np

from .arrays import BoolArray, FloatArray
from .levels import Cuts, Level
from .progress import progress
from .splits import TINY, Pulls, SplitSearch, entropy


class Regions(NamedTuple):
    """The regions R_τ at one depth: their weights, their predictions and whether their targets differ.

    y is the mean of t or the proportion of the second of two classes; with more, it has a row for each.
    """

    weight: FloatArray
    y: FloatArray
    mixed: BoolArray
    variance: Any = None  # of numbers


def grow(
    X: FloatArray, summarise: Callable[[Level], tuple[Regions, Pulls]], criterion: str, max_depth: int | None
) -> tuple[list[Regions], list[Cuts]]:
    """Start from one region that holds every row, and divide all the regions of each depth at once."""
    level, tree, splits = Level.root(X), [], []
    for depth in progress(itertools.count(), "fit_tree: level"):
        regions, pulls = summarise(level)  # what each region would predict as a leaf
        tree.append(regions)
        if depth == max_depth:
            break
        # Try every threshold on every feature, and take the one that lowers the region's Q_τ most.
        cuts, rows = SplitSearch(level, criterion).best_cuts(pulls, wanted=regions.mixed)
        if not np.count_nonzero(cuts.divided):
            break
        splits.append(cuts)
        level = level.divide(cuts, rows)
    return tree, splits


def summarise_numbers(t: FloatArray, w: FloatArray | None, level: Level) -> tuple[Regions, Pulls]:
    """Each region predicts the mean of its targets, and its impurity is their variance."""
    t = t[level.rows]  # the targets, region by region
    N, share, y = level.average(t, w)  # N_τ, each row's share of it, and the mean y_τ
    y, residuals, scale = _without_rounding(t, y, share, level)  # the residuals are t_n - y_τ
    variance = level.sum(share * residuals**2)  # Q_τ / N_τ
    # A good cut parts the positive residuals from the negative, so they are all that the search needs.
    pulls = Pulls(level.by_row(share * residuals / scale), None if w is None else level.by_row(share))
    return Regions(N, y, level.varies(t), variance), pulls


def summarise_labels(t: FloatArray, K: int, w: FloatArray | None, level: Level) -> tuple[Regions, Pulls]:
    """Each region predicts the proportions p_τk of its classes, which are the means of one-of-K targets."""
    t = t[level.rows]
    one_of_K = t if K == 2 else t == np.arange(K)[:, None]  # of two classes, one tells all
    N, share, p = level.average(one_of_K, w)
    residuals = one_of_K - p.take(level.node, axis=-1)
    pulls = Pulls(level.by_row(share * residuals), None if w is None else level.by_row(share), p)
    return Regions(N, p, level.varies(t)), pulls


def _without_rounding(
    t: FloatArray, y: FloatArray, share: FloatArray, level: Level
) -> tuple[FloatArray, ...]:
    """Return the means y, the residuals and their scale, after a second pass that a large offset needs.

    In the search's running sums, a region of large targets would drown the next, so each has its own scale.
    """
    residuals = t - y[level.node]
    lost = level.sum(share * residuals)
    residuals -= lost[level.node]
    scale = level.sum(share * np.abs(residuals)) + np.abs(lost) + TINY
    return y + lost, residuals, scale[level.node]


def impurity(p: FloatArray, criterion: str) -> FloatArray:
    """Return the impurity of regions with class proportions p, shape (K, regions)."""
    if criterion == "entropy":
        return entropy(p)  # (14.32)
    return (p * (1 - p)).sum(axis=0)  # (14.33)
