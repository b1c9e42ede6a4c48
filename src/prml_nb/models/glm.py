"""Generalised linear models: Gaussian, Poisson, logistic and probit regression."""

from dataclasses import dataclass
from functools import partial
from typing import Any

import numpy as np
from numpy.typing import ArrayLike, NDArray
from scipy.special import gammaln

from . import families
from .basis import choose_basis, rounding_error
from .inputs import Columns, FloatArray, check_choice, check_number, read_data
from .newton import Ascent, check_size, describe_ending, newton
from .results import Result, describe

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
    "numbers": "weights differ by so many orders of magnitude that the heavy rows do not determine w",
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
        f = np.exp(ACTIVATIONS[self.family](np.stack([-a, a]))[0])
        return (self.flip + (1 - 2 * self.flip) * f).T

    def summary(self) -> str:
        noise = f" with label noise {self.flip:g}" if self.flip else ""
        rows = {"classes": self.classes, "w": self.w, "log likelihood": self.log_likelihood}
        return describe(f"{self.family.capitalize()} regression{noise}", rows)


@dataclass(frozen=True, eq=False, repr=False)
class GLM(GLMState):
    """A fitted generalised linear model: the last ``GLMState``, and how it was reached.

    Attributes
    ----------
    history : tuple of GLMState
        ``history[i]`` is the model after i Newton steps, so ``history[0]`` is the start.
    converged : bool
        Whether the weights settled at a maximum.
    ending : str
        How the fit ended, in words.
    """

    history: tuple[GLMState, ...]
    converged: bool
    ending: str

    def summary(self) -> str:
        return f"{super().summary()}\n  {self.ending}"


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

    def climb(likelihood: families.Family, t: FloatArray, weights: FloatArray, v: Any = None) -> Ascent:
        start = np.zeros((1, len(Z))) if v is None else v
        return newton(likelihood, Z, np.array([t, weights]), start, weights.sum(), penalty)

    unit, constant = 1.0, 0.0
    if family == "gaussian":
        unit = np.abs(data.t).max() or 1.0
        ascent = climb(families.gaussian, data.t / unit, data.weights)
    elif family == "poisson":
        # Least squares on ln t starts close to the answer, however large the counts.
        start = climb(families.gaussian, np.log(data.t + 0.5), data.weights * (data.t + 0.5)).path[-1]
        ascent = climb(families.poisson, data.t, data.weights, start)
        constant = -data.weights @ gammaln(data.t + 1)
    else:
        likelihood, sign = partial(families.binary, ACTIVATIONS[family], flip), 2.0 * data.t - 1
        ascent = climb(likelihood, sign, data.weights)
        if flip:
            # A far outlier can hold the fit at a poor maximum, so start again from a fit that mutes it.
            distance = (Z * np.linalg.solve(Z @ Z.T + ridge * B.T @ B, Z)).sum(axis=0)
            muted = data.weights / (1 + distance / (np.median(distance) or 1)) ** 2
            other = climb(likelihood, sign, data.weights, climb(likelihood, sign, muted).path[-1])
            if other.values[-1] > ascent.values[-1] + 1e-9 * data.weights.sum():
                ascent = other
    ending = describe_ending(ascent, ridge, NO_MAXIMUM[TARGETS[family]])

    path = np.concatenate(ascent.path) @ B.T * unit
    if family == "gaussian":
        values = [_gaussian_log_likelihood(v[0] * unit, Z, data.t, data.weights) for v in ascent.path]
        if values[-1] == np.inf:
            ending += "; the fit is exact, so the variance collapsed and the likelihood is infinite"
    else:
        values = (np.add(ascent.values, constant) + 0.5 * ((np.sqrt(ridge) * path) ** 2).sum(axis=1)).tolist()
    if len(Z) < len(B):
        ending += f"; Phi has rank {len(Z)}, so other weights fit equally well"
    classes = data.classes if family in ACTIVATIONS else None
    history = tuple(
        GLMState(w, value, family, flip, classes, data.columns) for w, value in zip(path, values, strict=True)
    )
    return GLM(**vars(history[-1]), history=history, converged=ascent.status == "converged", ending=ending)


def _gaussian_log_likelihood(v: FloatArray, Z: FloatArray, t: FloatArray, weights: FloatArray) -> float:
    residuals = t - v @ Z
    largest = np.abs(residuals).max()
    if largest <= rounding_error(v, Z, t):
        return np.inf
    sigma = largest * np.sqrt(np.average((residuals / largest) ** 2, weights=weights))
    return float(-weights.sum() * (np.log(sigma) + families.LOG_ROOT_TWO_PI + 0.5))
