"""Write an expression out in sympy's own numbers, which keeps ln 2 as it is."""

from collections.abc import Callable

import sympy as sp

from ..language.parts import Unsupported
from .writing_out import Scope, Value, WrittenOut, each


class InSympy(WrittenOut):
    """Integrals and series stay unevaluated."""

    def apply(self, expr: sp.Basic, args: list[Value]) -> Value:
        if (
            isinstance(expr, (sp.Pow, sp.factorial, sp.gamma))
            and sp.S(args[-1]).is_Rational
            and abs(args[-1]) > 10**4
        ):
            raise Unsupported(f"{expr} is too large to write out")
        return expr.func(*args) if args else expr

    def piecewise(self, branches: tuple, scope: Scope) -> Value:
        return sp.Piecewise(
            *((self.number(value, scope), self(condition, scope)) for value, condition in branches)
        )

    def slope(self, f: Callable[[Value], Value]) -> Value:
        h = sp.Dummy("h", real=True)

        def at_zero(nudged: sp.Expr) -> sp.Expr:
            slope = sp.diff(nudged, h)
            corners = [call.args[0] for call in slope.atoms(sp.Heaviside, sp.sign, sp.DiracDelta)]
            corners += [condition.lhs - condition.rhs for condition in sp.S(nudged).atoms(sp.Rel)]
            if any(corner.has(h) and corner.xreplace({h: sp.S.Zero}) == 0 for corner in corners):
                raise Unsupported("a function is differentiated at a corner")
            return slope.xreplace({h: sp.S.Zero})

        return each(at_zero, f(h))

    def limiting(self, expr: sp.Basic, f: Callable[[Value], Value], *ends: Value) -> Value:
        z = sp.Dummy("z", **{"integer" if isinstance(expr, sp.Sum) else "real": True})
        if isinstance(expr, sp.Limit):
            return sp.Limit(f(z), z, *ends, expr.args[3]).doit()
        return expr.func(f(z), (z, *ends))

    def inverse(self, matrix: Value) -> Value:
        return sp.Matrix(matrix).inv().tolist()

    def determinant(self, matrix: Value) -> Value:
        return sp.Matrix(matrix).det()

    def whole(self, value: Value) -> int:
        if not sp.S(value).is_Integer:
            raise Unsupported(f"{value} is used as an index or a size, but is not a whole number")
        return int(value)
