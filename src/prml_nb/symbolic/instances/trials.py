"""Try a step on instances, and make a counter-example as small as it can be."""

from collections.abc import Iterable, Iterator
from contextlib import suppress
from dataclasses import dataclass, replace
from itertools import islice, product
from random import Random

import sympy as sp

from ..language.budget import at_most
from ..language.claims import Claim
from ..language.movement import movements
from ..language.notation import Expectation
from ..language.parts import Unsupported
from ..language.records import Hypothesis
from .comparing import Truth, cases, compare
from .duals import NotLinear
from .enclosures import Unsuitable
from .estimates import OnlyKnownAtPoints
from .instance import SIMPLEST_FIRST, Instance, Plan
from .satisfying import Solver
from .writing_out import Key, Value

# The edges come first, where most faults live: sizes of 1, zeros, and free indices that coincide.
FIRST_PLANS = [
    Plan((0,), outcomes=1, indices=0, simplest=3),
    Plan((2,), outcomes=3, indices=0, simplest=2, seed=1),
    Plan((2, 3), outcomes=4, indices=0b1001, seed=2),
]
LARGE_SIZES = [5, 7, 10, 14, 25, 60, 150]
ATTEMPTS = 4  # at satisfying the hypotheses under one plan
STEPS_FOR_A_GLANCE, STEPS_FOR_ONE, STEPS_FOR_SHRINKING = 15_000, 50_000, 20_000
NO_INSTANCE = (Unsuitable, NotLinear, OnlyKnownAtPoints, ZeroDivisionError, OverflowError)


