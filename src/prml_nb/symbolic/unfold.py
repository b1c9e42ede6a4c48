"""Translate a step into terms: rename bound indices, substitute definitions and carry out derivatives."""

from typing import Any

import sympy as sp
from sympy.matrices.expressions.matexpr import MatrixElement

from .claims import Claim, Statement
from .matrices import in_indices
from .notation import (
    BINDERS,
    NAMED,
    WRAPPERS,
    Entry,
    Expectation,
    Unsupported,
    declared,
    in_turn,
    split,
    unwrap,
)
from .signs import Signs, any_number_with, from_shape
from .terms import Averaged, Binder, Indices, Integrated, Multiplied, Summed, Unknown, unknown

# Maps a variable to its value, and an array or function to the nudges (arguments, h) that it is under.
Scope = dict[sp.Basic, Any]
KINDS = {sp.Sum: Summed, sp.Product: Multiplied, sp.Integral: Integrated}
NOT_SMOOTH = (
    sp.Abs,
    sp.Max,
    sp.Min,
    sp.sign,
    sp.floor,
    sp.ceiling,
    sp.Heaviside,
    sp.KroneckerDelta,
    sp.Mod,
    sp.Rel,
)


class Unfolder:
    """With ``closed_forms``, integrals, limits and infinite series are handed to sympy to be evaluated."""

    def __init__(self, claim: Claim, closed_forms: bool = False) -> None:
        self.claim, self.closed_forms = claim, closed_forms
        self.indices = Indices()
        self.used: set[Statement] = set()
        self.divisors: dict[sp.Expr, sp.Expr] = {}  # as typed, and as terms
        self._variables: dict[sp.Basic, sp.Symbol] = {}

    def __call__(self, expr: sp.Basic, scope: Scope) -> sp.Expr:
        if isinstance(expr, (Entry, MatrixElement, sp.Trace)):
            return self(in_indices(expr), scope)
        if expr.is_Matrix:
            raise Unsupported("a matrix stands where a number is needed")
        if isinstance(expr, (*NAMED, sp.Idx)):
            return scope[expr] if expr in scope else self._named(expr, scope)
        if isinstance(expr, WRAPPERS):
            return self(unwrap(expr), scope)
        if isinstance(expr, BINDERS):
            return self._bind(KINDS[type(expr)], expr.function, expr.limits, scope)
        if isinstance(expr, Expectation):
            body, x = expr.args
            label, point = sp.Symbol(f"distribution of {x}"), sp.Dummy("x", **declared(x))
            return Averaged(self(body, scope | {x: point}), point, label, label)
        if isinstance(expr, sp.Derivative):
            return self._differentiate(expr.expr, in_turn(expr), scope)
        if isinstance(expr, sp.Subs):
            points = {x: self(point, scope) for x, point in zip(expr.variables, expr.point, strict=True)}
            return self(expr.expr, scope | points)
        if isinstance(expr, sp.Limit):
            body, x, point, direction = expr.args
            z = sp.Dummy("z", real=True)
            return self._limit(self(body, scope | {x: z}), z, self(point, scope), direction)
        if not expr.args:
            return expr
        if hasattr(expr, "bound_symbols") or isinstance(expr, sp.Order):
            raise Unsupported(f"there is no rule for {type(expr).__name__}")
        args = [self(arg, scope) for arg in expr.args]
        if expr.is_Pow and expr.exp.is_negative:
            self.divisors[expr.base] = args[0]
        return expr.func(*args)

    def _named(self, named: sp.Basic, scope: Scope) -> sp.Expr:
        family, typed = split(named)
        args = [self(arg, scope) for arg in typed]
        if definition := self.claim.definitions.get(family):
            pairs = dict(zip(definition.every, args, strict=True))
            if not all(self.covers(parameter, arg, pairs) for parameter, arg in pairs.items()):
                raise Unsupported(f"{named} may lie outside the range of its definition")
            self.used.add(definition.source)
            value = self(definition.rhs, scope | pairs)
        else:
            value = unknown(family)(*args) if args else self._variable(family)
        for target, h in scope.get(family, ()) if args else ():
            value += h * sp.Mul(*(_coincide(a, b) for a, b in zip(args, target, strict=True)))
        return value

    def covers(self, parameter: sp.Symbol, value: sp.Expr, scope: Scope) -> bool:
        """Say whether "for all parameter" includes value."""
        if parameter in self.claim.ranges:
            return self.indices.within(value, *(self(end, scope) for end in self.claim.ranges[parameter]))
        value = value.xreplace({s: sp.S.Zero for s in value.atoms(Nudge)})
        stand_in = any_number_with(self._sign(value))
        facts = declared(parameter).keys() - {"real"}
        return all(getattr(value, f"is_{fact}") or getattr(stand_in, f"is_{fact}") for fact in facts)

    def _sign(self, term: sp.Expr) -> Signs:
        return from_shape(term, self._sign, self.indices)

    def _variable(self, symbol: sp.Basic) -> sp.Symbol:
        if symbol not in self._variables:
            facts = declared(symbol)
            if symbol in self.claim.ranges:
                lower, upper = (self(end, {}) for end in self.claim.ranges[symbol])
                self._variables[symbol] = self.indices.fresh((Summed, lower, upper))
                return self._variables[symbol]
            if symbol in self.claim.sizes:
                facts |= {"integer": True} | ({} if facts.get("nonnegative") else {"positive": True})
            elif symbol in self.claim.indices:
                facts |= {"integer": True}
            self._variables[symbol] = sp.Dummy(symbol.name, **facts)
        return self._variables[symbol]

    def _bind(self, kind: type[Binder], body: sp.Expr, limits: tuple[sp.Tuple, ...], scope: Scope) -> sp.Expr:
        if not limits:
            return self(body, scope)
        variable, *ends = limits[-1]
        if not ends and kind is Integrated:  # as in PRML, an integral without limits is over the whole line
            ends = [-sp.oo, sp.oo]
        lower, upper = (self(end, scope) for end in ends)
        bound = self.indices.fresh((kind, lower, upper))
        inner = self._bind(kind, body, limits[:-1], scope | {variable: bound})
        if kind is Summed and upper is sp.oo:
            return _closed_form(sp.Sum(inner, (bound, lower, upper)), bound)
        if kind is Integrated and self.closed_forms:
            return _closed_form(sp.Integral(inner, (bound, lower, upper)), bound)
        return kind(inner, bound, lower, upper)

    def _limit(self, body: sp.Expr, z: sp.Symbol, point: sp.Expr, direction: sp.Symbol) -> sp.Expr:
        """sympy gives the limit for typical parameters, so no part that is made of them may vanish."""
        side = sp.sign(point) or {"+": 1, "-": -1}.get(str(direction))
        near = {z: side * sp.Dummy(positive=True)} if side in (1, -1) else {}
        for part in sp.preorder_traversal(body):
            at_risk = (
                isinstance(part, sp.Expr) and part.free_symbols - {z} and (part.is_Add or not part.has(z))
            )
            if at_risk and 0 in self._sign(part.xreplace(near)):
                raise Unsupported("the parameters of a limit must be declared positive, and not cancel")
        return _closed_form(sp.Limit(body, z, point, direction), z)

    def _differentiate(self, expr: sp.Expr, variables: list[sp.Expr], scope: Scope) -> sp.Expr:
        """Nudge the variable by h wherever it occurs, so a[k] becomes a[k] + h δ_kj, and take d/dh at 0."""
        if not variables:
            return self(expr, scope)
        *earlier, variable = variables
        family, args = split(variable)
        if not isinstance(variable, NAMED) or variable in self.claim.sizes | self.claim.indices:
            raise Unsupported(f"cannot differentiate with respect to {variable}")
        h = Nudge("h", real=True)
        if args:
            nudged = [*scope.get(family, ()), ([self(arg, scope) for arg in args], h)]
        else:
            nudged = self(variable, scope) + h
        inner = self._differentiate(expr, earlier, scope | {family: nudged})
        if any(kink.has(h) for kink in inner.atoms(*NOT_SMOOTH)):
            raise Unsupported(f"{expr} is not smooth in {variable}")
        factors = [p.args[0].xreplace({h: sp.S.Zero}) for p in inner.atoms(Multiplied) if p.has(h)]
        may_force_zero = any(c.relation in ("==", "in") for c in self.claim.constraints)
        if may_force_zero and any(0 in self._sign(f) for f in factors):  # the product rule divides by each
            raise Unsupported("the factors of a differentiated product must be visibly non-zero")
        return inner.diff(h).xreplace({h: sp.S.Zero})


