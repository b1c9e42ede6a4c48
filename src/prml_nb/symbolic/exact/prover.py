"""Learn a step's hypotheses and conditions, bring it to normal form, and search for what is left."""

from collections.abc import Iterable, Sequence
from contextlib import suppress
from dataclasses import dataclass, replace

import sympy as sp

from ..language.budget import at_most, spend
from ..language.claims import Claim
from ..language.conditions import Conditions, conditions_of
from ..language.parts import Unsupported, families
from ..language.records import Definition, Hypothesis, reach
from ..language.relations import NEGATIVE, NONNEGATIVE, RELATIONS, times
from .calculus import INTERCHANGE
from .context import Context
from .goals import Goal
from .learning import gap_of, learn, learn_squares, refresh_signs
from .rules import LAST_RESORT, REDUCTIONS, REWRITES, SPLITS
from .terms import Integrated, complexity
from .translate import Translator

DEEPEST = 4  # reductions, one inside another
STEPS_FOR_SEARCH, STEPS_FOR_TIDYING = 7_000, 1_500


@dataclass(frozen=True)
class Proof:
    """What a proof relied on."""

    hypotheses: tuple[Hypothesis, ...]
    definitions: tuple[Definition, ...]
    conditions: tuple[Hypothesis, ...]


def find_proof(claim: Claim) -> Proof | None:
    """Try the step with what it was given, and then also with the grounds of the results that it cites."""
    names = claim.own | claim.moving_definitions()
    own = {family: d for family, d in claim.definitions.items() if family in names}
    attempts = [Prover(claim, own, claim.hypotheses, REWRITES)]
    if own != claim.definitions or claim.inherited.hypotheses:
        attempts.append(
            Prover(claim, claim.definitions, [*claim.hypotheses, *claim.inherited.hypotheses], REWRITES)
        )
    for prover in attempts:
        if prover.proves(DEEPEST):
            return _leaner(prover).proof()
    if claim.whole.has(sp.Integral, sp.oo) or any(d.meaning.has(sp.Integral, sp.oo) for d in own.values()):
        prover = Prover(claim, own, claim.hypotheses, [*REWRITES, *LAST_RESORT])
        if prover.proves(depth=1):
            return prover.proof()
    return None


def _leaner(prover: "Prover") -> "Prover":
    """An equation may be applied and yet not be needed. See whether a quick proof does without each."""
    for h in prover.hypotheses:
        if h.relation == "==" and h in prover.context.used and not prover.searched:
            fewer = [other for other in prover.hypotheses if other != h and other in prover.context.used]
            rival = Prover(prover.claim, prover.translate.definitions, fewer, prover.context.rewrites)
            with suppress(Unsupported), at_most(STEPS_FOR_TIDYING):
                prover = rival if rival.proves(depth=0) else prover
    return prover


def _is_symmetry(h: Hypothesis) -> bool:
    return any(isinstance(a, sp.Transpose) and a.arg == b for a, b in ((h.lhs, h.rhs), (h.rhs, h.lhs)))


