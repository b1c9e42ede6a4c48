"""What ``fit_mixture`` returns: a mixture in the reader's own coordinates, at each iteration of EM."""

from dataclasses import dataclass
from functools import cached_property
from typing import Any, NamedTuple

import numpy as np
from numpy.typing import ArrayLike, NDArray

from .arrays import FloatArray, check_same_rows
from .em import Theta, e_step
from .experts import ConstantGate, Gate, GateTree, LinearExperts, SoftmaxExperts, SoftmaxGates
from .inputs import Columns
from .labels import read_known_labels
from .logspace import normalise
from .results import Ended, Result, describe


class Path(NamedTuple):
    """The fields of a ``MixtureState`` that change, each with one entry for every iteration."""

    W: FloatArray
    pi: Any
    V: Any
    sigma: Any
    log_likelihood: list[float]


@dataclass(frozen=True, eq=False, repr=False)
class MixtureState(Result):
    """A mixture at one iteration of EM.

    Attributes
    ----------
    W : array
        ``W[k]`` holds expert k's weights: shape (K, M) for scalar targets, (K, M, D) for vector targets,
        and (K, C, M) for softmax experts, where ``W[k, 0]`` is zero.
    pi : array of shape (K,), or None
        The mixing coefficients of a constant gate.
    V : array, or None
        The weights of a softmax gate, shape (K, M). A tree has one row for each branch: the root's
        branches, then those of its subtrees from left to right. Each node's first row is zero.
    sigma, beta : float, or None
        The standard deviation and the precision that linear experts share.
    log_likelihood : float
        With all constants, as in (14.35).
    classes : array of shape (C,), or None
        The labels of softmax experts, in sorted order.
    """

    W: FloatArray
    pi: FloatArray | None
    V: FloatArray | None
    sigma: float | None
    log_likelihood: float
    classes: NDArray[Any] | None
    columns: Columns
    outputs: Columns
    tree: GateTree | None

    @property
    def beta(self) -> float | None:
        with np.errstate(divide="ignore", over="ignore"):
            return None if self.sigma is None else float(np.float64(self.sigma) ** -2)

    def gate_proba(self, Phi: ArrayLike) -> FloatArray:
        """Return the mixing coefficients pi_k(phi) before t is seen, shape (N, K)."""
        Z = self.columns.read(Phi).T
        return np.exp(self._gate.log_pi(Z)).T * np.ones((Z.shape[1], 1))

    def expert_predictions(self, Phi: ArrayLike) -> FloatArray:
        """Return each expert's mean, shape (N, K) or (N, K, D), or its class probabilities, (N, K, C)."""
        a = self._rows @ self.columns.read(Phi).T
        if self.sigma is None:
            return normalise(a.swapaxes(0, 1))[0].T
        return a[:, 0].T if self.W.ndim == 2 else a.transpose(2, 0, 1)

    def predict(self, Phi: ArrayLike) -> NDArray[Any]:
        """Return the conditional mean of t for linear experts, and else the most probable label."""
        mean = self._average(Phi)
        return mean if self.classes is None else self.classes[mean.argmax(axis=1)]

    def predict_proba(self, Phi: ArrayLike) -> FloatArray:
        """Return the probability of each class under softmax experts, shape (N, C)."""
        if self.sigma is not None:
            raise ValueError("linear experts have no classes: use predict, density or gate_proba")
        return self._average(Phi)

    def log_density(self, Phi: ArrayLike, t: ArrayLike) -> FloatArray:
        """Return ln p(t_n | phi_n), shape (N,). A single row of Phi, or of t, is used for every n."""
        return self._e_step(Phi, t)[1]

    def density(self, Phi: ArrayLike, t: ArrayLike) -> FloatArray:
        """Return p(t_n | phi_n) (14.34), shape (N,). A single row of Phi, or of t, is used for every n."""
        return np.exp(self.log_density(Phi, t))

    def posterior(self, Phi: ArrayLike, t: ArrayLike) -> FloatArray:
        """Return the responsibilities (14.37) for these rows, shape (N, K)."""
        return self._e_step(Phi, t)[0].T

    def summary(self) -> str:
        experts = "softmax" if self.sigma is None else "linear"
        gate = "a tree of gates" if self.tree and len(self.tree.nodes) > 1 else "a softmax gate"
        rows: dict[str, Any] = {"classes": self.classes, "W": self.W, "pi": self.pi, "V": self.V}
        rows |= {"sigma": self.sigma, "log likelihood": self.log_likelihood}
        return describe(
            f"Mixture of {len(self.W)} {experts} experts" + f" with {gate}" * bool(self.tree), rows
        )

    @property
    def _gate(self) -> Gate:
        return SoftmaxGates(np.asarray(self.V), self.tree) if self.tree else ConstantGate(np.asarray(self.pi))

    @property
    def _rows(self) -> FloatArray:
        """W with one row for each output, shape (K, outputs, M)."""
        return self.W if self.sigma is None else np.atleast_3d(self.W).mT

    def _average(self, Phi: ArrayLike) -> FloatArray:
        return np.einsum("nk,nk...->n...", self.gate_proba(Phi), self.expert_predictions(Phi))

    def _e_step(self, Phi: ArrayLike, t: ArrayLike) -> tuple[FloatArray, FloatArray]:
        if self.sigma == 0:
            raise ValueError("the variance collapsed to zero, so this mixture has no density")
        Z, unit = self.columns.read(Phi).T, self.sigma or 1.0
        if self.classes is None:  # in units of sigma, no square overflows
            theta, T = Theta(LinearExperts(self._rows / unit, 1.0), self._gate), self.outputs.read(t).T / unit
        else:
            theta, T = Theta(SoftmaxExperts(self.W), self._gate), read_known_labels(t, self.classes)
        if 1 not in (T.shape[1], Z.shape[1]):
            check_same_rows(Phi, t, "Phi", "t", Z.shape[1], T.shape[1])
        gamma, log_p = e_step(theta, Z, T)
        return gamma, log_p - len(T) * np.log(unit)


@dataclass(frozen=True, eq=False, repr=False)
class Mixture(Ended, MixtureState):
    """A fitted mixture: the last ``MixtureState``, and how it was reached.

    Attributes
    ----------
    responsibilities : array of shape (N, K)
        The final responsibilities (14.37) for the training rows.
    history : tuple of MixtureState
        ``history[i]`` is the mixture after i iterations of the restart that was kept, so ``history[0]``
        is its start. ``history[i].posterior(Phi, t)`` gives the responsibilities at that point.
    converged : bool
        Whether the log likelihood levelled off, to within ``tol``.
    ending : str
        How the fit ended, in words. It names any empty component, and any expert or gate whose weights
        diverge. If the variance collapsed, it says so; sigma is then zero and the likelihood infinite.
    """

    responsibilities: FloatArray
    _path: Path

    @cached_property
    def history(self) -> tuple[MixtureState, ...]:
        fixed = self.classes, self.columns, self.outputs, self.tree
        return tuple(MixtureState(*state, *fixed) for state in zip(*self._path, strict=True))
