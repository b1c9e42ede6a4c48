"""The functions that need no definition."""

import sympy as sp

from ..language.notation import Group, Indicator, Scalar, shape
from .as_typed import applied, as_matrix, negative, power
from .forms import plain

SIGMOID, PROBIT = sp.Function(r"\sigma", real=True), sp.Function(r"\Phi", real=True)
GAUSSIAN = sp.Function(r"\mathcal{N}(#1 \mid #2, #3)", real=True)
_a, _x, _mean, _variance = (sp.Dummy(name, real=True) for name in ("a", "x", r"\mu", "v"))
_density = sp.exp(-((_x - _mean) ** 2) / (2 * _variance)) / sp.sqrt(2 * sp.pi * _variance)
# These keep their own symbols on the page, so the checker is given their definitions.
DEFINED = {
    "sigmoid": sp.Eq(SIGMOID(_a), 1 / (1 + sp.exp(-_a)), evaluate=False),
    "probit": sp.Eq(PROBIT(_a), (1 + sp.erf(_a / sp.sqrt(2))) / 2, evaluate=False),
    "gaussian": sp.Eq(GAUSSIAN(_x, _mean, _variance), _density, evaluate=False),
}
OF_MATRICES = {"trace": sp.Trace, "det": sp.Determinant, "diag": sp.DiagMatrix}
RENAMED = {"ln": "log", "abs": "Abs", "max": "Max", "min": "Min"}  # the others have their names in sympy


def standard_function(name: str, arguments: list[sp.Expr]) -> sp.Expr:
    """Apply a function of spelling.FUNCTIONS, or one that calls.py recognises."""
    first = arguments[0]
    if name in DEFINED:
        return DEFINED[name].lhs.func(*arguments)
    if name in OF_MATRICES:
        return OF_MATRICES[name](as_matrix(first))
    match name:
        case "sqrt":
            return power(first, sp.S.Half)
        case "logit":
            return sp.log(first / Group(1, -first))
        case "logistic":
            return 1 / Group(1, sp.exp(-first))
        case "indicator":
            return Indicator(first)
        case "normal":
            return _normal(*arguments)
    function = getattr(sp, RENAMED.get(name, name))
    if name in ("max", "min", "factorial", "binomial"):
        return function(*map(plain, arguments), evaluate=False)
    return applied(function, first)


def isotropic_variance(covariance: sp.Expr) -> sp.Expr | None:
    """Return the v of a covariance vI."""
    scale, matrices = covariance.as_coeff_matrices() if covariance.is_MatMul else (sp.S.One, [covariance])
    return scale if len(matrices) == 1 and isinstance(matrices[0], sp.Identity) else None


def _normal(x: sp.Expr, mean: sp.Expr, covariance: sp.Expr) -> sp.Expr:
    """Write out the Gaussian density of a vector."""
    gap, size = as_matrix(x if mean == 0 else Group(x, negative(mean))), shape(x)[0]
    if (variance := isotropic_variance(covariance)) is not None:
        volume = Group(2 * sp.pi * variance) ** (size / 2)
        return sp.exp(-Scalar(sp.MatMul(sp.Transpose(gap), gap)) / (2 * variance)) / Group(volume)
    distance = Scalar(sp.MatMul(sp.Transpose(gap), sp.Inverse(as_matrix(covariance)), gap))
    volume = Group(2 * sp.pi) ** (size / 2) * sp.sqrt(sp.Determinant(as_matrix(covariance)))
    return sp.exp(-distance / 2) / Group(volume)
