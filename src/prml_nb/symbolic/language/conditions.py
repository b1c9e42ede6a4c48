"""What a step needs in order to make sense: divisors that are not zero, inverses that exist, and so on.

The exact route may rely on these conditions, and the page lists each one that the route cannot show.
"""

from collections.abc import Iterator
from dataclasses import replace

import sympy as sp
from sympy.matrices.expressions.matexpr import MatrixElement

from .budget import spend
from .claims import Claim
from .movement import moved_by
from .notation import Expectation, Group, Indicator, Renamed
from .parts import NAMED, REPEATED, families, primed, split, substitute
from .records import Definition, Hypothesis, Variable

DEFINED_EVERYWHERE = (
    *(sp.exp, sp.erf, sp.erfc, sp.sin, sp.cos, sp.sinh, sp.cosh, sp.tanh, sp.asinh, sp.atan, sp.Abs, sp.sign),
    *(sp.floor, sp.ceiling, sp.Heaviside, sp.KroneckerDelta, sp.Piecewise, Group, Indicator),
)


def conditions_of(claim: Claim, definitions: dict[sp.Basic, Definition]) -> list[Hypothesis]:
    """Return what the two sides of a step need, inner parts first, and matrices of blocks last."""
    found = Conditions(claim, definitions, cautious=True).of(claim.sides)
    return sorted(found, key=lambda condition: condition.lhs.has(sp.BlockMatrix))


