"""Say whether a relation holds on an instance, and whether that is certain."""

from collections.abc import Iterator
from dataclasses import dataclass
from enum import Enum
from math import inf

import sympy as sp
from sympy.core.function import AppliedUndef

from ..language.parts import declared_relation, families
from ..language.records import Hypothesis, Variable
from ..language.relations import NOT_REAL, RELATIONS
from .duals import magnitude
from .enclosures import Number, Unsuitable, between, is_negligible, signs
from .instance import Instance
from .writing_out import Key, Scope, Value, entries


class Truth(Enum):
    HOLDS = "holds"
    SEEMS_TO_HOLD = "holds as far as rounding or an estimate can tell"
    SEEMS_TO_FAIL = "fails by an estimate"
    FAILS = "fails"

    @property
    def holds(self) -> bool:
        return self in (Truth.HOLDS, Truth.SEEMS_TO_HOLD)


def worst(truths: list[Truth]) -> Truth:
    return max(truths, key=list(Truth).index, default=Truth.HOLDS)


def compare(lhs: Value, relation: str, rhs: Value) -> Truth:
    """Matrices are compared entry by entry, and differ if some entry does."""
    truths = [_compare(a, "==" if relation == "!=" else relation, b) for a, b in pairs(lhs, rhs)]
    if relation != "!=":
        return worst(truths)
    if (equal := worst(truths)) is Truth.SEEMS_TO_HOLD:
        raise Unsuitable
    return {Truth.HOLDS: Truth.FAILS, Truth.FAILS: Truth.HOLDS}.get(equal, Truth.SEEMS_TO_HOLD)


