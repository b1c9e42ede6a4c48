"""The parts of a mixture: experts and gates, each with its log probabilities and its M step.

The data stand in columns: features Z have shape (R, N), targets T (outputs, N), and responsibilities gamma
(K, N). An output is a dimension of t, or a class in the one-of-C coding.
"""

import math
from dataclasses import dataclass
from numbers import Integral
from typing import Any, NamedTuple

import numpy as np

from .arrays import FloatArray
from .basis import BLOCK_SIZE, sum_of_halves
from .errors import Error
from .families import LOG_ROOT_TWO_PI, multinomial, with_zero_row
from .logspace import log_softmax
from .newton import newton, solve

NEGLIGIBLE = 1e-6  # a responsibility this small no longer holds a weight back


class LinearExperts(NamedTuple):
    """K linear regressions with weights W, shape (K, D, R), and the variance 1/beta = sigma²."""

    W: FloatArray
    sigma: float
    least_sigma: float = 0.0  # the rounding error of the targets

    def log_p(self, Z: FloatArray, T: FloatArray) -> FloatArray:
        """Return ln N(t_n | W_k phi_n, I/beta), shape (K, N)."""
        log_p = squared_errors(self.W, Z, T)
        log_p *= -0.5 / self.sigma**2
        log_p -= len(T) * (math.log(self.sigma) + LOG_ROOT_TWO_PI)
        return log_p

    def refit(self, Z: FloatArray, T: FloatArray, gamma: FloatArray) -> "LinearExperts":
        """Fit each expert by least squares, weighted by its responsibilities; then their variance."""
        W = weighted_least_squares(self.W, Z, T, gamma)  # (14.42)
        variance = np.vdot(gamma, squared_errors(W, Z, T)) / T.size  # (14.44)
        return LinearExperts(W, max(math.sqrt(variance), self.least_sigma), self.least_sigma)

    def moved_to(self, W: FloatArray, Z: FloatArray, T: FloatArray) -> "LinearExperts":
        """Return experts with these weights, and the variance of the rows about the nearest of them."""
        variance = squared_errors(W, Z, T).min(axis=0).sum() / T.size
        return LinearExperts(W, max(math.sqrt(variance), self.least_sigma), self.least_sigma)

    @property
    def collapsed(self) -> bool:
        """Whether the experts pass through every point, to within rounding."""
        return self.sigma <= self.least_sigma

    def diverges(self, k: int, Z: FloatArray, T: FloatArray, gamma: FloatArray) -> bool:
        return False


class SoftmaxExperts(NamedTuple):
    """K softmax classifiers with weights W, shape (K, C, R). For two classes they are logistic (14.46)."""

    W: FloatArray

    def log_p(self, Z: FloatArray, T: FloatArray) -> FloatArray:
        """Return sum_c t_nc ln y_nkc, shape (K, N)."""
        log_y = log_softmax(self.W.swapaxes(0, 1) @ Z)
        return np.add.reduce(T[:, None] * log_y)

    def refit(self, Z: FloatArray, T: FloatArray, gamma: FloatArray) -> "SoftmaxExperts":
        """Fit each expert to the labels weighted by its responsibilities, by Newton's method."""
        W = [refit_softmax(W_k, Z, gamma[k] * T) for k, W_k in enumerate(self.W)]  # (14.51), (14.52)
        return SoftmaxExperts(np.array(W))

    def moved_to(self, W: FloatArray, Z: FloatArray, T: FloatArray) -> "SoftmaxExperts":
        return SoftmaxExperts(W)

    @property
    def collapsed(self) -> bool:
        return False

    def diverges(self, k: int, Z: FloatArray, T: FloatArray, gamma: FloatArray) -> bool:
        """Say whether the rows that expert k answers for are separated."""
        return _separated(self.W[k], Z, gamma[k] * T)


class ConstantGate(NamedTuple):
    """Mixing coefficients pi, shape (K,), that do not depend on the input."""

    pi: FloatArray

    def log_pi(self, Z: FloatArray) -> FloatArray:
        """Return ln pi_k, shape (K, 1). An empty component has ln 0."""
        return np.array([[math.log(pi_k) if pi_k else -math.inf] for pi_k in self.pi.tolist()])

    def refit(self, Z: FloatArray, gamma: FloatArray) -> "ConstantGate":
        """Give each component its mean responsibility."""
        N_k = gamma.sum(axis=1)
        return ConstantGate(N_k / gamma.shape[1])  # (14.38)

    def diverges(self, Z: FloatArray, gamma: FloatArray) -> bool:
        return False


@dataclass(frozen=True)
class GateTree:
    """How softmax gates are arranged. A flat softmax gate is a tree with one node.

    Every branch has one row of the gate weights V. Node i owns the rows nodes[i], and below[b, k] is one
    if expert k lies below branch b.
    """

    nodes: tuple[slice, ...]
    below: FloatArray


