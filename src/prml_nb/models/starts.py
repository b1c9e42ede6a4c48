"""Where EM starts. It finds only a local maximum, so several kinds of start are tried."""

import math
from collections.abc import Callable

import numpy as np

from .arrays import FloatArray, IntArray
from .em import Problem, Run, Theta, em
from .experts import LinearExperts, squared_errors, weighted_least_squares
from .logspace import normalise
from .peeling import MOST_COLUMNS, peel_lines
from .progress import progress

TRIAL_ITERATIONS, TRIAL_TOL = 200, 1e-6  # how far each start runs before the best is chosen
WORTHWHILE = 1e-3  # a gain in log likelihood, for each row, that keeps the search going
MOST_ROUNDS = 10

Start = Callable[[Problem, FloatArray, np.random.Generator], Theta]


def best_trial(problem: Problem, restarts: int, seed: int, max_iter: int, tol: float) -> Run:
    """Run EM from random starts, and then from repairs of the best fit, until a whole round of them fails."""
    rng, N = np.random.default_rng(seed), problem.Z.shape[1]
    fresh: list[Start] = [(from_clusters, from_samples)[trial % 2] for trial in range(restarts)]
    repairs: list[Start] = []
    has_lines = problem.K > 1 and isinstance(problem.blank.experts, LinearExperts)
    if has_lines and problem.tree:  # the lines are found far sooner while there is no gate to refit
        lines = best_trial(problem.without_gate(), restarts, seed, max_iter, tol).path[-1].experts
        fresh.append(lambda *_: problem.start_at(lines.W))
    elif has_lines:
        repairs = _round_of_repairs(problem, restarts)

    best, last_trial = Run([problem.blank], [-np.inf]), len(fresh) + len(repairs)
    kinds = iter(fresh + repairs * MOST_ROUNDS)
    for trial, kind in enumerate(progress(kinds, "EM restart"), start=1):
        start = kind(problem, best.path[-1].experts.W, rng)
        run = em(start, problem.Z, problem.T, min(max_iter, TRIAL_ITERATIONS), max(tol, TRIAL_TOL))
        gain = (run.values[-1] - best.values[-1]) / N
        if gain > 1e-9:  # rounding must not choose
            best = run
        if gain > WORTHWHILE:
            last_trial = max(last_trial, trial + len(repairs))
        if trial == last_trial:
            break
    return best


def _round_of_repairs(problem: Problem, restarts: int) -> list[Start]:
    """Return the starts that build on the best fit so far. Every six lines earn more of them."""
    sixes, can_peel = problem.K // 6, len(problem.Z) <= MOST_COLUMNS
    counts: dict[Start, int] = {
        from_peeling: math.ceil(restarts / 5) * (1 + sixes) if can_peel else 0,
        from_move: restarts if problem.K > 2 else 0,
        from_peeling_again: restarts * sixes if can_peel else 0,
        from_split: restarts * sixes,
    }
    return [kind for kind, count in counts.items() for _ in range(count)]


def from_samples(problem: Problem, best_W: FloatArray, rng: np.random.Generator) -> Theta:
    """Fit each expert to a few random rows. This finds components that cross or overlap."""
    K, (R, N), experts = problem.K, problem.Z.shape, problem.blank.experts
    few, background = (R, 1e-3) if isinstance(experts, LinearExperts) else (4 * R, 1.0)
    gamma = np.full((K, N), background / N)
    rows = rng.choice(N, min(K * few, N), replace=False)
    gamma[np.arange(len(rows)) % K, rows] = 1
    return problem.start_at(experts.refit(problem.Z, problem.T, gamma).W)


