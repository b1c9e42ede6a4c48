"""Multiply out and factorise, treating every sum, function and root as one opaque letter."""

from collections.abc import Sequence
from functools import cache, lru_cache
from math import gcd, lcm
from operator import sub

import sympy as sp
from sympy.polys.rings import PolyRing

from ..language.budget import spend
from .terms import base_and_exponent, in_order, symbols_in

HIGHEST_POWER = 100  # a higher power of a bracket is neither multiplied out nor factorised
Factors = list[tuple[sp.Expr, sp.Expr]]  # pairs (base, exponent)
Polynomial = dict[tuple[int, ...], sp.Rational]  # from the powers of the letters to a coefficient


def multiply_out(*factors: sp.Expr) -> sp.Expr:
    """Return the product of factors as a sum of terms, none of which has a bracket left to open."""
    result = sp.S.One
    for factor in factors:
        left, right = sp.Add.make_args(result), sp.Add.make_args(factor)
        spend(len(left) * len(right))
        result = sp.Add(*(open_brackets(a * b) for a in left for b in right))
    return result


def open_brackets(term: sp.Expr) -> sp.Expr:
    closed, brackets = [], []
    for factor in sp.Mul.make_args(term):
        base, exponent = base_and_exponent(factor)
        whole = (
            int(exponent) if base.is_Add and exponent.is_Rational and 1 <= exponent <= HIGHEST_POWER else 0
        )
        brackets += [base] * whole
        closed.append(base ** (exponent - whole) if whole else factor)
    return multiply_out(*brackets, sp.Mul(*closed)) if brackets else term


def product_of(factors: Factors) -> sp.Expr:
    return sp.Mul(*(base**exponent for base, exponent in factors))


def clear_brackets(expr: sp.Expr) -> tuple[sp.Expr, dict[sp.Expr, int]]:
    """Multiply through by the brackets in denominators. Return the product, and the power of each bracket."""
    powers: dict[sp.Expr, int] = {}
    for term in sp.Add.make_args(expr):
        for base, exponent in map(base_and_exponent, sp.Mul.make_args(term)):
            if base.is_Add and exponent.is_Rational and exponent < 0:
                powers[base] = max(powers.get(base, 0), int(sp.ceiling(-exponent)))
    if not powers:
        return expr, powers
    brackets = [base**power for base, power in powers.items()]
    return sp.Add(*(open_brackets(sp.Mul(term, *brackets)) for term in sp.Add.make_args(expr))), powers


def coefficients(expr: sp.Expr, x: sp.Symbol) -> dict[int, sp.Expr] | None:
    """Return the coefficient of each power of x in a multiplied-out polynomial, or None if it is not one."""
    found: dict[int, sp.Expr] = {}
    for term in sp.Add.make_args(expr):
        varying = [factor for factor in sp.Mul.make_args(term) if x in symbols_in(factor)]
        base, power = base_and_exponent(sp.Mul(*varying)) if varying else (x, sp.S.Zero)
        if base != x or not (power.is_Integer and power >= 0):
            return None
        rest = sp.Mul(*(factor for factor in sp.Mul.make_args(term) if factor not in varying))
        found[int(power)] = found.get(int(power), sp.S.Zero) + rest
    return found


@lru_cache(4096)
def factorise(expr: sp.Expr) -> tuple[tuple[sp.Expr, sp.Expr], ...]:
    """Return pairs (base, exponent) whose powers multiply to expr. It divides only where expr does."""
    if not expr.is_Add:
        return tuple(map(base_and_exponent, sp.Mul.make_args(expr)))
    top, below = clear_brackets(expr)
    pairs = [(base, sp.Integer(-power)) for base, power in below.items()]
    if not top.is_Add:
        return (*pairs, *factorise(top))
    polynomial, letters = _in_letters(top)
    common = [min(powers) for powers in zip(*polynomial, strict=True)]
    polynomial = {tuple(map(sub, powers, common)): number for powers, number in polynomial.items()}
    number, factors = _factor_list(polynomial)

    def monomial(powers: Sequence[int]) -> sp.Expr:
        return sp.Mul(*(letter**power for letter, power in zip(letters, powers, strict=True) if power))

    values = [(number * monomial(common), 1)]
    values += [(sp.Add(*(open_brackets(c * monomial(p)) for p, c in f.items())), n) for f, n in factors]
    for value, power in values:
        pairs += [(value, sp.S(power))] if value.is_Add else [(b, e * power) for b, e in factorise(value)]
    return tuple(pairs)


def _factor_list(polynomial: Polynomial) -> tuple[sp.Rational, list[tuple[Polynomial, int]]]:
    """Factorise a polynomial whose terms share no letter. Each factor's leading coefficient is positive."""
    columns = list(zip(*polynomial, strict=True))
    is_irreducible = any(sum(column) == 1 for column in columns)  # some letter occurs once, and linearly
    if is_irreducible or not columns or max(map(max, columns)) > HIGHEST_POWER:
        numbers = list(polynomial.values())
        content = sp.Rational(gcd(*(c.p for c in numbers)), lcm(*(c.q for c in numbers)))
        content *= sp.sign(polynomial[max(polynomial)])
        return content, [({powers: c / content for powers, c in polynomial.items()}, 1)]
    spend(len(columns) * len(polynomial))
    number, factors = _ring(len(columns)).from_dict(polynomial).factor_list()
    return sp.QQ.to_sympy(number), [({p: sp.QQ.to_sympy(c) for p, c in f.items()}, n) for f, n in factors]


@cache
def _ring(letters: int) -> PolyRing:
    return PolyRing([f"z{i}" for i in range(letters)], sp.QQ)


def _in_letters(expr: sp.Expr) -> tuple[Polynomial, list[sp.Expr]]:
    """Name the opaque parts, so that exp(a/2) and exp(-a) become z and z**-2."""
    terms = []
    roots: dict[sp.Tuple, int] = {}
    for term in sp.Add.make_args(expr):
        number, rest = term.as_coeff_Mul(rational=True)
        powers: dict[sp.Tuple, sp.Rational] = {}
        for factor in sp.Mul.make_args(rest) if rest != 1 else ():
            base, exponent = factor.as_base_exp()
            ratio, unit = exponent.as_coeff_Mul(rational=True)
            if unit != 1 and base != sp.E:  # x**(-z) can have a value where x**z has none
                base, ratio, unit = factor, sp.S.One, sp.S.One
            key = sp.Tuple(base, unit)
            roots[key] = lcm(roots.get(key, 1), ratio.q)
            powers[key] = powers.get(key, 0) + ratio
        terms.append((number, powers))
    keys = sorted(roots, key=in_order)
    polynomial: Polynomial = {}
    for number, powers in terms:
        exponents = tuple(int(powers.get(key, 0) * roots[key]) for key in keys)
        polynomial[exponents] = polynomial.get(exponents, 0) + number
    return polynomial, [key[0] ** (key[1] / roots[key]) for key in keys]