class SoftmaxGates(NamedTuple):
    """Mixing coefficients pi_k(phi) from a tree of softmax gates with weights V, shape (branches, R)."""

    V: FloatArray
    tree: GateTree

    def log_pi(self, Z: FloatArray) -> FloatArray:
        """Return ln pi_k(phi_n), shape (K, N): the gates multiply along the path to each expert."""
        log_gates = [log_softmax(self.V[node].dot(Z)) for node in self.tree.nodes]
        return self.tree.below.T.dot(np.concatenate(log_gates))

    def refit(self, Z: FloatArray, gamma: FloatArray) -> "SoftmaxGates":
        """Fit each gate to the responsibility that flows down its branches, by Newton's method."""
        flow = self.tree.below.dot(gamma)
        V = [refit_softmax(self.V[node], Z, flow[node]) for node in self.tree.nodes]
        return SoftmaxGates(np.concatenate(V), self.tree)

    def diverges(self, Z: FloatArray, gamma: FloatArray) -> bool:
        """Say whether the rows that go down the branches of some gate are separated."""
        flow = self.tree.below.dot(gamma)
        return any(_separated(self.V[node], Z, flow[node]) for node in self.tree.nodes)


Experts = LinearExperts | SoftmaxExperts
Gate = ConstantGate | SoftmaxGates


def squared_errors(W: FloatArray, Z: FloatArray, T: FloatArray) -> FloatArray:
    """Return |t_n - W_k phi_n|², shape (K, N)."""
    if len(T) > 1:
        return ((W @ Z - T) ** 2).sum(axis=1)
    residuals = W[:, 0].dot(Z) - T
    return np.square(residuals, out=residuals)


def weighted_least_squares(W: FloatArray, Z: FloatArray, T: FloatArray, gamma: FloatArray) -> FloatArray:
    """Solve (Phi^T R_k Phi) w_k = Phi^T R_k t for each k, with R_k = diag(gamma[k]).

    The weights W stand wherever the rows leave them undetermined, as they do in an empty component.
    """
    K, D, R = W.shape
    A, b = _normal_equations(Z, T, gamma)
    A, b = A.reshape(K, R, R), b.reshape(K, R, D)
    misfit = b - A @ W.mT
    return W + np.array([solve(A[k], misfit[k])[0] for k in range(K)]).mT


def _normal_equations(Z: FloatArray, T: FloatArray, gamma: FloatArray) -> tuple[FloatArray, ...]:
    """Return every Phi^T R_k Phi in one stack, and every Phi^T R_k t in another."""
    N = Z.shape[1]
    if N > 256 and len(gamma) * Z.size > BLOCK_SIZE:
        return sum_of_halves(_normal_equations, Z, T, gamma)
    PhiT_R = (gamma[:, None] * Z).reshape(-1, N)
    return PhiT_R.dot(Z.T), PhiT_R.dot(T.T)


def refit_softmax(W: FloatArray, Z: FloatArray, T: FloatArray) -> FloatArray:
    """Return the softmax fit to weighted targets T, starting from W, whose first row stays zero."""
    error = Error(multinomial, Z, T, np.add.reduce(T, axis=None))
    return with_zero_row(newton(error, W[1:], patient=False).path[-1])


def _separated(W: FloatArray, Z: FloatArray, T: FloatArray) -> bool:
    T = np.where(T > NEGLIGIBLE, T, 0)
    return newton(Error(multinomial, Z, T, T.sum()), W[1:]).status == "diverged"


def read_gate(gate: Any, K: int) -> GateTree | None:
    """Return the tree that gate describes, or None for constant mixing coefficients."""
    if isinstance(gate, str) and gate in ("constant", "softmax"):
        return GateTree((slice(0, K),), np.eye(K)) if gate == "softmax" and K > 1 else None
    problem = ValueError(
        f"gate must be 'constant', 'softmax' or a tree such as (0, (1, 2)), whose nodes have two or more "
        f"branches and whose leaves are the components 0 to {K - 1}, once each; not {gate!r}"
    )
    nodes: list[slice] = []
    branches: list[list[Any]] = []

    def visit(node: Any) -> list[Any]:
        if isinstance(node, Integral):
            return [node]
        if not isinstance(node, tuple | list) or len(node) < 2:
            raise problem
        rows = slice(len(branches), len(branches) + len(node))
        nodes.append(rows)
        branches.extend([[]] * len(node))
        branches[rows] = [visit(child) for child in node]
        return sum(branches[rows], [])

    if sorted(visit(gate)) != list(range(K)) or not nodes:
        raise problem
    return GateTree(tuple(nodes), np.array([[k in leaves for k in range(K)] for leaves in branches], float))
