"""The one EM loop, and where it starts."""

from typing import NamedTuple

import numpy as np

from .arrays import FloatArray
from .basis import blocks, choose_basis, rounding_error
from .experts import GateTree, log_normal, refit_lines, refit_softmax, squared_errors
from .families import log_softmax
from .inputs import Data
from .progress import progress

TRIAL_ITERATIONS, TRIAL_TOL = 200, 1e-6  # how far each restart runs before the best is chosen


class Theta(NamedTuple):
    """A mixture's parameters, in the coordinates of its Problem."""

    W: FloatArray  # (K, outputs, R); an output is a dimension of t, or a class
    mixing: FloatArray  # pi of shape (K,), or the gate weights V of shape (branches, R)
    sigma: float  # 1 / sqrt(beta); softmax experts leave it at one


class Run(NamedTuple):
    """The parameters and the log likelihood, at the start and after each iteration."""

    path: list[Theta]
    values: list[float]


class Problem:
    """The data of a mixture in well-scaled coordinates, with its E and M steps.

    Linear experts fit T = (t - trend Z) / unit, what a single regression leaves over, so that neither the
    offset nor the units of t cost precision. For softmax experts T is the one-of-C coding of the labels.
    """

    def __init__(self, data: Data, K: int, gates: GateTree | None) -> None:
        self.K, self.gates, self.linear = K, gates, len(data.classes) == 0
        self.Z, self.B = choose_basis(data.X)
        self.R, self.N = self.Z.shape
        self.blocks = blocks(self.N, self.R)
        t = data.t.reshape(self.N, -1).T
        self.T = t if self.linear else (t == np.arange(len(data.classes))[:, None]).astype(float)
        self.trend, self.unit, self.least_sigma = np.zeros((len(self.T), self.R)), 1.0, 0.0
        if self.linear:
            self.trend = self.regress(t)
            left_over, rounding = t - self.trend @ self.Z, rounding_error(self.trend, self.Z, t)
            self.unit = float(np.abs(left_over).max() + rounding) or 1.0
            self.T = np.ascontiguousarray(left_over / self.unit)
            self.least_sigma = 1e-12 + rounding / self.unit

    def regress(self, values: FloatArray) -> FloatArray:
        """Return the least-squares weights on Z of each row of values."""
        return refit_lines(np.zeros((1, len(values), self.R)), self.Z, values, np.ones((1, self.N)))[0]

    def blank(self) -> Theta:
        """Return equal experts with equal shares."""
        mixing = np.zeros((len(self.gates.below), self.R)) if self.gates else np.full(self.K, 1 / self.K)
        return Theta(np.zeros((self.K, len(self.T), self.R)), mixing, 1.0)

    def e_step(self, theta: Theta) -> tuple[FloatArray, float]:
        """Return the responsibilities (14.37), shape (K, N), and the log likelihood (14.35)."""
        gamma, value = np.empty((self.K, self.N)), 0.0
        for rows in self.blocks:
            gamma[:, rows], log_p = normalise(
                log_joint(theta, self.Z[:, rows], self.T[:, rows], self.linear, self.gates)
            )
            value += float(log_p.sum())
        return gamma, value

    def m_step(self, theta: Theta, gamma: FloatArray) -> Theta:
        """Return the parameters that maximise Q; Newton's method starts from theta."""
        W = self.refit_experts(theta.W, gamma)
        mixing = (
            self.gates.refit(theta.mixing, self.Z, gamma) if self.gates else gamma.mean(axis=1)
        )  # (14.38)
        if not self.linear:
            return Theta(W, mixing, 1.0)
        errors = (
            np.vdot(gamma[:, rows], squared_errors(W, self.Z[:, rows], self.T[:, rows]))
            for rows in self.blocks
        )
        variance = sum(errors) / self.T.size  # (14.44)
        return Theta(W, mixing, max(float(np.sqrt(variance)), self.least_sigma))

    def refit_experts(self, W: FloatArray, gamma: FloatArray) -> FloatArray:
        if self.linear:
            return refit_lines(W, self.Z, self.T, gamma)  # (14.42)
        return np.array([refit_softmax(W[k], self.Z, gamma[k] * self.T) for k in range(self.K)])  # (14.51)

    def collapsed(self, theta: Theta) -> bool:
        """Say whether the experts pass through every point, to within rounding."""
        return theta.sigma <= self.least_sigma

    def start_from_experts(self, W: FloatArray) -> Theta:
        """Give the experts equal shares, and the variance of the rows about their nearest expert."""
        variance = squared_errors(W, self.Z, self.T).min(axis=0).sum() / self.T.size if self.linear else 1
        return Theta(W, self.blank().mixing, max(float(np.sqrt(variance)), self.least_sigma))

    def start_from_samples(self, rng: np.random.Generator) -> Theta:
        """Fit each expert to a few random rows. This finds components that cross or overlap."""
        few, background = (self.R, 1e-3) if self.linear else (4 * self.R, 1.0)
        gamma = np.full((self.K, self.N), background / self.N)
        rows = rng.choice(self.N, min(self.K * few, self.N), replace=False)
        gamma[np.arange(len(rows)) % self.K, rows] = 1
        return self.start_from_experts(self.refit_experts(self.blank().W, gamma))

    def start_from_clusters(self, rng: np.random.Generator) -> Theta:
        """Share the rows out among K of them, drawn far apart. This finds components that lie apart."""
        points = np.concatenate([self.Z, self.T] if self.linear else [self.Z])
        spread = points.std(axis=1, keepdims=True)
        points /= np.where(spread > 1e-12 * np.abs(points[:, :1]), spread, np.inf)
        distances = np.empty((self.K, self.N))
        for k in range(self.K):
            odds = distances[:k].min(axis=0) + 1e-12 if k else np.ones(self.N)
            offsets = points - points[:, [rng.choice(self.N, p=odds / odds.sum())]]
            distances[k] = np.einsum("dn,dn->n", offsets, offsets)
        return self.m_step(self.blank(), 0.98 * normalise(-2 * distances)[0] + 0.02 / self.K)

    def start_from_move(self, W: FloatArray, rng: np.random.Generator) -> Theta:
        """Move one line to a few rows that the others fit badly. This finds small components."""
        k, W = rng.integers(self.K), W.copy()
        odds = np.delete(squared_errors(W, self.Z, self.T), k, axis=0).min(axis=0) ** 2 + 1e-100
        gamma = np.full((1, self.N), 1e-3 / self.N)
        gamma[0, rng.choice(self.N, self.R, replace=False, p=odds / odds.sum())] = 1
        W[k] = self.refit_experts(W[[k]], gamma)[0]
        return self.start_from_experts(W)


