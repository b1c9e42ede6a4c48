"""Questions accept every right form, and nothing that only looks like an answer."""

import dataclasses
import re

import pytest

from prml_nb.symbolic.questions import Question

ABSTAIN = Question(
    "abstain", "Which $\\alpha$ is best?",
    unknown=r"\alpha", step=r"d/d\alpha (p e^{-\alpha/2} + q e^{\alpha/2} + 1 - p - q) = 0",
    given="p > 0, q > 0, p + q < 1", names="p, q", answer="ln(p/q)",
    slips={"ln((1 - q)/q)": "That counts abstentions as right."},
)  # fmt: skip
COUNTS = Question(
    "counts", "Find the gradient.",
    unknown=r"\partial E/\partial w_{ji}",
    given=[
        r"a_{nk} := \sum_{i=1}^M w_{ki} \phi_{ni}", r"y_{nk} := e^{a_{nk}} / \sum_j e^{a_{nj}}",
        r"E := -\sum_n \sum_k t_{nk} \ln y_{nk}", r"\sum_k t_{nk} = r_n",
    ],
    names=r"y_{nj}, t_{nj}, r_n, \phi_{ni}", answer=r"\sum_n (r_n y_{nj} - t_{nj}) \phi_{ni}",
)  # fmt: skip
LEAF = Question(
    "leaf", "Which prediction is best?",
    unknown="y", step=r"d/dy (\sum_n (y - t_n)^2 + \kappa y^2) = 0", given=r"\kappa > 0",
    names=r"t_n, N, \kappa", answer=r"\frac{1}{N + \kappa} \sum_n t_n",
)  # fmt: skip
PRECISION = Question(
    "precision", "Find each variance.",
    unknown=r"1/\beta_k",
    step=r"\partial/\partial\beta_j (D/2 \sum_n \sum_k \gamma_{nk} \ln\beta_k - 1/2 \sum_k \beta_k E_k) = 0",
    given=r"\gamma_{nk} > 0, E_k > 0, D > 0", names=r"E_k, \gamma_{nk}, D, N",
    answer=r"E_k / (D \sum_n \gamma_{nk})", slips={"E_k/(N D)": "Each component has its own share."},
)  # fmt: skip
BIAS = Question(
    "bias", "Find the bias.",
    unknown="b",
    step=r"\|\mathbf x - \boldsymbol\mu_2\|^2 - \|\mathbf x - \boldsymbol\mu_1\|^2"
    r" = 2 (\boldsymbol\mu_1 - \boldsymbol\mu_2)^T \mathbf x + b",
    names=r"\boldsymbol\mu_1, \boldsymbol\mu_2",
    answer=r"\|\boldsymbol\mu_2\|^2 - \|\boldsymbol\mu_1\|^2",
)  # fmt: skip
SIMPLIFY = Question(
    "simplify",
    "Simplify.",
    unknown=r"\frac{1}{1 + e^{-a}} + \frac{1}{1 + e^a} + a",
    names="a",
    answer="1 + a",
)
WEIGHTS = Question(
    "weights", "Find both.", unknown="a, b", step=["a + b = 1", "a = 3b"], answer="3/4, 1/4"
)  # fmt: skip
LENGTH = Question("length", "Simplify.", unknown=r"\sqrt{x^2 y^4}", names="x, y", answer="|x| y^2")
SQUARES = Question(
    "squares", "Show it.", step=r"a^2 + b^2 \ge 2ab", lines=2,
    answer="a^2 + b^2 = (a - b)^2 + 2ab\n>= 2ab",
    slips={"a^2 + b^2 = (a - b)^2 - 2ab\n>= 2ab": "Mind the sign of the cross term."},
)  # fmt: skip
MODE = Question("mode", "Where?", unknown="z", step="d/dz (k ln z - z) = 0", names="k", answer="k")
SLOPE = Question(
    "slope", "Show it.", step="d/da σ(a) = σ(a)(1 - σ(a))", lines=2,
    answer="d/da σ(a) = e^-a/(1 + e^-a)^2 = σ(a)(1 - σ(a))",
)  # fmt: skip
ALL = [SLOPE, MODE, ABSTAIN, COUNTS, LEAF, PRECISION, BIAS, SIMPLIFY, WEIGHTS, LENGTH, SQUARES]


@pytest.mark.parametrize("question", ALL, ids=lambda question: question.key)
def test_a_question_verifies_shows_itself_and_survives_json(question):
    copy = Question.from_json(question.to_json())
    assert copy == question
    copy.verify()
    assert 'class="math"' in copy.statement_html() + copy.answer_html()
    assert copy.names_html().endswith(".")
    assert copy.label().endswith("=") == bool(question.unknown)


