"""What the checker concluded about a step, and the errors that ``prove`` raises."""

from dataclasses import dataclass, field

import sympy as sp

from .claims import Claim, Statement
from .instances import Outcome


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
    """The outcome of checking one step. It displays itself, and is true only if the step was proved.

    Attributes
    ----------
    status
        ``"proved"``, ``"refuted"`` or ``"undecided"``; or ``"assumed"`` or ``"defined"`` if a hypothesis or a
        definition merely restates the step.
    used
        The hypotheses that the proof used.
    divisors
        The denominators that must not be zero.
    counter_example
        For a refuted step, its ``values``, and what ``lhs`` and ``rhs`` come to.
    note
        For an undecided step, what stood in the way.
    """

    claim: Claim
    status: str
    used: list[Statement] = field(default_factory=list)
    divisors: list[sp.Expr] = field(default_factory=list)
    counter_example: Outcome | None = None
    note: str = ""

    def __bool__(self) -> bool:
        return self.status == "proved"

    def require(self, *also: str) -> "Verdict":
        """Return this verdict if it is a proof, or has a status in ``also``. Otherwise raise."""
        if self or self.status in also:
            return self
        raise Refuted(self) if self.status == "refuted" else Undecided(self)

    def __repr__(self) -> str:
        lhs, rhs = self.claim.typed
        text = f"{self.status}: {lhs} {self.claim.relation} {rhs}"
        if example := self.counter_example:
            values = ", ".join(f"{name} = {value}" for name, value in example.values.items())
            left, right = (
                side if side.is_Rational and abs(side.p) * side.q < 10**20 else side.evalf(10)
                for side in (example.lhs, example.rhs)
            )
            gap = (example.lhs - example.rhs).evalf(4, maxn=200)
            return (
                f"{text}\ncounter-example: {values}\nleft side {left}, right side {right}, difference {gap}"
            )
        return f"{text}\n{self.note}" if self.note else text

    def _repr_html_(self) -> str:
        from .derivation import show

        return show(self)._repr_html_()
