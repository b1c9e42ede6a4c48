"""Prove steps of algebra and calculus for symbolic sizes, and print them in PRML's notation."""

from .checker import check, prove
from .derivation import assume, define, derive, result, show, step
from .evaluation import evaluate
from .notation import Expectation, Group, Indicator, Scalar
from .printing import latex, rank
from .verdicts import ProofError, Refuted, Undecided, Verdict

__all__ = [
    "Expectation", "Group", "Indicator", "ProofError", "Refuted", "Scalar", "Undecided", "Verdict", "assume",
    "check", "define", "derive", "evaluate", "latex", "prove", "rank", "result", "show", "step",
]  # fmt: skip
