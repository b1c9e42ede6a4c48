"""A step and its hypotheses, with the scope of each settled once for both routes of the checker."""

from collections.abc import Iterator

import sympy as sp
from sympy.core.function import AppliedUndef

from .constants import as_checked, at_other_values
from .definitions import Sorter
from .hypotheses import read, statements
from .movement import constrained_by, movements
from .notation import common_shape
from .parts import declared_relation, families, parts_in, split
from .quantifiers import Quantifiers
from .records import Definition, Dependence, Grounds, Hypothesis, Lemma, Variable, reach
from .relations import APPROXIMATELY, RELATIONS, UP_TO_A_CONSTANT
from .values import exact, refuse_misuse, refuse_namesakes
from .variables import whole_variables


class Claim:
    """``lhs relation rhs`` under hypotheses.

    Attributes
    ----------
    typed
        The two sides and their relation, as the author gave them.
    lhs, relation, rhs
        What is checked. It differs from ``typed`` only for a relation that holds up to a constant.
    definitions
        What is substituted before anything is differentiated, by family.
    hypotheses
        What is applied afterwards: the author's hypotheses, earlier results, and the signs of defined names.
    inherited
        The grounds of the earlier results that are cited.
    """

    def __init__(self, lhs: object, relation: str, rhs: object, given: object = (), wrt: object = ()) -> None:
        self.typed = _side(lhs), _relation(relation), _side(rhs)
        self.wrt = tuple(map(exact, wrt if isinstance(wrt, (list, tuple)) else [wrt]))
        self.lhs, self.relation, self.rhs = as_checked(*self.typed, self.wrt)
        self.shape = common_shape(self.lhs, self.rhs)
        self.given = list(dict.fromkeys(statements(given)))
        self.inherited = Grounds.of_all([Grounds(), *(s.grounds for s in self.given if isinstance(s, Lemma))])

        said = [h for source in self.given for h in read(source)]
        self.sides = sp.Tuple(self.lhs, self.rhs)
        self.whole = sp.Tuple(self.sides, *(sp.Tuple(h.lhs, h.rhs, *h.unless_equal) for h in said))
        refuse_misuse(self.whole)
        refuse_namesakes(self.whole, self.sides)
        self.variables = whole_variables(self.whole)
        for variable in self.inherited.variables:
            self._inherit_variable(variable)

        sorter = Sorter(said, self.whole, Quantifiers(self.sides, said, self.variables), self.inherited)
        self.definitions, self.own = sorter.definitions, sorter.own
        self.hypotheses = sorter.hypotheses + [
            h for d in self.definitions.values() for h in _declared_sign(d)
        ]
        varied = {split(variable)[0] for variable in self.wrt}
        self.hypotheses += [
            at_other_values(h, self.wrt)
            for h in self.hypotheses
            if varied and varied & self.reach(h.lhs, h.rhs)
        ]
        self._refuse_wrong_arguments()
        self.as_grounds()  # refuses a name that has another meaning in an earlier result

    def as_grounds(self) -> Grounds:
        """Return all that the step was given, whether or not a proof needs it."""
        own = Grounds(
            hypotheses=tuple(
                h for h in self.hypotheses if h.source and h.source.status in ("given", "assumed")
            ),
            definitions=tuple(d for d in self.definitions.values() if not isinstance(d.source, Lemma)),
            variables=tuple(
                self.variables[symbol] for symbol in sp.ordered(families(self.sides) & self.variables.keys())
            ),
            dependences=tuple(self.dependences(self.sides)),
        )
        return Grounds.of_all([self.inherited, own])

    def reach(self, *expressions: sp.Basic) -> set[sp.Basic]:
        """Return the families that the expressions mention, directly or through definitions."""
        return reach(families(*expressions), self.definitions.values())

    def of_kind(self, kind: str) -> set[sp.Basic]:
        return {symbol for symbol, variable in self.variables.items() if variable.kind == kind}

    def moving_definitions(self) -> set[sp.Basic]:
        """Return the defined names whose meanings vary under a derivative, an integral or a "for all"."""
        definitions = self.definitions.values()
        moved = {family for _, family in movements(self.whole, definitions)}
        general: list[Definition | Hypothesis] = [*definitions, *self.hypotheses]
        moved |= {split(v.symbol)[0] for item in general for v in item.every if v.kind != "index"}
        return {d.family for d in definitions if moved & reach(d.free, definitions)}

    def dependences(self, *expressions: sp.Basic) -> Iterator[Dependence]:
        """Yield what each name was taken to mean, wherever a variable is differentiated or bound over it."""
        for operator, moved in movements(sp.Tuple(*expressions), self.definitions.values()):
            for family in self.reach(operator.args[0]) - {moved} - self.variables.keys():
                definition = self.definitions.get(family)
                yield Dependence(family, moved, definition)
                if definition and isinstance(definition.source, Lemma):
                    held = constrained_by(definition.source) - self.definitions.keys()
                    yield from (Dependence(name, moved, None) for name in held)

    def _inherit_variable(self, variable: Variable) -> None:
        own = self.variables.get(variable.symbol)
        if own and own.limits and variable.limits and own != variable:
            raise ValueError(
                f"{variable.symbol} has one range here and another in an earlier result; rename it"
            )
        if own is None or variable.limits or variable.kind == "size":
            self.variables[variable.symbol] = variable

    def _refuse_wrong_arguments(self) -> None:
        for call in parts_in(self.whole, sp.Indexed, AppliedUndef):
            family, args = split(call)
            name = self.definitions[family].name if family in self.definitions else call
            if len(args) != (2 if name.is_Matrix else len(split(name)[1])):
                raise ValueError(f"{name} is defined, but {call} has another number of arguments")


def _side(value: object) -> sp.Expr:
    side = exact(value)
    if not isinstance(side, (sp.Expr, sp.MatrixBase)):
        raise TypeError(f"each side must be an expression, not {side}; pass a relation as relation='<='")
    return side


def _relation(relation: str) -> str:
    known = [*RELATIONS, *UP_TO_A_CONSTANT, APPROXIMATELY]
    if relation not in known:
        raise ValueError(f"relation must be one of {', '.join(known)}, not {relation!r}")
    return relation


def _declared_sign(definition: Definition) -> list[Hypothesis]:
    """A defined name that was declared with a sign is a hypothesis about its meaning."""
    relation = declared_relation(definition.family)
    return (
        [Hypothesis(definition.source, definition.name, relation, every=definition.every)] if relation else []
    )