def from_clusters(problem: Problem, best_W: FloatArray, rng: np.random.Generator) -> Theta:
    """Share the rows out among K of them, drawn far apart. This finds components that lie apart."""
    K, N = problem.K, problem.Z.shape[1]
    has_lines = isinstance(problem.blank.experts, LinearExperts)
    points = _standardised(np.concatenate([problem.Z, problem.T]) if has_lines else problem.Z)
    distances = np.empty((K, N))
    for k in range(K):
        odds = distances[:k].min(axis=0) + 1e-12 if k else np.ones(N)
        offsets = points - points[:, [rng.choice(N, p=odds / odds.sum())]]
        distances[k] = np.einsum("dn,dn->n", offsets, offsets)
    return problem.start_from(0.98 * normalise(-2 * distances)[0] + 0.02 / K)


def from_move(problem: Problem, best_W: FloatArray, rng: np.random.Generator) -> Theta:
    """Move a line that is little needed to rows that the others fit badly. This finds small components."""
    Z, T, (R, N) = problem.Z, problem.T, problem.Z.shape
    W, errors = best_W.copy(), squared_errors(best_W, Z, T)
    k = _least_needed(errors, rng)[0]
    odds = np.delete(errors, k, axis=0).min(axis=0) ** 2 + 1e-100
    gamma = np.full((1, N), 1e-3 / N)
    gamma[0, rng.choice(N, R, replace=False, p=odds / odds.sum())] = 1
    W[[k]] = weighted_least_squares(W[[k]], Z, T, gamma)
    return problem.start_at(W)


def from_split(problem: Problem, best_W: FloatArray, rng: np.random.Generator) -> Theta:
    """Give a little-needed line half of the rows of an overworked one. This parts lines that nearly agree."""
    Z, T, K = problem.Z, problem.T, problem.K
    W, errors = best_W.copy(), squared_errors(best_W, Z, T)
    spare = _least_needed(errors, rng)[0]
    errors[spare] = np.inf
    nearest = errors.argmin(axis=0)
    busy = (np.bincount(nearest, errors.min(axis=0) + 1e-100, K) * rng.uniform(0.5, 1, K)).argmax()
    z, t = Z[:, nearest == busy], T[:, nearest == busy]
    points = _standardised(np.concatenate([z, t - W[busy] @ z]))
    side = rng.normal(size=len(points)) @ points > 0
    W[[busy, spare]] = weighted_least_squares(W[[busy, busy]], z, t, np.array([side, ~side], float))
    return problem.start_at(W)


def from_peeling(problem: Problem, best_W: FloatArray, rng: np.random.Generator) -> Theta:
    """Find the lines one at a time. This finds narrow components, which random starts would lie across."""
    return problem.start_at(peel_lines(best_W, problem.Z, problem.T, rng))


def from_peeling_again(problem: Problem, best_W: FloatArray, rng: np.random.Generator) -> Theta:
    """Peel a few little-needed lines afresh, from the rows that the rest leave. This finds short ones."""
    W, errors = best_W.copy(), squared_errors(best_W, problem.Z, problem.T)
    loose = _least_needed(errors, rng)[: rng.integers(1, 5)]
    left_over = np.delete(errors, loose, axis=0).min(axis=0) > 4**2 * np.median(errors.min(axis=0))
    W[loose] = peel_lines(W[loose], problem.Z[:, left_over], problem.T[:, left_over], rng)
    return problem.start_at(W)


def _standardised(points: FloatArray) -> FloatArray:
    """Give each coordinate mean zero and variance one; or zero, if it is constant."""
    spread = points.std(axis=1, keepdims=True)
    varies = spread > 1e-12 * np.abs(points[:, :1])
    return (points - points.mean(axis=1, keepdims=True)) / np.where(varies, spread, np.inf)


def _least_needed(errors: FloatArray, rng: np.random.Generator) -> IntArray:
    """Order the lines, with some randomness, by how much worse their rows would be fitted without them."""
    nearest, next_nearest = np.sort(errors, axis=0)[:2]
    loss_without = np.bincount(errors.argmin(axis=0), next_nearest - nearest, len(errors))
    return np.argsort(loss_without * rng.exponential(size=len(errors)) ** 2)
