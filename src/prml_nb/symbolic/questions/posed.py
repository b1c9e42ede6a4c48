"""A question as it was read, and an answer that was read in its terms."""

from dataclasses import dataclass
from functools import cache

import sympy as sp

from ..marking import Item, Judge
from ..reading import Chain, Given, Reading, Step, read
from ..verdicts import Verdict


def holds(verdict: Verdict) -> bool:
    """A step that restates a hypothesis or a definition holds too, since the question grants them."""
    return verdict.status in ("proved", "assumed", "defined")


def chains_in(items: tuple[Item, ...]) -> list[Chain]:
    return [item for item in items if isinstance(item, Chain)]


class Posed:
    """``texts`` are a question's hypotheses, its steps, its unknowns and the names that it allows."""

    def __init__(self, texts: tuple[str, str, str, str]) -> None:
        self.texts = texts
        self.reading = read(*texts)
        given, steps, unknowns, names = self.reading.texts
        self.given = [item for item in given if isinstance(item, Given)]
        self.chains = chains_in(steps)
        self.steps = [step for chain in self.chains for step in chain.steps]
        self.unknowns = [chain.start for chain in chains_in(unknowns)]
        self.names = [chain.start for chain in chains_in(names)]
        self.is_in_order = (tuple(self.given), tuple(self.chains)) == (given, steps)
        self.sides = [side for step in self.steps for side in (step.lhs, step.rhs)]
        # Only the question has conditions. If an answer brought its own, exp(ln x) would pass for |x|.
        self.granted: list[sp.Basic] = [proviso for chain in self.chains for proviso in chain.provisos]
        self.granted += self.reading.conditions([*self.sides, *self.unknowns], self.given)
        self.foreseen = cache(self.answered)  # for the model answer and the slips

    def judge(self, reading: Reading | None = None) -> Judge:
        return Judge(reading or self.reading, self.given, self.granted)

    def answered(self, text: str) -> "Answer":
        return Answer(self, text, read(*self.texts, answer=text))


@dataclass(frozen=True)
class Answer:
    posed: Posed
    text: str
    reading: Reading

    @property
    def items(self) -> tuple[Item, ...]:
        return self.reading.texts[-1]

    @property
    def changes_the_question(self) -> bool:
        """An answer's x_n, say, would turn the question's name x_1 into an entry."""
        return self.reading.texts[:-1] != self.posed.reading.texts

    def equates(self, lhs: sp.Expr, rhs: sp.Expr) -> Step:
        return Step(lhs, "==", rhs, (), self.items[0].place)