def em(problem: Problem, run: Run, max_iter: int, tol: float) -> Run:
    """Continue a run until it has max_iter iterations, or one gains less than tol for each row."""
    path, values = list(run.path), list(run.values)
    gamma, values[-1] = problem.e_step(path[-1])
    for _ in progress(range(len(path) - 1, max_iter), "EM iteration"):
        if problem.collapsed(path[-1]) or has_converged(values, tol * problem.N):
            break
        path.append(problem.m_step(path[-1], gamma))
        gamma, value = problem.e_step(path[-1])
        values.append(value)
    return Run(path, values)


def best_trial(problem: Problem, restarts: int, seed: int, max_iter: int, tol: float) -> Run:
    """Run EM from random starts, then from moves of the best fit so far; return the best run."""
    rng, kinds = np.random.default_rng(seed), (problem.start_from_clusters, problem.start_from_samples)
    moves = restarts if problem.linear and problem.K > 2 and not problem.gates else 0
    best = Run([], [-np.inf])
    for trial in progress(range(restarts + moves), "EM restart"):
        start = kinds[trial % 2](rng) if trial < restarts else problem.start_from_move(best.path[-1].W, rng)
        run = em(problem, Run([start], [np.nan]), min(max_iter, TRIAL_ITERATIONS), max(tol, TRIAL_TOL))
        if run.values[-1] > best.values[-1] + 1e-9 * problem.N:  # rounding must not choose among equals
            best = run
    return best


def has_converged(values: list[float], least_gain: float) -> bool:
    return least_gain > 0 and len(values) > 1 and values[-1] - values[-2] < least_gain


def log_joint(theta: Theta, Z: FloatArray, T: FloatArray, linear: bool, gates: GateTree | None) -> FloatArray:
    """Return ln pi_k + ln p(t_n | expert k), shape (K, N)."""
    if linear:
        log_p = log_normal(squared_errors(theta.W, Z, T), theta.sigma, len(T))
    else:
        log_p = np.array([(T * log_softmax(W @ Z)).sum(axis=0) for W in theta.W])
    log_p += log_mixing(theta.mixing, Z, gates)
    return log_p


def log_mixing(mixing: FloatArray, Z: FloatArray, gates: GateTree | None) -> FloatArray:
    """Return ln pi_k, of shape (K, N), or (K, 1) if it is constant."""
    if gates:
        return gates.log_weights(mixing, Z)
    with np.errstate(divide="ignore"):  # an empty component has ln 0
        return np.log(mixing)[:, None]


def normalise(log_p: FloatArray) -> tuple[FloatArray, FloatArray]:
    """Return exp(log_p) with each column scaled to sum to one, and the logarithms of the column sums."""
    largest = log_p.max(axis=0)
    p = np.exp(log_p - largest)
    total = p.sum(axis=0)
    p /= total
    return p, largest + np.log(total)
