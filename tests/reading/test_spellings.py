"""Each way of typing a formula is read as the sympy that is written beside it."""

import re

import pytest
import sympy as sp
from sympy import Derivative, Integral, KroneckerDelta, Product, Rational, Sum, exp, log, oo, sqrt

from prml_nb import Expectation, Indicator, Scalar
from prml_nb.symbolic.reading import Unreadable, read
from prml_nb.symbolic.reading.forms import plain
from prml_nb.symbolic.reading.standard import GAUSSIAN, SIGMOID


def name(text):
    return sp.Symbol(text, real=True)


def array(text):
    return sp.IndexedBase(text, real=True)


def function(text):
    return sp.Function(text, real=True)


def index(letter, *limits):
    label = sp.Symbol(letter, integer=True)
    return sp.Idx(label, limits) if limits else label


a, b, w, x, y, alpha, mu, sigma, lam = map(name, [*"abwxy", r"\alpha", r"\mu", r"\sigma", r"\lambda"])
D, K, M, N = sp.symbols("D K M N", integer=True, positive=True)
j, k, m, n = map(index, "jkmn")
n_N, k_K, j_K = index("n", 1, N), index("k", 1, K), index("j", 1, K)
t_, w_, x_, y_ = map(array, "twxy")
f = function("f")
X, W = (sp.MatrixSymbol(rf"\mathbf{{{letter}}}", D, 1) for letter in "xw")
A = sp.MatrixSymbol(r"\mathbf{A}", D, D)

