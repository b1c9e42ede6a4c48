"""Which variables a step moves, and which an earlier result needs to stay where they are.

Derivatives, integrals, averages, limits and substitutions all look at other values of a variable. What was
shown at one point says nothing there.
"""

from collections.abc import Iterable, Iterator

import sympy as sp
from sympy.matrices.expressions.matexpr import MatrixElement

from .notation import Expectation, Renamed
from .parts import REPEATED, bound_by, declared, declared_relation, families, parts_in, split
from .records import Definition, Lemma, reach


def movements(expr: sp.Basic, definitions: Iterable[Definition]) -> Iterator[tuple[sp.Basic, sp.Basic]]:
    """Yield each operator in expr or in the definitions that it uses, with each family that it moves."""
    definitions = list(definitions)
    reached = reach(families(expr), definitions)
    whole = sp.Tuple(expr, *(d.meaning for d in definitions if d.family in reached))
    for operator in parts_in(whole, sp.Derivative, *REPEATED, sp.Subs, sp.Limit, Expectation, Renamed):
        yield from ((operator, family) for family in moved_by(operator))


def moved_by(operator: sp.Basic) -> list[sp.Basic]:
    """Return the families that one operator moves. An Idx is left out, since no definition can hide one."""
    if isinstance(operator, Renamed):
        return [operator.args[1]]
    if isinstance(operator, sp.Derivative):
        variables = [v.parent if isinstance(v, MatrixElement) else v for v, _ in operator.variable_count]
    else:
        variables = [v for v in bound_by(operator) if not isinstance(v, sp.Idx)]
    return [split(variable)[0] for variable in variables]


def constrained_by(lemma: Lemma) -> set[sp.Basic]:
    """Return the families that an earlier result needed something of."""
    grounds = lemma.grounds
    signed = [d.as_equation() for d in grounds.definitions if declared_relation(d.family)]
    needs = (*grounds.hypotheses, *grounds.conditions, *signed)
    return reach({family for need in needs for family in need.free}, grounds.definitions)


def pinned_by(lemma: Lemma, definitions: Iterable[Definition]) -> set[sp.Basic]:
    """Return what must not move: constrained families, sizes, and names taken for their meanings."""
    grounds = lemma.grounds
    named = {definition.family for definition in grounds.definitions}
    return reach(constrained_by(lemma), definitions) | named | {v.symbol for v in grounds.variables}


def survives_movement(result: Definition, step: sp.Basic, definitions: list[Definition]) -> bool:
    """Say whether an earlier result, read as a definition, holds wherever a step moves its variables to."""
    assert isinstance(result.source, Lemma)
    pinned = pinned_by(result.source, definitions)
    involved = reach({result.family, *result.free}, definitions) | pinned
    parameters = {variable.symbol for d in definitions for variable in d.every if variable.kind == "real"}
    moves = [*movements(step, [*definitions, result]), *((None, symbol) for symbol in parameters)]
    for operator, family in moves:
        is_nudged = isinstance(operator, sp.Derivative) and declared_relation(family) in (">", "<", "!=")
        stays_as_declared = is_nudged or operator is None or declared(family).keys() == {"real"}
        if family in pinned or (family in involved and not stays_as_declared):
            return False
    return True
