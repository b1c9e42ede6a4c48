"""Multiply out and factorise, treating every sum, function and root as one opaque letter."""

from functools import cmp_to_key, lru_cache
from math import lcm

import sympy as sp

in_order = cmp_to_key(sp.Basic.compare)


def multiply_out(*factors: sp.Expr) -> sp.Expr:
    """Return the product of factors as a sum of terms, none of which has a bracket left to open."""
    result = sp.S.One
    for factor in factors:
        result = sp.Add(*(_open(a * b) for a in sp.Add.make_args(result) for b in sp.Add.make_args(factor)))
    return result


def _open(term: sp.Expr) -> sp.Expr:
    closed, brackets = [], []
    for factor in sp.Mul.make_args(term):
        base, exponent = factor.as_base_exp()
        whole = int(exponent) if base.is_Add and exponent.is_Rational and exponent >= 1 else 0
        brackets += [base] * whole
        closed.append(base ** (exponent - whole) if whole else factor)
    return multiply_out(*brackets, sp.Mul(*closed)) if brackets else term


def numerator(expr: sp.Expr) -> tuple[sp.Expr, dict[sp.Expr, int]]:
    """Multiply through by the brackets in denominators. Return the product, and the power of each bracket."""
    powers: dict[sp.Expr, int] = {}
    for term in sp.Add.make_args(expr):
        for factor in sp.Mul.make_args(term):
            base, exponent = factor.as_base_exp()
            if base.is_Add and exponent.is_Rational and exponent < 0:
                powers[base] = max(powers.get(base, 0), int(sp.ceiling(-exponent)))
    if not powers:
        return expr, powers
    brackets = [base**power for base, power in powers.items()]
    return sp.Add(*(_open(sp.Mul(term, *brackets)) for term in sp.Add.make_args(expr))), powers


@lru_cache(4096)
def factorise(expr: sp.Expr) -> tuple[tuple[sp.Expr, sp.Expr], ...]:
    """Return pairs (base, exponent) whose powers multiply to expr, where each base is as simple as can be."""
    if not expr.is_Add:
        return tuple(f.args if f.is_Pow else (f, sp.S.One) for f in sp.Mul.make_args(expr))
    top, below = numerator(expr)
    pairs = [(base, sp.Integer(-power)) for base, power in below.items()]
    if not top.is_Add:
        return (*pairs, *factorise(top))
    polynomial, letters = _in_letters(top)
    upper, lower = polynomial.as_numer_denom()
    number, factors = sp.factor_list(upper, *letters)
    for factor, power in [(number, 1), *factors, (lower, -1)]:
        value = sp.Add(*(_open(term.xreplace(letters)) for term in sp.Add.make_args(factor)))
        pairs += [(value, sp.S(power))] if value.is_Add else [(b, e * power) for b, e in factorise(value)]
    return tuple(pairs)


def _in_letters(expr: sp.Expr) -> tuple[sp.Expr, dict[sp.Symbol, sp.Expr]]:
    """Name the opaque parts, so that exp(a/2) and exp(-a) become z and z**-2."""
    terms = []
    roots: dict[sp.Expr, int] = {}
    for term in sp.Add.make_args(expr):
        number, rest = term.as_coeff_Mul(rational=True)
        powers = []
        for factor in sp.Mul.make_args(rest) if rest != 1 else ():
            base, exponent = factor.as_base_exp()
            ratio, unit = exponent.as_coeff_Mul(rational=True)
            key = sp.Tuple(base, unit)
            roots[key] = lcm(roots.get(key, 1), ratio.q)
            powers.append((key, ratio))
        terms.append((number, powers))
    names = {key: sp.Symbol(f"z{i}") for i, key in enumerate(sorted(roots, key=in_order))}
    polynomial = sp.Add(
        *(c * sp.Mul(*(names[k] ** (r * roots[k]) for k, r in powers)) for c, powers in terms)
    )
    return polynomial, {name: key[0] ** (key[1] / roots[key]) for key, name in names.items()}
