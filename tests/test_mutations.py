"""Alter every proved step of the book. If the altered step is false, the exact route must refuse it.

``check`` tries instances first, so asking it would only test the instances against themselves. Here the
instances say which alterations are false, and the proof is attempted without their protection.
"""

import json
from itertools import chain, islice
from pathlib import Path
from random import Random

import pytest
import sympy as sp
from sympy.matrices.expressions.matexpr import MatrixElement

import prml_nb
from prml_nb.symbolic import decide, kernel
from prml_nb.symbolic.exact import prover
from prml_nb.symbolic.instances.trials import Trials
from prml_nb.symbolic.language.budget import budget
from prml_nb.symbolic.language.claims import Claim
from prml_nb.symbolic.language.notation import Expectation, Group, Indicator
from prml_nb.symbolic.language.parts import NAMED, REPEATED, Unsupported

BOOK = Path(__file__).parents[1] / "book"
NOTEBOOKS = [path for path in sorted(BOOK.glob("*/*.ipynb")) if "derive(" in path.read_text("utf-8")]
OPERATORS = (*REPEATED, Expectation, sp.Derivative, sp.Subs, sp.Limit)
LEFT_WHOLE = (
    sp.Idx,
    Indicator,
    sp.Piecewise,
    sp.MatrixBase,
    sp.MatrixSlice,
    sp.Identity,
    sp.ZeroMatrix,
    MatrixElement,
)


def proved_steps(notebook, monkeypatch):
    steps, original = [], decide.decide

    def record(claim):
        decision = original(claim)
        steps.extend([claim] if decision.status == "proved" else [])
        return decision

    with monkeypatch.context() as patch:
        patch.setattr(decide, "decide", record)
        for figure in ("explore", "still", "question", "scratchpad"):
            patch.setattr(prml_nb, figure, lambda *args, **kwargs: None)
        namespace = {}
        for cell in json.loads(notebook.read_text("utf-8"))["cells"]:
            if cell["cell_type"] == "code":
                exec("".join(cell["source"]), namespace)
    return steps


def alterations(expr, change):
    """Yield expr with ``change`` applied at one place, for each place where it applies."""
    yield from change(expr)
    if not isinstance(expr, (*NAMED, *LEFT_WHOLE)):
        for i, arg in enumerate(expr.args[:1] if isinstance(expr, OPERATORS) else expr.args):
            if isinstance(arg, sp.Expr) and not (i and (expr.is_Pow or isinstance(expr, sp.MatPow))):
                for altered in alterations(arg, change):
                    yield expr.func(*expr.args[:i], altered, *expr.args[i + 1 :])


def sign(part):
    yield -part


def factor(part):
    yield 2 * part


def index(part):
    if isinstance(part, (sp.Indexed, sp.KroneckerDelta, sp.core.function.AppliedUndef)):
        yield from (part.xreplace({i: sp.S.One}) for i in part.args if isinstance(i, sp.Idx))


def mutants(claim, rng):
    """Yield one alteration of each kind at a random place, then a reversed or shifted step as a whole."""
    lhs, relation, rhs = claim.typed
    for change in (sign, factor, index):
        options = [(lhs, new) for new in alterations(rhs, change) if new != rhs]
        options = options or [(new, rhs) for new in alterations(lhs, change) if new != lhs]
        if options:
            left, right = rng.choice(options)
            yield Claim(left, relation, right, claim.given, claim.wrt)
    if claim.relation != "==":
        reverse = {"<": ">=", "<=": ">", ">": "<=", ">=": "<", "!=": "=="}[claim.relation]
        yield Claim(lhs, reverse, rhs, claim.given)
    else:
        extra = sp.OneMatrix(*claim.shape) if claim.shape else 1
        shift = (
            claim.wrt[0]
            if claim.wrt and not claim.wrt[0].is_Matrix and claim.wrt[0].is_Symbol
            else sp.Rational(1, 7)
        )
        if relation == "==" or shift.is_Symbol:
            yield Claim(lhs, relation, Group(rhs, shift * extra), claim.given, claim.wrt)


def is_false(claim):
    trials = Trials(claim)
    trials.first()
    return not all(trial.truth.holds for trial in chain(trials.tried, islice(trials.more(), 3)))


def is_accepted(claim):
    """Every rule gets its turn, so the budget is ample. Running out is no refusal: it fails the test."""
    try:
        with budget(10 * decide.FOR_PROOF[0]):
            return kernel.prove(claim) is not None
    except Unsupported:
        return False


@pytest.mark.parametrize("notebook", NOTEBOOKS, ids=lambda path: path.stem)
def test_altered_steps_are_refused(notebook, monkeypatch):
    steps = proved_steps(notebook, monkeypatch)
    monkeypatch.setattr(prover, "DEEPEST", 1)  # tests/symbolic searches deeper
    monkeypatch.setattr(prover, "STEPS_FOR_SEARCH", 10**9)
    assert steps
    for claim in steps:
        lhs, rhs = map(prml_nb.latex, claim.typed[::2])
        assert lhs != rhs, f"both sides print as {lhs}"
        false = [mutant for mutant in mutants(claim, Random(lhs + rhs)) if is_false(mutant)]
        assert false, f"no alteration makes this step false, so it says nothing: {claim.typed}"
        for mutant in false:
            assert not is_accepted(mutant), f"accepted {mutant.typed}, altered from {claim.typed}"