class Prover:
    def __init__(
        self,
        claim: Claim,
        definitions: dict[sp.Basic, Definition],
        hypotheses: list[Hypothesis],
        rewrites: Sequence,
    ) -> None:
        self.claim, self.hypotheses = claim, hypotheses
        self.context = Context(rewrites)
        self.translate = Translator(claim, definitions, self.context)
        self.conditions: list[Hypothesis] = []  # those that had to be taken as given
        self.searched = False
        self._failed: dict[Goal, int] = {}
        self._unconditional: Prover | None = None

    def proves(self, depth: int) -> bool:
        self._learn()
        self.translate.marks_forms = self.claim.relation != "=="
        step = Hypothesis(None, self.claim.lhs, self.claim.relation, self.claim.rhs)
        _, lhs, rhs, relation = gap_of(step, self.translate)
        goal = Goal(lhs - rhs, RELATIONS[relation], self.context)
        if relation in ("<", "<="):
            goal = goal.of(rhs - lhs, times(goal.allowed, NEGATIVE))
        if goal.typed.has(Integrated):
            learn_squares(goal.typed, self.context)
        if self._shows(goal, 0):
            return True
        if not depth:
            return False
        self.searched = True
        with at_most(STEPS_FOR_SEARCH):
            return any(self._shows(goal, limit) for limit in range(1, depth + 1))
        return False

    def proof(self) -> Proof:
        conditions = [
            condition for condition in self.conditions if not self._follows_from_equations(condition)
        ]
        conditions += [Hypothesis(None, sp.S.Zero, "interchangeable")] * (INTERCHANGE in self.context.used)
        hypotheses = tuple(h for h in self.hypotheses if h in self.context.used)
        definitions = self.translate.definitions.values()
        reached = reach(families(self.claim.sides).union(*(h.free for h in hypotheses)), definitions)
        return Proof(hypotheses, tuple(d for d in definitions if d.family in reached), tuple(conditions))

    def _learn(self, with_conditions: bool = True) -> None:
        """Signs come before other equations, because solving one may divide. Symmetry comes first of all."""
        translate = self.translate
        implied = Conditions(self.claim, translate.definitions, cautious=False)

        def learn_all(hypotheses: Iterable[Hypothesis]) -> None:
            for h in sorted(
                hypotheses, key=lambda h: (h.relation != "in", complexity(h.lhs)[1] + h.lhs.count(sp.Sum))
            ):
                for condition in implied.of(sp.Tuple(h.lhs, h.rhs)) if not h.unless_equal else ():
                    learn(replace(condition, every=h.every + condition.every), translate, h)
                learn(h, translate, h)

        symmetries = [h for h in self.hypotheses if h.relation == "==" and _is_symmetry(h)]
        equations = [h for h in self.hypotheses if h.relation == "==" and h not in symmetries]
        learn_all(symmetries)
        learn_all(h for h in self.hypotheses if h.relation != "==")
        for condition in conditions_of(self.claim, translate.definitions) if with_conditions else ():
            if not self._follows(condition):
                self.conditions.append(condition)
                learn(condition, translate, condition)
        learn_all(equations)
        if equations:
            refresh_signs(self.context)

    def _follows(self, condition: Hypothesis) -> bool:
        """Say whether the facts show a condition at once."""
        context, before = self.context, set(self.context.used)
        with suppress(Unsupported):
            _, lhs, rhs, relation = gap_of(condition, self.translate)
            if relation == "defined":
                follows = context.has_value(lhs)
            elif relation == "raised to":
                follows = context.sign(rhs) <= NONNEGATIVE or Goal(lhs, RELATIONS["!="], context).is_visible()
            else:
                follows = self._shows(
                    Goal(lhs - rhs, RELATIONS[relation], context), int(lhs.has(sp.Piecewise))
                )
            if follows:
                return True
        context.used = before
        return False

    def _follows_from_equations(self, condition: Hypothesis) -> bool:
        """Try a condition again, with the equations known and with no condition taken as given."""
        if not any(h.relation == "==" and h in self.context.used for h in self.hypotheses):
            return False
        if self._unconditional is None:
            used = [h for h in self.hypotheses if h in self.context.used]
            self._unconditional = Prover(self.claim, self.translate.definitions, used, REWRITES)
            self._unconditional._learn(with_conditions=False)
        return self._unconditional._follows(condition) and INTERCHANGE not in self._unconditional.context.used

    def _shows(self, goal: Goal, depth: int) -> bool:
        """Say whether a goal can be shown with at most ``depth`` nested reductions."""
        if self._failed.get(goal, -1) >= depth:
            return False
        context, before = goal.context, set(goal.context.used)
        if goal.is_visible():
            return True
        context.used = set(before)
        splits = [(rule, depth) for rule in SPLITS]
        for rule, remaining in splits + [(rule, depth - 1) for rule in REDUCTIONS if depth]:
            with suppress(Unsupported):
                for subgoals in rule(goal):
                    spend(10)
                    needed = set(context.used)
                    if all(self._shows(subgoal, remaining) for subgoal in subgoals):
                        context.used.update(*(subgoal.context.used for subgoal in subgoals))
                        return True
                    context.used = needed
            context.used = set(before)
        self._failed[goal] = depth
        return False
