"""Generalised linear models: Gaussian, Poisson, logistic and probit regression."""

import math
from dataclasses import dataclass
from functools import partial
from typing import Any

import numpy as np
from numpy.typing import ArrayLike, NDArray
from scipy.special import expit, gammaln, ndtr

from . import families
from .arrays import FloatArray
from .basis import Basis, choose_basis, rounding_error
from .errors import Error
from .inputs import Columns, Data, read_data
from .newton import (
    LONG_TABLE,
    Descent,
    check_size,
    describe_ending,
    first_guess,
    newton,
    separation,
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
    "binary": separation(
        "a boundary in Phi splits the classes of t, completely or but for rows that lie on it (or that flip "
        "explains)"
    ),
    "counts": separation("Phi singles out rows whose counts t are all zero"),
    "numbers": "weights, or counts in t, span so many orders of magnitude that rounding hides some rows: fit "
    "the heaviest rows apart from the rest, or narrow the range",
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
        return self.columns.times(Phi, self.w)

    def predict(self, Phi: ArrayLike) -> NDArray[Any]:
        """Return the more probable label for the logistic and probit families, and else the mean of t."""
        a = self.decision_function(Phi)
        if self.classes is not None:
            return self.classes.take(a > 0)
        return np.exp(a, out=a) if self.family == "poisson" else a

    def predict_proba(self, Phi: ArrayLike) -> FloatArray:
        """Return the probabilities of the two classes, shape (N, 2)."""
        if self.family not in ACTIVATIONS:
            raise ValueError(f"family={self.family!r} has no classes: use predict for the mean of t")
        # Neither is found as one minus the other, which would lose its digits when it is small.
        a = self.decision_function(Phi)
        if len(a) < 1000 or a.max() > 700:  # beyond that, the odds overflow
            f = (ndtr if self.family == "probit" else expit)(np.array([-a, a])).T
        else:
            f = (_normal_tails if self.family == "probit" else _sigmoid_tails)(a).T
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
        The design matrix, used as given: ``with_ones`` adds the column for an intercept.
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
    basis = choose_basis(data.X, ridge)
    penalty = ridge * basis.B.T @ basis.B if ridge else None

    if family == "gaussian":
        descent = _fit_numbers(basis, data, penalty)
    elif family == "poisson":
        descent = _fit_counts(basis.Z, data, penalty)
    else:
        descent = _fit_labels(ACTIVATIONS[family], flip, basis.Z, data, penalty)
    cause = "numbers" if family == "poisson" and data.t.all() else TARGETS[family]
    ending = describe_ending(descent, ridge, NO_MAXIMUM[cause], basis)

    path, values = np.concatenate(descent.path) @ basis.B.T, np.negative(descent.errors)
    if values[-1] == np.inf:
        ending += "; the fit is exact, so the variance collapsed and the likelihood is infinite"
    if ridge and family != "gaussian":
        values += 0.5 * ridge * (path**2).sum(axis=1)
    if family == "poisson":
        values -= data.weights @ _log_factorial(data.t)
    classes = data.classes if family in ACTIVATIONS else None
    history = tuple(
        GLMState(w, value, family, flip, classes, data.columns)
        for w, value in zip(path, values.tolist(), strict=True)
    )
    return GLM(**vars(history[-1]), history=history, converged=descent.status == "converged", ending=ending)


def _sigmoid_tails(a: FloatArray) -> FloatArray:
    """Return sigma(-a) and sigma(a) with one exponential. It overwrites a."""
    f, odds = np.empty((2, len(a))), np.exp(a, out=a)
    np.divide(1.0, np.add(odds, 1.0, out=f[0]), out=f[0])
    np.multiply(odds, f[0], out=f[1])
    return f


def _normal_tails(a: FloatArray) -> FloatArray:
    """Return the normal distribution function at -a and at a, from the smaller of them. It overwrites a."""
    is_larger = np.array([a < 0, a >= 0])
    f = is_larger - ndtr(np.copysign(a, -1.0, out=a), out=a)
    return np.abs(f, out=f)


def _fit_numbers(basis: Basis, data: Data, penalty: FloatArray | None) -> Descent:
    """The error is quadratic, so one Newton step from zero solves the normal equations.

    The errors returned are minus the log likelihoods, each at its own best variance.
    """
    Z, weights, total = basis.Z, data.weights, total_of(data.weights)
    unit = float(np.abs(data.t).max()) or 1.0  # the squares of extreme targets would overflow
    t = data.t / unit
    H = (weights * Z) @ Z.T if np.count_nonzero(weights != 1.0) else basis.gram
    H = H if penalty is None else H + penalty
    w, is_definite = solve(H, Z.dot(weights * t))
    misfit = Z.dot(weights * (t - w.dot(Z)))  # solving again recovers the digits that H loses to rounding
    w = w + solve(H, misfit if penalty is None else misfit - penalty @ w)[0]

    errors = []
    for residuals in t, t - w.dot(Z):
        variance = float(weights.dot(residuals * residuals)) / total
        if variance < 1e-16 and np.abs(residuals).max() <= rounding_error(w, Z, t):
            errors.append(-math.inf)
        else:
            errors.append(
                total * (0.5 * math.log(variance) + math.log(unit) + families.LOG_ROOT_TWO_PI + 0.5)
            )
    return Descent(
        [np.zeros((1, len(w))), unit * w[None]], errors, "converged" if is_definite else "diverged"
    )


def _fit_counts(Z: FloatArray, data: Data, penalty: FloatArray | None) -> Descent:
    size = total_of(data.weights) + data.weights @ data.t
    error = Error(families.poisson, Z, np.array([data.t, data.weights]), size, penalty)
    # Least squares on ln t, even for a sample of the rows, starts close however large the counts are.
    rows = np.s_[:: 1 + len(data.t) // LONG_TABLE * 4]
    z, y = Z[:, rows].copy(), data.t[rows] + 0.5
    weights = data.weights[rows] * y
    H = (weights * z) @ z.T + (0 if penalty is None else penalty)
    start = first_guess(error, solve(H, z @ (weights * np.log(y)))[0][None], data.weights)
    start /= max(1, (start @ Z).max() / np.log(10 * data.t.max() + 10))  # no mean far above every count
    return newton(error, start)


def _log_factorial(t: FloatArray) -> FloatArray:
    if t.max() < len(t):  # counts repeat, so a table is quicker
        return gammaln(np.arange(t.max() + 1) + 1).take(t.astype(np.intp))
    return gammaln(t + 1)


def _fit_labels(
    activation: families.Activation, flip: float, Z: FloatArray, data: Data, penalty: FloatArray | None
) -> Descent:
    family, sign, zero = partial(families.binary, activation, flip), 2.0 * data.t - 1, np.zeros((1, len(Z)))
    error = Error(family, Z, np.array([sign, data.weights]), total_of(data.weights), penalty)
    descent = newton(error, first_guess(error, zero, data.weights))
    if not flip:
        return descent
    # A far outlier can hold the fit at a poor maximum, so start again from a fit that mutes such rows.
    muted = data.weights / (1 + _remoteness(Z)) ** 2
    start = newton(Error(family, Z, np.array([sign, muted]), muted.sum(), penalty), zero, patient=False)
    other = newton(error, start.path[-1])
    return other if other.errors[-1] < descent.errors[-1] - 1e-9 * error.size else descent


def _remoteness(Z: FloatArray) -> FloatArray:
    """Return each row's mean squared distance from the median, in units of each column's typical spread."""
    spread = np.abs(Z - np.median(Z, axis=1, keepdims=True))
    typical = np.quantile(spread, 0.75, axis=1)
    typical = np.where(typical > 0, typical, spread.mean(axis=1))  # a column may be mostly one value
    return ((spread[typical > 0].T / typical[typical > 0]) ** 2).sum(axis=1) / len(Z)
