"""Matrix algebra is checked entry by entry, as sums over indices."""

import sympy as sp
from sympy.matrices.expressions import DiagMatrix, HadamardProduct

from .notation import Entry, Unsupported, split


def entry(matrix: sp.Expr, i: sp.Expr, j: sp.Expr) -> sp.Expr:
    """Return entry (i, j) of a matrix expression in index notation, counting from 1."""
    if isinstance(matrix, sp.MatrixSymbol):
        return split(matrix)[0][i, j]
    if isinstance(matrix, sp.Derivative):  # the gradient of a scalar
        scalar, (variable,) = matrix.expr, matrix.variables
        return sp.Derivative(Entry(scalar, 1, 1) if scalar.is_Matrix else scalar, entry(variable, i, j))
    if isinstance(matrix, sp.MatAdd):
        return sp.Add(*(entry(term, i, j) for term in matrix.args))
    if isinstance(matrix, HadamardProduct):
        return sp.Mul(*(entry(factor, i, j) for factor in matrix.args))
    if isinstance(matrix, sp.MatMul):
        scalar, factors = matrix.as_coeff_matrices()
        return scalar * _product(factors, i, j)
    if isinstance(matrix, sp.MatPow) and matrix.exp.is_Integer and matrix.exp > 0:
        return _product([matrix.base] * int(matrix.exp), i, j)
    if isinstance(matrix, sp.Transpose):
        return entry(matrix.arg, j, i)
    if isinstance(matrix, DiagMatrix):
        vector = matrix.args[0]
        return sp.KroneckerDelta(i, j) * (entry(vector, i, 1) if vector.cols == 1 else entry(vector, 1, i))
    if isinstance(matrix, sp.Identity):
        return sp.KroneckerDelta(i, j)
    if isinstance(matrix, sp.ZeroMatrix):
        return sp.S.Zero
    if isinstance(matrix, sp.MatrixBase):
        cells = matrix.todok().items()
        return sp.Add(*(sp.KroneckerDelta(i, a + 1) * sp.KroneckerDelta(j, b + 1) * v for (a, b), v in cells))
    raise Unsupported(f"there is no rule for {type(matrix).__name__}; multiply an inverse through instead")


def _product(factors: list[sp.Expr], i: sp.Expr, j: sp.Expr) -> sp.Expr:
    first, *rest = factors
    if not rest:
        return entry(first, i, j)
    k = sp.Dummy("k", integer=True)
    return sp.Sum(entry(first, i, k) * _product(rest, k, j), (k, 1, first.cols))


def in_indices(expr: sp.Expr) -> sp.Expr:
    """Rewrite an entry or a trace in index notation."""
    if isinstance(expr, sp.Trace):
        k = sp.Dummy("k", integer=True)
        return sp.Sum(entry(expr.arg, k, k), (k, 1, expr.arg.rows))
    matrix, i, j = expr.args
    return entry(matrix, i, j) if isinstance(expr, Entry) else entry(matrix, i + 1, j + 1)