SPELLINGS = [
    (2 * x, ["2x", "2 x", "2*x", "x*2", r"2 \times x", "2×x", r"2\,x", "２x"]),
    (a * b, ["ab", "a b", "a*b", r"a \cdot b", "a·b", "(a)(b)", "-a*-b"]),
    (x**2 * y, ["x^{2}y", "x^2y", "x**2 y", "x²y", "x^(2) y", "𝑥²𝑦"]),
    (x**10, ["x^10", "x¹⁰"]),
    (1 / x, ["x^-1", "x^{-1}", "x⁻¹", "x**-1", r"\frac1x", r"\dfrac{1}{x}", "1÷x"]),
    (Rational(1, 2), [r"\frac12", "1/2", "0.5", ".5", "½", r"\tfrac 1 2", "2^-1"]),
    (Rational(1, 1000), ["0.001", "1e-3", "10^-3"]),
    (x / 2, ["1/2 x", "x/2", r"\frac x2", "(1/2)x"]),
    (a / (b * x), ["a/b/x", "a/(bx)", r"\frac{a}{bx}"]),
    (-(x**2), ["-x^2", "−x²"]),
    (alpha, ["alpha", r"\alpha", "α", "𝛼"]),
    (2 * sp.pi * mu, ["2pimu", r"2\pi\mu", "2πµ", "2 pi mu"]),
    (name(r"\epsilon") * name(r"\phi"), [r"\varepsilon\varphi", "eps phi", "ϵϕ", "εφ"]),
    (log(x), ["ln x", "log(x)", r"\ln x", r"\log{x}", "lnx", r"\ln{\left(x \right)}",
        r"\operatorname{ln} x"]),
    (log(2 * sp.pi), ["ln 2pi", r"\ln 2\pi", "ln 2 π"]),
    (log(x) * log(y), ["ln x ln y", r"\ln x \cdot \ln y"]),
    (log(x) ** 2, ["ln(x)^2", r"\ln^2 x", "(ln x)^2"]),
    (log(x**2), [r"\ln x^2"]),
    (log(x) / log(2), [r"\log_2 x", "ln x / ln 2"]),
    (exp(x), ["exp(x)", "e^x", "e**x", r"\exp\{x\}", r"\mathrm{e}^{x}", "eˣ", "exp x"]),
    (exp(-(x**2)), ["e^-x^2", "e^(-x^2)", r"\exp\left[-x^2\right]"]),
    (exp(x_[k]), ["e^x_k", "e^{x_k}"]),
    (sqrt(2 * x), ["sqrt(2x)", r"\sqrt{2x}", "√(2x)", "(2x)^(1/2)", "(2x)^0.5"]),
    (x ** Rational(1, 3), [r"\sqrt[3]{x}"]),
    (sp.erf(x) * sp.tanh(y), ["erf(x) tanh(y)", r"\operatorname{erf}(x)\tanh y", r"\text{erf}(x) tanh y"]),
    (sp.Abs(x) * sp.Abs(y), ["|x||y|", "|x| |y|", r"\left|x\right| \lvert y\rvert", "abs(x) abs(y)"]),
    ((a + b) * x, [r"\left(a + b\right) x", r"\{a + b\} x", "[a + b] x", "{a + b} x", r"\Bigl(a+b\Bigr)x"]),
    (t_[n, k], ["t_{nk}", "t_{n k}", "t_nk", "t_{n,k}", "tₙₖ", "t[n, k]", "t_(nk)"]),
    (y_[k] * y_[j], ["y_ky_j", "y_k y_j", "y_{k}y_{j}"]),
    (t_[n] * log(y_[n]), ["t_nln y_n", r"t_n\ln y_n"]),
    (x_[n] ** 2, ["x_n^2", "x^2_n", "xₙ²", "{x_n}^2"]),
    (y_[n] ** t_[n], ["y_n^t_n", "y_n^{t_n}", "y_n**t_n"]),
    (y ** (1 - x), ["y^{(1-x)}", "y^(1-x)"]),
    (array("w^{(m)}")[n], ["w_n^{(m)}", "w^{(m)}_n", "wₙ⁽ᵐ⁾"]),
    (name("w_{0}"), ["w_0", "w_{0}", "w0", "w₀"]),
    (name("S_{N}"), ["S_N"]),
    (name(r"E_{\mathrm{AV}}"), [r"E_\mathrm{AV}", "E_AV", "E_{AV}", r"E_{\text{AV}}", r"E_{\rm AV}"]),
    (name(r"y_{\mathrm{min}}"), [r"y_{\min}", "y_min", "y_{min}"]),
    (name(r"w^{\mathrm{old}}"), ["w^old", "w^{old}", r"w^{\text{(old)}}", "w^(old)"]),
    (name(r"\bar{x}"), [r"\bar x", r"\overline{x}", "xbar", "x_bar", "x̄", "bar(x)"]),
    (name(r"y^{\star}"), ["y^*", r"y^\star", r"y^{\ast}", "ystar"]),
    (name("p_{+}") - name("p_{-}"), ["p_+ - p_-", "p_{+} - p_{-}", "p₊ − p₋"]),
    (name("x'"), ["x'", r"x^\prime", "x′"]),
    (x_[1] + x_[n], ["x_1 + x_n"]),
    (
        Sum(x_[n_N], n_N),
        [
            r"\sum_{n=1}^N x_n", r"\sum_n x_n", "sum_n x_n", r"\sum\limits^{N}_{n=1} x_n", "∑ₙ xₙ", "Σ_n x_n",
            "sum(x_n)", "sum_(n=1)^N x_n", "sum_n=1^N x_n", "sum_{n=1..N} x_n", "Sum(x[n], (n, 1, N))",
            r"\sum_{1 \le n \le N} x_n",
        ],
    ),
    (Sum(x_[n_N] * y, n_N) + a, [r"\sum_n x_n y + a"]),
    (Sum(x_[n_N], n_N) / N, ["1/N sum_n x_n", r"\frac1N\sum_n x_n"]),
    (Sum(x_[n_N], n_N) / Sum(y_[n_N], n_N), ["sum_n x_n / sum_n y_n"]),
    (Product(x_[k_K], k_K), [r"\prod_k x_k", "prod_k x_k", "∏ₖ xₖ", "Π_k x_k"]),
    (Sum(t_[n_N, k_K], k_K, n_N), [r"\sum_n \sum_k t_{nk}", r"\sum_{n,k} t_{nk}", "sum_nk t_nk"]),
    (y_[k_K] / Sum(y_[j_K], j_K), [r"y_k / \sum_j y_j"]),
    (Sum((1 - KroneckerDelta(j_K, k_K)) * y_[j_K], j_K), [r"\sum_{j \ne k} y_j"]),
    (array(r"\Sigma")[k] * y, ["Σ_k y", r"\Sigma_k y"]),
    (y_[k] * (1 - y_[j]), ["y_k(1 - y_j)"]),
    (lam * (w + 1), [r"\lambda(w + 1)"]),
    (sigma**2 * (x + 1), [r"\sigma^2 (x + 1)"]),
    (f(x), ["f(x)", r"f\left( x \right)"]),
    (f(x) + f(x + 1), ["f(x) + f(x + 1)"]),
    (function(r"\epsilon_{#1}(#2)")(m, x), [r"\epsilon_m(x)", "eps_m(x)"]),
    (function(r"p(#1 \mid #2)")(y, x), ["p(y|x)", r"p(y \mid x)", r"p\left(y \middle| x\right)"]),
    (SIGMOID(a + b), [r"\sigma(a + b)", "σ(a+b)", "sigmoid(a + b)"]),
    (log(y / (1 - y)), [r"\sigma^{-1}(y)", "logit(y)"]),
    (GAUSSIAN(x, mu, sigma**2), [r"\mathcal{N}(x \mid \mu, \sigma^2)", "N(x|mu,sigma^2)", "𝒩(x | μ, σ²)"]),
    (KroneckerDelta(k, j), [r"\delta_{kj}", "I_{kj}", "delta_kj", "δₖⱼ"]),
    (array(r"\pi")[k] * sp.pi, [r"\pi_k \pi"]),
    (Indicator(sp.Ne(y, x)), [r"I(y \ne x)", "I(y != x)", r"\mathbb{1}[y \neq x]"]),
    (
        Derivative(x**2, x),
        [r"\frac{d}{dx} x^2", "d/dx x^2", "d(x^2)/dx", "∂x²/∂x", r"\partial_x x^2", r"\nabla_x x^2",
         r"\frac{\partial x^2}{\partial x}", r"\frac{\mathrm{d}}{\mathrm{d}x} x^2", "d/(dx) (x^2)",
         "(d/dx) x^2"],
    ),
    (Derivative(f(x), x, x), ["d^2/dx^2 f(x)", "f''(x)", r"\frac{d^2 f(x)}{dx^2}", "d/dx d/dx f(x)"]),
    (Derivative(w_[k] ** 2, w_[j]), [r"\frac{\partial w_k^2}{\partial w_j}", "d/dw_j w_k^2"]),
    (Derivative(log(name(r"\eta")), name(r"\eta")), ["d/deta ln eta"]),
    (Derivative(log(sigma), sigma) / (2 * sigma), [r"\frac{\partial}{\partial \sigma^2} \ln\sigma"]),
    (Integral(x + 1, (x, a, b)), [r"\int_a^b (x + 1) dx", r"\int_{a}^{b} x + 1 \,\mathrm{d}x",
        "int_a^b x+1 dx"]),
    (Integral(f(x), (x, -oo, oo)), [r"\int f(x) dx", r"\int_{-\infty}^\infty f(x) dx", "∫ f(x) dx"]),
    (Expectation(f(x), x), [r"\mathbb{E}_x[f(x)]", "E_x[f(x)]", "E[f(x)]", r"\mathbb E\left[f(x)\right]",
        "𝔼[f(x)]"]),
    (sp.Limit(f(x), x, 0, "+"), [r"\lim_{x \to 0^+} f(x)", "lim_{x -> 0^+} f(x)"]),
    (
        Scalar(W.T * X),
        [r"\mathbf{w}^T \mathbf{x}", r"\mathbf w^\top \mathbf x", r"{\bf w}^{\mathrm T}{\bf x}", "w^T x",
        "w^Tx",
         r"\bm{w}^{\mathsf{T}}\vec{x}", "𝐰ᵀ𝐱", r"\mathbf{w} \cdot \mathbf{x}", "w.T @ x",
             r"\mathbf{w^T} \mathbf x"],
    ),
    (Scalar(X.T * A * X), [r"\mathbf{x}^T \mathbf{A} \mathbf{x}", "x^T A x", r"\mathbf{x}^T\mathbf{Ax}"]),
    (Scalar(X.T * X), [r"\|\mathbf{x}\|^2", "||x||^2", r"\lVert x \rVert^2", "‖x‖²", r"|\mathbf{x}|^2"]),
    (Scalar(W.T * X) * W, [r"\mathbf{w}^T \mathbf{x} \mathbf{w}"]),
    (A.I, [r"\mathbf{A}^{-1}", r"inv(\mathbf A)", "𝐀⁻¹"]),
    (sp.Trace(A), [r"\mathrm{Tr}(\mathbf{A})", "tr(A)", r"\operatorname{tr} \mathbf A", r"\text{Tr}[A]"]),
    (sp.Determinant(A), [r"\det \mathbf{A}", r"|\mathbf{A}|", "det(A)", r"\left| \mathbf{A} \right|"]),
    (A + lam * sp.Identity(D), [r"\mathbf{A} + \lambda \mathbf{I}", r"\mathbf{A} + lambda I"]),
    (sp.ImmutableMatrix([a, b]), ["(a, b)", "[a, b]", "(a, b)^T", r"\begin{pmatrix} a \\ b \end{pmatrix}"]),
]  # fmt: skip


