"""The parts of a mixture: experts and gates, each with its log probabilities and its M step.

Responsibilities gamma have shape (K, N), and features Z have shape (R, N).
"""

from dataclasses import dataclass
from numbers import Integral
from typing import Any

import numpy as np

from .arrays import FloatArray
from .basis import blocks
from .families import LOG_ROOT_TWO_PI, log_softmax, multinomial, with_zero_row
from .newton import newton, solve

NEGLIGIBLE = 1e-6  # a responsibility this small no longer holds a weight back


def squared_errors(W: FloatArray, Z: FloatArray, T: FloatArray) -> FloatArray:
    """Return |t_n - W_k^T phi_n|^2, shape (K, N), for W of shape (K, D, R) and T of shape (D, N)."""
    residuals = W @ Z - T
    return np.einsum("kdn,kdn->kn", residuals, residuals)


def log_normal(errors: FloatArray, sigma: float, D: int) -> FloatArray:
    """Return the log density of an isotropic Gaussian in D dimensions, given the squared errors."""
    return errors * (-0.5 / sigma**2) - D * (np.log(sigma) + LOG_ROOT_TWO_PI)


def refit_lines(W: FloatArray, Z: FloatArray, T: FloatArray, gamma: FloatArray) -> FloatArray:
    """Return each expert's weighted least-squares fit (14.42), which is one Newton step from any W."""
    K, D, R = W.shape
    hessians, gradients = np.zeros((K * R, R)), np.zeros((K, D, R))
    for rows in blocks(Z.shape[1], K * max(R, D)):
        z, t, weights = Z[:, rows], T[:, rows], gamma[:, None, rows]
        hessians += (weights * z).reshape(K * R, -1) @ z.T
        gradients += (weights * (t - W @ z)) @ z.T
    return W + np.array([solve(hessians[k * R : (k + 1) * R], gradients[k].T)[0].T for k in range(K)])


def refit_softmax(W: FloatArray, Z: FloatArray, counts: FloatArray) -> FloatArray:
    """Return the weighted softmax fit from W, whose first row stays zero: the M step of an expert or gate."""
    return with_zero_row(newton(multinomial, Z, counts, W[1:], counts.sum(), patient=False).path[-1])


def diverges(W: FloatArray, Z: FloatArray, counts: FloatArray) -> bool:
    """Say whether the rows that an expert or gate answers for are separated."""
    counts = np.where(counts > NEGLIGIBLE, counts, 0)
    return newton(multinomial, Z, counts, np.zeros_like(W[1:]), counts.sum()).status == "diverged"


@dataclass(frozen=True)
class GateTree:
    """Softmax gates arranged in a tree. A flat softmax gate is a tree with one node.

    Every branch has one row of the gate weights V. Node i owns the rows nodes[i], and below[b, k] is one
    if expert k lies below branch b.
    """

    nodes: tuple[slice, ...]
    below: FloatArray

    def log_weights(self, V: FloatArray, Z: FloatArray) -> FloatArray:
        """Return ln pi_k(phi_n), shape (K, N): the gates multiply along the path to each expert."""
        return self.below.T @ np.concatenate([log_softmax(V[node] @ Z) for node in self.nodes])

    def refit(self, V: FloatArray, Z: FloatArray, gamma: FloatArray) -> FloatArray:
        """Fit each node to the responsibility that flows down its branches."""
        return np.concatenate([refit_softmax(V[node], Z, self.below[node] @ gamma) for node in self.nodes])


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
