"""Work an expression out at fixed sizes, term by term, with none of the rules that proofs rely on."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass, field
from functools import reduce
from operator import add, mul
from typing import Any

import sympy as sp
from sympy.matrices.expressions import DiagMatrix, HadamardProduct
from sympy.matrices.expressions.matexpr import MatrixElement

from ..language.budget import spend
from ..language.notation import Expectation, Group, Indicator, MatrixGroup, Renamed, shape
from ..language.parts import NAMED, REPEATED, Unsupported, last_derivative, split
from ..language.records import Definition

Value = Any  # a number, or a matrix as a list of rows
Key = tuple[sp.Basic, tuple]  # a family and its arguments, such as (w, (2,)); an entry adds row and column


@dataclass
class Scope:
    """The values of bound variables. An array that is moved maps to a function of (arguments, scope)."""

    bound: dict[sp.Basic, Any] = field(default_factory=dict)
    defined: dict[Key, Value] = field(default_factory=dict)  # what definitions have come to in this scope

    def binding(self, values: dict[sp.Basic, Any]) -> "Scope":
        no_definition_sees_them = all(isinstance(variable, sp.Idx) for variable in values)
        return Scope(self.bound | values, self.defined if no_definition_sees_them else {})


class WrittenOut:
    """Subclasses say what the named quantities are worth, and in which arithmetic to work."""

    definitions: dict[sp.Basic, Definition]

    def value(self, family: sp.Basic, args: tuple) -> Value:
        raise NotImplementedError

    def outcomes(self, variable: sp.Basic) -> list[Value]:
        """Return the equally likely values of a random variable."""
        raise NotImplementedError

    def apply(self, expr: sp.Basic, args: list[Value]) -> Value:
        """Return the value of a constant, a power, a function or a condition, from its arguments'."""
        raise NotImplementedError

    def slope(self, f: Callable[[Value], Value]) -> Value:
        """Return the derivative of f at zero."""
        raise NotImplementedError

    def limiting(self, expr: sp.Basic, f: Callable[[Value], Value], *ends: Value) -> Value:
        """Return the integral, series or limit of f, as expr is."""
        raise NotImplementedError

    def inverse(self, matrix: Value) -> Value:
        raise NotImplementedError

    def determinant(self, matrix: Value) -> Value:
        raise NotImplementedError

    def whole(self, value: Value) -> int:
        raise NotImplementedError

    def note_defined(self, family: sp.Basic, value: Value) -> None:
        """Hear of each value that a definition gives."""

    def __call__(self, expr: sp.Basic, scope: Scope) -> Value:
        spend()
        if isinstance(expr, sp.Rational):
            return self.apply(expr, [])
        if isinstance(expr, (*NAMED, sp.Idx)):
            return self._named(expr, scope)
        if isinstance(expr, (sp.MatrixExpr, sp.MatrixBase)):
            return self._matrix(expr, scope)
        if isinstance(expr, (sp.Add, Group)):
            return total([self(arg, scope) for arg in expr.args])
        if isinstance(expr, sp.Mul):
            return reduce(scaled, (self(arg, scope) for arg in expr.args))
        if isinstance(expr, REPEATED):
            return self._repeated(expr, expr.limits, scope)
        if isinstance(expr, Indicator):
            return self.piecewise(((sp.S.One, expr.args[0]), (sp.S.Zero, sp.true)), scope)
        if isinstance(expr, sp.Piecewise):
            return self.piecewise(expr.args, scope)
        if isinstance(expr, (MatrixElement, sp.Trace, sp.Determinant)):
            return self._number_from_matrix(expr, scope)
        if isinstance(expr, Expectation):
            body, x = expr.args
            values = [self(body, self.with_outcome(x, outcome, scope)) for outcome in self.outcomes(x)]
            return scaled(total(values), self.apply(sp.Rational(1, len(values)), []))
        if isinstance(expr, sp.Derivative):
            return self._derivative(*last_derivative(expr), scope)
        if isinstance(expr, (sp.Subs, Renamed)):
            return self(expr.args[0], self._substituted(expr, scope))
        if isinstance(expr, sp.Limit):
            body, x, point, _ = expr.args
            return self.limiting(expr, lambda z: self.number(body, scope.binding({x: z})), self(point, scope))
        if hasattr(expr, "bound_symbols"):
            raise Unsupported(f"there is no rule for {type(expr).__name__}")
        return self.apply(expr, [self.number(arg, scope) for arg in expr.args])

    def number(self, expr: sp.Basic, scope: Scope) -> Value:
        """Return a value, taking a 1 × 1 matrix for a number."""
        value = self(expr, scope)
        if isinstance(value, list) and (len(value), len(value[0])) != (1, 1):
            raise Unsupported("a matrix stands where a number is needed")
        return value[0][0] if isinstance(value, list) else value

    def count(self, expr: sp.Expr, scope: Scope) -> int:
        return self.whole(self(sp.S(expr), scope))

    def piecewise(self, branches: tuple, scope: Scope) -> Value:
        for value, condition in branches:
            if self(condition, scope):
                return self.number(value, scope)
        raise Unsupported("no branch of the Piecewise applies")

    def with_outcome(self, x: sp.Basic, outcome: Value, scope: Scope) -> Scope:
        return scope.binding(
            {split(x)[0]: (lambda at, _: outcome[at[0] - 1][at[1] - 1]) if shape(x) else outcome}
        )

    def _named(self, named: sp.Basic, scope: Scope) -> Value:
        family, typed = split(named)
        args = tuple(self.number(arg, scope) for arg in typed)
        if not named.is_Matrix:
            return self._read(family, args, scope)
        return self._filled(named, scope, lambda i, j: self._read(family, (*args, i + 1, j + 1), scope))

    def _read(self, family: sp.Basic, args: tuple, scope: Scope) -> Value:
        if family in scope.bound:
            return scope.bound[family](args, scope) if args else scope.bound[family]
        return self._unmoved(family, args, scope)

    def _unmoved(self, family: sp.Basic, args: tuple, scope: Scope) -> Value:
        definition = self.definitions.get(family)
        if definition is None:
            return self.value(family, args)
        args, entry = (args[:-2], args[-2:]) if definition.name.is_Matrix else (args, ())
        if (family, args) not in scope.defined:
            if len(args) != len(definition.every):
                raise Unsupported(f"{family} is defined with another number of arguments")
            inner = scope.binding({v.symbol: arg for v, arg in zip(definition.every, args, strict=True)})
            for variable, arg in zip(definition.every, args, strict=True):
                if variable.limits and self.whole(arg) not in self.span(variable.limits, inner):
                    return self.value(family, (*args, *entry))
            self.note_defined(family, value := self(definition.meaning, inner))
            scope.defined[family, args] = value
        value = scope.defined[family, args]
        if isinstance(value, list):
            return value[entry[0] - 1][entry[1] - 1] if entry else value[0][0]
        return value

    def span(self, limits: Sequence[sp.Expr], scope: Scope) -> range:
        lower, upper = limits
        return range(self.count(lower, scope), self.count(upper, scope) + 1)

    def _repeated(self, expr: sp.Basic, limits: tuple, scope: Scope) -> Value:
        if not limits:
            return self(expr.function, scope)
        variable, *ends = limits[-1]

        def term(value: Value) -> Value:
            return self._repeated(expr, limits[:-1], scope.binding({variable: value}))

        if isinstance(expr, sp.Integral) or (isinstance(expr, sp.Sum) and ends[-1] is sp.oo):
            lower, upper = (self(end, scope) for end in ends or (-sp.oo, sp.oo))
            if not shape(expr):
                return self.limiting(expr, term, lower, upper)
            return self._filled(
                expr, scope, lambda i, j: self.limiting(expr, lambda x: term(x)[i][j], lower, upper)
            )
        span = self.span(ends, scope)
        if span.stop < span.start:
            raise Unsupported("the limits of a sum or product run backwards")
        terms = [term(self.apply(sp.S(i), [])) for i in span]
        return total(terms) if isinstance(expr, sp.Sum) else reduce(scaled, terms, self.apply(sp.S.One, []))

    def _derivative(self, function: sp.Expr, variable: sp.Expr, scope: Scope) -> Value:
        def by(named: sp.Expr, *entry: int) -> Value:
            return self.slope(lambda h: self(function, self._moved(named, entry, h, scope)))

        if isinstance(variable, MatrixElement):
            return by(variable.parent, *(self.count(index, scope) + 1 for index in variable.args[1:]))
        if not shape(variable):
            return by(variable)
        slopes = self._filled(variable, scope, lambda i, j: by(variable, i + 1, j + 1))
        if shape(function) in ((), (1, 1)):
            return [[entries(slope)[0] for slope in row] for row in slopes]
        return transposed([entries(row[0]) for row in slopes])

    def _moved(self, named: sp.Expr, entry: tuple, amount: Value, scope: Scope) -> Scope:
        """Return the scope in which one symbol, element or entry is larger by some amount."""
        if not isinstance(named, NAMED):
            raise Unsupported(f"{named} is not a name that can be varied")
        family, typed = split(named)
        target = (*(self.number(arg, scope) for arg in typed), *entry)
        if not target:
            return scope.binding({family: self(named, scope) + amount})
        unmoved = scope.bound.get(family) or (lambda args, where: self._unmoved(family, args, where))

        def moved(args: tuple, where: Scope) -> Value:
            return unmoved(args, where) + amount if self.coincide(args, target) else unmoved(args, where)

        return Scope(scope.bound | {family: moved})

    def coincide(self, args: tuple, target: tuple) -> bool:
        return args == target

    def _substituted(self, expr: sp.Subs | Renamed, scope: Scope) -> Scope:
        if isinstance(expr, Renamed):
            _, old, new = expr.args
            is_symbol = isinstance(old, sp.Symbol)
            return scope.binding(
                {old: self(new, scope) if is_symbol else lambda args, _: self._read(new, args, scope)}
            )
        inner = scope
        for variable, point in zip(expr.variables, expr.point, strict=True):
            if isinstance(variable, (sp.Symbol, sp.Idx)):
                inner = inner.binding({variable: self.number(point, scope)})
            else:
                inner = self._moved(variable, (), self.number(point, scope) - self(variable, scope), inner)
        return inner

    # ---- Matrices

    def _filled(self, matrix: sp.Expr, scope: Scope, entry: Callable[[int, int], Value]) -> Value:
        rows, columns = (self.count(size, scope) for size in shape(matrix))
        if min(rows, columns) < 1:
            raise Unsupported("a matrix has no entries")
        spend(rows * columns)
        return [[entry(i, j) for j in range(columns)] for i in range(rows)]

    def _matrix(self, expr: sp.Expr, scope: Scope) -> Value:
        one = self.apply(sp.S.One, [])
        if isinstance(expr, (sp.MatAdd, MatrixGroup)):
            value = total([self(term, scope) for term in expr.args])  # an empty sum comes to a plain zero
            return value if isinstance(value, list) else self._filled(expr, scope, lambda i, j: value)
        if isinstance(expr, sp.MatMul):
            product = reduce(multiplied, (self(factor, scope) for factor in expr.args if factor.is_Matrix))
            return reduce(scaled, (self.number(f, scope) for f in expr.args if not f.is_Matrix), product)
        if isinstance(expr, sp.MatPow) and (power := self.count(expr.exp, scope)):
            base = self(expr.base, scope)
            spend(abs(power))
            return reduce(multiplied, [base if power > 0 else self.inverse(base)] * abs(power))
        if isinstance(expr, sp.Transpose):
            return transposed(self(expr.arg, scope))
        if isinstance(expr, HadamardProduct):
            factors = [self(factor, scope) for factor in expr.args]
            return self._filled(expr, scope, lambda i, j: reduce(mul, (factor[i][j] for factor in factors)))
        if isinstance(expr, DiagMatrix):
            diagonal = entries(self(expr.args[0], scope))
            return self._filled(expr, scope, lambda i, j: diagonal[i] * int(i == j))
        if isinstance(expr, sp.MatrixSlice) and expr.rowslice[2] == expr.colslice[2] == 1:
            parent = self(expr.parent, scope)
            top, left = self.count(expr.rowslice[0], scope), self.count(expr.colslice[0], scope)
            return self._filled(expr, scope, lambda i, j: _cell(parent, top + i, left + j))
        if isinstance(expr, sp.Identity):
            return self._filled(expr, scope, lambda i, j: one * int(i == j))
        if isinstance(expr, (sp.ZeroMatrix, sp.OneMatrix)):
            return self._filled(expr, scope, lambda i, j: one * int(isinstance(expr, sp.OneMatrix)))
        if isinstance(expr, sp.BlockMatrix):
            bands = [[self(block, scope) for block in band] for band in expr.blocks.tolist()]
            return [reduce(add, rows) for band in bands for rows in zip(*band, strict=True)]
        if isinstance(expr, sp.MatrixBase):
            return [[self.number(cell, scope) for cell in row] for row in expr.tolist()]
        raise Unsupported(f"there is no rule for this {type(expr).__name__}")

    def _number_from_matrix(self, expr: sp.Expr, scope: Scope) -> Value:
        matrix = self(expr.args[0], scope)
        if isinstance(expr, sp.Determinant):
            return self.determinant(matrix)
        if isinstance(expr, sp.Trace):
            return total([row[i] for i, row in enumerate(matrix)])
        return _cell(matrix, *(self.count(index, scope) for index in expr.args[1:]))


