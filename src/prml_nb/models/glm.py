"""Generalised linear models: Gaussian, Poisson, logistic and probit regression."""

from dataclasses import dataclass
from functools import partial
from typing import Any

import numpy as np
from numpy.typing import ArrayLike, NDArray
from scipy.special import gammaln, ndtr

from . import families
from .arrays import FloatArray
from .basis import choose_basis, rounding_error
from .inputs import Columns, Data, read_data
from .newton import (
    LONG_TABLE,
    Ascent,
    check_size,
    derivatives,
    describe_ending,
    first_guess,
    newton,
    solve,
    total_of,
)
from .options import check_choice, check_number
from .results import Ended, Result, describe

ACTIVATIONS = {"logistic": families.logistic, "probit": families.probit}
TARGETS: dict[str, Any] = {
    "gaussian": "numbers",
    "logistic": "binary",
    "poisson": "counts",
    "probit": "binary",
}
NO_MAXIMUM = {
    "binary": "separation: a boundary in Phi splits the classes of t, completely or but for rows that lie "
    "on it (or that flip explains), so the likelihood keeps rising as the weights grow",
    "counts": "separation: Phi singles out rows whose counts t are all zero, "
    "so the likelihood keeps rising as the weights grow",
    "numbers": "weights, or counts in t, span so many orders of magnitude that rounding hides some rows",
}


@dataclass(frozen=True, eq=False, repr=False)
class GLMState(Result):
    """A generalised linear model at one step of Newton's method.

    Attributes
    ----------
    w : array of shape (M,)
        The weights, one for each column of Phi.
    log_likelihood : float
        Weighted, with all constants and without the ridge penalty.
    family, flip
        As given to ``fit_glm``.
    classes : array of shape (2,), or None
        The labels in sorted order; a large activation favours the second.
    """

    w: FloatArray
    log_likelihood: float
    family: str
    flip: float
    classes: NDArray[Any] | None
    columns: Columns

    def decision_function(self, Phi: ArrayLike) -> FloatArray:
        """Return the activations a = w^T phi, shape (N,)."""
        return self.columns.read(Phi) @ self.w

    def predict(self, Phi: ArrayLike) -> NDArray[Any]:
        """Return the more probable label for the logistic and probit families, and else the mean of t."""
        a = self.decision_function(Phi)
        if self.classes is not None:
            return self.classes.take(a > 0)
        return np.exp(a) if self.family == "poisson" else a

    def predict_proba(self, Phi: ArrayLike) -> FloatArray:
        """Return the probabilities of the two classes, shape (N, 2)."""
        if self.family not in ACTIVATIONS:
            raise ValueError(f"family={self.family!r} has no classes: use predict for the mean of t")
        a = self.decision_function(Phi)
        # The smaller probability gives the larger without loss of digits, but not the other way round.
        far = -np.abs(a)
        smaller = ndtr(far) if self.family == "probit" else (odds := np.exp(far)) / (1 + odds)
        f = np.subtract(np.array([a < 0, a >= 0]), smaller)
        f = np.abs(f, out=f).T
        return self.flip + (1 - 2 * self.flip) * f if self.flip else f

    def summary(self) -> str:
        noise = f" with label noise {self.flip:g}" if self.flip else ""
        rows = {"classes": self.classes, "w": self.w, "log likelihood": self.log_likelihood}
        return describe(f"{self.family.capitalize()} regression{noise}", rows)


@dataclass(frozen=True, eq=False, repr=False)
class GLM(Ended, GLMState):
    """A fitted generalised linear model: the last ``GLMState``, and how it was reached.

    Attributes
    ----------
    history : tuple of GLMState
        ``history[i]`` is the model after i Newton steps, so ``history[0]`` is the start: w = 0, but a
        rough fit for the Poisson family and for labels on 20,000 rows or more.
    converged : bool
        Whether the weights settled at a maximum.
    ending : str
        How the fit ended, in words.
    """

    history: tuple[GLMState, ...]


