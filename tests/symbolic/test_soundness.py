"""False steps that are easy to accept. The exact route must refuse them with no help from instances."""

import random
import re

import pytest
from sympy import (
    Derivative,
    Eq,
    Float,
    Function,
    Idx,
    IndexedBase,
    Integral,
    KroneckerDelta,
    Limit,
    Piecewise,
    Product,
    Rational,
    S,
    Sum,
    exp,
    floor,
    log,
    sign,
    sqrt,
    symbols,
)

from prml_nb import Expectation, Group, Refuted, Undecided, assume, check, define, prove
from prml_nb.symbolic import decide, kernel
from prml_nb.symbolic.exact.prover import Proof
from prml_nb.symbolic.language.claims import Claim
from prml_nb.symbolic.language.parts import Unsupported
from tests.symbolic import careless

N, K = symbols("N K", integer=True, positive=True)
n, k, j = Idx("n", (1, N)), Idx("k", (1, K)), Idx("j", (1, K))
r, q = symbols("r q", integer=True)
x, z = symbols("x z")
a, b, p = IndexedBase("a"), IndexedBase("b"), IndexedBase("p", positive=True)
f = Function("f")
vanishes_to_six = (N - 1) * (N - 2) * (N - 3) * (N - 4) * (N - 5) * (N - 6)

FALSE = {
    "small sizes only": (Sum(a[n], n) * (1 + vanishes_to_six), Sum(a[n], n), []),
    "size one only": (Sum(a[n], n), a[1], []),
    "positive only: root": (sqrt(x**2), x, []),
    "positive only: log of a square": (log(x**2), 2 * log(x), []),
    "positive only: log of a product": (log(Product(a[n], n)), Sum(log(a[n]), n), []),
    "positive only: roots": (sqrt(x * z), sqrt(x) * sqrt(z), []),
    "positive only: powers": ((x**2) ** z, x ** (2 * z), []),
    "within 1e-80": (exp(x) + Rational(1, 10**80), exp(x), []),
    "within 1e-300": (x + Rational(1, 10**300), x, []),
    "a tiny float": (x + Float(1e-80), x, []),
    "a short decimal": (x / 3, 0.333333 * x, []),
    "a shifted product": (Product(a[r], (r, 2, N + 1)), 0, [Eq(Product(a[n], n), 0)]),
    "a power's last factor": (z * Derivative(x**N, x), 0, [Eq(x * z, 0)]),
    "a power that may vanish": (z**2, 0, [Eq(z * x**K, 0)]),
    "a real in a limit": (Sum(1, (r, 1, floor(p[1]))), p[1], []),
    "a limit at a jump": (Limit(sign(x), x, z), sign(z), []),
    "index out of range": (Sum(KroneckerDelta(k, q) * a[k], k), a[q], []),
    "index of another range": (Sum(KroneckerDelta(k, n) * a[k], k), a[n], []),
    "hypothesis out of range": (Sum(a[r], (r, 1, K + 1)), 0, [Eq(a[k], 0)]),
    "hypothesis on another range": (Sum(p[n], n), 1, [Eq(Sum(p[k], k), 1)]),
    "hypothesis on one index": (a[1], 0, [Eq(a[j], 0), j > 1]),
    "hypothesis at one point": (f(z), 0, [Eq(f(x), 0)]),
    "a root is not flat": (Derivative(f(x), x), 0, [Eq(f(x), 0)]),
    "dividing by what may be zero": (x, 0, [Eq(x * z, 0)]),
    "the other root": (x, 1, [Eq(x**2, 1)]),
    "a sum is not its terms": (a[k], 0, [Eq(Sum(a[k], k), 0)]),
    "mean of a square": (Expectation(f(x) ** 2, x), Expectation(f(x), x) ** 2, []),
    "at one point only": (Piecewise((1, Eq(x, 0)), (0, True)), 0, []),
    "free and bound clash": (Derivative(exp(a[k]) / Sum(exp(a[k]), k), a[k]), 0, []),
    "captured index": (Sum(a[k] * a[j], k), Sum(a[k] ** 2, k), []),
    "derivative by a function value": (Derivative(Sum(f(k), k), f(j)), 0, []),
    "first element skipped": (Sum(a[n], n), Sum(a[r], (r, 2, N)), []),
}


def exact_route_accepts(lhs, rhs, given=(), relation="=="):
    try:
        return kernel.prove(Claim(lhs, relation, rhs, given)) is not None
    except Unsupported:
        return False


@pytest.mark.parametrize("name", FALSE)
def test_false_step(name):
    assert not exact_route_accepts(*FALSE[name])
    assert check(*FALSE[name]).status == "refuted"


def test_the_true_forms_of_sympys_traps_are_proved():
    y = exp(a[k]) / Sum(exp(a[k]), k)
    assert check(Derivative(y, a[k]), y * (1 - y))
    assert check(Derivative(Sum(f(k), k), f(j)), 1)
    assert check(
        define(b[j], Sum(a[k] * a[j], k)).lhs.base[k], a[k] * Sum(a[j], j), define(b[j], Sum(a[k] * a[j], k))
    )
    assert check(Sum(a[n] - x, n), 0, Eq(x, Sum(a[n], n) / N))  # solve finds no root of this sum
    plain = exp(a[r]) / Sum(exp(a[r]), (r, 1, K))
    assert check(Derivative(plain, a[r]), plain * (1 - plain))


