"""Each true step is paired with a near miss. The first must be proved and the second refuted."""

import pytest
from sympy import (
    Abs,
    Contains,
    Derivative,
    DiagMatrix,
    Eq,
    FiniteSet,
    Function,
    Idx,
    Implies,
    IndexedBase,
    Integral,
    KroneckerDelta,
    Limit,
    Matrix,
    MatrixSymbol,
    Ne,
    Product,
    Rational,
    S,
    Subs,
    Sum,
    Symbol,
    Trace,
    cos,
    cosh,
    erf,
    exp,
    gamma,
    log,
    oo,
    pi,
    sin,
    sinh,
    sqrt,
    symbols,
    tanh,
)

from prml_nb import Expectation, Indicator, check, define

N, K, M = symbols("N K M", integer=True, positive=True)
n, m = Idx("n", (1, N)), Idx("m", (1, N))
k, j, c = (Idx(name, (1, K)) for name in "kjc")
i, l = Idx("i", (1, M)), Idx("l", (1, M))
r = Symbol("r", integer=True)
x, z, mu, alpha, rho = symbols("x z mu alpha rho")
beta, eps, s = symbols("beta epsilon s", positive=True)
a, b, t, u, y, W, phi, C = (IndexedBase(name) for name in ["a", "b", "t", "u", "y", "W", "phi", "C"])
w, p, g = (IndexedBase(name, positive=True) for name in "wpg")
f, e, sigma = Function("f"), Function("e"), Function("sigma")
delta = KroneckerDelta
A, B, v = MatrixSymbol("A", M, M), MatrixSymbol("B", M, M), MatrixSymbol("v", M, 1)

sums_to_one = Eq(Sum(p[k], k), 1)
softmax = define(y[k], exp(a[k]) / Sum(exp(a[c]), c))
model = [define(y[n, k], exp(a[n, k]) / Sum(exp(a[n, c]), c)), define(a[n, k], Sum(W[k, i] * phi[n, i], i))]
one_of_k = Eq(Sum(t[n, k], k), 1)
cross_entropy = -Sum(t[n, k] * log(y[n, k]), k, n)
sigmoid = define(sigma(x), 1 / (1 + exp(-x)))
uncorrelated = Implies(Ne(i, l), Eq(Expectation(e(i, x) * e(l, x), x), 0))
labels = [Eq(t[n] ** 2, 1), Contains(u[n], FiniteSet(-1, 1))]
wrong = Indicator(Ne(u[n], t[n]))
mean = Sum(t[m], m) / N
normal = sqrt(beta / (2 * pi)) * exp(-beta * (x - mu) ** 2 / 2)
boost = exp(alpha / 2) * eps + exp(-alpha / 2) * (1 - eps)
best_alpha = [Eq(alpha, log((1 - eps) / eps)), eps < 1]

