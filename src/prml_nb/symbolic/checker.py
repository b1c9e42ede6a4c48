"""``check`` and ``prove``: decide one step by two routes that share no algebra."""

from collections.abc import Iterator
from contextlib import suppress

import sympy as sp

from .circularity import restated
from .claims import Claim
from .comparing import Unsuitable
from .instances import Instance, Outcome
from .notation import Unsupported
from .proof import Prover
from .timing import OutOfTime, time_limit
from .verdicts import Verdict

FIRST_TRIALS, ALL_TRIALS = 2, 48
SECONDS_FOR_PROOF, SECONDS_FOR_INSTANCES = 6, 3
# sympy signals the limits of its own rules with these.
BEYOND_SYMPY = (NotImplementedError, RecursionError, OverflowError, MemoryError, sp.PolynomialError)


def check(lhs: object, rhs: object, given: object = (), *, relation: str = "==") -> Verdict:
    """Decide whether ``lhs = rhs`` for all sizes and all real values, wherever both sides are defined.

    Parameters
    ----------
    lhs, rhs
        sympy expressions. Declare a free index with its range, as ``Idx("j", (1, K))``.
    given
        Hypotheses: equations, inequalities, ``Contains(t[n], FiniteSet(-1, 1))``, or what ``define``,
        ``assume`` and ``derive`` return. An index in a hypothesis means "for all".
    relation
        ``"=="``, ``"<"``, ``"<="``, ``">"``, ``">="`` or ``"!="``.

    Returns
    -------
    Verdict
        Proved, refuted (with a counter-example), undecided, or assumed if a hypothesis restates the step.

    Examples
    --------
    >>> from sympy import Eq, IndexedBase, Sum, symbols
    >>> k, K = symbols("k K", integer=True, positive=True)
    >>> p, c = IndexedBase("p"), symbols("c")
    >>> check(Sum(c * p[k], (k, 1, K)), c, given=[Eq(Sum(p[k], (k, 1, K)), 1)]).status
    'proved'
    >>> check(Sum(c * p[k], (k, 1, K)), c).status
    'refuted'
    """
    return decide(Claim(lhs, relation, rhs, given))


def prove(lhs: object, rhs: object, given: object = (), *, relation: str = "==") -> Verdict:
    """Do what ``check`` does, but raise ``Refuted`` or ``Undecided`` unless the step is proved.

    Examples
    --------
    >>> from sympy import Derivative, Symbol, exp
    >>> a = Symbol("a")
    >>> sigma = 1 / (1 + exp(-a))
    >>> prove(Derivative(sigma, a), sigma * (1 - sigma)).status
    'proved'
    """
    return check(lhs, rhs, given, relation=relation).require()


def decide(claim: Claim) -> Verdict:
    """Look for a counter-example, then for a proof, and without a proof look harder for a counter-example."""
    if sp.Tuple(claim.lhs, claim.rhs).has(sp.nan, sp.zoo):
        return Verdict(claim, "undecided", note="a side is undefined, as 0 ln 0 and 1/0 are; take a limit")
    trials = iter(range(ALL_TRIALS))
    outcomes = try_instances(claim, trials, FIRST_TRIALS)
    note = "no proof was found, and no counter-example"
    if all(outcome.holds for outcome in outcomes):
        try:
            with time_limit(SECONDS_FOR_PROOF):
                verdict = _proof(claim)
            if verdict is not None and outcomes:
                return verdict
            if verdict is not None:
                note = "no small instance was found that satisfies the hypotheses and has both sides defined"
        except OutOfTime:
            note = "the search for a proof ran out of time; try smaller steps"
        except (Unsupported, *BEYOND_SYMPY) as reason:
            note = str(reason) or note
        outcomes += try_instances(claim, trials, ALL_TRIALS)
    for outcome in outcomes:
        if not outcome.holds and outcome.conclusive:
            return Verdict(claim, "refuted", claim.given, counter_example=outcome)
    return Verdict(claim, "undecided", claim.given, note=note)


def try_instances(claim: Claim, trials: Iterator[int], enough: int) -> list[Outcome]:
    """Try instances until one fails, enough have passed or time is up."""
    outcomes: list[Outcome] = []
    with suppress(OutOfTime), time_limit(SECONDS_FOR_INSTANCES):
        for trial in trials:
            # Comparing an undefined or complex number raises TypeError, and a singular matrix ValueError.
            with suppress(Unsuitable, Unsupported, TypeError, ValueError, ZeroDivisionError, *BEYOND_SYMPY):
                outcomes.append(Instance(claim, trial).outcome())
                if len(outcomes) == enough or not outcomes[-1].holds:
                    break
    return outcomes


def find_prover(claim: Claim) -> Prover | None:
    """Return a prover that succeeds. Integrals are first left as they are, and then evaluated."""
    provers = [Prover(claim), *([Prover(claim, closed_forms=True)] if claim.whole.has(sp.Integral) else [])]
    return next((prover for prover in provers if prover.proves()), None)


def _leaner(prover: Prover) -> Prover:
    """A hypothesis may be applied and yet not be needed. Try quick proofs without all, or one equation."""
    used = [h for h in prover.claim.constraints if h.source in prover.hypotheses_used()]
    for dropped in [used, *([h] for h in used if h.relation == "==" and len(used) > 1)]:
        if any(h.source in prover.hypotheses_used() for h in dropped):
            rival = Prover(prover.claim.without(dropped), prover.unfold.closed_forms)
            with suppress(Unsupported):
                prover = rival if rival.proves(depth=0) else prover
    return prover


def _proof(claim: Claim) -> Verdict | None:
    prover = find_prover(claim)
    prover = prover and _leaner(prover)
    divisors, used = (prover.divisors(), prover.hypotheses_used()) if prover else ([], claim.given)
    if source := restated(claim, used):
        status = {"defined": "defined", "shown": "proved"}.get(source.status, "assumed")
        return Verdict(
            claim, status, used if prover else [source], note="a hypothesis says the same as the step"
        )
    return Verdict(claim, "proved", used, divisors) if prover else None
