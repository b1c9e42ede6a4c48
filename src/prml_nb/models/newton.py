"""The one Newton loop. It fits generalised linear models, softmax regression, experts and gates."""

from typing import Literal, NamedTuple

import numpy as np
from scipy.linalg.lapack import dposv

from .arrays import FloatArray
from .basis import BLOCK_SIZE, blocks
from .families import Family
from .progress import progress

MAX_STEPS = 200
MAX_WEIGHTS = 5000
LONG_TABLE = 20_000
FLAT = 1e-10  # gain in log likelihood that a step promises, for each unit of weight
SETTLED = 1e-4  # change that a step makes to any activation a, relative to 1 + |a|


class Ascent(NamedTuple):
    """The weights, each of shape (F, R), and the penalised log likelihood: at the start and after each step.

    A "diverged" ascent has all but stopped gaining, although its weights have not stopped moving.
    """

    path: list[FloatArray]
    values: list[float]
    status: Literal["converged", "diverged", "unfinished"]


@np.errstate(over="ignore", invalid="ignore")  # a step that overflows is halved like any other bad step
def newton(
    family: Family,
    Z: FloatArray,
    targets: FloatArray,
    v: FloatArray,
    total_weight: float,
    penalty: FloatArray | None = None,
    *,
    patient: bool = True,
) -> Ascent:
    """Maximise family(v Z, targets) - v^T penalty v / 2, starting from v.

    Once the gains vanish, a patient ascent goes on until it knows whether the weights settle.
    """
    value, gradient, hessian = derivatives(family, Z, targets, v, penalty)
    path, values = [v], [value]
    for _ in progress(range(MAX_STEPS), "Newton step"):
        step, regular = solve(hessian, gradient)
        gain = 0.5 * float(gradient.dot(step))
        step = step.reshape(v.shape)
        flat = gain <= FLAT * total_weight
        if flat and regular and all(settles(v, step, Z[:, rows]) for rows in blocks(Z.shape[1], len(Z))):
            # Over so short a step the quadratic model is exact to rounding, which saves an evaluation.
            return Ascent([*path, v + step], [*values, value + gain], "converged")

        least = value - 1e-14 * (abs(value) + total_weight)  # a fall this small is rounding
        for _ in range(60):
            value, gradient, hessian = derivatives(family, Z, targets, v + step, penalty)
            if value >= least:
                break
            step = step / 2
        else:
            break
        v = v + step
        path.append(v)
        values.append(value)
        if flat and not (patient and regular):
            break
    return Ascent(path, values, "diverged" if flat or not regular else "unfinished")


def settles(v: FloatArray, step: FloatArray, Z: FloatArray) -> bool:
    """Say whether the step leaves every activation all but unchanged."""
    change = np.abs(step @ Z)
    return bool(change.max() <= SETTLED or (change <= SETTLED * (1 + np.abs(v @ Z))).all())


def first_guess(
    family: Family,
    Z: FloatArray,
    targets: FloatArray,
    v: FloatArray,
    weights: FloatArray,
    penalty: FloatArray | None,
) -> FloatArray:
    """Return v or, for a long table, the fit to every sixteenth row, which saves full steps."""
    if Z.shape[1] < max(LONG_TABLE, 500 * v.size):
        return v
    z, sample, total = Z[:, ::16].copy(), targets[:, ::16].copy(), weights[::16].sum()
    share = None if penalty is None else penalty * total / weights.sum()
    ascent = newton(family, z, sample, v, total, share, patient=False)
    return ascent.path[-1] if ascent.status == "converged" else v


def derivatives(
    family: Family, Z: FloatArray, targets: FloatArray, v: FloatArray, penalty: FloatArray | None = None
) -> tuple[float, FloatArray, FloatArray]:
    """Return the objective at v, its gradient, and the upper triangle of minus its Hessian."""
    (F, R), N = v.shape, Z.shape[1]
    if N > 512 and N * F * max(F, R) > BLOCK_SIZE:
        halves = [derivatives(family, Z[:, rows], targets[:, rows], v) for rows in np.s_[: N // 2, N // 2 :]]
        value, gradient, hessian = (first + second for first, second in zip(*halves, strict=True))
    else:
        value, slope, curvature = family(v @ Z, targets)
        gradient, hessian = (slope @ Z.T).ravel(), upper_hessian(curvature, Z)  # (4.109)
    if penalty is None:
        return value, gradient, hessian
    pull = penalty @ v.ravel()
    return value - 0.5 * float(v.ravel() @ pull), gradient - pull, hessian + penalty


def upper_hessian(curvature: FloatArray, Z: FloatArray) -> FloatArray:
    """Return the blocks (j, k) = sum_n curvature[j, k, n] z_n z_n^T of (4.110), for k >= j."""
    F, (R, N) = len(curvature), Z.shape
    if F == 1 and R > 8 and curvature.min() >= 0:  # a matrix times its own transpose costs less
        root = np.sqrt(curvature[0]) * Z
        return root @ root.T
    if F == 1:
        return (curvature[0] * Z) @ Z.T
    hessian = np.zeros((F * R, F * R))
    for j in range(F):
        hessian[j * R : (j + 1) * R, j * R :] = Z @ (curvature[j, j:, None] * Z).reshape(-1, N).T
    return hessian


def solve(hessian: FloatArray, gradient: FloatArray) -> tuple[FloatArray, bool]:
    """Return hessian^-1 gradient, and whether the Hessian was safely positive definite.

    If it was not, its diagonal is raised until it is, so that the step still leads uphill.
    """
    diagonal, damped = hessian.diagonal(), hessian
    for exponent in range(-10, 20):
        factor, step, failed = dposv(damped, gradient)
        pivots = zip(factor.diagonal().tolist(), diagonal.tolist(), strict=True)
        if not failed and all(root * root > 1e-11 * entry + 1e-290 for root, entry in pivots):
            return step, damped is hessian
        damped = hessian + np.diag(10.0**exponent * np.where(abs(diagonal) > 1e-270, abs(diagonal), 1))
    return np.zeros_like(gradient), False


def check_size(weights: int) -> None:
    """Refuse a model whose Hessian would take too long to form and solve."""
    if weights > MAX_WEIGHTS:
        raise ValueError(
            f"Phi's columns and t's classes call for {weights} weights, "
            f"but Newton's method is limited to {MAX_WEIGHTS}"
        )


def total_of(weights: FloatArray) -> float:
    """Return the sum of the row weights, unless their scale would make the Hessian underflow or overflow."""
    if not 1e-150 < weights.max() < 1e150:
        raise ValueError(f"the largest of the weights is {weights.max():g}: rescale them to be nearer one")
    return float(weights.sum())


def describe_ending(ascent: Ascent, ridge: float, separation: str, B: FloatArray) -> str:
    """Say how an ascent ended, or raise if it shows that the likelihood has no maximum."""
    steps = len(ascent.path) - 1
    if ascent.status == "converged":
        M, R = B.shape
        rank = f"; Phi has rank {R}, so other weights fit equally well" if R < M else ""
        return f"converged after {steps} Newton step{'s' * (steps != 1)}{rank}"
    if ascent.status == "diverged" and not ridge:
        raise ValueError(f"{separation}. Pass ridge= (for example ridge=1.0) for a finite fit")
    return f"stopped after {steps} Newton steps without converging; a larger ridge would settle the weights"
