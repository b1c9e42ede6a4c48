"""Boosting with stumps (PRML section 14.3): AdaBoost for two classes, and residual fitting for numbers."""

import math
from dataclasses import dataclass, replace
from functools import cached_property
from typing import Any, NamedTuple, Self

import numpy as np
from numpy.typing import ArrayLike, NDArray

from .arrays import FloatArray, check_same_rows
from .gains import NOISE
from .inputs import Columns, read_data
from .labels import read_known_labels
from .levels import BLOCK
from .logspace import normalise
from .options import check_choice, check_integer, check_number
from .progress import progress
from .results import Result, describe
from .splits import TIE, TINY, unit_of
from .stumps import Stumps


class Round(NamedTuple):
    """One round of boosting: it adds the term ½ alpha y(x) to the sum (14.21), where y is a stump.

    Attributes
    ----------
    feature, threshold : int and float
        The stump asks whether x[feature] <= threshold.
    left, right : float
        Its output y if so, and if not. For AdaBoost each is -1 or +1, and they are equal if the best
        classifier is a constant. For residual boosting each is the mean residual on its side.
    alpha : float
        Its coefficient: (14.17) for AdaBoost, and twice the shrinkage for residual boosting.
    error : float
        For AdaBoost, its weighted error rate (14.16). For residual boosting, the mean squared residual
        after the round.
    """

    feature: int
    threshold: float
    left: float
    right: float
    alpha: float
    error: float