@pytest.mark.parametrize(
    ("text", "meant"), [(text, meant) for meant, texts in SPELLINGS for text in texts], ids=str
)
def test_spelling(text, meant):
    (chain,) = read(text).texts[0]
    assert plain(chain.start) == plain(meant)


@pytest.mark.parametrize(
    ("meant", "signs"),
    [
        ("==", ["=", "==", r"\equiv"]), ("<", ["<", r"\lt"]), (">", [">"]), ("!=", [r"\ne", r"\neq", "≠",
        "!="]),
        ("<=", [r"\le", r"\leq", r"\leqslant", "<=", "≤"]), (">=", [r"\ge", r"\geqslant", ">=", "≥", "⩾"]),
    ],
)  # fmt: skip
def test_relations(meant, signs):
    assert [read(f"x {sign} y").texts[0][0].steps[0].relation for sign in signs] == [meant] * len(signs)


@pytest.mark.parametrize(
    "text",
    [
        "a + b = x\n= y", "a + b = x = y.", "a\n+ b =\nx\r\n\r\n  = y  # done", "(a +\nb) = x = y,",
        "1. a + b = x = y",
        r"$$\begin{aligned} a + b &= x \\ &= y \end{aligned}$$", r"\therefore\ a + b = x = y \tag{4.59}",
        "\\begin{align*}\na + b &= x && \\text{by (4.7)} \\\\[2mm]\n&=\ny \\nonumber % why\n\\end{align*}",
        r"\[ a \\ {} + b = x \qquad (1.3) \\ = y \quad \text{(obvious)} \]", "$a + b = x$\n$= y$",
        r"\underbrace{a + b}_{\text{both}} \overset{(2)}{=} x \; = \; \boxed{y}",
        "so a + b = x\n\\text{and we have}\n= y",
    ],
)  # fmt: skip
def test_layout_means_nothing(text):
    (chain,) = read(text).texts[0]
    assert list(map(plain, chain.formulas)) == [a + b, x, y]