def further_plans() -> Iterator[Plan]:
    shapes = [
        (1, 2),
        (2, 1),
        (2,),
        (3, 2),
        (1,),
        (3,),
        (1, 1, 2),
        (2, 1, 1),
        (2, 3, 1),
        (4, 2, 3),
        (0, 2),
        (1, 3, 2),
    ]
    for seed, (simplest, sizes) in enumerate(product((0, 3, 0, 5, 0, 9, 0, 0), shapes), len(FIRST_PLANS)):
        digits = Random(seed).getrandbits(32)
        yield Plan(sizes, 2 + seed % 4, digits, simplest, wild=seed > 14 and seed % 3 > 0, seed=seed)
        if seed % 6 == 5 and seed // 6 < len(LARGE_SIZES):
            yield Plan((LARGE_SIZES[seed // 6],), 3, digits, seed=seed)


@dataclass
class Trial:
    """How a step fared on one instance that satisfies its hypotheses."""

    solver: Solver
    truth: Truth
    is_certain: bool  # that the hypotheses hold, and not only as far as could be told
    sides: tuple[Value, Value]
    reads: list[Key]  # by the two sides
    negative: tuple

    @classmethod
    def of(cls, solver: Solver) -> "Trial":
        instance = solver.instance
        instance.reads, instance.negative = {}, []
        sides = solver.sides()
        reads, negative = list(instance.reads), tuple(dict.fromkeys(instance.negative))
        truth = compare(sides[0], instance.claim.relation, sides[1])
        return cls(solver, truth, solver.confirm(reads), sides, reads, negative)

    @property
    def breaks_the_step(self) -> bool:
        return self.is_certain and not self.truth.holds

    def meets(self, conditions: tuple[Hypothesis, ...]) -> bool:
        instance = self.solver.instance
        with suppress(*NO_INSTANCE, Unsupported):
            return all(
                case.truth(instance).holds for h in conditions for case in cases(h, instance, self.reads)
            )
        return False


class Trials:
    """The instances tried so far. ``obstacle`` is why one could not be tried, if not by chance."""

    def __init__(self, claim: Claim) -> None:
        self.claim = claim
        inherited = [*claim.inherited.hypotheses, *claim.inherited.assumed_steps, *claim.inherited.conditions]
        for earlier in claim.inherited.definitions:  # one that another equation has displaced must still hold
            present = claim.definitions.get(earlier.family)
            if present != earlier and not (present and present.source.status == "shown"):
                inherited += [] if present and present.agrees_with(earlier) else [earlier.as_equation()]
        # An earlier result follows from its grounds, and an instance checks a defined name's sign as it goes.
        own = [h for h in claim.hypotheses if h.source is None or h.source.status in ("given", "assumed")]
        signs = [
            h
            for h in claim.hypotheses
            if h.source and h.source.status == "defined" and all(v.limits for v in h.every)
        ]
        self.hypotheses = list(dict.fromkeys([*own, *inherited, *signs]))
        moves = movements(claim.sides, claim.definitions.values())
        integrated = {x for operator, x in moves if isinstance(operator, (sp.Integral, Expectation))}
        self.is_ambiguous = any(integrated & h.free for h in own)  # said of one x, but perhaps meant for all
        self.tried: list[Trial] = []
        self.obstacle = ""
        self._plans = further_plans()

    def run(self, plan: Plan, attempts: int = ATTEMPTS) -> Trial | None:
        with at_most(STEPS_FOR_ONE):
            for attempt in range(attempts):
                try:
                    instance = Instance(
                        self.claim, self.hypotheses, replace(plan, seed=plan.seed + 101 * attempt)
                    )
                    (solver := Solver(instance, self.hypotheses, not self.is_ambiguous)).satisfy()
                    return Trial.of(solver)
                except NO_INSTANCE:
                    plan = replace(plan, simplest=plan.simplest and plan.simplest + 1)
                except Unsupported as reason:
                    self.obstacle = str(reason)
        return None

    def first(self) -> None:
        """Try the edges, and one instance with no pattern, until one fails."""
        for plan in FIRST_PLANS:
            with at_most(STEPS_FOR_A_GLANCE):
                if trial := self.run(plan, attempts=2):
                    self.tried.append(trial)
                    if not trial.truth.holds:
                        return
        if self.claim.relation != "==":  # a false inequality holds on many instances
            self._glance(islice(self._plans, 12))

    def with_zeros(self) -> None:
        """Try more instances that are full of zeros."""
        self._glance(Plan((1 + seed % 2,), 2, seed // 2, simplest=2, seed=seed) for seed in range(16))

    def _glance(self, plans: Iterable[Plan]) -> None:
        with at_most(STEPS_FOR_A_GLANCE // 8):
            for trial in filter(None, (self.run(plan, attempts=1) for plan in plans)):
                self.tried.append(trial)
                if not trial.truth.holds:
                    return

    def more(self) -> Iterator[Trial]:
        """Yield further instances, and keep them."""
        for plan in self._plans:
            if trial := self.run(plan):
                self.tried.append(trial)
                yield trial

    def smallest(self, found: Trial) -> Trial:
        """Return a failure with the least sizes, then the simplest values, that can be found quickly."""
        with at_most(STEPS_FOR_SHRINKING):
            for plan in self._smaller_plans(found):
                trial = self.run(plan, attempts=2 if self.hypotheses else 1)
                if trial and _is_as_good(trial, found):
                    found = trial
                    break
        with at_most(STEPS_FOR_SHRINKING):
            for key in found.reads:
                found = _simpler_at(key, found)
        return found

    def _smaller_plans(self, found: Trial) -> Iterator[Plan]:
        instance = found.solver.instance
        is_random = any(getattr(family, "kind", "") == "outcome" for family, _ in found.reads)
        least = [int(self.claim.variables[size].lower) for size in instance.sizes[:5]] or [1]
        most = [instance.values.get((size, ()), 1) for size in instance.sizes[:5]] or [1]
        options = [range(low, max(low, min(high, 12)) + 1) for low, high in zip(least, most, strict=True)]
        options.append(range(1, instance.plan.outcomes + 1 if is_random else 2))
        has_indices = any(family in self.claim.of_kind("index") for family, _ in found.reads)
        for *shape, outcomes in sorted(product(*options), key=sum):
            index_choices = range(min(max(*shape, 2) ** 2, 4) if has_indices else 1)
            for seed, simplest in enumerate((1, 2, 2, 3, 4, 5, 0)):
                yield from (
                    Plan(tuple(shape), outcomes, n, simplest, seed=seed + 7 * n) for n in index_choices
                )


def _is_as_good(trial: Trial, found: Trial) -> bool:
    """A smaller failure must be as certain, and must not need complex numbers unless the other did."""
    is_as_certain = trial.truth is Truth.FAILS or found.truth is Truth.SEEMS_TO_FAIL
    return trial.breaks_the_step and is_as_certain and (bool(found.negative) or not trial.negative)


def _simpler_at(key: Key, found: Trial) -> Trial:
    instance = found.solver.instance
    if key in found.solver.fixed:
        return found
    before = instance.values[key]
    for value in SIMPLEST_FIRST:
        if value == before:
            break
        if instance.admits(key, value):
            instance.values[key] = value
            try:
                with suppress(*NO_INSTANCE, Unsupported):
                    if _is_as_good(trial := Trial.of(found.solver), found):
                        before = value
                        return trial
            finally:
                instance.values[key] = before
    return found
