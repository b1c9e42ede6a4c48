"""What the checker concluded about a step, and the errors that ``prove`` raises."""

from collections.abc import Iterable
from dataclasses import dataclass, field
from weakref import WeakValueDictionary

import sympy as sp

from .decide import Decision
from .display.html import Row, render
from .language.records import CounterExample, Definition, Statement

displayed: WeakValueDictionary[int, Statement] = WeakValueDictionary()  # definitions that the page has shown


class ProofError(Exception):
    """A step was not proved. ``verdict`` says why."""

    def __init__(self, verdict: "Verdict") -> None:
        super().__init__(repr(verdict))
        self.verdict = verdict


class Refuted(ProofError):
    """A step is false. The message gives the numbers of a counter-example."""


class Undecided(ProofError):
    """The checker found neither a proof nor a counter-example."""


@dataclass(frozen=True, repr=False)
class Verdict:
    """The outcome of checking one step. It displays itself, and is true only if the step was proved."""

    decision: Decision = field(repr=False)

    @property
    def status(self) -> str:
        """``"proved"``, ``"refuted"`` or ``"undecided"``.

        It is ``"assumed"`` or ``"defined"`` if a hypothesis or a definition merely restates the step, and
        ``"approximate"`` for a line marked ≃, which is not checked.
        """
        return self.decision.status

    @property
    def used(self) -> list[Statement]:
        """The hypotheses and definitions that the proof used."""
        return self.decision.used

    @property
    def divisors(self) -> list[sp.Expr]:
        """The denominators that must not be zero."""
        conditions = self.decision.theorem.grounds.conditions if self.decision.theorem else ()
        return [condition.lhs for condition in conditions if condition.relation in ("!=", "raised to")]

    @property
    def counter_example(self) -> CounterExample | None:
        """For a refuted step, its ``values``, and what ``lhs`` and ``rhs`` come to."""
        return self.decision.counter_example

    @property
    def note(self) -> str:
        """For an undecided step, what stood in the way, and on how many instances it held."""
        return self.decision.note

    def __bool__(self) -> bool:
        return self.status == "proved"

    def require(self, *also: str) -> "Verdict":
        """Return this verdict if it is a proof, or has a status in ``also``. Otherwise raise."""
        if self or self.status in also:
            return self
        raise Refuted(self) if self.status == "refuted" else Undecided(self)

    def __repr__(self) -> str:
        lines = ["{}: {} {} {}".format(self.status, *self.decision.claim.typed)]
        if example := self.counter_example:
            values = ", ".join(f"{name} = {_short(value)}" for name, value in example.values.items())
            lines += [
                f"counter-example: {values}",
                f"left side {_short(example.lhs)}, right side {_short(example.rhs)}",
            ]
        if self.decision.remedy:
            lines.append(
                f"it is proved given {', '.join(f'{subject} > 0' for subject in self.decision.remedy)}"
            )
        return "\n".join([*lines, *filter(None, [self.note])])

    def _repr_html_(self) -> str:
        return render([row_of(self.decision, in_full=True)], boxed=False)


def _short(value: sp.Basic) -> object:
    if value.is_Matrix:
        return [list(map(_short, row)) for row in value.tolist()]
    is_long = value.is_number and not (value.is_Rational and abs(value.p) * value.q < 10**20)
    return value.evalf(10) if is_long else value


def row_of(decision: Decision, in_full: bool = False, **layout: object) -> Row:
    """Return a step's row. ``in_full`` names what the cited results rest on, in place of those results."""
    claim, theorem = decision.claim, decision.theorem
    grounds = theorem.grounds if theorem else claim.as_grounds()
    said = [
        *(d.as_equation() for d in claim.definitions.values()),
        *claim.hypotheses,
        *claim.inherited.hypotheses,
    ]
    needs = [h for h in said if h.source in decision.used and h.source.status != "defined"]
    own_conditions = [c for c in grounds.conditions if c not in claim.inherited.conditions]
    uses = [
        d for d in claim.definitions.values() if d.source in decision.used and d.source.status == "defined"
    ]
    if in_full:
        needs, own_conditions, uses = [*needs, *grounds.needs], [], list(grounds.names)
    return Row(
        *claim.typed,
        decision.status,
        wrt=claim.wrt,
        needs=(*needs, *own_conditions),
        uses=tuple(uses),
        unseen=unseen(uses),
        grounds=grounds,
        rests_on_assumption=bool(theorem and theorem.assumptions),
        example=decision.counter_example,
        remedy=decision.remedy,
        note=decision.note,
        **layout,  # type: ignore[arg-type]
    )


def unseen(definitions: Iterable[Definition]) -> tuple[Definition, ...]:
    return tuple(definition for definition in definitions if id(definition.source) not in displayed)
