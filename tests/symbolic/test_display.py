"""What a page shows is what was checked, with its standing and its hypotheses."""

import re
from html import unescape

import pytest
from sympy import (
    Derivative,
    Eq,
    Function,
    Idx,
    IndexedBase,
    MatrixSymbol,
    Ne,
    Rational,
    Sum,
    Symbol,
    exp,
    log,
    pi,
    sqrt,
    symbols,
)

from prml_nb import (
    Expectation,
    Group,
    Indicator,
    Refuted,
    assume,
    check,
    define,
    derive,
    latex,
    rank,
    result,
    show,
    step,
)

N = Symbol("N", integer=True, positive=True)
n = Idx("n", (1, N))
x, z, alpha = symbols("x z alpha")
y, t, w = IndexedBase("y"), IndexedBase("t"), IndexedBase("w^{(m)}", positive=True)
A = MatrixSymbol(r"\mathbf{A}", N, N)
sums_to_one = Eq(Sum(w[n], n), 1)


@pytest.fixture(autouse=True)
def no_ranks():
    rank()


@pytest.mark.parametrize(
    "expr, expected",
    [
        (y[n] - t[n], "y_{n} - t_{n}"),
        (w[n] * exp(-alpha / 2), r"w^{(m)}_{n} e^{-\alpha/2}"),
        (w[n] ** 2, r"\left(w^{(m)}_{n}\right)^{2}"),
        (Sum(y[n] - x, n) / N, r"\frac{1}{N}\,\sum_{n=1}^{N} \left(y_{n} - x\right)"),
        (Sum(y[n], n) * Sum(t[n], n), r"\left(\sum_{n=1}^{N} t_{n}\right) \sum_{n=1}^{N} y_{n}"),
        (log(x) ** 2, r"\left(\ln x\right)^{2}"),
        (log(x * z), r"\ln\left(x z\right)"),
        (-Group(x, z), r"-\left(x + z\right)"),
        (x * Group(-z), r"x \left(-z\right)"),
        (Group(z, -x, Rational(1, 2)), r"z - x + \frac{1}{2}"),
        (exp(x / Group(z + 1)), r"e^{x/\left(1 + z\right)}"),
        (Derivative(y[n], x), r"\frac{\partial y_{n}}{\partial x}"),
        (Sum(w[n] * Indicator(Ne(y[n], t[n])), n), r"\sum_{n=1}^{N} w^{(m)}_{n} I(y_{n} \neq t_{n})"),
        (Expectation(Function("epsilon")(n, x), x), r"\mathbb{E}_{x}\!\left[\epsilon_{n}(x)\right]"),
        (Function(r"p(#1 \mid #2)")(t[n], x), r"p(t_{n} \mid x)"),
        (exp(x) / sqrt(2 * pi * N), r"\frac{e^{x}}{\sqrt{2 \pi N}}"),
        (-N * log(x) / 2, r"-\frac{N}{2}\,\ln x"),
        (-A * (A + A.T) / 2, r"-\frac{1}{2} \mathbf{A} \left(\mathbf{A} + \mathbf{A}^{\mathsf{T}}\right)"),
        (y[N + 1], "y_{N + 1}"),
        (A.T * A, r"\mathbf{A}^{\mathsf{T}} \mathbf{A}"),
    ],
)
def test_notation(expr, expected):
    assert latex(expr) == expected


def statuses(block):
    return re.findall(r'<div [^>]*data-status="(\w+)"', block._repr_html_())


def text(block):
    return unescape(re.sub(r"<style>.*?</style>|<.*?>", "", block._repr_html_()))


def test_a_step_shows_the_hypotheses_that_it_used_and_no_others():
    shown = text(check(Sum(w[n] * x, n), x, given=[sums_to_one, z > 3]))
    assert latex(sums_to_one) in shown and "w^{(m)}_{n} > 0" in shown and "z" not in shown


def test_a_hypothesis_that_applies_but_is_not_needed_is_left_out():
    assert check(Sum(w[n] + x, n), Sum(w[n], n) + N * x, given=sums_to_one).used == []


def test_a_hypothesis_that_only_served_another_is_shown():
    assert len(check(x**2, z**2, given=[Eq(alpha * x, alpha * z), alpha > 1]).used) == 2


def test_a_denominator_that_may_vanish_is_shown():
    assert r"x - 1 \ne 0" in text(check((x**2 - 1) / (x - 1), x + 1))


def test_an_assumed_line_marks_the_result_and_all_that_cite_it():
    chain = derive(exp(x), assume(1 + x, "Convexity.", relation=">="), step(x, "Drop 1.", relation=">"))
    assert statuses(chain) == ["assumed", "proved"] and chain.relation == ">"
    later = derive(z**2 * exp(x), step(z**2 * x, "Scale.", given=chain, relation=">="))
    assert statuses(later) == ["proved"] and statuses(result(later)) == ["assumed"]


def test_a_result_inherits_the_conditions_of_what_it_cites():
    lemma = derive(Sum(w[n] * x, n), step(x, "Weights sum to one.", given=sums_to_one))
    later = derive(Sum(w[n] * x, n) ** 2, step(x**2, "Square it.", given=lemma))
    assert latex(sums_to_one) in text(result(later))


def test_a_wrong_line_stops_a_chain_and_cannot_be_boxed_or_cited():
    with pytest.raises(Refuted, match="x = "):
        derive((x + 1) ** 2, step(x**2 - 2 * x + 1, "Expand."))
    with pytest.raises(Refuted):
        result(check(x, z))
    with pytest.raises(Refuted):
        check(2 * x, 2 * z, given=show(check(x, z)))


def test_relations_that_do_not_chain_are_refused():
    with pytest.raises(ValueError, match="do not chain"):
        result(derive(1, step(3, "Up.", relation="<"), step(2, "Down.", relation=">")))


def test_reasons_and_names_stay_text():
    html = show(define(Symbol("<img>"), x, "<script>alert(1)</script> $a<b$", tag="<i>"))._repr_html_()
    assert not re.search("<(img|script|i|b)\\b", html)


@pytest.mark.parametrize(
    "call, message",
    [
        (lambda: check("x + 1", x), "sympy expression"),
        (lambda: check(x > 0, True), "relation="),
        (lambda: check(x, z, relation="=>"), "must be one of"),
        (lambda: check(x, z, given=[x + 1]), "not a hypothesis"),
        (lambda: check(A, x), "different shapes"),
        (lambda: define(x, x + 1), "cannot be defined"),
        (lambda: derive(x, step(Group(x), "Nothing.")), "print the same"),
        (lambda: check(x, Symbol("x", positive=True)), "two different"),
    ],
)
def test_bad_input_names_its_cause(call, message):
    with pytest.raises((TypeError, ValueError), match=message):
        call()
