"""What a split gains under each criterion. Running sums along the sorted rows score all thresholds at once.

The sums are of whole numbers. They are then exact, whatever the order of the rows, and numpy adds them up
several times as fast as floats. The arguments list such numbers by training row. `shares` gives each row's
part of its node's weight, and is None if every row counts once.
"""

from collections.abc import Callable

import numpy as np

from .arrays import FloatArray, IntArray
from .levels import Level
from .splits import Gains, Splits
from .weights import ONE

NOISE = 1e-14  # what rounding can leave of terms that should cancel, and whose sizes add up to one


def squared_gains(splits: Splits, pulls: IntArray, shares: IntArray | None = None) -> Gains:
    """The squared error falls by pull² / (left × right), summed over the outputs if there are several.

    A row *pulls* with its share times its residual. Pulls cancel within a node, so their running sum starts
    afresh at the next, and is the whole pull on the left of each split.
    """
    left_times_right = splits.left_times_right
    for order, gain in splits.blocks:
        if shares is not None:
            left, right = _on_each_side(splits.level, shares, order)
            left_times_right = np.multiply(left, right + 1, dtype=float)
        if pulls.ndim == 1:
            gain[:] = _running_sum(pulls, order)
            gain *= gain
        else:
            gain[:] = sum(np.square(_running_sum(pull, order), dtype=float) for pull in pulls)
        gain /= left_times_right
    node_weight = splits.sizes if shares is None else ONE
    return splits.scored(noise=(100 * NOISE * ONE / node_weight) ** 2)


class Entropy:
    """The cross-entropy of the classes t, which run from 0 to K - 1."""

    def __init__(self, t: IntArray, K: int) -> None:
        self.members = [(t == k).astype(np.int64) for k in range(1, K)]
        self.table = _n_log_n(np.arange(len(t) + 1), unit=1)  # counts repeat, so looking them up is quicker

    def gains(self, splits: Splits, shares: IntArray | None) -> Gains:
        """Return minus the loss of both sides. With weight N, that is N ln N - Σ_k N_k ln N_k (14.32)."""
        level, members = splits.level, self.members
        n_log_n: Callable[[IntArray], FloatArray]
        if shares is None:
            n_log_n, node_weight = self.table.take, splits.sizes
        else:
            n_log_n, node_weight, members = _n_log_n, ONE, [shares * is_k for is_k in members]
        for order, gain in splits.blocks:
            left, right = splits.counts if shares is None else _on_each_side(level, shares, order)
            loss = n_log_n(left) + n_log_n(right)
            for weight_in_k in members:
                left_k, right_k = _on_each_side(level, weight_in_k, order)
                loss = loss - (n_log_n(left_k) + n_log_n(right_k))
                left, right = left - left_k, right - right_k
            np.subtract(n_log_n(left) + n_log_n(right), loss, out=gain)  # class 0 has what the others leave
        return splits.scored(noise=10 * NOISE * node_weight, tie=0)  # these gains do not start from zero


def error_gains(splits: Splits, votes: IntArray) -> Gains:
    """A stump's weighted error lies this far below ½, given the votes w_n t_n of a lone node."""
    for order, gain in splits.blocks:
        left = _running_sum(votes, order)
        left -= left.item(0, -1) // 2
        gain[:] = np.abs(left, out=left)
    return splits.scored(noise=NOISE * ONE)


def _running_sum(values: IntArray, order: IntArray) -> IntArray:
    ordered = values.take(order)
    return np.add.accumulate(ordered, 1, out=ordered)


def _on_each_side(level: Level, values: IntArray, order: IntArray) -> tuple[IntArray, IntArray]:
    """Return the sums of the values to the left of each split in its node, and to the right."""
    running = _running_sum(values, order)  # it may wrap around, but differences stay exact
    if len(level.sizes) == 1:
        return running, running.item(0, -1) - running
    totals = level.sum(values[order[0]])
    right = np.add.accumulate(totals).repeat(level.sizes) - running
    return totals.repeat(level.sizes) - right, right


def _n_log_n(n: IntArray, unit: float = ONE) -> FloatArray:
    """Return n ln(n/unit), and 0 for n = 0. The unit cancels in an entropy, but keeps the terms small."""
    return np.log(np.maximum(n, 1) / unit) * n
