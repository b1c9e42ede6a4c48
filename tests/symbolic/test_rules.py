"""Each rule has a true step that it takes part in, a near miss, and a step that lacks its condition."""

from contextlib import suppress

import pytest
from sympy import (
    Abs,
    Contains,
    Derivative,
    Determinant,
    DiagMatrix,
    Eq,
    FiniteSet,
    Function,
    Identity,
    IndexedBase,
    Integral,
    KroneckerDelta,
    MatrixSymbol,
    Max,
    Ne,
    Piecewise,
    Product,
    Q,
    Rational,
    Sum,
    Symbol,
    Trace,
    ZeroMatrix,
    atan,
    beta,
    binomial,
    erf,
    exp,
    factorial,
    gamma,
    log,
    oo,
    pi,
    sign,
    sqrt,
    symbols,
    tanh,
)  # fmt: skip

from prml_nb import ForAll, Group, Indicator, Scalar, check, indices, sizes
from prml_nb.symbolic import kernel
from prml_nb.symbolic.exact import prover, rules
from prml_nb.symbolic.language.budget import at_most
from prml_nb.symbolic.language.claims import Claim
from prml_nb.symbolic.language.parts import Unsupported

N, D, M = sizes("N D M")
(n, m), i = indices("n m", N), indices("i", D)
r, q = symbols("r q", integer=True)
x, y, z = symbols("x y z")
s, t = symbols("s t", positive=True)
L = Symbol("L", integer=True, nonnegative=True)
a, b, p, g = (
    IndexedBase("a"),
    IndexedBase("b"),
    IndexedBase("p", positive=True),
    IndexedBase("g", positive=True),
)
f, delta, half, I = Function("f"), KroneckerDelta, Rational(1, 2), Identity(D)
A, B, C, E = (
    MatrixSymbol("A", D, D),
    MatrixSymbol("B", D, D),
    MatrixSymbol("C", D, M),
    MatrixSymbol("E", M, D),
)
u, v, zero = MatrixSymbol("u", D, 1), MatrixSymbol("v", D, 1), ZeroMatrix(D, 1)
small = MatrixSymbol("S", 2, 2)
weights = Eq(Sum(p[n], n), 1)
det = Determinant


def form(matrix):
    return Scalar(u.T * matrix * u)


def line(integrand):
    return Integral(integrand, (x, -oo, oo))


def step(lhs, rhs, *given, relation="=="):
    return lhs, relation, rhs, list(given)


def bound(lhs, rhs, *given):
    return step(lhs, rhs, *given, relation=">=")


