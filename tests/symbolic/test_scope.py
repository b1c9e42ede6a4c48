"""Steps whose truth depends on what a symbol, an index or an earlier result ranges over."""

import pytest
from sympy import (
    Contains,
    Derivative,
    DiracDelta,
    Eq,
    FiniteSet,
    Function,
    Identity,
    Idx,
    IndexedBase,
    Integral,
    Interval,
    KroneckerDelta,
    Limit,
    MatrixSymbol,
    Max,
    Ne,
    Rational,
    Subs,
    Sum,
    Symbol,
    ZeroMatrix,
    erf,
    erfc,
    exp,
    factorial,
    log,
    oo,
    pi,
    sqrt,
    symbols,
)  # fmt: skip

from prml_nb import Expectation, Indicator, Scalar, Vectors, assume, check, define, derive, result, step

x, y, z, a, b, c = symbols("x y z a b c", real=True)
s = Symbol("s", positive=True)
N, k = Symbol("N", integer=True, positive=True), Symbol("k", integer=True)
i, j = Idx("i", (1, N)), Idx("j", (1, N))
u, t, f, g = IndexedBase("u"), IndexedBase("t"), Function("f"), Function("g")
A, w, v = MatrixSymbol("A", N, N), MatrixSymbol("w", N, 1), MatrixSymbol("v", N, 1)


def lemma(lhs, rhs, given=(), relation="=="):
    return derive(lhs, step(rhs, "A lemma.", given, relation=relation))


def test_a_result_about_one_index_stays_about_it_through_further_results():
    for_one_j = lemma(u[j], 0, [u[j] > 1, j < N], ">")
    doubled = lemma(2 * u[j], -1, for_one_j, ">")
    assert check(Sum(u[i], i), 0, for_one_j, relation=">").status == "refuted"
    assert check(2 * Sum(u[i], i), -N, doubled, relation=">").status == "refuted"
    for_all_j = lemma(2 * u[j], -1, lemma(u[j], 0, u[j] > 1, ">"), ">")
    assert check(2 * Sum(u[i], i), -N, for_all_j, relation=">").status == "proved"


def test_a_result_keeps_its_range():
    up_to_n = lemma(u[k] ** 3, u[k], [Eq(Sum(t[k], (k, 1, N)), 1), Eq(u[i] ** 2, 1)])
    assert check(Sum(u[k] ** 3, (k, 1, N + 1)), Sum(u[k], (k, 1, N + 1)), up_to_n).status == "refuted"
    assert check(Sum(u[k] ** 3, (k, 1, N)), Sum(u[k], (k, 1, N)), up_to_n).status == "proved"


@pytest.mark.parametrize("fix", [Eq, define])
def test_a_result_at_one_point_says_nothing_of_slopes_or_averages(fix):
    at_three = lemma(y, 3 * x, [fix(y, x**2), fix(x, 3)])
    assert check(Derivative(y, x), 3, at_three).status == "refuted"
    assert check(Derivative(y, x), 6, at_three).status == "proved"
    assert check(Expectation(y, x), 3 * Expectation(x, x), at_three).status == "refuted"
    assert check(Subs(y, x, 1), 3, at_three).status == "refuted"


def test_a_result_for_every_x_applies_under_an_expectation():
    tangent = derive(f(x) ** 2, step(2 * f(x) - 1, "A square.", relation=">="))
    assert (
        check(Expectation(f(x) ** 2, x) + 1, 2 * Expectation(f(x), x), tangent, relation=">=").status
        == "proved"
    )


def test_a_result_brings_its_definitions_and_conditions():
    positive = lemma(y, 0, define(y, exp(x)), ">")
    assert check(Derivative(y, x), 0, positive).status == "refuted"
    assert check(Derivative(y, x), y, positive).status == "proved"
    needs_nonzero = derive(0, step(1 / x**2, "Positive.", relation="<"))
    assert check(x**2, 0, needs_nonzero, relation=">").status == "proved"


def test_a_parameter_reaches_into_a_nested_definition():
    names = [define(y, x + 1), define(g(x), x * y)]
    assert check(g(3), 12, names).status == "proved"
    assert check(g(3), 3 * y, names).status == "refuted"


@pytest.mark.parametrize(
    "make, message",
    [
        (lambda: derive(x, step(y, "", define(y, x)), step(1, "", define(y, 1))), "two meanings"),
        (lambda: check(y, 1, [lemma(2 * y, 2 * x, define(y, x)), define(y, 1)]), "two meanings"),
        (lambda: derive(Derivative(y, x) + y, step(y, ""), step(x, "", define(y, x))), "held fixed"),
        (lambda: check(y, x, [lemma(Derivative(y, x) + 1, 1), define(y, x)]), "held fixed"),
        (lambda: result(lemma(2 * y, 2 * x, define(y, x)), define(y, 1)), "two meanings"),
        (lambda: check(Derivative(A * A, w), A.T), "by entries"),
        (lambda: check(Sum(u[Symbol("k")], (k, 1, N)), 0), "two different symbols"),
        (lambda: check(Expectation(x, Symbol("x", positive=True)), x), "two different symbols"),
        (lambda: check(Symbol("beta"), Symbol(r"\beta")), "two different"),
        (lambda: check(Derivative(Sum(u[i], i), Symbol("u_1")), 0), "two different things"),
        (lambda: check(Symbol("pi"), pi), "two different things"),
        (lambda: check(w[i - 1, 0], IndexedBase("w")[i]), "two different things"),
        (lambda: check(x / x, 1, [x != 0]), "write Eq"),
        (lambda: check(f(x, y), 1, define(f(x), x)), "number of arguments"),
        (lambda: check(exp(Sum(Vectors("x", N)[i], i)), 1), "where a number is needed"),
        (lambda: define(y, x, tag=4.59), "in quotes"),
    ],
)
def test_a_step_that_would_be_misread_is_refused(make, message):
    with pytest.raises((TypeError, ValueError), match=message):
        make()


