"""Matrices are checked entry by entry: this is the part of the translation that knows them."""

from typing import Any

import sympy as sp
from sympy.matrices.expressions import DiagMatrix, HadamardProduct

from ..language.notation import MatrixGroup, shape
from ..language.parts import NAMED, Unsupported
from ..language.relations import NONNEGATIVE, REAL
from .calculus import at_rest
from .context import Context
from .terms import DeterminantOf, InverseEntry, KnownNonnegative, Range, Square, Summed

# A symbol maps to its value, and an array, matrix or function to a function of (arguments, position, scope).
Scope = dict[sp.Basic, Any]
Position = tuple[sp.Expr, ...]  # (row, column), counted from 1, or () for a number
ONE = sp.S.One


class Entries:
    context: Context
    marks_forms = False  # whether to note that a quadratic form is not negative

    def __call__(self, expr: sp.Basic, scope: Scope, at: Position = ()) -> sp.Expr:
        raise NotImplementedError

    def meaning_of(self, matrix: sp.Basic, scope: Scope) -> sp.Basic | None:
        raise NotImplementedError

    def along(self, size: sp.Expr, scope: Scope) -> Range:
        return Range(Summed, ONE, self(sp.S(size), scope))

    def general_position(self, dimensions: tuple[sp.Expr, ...], scope: Scope) -> Position:
        """Return new indices for any entry of a matrix."""
        return tuple(ONE if size == 1 else self.context.fresh(self.along(size, scope)) for size in dimensions)

    def entry(self, matrix: sp.Expr, scope: Scope, at: Position) -> sp.Expr:
        i, j = at
        if isinstance(matrix, (sp.MatAdd, MatrixGroup)):
            return sp.Add(*(self(term, scope, at) for term in matrix.args))
        if isinstance(matrix, HadamardProduct):
            return sp.Mul(*(self(factor, scope, at) for factor in matrix.args))
        if isinstance(matrix, sp.MatMul):
            numbers = [self(factor, scope) for factor in matrix.args if not factor.is_Matrix]
            return sp.Mul(*numbers, self._product([f for f in matrix.args if f.is_Matrix], scope, at))
        if isinstance(matrix, sp.MatPow) and matrix.exp == -1:
            if blockwise := self._by_blocks(matrix.base, scope):
                return self(blockwise[0], scope, at)
            return InverseEntry(self.square(matrix.base, scope), i, j)
        if isinstance(matrix, sp.MatPow) and matrix.exp.is_Integer and 0 < abs(matrix.exp) <= 20:
            factor = matrix.base if matrix.exp > 0 else sp.Inverse(matrix.base)
            return self._product([factor] * abs(int(matrix.exp)), scope, at)
        if isinstance(matrix, sp.Transpose):
            return self(matrix.arg, scope, (j, i))
        if isinstance(matrix, DiagMatrix):
            vector = matrix.args[0]
            return sp.KroneckerDelta(i, j) * self(vector, scope, (i, ONE) if vector.cols == 1 else (ONE, i))
        if isinstance(matrix, sp.MatrixSlice) and matrix.rowslice[2] == matrix.colslice[2] == 1:
            top, left = self(matrix.rowslice[0], scope), self(matrix.colslice[0], scope)
            return self(matrix.parent, scope, (top + i, left + j))
        if isinstance(matrix, sp.Identity):
            return sp.KroneckerDelta(i, j)
        if isinstance(matrix, (sp.ZeroMatrix, sp.OneMatrix)):
            return sp.S(int(isinstance(matrix, sp.OneMatrix)))
        if isinstance(matrix, sp.BlockMatrix):
            return self._block_entry(matrix, scope, at)
        if isinstance(matrix, sp.MatrixBase):
            cells = matrix.todok().items()
            delta = sp.KroneckerDelta
            return sp.Add(
                *(delta(i, a + 1) * delta(j, b + 1) * self(value, scope) for (a, b), value in cells)
            )
        raise Unsupported(f"there is no rule for this {type(matrix).__name__}")

    def number_from_matrix(self, expr: sp.Expr, scope: Scope) -> sp.Expr:
        """Translate a trace, a determinant or an entry, which sympy counts from 0."""
        matrix = expr.args[0]
        if isinstance(expr, sp.Determinant):
            if blockwise := self._by_blocks(matrix, scope):
                return self(blockwise[1], scope)
            return DeterminantOf(self.square(matrix, scope))
        if isinstance(expr, sp.Trace):
            trace = self._sum(matrix.rows, scope, lambda k: self(matrix, scope, (k, k)))
            return (
                KnownNonnegative(trace)
                if self.marks_forms and self._is_semidefinite(matrix, scope)
                else trace
            )
        return self(matrix, scope, tuple(self(index, scope) + 1 for index in expr.args[1:]))

    def square(self, matrix: sp.Expr, scope: Scope) -> Square:
        over = self.along(shape(matrix)[0], scope)
        i, j = self.context.fresh(over), self.context.fresh(over)
        return Square(self(matrix, scope, (ONE, ONE) if over.upper == 1 else (i, j)), i, j, over.upper)

    def _sum(self, size: sp.Expr, scope: Scope, summand: Any) -> sp.Expr:
        if size == 1:
            return summand(ONE)
        over = self.along(size, scope)
        k = self.context.fresh(over)
        return over.bind(summand(k), k)

    def _product(self, factors: list[sp.Expr], scope: Scope, at: Position) -> sp.Expr:
        first, *rest = factors
        if not rest:
            return self(first, scope, at)
        i, j = at
        return self._sum(
            first.cols, scope, lambda k: self(first, scope, (i, k)) * self._product(rest, scope, (k, j))
        )

    def _block_entry(self, matrix: sp.BlockMatrix, scope: Scope, at: Position) -> sp.Expr:
        def placed(block: sp.Expr, top: sp.Expr, left: sp.Expr) -> sp.Expr:
            def cell(r: sp.Expr, c: sp.Expr) -> sp.Expr:
                here = sp.KroneckerDelta(at[0], top + r) * sp.KroneckerDelta(at[1], left + c)
                return here * self(block, scope, (r, c))

            return self._sum(block.rows, scope, lambda r: self._sum(block.cols, scope, lambda c: cell(r, c)))

        heights = [self(sp.S(size), scope) for size in matrix.rowblocksizes]
        widths = [self(sp.S(size), scope) for size in matrix.colblocksizes]
        return sp.Add(
            *(
                placed(matrix.blocks[a, b], sp.Add(*heights[:a]), sp.Add(*widths[:b]))
                for a in range(len(heights))
                for b in range(len(widths))
            )
        )

    def _by_blocks(self, matrix: sp.Expr, scope: Scope) -> tuple[sp.Expr, sp.Expr] | None:
        """Return the inverse and determinant of 2 × 2 blocks, from an invertible corner.

        If the whole has an inverse, so has that corner's Schur complement.
        """
        while (meaning := self.meaning_of(matrix, scope)) is not None:
            matrix = meaning
        if not (
            isinstance(matrix, sp.BlockMatrix)
            and matrix.is_structurally_symmetric
            and len(matrix.blocks) == 4
        ):
            return None
        a, b, c, d = (MatrixGroup(block) for block in matrix.blocks)
        if self._is_invertible(d, scope):
            rows, determinant = _schur(a, b, c, d)
            return sp.BlockMatrix(rows), determinant
        if self._is_invertible(a, scope):
            rows, determinant = _schur(d, c, b, a)
            return sp.BlockMatrix([row[::-1] for row in reversed(rows)]), determinant
        return None

    def _is_semidefinite(self, matrix: sp.Expr, scope: Scope) -> bool:
        """Say whether a matrix is made of positive definite ones by Bᵀ A B, sums, inverses and scaling."""
        sign = self.context.sign
        if (meaning := self.meaning_of(matrix, scope)) is not None:
            return self._is_semidefinite(meaning, scope)
        if isinstance(matrix, (sp.MatAdd, MatrixGroup, sp.Inverse, sp.Transpose)):
            return all(self._is_semidefinite(arg, scope) for arg in matrix.args if shape(arg))
        if isinstance(matrix, sp.Sum) and len(matrix.limits) == 1:
            n, *ends = matrix.limits[0]
            over = Range(Summed, *(self(end, scope) for end in ends))
            is_ordered = over.is_finite_sum and sign(over.total_of_one) <= NONNEGATIVE
            return is_ordered and self._is_semidefinite(
                matrix.function, scope | {n: self.context.fresh(over)}
            )
        entry = self(matrix, scope, self.general_position(shape(matrix), scope))
        if not sign(entry) <= REAL:
            return False
        if isinstance(matrix, sp.MatMul):
            number = sp.Mul(*(self(factor, scope) for factor in matrix.args if not factor.is_Matrix))
            factors = [factor for factor in matrix.args if factor.is_Matrix]
            while len(factors) > 1 and (factors[0] == factors[-1].T or factors[-1] == factors[0].T):
                factors = factors[1:-1]
            is_core_fit = len(factors) < 2 and all(self._is_semidefinite(f, scope) for f in factors)
            return is_core_fit and sign(number) <= NONNEGATIVE
        if isinstance(matrix, (sp.Identity, DiagMatrix)):
            return sign(entry) <= NONNEGATIVE
        definite = self.context.facts.definite
        return isinstance(matrix, NAMED) and any(self.context.lookup(definite, self.context.normal(entry)))

    def _is_invertible(self, matrix: sp.Expr, scope: Scope) -> bool:
        determinant = at_rest(DeterminantOf(self.square(matrix, scope)))
        return self.context.is_nonzero(self.context.normal(determinant))


def _schur(a: sp.Expr, b: sp.Expr, c: sp.Expr, d: sp.Expr) -> tuple[list[list[sp.Expr]], sp.Expr]:
    """Return the blocks of the inverse of [[a, b], [c, d]], and its determinant, where d is invertible."""
    complement = MatrixGroup(a - b * d.I * c)
    m = complement.I
    rows = [[m, -m * b * d.I], [-d.I * c * m, d.I + d.I * c * m * b * d.I]]
    return rows, sp.Determinant(d) * sp.Determinant(complement)