# rule: (a true step, the right side of its near miss, a step that drops the rule's condition)
STEPS = {
    "distribute": (
        step((x + y) ** 2, x**2 + 2 * x * y + y**2),
        x**2 + y**2,
        step(sqrt(s + t), sqrt(s) + sqrt(t)),
    ),
    "split_power": (step((s * x) ** z, s**z * x**z), s * x**z, step(sqrt(x * y), sqrt(x) * sqrt(y))),
    "split_exponent": (
        step(Derivative(x ** (N + 1), x), (N + 1) * x * x ** (N - 1)),
        x**N,
        step(y * x ** (N - 1), 0, Eq(x * y, 0)),
    ),
    "split_exp": (step(exp(x + y), exp(x) * Group(exp(y))), exp(x * y), step(exp(log(Group(x**2)) / 2), x)),
    "split_log": (step(log(s * t**2), log(s) + 2 * log(t)), log(s) * log(t), step(log(x**2), 2 * log(x))),
    "simpler_function": (
        step(tanh(x), 1 - 2 / (1 + exp(2 * x))),
        1 - 2 / (1 + exp(x)),
        step(beta(s, t), gamma(s) * gamma(t)),
    ),
    "shift_gamma": (
        step(gamma(s + 1), s * gamma(s)),
        (s + 1) * gamma(s),
        step(y * gamma(x + 1), 0, Eq(x * y, 0)),
    ),
    "binomial_by_gammas": (
        step(n * binomial(N, n), N * binomial(N - 1, n - 1)),
        N * binomial(N, n - 1),
        step(binomial(N, L), 0, relation=">"),
    ),
    "absolute_value": (step(Abs(1 - x), 1 - x, x < 1), x - 1, step(Abs(1 - x), 1 - x)),
    "larger_or_smaller": (step(Max(x, y), y, x < y), x, step(Max(x, y), y)),
    "known_sign": (step(sign(x - y), 1, x > y), -1, step(sign(x - y), 1, x >= y)),
    "known_indicator": (
        step(Indicator(x > y), 1 - Indicator(x <= y)),
        Indicator(x <= y),
        step(Indicator(x > y), 1, x >= y),
    ),
    "known_condition": (
        step(Piecewise((x, x > 1), (0, True)), x, x > 2),
        0,
        step(Piecewise((x, x > 1), (0, True)), x, x >= 1),
    ),
    "standard_delta": (step(delta(n, N + m), 0), 1, step(delta(n, N + m - 1), 0)),
    "cancel_arguments": (
        step(f(x / (x + 1) + 1 / (x + 1)), f(1)),
        f(0),
        step(f(x / (x + 1) + 1 / (x + 2)), f(1)),
    ),
    "checked_limits": (
        step(Sum(a[r], (r, 1, (N + 1) ** 2 - N**2 - N - 1)), Sum(a[n], n)),
        a[N],
        bound(Sum(p[r], (r, 1, N - 1)), p[1]),
    ),
    "write_out": (
        step(Sum(a[r], (r, N, N + 1)), a[N] + a[N + 1]),
        a[N],
        step(Sum(a[r], (r, 1, N)), a[1] + a[N]),
    ),
    "linearity": (
        step(Sum(x * a[n] + delta(n, m), n), x * Sum(a[n], n) + 1),
        x * Sum(a[n], n) + N,
        step(Sum(delta(n, i), n), 1),
    ),
    "split_product": (
        step(log(Product(p[n] * s, n)), Sum(log(p[n]), n) + N * log(s)),
        Sum(log(p[n]), n) + log(s),
        step(log(Product(a[n], n)), Sum(log(a[n]), n)),
    ),
    "standard_square": (step(Group(A + B - A.T, A.T).I, (A + B).I), A.I, step((A + B).I, A.I + B.I)),
    "small_matrix": (
        step(Trace(small.I), Trace(small) / det(small)),
        1 / Trace(small),
        step(Trace(A.I), Trace(A) / det(A)),
    ),
    "diagonal_matrix": (
        step(det(DiagMatrix(u)), Product(u[i - 1, 0], i)),
        Sum(u[i - 1, 0], i),
        step(det(A), Product(A[i - 1, i - 1], i)),
    ),
    "multiple_of_matrix": (
        step(det(s * A + t * B), s**D * det(A + t / s * B)),
        s * det(A + t / s * B),
        step(det(x * A + B), 0, Eq(x, 0)),
    ),
    "inverse_of_inverse": (step(det(A.I), 1 / det(A)), det(A), step(Group(A.I + B).I, A + B.I)),
    "product_of_squares": (step(det(A * B), det(A) * det(B)), det(A) + det(B), step(det(C * E), det(E * C))),
    "transposed_matrix": (step(A.I.T, A.I, Q.symmetric(A)), A, step(A.I.T, A.I)),
    "by_hypothesis": (
        step(Sum(x * p[n], n), x, weights),
        N * x,
        step(Sum(a[r], (r, 1, N + 1)), 0, Eq(a[n], 0)),
    ),
    "sum_of_powers": (
        step(Sum(r**2, (r, 1, N)), N * (N + 1) * (2 * N + 1) / 6),
        N**3 / 3,
        step(Sum(1 / n, n), 1),
    ),
    "geometric_sum": (
        step(Sum(r * x**r, (r, 0, oo)), x / (1 - x) ** 2, x > 0, x < 1),
        1 / (1 - x) ** 2,
        step((1 - x) * Sum(x**r, (r, 0, N)), 1),
    ),
    "binomial_sum": (
        step(Sum(binomial(N, r) * s**r * t ** (N - r), (r, 0, N)), (s + t) ** N),
        s**N + t**N,
        step(Sum(s**r / factorial(r), (r, 0, N)), exp(s)),
    ),
    "shift_index": (
        step(Sum(a[r + 1] - a[r], (r, 1, N)), a[N + 1] - a[1]),
        a[N] - a[1],
        step(Sum(a[2 * n], n), Sum(a[n], n)),
    ),
    "drop_end_terms": (
        step(Product(a[r], (r, 0, N)), a[0] * Product(a[n], n)),
        Product(a[n], n),
        step(Product(a[r], (r, 2, N)), 0, Eq(Product(a[n], n), 0)),
    ),
    "extend_range": (
        step(Sum(1 / a[r], (r, 2, N)), Sum(1 / a[n], n) - 1 / a[1]),
        Sum(1 / a[n], n),
        step(a[1] * Sum(1 / a[r], (r, 2, N)), -1, Eq(a[1] * s, 0)),
    ),
    "polynomial_integral": (
        step(Integral(x * exp(-s * x), (x, 0, oo)), 1 / s**2),
        1 / s,
        step(z * Integral(exp(z * x), (x, 0, 1)), -1),
    ),
    "gaussian_integral": (
        step(line(exp(-s * x**2 + y * x)), sqrt(pi / s) * exp(y**2 / (4 * s))),
        sqrt(pi / s),
        step(Integral(exp(-(x**2)) * erf(x), (x, 0, oo)), 0),
    ),
    "gamma_integral": (
        step(Integral(x**s * exp(-t * x), (x, 0, oo)), gamma(s + 1) / t ** (s + 1)),
        gamma(s) / t**s,
        step(Integral(x**s * exp(-x), (x, 0, 1)), gamma(s + 1)),
    ),
    "beta_integral": (
        step(Integral(x**s * (1 - x) ** t, (x, 0, 1)), beta(s + 1, t + 1)),
        1,
        step(Integral(x**s * (1 - x), (x, 0, 2)), beta(s + 1, 2)),
    ),
    "closed_form_from_sympy": (
        step(Integral(1 / (1 + x**2), (x, 0, s)), atan(s)),
        s,
        step(Integral(1 / (1 + x**2), (x, 0, oo)), pi),
    ),
    "by_values": (
        step(x**3, x, Contains(x, FiniteSet(-1, 1))),
        1,
        step(x**2, x, Contains(x, FiniteSet(-1, 0, 1))),
    ),
    "factors_of_zero": (step(y * x**3, 0, Eq(x**2 * y**2, 0)), 1, step(y**2, 0, Eq(y * x**N, 0))),
    "common_range": (
        step(Product(a[n], n), a[1] * Product(a[r], (r, 2, N))),
        Product(a[r], (r, 2, N)),
        step(Product(a[n], n), a[1] * a[2] * Product(a[r], (r, 3, N + 1))),
    ),
    "by_summands": (
        bound(Sum(p[n] * a[n], n), x, weights, a[n] >= x),
        x + 1,
        step(Sum(p[r], (r, 1, L)), 0, relation=">"),
    ),
    "by_factors": (bound(1, p[m] / Sum(p[n], n)), 2, bound(x * (s + t), x * s)),
    "subtract_known": (bound(s * x, s * z, x >= y, y >= z), s * (z + 1), bound(z * x, z * y, x >= y)),
    "equal_arguments": (
        step(exp(x / (s + t)) * exp(y / s), exp((x * s + y * (s + t)) / (s * (s + t)))),
        exp(x + y),
        step(f(x**2 + 1), f(y**2 + 2), Eq(x**2 + y**2, 1)),
    ),
    "combine_equations": (
        step((I + C * E).I * C, C * (Identity(M) + E * C).I),
        C,
        step(u, v, Eq(A * u, A * v)),
    ),
    "update_formulas": (
        step(det(A + u * v.T), det(A) * (1 + Scalar(v.T * A.I * u))),
        det(A),
        step(det(A + u * v.T), 0, Eq(det(A), 0)),
    ),
    "definite_as_squares": (
        step(form(A), 0, Q.positive_definite(A), Ne(u, zero), relation=">"),
        5,
        step(form(A), 0, Q.positive_definite(A), relation=">"),
    ),
    "by_sign": (bound(Abs(x) + Abs(y), Abs(x - y)), Abs(x) + 1, step(Abs(x) * Indicator(x > 0), x)),
    "jensen": (
        bound(Sum(p[n] * f(a[n]), n), f(Sum(p[n] * a[n], n)), weights, Derivative(f(x), x, 2) >= 0),
        1 + f(Sum(p[n] * a[n], n)),
        bound(Sum(b[n] * a[n] ** 2, n), Sum(b[n] * a[n], n) ** 2, Eq(Sum(b[n], n), 1)),
    ),
    "tangents": (
        bound(Sum(p[n] * log(p[n] / g[n]), n), 0, weights, Eq(Sum(g[n], n), 1)),
        half,
        bound(Sum(a[n] * (g[n] - 1), n), Sum(a[n] * log(g[n]), n)),
    ),
    "monotone_sides": (bound(sqrt(s) + sqrt(t), sqrt(s + t)), sqrt(2 * s + t), bound(x, sqrt(s), x**2 >= s)),
    "by_parts": (
        bound(Sum(a[n] ** 2 - 2 * a[n] * b[n] + b[n] ** 2, n) + Sum(p[i] * (g[i] ** 2 - 2 * g[i] + 1), i), 0),
        1,
        bound(Sum(a[n] ** 2 - 2 * a[n] + 1, n) + Sum(p[i] - 4, i), 0),
    ),
    "complete_square": (bound(x**2 + y**2 + 1, x * y + x), x * y + 3 * x, bound(z * x**2 + 2 * z * x + z, 0)),
    "mean_value": (
        step(f(x), f(y), x > y, ForAll(z, Derivative(f(z), z) > 0), relation=">"),
        f(y) + 1,
        bound(-1 / x, -1 / y, x >= y),
    ),
    "concave_between_ends": (
        bound(z * f(s) + (1 - z) * f(t), f(z * s + (1 - z) * t), z >= 0, z <= 1, Derivative(f(x), x, 2) >= 0),
        f(s),
        bound(z * exp(s) + (1 - z) * exp(t), exp(z * s + (1 - z) * t), z >= 0),
    ),
}


