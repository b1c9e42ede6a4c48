"""Steps from PRML's chapters 1 to 3, 9 and 10 and its appendix on matrices, each with a false twin."""

import pytest
from sympy import (
    BlockMatrix,
    Contains,
    Derivative,
    Determinant,
    Eq,
    Function,
    Identity,
    IndexedBase,
    Integral,
    Interval,
    MatrixSymbol,
    Ne,
    Product,
    Q,
    Rational,
    Sum,
    Symbol,
    Trace,
    ZeroMatrix,
    binomial,
    exp,
    factorial,
    gamma,
    log,
    oo,
    pi,
    sqrt,
    symbols,
    tanh,
)

from prml_nb import Expectation, Group, Matrices, Scalar, Vectors, check, indices, sizes

N, D, K, M, D1, D2 = sizes("N D K M D_1 D_2")
n, n2 = indices("n n'", N)
k, j = indices("k j", K)
i, l = indices("i l", D)
r = Symbol("r", integer=True)
x, z, mu, mu0, t = symbols("x z mu mu_0 t", real=True)
a, b, al, be, s, s0, lam, tau = symbols("a b alpha beta sigma sigma_0 lambda tau", positive=True)
xs, ts, us, vs = (IndexedBase(c) for c in "xtuv")
p, q, pi_, g, dens = (IndexedBase(c, positive=True) for c in ["p", "q", "pi", "gamma", "f"])
w, y, m0, mN, muv, xv, u, v, bv = (
    MatrixSymbol(c, D, 1) for c in ["w", "y", "m_0", "m_N", "mu", "z", "c", "d", "b"]
)
A, B, C, S, S0, SN, L, P = (
    MatrixSymbol(c, D, D) for c in ["A", "B", "C", "Sigma", "S_0", "S_N", "Lambda", "P"]
)
Phi, tv, R = MatrixSymbol("Phi", N, D), MatrixSymbol("T", N, 1), MatrixSymbol("R", N, N)
W = MatrixSymbol("W", D, M)
X, phi, mus, Ss = Vectors("x", D), Vectors("phi", D), Vectors("mu", D), Matrices("Sigma", D, D)
I = Identity(D)
f = Function("f")


def G(x, m, v):
    return exp(-((x - m) ** 2) / (2 * v)) / sqrt(2 * pi * v)


def line(integrand):
    return Integral(integrand, (x, -oo, oo))


def quad(v, S):
    return Scalar(v.T * S * v)


def sig(x):
    return 1 / (1 + exp(-x))


sym = Q.symmetric
pd = Q.positive_definite
inv = Q.invertible
Det = Determinant
CASES = {}


def case(name, lhs, rhs, wrong, given=(), rel="==", wrt=()):
    assert name not in CASES
    CASES[name] = lhs, rhs, wrong, {"given": given, "relation": rel, "wrt": wrt}