@pytest.mark.parametrize(
    ("question", "text"),
    [
        (ABSTAIN, "log p - log q"),
        (ABSTAIN, r"$\alpha = -\ln\frac{q}{p}$"),
        (ABSTAIN, "α = 2 ln √(p/q)"),
        (COUNTS, "sum_n phi_ni (r_n y_nj - t_nj)"),
        (COUNTS, "∑ₘ rₘ yₘⱼ φₘᵢ − ∑ₙ tₙⱼ φₙᵢ"),
        (COUNTS, "sum_k (r_k y_kj - t_kj) phi_ki"),
        (COUNTS, "Sum((r[n] * y[n, j] - t[n, j]) * phi[n, i], n)"),
        (LEAF, "sum_i t_i/(kappa + N)"),
        (LEAF, "sum(t_n) / (N + kappa)"),
        (PRECISION, "1/beta_k = E_k/D/sum_n gamma_nk"),
        (BIAS, "mu_2^T mu_2 - mu_1^T mu_1"),
        (BIAS, "(mu2 - mu1)^T (mu2 + mu1)"),
        (BIAS, "|mu_2|^2 - mu_1 · mu_1"),
        (SIMPLIFY, "a + 1"),
        (WEIGHTS, "0.75, 0.25"),
        (WEIGHTS, "b = 1/4, a = 3/4"),
        (SQUARES, "a^2 + b^2 - 2ab = (a - b)^2 >= 0"),
        (SLOPE, "d/da 1/(1 + e^-a) = e^-a/(1 + e^-a)^2 = σ(a)(1 - σ(a))"),
        (SLOPE, "σ'(a) = e^-a/(1 + e^-a)^2\nσ(a)(1 - σ(a)) = e^-a/(1 + e^-a)^2"),
        (SQUARES, "2ab <= 2ab + (b - a)^2 = b^2 + a^2"),
        (SQUARES, "given d := a - b\na^2 + b^2 = d^2 + 2ab\nd^2 + 2ab >= 2ab"),
    ],
)
def test_any_right_form_is_right(question, text):
    assert question.mark(text).status == "right"


@pytest.mark.parametrize(
    ("question", "text", "words"),
    [
        (ABSTAIN, "p/q", "the step then fails"),
        (ABSTAIN, "ln(1/q - 1)", "counts abstentions"),
        (ABSTAIN, "alpha", "asked about"),
        (ABSTAIN, "ln(p/r)", "not among the names"),
        (ABSTAIN, "1/0", "divides by zero"),
        (ABSTAIN, "given p = q\n0", "formula alone"),
        (ABSTAIN, "0 if p = q", "formula alone"),
        (ABSTAIN, "p = q", "just the formula"),
        (COUNTS, r"\partial E/\partial w_{ji}", "asked about"),
        (COUNTS, r"(r_n y_{nj} - t_{nj}) \phi_{ni}", "left over"),
        (LEAF, "N t_n/(N + kappa)", "left over"),
        (PRECISION, "E_k/N/D", "own share"),
        (BIAS, "mu_2 - mu_1", "vector"),
        (BIAS, "mu_1 mu_2", "transpose missing"),
        (SIMPLIFY, "a + 1/(e^a + 1) + 1/(1 + exp(-a))", "question again"),
        (SIMPLIFY, "2(a + 1/(e^a + 1) + 1/(1 + exp(-a)))/2 + 0", "question again"),
        (SIMPLIFY, "a + 1/(e^a + 1) + e^a/(1 + e^a)", "question again"),
        (SIMPLIFY, "d/da (a + a^2/2)", "Work out the derivative"),
        (WEIGHTS, "1/4, 3/4", "step 2 is false"),
        (WEIGHTS, "3/4", "2 formulas"),
        (LENGTH, "exp(ln x) y^2", "fails"),
        (SQUARES, "2ab - a^2 - b^2 = -(a - b)^2 <= 0 <= 1", "Start from"),
        (SQUARES, "a^2 + b^2 >= 0\n2ab + (a - b)^2 >= 0", "Start from"),
        (SQUARES, "a^2 + b^2 >= -a^2 - b^2\n2ab >= -a^2 - b^2", "do not add up"),
        (SQUARES, "a^2 + b^2 >= 2ab", "at least 2 steps"),
        (SQUARES, "a^2 + b^2 = b^2 + a a + 0 >= 2ab = 2ba", "at least 2 steps"),
        (SQUARES, "a^2 + b^2 = (a - b)^2 + 2ab >= -(a - b)^2 + 2ab", "end at"),
        (SQUARES, "a^2 + b^2 <= 2a^2 + b^2 >= 2ab", "do not add up"),
        (SQUARES, "a^2 + b^2 = (a + b)^2 >= 2ab", "Step 1 is false"),
        (SQUARES, "a^2 + b^2 = -2ab + (b - a)^2", "cross term"),
        (SQUARES, "given a = b\na^2 + b^2 = 2a^2 >= 2ab", "not add hypotheses"),
        (SQUARES, "given a := b\na^2 + b^2 = 2a^2 >= 2ab", "not add hypotheses"),
    ],
)
def test_what_is_no_answer_is_wrong_and_is_told_why(question, text, words):
    feedback = question.mark(text)
    assert (feedback.status, words in feedback.message) == ("wrong", True), feedback