def test_zero_log_zero_is_not_a_number():
    assert "0 ln 0" in check(0 * log(S.Zero), 0).note


def test_integrals_do_not_change_places():
    g = Function("g")(x, z)
    assert not exact_route_accepts(Integral(g, (x, 0, 1), (z, 0, 1)), Integral(g, (z, 0, 1), (x, 0, 1)))


def test_a_step_that_fails_beyond_every_instance_is_undecided():
    with pytest.raises(Undecided, match=r"no rule led to a proof; it held on (\d+) of the \1 instances"):
        prove(KroneckerDelta(r, 10**6 + 1), 0)


def test_a_faulty_proof_is_caught_by_the_instances(monkeypatch):
    monkeypatch.setattr(kernel, "find_proof", lambda claim: Proof((), (), ()))
    with pytest.raises(Refuted, match="counter-example: N = "):
        prove(Sum(a[n] ** 2, n), Sum(a[n], n) ** 2)


def test_an_endless_search_is_stopped(monkeypatch):
    monkeypatch.setattr(decide, "FOR_PROOF", (2_000, 60))
    total = sum(symbols("x:9"))
    assert (
        "ran out of time"
        in check((total + 1) ** 60 * (total + 2), (total + 1) ** 61 + (total + 1) ** 60).note
    )


@pytest.mark.parametrize("given", [[Eq(x, 1), Eq(x, 2)], [Eq(Sum(p[k], k), 0)], [x > 1, x < 0], [S.false]])
def test_impossible_hypotheses_prove_nothing(given):
    assert check((x + 1) ** 2, x**2 + 2 * x + 1, given).status == "undecided"
    assert re.search(
        "no instance was found|reduced a hypothesis to False", check(Group(x, 1), x + 1, given).note
    )


@pytest.mark.parametrize(
    "lhs, rhs, given",
    [
        (Sum(p[j], j), 1, Eq(Sum(p[k], k), 1)),
        (2 * x, 2 * z**2, Eq(z**2, x)),
        (a[j] * b[j] - 1, 0, assume(Eq(a[k] * b[k], 1), "a theorem")),
    ],
)
def test_a_restated_step_is_assumed(lhs, rhs, given):
    assert check(lhs, rhs, given).status == "assumed"
    with pytest.raises(Undecided, match="same as the step"):
        prove(lhs, rhs, given)


def test_a_counter_example_satisfies_the_hypotheses_and_breaks_the_step():
    values = check(Sum(p[k] ** 2, k), 1, Eq(Sum(p[k], k), 1)).counter_example.values
    weights = [values[p[i]] for i in range(1, values[K] + 1)]
    assert min(weights) > 0 and sum(weights) == 1 and sum(w**2 for w in weights) != 1


def random_expression(rng, depth, indices):
    """Return an expression and a plain Python function that computes it."""
    choice = rng.randrange(6) if depth else -1
    if choice == -1:
        i, m = rng.choice(indices), rng.choice(indices)
        return rng.choice(
            [
                (a[i], lambda at, data: data[0][at[i]]),
                (b[i], lambda at, data: data[1][at[i]]),
                (KroneckerDelta(i, m), lambda at, data: int(at[i] == at[m])),
            ]
        )
    if choice >= 4:
        i = rng.choice([k, j, Idx("c", (1, K))])
        body, value = random_expression(rng, depth - 1, [*indices, i, i])
        return Sum(body, i), lambda at, data: sum(value(at | {i: v}, data) for v in range(len(data[0])))
    (left, u), (right, v) = (random_expression(rng, depth - 1, indices) for _ in range(2))
    if choice < 2:
        return left * right, lambda at, data: u(at, data) * v(at, data)
    return left - right, lambda at, data: u(at, data) - v(at, data)


@pytest.mark.parametrize("first", range(0, 400, 50))
def test_careless_steps_get_no_wrong_verdict(first):
    statuses = [careless.judge(seed) for seed in range(first, first + 50)]
    assert statuses.count("proved") >= 10 and statuses.count("refuted") >= 10


def test_the_judge_of_careless_steps_catches_a_faulty_proof(monkeypatch):
    monkeypatch.setattr(kernel, "find_proof", lambda claim: Proof((), (), ()))
    with pytest.raises(AssertionError, match="fails at"):
        for seed in range(10):
            careless.judge(seed)


@pytest.mark.parametrize("seed", range(12))
def test_random_identities_are_proved_and_their_neighbours_refused(seed):
    rng = random.Random(seed)
    u, v = (random_expression(rng, 2, [j])[0] + extra for extra in (a[j], x))
    slope = Derivative(u, a[j]) * v + u * Derivative(v, a[j])
    assert check(Derivative(u * v, a[j]), slope)
    assert check(Sum(u * v, j) ** 2, Sum(Sum(u * v, j) * u * v, j))
    for flaw in (vanishes_to_six, sqrt(x**2) - x, Rational(1, 10**80)):
        assert not exact_route_accepts(Derivative(u * v, a[j]), slope + flaw)