unit = [Contains(mu, Interval.open(0, 1))]
Bin = binomial(N, r) * mu**r * (1 - mu) ** (N - r)
case("Bernoulli variance", Sum((r - mu) ** 2 * mu**r * (1 - mu) ** (1 - r), (r, 0, 1)), mu * (1 - mu), mu)
case("binomial normalised", Sum(Bin, (r, 0, N)), 1, N, unit)
case("binomial theorem", Sum(binomial(N, r) * x**r, (r, 0, N)), (1 + x) ** N, 1 + x**N)
case("Pascal", binomial(N, n) + binomial(N, n - 1), binomial(N + 1, n), binomial(N + 1, n + 1))
case("binomial mean", Sum(r * Bin, (r, 0, N)), N * mu, mu, unit)
case("binomial variance", Sum((r - N * mu) ** 2 * Bin, (r, 0, N)), N * mu * (1 - mu), N * mu, unit)
Beta = gamma(a + b) / (gamma(a) * gamma(b)) * x ** (a - 1) * (1 - x) ** (b - 1)
case("beta normalised", Integral(Beta, (x, 0, 1)), 1, a)
case("beta mode", Derivative(log(Beta), x), 0, 1, [Eq(x, (a - 1) / (a + b - 2)), a > 1, b > 1])
Gam = b**a * x ** (a - 1) * exp(-b * x) / gamma(a)
case("gamma mean", Integral(x * Gam, (x, 0, oo)), a / b, b / a)
case(
    "Gaussian entropy",
    -line(G(x, mu, s**2) * log(G(x, mu, s**2))),
    (1 + log(2 * pi * s**2)) / 2,
    log(2 * pi * s**2) / 2,
)
case(
    "KL",
    line(G(x, mu, s**2) * log(G(x, mu, s**2) / G(x, mu0, s0**2))),
    log(s0 / s) + (s**2 + (mu - mu0) ** 2) / (2 * s0**2) - Rational(1, 2),
    log(s / s0) + (s**2 + (mu - mu0) ** 2) / (2 * s0**2) - Rational(1, 2),
)
case("fourth moment", line((x - mu) ** 4 * G(x, mu, s**2)), 3 * s**4, s**4)
vN = 1 / (1 / s0**2 + N / s**2)
case(
    "posterior",
    -Sum((xs[n] - mu) ** 2, n) / (2 * s**2) - (mu - mu0) ** 2 / (2 * s0**2),
    -((mu - vN * (mu0 / s0**2 + Sum(xs[n], n) / s**2)) ** 2) / (2 * vN),
    -((mu - mu0) ** 2) / (2 * vN),
    rel="+const",
    wrt=mu,
)
case(
    "gamma posterior",
    Product(sqrt(lam) * exp(-lam * (xs[n] - mu) ** 2 / 2), n) * lam ** (a - 1) * exp(-b * lam),
    lam ** (a + N / 2 - 1) * exp(-lam * (b + Sum((xs[n] - mu) ** 2, n) / 2)),
    lam ** (a + N - 1) * exp(-lam * b),
    rel="propto",
    wrt=lam,
)
case("antisymmetric part", quad(xv, (A - A.T) / 2), 0, quad(xv, A))
case("inverse symmetric", S.I.T, S.I, S, [sym(S)])
Aa, Ab, Ba, Dd = (
    MatrixSymbol("A", D1, D1),
    MatrixSymbol("B", D1, D2),
    MatrixSymbol("C", D2, D1),
    MatrixSymbol("D", D2, D2),
)
Mm = (Aa - Ab * Dd.I * Ba).I
case(
    "partitioned inverse",
    BlockMatrix([[Aa, Ab], [Ba, Dd]]).I,
    BlockMatrix([[Mm, -Mm * Ab * Dd.I], [-Dd.I * Ba * Mm, Dd.I + Dd.I * Ba * Mm * Ab * Dd.I]]),
    BlockMatrix([[Mm, Mm * Ab * Dd.I], [Dd.I * Ba * Mm, Dd.I]]),
)
case(
    "block determinant",
    Det(BlockMatrix([[Aa, Ab], [Ba, Dd]])),
    Det(Aa) * Det(Dd - Ba * Aa.I * Ab),
    Det(Aa) * Det(Dd),
)
case(
    "Woodbury",
    (Aa + Ab * Dd * Ba).I,
    Aa.I - Aa.I * Ab * (Dd.I + Ba * Aa.I * Ab).I * Ba * Aa.I,
    Aa.I + Aa.I * Ab * (Dd.I + Ba * Aa.I * Ab).I * Ba * Aa.I,
)
case(
    "completing the square",
    -quad(xv, L) / 2 + Scalar(xv.T * bv),
    -quad(xv - L.I * bv, L) / 2 + quad(bv, L.I) / 2,
    -quad(xv - L.I * bv, L) / 2,
    [sym(L)],
)
case(
    "mean gradient",
    Derivative(-Sum(quad(X[n] - muv, S.I), n) / 2, muv),
    Sum(S.I * (X[n] - muv), n),
    Sum(S * (X[n] - muv), n),
    [sym(S)],
)
case("mean", muv, Sum(X[n], n) / N, Sum(X[n], n), [Eq(Sum(S.I * (X[n] - muv), n), 0)])
case(
    "covariance gradient",
    Derivative(-N * log(Det(S)) / 2 - Sum(quad(X[n] - muv, S.I), n) / 2, S),
    -N * S.I / 2 + S.I * Group(Sum((X[n] - muv) * (X[n] - muv).T, n)) * S.I / 2,
    -N * S.I / 2,
    [pd(S)],
)
case(
    "sequential",
    Sum(X[r], (r, 1, N + 1)) / (N + 1),
    Group(Sum(X[n], n) / N) + (X[N + 1] - Group(Sum(X[n], n) / N)) / (N + 1),
    Group(Sum(X[n], n) / N) + X[N + 1] / (N + 1),
)
case(
    "second moment",
    Expectation(xv * xv.T, xv),
    muv * muv.T + S,
    S,
    [Eq(Expectation(xv, xv), muv), Eq(Expectation((xv - muv) * (xv - muv).T, xv), S)],
)
case("definite diagonal", A[i - 1, i - 1], 0, 1, [pd(A)], ">")
case(
    "projection",
    Phi * (Phi.T * Phi).I * Phi.T * Group(Phi * (Phi.T * Phi).I * Phi.T),
    Phi * (Phi.T * Phi).I * Phi.T,
    Identity(N),
)
case(
    "normal equations",
    w,
    (Phi.T * Phi).I * Phi.T * tv,
    Phi.T * tv,
    [Eq(Phi.T * (Phi * w - tv), ZeroMatrix(D, 1))],
)
case(
    "ridge",
    Derivative(Scalar((tv - Phi * w).T * (tv - Phi * w)) / 2 + lam * Scalar(w.T * w) / 2, w),
    0,
    w,
    [Eq(w, (lam * I + Phi.T * Phi).I * Phi.T * tv)],
)
case(
    "weighted",
    Derivative(Sum(p[n] * (ts[n] - Scalar(w.T * phi[n])) ** 2, n) / 2, w, w),
    Sum(p[n] * phi[n] * phi[n].T, n),
    Sum(phi[n] * phi[n].T, n),
)
post = [Eq(SN.I, S0.I + be * Phi.T * Phi), Eq(mN, SN * (S0.I * m0 + be * Phi.T * tv)), sym(S0)]
case(
    "regression posterior",
    -be * Scalar((tv - Phi * w).T * (tv - Phi * w)) / 2 - quad(w - m0, S0.I) / 2,
    -quad(w - mN, SN.I) / 2,
    -quad(w - mN, SN) / 2,
    post,
    "+const",
    wrt=w,
)
case(
    "Sherman-Morrison",
    (A + v * v.T).I,
    A.I - A.I * v * v.T * A.I / (1 + quad(v, A.I)),
    A.I - A.I * v * v.T * A.I,
)
Am = al * I + be * Phi.T * Phi
case("slope of ln det", Derivative(log(Det(Am)), al), Trace(Am.I), 1 / Trace(Am))
case("determinant", Det(Identity(N) / be + Phi * Phi.T / al), Det(Am) / (al**D * be**N), Det(Am))
case("predictive variance", 1 / be + quad(u, Am.I), 0, 2 / be, [], ">")
case(
    "bias and variance",
    Expectation((f(x) - t) ** 2, x),
    (Expectation(f(x), x) - t) ** 2 + Expectation((f(x) - Expectation(f(x), x)) ** 2, x),
    (Expectation(f(x), x) - t) ** 2,
)
case("tanh", tanh(x), 2 * sig(2 * x) - 1, 2 * sig(x) - 1)
case(
    "K-means",
    Derivative(Sum(g[n, k] * Scalar((X[n] - mus[k]).T * (X[n] - mus[k])), n, k), mus[j]),
    -2 * Sum(g[n, j] * (X[n] - mus[j]), n),
    2 * Sum(g[n, j] * (X[n] - mus[j]), n),
)