# name: (left, true right, false right, hypotheses)
EQUATIONS = {
    "renamed": (Sum(a[k], k), Sum(a[j], j), Sum(a[n], n), []),
    "swapped": (Sum(C[n, k], n, k), Sum(C[m, j], j, m), Sum(C[j, m], j, m), []),
    "square of a sum": (Sum(a[k], k) ** 2, Sum(a[k] * a[j], k, j), Sum(a[k] ** 2, k), []),
    "swapped under a log": (log(Sum(w[n, k], n, k)), log(Sum(w[n, k], k, n)), Sum(log(w[n, k]), k, n), []),
    "delta": (Sum(delta(k, j) * a[k], k), a[j], a[1], []),
    "two free indices": (delta(k, j) * a[k], delta(k, j) * a[j], a[j], []),
    "sum to one": (
        Sum(p[k] * (a[k] - x), k),
        Sum(p[k] * a[k], k) - x,
        Sum(p[k] * a[k], k) - K * x,
        [sums_to_one],
    ),
    "rows sum to one": (Sum(t[n, k], n, k), N, K, [one_of_k]),
    "last term": (Sum(a[r], (r, 1, N + 1)), Sum(a[n], n) + a[N + 1], Sum(a[n], n) + a[N], []),
    "telescope": (Sum(a[r + 1] - a[r], (r, 1, N)), a[N + 1] - a[1], a[N] - a[1], []),
    "first integers": (Sum(r, (r, 0, N)), N * (N + 1) / 2, N * (N - 1) / 2, []),
    "last factor": (Product(a[r], (r, 1, N + 1)), Product(a[n], n) * a[N + 1], Product(a[n], n), []),
    "constant factor": (Product(x * a[n], n), x**N * Product(a[n], n), x * Product(a[n], n), []),
    "log of a product": (
        log(Product(w[k] ** t[n, k], k, n)),
        Sum(t[n, k] * log(w[k]), n, k),
        Sum(t[n, k] * w[k], n, k),
        [],
    ),
    "one factor chosen": (Product(w[k] ** delta(k, j), k), w[j], w[j] ** K, []),
    "product rule": (Derivative(Product(w[n], n), w[m]), Product(w[n], n) / w[m], Product(w[n], n), []),
    "softmax slope": (Derivative(y[k], a[j]), y[k] * (delta(k, j) - y[j]), y[k] * (1 - y[j]), [softmax]),
    "softmax sums to one": (Sum(y[k], k), 1, K, [softmax]),
    "softmax gradient": (
        Derivative(cross_entropy, W[j, l]),
        Sum((y[n, j] - t[n, j]) * phi[n, l], n),
        Sum((t[n, j] - y[n, j]) * phi[n, l], n),
        [*model, one_of_k],
    ),
    "softmax Hessian": (
        Derivative(cross_entropy, W[j, l], W[k, i]),
        Sum(y[n, k] * (delta(k, j) - y[n, j]) * phi[n, l] * phi[n, i], n),
        -Sum(y[n, k] * (delta(k, j) - y[n, j]) * phi[n, l] * phi[n, i], n),
        [*model, one_of_k],
    ),
    "Hessian as a variance": (
        Sum(u[k, i] * y[n, k] * (delta(k, j) - y[n, j]) * phi[n, i] * phi[n, l] * u[j, l], i, l, k, j, n),
        Sum(y[n, k] * (Sum(u[k, i] * phi[n, i], i) - Sum(y[n, j] * u[j, l] * phi[n, l], l, j)) ** 2, k, n),
        Sum(y[n, k] * Sum(u[k, i] * phi[n, i], i) ** 2, k, n),
        [Eq(Sum(y[n, k], k), 1)],
    ),
    "constraint after the derivative": (Derivative(Sum(p[k], k), p[j]), 1, 0, [sums_to_one]),
    "sigmoids under a sum": (Sum(sigma(a[n]), n) + Sum(sigma(-a[n]), n), N, 1, [sigmoid]),
    "logistic gradient": (
        Derivative(Sum(t[n] * log(sigma(x * a[n])) + (1 - t[n]) * log(1 - sigma(x * a[n])), n), x),
        Sum((t[n] - sigma(x * a[n])) * a[n], n),
        Sum(t[n] - sigma(x * a[n]), n),
        [sigmoid],
    ),
    "Bernoulli likelihood": (
        log(Product(sigma(a[n]) ** t[n] * (1 - sigma(a[n])) ** (1 - t[n]), n)),
        Sum(t[n] * a[n] - log(1 + exp(a[n])), n),
        Sum(t[n] * a[n], n),
        [sigmoid],
    ),
    "completing the square": (
        Sum((x - t[n]) ** 2, n),
        N * (x - mean) ** 2 + Sum((t[n] - mean) ** 2, n),
        N * (x - mean) ** 2,
        [],
    ),
    "committee": (
        Expectation((Sum(e(i, x), i) / M) ** 2, x),
        Sum(Expectation(e(i, x) ** 2, x), i) / M**2,
        Sum(Expectation(e(i, x) ** 2, x), i) / M,
        [uncorrelated],
    ),
    "equal correlations": (
        Sum(C[i, l], i, l),
        M + M * (M - 1) * rho,
        M * M * rho,
        [Eq(C[i, i], 1), Implies(Ne(i, l), Eq(C[i, l], rho))],
    ),
    "symmetric": (
        Derivative(Sum(a[i] * C[i, l] * a[l], i, l), a[i]),
        2 * Sum(C[i, l] * a[l], l),
        Sum(C[i, l] * a[l], l),
        [Eq(C[i, l], C[l, i])],
    ),
    "labels": (
        Sum(w[n] * exp(-t[n] * u[n] * alpha / 2), n),
        (exp(alpha / 2) - exp(-alpha / 2)) * Sum(w[n] * wrong, n) + exp(-alpha / 2) * Sum(w[n], n),
        exp(alpha / 2) * Sum(w[n] * wrong, n) + exp(-alpha / 2) * Sum(w[n], n),
        labels,
    ),
    "stationary": (Derivative(boost, alpha), 0, 1, best_alpha),
    "roots": (boost, 2 * sqrt(eps * (1 - eps)), sqrt(eps * (1 - eps)), best_alpha),
    "normal equations": (
        Sum(w[n] * (t[n] - Sum((a[i] + b[i]) * phi[n, i], i)) ** 2, n),
        Sum(w[n] * (t[n] - Sum(a[i] * phi[n, i], i)) ** 2, n) + Sum(w[n] * Sum(b[i] * phi[n, i], i) ** 2, n),
        Sum(w[n] * (t[n] - Sum(a[i] * phi[n, i], i)) ** 2, n),
        [Eq(Sum(w[n] * (t[n] - Sum(a[i] * phi[n, i], i)) * phi[n, l], n), 0)],
    ),
    "Lagrange": (Sum(g[n, k], n, k), -x, x, [Eq(Sum(g[n, k], n) / p[k] + x, 0), sums_to_one]),
    "chain rule": (
        Derivative(f(x**2), x),
        2 * x * Subs(Derivative(f(z), z), z, x**2),
        Subs(Derivative(f(z), z), z, x**2),
        [],
    ),
    "variable limit": (Derivative(Integral(f(z), (z, -oo, x)), x), f(x), -f(x), []),
    "Gaussian mean": (Integral(x * normal, (x, -oo, oo)), mu, -mu, []),
    "erf": (
        Derivative((1 + erf(x / sqrt(2))) / 2, x),
        exp(-(x**2) / 2) / sqrt(2 * pi),
        exp(-(x**2)) / sqrt(2 * pi),
        [],
    ),
    "limit": (Limit(s * log(s), s, 0), 0, 1, []),
    "hyperbolic": (tanh(x), 2 * sigma(2 * x) - 1, 2 * sigma(x) - 1, [sigmoid]),
    "trigonometric": (sin(x) ** 2 + cos(x) ** 2, cosh(z) ** 2 - sinh(z) ** 2, cosh(z), []),
    "gamma": (gamma(s + 2) / gamma(s), s * (s + 1), s, []),
    "exact logs": (log(Rational(3, 4)) + log(12), 2 * log(3), log(3), []),
    "fixed size": (Sum(delta(r, Idx("q", (1, 3))) * a[r], (r, 1, 3)), a[Idx("q", (1, 3))], a[1], []),
    "matrix trace": (Trace(A * B), Trace(B * A), Trace(A) * Trace(B), []),
    "matrix gradient": (Derivative(Trace(v.T * A * v), v), (A + A.T) * v, 2 * A * v, []),
    "symmetric matrix": ((A * B).T, B.T * A, A * B.T, [Eq(A, A.T)]),
    "explicit matrix": (Matrix([[x, 1]]) * (x + 1), Matrix([[x**2 + x, x + 1]]), Matrix([[x**2 + x, x]]), []),
    "trace with a diagonal": (Derivative(Trace(DiagMatrix(v) * A), A), DiagMatrix(v), 2 * DiagMatrix(v), []),
    "on a circle": (x**4 - z**4, x**2 - z**2, x**2 + z**2, [Eq(x**2 + z**2, 1)]),
    "from zero": (
        Derivative(Sum(a[r] ** 2, (r, 0, N - 1)), a[Idx("q", N)]),
        2 * a[Idx("q", N)],
        2 * a[1],
        [],
    ),
    "Markov chain": (
        log(Product(w[r, r - 1], (r, 2, N))),
        Sum(log(w[r + 1, r]), (r, 1, N - 1)),
        Sum(log(w[r + 1, r]), (r, 1, N)),
        [],
    ),
    "swapped products": (Product(C[n, k], n, k), Product(C[n, k], k, n), Product(C[k, n], k, n), []),
    "exponents add": (x ** (z + mu), x**z * x**mu, x**z + x**mu, []),
    "integral of a definition": (Integral(x * f(x), (x, -oo, oo)), mu, 0, [define(f(x), normal)]),
    "slope at zero": (Subs(Derivative(sigma(x), x), x, 0), Rational(1, 4), Rational(1, 2), [sigmoid]),
    "an integral that is zero": (Integral((x - mu) * normal, (x, -oo, oo)), 0, mu, []),
    "absolute value": (Abs(1 - eps), 1 - eps, eps - 1, [eps < 1]),
}

