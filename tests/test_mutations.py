"""Alter every proved step of the book. If the altered step is false, the exact route must refuse it.

``check`` tries instances first, so asking it would only test the instances against themselves. Here the
instances say which alterations are false, and the proof is attempted without their protection.
"""

import json
from contextlib import suppress
from pathlib import Path
from random import Random

import pytest
import sympy as sp

import prml_nb
from prml_nb.symbolic import checker
from prml_nb.symbolic.claims import Claim
from prml_nb.symbolic.notation import BINDERS, NAMED, Expectation, Indicator, Unsupported
from prml_nb.symbolic.timing import OutOfTime, time_limit

BOOK = Path(__file__).parents[1] / "book"
NOTEBOOKS = [path for path in sorted(BOOK.glob("*/*.ipynb")) if "derive(" in path.read_text("utf-8")]
OPERATORS = (*BINDERS, Expectation, sp.Derivative, sp.Subs, sp.Limit)


def proved_steps(notebook, monkeypatch):
    steps, decide = [], checker.decide

    def record(claim):
        verdict = decide(claim)
        steps.extend([claim] if verdict else [])
        return verdict

    with monkeypatch.context() as patch:
        patch.setattr(checker, "decide", record)
        for figure in ("explore", "still"):
            patch.setattr(prml_nb, figure, lambda *args, **kwargs: None)
        namespace = {}
        for cell in json.loads(notebook.read_text("utf-8"))["cells"]:
            if cell["cell_type"] == "code":
                exec("".join(cell["source"]), namespace)
    return steps


def alterations(expr, change):
    """Yield expr with ``change`` applied at one place, for each place where it applies."""
    yield from change(expr)
    if not isinstance(expr, (*NAMED, sp.Idx, Indicator, sp.Piecewise, sp.MatrixBase)):
        for i, arg in enumerate(expr.args[:1] if isinstance(expr, OPERATORS) else expr.args):
            if isinstance(arg, sp.Expr) and not (i and (expr.is_Pow or expr.is_Matrix and arg.is_number)):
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
    lhs, rhs = claim.typed
    for change in (sign, factor, index):
        options = [(lhs, new) for new in alterations(rhs, change) if new != rhs]
        options = options or [(new, rhs) for new in alterations(lhs, change) if new != lhs]
        if options:
            left, right = rng.choice(options)
            yield Claim(left, claim.relation, right, claim.given)
    if claim.relation != "==":
        reverse = {"<": ">=", "<=": ">", ">": "<=", ">=": "<", "!=": "=="}[claim.relation]
        yield Claim(lhs, reverse, rhs, claim.given)
    else:
        yield Claim(claim.lhs, "==", claim.rhs + sp.Rational(1, 7), claim.given)


def is_false(claim):
    return not all(outcome.holds for outcome in checker.try_instances(claim, iter(range(8)), enough=4))


def is_accepted(claim):
    with suppress(Unsupported, OutOfTime, *checker.BEYOND_SYMPY), time_limit(1):
        return checker.find_prover(claim) is not None
    return False


@pytest.mark.parametrize("notebook", NOTEBOOKS, ids=lambda path: path.stem)
def test_altered_steps_are_refused(notebook, monkeypatch):
    steps = proved_steps(notebook, monkeypatch)
    assert steps
    for claim in steps:
        lhs, rhs = map(prml_nb.latex, claim.typed)
        assert lhs != rhs, f"both sides print as {lhs}"
        false = [mutant for mutant in mutants(claim, Random(lhs + rhs)) if is_false(mutant)]
        assert false, f"no alteration makes this step false, so it says nothing: {claim.typed}"
        for mutant in false:
            assert not is_accepted(mutant), f"accepted {mutant.typed}, altered from {claim.typed}"