def Nn(n, k):
    return exp(-quad(X[n] - mus[k], Ss[k].I) / 2) / sqrt(Det(Ss[k]))


c = indices("c", K)
case(
    "mixture mean",
    Derivative(Sum(log(Sum(pi_[k] * Nn(n, k), k)), n), mus[j]),
    Sum(Group(pi_[j] * Nn(n, j) / Sum(pi_[c] * Nn(n, c), c)) * Ss[j].I * (X[n] - mus[j]), n),
    Sum(pi_[j] * Ss[j].I * (X[n] - mus[j]), n),
    [pd(Ss[k])],
)
case(
    "new mean",
    mus[k],
    Sum(g[n, k] * X[n], n) / Sum(g[n, k], n),
    Sum(X[n], n) / N,
    [Eq(Sum(g[n, k] * Ss[k].I * (X[n] - mus[k]), n), 0)],
)
one = [Eq(Sum(p[k], k), 1)]
two = one + [Eq(Sum(q[k], k), 1)]
case(
    "mixture covariance",
    Sum(p[k] * (mus[k] - Group(Sum(p[j] * mus[j], j))) * (mus[k] - Group(Sum(p[j] * mus[j], j))).T, k),
    Group(Sum(p[k] * mus[k] * mus[k].T, k)) - Group(Sum(p[j] * mus[j], j)) * Group(Sum(p[j] * mus[j], j)).T,
    Sum(p[k] * mus[k] * mus[k].T, k),
    one,
)
case(
    "decomposition",
    log(Sum(dens[k], k)),
    Sum(p[k] * log(dens[k] / p[k]), k) - Sum(p[k] * log(dens[k] / Sum(dens[j], j) / p[k]), k),
    Sum(p[k] * log(dens[k] / p[k]), k),
    one,
)
case("Gibbs", Sum(p[k] * log(p[k] / q[k]), k), 0, 1, two, ">=")
case("Gibbs apart", -Sum(p[k] * log(p[k]), k), -Sum(p[k] * log(q[k]), k), 0, two, "<=")
case("entropy bound", -Sum(p[k] * log(p[k]), k), log(K), 0, one, "<=")
case("entropy nonnegative", -Sum(p[k] * log(p[k]), k), 0, log(K), one, ">=")
case("AM-GM", Product(dens[k], k) ** (1 / K), Sum(dens[k], k) / K, 1, [], "<=")
case("Cauchy-Schwarz", Scalar(u.T * v) ** 2, Scalar(u.T * u) * Scalar(v.T * v), Scalar(u.T * u), [], "<=")
case("variance", Expectation(f(x) ** 2, x), Expectation(f(x), x) ** 2, 1, [], ">=")
case(
    "Jensen exp",
    Expectation(exp(f(x)), x),
    exp(Expectation(f(x), x)),
    2 * exp(Expectation(f(x), x)),
    [],
    ">=",
)
case(
    "Jensen convex",
    f(Sum(p[k] * us[k], k)),
    Sum(p[k] * f(us[k]), k),
    Sum(f(us[k]), k),
    one + [Derivative(f(x), x, 2) >= 0],
    "<=",
)
case("exp tangent", exp(-x), exp(-z) - exp(-z) * (x - z), exp(-z), [], ">=")
case("ln sigma concave", Derivative(log(sig(x)), x, 2), 0, -1, [], "<")
case("ln sigma", log(sig(x)), x / 2 - log(exp(x / 2) + exp(-x / 2)), x - log(exp(x / 2) + exp(-x / 2)))
case("geometric", Sum(x**r, (r, 0, N - 1)), (1 - x**N) / (1 - x), (1 - x ** (N + 1)) / (1 - x))
case("Poisson mean", Sum(r * lam**r * exp(-lam) / factorial(r), (r, 0, oo)), lam, lam**2)
case("monotone", sig(x), sig(z), sig(z) / 2, [x < z], "<")
case("ln strict", log(a), a - 1, 0, [Ne(a, 1)], "<")
case("inverse of a product", Group(A * B).I, B.I * A.I, A.I * B.I)
case(
    "inverse through a rectangle",
    (P.I + Phi.T * R.I * Phi).I * Phi.T * R.I,
    P * Phi.T * (Phi * P * Phi.T + R).I,
    Phi.T * (Phi * P * Phi.T + R).I,
)
V = MatrixSymbol("V", M, D)
case("push-through", (I + W * V).I * W, W * (Identity(M) + V * W).I, W * (Identity(M) - V * W).I)
case("cyclic trace", Trace(A * B * C), Trace(C * A * B), Trace(B * A * C))
case("determinant of a product", Det(A * B), Det(A) * Det(B), Det(A) + Det(B))
case("determinant of an inverse", Det(A.I), 1 / Det(A), Det(A))
case("Sylvester", Det(I + W * V), Det(Identity(M) + V * W), 1 + Trace(W * V))
case("identity plus rank one", Det(I + u * v.T), 1 + Scalar(u.T * v), 1 - Scalar(u.T * v))
case("rank one", Det(A + u * v.T), Det(A) * (1 + Scalar(v.T * A.I * u)), Det(A) * (1 + Scalar(u.T * A.I * v)))
case("Jacobian", Derivative(A * w, w), A, A.T)
case(
    "product rule",
    Derivative((A + x * B) * (C + x**2 * P), x),
    B * (C + x**2 * P) + 2 * x * (A + x * B) * P,
    2 * x * B * P,
)
case("ln det by a scalar", Derivative(log(Det(A + x * B)), x), Trace((A + x * B).I * B), Trace(B))
case("slope of det", Derivative(Det(A), A), Det(A) * A.I.T, Det(A) * A.I)
case("gradient of a trace", Derivative(Trace(A.T * B), A), B, B.T)
case("inverse in a trace", Derivative(Trace(A.I * B), A), -(A.I * B * A.I).T, -A.I * B * A.I)
case("sum of inverses", (A.I + B.I).I, A * (A + B).I * B, A + B)
case("eigenvalue", A.I * u, u / lam, lam * u, [Eq(A * u, lam * u)])
case("Gram", quad(u, Phi.T * Phi), 0, Scalar(u.T * u), [], ">=")
for name, rate in {"Student's t": b + (x - mu) ** 2 / 2, "rate": b + Sum((xs[n] - mu) ** 2, n)}.items():
    integral = Integral(tau ** (a - 1) * exp(-tau * rate), (tau, 0, oo))
    case(name, integral, gamma(a) / rate**a, gamma(a) / rate)
# These twins hold when the Gaussians are centred on zero.
case("fourth moment about zero", line(x**4 * G(x, mu, 1)), mu**4 + 6 * mu**2 + 3, mu**4 + 3)
case(
    "fourth moment of a mixture",
    line(x**4 * (G(x, mu, 1) + G(x, -mu, 1)) / 2),
    mu**4 + 6 * mu**2 + 3,
    mu**4 + 3 * mu**2 + 3,
)


@pytest.mark.parametrize("name", CASES)
def test_the_step_is_proved_and_its_twin_refuted(name):
    lhs, rhs, wrong, options = CASES[name]
    assert check(lhs, rhs, **options).status == "proved"
    assert check(lhs, wrong, **options).status == "refuted"