def exact_route_proves(lhs, relation, rhs, given):
    with suppress(Unsupported), at_most(2_500):
        return kernel.prove(Claim(lhs, relation, rhs, given)) is not None
    return False


def test_every_rule_has_its_steps():
    names = [rule.__name__ for _, rule in rules.REWRITES + rules.LAST_RESORT]
    assert sorted(STEPS) == sorted(names + [rule.__name__ for rule in rules.SPLITS + rules.REDUCTIONS])


@pytest.mark.parametrize("name", STEPS)
def test_the_rule_takes_part_in_proving_its_step(name, monkeypatch):
    acted = []

    def watched_rewrite(rule):
        def rewrite(term, context):
            result = rule(term, context)
            acted.extend([rule.__name__] if result not in (None, term) else [])
            return result

        return rewrite

    def watched_reduction(rule):
        def reduction(goal):
            for subgoals in rule(goal):
                acted.append(rule.__name__)  # the search does not come back for more if this way succeeds
                yield subgoals
                acted.remove(rule.__name__)

        return reduction

    for table in ("REWRITES", "LAST_RESORT"):
        monkeypatch.setattr(
            prover, table, [(kinds, watched_rewrite(rule)) for kinds, rule in getattr(rules, table)]
        )
    for table in ("SPLITS", "REDUCTIONS"):
        ours_first = sorted(getattr(rules, table), key=lambda rule: rule.__name__ != name)
        monkeypatch.setattr(prover, table, list(map(watched_reduction, ours_first)))
    lhs, relation, rhs, given = STEPS[name][0]
    assert check(lhs, rhs, given, relation=relation).status == "proved"
    assert name in acted


@pytest.mark.parametrize("kind", ["near miss", "condition dropped"])
@pytest.mark.parametrize("name", STEPS)
def test_a_false_step_is_refuted_and_the_exact_route_alone_refuses_it(name, kind):
    (lhs, relation, _, given), wrong, dropped = STEPS[name]
    lhs, relation, rhs, given = (lhs, relation, wrong, given) if kind == "near miss" else dropped
    assert check(lhs, rhs, given, relation=relation).status == "refuted"
    assert not exact_route_proves(lhs, relation, rhs, given)
