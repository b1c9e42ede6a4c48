"""A relation that holds up to a constant is an equation between two values of the variables."""

from dataclasses import replace

import sympy as sp

from .notation import Group, Renamed, common_shape
from .parts import primed, split
from .records import Hypothesis
from .relations import UP_TO_A_CONSTANT


def as_checked(lhs: sp.Expr, relation: str, rhs: sp.Expr, wrt: tuple) -> tuple[sp.Expr, str, sp.Expr]:
    """Return the plain relation that a step stands for."""
    if relation not in UP_TO_A_CONSTANT:
        if wrt:
            raise ValueError('wrt goes with the relations "propto" and "+const"')
        return lhs, relation, rhs
    if common_shape(lhs, rhs) not in ((), (1, 1)):
        if relation == "+const" or wrt or common_shape(lhs, rhs)[1] != 1:
            raise ValueError('between vectors, "propto" means parallel and takes no wrt')
        return Group(lhs) * Group(rhs).T, "==", Group(rhs) * Group(lhs).T
    if not wrt or any(isinstance(split(variable)[0], sp.FunctionClass) for variable in wrt):
        raise ValueError(f'"{relation}" needs wrt=, the variables on which the constant does not depend')
    constant = Group(lhs) / Group(rhs) if relation == "propto" else Group(lhs, -rhs)
    return constant, "==", _elsewhere(constant, wrt)


def at_other_values(h: Hypothesis, wrt: tuple) -> Hypothesis:
    """Return a hypothesis as it reads for the second values."""
    rhs = h.rhs if h.rhs == 0 or h.relation == "in" else _elsewhere(h.rhs, wrt)
    return replace(h, lhs=_elsewhere(h.lhs, wrt), rhs=rhs)


def _elsewhere(expr: sp.Expr, wrt: tuple) -> sp.Expr:
    for family, _ in map(split, wrt):
        expr = Renamed(expr, family, primed(family))
    return expr
