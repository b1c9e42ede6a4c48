"""Matrix notation in the terms of the present checker, which has no families of vectors."""

import sympy as sp

from ..language.notation import Expectation, Group, Indicator, Matrices, Scalar, shape

__all__ = ["Entry", "Expectation", "Group", "Indicator", "Matrices", "Scalar", "grouped", "shape"]
grouped = Group


def Entry(matrix: sp.Expr, row: sp.Expr, column: sp.Expr) -> sp.Expr:
    return sp.matrices.expressions.matexpr.MatrixElement(matrix, row - 1, column - 1)
