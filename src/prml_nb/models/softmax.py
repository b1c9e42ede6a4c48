"""Multiclass logistic regression."""

from dataclasses import dataclass
from typing import Any

import numpy as np
from numpy.typing import ArrayLike, NDArray

from .arrays import FloatArray
from .basis import choose_basis
from .errors import Error
from .families import multinomial, with_zero_row
from .inputs import Columns, read_data
from .logspace import normalise
from .newton import check_size, describe_ending, first_guess, newton, separation, total_of
from .options import check_number
from .results import Ended, Result, describe

SEPARATION = separation(
    "boundaries in Phi split some classes of t from the others, completely or but for rows that lie on them"
)


@dataclass(frozen=True, eq=False, repr=False)
class SoftmaxState(Result):
    """A softmax classifier at one step of Newton's method.

    Attributes
    ----------
    W : array of shape (K, M)
        Row k holds the weights w_k of class k. Adding one vector to every row changes no probability:
        the first row is zero, or with a ridge the rows sum to zero.
    log_likelihood : float
        Minus the weighted cross-entropy (4.108), without the ridge penalty.
    classes : array of shape (K,)
        The labels, in sorted order.
    """

    W: FloatArray
    log_likelihood: float
    classes: NDArray[Any]
    columns: Columns

    def decision_function(self, Phi: ArrayLike) -> FloatArray:
        """Return the activations a_k = w_k^T phi, shape (N, K)."""
        return self.columns.times(Phi, self.W).T

    def predict(self, Phi: ArrayLike) -> NDArray[Any]:
        """Return the most probable label of each row."""
        return self.classes[self.decision_function(Phi).argmax(axis=1)]

    def predict_proba(self, Phi: ArrayLike) -> FloatArray:
        """Return the probability of each class, shape (N, K)."""
        return normalise(self.decision_function(Phi).T)[0].T

    def summary(self) -> str:
        rows = {"classes": self.classes, "W": self.W, "log likelihood": self.log_likelihood}
        return describe("Softmax regression", rows)


@dataclass(frozen=True, eq=False, repr=False)
class Softmax(Ended, SoftmaxState):
    """A fitted softmax classifier: the last ``SoftmaxState``, and how it was reached.

    Attributes
    ----------
    history : tuple of SoftmaxState
        ``history[i]`` is the model after i Newton steps, so ``history[0]`` is the start: W = 0, or on
        20,000 rows or more a fit to a sample of them.
    converged : bool
        Whether the weights settled at the maximum.
    ending : str
        How the fit ended, in words.
    """

    history: tuple[SoftmaxState, ...]


def fit_softmax(
    Phi: ArrayLike, t: ArrayLike, *, weights: ArrayLike | None = None, ridge: float = 0.0
) -> Softmax:
    """Fit ``y_k = exp(w_k^T phi) / sum_j exp(w_j^T phi)`` by maximum likelihood, with Newton's method.

    The fit minimises the cross-entropy (4.108) plus ``ridge sum_k |w_k|^2 / 2``, from the gradient (4.109)
    and the Hessian (4.110).

    Parameters
    ----------
    Phi : table of shape (N, M)
        The design matrix, used as given: ``with_ones`` adds the column for an intercept.
    t : sequence of length N
        Labels of any kind, from two or more classes.
    weights : sequence of length N, optional
        A weight of two counts a row twice; a weight of zero deletes it.
    ridge : float
        The penalty on every weight, the intercepts included.

    Returns
    -------
    Softmax

    Raises
    ------
    ValueError
        For bad input, and for separated classes without a ridge, where no maximum exists.

    Examples
    --------
    With an intercept alone, the probabilities are the shares of the classes.

    >>> fit = fit_softmax([1, 1, 1, 1], ["a", "b", "b", "c"])
    >>> fit.predict_proba([1]).round(6).tolist()
    [[0.25, 0.5, 0.25]]
    """
    check_number(ridge, "ridge", 0)
    data = read_data(Phi, t, weights, target="labels", name="Phi")
    K = len(data.classes)
    check_size(data.X.shape[1], K)
    basis = choose_basis(data.X, ridge)
    Z, B, T = basis.Z, basis.B, (data.t == np.arange(K)[:, None]) * data.weights
    # Of all the shifts of W, the one whose rows sum to zero has the least penalty.
    penalty = ridge * np.kron(np.eye(K - 1) - 1 / K, B.T @ B) if ridge else None
    error = Error(multinomial, Z, T, total_of(data.weights), penalty)
    descent = newton(error, first_guess(error, np.zeros((K - 1, len(Z))), data.weights))
    ending = describe_ending(descent, ridge, SEPARATION, basis)

    history = []
    for v, E in zip(descent.path, descent.errors, strict=True):
        W = with_zero_row(v @ B.T)
        if ridge:
            W -= W.mean(axis=0)
            E -= 0.5 * ridge * np.sum(W**2)
        history.append(SoftmaxState(W, -float(E), data.classes, data.columns))
    converged = descent.status == "converged"
    return Softmax(**vars(history[-1]), history=tuple(history), converged=converged, ending=ending)
