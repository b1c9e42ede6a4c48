"""Settle which variables of each hypothesis mean "for all"."""

from dataclasses import replace

import sympy as sp
from sympy.core.function import AppliedUndef

from .movement import movements, pinned_by
from .notation import Expectation, shape
from .parts import families, free_parts, split
from .records import Definition, Hypothesis, Lemma, Variable, reach


class Quantifiers:
    """The scope that a step gives its hypotheses.

    Attributes
    ----------
    integrated
        The variables that the step averages or integrates over, and does not also leave free.
    """

    def __init__(self, sides: sp.Tuple, said: list[Hypothesis], variables: dict[sp.Basic, Variable]) -> None:
        self.sides, self.variables = sides, variables
        indices = {symbol for symbol, variable in variables.items() if variable.kind == "index"}
        self.general_indices = indices.difference(*(h.free for h in said if _is_about_indices(h)))
        self.integrated: dict[sp.Basic, Variable] = {}
        names = [
            Definition(h.source, h.lhs, h.rhs) for h in said if h.source and h.source.status == "defined"
        ]
        for operator, x in movements(sides, names):
            if isinstance(operator, sp.Integral) and x not in families(sides):
                self.integrated[x] = Variable(x, "real")
            elif isinstance(operator, Expectation) and x not in families(sides):
                self.integrated.setdefault(x, Variable(operator.args[1], "random"))

    def of(self, h: Hypothesis) -> Hypothesis:
        """Return a hypothesis with ``every`` filled in."""
        if isinstance(h.source, Lemma):
            definitions = h.source.grounds.definitions
            general = (reach(h.free, definitions) & self.integrated.keys()) - pinned_by(h.source, definitions)
            return replace(h, every=h.every + tuple(self.integrated[x] for x in sp.ordered(general)))
        every = [self.variables.get(v.symbol, v) if v.symbol.is_integer else v for v in h.every]
        every += [self.variables[index] for index in sp.ordered(h.free & self.general_indices)]
        arguments = families(*sp.Tuple(h.lhs, h.rhs).atoms(AppliedUndef))
        for x in sp.ordered(h.free & self.integrated.keys()):
            if self.integrated[x].kind == "random" or x in arguments:
                every.append(self.integrated[x])
        if h.relation != "==" and isinstance(h.lhs, sp.Derivative) and isinstance(h.lhs.expr, AppliedUndef):
            x = h.lhs.variable_count[0][0]  # f'' ≥ 0 is about the whole function, unless the step speaks of x
            if x.is_Symbol and x not in families(self.sides, h.rhs):
                every.append(Variable(x, "real"))
        distinct = {variable.symbol: variable for variable in every}.values()
        outermost_first = sorted(distinct, key=lambda variable: len(families(*variable.limits)))
        return replace(h, every=tuple(outermost_first))


def _is_about_indices(h: Hypothesis) -> bool:
    """A hypothesis such as j < K is about one j, and so then are the others that mention j."""
    has_arrays = any(split(part)[1] or shape(part) for part in free_parts(sp.Tuple(h.lhs, h.rhs)))
    return not has_arrays and h.source is not None and h.source.status in ("given", "assumed")
