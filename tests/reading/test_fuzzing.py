"""Any text gives verdicts or a ValueError that names a place, and none of it reaches the page as markup."""

import random
import re

import pytest

from prml_nb import mark
from prml_nb.symbolic.marking import preview
from prml_nb.symbolic.reading import Unreadable

PIECES = r"""
x y a n k N e d E I A w f p T 0 1 2 10 0.5 + - * / ^ _ = < >= != := ( ) ( ) [ ] { } | || , . ' ! & \\ $ %
^T ^2
^{-1} _n _k _{nk} _0 _{n+1} ^{(m)} \sum \sum_n \sum_{n=1}^N \prod_k \int dx \int_0^1 d/dx \partial \nabla_w
\frac
\sqrt ln exp tanh Tr det max var \sigma \pi \delta_{kj} \mathbf \mathbf{x} \mathbf{A} \mathbf{I} \mathbb{E}
\bar
\mathcal{N} \mid \left( \right) \left. \right| \text \text{if} \begin{pmatrix} \end{pmatrix} \begin{align}
\lim
\to \infty \in given where for symmetric vector const wrt \propto ² ₙ ᵀ Σ ∑ α 𝐱 ½ √ ̄ <b> \def \href " #
""".split() + ["\n", " "]  # noqa: SIM905  # fmt: skip
SOUND = [
    "given y_k := e^{a_k} / \\sum_j e^{a_j} \n \\partial y_k / \\partial a_j = y_k ( \\delta_{kj} - y_j )",
    "( x - w ) ^T A ( x - w ) = Tr ( A ( x - w ) ( x - w ) ^T )",
    "given f ( x ) := x ^2 , 0 < p < 1 \n \\int_0^1 f ( x ) dx >= p ln p",
    "\\mathbb{E} [ ( x - a ) ^2 ] = var [ x ] + ( \\mathbb{E} [ x ] - a ) ^2",
    "\\frac { d } { dx } \\sum_{n=1}^N \\mathcal{N} ( x _n | x , 1 ) = \\left. | x | \\right| _{x=1}",
    "given E ( \\mathbf{w} ) := \\mathbf{w} ^T \\mathbf{x} _n \n \\nabla_w E = \\mathbf{x} _n",
]
# Every command that a formula may be printed with. Any other has come from the typed text.
PRINTED = re.compile(
    r"alpha|beta|delta|omega|pi|sigma|xi|Sigma|Phi|Gamma|math(bf|bb|cal|rm|sf)|boldsymbol|bar|dot|frac|sqrt|sum"
    r"|prod|int|lim|to|infty|partial|nabla|left|right|ln|exp|tanh|max|min|det|operatorname|text|quad|begin|end"
    r"|cdot|mid|in|[lgn]eq?|propto|approx|[lr]?[Vv]ert|star|Rightarrow|binom|times"
)


def garbled(rng):
    if rng.random() < 0.25:
        return rng.choice(["", " "]).join(rng.choices(PIECES, k=rng.randint(1, 9)))
    pieces = rng.choice(SOUND).split(" ")
    for _ in range(rng.randint(1, 2)):
        at = rng.randrange(len(pieces))
        pieces[at : at + rng.randint(0, 2)] = rng.choices(PIECES, k=rng.randint(0, 2))
    return " ".join(pieces)


@pytest.mark.parametrize("seed", range(4))
def test_garbled_text_is_read_or_refused_with_a_place(seed):
    rng = random.Random(seed)
    read = 0
    for _ in range(250):
        text = garbled(rng)
        try:
            tex = preview(text)
        except Unreadable as error:
            assert 0 <= error.place.offset <= len(text) and "no meaning as it stands" not in error.advice, (
                text
            )
        else:
            read += 1
            assert all(map(PRINTED.fullmatch, re.findall(r"(?<!\\)\\([A-Za-z]+)", tex))), text
            assert tex.count("{") - tex.count(r"\{") == tex.count("}") - tex.count(r"\}"), text
    assert read > 15


def test_garbled_steps_get_verdicts():
    rng = random.Random(0)
    statuses = set()
    for _ in range(40):
        sides = (
            " ".join(
                rng.choices(["x", "x", "y", "0", "1", "2", "+", "-", "/", "^2", "ln", "exp", "sqrt"], k=3)
            )
            for _ in "lr"
        )  # noqa: SIM905
        try:
            statuses |= set(mark(rng.choice([" = ", " <= "]).join(sides)).statuses)
        except Unreadable:
            statuses.add("unreadable")
    assert {"refuted", "unreadable"} <= statuses <= {"proved", "refuted", "undecided", "unreadable"}


@pytest.mark.parametrize(
    ("text", "words"),
    [
        ("x + " * 3000 + "x = 1", "at most 10000 characters"),
        ("(" * 500 + "x" + ")" * 500 + " = x", "nested"),
        (r"\sqrt" * 1000 + "x = 1", "something must follow|nested"),
        ("x" + "^x" * 3000 + " = 1", "nested|too long|digits"),
        ("ln " * 2000 + "x = 1", "factors"),
        ("x" + "!" * 2000 + " = 1", "nested|digits"),
        ("x" + " = x" * 100, "at most 60 steps"),
        ("9" * 100 + " = 1", "digits"),
        ("1e999999999 = 1", "digits"),
        ("9^9^9 = 1", "digits"),
        ("x^1000000 = 1", "digits"),
        ("(10^9)! = 1", "digits"),
        ("exp(10^9 ln 2) = 1", "digits"),
        ("given a := 10^9\n2^a = 1", "digits"),
        ("given a = 10^9\n2^a = 1", "digits"),
        ("given f(x) := x^100\nf(f(f(f(2)))) = 1", "digits"),
        (r"\sum_{n=1}^{10^9} n = 1", "at most 1000"),
        ("var[" * 19 + "x" + "]" * 19 + " = 1", "too long"),
        (
            "given " + ", ".join(f"a_{i + 1} := a_{i} + ln(a_{i})" for i in range(40)) + "\na_40 = 1",
            "too long",
        ),
    ],
    ids=lambda text: text[:20],
)
def test_text_past_a_limit_is_refused(text, words):
    with pytest.raises(ValueError, match=words):
        mark(text)


@pytest.mark.parametrize(
    "text",
    [
        "__import__('os').getcwd() = 1", r"\href{javascript:x}{y} = 1", r"\def\x{1} x = 1",
        r"\require{html} x = x",
        r"x_{\mathrm{a\style{b}{c}}} = 1", r"\mathrm{<b>} = 1", r"\text{\unicode{65}} = 1",
        "x = x</span><img>",
    ],
)  # fmt: skip
def test_code_and_markup_are_refused(text):
    with pytest.raises(Unreadable):
        mark(text)


def test_comments_and_tags_do_not_reach_the_page():
    html = mark(r"x + x = 2x \tag{<img>} \label{evil} % <script>evil()</script> \)")._repr_html_()
    assert "evil" not in html and "<img" not in html
