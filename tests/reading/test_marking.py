"""``mark`` gives the exact verdicts on derivations as students type them, and shows what it inferred."""

import pytest

from prml_nb import mark

P, R = "proved", "refuted"
LOGISTIC = r"""
given y_n := \sigma(\mathbf{w}^\mathrm{T}\boldsymbol\phi_n)
given E(\mathbf{w}) := -\sum_{n=1}^N \{t_n \ln y_n + (1 - t_n) \ln(1 - y_n)\}
"""
DERIVATIONS = {
    "one slip does not hide the next": (
        "(a + b)^2 = a^2 + b^2\n= (a + b)(a - b) + 2b^2\n= a^2", [R, P, R],
    ),
    "a hypothesis holds for what follows": ("|x| = x\ngiven x > 0\n|x| = x", [R, P]),
    "where explains the chain before it": ("y^2 = 4x^2 where y = 2x", [P]),
    "a proviso is for its own chain": (r"\delta_{kj} a = 0 for j != k" "\n" r"\delta_{kj} a = 0", [P, R]),
    "steps after a definition are checked": ("given y := (a + b)^2 = a^2 + b^2", [R]),
    "a logarithm's conditions stay with its step": ("ln(ab) = ln a + ln b\nsqrt(a^2) = a", [P, R]),
    "labels": ("given t_n in {0, 1}\nsum_n t_n^2 = sum_n t_n = N", [P, R]),
    "intervals": ("given x in [0, 1]\nx^2 <= x < 1", [P, R]),
    "the sample mean": ("given x̄ := (1/N) Σ_n x_n\nΣ_n (x_n − x̄)² = Σ_n x_n² − N x̄² = Σ_n x_n² − x̄²",
        [P, R]),
    "a running mean": (
        r"given \mu_N := \frac1N \sum_{n=1}^N x_n" "\n" r"\mu_{N+1} = \mu_N + \frac{x_{N+1} - \mu_N}{N + 1}",
        [P],
    ),
    "by a variance": (r"\frac{\partial}{\partial \sigma^2} \ln\sigma^2 = \frac{1}{\sigma^2}", [P]),
    "a defined function": ("given H(p) := -p ln p - (1 - p) ln(1 - p)\nH'(1/2) = 0\ndH/dp = 0", [P, R]),
    "a slope at a point": ("given y := x^3\ndy/dx|_{x=2} = 12", [P]),
    "a stationary point": ("given z = k\nd/dz (k ln z - z) = 0", [P]),
    "an index by its company": ("given w_h := p_h / sum_l p_l\nw_h w_g = p_h p_g / (sum_l p_l)^2", [P]),
    "a minus after an operator": ("sum_n -x_n + d/dx -x^2 + exp -x = e^-x - 2x - sum_n x_n", [P]),
    "class densities": (
        "given p(x|C_k) := a_k exp(-a_k x)\nln(p(x|C_1)/p(x|C_2)) = (a_2 - a_1) x + ln(a_1/a_2)", [P],
    ),
    "defined by its square": ("given s^2 := 1/N sum_n x_n^2\nN s^4 = s^2 sum_n x_n^2", [P]),
    "whose subscript": ("ln(mu^x_n) = x_n ln mu", [P]),
    "the sigmoid, bare": ("given σ := 1/(1 + e^-a)\ndσ/da = σ(1 - σ)", [P]),
    "the sigmoid, as PRML has it": (r"\frac{d\sigma}{da} = \sigma(1 - \sigma) = \sigma^2", [P, R]),
    "parallel vectors": (r"d d^T w \propto d \propto w", [P, R]),
    "two numbers in a row": ("w^T d d^T w = (w^T d)^2 = w^T d w^T w", [P, R]),
    "the chain rule": ("d/dx f(g(x)) = f'(g(x)) g'(x) = f'(x) g'(x)", [P, R]),
    "a prior called pi": ("d/dpi (a ln pi) = a/pi", [P]),
    "a variance": ("var[x] = E[x^2] - E[x]^2 = 0", [P, R]),
    "two random variables": ("cov[x, y] = E[xy] - E[x]E[y] = 0", [P, R]),
    "a random sample": ("given E[x_n] = mu\nE[1/N sum_n x_n] = mu", [P]),
    "a random vector": (r"cov[\mathbf x] = E[\mathbf x \mathbf x^T] - E[\mathbf x] E[\mathbf x]^T", [P]),
    "uncorrelated errors": (
        "given E_x[eps_m(x) eps_l(x)] = 0 for m != l\nE_x[(sum_m eps_m(x))^2] = sum_m E_x[eps_m(x)^2]", [P],
    ),
    "a gradient in LaTeX": (LOGISTIC + r"\nabla E(\mathbf{w}) = \sum_n (y_n - t_n) \boldsymbol\phi_n", [P]),
    "a gradient in plain text": (
        "given E := 1/2 sum_n (t_n - w^T phi(x_n))^2\ndE/dw = sum_n (t_n - w^T phi(x_n)) phi(x_n)", [R],
    ),
    "by one entry": ("d/dw_j sum_n w^T phi_n = sum_n phi_nj", [P]),
    "symmetry": ("d/dx x^T A x = 2Ax\ngiven A symmetric\nd/dx x^T A x = 2Ax", [R, P]),
    "matrices do not commute": (r"(\mathbf{AB})^T = \mathbf{B}^T \mathbf{A}^T = A^T B^T", [P, R]),
    "a Hessian": (r"\frac{\partial^2}{\partial w \partial w^T} \|\mathbf w\|^2 = 2 \mathbf I",
        [P]),
    "defined by its inverse": ("given S^-1 := a I + b X^T X\nw^T S^-1 w = a w^T w + b ||X w||^2", [P]),
    "a function of a vector": ("given y(x) := w^T x + w_0\ny(a) - y(b) = w^T (a - b)", [P]),
    "a vector with two uses": ("sum_n f(t_n | x_n) w^T x_n = w^T sum_n f(t_n | x_n) x_n = 0", [P, R]),
    "a Gaussian's mean": ("d/dmu ln N(x | mu, Sigma) = (x - mu)/Sigma", [P]),
    "the Gaussian of a vector": (
        r"\nabla_{\mathbf w} \ln \mathcal N(\mathbf w | \mathbf 0, \alpha^{-1} \mathbf I) = -\alpha w",
        [P],
    ),
    "responsibilities": (
        r"given \gamma(z_{nk}) := \pi_k p_{nk} / \sum_j \pi_j p_{nj}" "\n" r"\sum_j \gamma(z_{nj}) = 1", [P],
    ),
    "a class": (r"\sum_{n \in C_1} (x_n + y_n) = \sum_{n \in C_1} x_n + \sum_{n \in C_1} y_n = 0", [P, R]),
    "two labels": (r"\sum_{t \in \{-1, 1\}} e^{-ty} = e^y + e^{-y}", [P]),
    "a sum over all Z": (r"given \sum_{\mathbf Z} q(\mathbf Z) = 1" "\n"
        r"\sum_{\mathbf Z} c q(\mathbf Z) = c", [P]),
    "a latent label": (r"\prod_n \sum_{z_n=1}^K p(x_n | z_n) = \prod_n \sum_k p(x_n | k)", [P]),
    "a round of boosting": (
        "given w_n^{(m+1)} := w_n^{(m)} e^{alpha_m}\nln w_n^{(m+1)} = ln w_n^{(m)} + alpha_m", [P],
    ),
    "up to a constant": ("-(x - mu)^2/2 = x mu - x^2/2 + const\n= -x^2/2 + const wrt x", [P, R]),
    "up to a factor": (r"e^{-(x + a)} \propto e^{-x} \propto e^{-ax} wrt x", [P, R]),
    "an approximation": (r"\ln(1 + x) \simeq x", ["approximate"]),
}  # fmt: skip


