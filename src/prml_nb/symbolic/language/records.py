"""The records in which a step's hypotheses, definitions and conditions are kept, each with its scope."""

from collections.abc import Iterable, Mapping
from dataclasses import dataclass, field
from functools import cached_property

import sympy as sp

from .parts import families, split, substitute


@dataclass(frozen=True)
class Variable:
    """A symbol and the values that it takes.

    A "size" is whole and at least ``lower``. An "index" is whole, and between its limits if it has any. A
    "real" lies strictly between its limits, or else has the sign that it was declared with. A "random"
    variable takes the values that its distribution can give.
    """

    symbol: sp.Basic
    kind: str
    lower: sp.Expr = None
    upper: sp.Expr = None

    @property
    def limits(self) -> tuple[sp.Expr, ...]:
        return () if self.upper is None else (self.lower, self.upper)


@dataclass(frozen=True)
class Statement:
    """A formula as its author gave it, with its standing: "given", "defined", "assumed" or "shown"."""

    formula: sp.Basic
    status: str
    reason: str = ""
    tag: str = ""

    @property
    def lhs(self) -> sp.Expr:
        return self.formula.lhs

    @property
    def rhs(self) -> sp.Expr:
        return self.formula.rhs


@dataclass(frozen=True)
class Hypothesis:
    """``lhs relation rhs`` for all values of ``every``, except where the pair ``unless_equal`` coincides.

    Besides the usual relations there are "in", where rhs is a finite set, and these properties of lhs:
    "invertible", "positive definite", "defined", and "interchangeable" for a derivative of an integral.
    "raised to" says that lhs is not zero, which is not needed if the exponent rhs is never negative.
    A condition that a step needs in order to make sense has no source.
    """

    source: Statement | None
    lhs: sp.Expr
    relation: str
    rhs: sp.Basic = sp.S.Zero
    every: tuple[Variable, ...] = ()
    unless_equal: tuple[sp.Expr, ...] = ()

    @cached_property
    def free(self) -> frozenset[sp.Basic]:
        """The families that it speaks of, without those that mean "for all"."""
        limits = [limit for variable in self.every for limit in variable.limits]
        mentioned = families(self.lhs, self.rhs, *self.unless_equal, *limits)
        return frozenset(mentioned - {split(variable.symbol)[0] for variable in self.every})


@dataclass(frozen=True)
class Definition:
    """``name`` stands for ``meaning``, for all values of the name's arguments."""

    source: Statement
    name: sp.Expr
    meaning: sp.Expr
    every: tuple[Variable, ...] = ()

    @property
    def family(self) -> sp.Basic:
        return split(self.name)[0]

    @cached_property
    def free(self) -> frozenset[sp.Basic]:
        """The families that its meaning mentions, without its parameters."""
        return self.as_equation().free - {self.family}

    def as_equation(self) -> Hypothesis:
        return Hypothesis(self.source, self.name, "==", self.meaning, self.every)

    def agrees_with(self, other: "Definition") -> bool:
        """Say whether two definitions of one family differ at most in the names of their parameters."""
        if len(self.every) != len(other.every):
            return False
        renaming = {theirs.symbol: ours.symbol for ours, theirs in zip(self.every, other.every, strict=True)}
        return self.meaning == substitute(other.meaning, renaming)


def reach(start: Iterable[sp.Basic], definitions: Iterable[Definition]) -> set[sp.Basic]:
    """Return these families, and all that they depend on through the definitions."""
    found, waiting = set(start), list(definitions)
    while ready := [definition for definition in waiting if definition.family in found]:
        waiting = [definition for definition in waiting if definition.family not in found]
        found.update(*(definition.free for definition in ready))
    return found


@dataclass(frozen=True)
class Dependence:
    """While ``variable`` was differentiated or integrated, ``family`` had this definition, or was fixed."""

    family: sp.Basic
    variable: sp.Basic
    definition: Definition | None


@dataclass(frozen=True)
class Grounds:
    """Everything that a result needs. Whoever cites the result needs it all too."""

    hypotheses: tuple[Hypothesis, ...] = ()  # given or assumed
    assumed_steps: tuple[Hypothesis, ...] = ()
    definitions: tuple[Definition, ...] = ()
    conditions: tuple[Hypothesis, ...] = ()
    variables: tuple[Variable, ...] = ()  # the sizes and indices that are free
    dependences: tuple[Dependence, ...] = ()

    @property
    def names(self) -> tuple[Definition, ...]:
        """What ``define`` made."""
        return tuple(definition for definition in self.definitions if definition.source.status == "defined")

    @property
    def needs(self) -> tuple[Hypothesis, ...]:
        """What it is conditional on: equations that acted as definitions, hypotheses and conditions."""
        equations = [d.as_equation() for d in self.definitions if d.source.status != "defined"]
        return (*equations, *self.hypotheses, *self.conditions)

    @staticmethod
    def of_all(parts: Iterable["Grounds"]) -> "Grounds":
        """Unite the grounds of several results. Raise if a name has two meanings among them."""
        columns = zip(*(vars(part).values() for part in parts), strict=True)
        united = Grounds(
            *(tuple(dict.fromkeys(item for items in column for item in items)) for column in columns)
        )
        united._refuse_two_definitions()
        united._refuse_two_dependences()
        return united

    def _refuse_two_definitions(self) -> None:
        first: dict[sp.Basic, Definition] = {}
        for definition in self.names:
            other = first.setdefault(definition.family, definition)
            if other != definition and not other.agrees_with(definition):
                raise _two_meanings(other, definition)

    def _refuse_two_dependences(self) -> None:
        """A derivative or an integral means something else once a name under it does."""
        first: dict[tuple[sp.Basic, sp.Basic], Definition] = {}
        for use in self.dependences:
            if use.definition is None:
                for definition in (d for d in self.definitions if d.family == use.family):
                    if use.variable in reach(definition.free, self.definitions):
                        raise ValueError(
                            f"{use.family} is held fixed while {use.variable} varies in one step, but is "
                            f"{definition.meaning} in another; pass that to both, or use two names"
                        )
            elif use.definition.source.status != "shown":  # what was shown agrees with the definition
                other = first.setdefault((use.family, use.variable), use.definition)
                if other != use.definition and not other.agrees_with(use.definition):
                    raise _two_meanings(other, use.definition)


def _two_meanings(first: Definition, second: Definition) -> ValueError:
    return ValueError(f"{first.name} has two meanings, {first.meaning} and {second.meaning}; rename one")


@dataclass(frozen=True, eq=False)
class Lemma(Statement):
    """An earlier result, which holds for all values of ``every`` on its grounds. The kernel makes it."""

    every: tuple[Variable, ...] = ()
    grounds: Grounds = field(default_factory=Grounds)

    __eq__, __hash__ = object.__eq__, object.__hash__  # one formula can be shown on different grounds


@dataclass(frozen=True)
class CounterExample:
    """Values that satisfy a step's hypotheses, and what its two sides come to."""

    values: Mapping[sp.Basic, sp.Expr]
    lhs: sp.Expr
    rhs: sp.Expr
    negative: tuple[sp.Expr, ...] = ()  # what stood under a logarithm or a root, and was negative
