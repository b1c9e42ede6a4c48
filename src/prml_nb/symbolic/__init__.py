"""Prove steps of algebra and calculus for symbolic sizes, and print them in PRML's notation."""

from .display.ordering import rank
from .display.printing import latex
from .language.notation import (
    Expectation,
    ForAll,
    Group,
    Indicator,
    Matrices,
    Scalar,
    Vectors,
    indices,
    sizes,
)
from .steps import assume, check, define, derive, prove, refute, result, show, step
from .verdicts import ProofError, Refuted, Undecided, Verdict

__all__ = [
    "Expectation", "ForAll", "Group", "Indicator", "Matrices", "ProofError", "Refuted", "Scalar", "Undecided",
    "Vectors", "Verdict", "assume", "check", "define", "derive", "indices", "latex", "prove", "rank",
    "refute", "result", "show", "sizes", "step",
]  # fmt: skip