def _cell(matrix: Value, i: int, j: int) -> Value:
    if not (0 <= i < len(matrix) and 0 <= j < len(matrix[0])):
        raise Unsupported("an entry is outside its matrix; sympy counts a matrix's entries from 0")
    return matrix[i][j]


def entries(value: Value) -> list[Value]:
    return [cell for row in value for cell in row] if isinstance(value, list) else [value]


def each(function: Callable[[Value], Value], value: Value) -> Value:
    """Apply a function to a number, or to each entry of a matrix."""
    return [[function(cell) for cell in row] for row in value] if isinstance(value, list) else function(value)


def total(values: list[Value]) -> Value:
    """Add numbers or matrices. A number among matrices is a zero, or goes with 1 × 1 matrices."""
    matrices = [value for value in values if isinstance(value, list)]
    numbers = [value for value in values if not isinstance(value, list)]
    if not matrices:
        return reduce(add, numbers) if numbers else 0
    spend(len(matrices) * len(matrices[0]))
    return [
        [reduce(add, (*cells, *numbers)) for cells in zip(*rows, strict=True)]
        for rows in zip(*matrices, strict=True)
    ]


def scaled(a: Value, b: Value) -> Value:
    """Multiply, where at least one of the two is a number."""
    return each(lambda cell: cell * b, a) if isinstance(a, list) else each(lambda cell: a * cell, b)


def transposed(matrix: Value) -> Value:
    return [list(column) for column in zip(*matrix, strict=True)]


def multiplied(a: Value, b: Value) -> Value:
    spend(len(a) * len(b) * len(b[0]) // 2)
    columns = transposed(b)
    return [[reduce(add, map(mul, row, column)) for column in columns] for row in a]
