"""The greedy growing of a tree (PRML section 14.4)."""

import itertools
from collections.abc import Callable
from functools import partial
from typing import Any, NamedTuple

import numpy as np

from .arrays import BoolArray, FloatArray
from .gains import Entropy, squared_gains
from .levels import Cuts, Level
from .progress import progress
from .splits import TINY, Gains, Splits
from .weights import Weights


class Regions(NamedTuple):
    """The regions R_τ at one depth: their weights, their predictions and whether their targets differ.

    y is the mean of t or the proportion of the second of two classes; with more, it has a row for each.
    """

    weight: FloatArray
    y: FloatArray
    mixed: BoolArray
    variance: Any = None  # of numbers


Summary = tuple[Regions, Callable[[], Gains]]  # the regions, and a function that scores their splits


def grow(
    X: FloatArray, summarise: Callable[[Level], Summary], max_depth: int | None
) -> tuple[list[Regions], list[Cuts]]:
    """Start from one region, and divide all the regions of each depth at once."""
    level, tree, splits = Level.root(X), [], []
    for depth in progress(itertools.count(), "fit_tree: level"):
        regions, gains = summarise(level)  # what each region would predict as a leaf
        tree.append(regions)
        if depth == max_depth:
            break
        # Of all thresholds on all features, take the one that lowers Q_τ most.
        cuts, rows = gains().best_cuts(wanted=regions.mixed)
        if not np.count_nonzero(cuts.divided):
            break
        splits.append(cuts)
        level = level.divide(cuts, rows)
    return tree, splits


def summarise_numbers(t: FloatArray, w: FloatArray | None, level: Level) -> Summary:
    """A region predicts the mean of its targets. Its impurity is their variance."""
    t, weights = t[level.rows], Weights(level, w)  # region by region
    y = weights.mean(t)  # y_τ
    residuals, rounding = _residuals(t, y, weights)  # t_n - y_τ
    variance = weights.mean(residuals**2)  # Q_τ / N_τ
    # A good cut parts the positive residuals from the negative.
    gains = partial(_gains_from_residuals, residuals, rounding, weights)
    return Regions(weights.total, y + rounding, level.varies(t), variance), gains


def _residuals(t: FloatArray, y: FloatArray, weights: Weights) -> tuple[FloatArray, FloatArray]:
    """Return the residuals about the exact means, and what rounding took from y if t has a large offset."""
    residuals = t - y.repeat(weights.level.sizes)
    rounding = weights.mean(residuals)
    residuals -= rounding.repeat(weights.level.sizes)
    return residuals, rounding


def _gains_from_residuals(residuals: FloatArray, rounding: FloatArray, weights: Weights) -> Gains:
    """Each region has its own scale, or one with large targets would drown the next in a running sum."""
    scale = weights.mean(np.abs(residuals)) + np.abs(rounding) + TINY
    pulls = weights.terms(residuals / scale.repeat(weights.level.sizes))
    return squared_gains(Splits(weights.level), pulls, weights.shares())


def summarise_labels(
    t: FloatArray, K: int, w: FloatArray | None, entropy: Entropy | None, level: Level
) -> Summary:
    """Each region predicts the proportions p_τk of its classes, which are the means of one-of-K targets."""
    t, weights = t[level.rows], Weights(level, w)
    one_of_K = t if K == 2 else t == np.arange(K)[:, None]  # of two classes, one tells all
    p = weights.mean(one_of_K)

    def gains() -> Gains:
        if entropy:
            return entropy.gains(Splits(level), weights.shares())
        pulls = weights.terms(one_of_K - p.repeat(level.sizes, -1))  # the Gini index is their squared error
        return squared_gains(Splits(level), pulls, weights.shares())

    return Regions(weights.total, p, level.varies(t)), gains


def impurity(p: FloatArray, criterion: str) -> FloatArray:
    """Return the impurity of regions with class proportions p, shape (K, regions)."""
    if criterion == "entropy":
        return (-p * np.log(np.maximum(p, TINY))).sum(axis=0)  # (14.32)
    return (p * (1 - p)).sum(axis=0)  # (14.33)
