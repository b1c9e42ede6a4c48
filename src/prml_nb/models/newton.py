"""The one Newton loop. It fits generalised linear models, softmax regression, experts and gates."""

from typing import Literal, NamedTuple

import numpy as np
from scipy.linalg.lapack import dposv

from .arrays import FloatArray
from .basis import Basis
from .errors import Error
from .progress import progress

MAX_STEPS = 200
MAX_WEIGHTS = 5000
MAX_CLASSES = 1000
LONG_TABLE = 20_000
FLAT = 1e-10  # fall in the error that a step promises, for each unit of weight
SETTLED = 1e-4  # change that a step makes to any activation a, relative to 1 + |a|
NEARLY_SETTLED = 1e-3  # enough for a fit that another will refine


class Descent(NamedTuple):
    """The weights, each of shape (F, R), and the error: at the start and after each step.

    In a "diverged" descent the error has all but stopped falling, but the weights are still moving.
    """

    path: list[FloatArray]
    errors: list[float]
    status: Literal["converged", "diverged", "unfinished"]


@np.errstate(over="ignore", invalid="ignore")  # a step that overflows is halved like any other bad step
def newton(error: Error, w: FloatArray, *, patient: bool = True) -> Descent:
    """Minimise an error function by Newton's method, from the weights w.

    Once the error stops falling, a patient descent goes on until it knows whether the weights settle.
    """
    E, gradient, H = error.derivatives(w)
    path, errors = [w], [E]
    tolerance = SETTLED if patient else NEARLY_SETTLED
    for _ in progress(range(MAX_STEPS), "Newton step"):
        step, is_definite = solve(H, gradient)  # H⁻¹ ∇E
        fall = 0.5 * float(gradient.dot(step))  # if E were quadratic
        step, is_flat = step.reshape(w.shape), fall <= FLAT * error.size
        if is_definite and _is_small(step, fall, w, error, tolerance):
            return Descent([*path, w - step], [*errors, E - fall], "converged")
        lower = _downhill(error, w, step, E)  # w - H⁻¹ ∇E (4.92), or a part of that step
        if lower is None:
            break
        w, E, gradient, H = lower
        path.append(w)
        errors.append(E)
        if is_flat and not (patient and is_definite):
            break
    return Descent(path, errors, "diverged" if is_flat or not is_definite else "unfinished")


def _is_small(step: FloatArray, fall: float, w: FloatArray, error: Error, tolerance: float) -> bool:
    """Say whether a step can be the last, and go unchecked: it leaves an error of about its square."""
    if not fall <= tolerance**2 * error.size:
        return False
    change = np.abs(step.dot(error.Z))
    return change.max() <= tolerance or (change <= tolerance * (1 + np.abs(w.dot(error.Z)))).all()


def _downhill(error: Error, w: FloatArray, step: FloatArray, E: float) -> tuple | None:
    """Return w - step with its error and derivatives, halving the step for as long as it raises the error."""
    rounding = 1e-14 * (abs(E) + error.size)
    for _ in range(60):
        w_new = w - step
        E_new, gradient, H = error.derivatives(w_new)
        if E_new <= E + rounding:
            return w_new, E_new, gradient, H
        step = step / 2
    return None


def solve(H: FloatArray, gradient: FloatArray) -> tuple[FloatArray, bool]:
    """Return H⁻¹ gradient, and whether H was safely positive definite.

    If it was not, its diagonal is raised until it is, so that the step still leads downhill.
    """
    diagonal, damped = H.diagonal(), H
    for exponent in range(-10, 20):
        factor, step, failed = dposv(damped, gradient)
        if not failed and all(map(_is_safe, factor.diagonal().tolist(), diagonal.tolist())):
            return step, damped is H
        damped = H + np.diag(10.0**exponent * np.where(abs(diagonal) > 1e-270, abs(diagonal), 1))
    return np.zeros_like(gradient), False


def _is_safe(pivot: float, entry: float) -> bool:
    """Say whether a Cholesky pivot is more than what rounding leaves of its diagonal entry."""
    return pivot * pivot > 1e-11 * entry + 1e-290


def first_guess(error: Error, w: FloatArray, weights: FloatArray) -> FloatArray:
    """Return w or, for a long table, the fit to every sixteenth row, which saves full steps."""
    if len(weights) < max(LONG_TABLE, 500 * w.size):
        return w
    size = weights[::16].sum()
    penalty = None if error.penalty is None else error.penalty * size / weights.sum()
    sample = Error(error.family, error.Z[:, ::16].copy(), error.targets[:, ::16].copy(), size, penalty)
    descent = newton(sample, w, patient=False)
    return descent.path[-1] if descent.status == "converged" else w


def check_size(columns: int, classes: int = 2) -> None:
    """Refuse a model whose Hessian would take too long to form and solve."""
    if classes > MAX_CLASSES or columns * (classes - 1) > MAX_WEIGHTS:
        raise ValueError(
            f"{columns} columns of Phi and {classes} classes (or experts of a gate) are too many: Newton's "
            f"method is limited to {MAX_CLASSES} classes, and columns × (classes - 1) to {MAX_WEIGHTS}"
        )


def total_of(weights: FloatArray) -> float:
    """Return the sum of the row weights, unless their scale would make the Hessian underflow or overflow."""
    if not 1e-150 < weights.max() < 1e150:
        raise ValueError(f"the largest of the weights is {weights.max():g}: rescale them to be nearer one")
    return float(np.add.reduce(weights))


def describe_ending(descent: Descent, ridge: float, no_minimum: str, basis: Basis) -> str:
    """Say how a descent ended, or raise if it shows that the error has no minimum."""
    steps = len(descent.path) - 1
    if descent.status == "diverged" and not ridge:
        raise ValueError(no_minimum)
    if descent.status == "converged":
        ending = f"converged after {steps} Newton step{'s' * (steps != 1)}"
    else:
        ending = (
            f"stopped after {steps} Newton steps without converging; a larger ridge would settle the weights"
        )
    return "; ".join([ending, *basis.remarks()])


def separation(how: str) -> str:
    """Return the message for separated data, with advice that leads to a usable fit."""
    return (
        f"separation: {how}, so the likelihood keeps rising as the weights grow. For a finite fit, pass "
        "ridge=1.0 and standardise the inputs, as in with_ones((X - X.mean(axis=0)) / X.std(axis=0)): the "
        "ridge also shrinks the intercept, so it spoils a fit to inputs that are not centred"
    )