# name: (left, relation that holds, right, hypotheses); the reverse relation must be refuted
INEQUALITIES = {
    "squares": (Sum(w[n] * (a[n] - x) ** 2, n), ">=", 0, []),
    "expectation": (Expectation((e(i, x) - z) ** 2, x) + z, ">=", z, []),
    "above the least": (Sum(p[k] * (a[k] - x), k), ">=", 0, [a[k] >= x]),
    "sigmoid": (sigma(x), "<", 1, [sigmoid]),
    "curvature": (Derivative(boost, alpha, 2), ">", 0, [eps < 1]),
    "better than chance": (log((1 - eps) / eps), ">", 0, [eps < S.Half]),
    "error rate": (Sum(w[n] * wrong, n), "<=", Sum(w[n], n), labels),
    "perfect square": (x**2 + z**2, ">=", 2 * x * z, []),
    "numbers": (log(3) - 2 * log(2) / 3, "<", 4 * log(2) - 3 * log(3) / 2, []),
    "tangents": (Sum(f(a[k]) - f(x) - z * (a[k] - x), k), ">=", 0, [f(a[k]) >= f(x) + z * (a[k] - x)]),
    "absolute errors": (Sum(Abs(x - a[n]), n), ">=", Sum(t[n] * (x - a[n]), n), labels),
    "probit": (1 + erf(x), ">", 0, []),
}


@pytest.mark.parametrize("name", EQUATIONS)
def test_equation_is_proved_and_its_near_miss_refuted(name):
    lhs, true, false, given = EQUATIONS[name]
    assert check(lhs, true, given).status == "proved"
    assert check(lhs, false, given).status == "refuted"


@pytest.mark.parametrize("name", INEQUALITIES)
def test_inequality_is_proved_and_its_reverse_refuted(name):
    lhs, relation, rhs, given = INEQUALITIES[name]
    assert check(lhs, rhs, given, relation=relation).status == "proved"
    assert check(rhs, lhs, given, relation=relation).status == "refuted"