@dataclass(frozen=True, eq=False, repr=False)
class _Stumps(Result):
    """A sum of stumps."""

    history: tuple[Round, ...]
    ending: str
    _columns: Columns

    @property
    def alpha(self) -> FloatArray:
        return np.array([stump.alpha for stump in self.history])

    @property
    def errors(self) -> FloatArray:
        return np.array([stump.error for stump in self.history])

    def after(self, rounds: int) -> Self:
        """Return the model as it stood after that many rounds; ``after(0)`` has no stump yet."""
        check_integer(rounds, "rounds", minimum=0)
        if rounds >= len(self.history):
            return self
        return replace(self, history=self.history[:rounds], ending=f"cut off after {rounds} rounds")

    @cached_property
    def _steps(self) -> tuple[Any, ...]:
        """Return the stumps as step functions: features, thresholds, jumps and the sum left of all steps."""
        feature, threshold, left, right, alpha, _ = np.array(self.history).reshape(-1, 6).T
        return feature.astype(np.intp), threshold[:, None], alpha / 2 * (right - left), alpha / 2 @ left

    def _sum(self, X: ArrayLike) -> FloatArray:
        """Return f(x) = ½ Σ alpha y(x) (14.21), in blocks: memory must not grow as rounds × N."""
        feature, threshold, jump, base = self._steps
        inputs = self._columns.read(X)
        step = max(64, 2 * BLOCK // max(1, len(jump)))
        blocks = (inputs[start : start + step] for start in range(0, len(inputs), step))
        return base + np.concatenate([jump @ (block.T[feature] > threshold) for block in blocks])


@dataclass(frozen=True, eq=False, repr=False)
class AdaBoost(_Stumps):
    """A boosted classifier, as returned by ``fit_adaboost``.

    Attributes
    ----------
    history : tuple of Round
        The stump, coefficient and error of each round; ``history[m]`` was fitted to the data weights of
        ``after(m)``.
    alpha, errors : arrays, shape (rounds,)
        The coefficients (14.17) and the weighted error rates (14.16).
    classes : array, shape (2,)
        The sorted labels. The first counts as t = -1 and the second as t = +1.
    ending : str
        Why the fit stopped.
    """

    classes: NDArray[Any]

    def decision_function(self, X: ArrayLike) -> FloatArray:
        """Return f(x) = ½ Σ alpha y(x) (14.21), shape (N,), which estimates half the log odds (14.28)."""
        return self._sum(X)

    def predict(self, X: ArrayLike) -> NDArray[Any]:
        """Return the second class where f(x) > 0 and the first elsewhere, shape (N,)."""
        return self.classes.take(self._sum(X) > NOISE * self.alpha.sum())

    def data_weights(self, X: ArrayLike, t: ArrayLike) -> FloatArray:
        """Return the weights (14.18) that the next round would give to these rows, scaled to sum to one."""
        f, (negative, positive) = self._sum(X), read_known_labels(t, self.classes)
        check_same_rows(X, t, "X", "t", len(f), len(positive))
        return normalise((negative - positive) * f)[0]  # in proportion to exp(-t f)

    def summary(self) -> str:
        rows = {"classes": self.classes, "rounds": len(self.history), "ending": self.ending}
        return describe("AdaBoost with stumps", rows)


@dataclass(frozen=True, eq=False, repr=False)
class ResidualBoosting(_Stumps):
    """A boosted regression, as returned by ``fit_residual_boosting``.

    Attributes
    ----------
    mean : float
        The mean target, from which the fit starts.
    history : tuple of Round
        The stump of each round; ``history[m]`` was fitted to the residuals t - ``after(m).predict(X)``.
    alpha, errors : arrays, shape (rounds,)
        Each round's coefficient in (14.21), and the mean squared residual after it.
    ending : str
        Why the fit stopped.
    """

    mean: float

    def predict(self, X: ArrayLike) -> FloatArray:
        """Return the mean plus every shrunken stump, shape (N,)."""
        return self.mean + self._sum(X)

    def summary(self) -> str:
        error = self.history[-1].error if self.history else None
        rows = {"rounds": len(self.history), "mean squared error": error, "ending": self.ending}
        return describe("Residual boosting with stumps", rows)


def fit_adaboost(X: ArrayLike, t: ArrayLike, *, rounds: int, criterion: str = "error") -> AdaBoost:
    """Fit AdaBoost: each round fits a stump to weighted data, then raises the weights of its mistakes.

    A stump with weighted error rate ε (14.16) gets the coefficient alpha = ln((1 - ε)/ε) (14.17), and the
    weight of each row that it gets wrong is multiplied by exp(alpha) (14.18). Each side of a stump predicts
    its heavier class. The fit stops early if no stump beats chance, or if one is perfect: its alpha would be
    infinite, and since any positive value gives the same classifier it gets alpha = 1.

    Parameters
    ----------
    X : array or table, shape (N, D) or (N,)
        Inputs.
    t : array, shape (N,)
        Labels of two classes.
    rounds : int
        The most stumps to fit.
    criterion : {"error", "gini"}
        Choose each stump by weighted error, as PRML does, or by the Gini index, as scikit-learn does.

    Returns
    -------
    AdaBoost

    Examples
    --------
    >>> x, t = [1, 2, 3, 4, 5], [-1, -1, 1, 1, -1]
    >>> model = fit_adaboost(x, t, rounds=3)
    >>> model.errors.round(3)
    array([0.2  , 0.25 , 0.167])
    >>> model.after(1).data_weights(x, t)
    array([0.125, 0.125, 0.125, 0.125, 0.5  ])
    >>> model.predict(x)
    array([-1, -1,  1,  1, -1])
    """
    check_integer(rounds, "rounds", minimum=1)
    check_choice(criterion, "criterion", ("error", "gini"))
    data = read_data(X, t, target="binary")
    stumps = Stumps(data.X, criterion)
    X, t = stumps.X, 2.0 * data.t - 1
    history: list[Round] = []
    ending = f"ran all {rounds} rounds"

    w = np.full(len(t), 1 / len(t))
    for m in progress(range(rounds), "fit_adaboost: round"):
        y = stumps.best_classifier(t, w)  # (14.15)
        wrong = y(X) != t
        epsilon = float(w.dot(wrong))  # (14.16), since the weights sum to one
        if epsilon > 0.5 - TIE:
            ending = f"stopped after {m} rounds: no stump beats chance"
            break
        alpha = math.log((1 - epsilon) / epsilon) if epsilon > 0 else 1.0  # (14.17)
        history.append(Round(*y, alpha, epsilon))
        if epsilon == 0:
            ending = f"stopped in round {m + 1}: its stump is perfect"
            break
        w = _summing_to_one(w * np.exp(alpha * wrong))  # (14.18)
    return AdaBoost(tuple(history), ending, data.columns, data.classes)


def fit_residual_boosting(
    X: ArrayLike, t: ArrayLike, *, rounds: int, shrinkage: float = 1.0
) -> ResidualBoosting:
    """Boost under squared error: start from the mean, and fit each new stump to the residuals.

    A stump has two leaves, and each predicts the mean residual of its rows. The fit stops early once no
    stump can lower the error.

    Parameters
    ----------
    X : array or table, shape (N, D) or (N,)
        Inputs.
    t : array, shape (N,)
        Targets.
    rounds : int
        The most stumps to fit.
    shrinkage : float in (0, 1]
        The part of each stump that is added.

    Returns
    -------
    ResidualBoosting

    Examples
    --------
    >>> model = fit_residual_boosting([1, 2, 3, 4], [1, 2, 3, 10], rounds=2)
    >>> model.after(1).predict([1, 4])
    array([ 2., 10.])
    >>> model.errors.round(3)
    array([0.5  , 0.167])
    """
    check_integer(rounds, "rounds", minimum=1)
    check_number(shrinkage, "shrinkage", 0, 1, ends="(]")
    data = read_data(X, t, target="numbers")
    stumps = Stumps(data.X, "squared")
    X, N = stumps.X, len(data.t)
    history: list[Round] = []
    ending = f"ran all {rounds} rounds"

    mean, r, unit = _centred(data.t)  # the residuals r = t - f(x) are held in this unit
    for m in progress(range(rounds), "fit_residual_boosting: round"):
        y = stumps.best_regressor(r)  # least squares, with the residuals as targets
        if abs(y.right - y.left) < 1e-16:
            ending = f"stopped after {m} rounds: no stump lowers the error"
            break
        r = r - shrinkage * y(X)  # f gains the term ½ alpha y(x) of (14.21)
        history.append(Round(*y.times(unit), 2 * shrinkage, float(r.dot(r)) / N * unit * unit))
    return ResidualBoosting(tuple(history), ending, data.columns, mean)


def _summing_to_one(w: FloatArray) -> FloatArray:
    """Rescale the weights, which would overflow in a long run. None may vanish, or it could never return."""
    return np.maximum(w / np.add.reduce(w), TINY)


def _centred(t: FloatArray) -> tuple[float, FloatArray, float]:
    """Return the mean of t, and t - mean in a unit in which its squares cannot overflow, and that unit."""
    unit = unit_of(t)
    r, mean = t / unit, 0.0
    for _ in range(2):  # the second pass recovers what rounding lost to a large offset
        shift = float(r.mean())
        r, mean = r - shift, mean + shift
    return mean * unit, r, unit
