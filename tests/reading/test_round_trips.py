"""What the book prints can be pasted back: print a random formula, read it, and get the same."""

import random

import pytest
import sympy as sp

from prml_nb import Expectation, Indicator, latex
from prml_nb.symbolic.reading import read
from prml_nb.symbolic.reading.forms import plain

N = sp.Symbol("N", integer=True, positive=True)
n, m = (sp.Idx(sp.Symbol(letter, integer=True), (1, N)) for letter in "nm")
x, y, a, beta, w0, mean = (
    sp.Symbol(name, real=True) for name in ("x", "y", "a", r"\beta", "w_{0}", r"\bar{t}")
)
t, gamma, weight = (sp.IndexedBase(name, real=True) for name in ("t", r"\gamma", "w^{(1)}"))
f = sp.Function("f", real=True)
# It comes first, and says what the names are: a formula alone may not show that f is a function.
CONTEXT = (
    r"f(x) + \sum_{n=1}^N \sum_{m=1}^N t_n t_m \gamma_{nm} + x + y + a + \beta + w_0 + \bar{t} + w^{(1)}_n"
)


def formula(rng, depth, bound=()):
    def part(*more):
        return formula(rng, depth - 1, (*bound, *more))

    if depth == 0:
        indexed = (
            [t[i] for i in bound] + [gamma[i, j] for i in bound for j in bound] + [weight[i] for i in bound]
        )
        numbers = [sp.S(rng.randint(1, 12)), sp.Rational(rng.randint(1, 5), rng.randint(2, 7)), sp.pi]
        return rng.choice([x, y, a, beta, w0, mean, N, f(x), *numbers, *indexed, *indexed])
    index = next((i for i in (n, m) if i not in bound), None)
    makers = [
        lambda: part() + part(), lambda: part() - part(), lambda: part() * part(), lambda: part() * part(),
        lambda: part() / part(), lambda: -part(), lambda: part() ** rng.choice([2, 3, -1, -2]),
        lambda: part() ** formula(rng, 0, bound), lambda: sp.exp(part()), lambda: sp.log(part()),
        lambda: sp.sqrt(part()), lambda: rng.choice([sp.tanh, sp.erf])(part()), lambda: f(part()),
        lambda: sp.Abs(formula(rng, 0, bound) - x), lambda: formula(rng, 0, bound),
        lambda: Expectation(f(x) * part(), x), lambda: Indicator(sp.Ne(x, a)) * part(),
        lambda: sp.Integral(f(y) * part(), (y, 0, 1)),
    ]  # fmt: skip
    if index is not None:
        makers += [lambda: rng.choice([sp.Sum, sp.Sum, sp.Product])(t[index] * part(index), index)] * 3
    return rng.choice(makers)()


def value(expr):
    """Return a number for a formula, by a route that knows nothing of printing or reading."""
    values = {x: 0.7, y: 1.3, a: 0.4, beta: 1.9, w0: 0.6, mean: 1.1}

    def at(e, scope):
        if e in scope:
            return scope[e]
        if isinstance(e, sp.Indexed):
            return sp.Float(
                len(e.base.name) / 7 + sum(k * at(i, scope) for k, i in enumerate(e.indices, 1)) / 9
            )
        if isinstance(e, (sp.Sum, sp.Product, sp.Integral)):
            *inner, (v, *_) = e.limits
            body = e.func(e.function, *inner) if inner else e.function
            return (sp.Mul if isinstance(e, sp.Product) else sp.Add)(
                *(at(body, scope | {v: sp.S(i)}) for i in (1, 2))
            )
        if isinstance(e, Expectation):
            return sum(at(e.args[0], scope | {e.args[1]: sp.Float(v)}) for v in (0.3, 0.8)) / 2
        args = [at(arg, scope) for arg in e.args]
        return args[0] / 3 + 1 if isinstance(e, f) else e.func(*args) if args else e

    return complex(at(expr, {name: sp.Float(v, 30) for name, v in values.items()} | {N: sp.S(2)}))


@pytest.mark.parametrize("seed", range(8))
def test_a_printed_formula_is_read_back(seed):
    rng = random.Random(seed)
    for _ in range(25):
        expr = formula(rng, rng.randint(1, 3))
        if expr.has(sp.nan, sp.zoo, sp.I, sp.re, sp.im):
            continue
        (chain,) = read(CONTEXT, latex(expr)).texts[1]
        found = plain(chain.start)
        # sympy multiplies out 2(a + b) or leaves it, by the order in which a product was put together.
        assert found == expr or value(found) == pytest.approx(value(expr), rel=1e-9), latex(expr)