def fit_glm(
    Phi: ArrayLike,
    t: ArrayLike,
    *,
    family: str,
    weights: ArrayLike | None = None,
    ridge: float = 0.0,
    flip: float = 0.0,
) -> GLM:
    """Fit y = f(w^T phi) (4.3) by maximum likelihood, with Newton's method.

    The fit maximises ``sum_n weights_n ln p(t_n | w) - ridge |w|^2 / 2``. For the three canonical links
    the gradient of the error is ``sum_n (y_n - t_n) phi_n`` (4.124). The Gaussian family is least squares
    (unit variance in that objective), and reports the log likelihood at the variance that maximises it.

    Parameters
    ----------
    Phi : table of shape (N, M)
        The design matrix, used as given: add a column of ones for an intercept.
    t : sequence of length N
        Real numbers, counts, or two labels of any kind, as the family requires.
    family : {"gaussian", "logistic", "poisson", "probit"}
        f is the identity, the sigmoid (4.59), the exponential or the normal distribution function.
    weights : sequence of length N, optional
        A weight of two counts a row twice; a weight of zero deletes it.
    ridge : float
        The penalty on every weight, the intercept included.
    flip : float in [0, 0.5)
        The probability that a label is wrong, so that ``y = flip + (1 - 2 flip) f(a)``. This likelihood
        can have several maxima; the better of two starts is kept.

    Returns
    -------
    GLM

    Raises
    ------
    ValueError
        For bad input, and for separated data without a ridge, where no maximum exists.

    Examples
    --------
    >>> Phi = [[1, 0], [1, 1], [1, 2], [1, 3], [1, 4], [1, 5]]
    >>> fit = fit_glm(Phi, ["no", "no", "yes", "no", "yes", "yes"], family="logistic")
    >>> fit.w.round(3).tolist()
    [-3.035, 1.214]
    >>> fit.predict([[1, 0.5], [1, 4.5]]).tolist()
    ['no', 'yes']
    """
    check_choice(family, "family", TARGETS)
    check_number(ridge, "ridge", 0)
    check_number(flip, "flip", 0, 0.5)
    if flip and family not in ACTIVATIONS:
        raise ValueError(f"flip is label noise, so it needs family 'logistic' or 'probit', not {family!r}")
    data = read_data(Phi, t, weights, target=TARGETS[family], name="Phi")
    check_size(data.X.shape[1])
    Z, B = choose_basis(data.X, ridge)
    penalty = ridge * B.T @ B if ridge else None

    if family in ACTIVATIONS:
        ascent = _fit_labels(ACTIVATIONS[family], flip, Z, data, penalty)
    else:
        ascent = (_fit_numbers if family == "gaussian" else _fit_counts)(Z, data, penalty)
    cause = "numbers" if family == "poisson" and data.t.all() else TARGETS[family]
    ending = describe_ending(ascent, ridge, NO_MAXIMUM[cause], B)

    v = np.concatenate(ascent.path)
    path, values = v @ B.T, np.array(ascent.values)
    if family == "gaussian":
        values = _gaussian_log_likelihoods(v, Z, data)
        if values[-1] == np.inf:
            ending += "; the fit is exact, so the variance collapsed and the likelihood is infinite"
    elif ridge:
        values += 0.5 * ridge * (path**2).sum(axis=1)
    if family == "poisson":
        values -= data.weights @ _log_factorial(data.t)
    classes = data.classes if family in ACTIVATIONS else None
    history = tuple(
        GLMState(w, value, family, flip, classes, data.columns)
        for w, value in zip(path, values.tolist(), strict=True)
    )
    return GLM(**vars(history[-1]), history=history, converged=ascent.status == "converged", ending=ending)


def _fit_numbers(Z: FloatArray, data: Data, penalty: FloatArray | None) -> Ascent:
    unit = np.abs(data.t).max() or 1.0  # so that the tolerances do not depend on the units of t
    targets, start = np.array([data.t / unit, data.weights]), np.zeros((1, len(Z)))
    ascent = newton(families.gaussian, Z, targets, start, total_of(data.weights), penalty)
    return ascent._replace(path=[v * unit for v in ascent.path])


def _fit_counts(Z: FloatArray, data: Data, penalty: FloatArray | None) -> Ascent:
    # Least squares on ln t, even for a sample of the rows, starts close however large the counts are.
    rows = np.s_[:: 1 + len(data.t) // LONG_TABLE * 4]
    y, total = data.t[rows] + 0.5, total_of(data.weights) + data.weights @ data.t
    logs = np.array([np.log(y), data.weights[rows] * y])
    _, gradient, hessian = derivatives(
        families.gaussian, Z[:, rows].copy(), logs, np.zeros((1, len(Z))), penalty
    )
    targets = np.array([data.t, data.weights])
    start = first_guess(
        families.poisson, Z, targets, solve(hessian, gradient)[0][None], data.weights, penalty
    )
    start /= max(1, (start @ Z).max() / np.log(10 * data.t.max() + 10))  # no mean far above every count
    return newton(families.poisson, Z, targets, start, total, penalty)


def _log_factorial(t: FloatArray) -> FloatArray:
    if t.max() < len(t):  # counts repeat, so a table is quicker
        return gammaln(np.arange(t.max() + 1) + 1).take(t.astype(np.intp))
    return gammaln(t + 1)


def _fit_labels(
    activation: families.Activation, flip: float, Z: FloatArray, data: Data, penalty: FloatArray | None
) -> Ascent:
    family, sign, total = partial(families.binary, activation, flip), 2.0 * data.t - 1, total_of(data.weights)
    targets, zero = np.array([sign, data.weights]), np.zeros((1, len(Z)))
    ascent = newton(
        family, Z, targets, first_guess(family, Z, targets, zero, data.weights, penalty), total, penalty
    )
    if not flip:
        return ascent
    # A far outlier can hold the fit at a poor maximum, so start again from a fit that mutes such rows.
    spread = np.abs(Z - np.median(Z, axis=1, keepdims=True))
    typical = np.quantile(spread, 0.75, axis=1)
    typical = np.where(typical > 0, typical, spread.mean(axis=1))  # a column may be mostly one value
    muted = (
        data.weights / (1 + ((spread[typical > 0].T / typical[typical > 0]) ** 2).sum(axis=1) / len(Z)) ** 2
    )
    start = newton(family, Z, np.array([sign, muted]), zero, muted.sum(), penalty, patient=False).path[-1]
    other = newton(family, Z, targets, start, total, penalty)
    return other if other.values[-1] > ascent.values[-1] + 1e-9 * total else ascent


def _gaussian_log_likelihoods(v: FloatArray, Z: FloatArray, data: Data) -> FloatArray:
    """Return the log likelihood of each row of v, at its own best variance."""
    residuals, total = v @ Z - data.t, data.weights.sum()
    largest = np.abs(residuals).max(axis=1)
    exact = largest <= rounding_error(v[-1], Z, data.t)
    residuals /= np.where(exact, 1, largest)[:, None]  # squares of extreme numbers would overflow
    sigma = np.where(exact, 1, largest * np.sqrt(residuals**2 @ data.weights / total))
    return np.where(exact, np.inf, -total * (np.log(sigma) + families.LOG_ROOT_TWO_PI + 0.5))