class Conditions:
    """Finds the conditions of expressions, also inside the definitions that they use.

    With ``cautious`` it adds those that the rules need although an expression can have a value without
    them, such as x ≠ 0 for the slope of x √x. Without it, each condition follows from having a value.
    """

    def __init__(self, claim: Claim, definitions: dict[sp.Basic, Definition], cautious: bool) -> None:
        self.claim, self.definitions, self.cautious = claim, definitions, cautious
        self._found: dict[tuple[sp.Basic, frozenset], list[Hypothesis]] = {}

    def of(self, expr: sp.Basic, moving: frozenset[sp.Basic] = frozenset()) -> list[Hypothesis]:
        """Return the conditions of expr, while it is differentiated by the families in ``moving``."""
        if (expr, moving) not in self._found:
            spend()
            found = [*self._inside(expr, moving), *self._own(expr, moving)]
            self._found[expr, moving] = list(dict.fromkeys(c for c in found if not _is_obvious(c)))
        return self._found[expr, moving]

    def _own(self, expr: sp.Basic, moving: frozenset[sp.Basic]) -> Iterator[Hypothesis]:
        def moves(part: sp.Basic) -> bool:
            return self.cautious and bool(moving & self.claim.reach(part))

        if isinstance(expr, sp.MatPow):
            if not expr.exp.is_nonnegative:
                yield _need(expr.base, "invertible")
        elif expr.is_Pow:
            base, exponent = expr.args
            is_singular = moves(exponent) or (moves(base) and not exponent.is_integer)
            if exponent.is_negative or is_singular:
                yield _need(base, "!=")
            elif self.cautious and not exponent.is_nonnegative:
                yield Hypothesis(None, base, "raised to", exponent)
        elif isinstance(expr, sp.log):
            yield _need(expr.args[0], "!=")
        elif isinstance(expr, sp.tan):
            yield _need(sp.cos(expr.args[0]), "!=")
        elif isinstance(expr, sp.Mod):
            yield _need(expr.args[1], "!=")
        elif isinstance(expr, sp.Determinant) and moves(expr):
            yield _need(expr.arg, "invertible")
        elif isinstance(expr, sp.Product) and moves(expr):
            yield self._under(expr, _need(expr.function, "!="))
        elif isinstance(expr, MatrixElement) and self.cautious:
            for index, size in zip(expr.args[1:], expr.parent.shape, strict=True):
                yield from (Hypothesis(None, index, ">="), Hypothesis(None, index + 1, "<=", size))
        elif isinstance(expr, sp.Function) and not isinstance(expr, (*DEFINED_EVERYWHERE, *NAMED)):
            yield _need(expr, "defined")

    def _inside(self, expr: sp.Basic, moving: frozenset[sp.Basic]) -> Iterator[Hypothesis]:
        if isinstance(expr, sp.Piecewise):
            yield from self._of_branches(expr, moving)
        elif isinstance(expr, sp.Derivative):
            yield from self.of(expr.expr, moving | set(moved_by(expr)))
        elif isinstance(expr, Renamed):
            for condition in self.of(expr.args[0], moving):
                is_changed = expr.args[1] in self._reach(condition)
                yield (
                    replace(condition, lhs=Renamed(condition.lhs, *expr.args[1:]))
                    if is_changed
                    else condition
                )
        elif isinstance(expr, sp.Subs):
            yield from self._with_values(expr.expr, dict(zip(*expr.args[1:], strict=True)), moving)
        elif isinstance(expr, sp.Limit):  # a limit looks only near its point
            yield from (c for c in self.of(expr.args[0], moving) if expr.args[1] not in self._reach(c))
        elif isinstance(expr, (*REPEATED, Expectation)):
            yield from (self._under(expr, condition) for condition in self.of(expr.args[0], moving))
            for limit in expr.limits if isinstance(expr, REPEATED) else ():
                yield from self.of(sp.Tuple(*limit[1:]), moving)
        elif isinstance(expr, NAMED):
            family, args = split(expr)
            yield from self.of(sp.Tuple(*args), moving)
            if definition := self.definitions.get(family):
                if definition.name.is_Matrix != expr.is_Matrix:  # a matrix, and the array of its entries
                    args = tuple(v.symbol for v in definition.every)
                values = {v.symbol: arg for v, arg in zip(definition.every, args, strict=True)}
                for condition in self._with_values(definition.meaning, values, moving):
                    whole_matrix = (
                        definition.every if expr.is_Matrix and not definition.name.is_Matrix else ()
                    )
                    yield replace(condition, every=whole_matrix + condition.every)
        else:
            for arg in expr.args:
                yield from self.of(arg, moving)

    def _of_branches(self, expr: sp.Piecewise, moving: frozenset[sp.Basic]) -> Iterator[Hypothesis]:
        """A branch need not have a value where it is not taken."""
        for position, (value, test) in enumerate(expr.args if self.cautious else ()):
            yield from self.of(test, moving)
            earlier = [(1, other) for _, other in expr.args[:position]]
            for condition in self.of(value, moving):
                if condition.relation in ("!=", "raised to") and not condition.every:
                    condition = replace(
                        condition, lhs=sp.Piecewise(*earlier, (condition.lhs, test), (1, True))
                    )
                yield condition

    def _with_values(
        self, body: sp.Expr, values: dict[sp.Basic, sp.Expr], moving: frozenset[sp.Basic]
    ) -> Iterator[Hypothesis]:
        yield from self.of(sp.Tuple(*values.values()), moving)
        moved = {symbol for symbol, value in values.items() if moving & self.claim.reach(value)}
        for condition in self.of(body, moving | moved):
            yield self._put(condition, values)

    def _put(self, condition: Hypothesis, values: dict[sp.Basic, sp.Expr]) -> Hypothesis:
        """Put values into a condition, priming those of its variables that the values mention."""
        own = {variable.symbol for variable in condition.every}
        values = {old: new for old, new in values.items() if old != new and old not in own}
        values |= {symbol: primed(symbol) for symbol in own & families(*values.values())}
        every = tuple(_with_values(variable, values) for variable in condition.every)
        lhs, rhs = (self._put_into(side, values) for side in (condition.lhs, condition.rhs))
        return replace(condition, lhs=lhs, rhs=rhs, every=every)

    def _put_into(self, expr: sp.Expr, values: dict[sp.Basic, sp.Expr]) -> sp.Expr:
        """Substitute, or write Subs where a symbol is differentiated or hidden in a definition."""
        hidden = {
            family
            for name in self.claim.reach(expr) & self.definitions.keys()
            for family in self.definitions[name].free
        }
        hidden |= {v for derivative in expr.atoms(sp.Derivative) for v, _ in derivative.variable_count}
        if not hidden & values.keys():
            return substitute(expr, values)
        return sp.Subs(expr, list(values), list(values.values()))

    def _under(self, operator: sp.Expr, condition: Hypothesis) -> Hypothesis:
        """Under a sum or an integral, a condition is needed for all values of its variable."""
        if isinstance(operator, Expectation):
            variables = [Variable(operator.args[1], "random")]
        else:
            kind = "real" if isinstance(operator, sp.Integral) else "index"
            variables = [
                Variable(symbol, kind, *(ends or (-sp.oo, sp.oo))) for symbol, *ends in operator.limits
            ]
        for variable in variables:
            if split(variable.symbol)[0] in self._reach(condition):
                condition = replace(condition, every=(variable, *condition.every))
        return condition

    def _reach(self, condition: Hypothesis) -> set[sp.Basic]:
        reached = self.claim.reach(condition.lhs, condition.rhs) - {
            split(v.symbol)[0] for v in condition.every
        }
        return reached | condition.free


def _with_values(variable: Variable, values: dict[sp.Basic, sp.Expr]) -> Variable:
    lower, upper = [substitute(end, values) for end in variable.limits] or (None, None)
    return Variable(values.get(variable.symbol, variable.symbol), variable.kind, lower, upper)


def _need(subject: sp.Expr, relation: str) -> Hypothesis:
    return Hypothesis(None, subject, relation)


def _is_obvious(condition: Hypothesis) -> bool:
    if condition.relation in ("!=", "raised to"):
        return bool(condition.lhs.is_nonzero or isinstance(condition.lhs, sp.exp))
    return False
