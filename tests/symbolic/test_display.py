"""What a page shows is what was checked, with its standing and its hypotheses."""

import re
from html import unescape

import pytest
from sympy import (
    Derivative,
    Determinant,
    Eq,
    Function,
    Identity,
    Idx,
    Implies,
    IndexedBase,
    MatrixSymbol,
    Mod,
    Ne,
    Product,
    Rational,
    Subs,
    Sum,
    Symbol,
    exp,
    factorial,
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
    Vectors,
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
phi = Vectors("phi", N)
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


@pytest.mark.parametrize(
    "one, other",
    [
        (3 * Mod(N, 2), Mod(3 * Group(N), 2)),
        (y[2 * n], y[2, n]),
        (y[n * N], y[n, N]),
        (y[1, 1], y[11]),
        (Group(x * Group(Product(y[n], n))) * log(z), x * Product(y[n] * log(z), n)),
        (x * Subs(x**2, x, 2), Subs(x * Group(x**2), x, 2)),
        (factorial(Group(N, 1)), Group(N, factorial(Group(1)))),
        (Group(Sum(phi[n] * phi[n].T, n)) * phi[1], Sum(phi[n] * phi[n].T * phi[1], n)),
        (exp(Group(x / z) * (1 + alpha)), exp(x / (z * (1 + alpha)))),
    ],
    ids=str,
)
def test_different_things_look_different(one, other):
    def seen(expr):
        return re.sub(r"\\left\.|\\,|[{} ]", "", latex(expr))

    assert seen(one) != seen(other)


@pytest.mark.parametrize(
    "expr, expected",
    [
        (Sum((y[n] - t[n]) * phi[n], n), r"\sum_{n=1}^{N} \left(y_{n} - t_{n}\right) \boldsymbol{\phi}_{n}"),
        (Derivative(x, MatrixSymbol("w", N, 1), 2), r"\nabla_{\mathbf{w}} \nabla_{\mathbf{w}} x"),
        (log(Determinant(A.I)), r"\ln \left|\mathbf{A}^{-1}\right|"),
        (A[0, n - 1], "A_{1 n}"),
        (phi[n][0, 0], r"\phi_{n 1}"),
    ],
)
def test_vectors_print_as_in_prml(expr, expected):
    assert latex(expr) == expected


def conditions(block):
    return unescape(re.findall(r'data-conditions="(.*?)"', block._repr_html_())[-1])


def test_a_box_keeps_the_conditions_of_its_middle_lines():
    L, f = Symbol("L"), Function("f")
    through_a_sum = derive(L, step(Sum(1, (Symbol("r"), 1, L)), "Count."), step(0, "Count.", relation=">"))
    assert conditions(result(through_a_sum)) == r"Here $L \ge 1$ (whole)."
    through_a_name = derive(z, step(z * (z - 1) * f(z - 1), "Expand.", define(f(x), 1 / x)))
    assert conditions(result(through_a_name)) == r"Given $z - 1 \ne 0$."
    assert conditions(check(A * Group(A.I), Identity(N))) == r"Given $\mathbf{A}$ invertible."


def test_an_assumption_keeps_its_exception_away_from_its_page():
    m = Idx("m", (1, N))
    apart = assume(Implies(Ne(m, n), Eq(y[m] * y[n], 0)), "Uncorrelated.")
    assert conditions(apart) == r"For all $m \ne n$."
    chain = derive(Sum(y[n], n) ** 2, step(Sum(y[n] ** 2, n), "The rest vanish.", apart))
    assert r"for all $m \ne n$" in conditions(chain)
    for block in (chain, result(chain)):
        assert (
            "proved from an assumption" in text(block) and "data-rests-on-assumption" in block._repr_html_()
        )


def test_a_definition_is_spelled_out_until_the_page_has_shown_it():
    square = define(z, x**2, "A name.", tag="1.1")
    chain = derive(Derivative(z, x), step(2 * x, "Differentiate.", square))
    assert "z = x^{2}" in text(chain)
    square._repr_html_()
    assert "z = x^{2}" not in text(chain) and "Uses (1.1)" in text(chain)


def test_a_step_that_needs_a_sign_says_which():
    assert re.search(r"Given .*x > 0.*, the step is proved", text(check(log(x**2), 2 * log(x))))


def test_an_approximation_is_never_a_proved_equality():
    chain = derive(
        exp(x) - 1, step(Group(1, x, -1), "To first order.", relation="approx"), step(x, "Cancel.")
    )
    assert chain.statuses == ["approximate", "proved"] and statuses(result(chain)) == ["approximate"]
    with pytest.raises(ValueError, match="cannot be used as a hypothesis"):
        check(exp(x), 1 + x, chain)


def test_a_constant_is_checked():
    assert check((x - z) ** 2, x**2 - 2 * x * z, relation="+const", wrt=x).status == "proved"
    assert check((x - z) ** 2, x**2 - 2 * x * z, relation="+const", wrt=[x, z]).status == "refuted"
    assert check(exp(x + z), exp(x), relation="propto", wrt=x).status == "proved"
    assert check(exp(x * z), exp(x), relation="propto", wrt=x).status == "refuted"


def test_a_box_does_not_call_a_definition_proved():
    risk = Symbol("risk")
    chain = derive(risk, step(Rational(1, 4), "Add."), given=define(risk, Group(100, 100) / 800))
    assert re.findall(r'data-status="(\w+)"', result(chain)._repr_html_().split("</style>")[1]) == ["defined"]
