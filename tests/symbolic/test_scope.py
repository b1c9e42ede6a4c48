"""Steps whose truth depends on what a symbol, an index or an earlier result ranges over."""

import pytest
from sympy import (
    Contains,
    Derivative,
    Eq,
    FiniteSet,
    Function,
    Idx,
    IndexedBase,
    Integral,
    KroneckerDelta,
    Limit,
    MatrixSymbol,
    Max,
    Ne,
    Sum,
    Symbol,
    erfc,
    exp,
    factorial,
    log,
    oo,
    pi,
    sqrt,
    symbols,
)

from prml_nb import Expectation, Indicator, check, derive, step

x, y, a, b, c = symbols("x y a b c", real=True)
s = Symbol("s", positive=True)
N, k = Symbol("N", integer=True, positive=True), Symbol("k", integer=True)
i, j = Idx("i", (1, N)), Idx("j", (1, N))
u, t, f = IndexedBase("u"), IndexedBase("t"), Function("f")
A, w = MatrixSymbol("A", N, N), MatrixSymbol("w", N, 1)


def lemma(lhs, rhs, given, relation="=="):
    return derive(lhs, step(rhs, "A lemma.", given, relation=relation))


def test_an_earlier_result_keeps_its_scope():
    for_one_j = lemma(u[j], 0, [u[j] > 1, j < N], ">")
    assert check(Sum(u[i], i), 0, for_one_j, relation=">").status == "refuted"
    at_one_point = lemma(y, x**2, [Eq(y, 4), Eq(x, 2)])
    assert not check(Derivative(y, x), 2 * x, at_one_point)
    up_to_n = lemma(u[k] ** 3, u[k], [Eq(Sum(t[k], (k, 1, N)), 1), Eq(u[i] ** 2, 1)])
    assert not check(Sum(u[k] ** 3, (k, 1, N + 1)), Sum(u[k], (k, 1, N + 1)), up_to_n)


@pytest.mark.parametrize(
    "lhs, rhs",
    [
        (Limit((a * x + b) / (a * x + c), x, oo), 1),
        (Limit((s * x - N * x + 1) / (s * x - N * x + 2), x, oo), 1),
        (KroneckerDelta(i, j) * A, KroneckerDelta(i, j) * A.T),
    ],
)
def test_a_step_that_fails_in_a_special_case_is_not_proved(lhs, rhs):
    assert not check(lhs, rhs)


def test_special_cases_can_be_excluded():
    assert check(Limit((s * x + 1) / (s * x + 2), x, oo), 1)
    assert check(KroneckerDelta(i, j), 0, Ne(i, j))


@pytest.mark.parametrize(
    "lhs, relation, rhs, given",
    [
        (Integral(exp(-((x - 100) ** 2) / 2), (x, -oo, oo)), "==", sqrt(2 * pi), []),
        (erfc(s), "<", exp(-(s**2)), []),
        (log(1 + exp(x)), ">", Max(x, 0), []),
        (t[10] ** 2, "==", 1, [Contains(t[k], FiniteSet(-1, 1))]),
        (Expectation(f(x), x), ">=", 0, [f(x) >= 0]),
        (Derivative(Max(x, 0), x), "==", Indicator(x > 0), []),
    ],
)
def test_a_true_step_is_never_refuted(lhs, relation, rhs, given):
    assert check(lhs, rhs, given, relation=relation).status != "refuted"


def test_a_huge_counter_example_can_be_displayed():
    verdict = check(factorial(N), 100**N, relation="<=")
    assert "refuted" in repr(verdict) and "refuted" in verdict._repr_html_()


@pytest.mark.parametrize(
    "call, message",
    [
        (lambda: check(Derivative(A * A, w), A.T), "by entries"),
        (lambda: check(Sum(u[Symbol("k")], (k, 1, N)), 0), "two different symbols"),
        (lambda: check(x / x, 1, [x != 0]), "write Eq"),
    ],
)
def test_a_step_that_would_be_misread_is_refused(call, message):
    with pytest.raises((TypeError, ValueError), match=message):
        call()
