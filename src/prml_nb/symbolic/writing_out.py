"""Write an expression out at fixed sizes, term by term, with none of the rules that proofs rely on."""

from typing import Any

import sympy as sp
from sympy.matrices.expressions.matexpr import MatrixElement

from .claims import Claim
from .notation import NAMED, WRAPPERS, Entry, Expectation, Unsupported, in_turn, split, unwrap

Key = tuple[sp.Basic, tuple[sp.Expr, ...]]  # a family and its arguments, such as (w, (2,))
Scope = dict[Any, sp.Expr]  # the values of bound variables, and of keys that a derivative has shifted


class WrittenOut:
    """Subclasses say what the named quantities are worth, and how to average over a variable."""

    def __init__(self, claim: Claim) -> None:
        self.claim = claim
        self.defined: dict[tuple[Key, frozenset], sp.Expr] = {}  # the values that definitions have produced
        self._parameters = {p for h in (*claim.definitions.values(), *claim.constraints) for p in h.every}

    def value(self, family: sp.Basic, args: tuple[sp.Expr, ...]) -> sp.Expr:
        raise NotImplementedError

    def distribution(self, variable: sp.Symbol) -> list[tuple[sp.Expr, sp.Expr]]:
        """Return pairs (point, probability)."""
        raise NotImplementedError

    def __call__(self, expr: sp.Basic, scope: Scope) -> sp.Expr:
        if isinstance(expr, sp.MatrixSymbol):
            rows, columns = (self.whole_number(n, scope) for n in expr.shape)
            return sp.ImmutableMatrix(rows, columns, lambda i, j: self(Entry(expr, i + 1, j + 1), scope))
        if isinstance(expr, (*NAMED, sp.Idx)):
            return scope[expr] if expr in scope else self._named(expr, scope)
        if isinstance(expr, WRAPPERS):
            return self(unwrap(expr), scope)
        if isinstance(expr, (sp.Sum, sp.Product, sp.Integral)):
            return self._repeat(type(expr), expr.function, expr.limits, scope)
        if isinstance(expr, Expectation):
            body, x = expr.args
            return sp.Add(*(p * self(body, scope | {x: point}) for point, p in self.distribution(x)))
        if isinstance(expr, sp.Derivative):
            return self._derivative(expr.expr, in_turn(expr), scope)
        if isinstance(expr, sp.Subs):
            return self(expr.expr, scope | {x: self(p, scope) for x, p in zip(*expr.args[1:], strict=True)})
        if isinstance(expr, sp.Limit):
            z = sp.Dummy("z", real=True)
            body, x, point, direction = expr.args
            return self.limit(self(body, scope | {x: z}), z, self(point, scope), direction)
        if isinstance(expr, (Entry, MatrixElement)):
            first = 1 if isinstance(expr, Entry) else 0
            i, j = (self.whole_number(index, scope) - first for index in expr.args[1:])
            matrix = self(expr.args[0], scope)
            if not (0 <= i < matrix.rows and 0 <= j < matrix.cols):
                raise Unsupported(f"{expr} is outside the matrix; sympy counts a matrix's entries from 0")
            return matrix[i, j]
        if not expr.args:
            return expr
        if isinstance(expr, sp.MatrixBase):
            return expr.applyfunc(lambda cell: self(cell, scope))
        if hasattr(expr, "bound_symbols"):
            raise Unsupported(f"there is no rule for {type(expr).__name__}")
        args = [self(arg, scope) for arg in expr.args]
        if (
            isinstance(expr, (sp.Pow, sp.factorial, sp.gamma))
            and args[-1].is_Rational
            and abs(args[-1]) > 10**4
        ):
            raise Unsupported(f"{expr} is too large to write out")
        result = expr.func(*args)
        if isinstance(result, (sp.MatrixExpr, sp.Trace, sp.Determinant)):
            result = result.doit()
        return result.as_explicit() if isinstance(result, sp.MatrixExpr) else result

    def whole_number(self, expr: sp.Expr, scope: Scope) -> int:
        value = self(expr, scope)
        if not value.is_Integer:
            raise Unsupported(f"{expr} is used as an index or a size, but is not a whole number")
        return int(value)

    def _named(self, named: sp.Basic, scope: Scope) -> sp.Expr:
        family, typed = split(named)
        key = family, tuple(self(arg, scope) for arg in typed)
        if key in scope:
            return scope[key]
        definition = self.claim.definitions.get(family)
        if definition is None:
            return self.value(*key)
        parameters = dict(zip(definition.every, key[1], strict=True))
        for parameter, arg in parameters.items():
            if parameter in self.claim.ranges:
                lower, upper = (self(end, parameters) for end in self.claim.ranges[parameter])
                if not lower <= arg <= upper:
                    return self.value(*key)
        # Only these bindings reach into a definition, so its value can be reused wherever they are the same.
        outer = {
            v: value
            for v, value in scope.items()
            if v not in self.claim.indices and v not in self._parameters
        }
        situation = key, frozenset(outer.items())
        if situation not in self.defined:
            self.defined[situation] = self(definition.rhs, outer | parameters)
        return self.defined[situation]

    def _repeat(self, kind: type, body: sp.Expr, limits: tuple[sp.Tuple, ...], scope: Scope) -> sp.Expr:
        if not limits:
            return self(body, scope)
        variable, *ends = limits[-1]
        if not ends and kind is not sp.Integral:
            raise Unsupported(f"the sum or product over {variable} has no limits")
        lower, upper = (self(end, scope) for end in ends or (-sp.oo, sp.oo))
        if kind is sp.Integral or upper is sp.oo:
            z = sp.Dummy("z", real=True)
            inner = self._repeat(kind, body, limits[:-1], scope | {variable: z})
            return kind(inner, (z, lower, upper))
        lower, upper = (self.whole_number(end, scope) for end in ends)
        if upper < lower - 1:
            raise Unsupported("the limits of a sum or product run backwards")
        terms = [
            self._repeat(kind, body, limits[:-1], scope | {variable: sp.S(i)})
            for i in range(lower, upper + 1)
        ]
        return sp.Add(*terms) if kind is sp.Sum else sp.Mul(*terms)

    def _derivative(self, expr: sp.Expr, variables: list[sp.Expr], scope: Scope) -> sp.Expr:
        if not variables:
            return self(expr, scope)
        *earlier, variable = variables
        if isinstance(variable, sp.MatrixSymbol):
            scalar = Entry(expr, 1, 1) if expr.is_Matrix else expr
            rows, columns = (self.whole_number(n, scope) for n in variable.shape)
            return sp.ImmutableMatrix(
                rows,
                columns,
                lambda i, j: self._derivative(scalar, [*earlier, Entry(variable, i + 1, j + 1)], scope),
            )
        family, args = split(variable)
        key = (family, tuple(self(arg, scope) for arg in args)) if args else variable
        h = sp.Dummy("h", real=True)
        shifted = self._derivative(expr, earlier, scope | {key: self(variable, scope) + h})
        slope = shifted.diff(h)
        corners = [f.args[0] for f in slope.atoms(sp.Heaviside, sp.sign, sp.DiracDelta)]
        corners += [condition.lhs - condition.rhs for condition in shifted.atoms(sp.Rel)]
        if any(corner.has(h) and corner.xreplace({h: sp.S.Zero}) == 0 for corner in corners):
            raise Unsupported(f"{expr} may have a corner here")
        return slope.xreplace({h: sp.S.Zero})

    def limit(self, body: sp.Expr, z: sp.Symbol, point: sp.Expr, direction: sp.Symbol) -> sp.Expr:
        return sp.Limit(body, z, point, direction).doit()
