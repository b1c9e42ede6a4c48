"""Read what was passed as ``given``, one formula at a time."""

from collections.abc import Iterator
from dataclasses import replace

import sympy as sp

from .notation import ForAll, Group, common_shape, shape
from .records import Hypothesis, Lemma, Statement, Variable
from .values import exact

KINDS_OF_HYPOTHESIS = (
    "Eq(a, b), an inequality, Contains(t, FiniteSet(-1, 1)), Contains(x, Interval(0, 1)), Q.symmetric(A), "
    "Q.positive_definite(A), Q.invertible(A), Implies(Ne(m, l), Eq(a, b)) or ForAll(x, ...)"
)
SIGN_PREDICATES = {
    "positive": ">",
    "negative": "<",
    "nonnegative": ">=",
    "nonpositive": "<=",
    "nonzero": "!=",
}


def statements(given: object) -> Iterator[Statement]:
    """Yield the statements in one formula, or in any nesting of lists."""
    if isinstance(given, Statement):
        yield given
    elif hasattr(given, "conclusion"):  # a chain
        yield given.conclusion
    elif isinstance(given, (list, tuple, set)):
        for item in given:
            yield from statements(item)
    elif isinstance(given, bool):
        raise TypeError("given: Python has already evaluated == or !=; write Eq(a, b) or Ne(a, b)")
    elif given is not sp.true:
        yield from (Statement(part, "given") for part in sp.ordered(sp.And.make_args(exact(given))))


def read(source: Statement) -> list[Hypothesis]:
    """Return what a statement says. Only ForAll and earlier results fill in ``every`` here."""
    if isinstance(source, Lemma):
        return [Hypothesis(source, source.lhs, source.formula.rel_op, source.rhs, source.every)]
    return _read(source.formula, source)


def _read(formula: sp.Basic, source: Statement) -> list[Hypothesis]:
    if isinstance(formula, sp.Rel):
        common_shape(formula.lhs, formula.rhs)
        return [Hypothesis(source, formula.lhs, formula.rel_op, formula.rhs)]
    if formula is sp.false:
        return [Hypothesis(source, sp.S.Zero, "==", sp.S.One)]
    if isinstance(formula, sp.And):
        return [h for part in sp.ordered(formula.args) for h in _read(part, source)]
    if isinstance(formula, ForAll):
        every = tuple(Variable(symbol, "real") for symbol in formula.args[0])
        return [replace(h, every=every + h.every) for h in _read(formula.args[1], source)]
    if isinstance(formula, sp.Implies):
        premise, conclusion = formula.args
        if isinstance(premise, sp.Ne) and isinstance(conclusion, sp.Eq):
            return [replace(h, unless_equal=premise.args) for h in _read(conclusion, source)]
    if isinstance(formula, sp.Contains) and (found := _membership(formula, source)):
        return found
    if isinstance(formula, sp.AppliedPredicate) and (found := _property(formula, source)):
        return found
    raise TypeError(f"given: {source.formula} is not a hypothesis; write {KINDS_OF_HYPOTHESIS}")


def _membership(formula: sp.Contains, source: Statement) -> list[Hypothesis]:
    element, values = formula.args
    if isinstance(values, sp.FiniteSet) and all(value.is_number and value.is_real for value in values):
        return [] if shape(element) else [Hypothesis(source, element, "in", values)]
    if isinstance(values, sp.Interval):
        ends = [
            (">" if values.left_open else ">=", values.start),
            ("<" if values.right_open else "<=", values.end),
        ]
        return [Hypothesis(source, element, relation, end) for relation, end in ends if not end.is_infinite]
    return []


def _property(formula: sp.AppliedPredicate, source: Statement) -> list[Hypothesis]:
    name, subject = str(formula.function.name), formula.arguments[0]
    if name in SIGN_PREDICATES:
        return [Hypothesis(source, subject, SIGN_PREDICATES[name])]
    if name not in ("symmetric", "positive_definite", "invertible", "orthogonal"):
        return []
    if not shape(subject) or shape(subject)[0] != shape(subject)[1]:
        raise ValueError(f"given: {formula} needs a square matrix")
    matrix = subject if subject.is_Matrix else Group(subject)
    symmetric = Hypothesis(source, matrix, "==", sp.Transpose(matrix))
    if name == "orthogonal":
        products = sp.MatMul(matrix.T, matrix), sp.MatMul(matrix, matrix.T)
        return [Hypothesis(source, product, "==", sp.Identity(matrix.rows)) for product in products]
    if name == "invertible":
        return [Hypothesis(source, matrix, "invertible")]
    return (
        [symmetric] if name == "symmetric" else [symmetric, Hypothesis(source, matrix, "positive definite")]
    )