class Nudge(sp.Dummy):
    """The small change in a variable from which a derivative is read."""


def _coincide(a: sp.Expr, b: sp.Expr) -> sp.Expr:
    if a != b and not (a.is_integer and b.is_integer):
        raise Unsupported("a derivative with respect to f(x) needs f to be evaluated at x alone")
    return sp.KroneckerDelta(a, b)


def _closed_form(operation: sp.Expr, variable: sp.Symbol) -> sp.Expr:
    """Have sympy evaluate an integral, limit or series, hiding what it would misread."""
    hidden = sp.ordered(operation.args[0].atoms(Unknown, Binder))
    masks = {part: sp.Dummy(**_facts(part)) for part in hidden}
    if not any(part.has(variable) for part in masks):
        try:
            value = operation.xreplace(masks).doit()
        except ValueError as reason:  # the two sides of a limit differ
            raise Unsupported(str(reason)) from None
        if not value.has(sp.Integral, sp.Limit, sp.Sum, sp.AccumBounds, sp.oo, -sp.oo):
            return value.xreplace({mask: part for part, mask in masks.items()})
    raise Unsupported(f"no closed form was found for the {type(operation).__name__}")


def _facts(part: sp.Expr) -> dict[str, bool]:
    return {fact: True for fact in ("real", "positive") if getattr(part, f"is_{fact}")}
