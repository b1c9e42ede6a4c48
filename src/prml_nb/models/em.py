"""The one EM loop (PRML section 14.5), and the coordinates in which it runs."""

from copy import copy
from typing import NamedTuple, Self

import numpy as np

from .arrays import FloatArray
from .basis import choose_basis, rounding_error
from .experts import ConstantGate, Experts, Gate, GateTree, LinearExperts, SoftmaxExperts, SoftmaxGates
from .inputs import Data
from .logspace import normalise
from .newton import solve
from .progress import progress


class Theta(NamedTuple):
    """A mixture's parameters."""

    experts: Experts
    gate: Gate


class Run(NamedTuple):
    """The parameters and the log likelihood, at the start and after each iteration."""

    path: list[Theta]
    values: list[float]


def e_step(theta: Theta, Z: FloatArray, T: FloatArray) -> tuple[FloatArray, FloatArray]:
    """Return the responsibilities gamma_nk, shape (K, N), and ln p(t_n | phi_n), shape (N,)."""
    log_joint = theta.experts.log_p(Z, T)  # ln p(t_n | phi_n, expert k)
    log_joint += theta.gate.log_pi(Z)
    gamma, log_p = normalise(log_joint)  # divide by the sum over k (14.37)
    return gamma, log_p


def m_step(theta: Theta, Z: FloatArray, T: FloatArray, gamma: FloatArray) -> Theta:
    """Return the parameters that maximise Q, which has one part for the experts and one for the gate."""
    return Theta(theta.experts.refit(Z, T, gamma), theta.gate.refit(Z, gamma))


def em(theta: Theta, Z: FloatArray, T: FloatArray, max_iter: int, tol: float) -> Run:
    """Alternate E and M steps from theta, max_iter times or until one gains less than tol for each row."""
    gamma, log_p = e_step(theta, Z, T)
    path, values = [theta], [float(log_p.sum())]  # (14.35)
    for _ in progress(range(max_iter), "EM iteration"):
        if theta.experts.collapsed or has_converged(values, tol * len(log_p)):
            break
        theta = m_step(theta, Z, T, gamma)
        gamma, log_p = e_step(theta, Z, T)
        path.append(theta)
        values.append(float(log_p.sum()))
    return Run(path, values)


def has_converged(values: list[float], least_gain: float) -> bool:
    return least_gain > 0 and len(values) > 1 and values[-1] - values[-2] < least_gain


class Problem:
    """The data of a mixture in well-scaled coordinates, and `blank`: equal experts with equal shares.

    Linear experts fit T = (t - trend Z) / unit, what a single regression leaves over, so that neither the
    offset nor the units of t cost precision. For softmax experts T is the one-of-C coding of the labels.
    """

    def __init__(self, data: Data, K: int, tree: GateTree | None) -> None:
        self.K, self.tree, self.basis = K, tree, choose_basis(data.X)
        self.Z, (R, N) = self.basis.Z, self.basis.Z.shape
        t, C = data.t.reshape(N, -1).T, len(data.classes)
        experts: Experts
        if C:
            self.T, self.trend, self.unit = (t == np.arange(C)[:, None]).astype(float), np.zeros((C, R)), 1.0
            experts = SoftmaxExperts(np.zeros((K, C, R)))
        else:
            self.trend = self.regress(t)
            left_over, rounding = t - self.trend @ self.Z, rounding_error(self.trend, self.Z, t)
            self.unit = float(np.abs(left_over).max() + rounding) or 1.0
            self.T = np.ascontiguousarray(left_over / self.unit)
            experts = LinearExperts(np.zeros((K, len(t), R)), 1.0, 1e-12 + rounding / self.unit)
        gate = SoftmaxGates(np.zeros((len(tree.below), R)), tree) if tree else ConstantGate(np.full(K, 1 / K))
        self.blank = Theta(experts, gate)

    def without_gate(self) -> Self:
        """Return the same problem with constant mixing coefficients."""
        plain = copy(self)
        plain.tree, plain.blank = None, Theta(self.blank.experts, ConstantGate(np.full(self.K, 1 / self.K)))
        return plain

    def regress(self, values: FloatArray) -> FloatArray:
        """Return the least-squares weights on Z of each row of values."""
        return solve(self.Z @ self.Z.T, self.Z @ values.T)[0].T

    def start_at(self, W: FloatArray) -> Theta:
        """Return experts with these weights and equal shares."""
        return Theta(self.blank.experts.moved_to(W, self.Z, self.T), self.blank.gate)

    def start_from(self, gamma: FloatArray) -> Theta:
        """Return the parameters that fit these responsibilities."""
        return m_step(self.blank, self.Z, self.T, gamma)