def pairs(lhs: Value, rhs: Value) -> list[tuple[Number, Number]]:
    left, right = entries(lhs), entries(rhs)
    count = max(len(left), len(right))
    return list(zip(left * (count // len(left)), right * (count // len(right)), strict=True))


def _compare(lhs: Number, relation: str, rhs: Number) -> Truth:
    if any(isinstance(side, float) and not abs(side) < inf for side in (lhs, rhs)):
        raise Unsuitable
    gap, allowed = lhs - rhs, RELATIONS[relation]
    if isinstance(gap, float):
        if not is_negligible(gap, 1 + magnitude(lhs) + magnitude(rhs)):
            return Truth.SEEMS_TO_HOLD if signs(gap) <= allowed else Truth.SEEMS_TO_FAIL
    elif signs(gap) <= allowed:
        return Truth.HOLDS
    elif not signs(gap) & allowed:
        return Truth.FAILS
    elif signs(gap) - {NOT_REAL} <= allowed:
        return Truth.SEEMS_TO_HOLD
    elif not is_negligible(gap):
        raise Unsuitable
    if 0 not in allowed:
        raise Unsuitable  # a strict inequality must not fail merely because its sides are close
    return Truth.SEEMS_TO_HOLD


@dataclass(eq=False)
class Case:
    """A hypothesis, for one value of each variable that means "for all"."""

    hypothesis: Hypothesis
    values: list[tuple[Variable, Value]]

    def scope(self, instance: Instance) -> Scope:
        scope = Scope()
        for variable, value in self.values:
            if variable.kind == "random":
                scope = instance.with_outcome(
                    variable.symbol, instance.outcomes(variable.symbol)[value], scope
                )
            else:
                scope = scope.binding({variable.symbol: value})
        return scope

    def is_exempt(self, instance: Instance) -> bool:
        pair = [instance(index, self.scope(instance)) for index in self.hypothesis.unless_equal]
        return bool(pair) and pair[0] == pair[1]

    def gaps(self, instance: Instance) -> list[Number]:
        h, scope = self.hypothesis, self.scope(instance)
        return [a - b for a, b in pairs(instance(h.lhs, scope), instance(h.rhs, scope))]

    def truth(self, instance: Instance) -> Truth:
        """A hypothesis without a value does not hold."""
        try:
            return self._truth(instance)
        except (Unsuitable, ZeroDivisionError):
            return Truth.FAILS

    def _truth(self, instance: Instance) -> Truth:
        h, scope = self.hypothesis, self.scope(instance)
        if self.is_exempt(instance):
            return Truth.HOLDS
        lhs = instance(h.lhs, scope)
        if h.relation == "in":
            return min((compare(lhs, "==", instance(value, scope)) for value in h.rhs), key=list(Truth).index)
        if h.relation == "invertible":
            return compare(instance.determinant(lhs), "!=", 0)
        if h.relation == "positive definite":  # by Sylvester's criterion; symmetry is a hypothesis of its own
            corners = [[row[:n] for row in lhs[:n]] for n in range(1, len(lhs) + 1)]
            return worst([compare(instance.determinant(corner), ">", 0) for corner in corners])
        if h.relation in ("defined", "interchangeable"):
            return Truth.HOLDS
        return (
            compare(lhs, "!=", 0)
            if h.relation == "raised to"
            else compare(lhs, h.relation, instance(h.rhs, scope))
        )


def cases(h: Hypothesis, instance: Instance, points: list[Key]) -> Iterator[Case]:
    """Yield the cases of a hypothesis. An endless variable takes the arguments among ``points``."""

    def extended(case: Case) -> Iterator[Case]:
        if len(case.values) == len(h.every):
            yield case
            return
        variable = h.every[len(case.values)]
        for value in _values_of(variable, case, instance, points):
            yield from extended(Case(h, [*case.values, (variable, value)]))

    return extended(Case(h, []))


def is_endless(variable: Variable) -> bool:
    return variable.kind == "real" or (
        variable.kind == "index" and (not variable.limits or variable.upper is sp.oo)
    )


def _values_of(variable: Variable, case: Case, instance: Instance, points: list[Key]) -> list:
    h = case.hypothesis
    if variable.kind == "random":
        return list(range(instance.plan.outcomes))
    if not is_endless(variable):
        return list(instance.span(variable.limits, case.scope(instance)))
    if variable.limits:  # a condition inside an integral or a series
        lower, upper = (instance(end, case.scope(instance)) for end in variable.limits)
        if variable.kind == "index":
            return [lower, lower + 1, lower + 2]
        inside = (lower + upper) / 2 if magnitude(lower) + magnitude(upper) < inf else None
        return [
            inside
            if inside is not None
            else next((x for x in (lower + 1, upper - 1) if magnitude(x) < inf), 0)
        ]
    if is_about_slopes(h):
        relation = declared_relation(variable.symbol) or ""
        return [between(0 if ">" in relation else -inf, 0 if "<" in relation else inf)]
    mentioned = instance.claim.reach(h.lhs, h.rhs)
    found = [arg for family, args in points if getattr(family, "family", family) in mentioned for arg in args]
    is_whole = variable.kind == "index"
    found = [
        x for x in found if instance.admits((variable.symbol, ()), x) and (not is_whole or isinstance(x, int))
    ]
    return list(dict.fromkeys(found)) or [1]


def is_about_slopes(h: Hypothesis) -> bool:
    """A hypothesis such as f'' ≥ 0 everywhere cannot be imposed point by point."""
    everywhere = {variable.symbol for variable in h.every if variable.kind == "real" and not variable.limits}
    return any(everywhere & set(d.variables) for d in sp.Tuple(h.lhs, h.rhs).atoms(sp.Derivative))


def cases_suffice(h: Hypothesis, instance: Instance) -> bool:
    """Say whether values that satisfy the cases can be extended to satisfy the whole hypothesis.

    With endless values, they can if it speaks of each point alone: the other points copy one that was tried.
    """
    endless = {variable.symbol for variable in h.every if is_endless(variable)}
    if not endless or is_about_slopes(h):
        return not (endless and any(map(declared_relation, instance.parabolas)))
    both = sp.Tuple(h.lhs, h.rhs, *h.unless_equal)
    calls = [part for part in both.atoms(sp.Indexed, AppliedUndef) if endless & families(part)]
    arguments = {part.args[1:] if isinstance(part, sp.Indexed) else part.args for part in calls}
    is_plain = len(arguments) == 1 and all(
        arg.is_Symbol or isinstance(arg, sp.Idx) for arg in arguments.pop()
    )
    rest = both.xreplace({call: sp.Dummy() for call in calls})
    hidden = instance.claim.reach(both) & (instance.definitions.keys() | instance.parabolas)
    return (
        len(endless) == 1
        and is_plain
        and not hidden
        and not endless & families(rest)
        and not both.has(sp.Derivative)
    )
