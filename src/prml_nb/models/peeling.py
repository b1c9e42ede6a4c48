"""Find K lines (or planes) one at a time: take the one that hugs some rows most closely, and remove them.

The likelihood is a poor guide here. While any line is missing the shared variance is large, and a line that
lies across many components then scores as well as one that follows a single component.
"""

import numpy as np

from .arrays import FloatArray, IntArray
from .experts import squared_errors

GUESSES = 100  # of each random kind
FINALISTS = 20
MOST_ROWS, MOST_COLUMNS = 4000, 30


def peel_lines(known: FloatArray, Z: FloatArray, T: FloatArray, rng: np.random.Generator) -> FloatArray:
    """Return K lines, shape (K, D, R). The K that are `known` already are among the guesses."""
    (K, _, R), found = known.shape, known.copy()
    rows = rng.permutation(Z.shape[1])[: min(max(1000, 30 * K * R), MOST_ROWS)]
    variances: list[float] = []
    for k in range(K):
        if len(rows) <= 2 * R:
            break
        # The largest component that is left holds at least an equal share of the rows.
        cloud = Cloud(Z[:, rows], T[:, rows], share=max(int(0.7 * len(rows) / (K - k)), 2 * R))
        last = found[k - 1] if k else np.zeros_like(known[0])
        guesses = [known, cloud.through_samples(rng), cloud.through_neighbours(last, rng), cloud.edges(rng)]
        finalists = cloud.tightest(np.concatenate(guesses), steps=3)[:FINALISTS]
        found[k] = cloud.tightest(finalists, steps=10)[0]
        errors = squared_errors(found[[k]], cloud.Z, cloud.T)[0]
        variances.append(_band_variance(errors, cloud.share))
        rows = rows[errors > 4**2 * np.median(variances)]  # the lines share one variance
    return found


class Cloud:
    """Rows in which to look for a line that is close to `share` of them. Many lines W are handled at once."""

    def __init__(self, Z: FloatArray, T: FloatArray, share: int) -> None:
        self.Z, self.T, self.share = Z, T, share
        self.R, self.N = Z.shape
        self.products = (Z[:, None] * np.concatenate([Z, T])).reshape(-1, self.N).T

    def through_samples(self, rng: np.random.Generator) -> FloatArray:
        """Guess lines through random rows."""
        weights = np.zeros((GUESSES, self.N))
        np.put_along_axis(weights, rng.integers(self.N, size=(GUESSES, self.R)), 1, axis=1)
        return self._fit(weights)

    def through_neighbours(self, line: FloatArray, rng: np.random.Generator) -> FloatArray:
        """Guess lines through a row and its neighbours: from round patches to thin bands along `line`."""
        x, residuals = np.linalg.qr(self.Z.T)[0].T, self.T - line @ self.Z
        residuals /= np.linalg.norm(residuals) or 1
        centres, thinness = rng.integers(self.N, size=GUESSES), 10 ** rng.uniform(0, 5, (GUESSES, 1))
        distances = _squared_distances(x, centres) + thinness * _squared_distances(residuals, centres)
        return self._fit((distances <= _ranked(distances, 2 * self.R)).astype(float))

    def edges(self, rng: np.random.Generator) -> FloatArray:
        """Guess the top and the bottom of a stack of planes, by heeding the rows within it less and less."""
        outwards, weights = np.outer([1, -1], rng.normal(size=len(self.T))), np.ones((2, self.N))
        for step in range(20):
            W = self._fit(weights)
            is_outside = np.einsum("wd,wdn->wn", outwards, self.T - W @ self.Z) > 0
            weights = np.where(is_outside, 1, max(0.5**step, 1e-4))
        return W

    def tightest(self, W: FloatArray, steps: int) -> FloatArray:
        """Refit each line to the rows near it, again and again. Return the lines with the narrowest first."""
        for _ in range(steps):
            errors = squared_errors(W, self.Z, self.T)
            W = self._fit(1 / (1 + errors / (_ranked(errors, self.share) + 1e-30)) ** 2)
        return W[_ranked(squared_errors(W, self.Z, self.T), self.share)[:, 0].argsort()]

    def _fit(self, weights: FloatArray) -> FloatArray:
        """Return a rough least-squares line for each row of weights. The small terms keep it solvable."""
        moments = ((weights + 1e-9) @ self.products).reshape(len(weights), self.R, -1)
        A, b = moments[..., : self.R], moments[..., self.R :]
        return np.linalg.solve(A + np.eye(self.R) * (1e-12 * A + 1e-100), b).mT


def _band_variance(errors: FloatArray, share: int) -> float:
    """Return the mean squared error in a line's band: at least `share` rows, up to where they thin out."""
    ordered = np.sort(errors)
    means = (ordered.cumsum() / np.arange(1, len(errors) + 1))[share - 1 :]
    gaps = np.flatnonzero(ordered[share:] > 2.5**2 * means[:-1])
    return means[gaps[0] if len(gaps) else 0]


def _ranked(values: FloatArray, rank: int) -> FloatArray:
    """Return the rank-th smallest of each row, as a column."""
    return np.partition(values, rank - 1)[:, [rank - 1]]


def _squared_distances(points: FloatArray, centres: IntArray) -> FloatArray:
    lengths = (points**2).sum(axis=0)
    return lengths - 2 * points[:, centres].T @ points + lengths[centres, None]