def test_an_answer_that_contradicts_the_hypotheses_is_not_right():
    positive = dataclasses.replace(ABSTAIN, given="p > 0, q > 0, alpha > 0")
    assert positive.mark("-p").status == "undecided"


def test_a_wrong_answer_gets_numbers():
    html = ABSTAIN.mark("p/q")._repr_html_()
    assert re.search(r"p = [\d/\\]", html) and r"\alpha = \frac{p}{q}" in html


@pytest.mark.parametrize(
    "text", ["", "  ", "ln(p/", "p ± q", "<script>alert(1)</script>", r"\href{x}{p}", "$"]
)
def test_unreadable_text_gets_feedback_and_stays_text(text):
    feedback = ABSTAIN.mark(text)
    assert feedback.status == "unreadable"
    assert "<script" not in feedback._repr_html_() and 'class="math"' not in feedback._repr_html_()


@pytest.mark.parametrize(
    ("typed", "message"),
    [("0.444", "This is close, but give the exact value."), ("1/2", "This is not the value.")],
)
def test_a_wrong_number_is_not_told_the_right_one(typed, message):
    feedback = Question("gini", "", unknown="G", given="G := 2 (1/3) (2/3)", answer="4/9").mark(typed)
    assert (feedback.status, feedback.message, feedback.details) == ("wrong", message, "")


def test_a_standard_function_does_not_answer_a_question_about_itself():
    probit = Question("erf", "", unknown=r"\Phi(a)", names="a", answer="(1 + erf(a/sqrt(2)))/2")
    assert [probit.mark(text).status for text in ("1 - Phi(-a)", "erfc(-a/sqrt 2)/2")] == ["wrong", "right"]


def test_a_missing_underscore_is_named_or_made_good():
    mean = Question("m", "", unknown="m", given=r"m := \sum_k p_k y_k + p_j", names="p_k, y_k", answer="0")
    feedback = mean.mark("pj")
    assert feedback.status == "unreadable" and feedback.message.startswith(
        "$p$ needs a subscript, as in $p_{k}$"
    )
    assert mean.read("sumk p_k y_k") == mean.read("sum_k p_k y_k")


def test_a_digit_after_a_greek_letter_is_its_subscript():
    assert BIAS.read("μ1 - μ2") == BIAS.read("mu_1 - mu_2")
    assert BIAS.read("Σ1^-1 μ1") == BIAS.read(r"\Sigma_1^{-1} \mu_1")
    assert ABSTAIN.read(r"\frac\pi2") == ABSTAIN.read("pi/2")


def test_read_gives_the_latex_without_a_verdict():
    assert ABSTAIN.read("log(q)/2") == r"\frac{1}{2}\,\ln q"
    assert BIAS.read("mu1") == r"\boldsymbol{\mu}_{1}"
    with pytest.raises(ValueError, match="Column 3"):
        ABSTAIN.read("ln(p")


@pytest.mark.parametrize(
    ("change", "words"),
    [
        ({"answer": "ln(q/p)"}, "is wrong"),
        ({"slips": {"ln p - ln q": "No."}}, "is right"),
        ({"slips": {"ln(p/": "No."}}, "is unreadable"),
        ({"given": "p >"}, "question 'abstain': Column"),
        ({"names": "p"}, "not among the names"),
        ({"step": "alpha + p = p + alpha"}, "whatever the unknown is"),
    ],
)
def test_verify_finds_a_faulty_question(change, words):
    with pytest.raises(ValueError, match=words):
        dataclasses.replace(ABSTAIN, **change).verify()
