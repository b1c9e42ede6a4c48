"""Run both routes within a budget. Nothing here can make a step proved: it can only withhold a Theorem."""

from collections.abc import Iterator
from contextlib import contextmanager
from dataclasses import dataclass, field

import sympy as sp

from . import kernel
from .exact.restatement import restated
from .instances.comparing import Truth
from .instances.examples import counter_example
from .instances.trials import Trial, Trials
from .kernel import Theorem
from .language.budget import OutOfBudget, budget
from .language.claims import Claim
from .language.parts import Unsupported, families
from .language.records import CounterExample, Statement
from .language.relations import RELATIONS

# Steps of work, then seconds. The steps decide; the seconds stop what sympy does between two of them.
FOR_FIRST_INSTANCES, FOR_PROOF, FOR_MORE_INSTANCES, FOR_EXAMPLE = (
    (120_000, 3),
    (200_000, 8),
    (60_000, 2),
    (200_000, 4),
)


@dataclass(frozen=True)
class Decision:
    claim: Claim
    status: str
    theorem: Theorem | None = None
    used: list[Statement] = field(default_factory=list)
    counter_example: CounterExample | None = None
    note: str = ""
    remedy: tuple[sp.Expr, ...] = ()


def decide(claim: Claim) -> Decision:
    """Look for a counter-example, then for a proof, and without a proof look harder for a counter-example."""
    if reason := _why_unreadable(claim):
        return Decision(claim, "undecided", note=reason)
    trials = Trials(claim)
    obstacles: list[str] = []
    with _within(FOR_FIRST_INSTANCES, []):
        trials.first()
    proved = None
    if not any(trial.breaks_the_step and trial.truth is Truth.FAILS for trial in trials.tried):
        with _within(FOR_PROOF, obstacles):
            proved = kernel.prove(claim)
    if proved and proved[0].grounds.conditions:  # a step that fails where a condition does is still false
        with _within(FOR_FIRST_INSTANCES, []):
            trials.with_zeros()
    if not (proved and _is_confirmed(proved[0], trials)) and not _plain_failures(trials):
        with _within(FOR_MORE_INSTANCES, []):
            for _ in trials.more():
                if _plain_failures(trials) or (proved and _is_confirmed(proved[0], trials)):
                    break
    if proved and _is_confirmed(proved[0], trials):
        return _with_standing(claim, *proved)
    if example := _refutation(trials):
        return Decision(
            claim, "refuted", used=claim.given, counter_example=example, remedy=_remedy(claim, example)
        )
    return Decision(claim, "undecided", used=claim.given, note=_explanation(trials, obstacles, bool(proved)))


@contextmanager
def _within(limits: tuple[int, int], obstacles: list[str]) -> Iterator[None]:
    """Whatever goes wrong in a route leaves its part undone, which cannot give a wrong verdict."""
    try:
        with budget(*limits):
            yield
    except OutOfBudget:
        obstacles.append("the search for a proof ran out of time; try smaller steps")
    except Unsupported as reason:
        obstacles.append(str(reason))
    except Exception as error:
        obstacles.append(f"the algebra met something that it cannot handle ({type(error).__name__})")


def _why_unreadable(claim: Claim) -> str:
    if claim.sides.has(sp.nan, sp.zoo):
        return "a side is undefined, as 0 ln 0 and 1/0 are; take a limit"
    if any(source.formula is sp.false for source in claim.given):
        return "sympy has reduced a hypothesis to False; between matrices, put each side in Group"
    for integral in claim.sides.atoms(sp.Integral):
        if {limit[0] for limit in integral.limits if len(limit) == 1} & families(claim.sides):
            return "an integral without limits is over the whole line; for an antiderivative, give it limits"
    return ""


def _is_confirmed(theorem: Theorem, trials: Trials) -> bool:
    """A proof stands if no instance disagrees, and one shows that its grounds can all be met."""
    within_conditions = [trial for trial in trials.tried if trial.meets(theorem.grounds.conditions)]
    return bool(within_conditions) and all(trial.truth.holds for trial in trials.tried)


def _plain_failures(trials: Trials) -> list[Trial]:
    return [trial for trial in trials.tried if trial.breaks_the_step and not trial.negative]


def _refutation(trials: Trials) -> CounterExample | None:
    """Prefer a failure among real numbers to one that needs the logarithm of a negative number."""
    for found in (_plain_failures(trials) or [trial for trial in trials.tried if trial.breaks_the_step])[:1]:
        with _within(FOR_EXAMPLE, []):
            return counter_example(trials.smallest(found))
    return None


def _remedy(claim: Claim, example: CounterExample) -> tuple[sp.Expr, ...]:
    """Return what must be positive for a step to be proved, if it fails only where that is not so."""
    with _within(FOR_PROOF, []):
        signs = [sp.Gt(subject, 0, evaluate=False) for subject in example.negative]
        if signs and kernel.prove(Claim(*claim.typed, [claim.given, signs], claim.wrt)):
            return example.negative
    return ()


def _with_standing(claim: Claim, theorem: Theorem, used: list[Statement]) -> Decision:
    """A step that only repeats a definition or a hypothesis is not called proved."""
    source = None
    with _within(FOR_PROOF, []):
        source = restated(claim, used)
    if source is None:
        return Decision(claim, "proved", theorem, used)
    if source.status == "defined":
        return Decision(claim, "defined", theorem, used, note="a definition says the same as the step")
    note = "a hypothesis says the same as the step"
    is_exact = claim.typed[1] in RELATIONS
    return Decision(
        claim,
        "assumed",
        kernel.assume(claim, source.reason or f"{note.capitalize()}.") if is_exact else theorem,
        used,
        note=note,
    )


def _explanation(trials: Trials, obstacles: list[str], has_proof: bool) -> str:
    held = sum(trial.truth.holds for trial in trials.tried)
    doubts = len(trials.tried) - held
    if not trials.tried:
        instances = (
            trials.obstacle
            or "no instance was found that satisfies the hypotheses and has both sides defined"
        )
    else:
        instances = f"it held on {held} of the {len(trials.tried)} instances tried"
    if doubts:
        instances += ", and the failures rest on numerical estimates or on hypotheses met only in part"
    elif has_proof and trials.tried:
        instances += ", but none of them met all the conditions of the proof"
    proof = "the algebra agrees" if has_proof else obstacles[0] if obstacles else "no rule led to a proof"
    return f"{proof}; {instances}"