@pytest.mark.parametrize(
    ("text", "column", "advice"),
    [
        ("1/2x", 4, "a/(b c)"), ("a/b c", 5, "a/(b c)"), ("ln x y", 6, "ln(a b)"), ("ln p/q", 5, "ln(a/b)"),
        ("ln(x + 1)^2", 1, "(ln(a))^2"), ("e^2x", 4, "e^{ax}"), ("2 3", 3, "between two numbers"),
        (r"2\frac12", 2, "a number and a fraction"), ("2e-1", 1, "power of ten"),
        ("y^t_n", 4, "whose subscript"), ("x^T x + x' x", 9, "x^T"), ("a ∝ b", 3, "wrt x"),
        ("t_nc", 2, "x_{nc}"),
        ("a(b) + a", 1, "both as a function"), ("σ(x + 1) + σ", 1, "sigmoid(...)"), ("d/dx (x) y",
        10, "d/dx (f g)"),
        ("dy/dx", 2, "how this depends"), ("d/dw sum_n y_n^2", 6, "how this depends"), ("E[x] + x",
        1, "what is random"),
        ("x_1 + ... + x_n", 7, r"\sum_{n=1}^N"), ("softmax(a)", 1, "not a word"), (r"\foo x", 1, "not known"),
        ("(a + b", 1, "never closed"), ("a + b)", 6, "never opened"), ("(a + b]", 7, "does not match"),
        ("a +", 4, "stops too soon"), (r"\int x", 1, "dx"), ("sum x", 1, "which index"), ("x ☃",
        3, "no meaning"),
        (r"\mathbf{x} + 1", 14, "beside a vector"), (r"\mathbf{x} \mathbf{y}", 20, "transpose missing"),
        ("given x", 7, "a hypothesis is a relation"), ("given x := 1, x := 2", 15, "defined already"),
        ("x = y + const", 3, "wrt x"),
    ],
)  # fmt: skip
def test_what_is_unclear_is_asked_about(text, column, advice):
    with pytest.raises(Unreadable, match=rf"^Column {column}, .*{re.escape(advice)}"):
        read(text)


def test_an_error_names_its_line():
    with pytest.raises(ValueError, match="^Line 3, column 5, at “= α ▸☃”"):
        read("x = y\n\n= α ☃")