@pytest.mark.parametrize(("text", "statuses"), DERIVATIONS.values(), ids=DERIVATIONS)
def test_verdicts(text, statuses):
    marked = mark(text)
    assert marked.statuses == statuses
    assert marked._repr_html_().count('data-status="refuted" ') == statuses.count(R)


@pytest.mark.parametrize(
    "text",
    [
        "f(2x + 2y) = 2f(x + y)",  # not if f were a factor
        "given sigma_x = 2\nsigma_y = 2",  # not if x were an index, which means "for all"
        r"\sum_m w^{(m)} = M w^{(1)}",
        r"\mathbb{E}_x[x_n^2] = \mathbb{E}_x[x_n]^2",
        r"\mathbb{E}_{\mathcal D}[y^2] = \mathbb{E}_{\mathcal D}[y]^2",
        r"\frac{\partial}{\partial w} \mathbf{w}^T \mathbf{w} = 0",
        r"\frac{\partial}{\partial \mathbf{w}} \sum_i w_i^2 = 0",
        r"\sum_n a_n + b = \sum_n (a_n + b)",
        "x^{(n)} x^{(m)} = x^{(n+1)}",
        "given p(x | C_1) := a e^{-ax}\np(x | C_2) = p(x | C_1)",
        "given p(C_1) := 1/3\np(C_2) = 1/3",
        "given p(t = 1 | x) := σ(x)\np(t = 0 | x) = σ(x)",
        "given y_1 := 2x\ny_n = 2x",
    ],
)
def test_what_a_careless_reading_would_prove_is_refuted(text):
    assert mark(text).statuses == [R]


@pytest.mark.parametrize(
    "text",
    ["given y = a\n= b", "a = b if j = k\n= c if j != k", "given x_n > 0 for n < 3\nx_n > 0", "x + 1", ""],
)
def test_nothing_is_silently_assumed_or_skipped(text):
    with pytest.raises(ValueError, match="olumn"):
        mark(text)


@pytest.mark.parametrize(
    ("text", "note"),
    [
        ("AB = BA", "$A$ and $B$ are numbers"),
        ("1/N sum_i 1 = 1", "$N$ is not the limit of any sum"),
        ("ln(2/a) = ln 2 - ln a", "Taken as given: $a > 0$."),
        ("lambda(x + 1) = lambda(1 + x)", r"$\lambda$ multiplies the bracket after it"),
        ("y(x) = y(x) + 0", "$y(x)$ is any function"),
        ("E[ax] = a E[x]", "$x$ is random"),
        ("Tr(AB) = Tr(BA)", r"$\mathbf{A}$ is $D \times M$; $\mathbf{B}$ is $M \times D$"),
        ("given A in R^{N x K}\nTr(A^T A) >= 0", r"$\mathbf{A}$ is $N \times K$"),
        ("ln(x^2) = 2 ln x", "Taken as given: $x^{2} > 0$ and $x > 0$."),
    ],
)
def test_what_was_inferred_is_shown(text, note):
    marked = mark(text)
    assert note in " ".join(marked.notes)
    assert 'class="prml-read"' in marked._repr_html_()


def test_a_line_is_shown_as_it_was_typed():
    html = mark("x/x + ln(e^a) - (b - b) = 1 + a")._repr_html_()
    assert r"\frac{x}{x} + \ln\left(e^{a}\right) - \left(b - b\right)" in html