@pytest.mark.parametrize(
    "lhs, relation, rhs, given, status",
    [
        # Special values of parameters
        (Limit((a * x + b) / (a * x + c), x, oo), "==", 1, [], "refuted"),
        (Limit((s * x - N * x + 1) / (s * x - N * x + 2), x, oo), "==", 1, [], "refuted"),
        (Limit((s * x + 1) / (s * x + 2), x, oo), "==", 1, [], "proved"),
        (KroneckerDelta(i, j), "==", 0, [Ne(i, j)], "proved"),
        (u[1] + u[N], "==", 0, [Eq(2 * u[N], 0)], "refuted"),
        # Matrices
        (KroneckerDelta(i, j) * A, "==", KroneckerDelta(i, j) * A.T, [], "refuted"),
        (w[N - 1, 0], "!=", 0, [Ne(w, ZeroMatrix(N, 1))], "refuted"),
        (Scalar(w.T * w), ">", 0, [Ne(w, ZeroMatrix(N, 1))], "proved"),
        (2 * Identity(N), "!=", Identity(N), [], "proved"),
        (Derivative(Scalar(w.T * w), w[i - 1, 0]), "==", 2 * w[i - 1, 0], [], "proved"),
        (Derivative(A[0, 0], IndexedBase("A")[1, 1]), "==", 1, [], "proved"),
        (Scalar(w.T * v), ">", 0, [w[i - 1, 0] > 0, v[i - 1, 0] > 0], "proved"),
        (Derivative(Scalar(v.T * v), w), "==", 2 * A.T * v, [Eq(v, A * w)], "proved"),
        # True, although rounding, a peak or a hypothesis could make it look false
        (Integral(exp(-((x - 100) ** 2) / 2), (x, -oo, oo)), "==", sqrt(2 * pi), [], "undecided"),
        (erfc(s), "<", exp(-(s**2)), [], "undecided"),
        (log(1 + exp(x)), ">", Max(x, 0), [], "proved"),
        (t[10] ** 2, "==", 1, [Contains(t[k], FiniteSet(-1, 1))], "proved"),
        (Expectation(f(x), x), ">=", c, [c <= f(x)], "proved"),
        (Derivative(Max(x, 0), x), "==", Indicator(x > 0), [], "undecided"),
        (s, "==", 3, [Eq(s**2, 9)], "proved"),
        (x, "<=", y, [erf(20 * x) <= erf(20 * y)], "undecided"),
        (Sum(exp(-k), (k, 1, oo)), "==", 1 / (exp(1) - 1), [], "proved"),
        (Sum(1 / k**2, (k, 1, oo)), "==", pi**2 / 6, [], "proved"),
        (x * (1 - x), ">=", 0, [Contains(x, Interval(0, 1))], "proved"),
        (x, ">=", 0, [define(s, x**3)], "proved"),
        # Floats
        (x / 7 + x / 7, "==", 2 / 7 * x, [], "proved"),
        ((0.3 * x) ** 2, "==", 0.09 * x**2, [], "proved"),
        (0.1 + 0.2, "==", Rational(3, 10), [], "proved"),
        # Beyond the rules or the budget
        (Integral(DiracDelta(x) * x, (x, -oo, oo)), "==", 0, [], "undecided"),
        (Derivative(f(x), (x, N)), "==", 0, [], "undecided"),
        (Derivative(Integral(exp(-(x**2)), x), x), "==", exp(-(x**2)), [], "undecided"),
        ((x + 2) ** 10**9, "==", (x + 2) ** 10**9 - 1, [], "refuted"),
    ],
    ids=str,
)
def test_verdict(lhs, relation, rhs, given, status):
    verdict = check(lhs, rhs, given, relation=relation)
    assert verdict.status == status and status in verdict._repr_html_()


def test_a_huge_counter_example_can_be_displayed():
    verdict = check(factorial(N), 100**N, relation="<=")
    assert "refuted" in repr(verdict) and "refuted" in verdict._repr_html_()


def test_a_long_line_of_results_keeps_each_assumption_once():
    results = [derive(f(n), assume(0, "", relation=">=")) for n in (0, 1)]
    for n in range(2, 16):
        results.append(
            derive(f(n), assume(f(n - 1) + f(n - 2), ""), step(0, "", results[-2:], relation=">="))
        )
    assert len(results[-1].conclusion.grounds.assumed_steps) == 16


@pytest.mark.parametrize(
    "lhs, rhs, values",
    [
        (Derivative(exp(u[i]) / Sum(exp(u[j]), j), u[i]), 0, {N: 2, i: 1, u[1]: 0, u[2]: 0}),
        (Sum(u[i] ** 2, i), Sum(u[i], i) ** 2, {N: 2, u[1]: 1, u[2]: 1}),
        (x + y, x + y * z, {x: 0, y: 1, z: 0}),
    ],
)
def test_a_counter_example_is_as_small_as_it_can_be(lhs, rhs, values):
    assert check(lhs, rhs, a > b).counter_example.values == values
