"""Rewrites for products, powers, exp, ln and other functions of numbers."""

import sympy as sp

from ...language.parts import subterms
from ...language.relations import NEGATIVE, NONNEGATIVE, NONPOSITIVE, POSITIVE, REAL, RELATIONS, ZERO, Signs
from ..context import Context
from ..polynomials import Factors, multiply_out, open_brackets, product_of
from ..terms import Whether

IN_SIMPLER_FUNCTIONS = {
    **dict.fromkeys([sp.sinh, sp.cosh, sp.tanh, sp.sin, sp.cos, sp.tan], sp.exp),
    **dict.fromkeys([sp.asinh, sp.atanh], sp.log),
    **dict.fromkeys([sp.factorial, sp.beta], sp.gamma),
    sp.erfc: sp.erf,
}


def by_hypothesis(term: sp.Expr, context: Context) -> sp.Expr | None:
    """Replace a term by what a hypothesis says that it equals, if its indices are among those meant."""
    for fact, chosen in context.lookup(context.facts.rewrites, term):
        if (value := fact.content.xreplace(chosen)) != term:
            return value
    return None


def distribute(term: sp.Expr, context: Context) -> sp.Expr:
    """a (b + c) = a b + a c, also for whole powers of a bracket."""
    return open_brackets(term)


def split_power(power: sp.Pow, context: Context) -> sp.Expr | None:
    """(a b)ʳ = aʳ bʳ, if r is whole or a is not negative. For a > 0 and a symbolic r, aʳ is exp(r ln a)."""
    base, exponent = power.args
    if exponent.is_Integer:
        return None if exponent > 0 else sp.Mul(*(b ** (e * exponent) for b, e in context.factors(base)))
    if exponent.is_Rational:
        taken, rest = _signed_part(base, NONNEGATIVE, context)
        return sp.Mul(*(b ** (e * exponent) for b, e in taken), rest**exponent)
    taken, rest = _signed_part(base, POSITIVE, context)
    others = context.factors(rest) if exponent.is_integer else [(rest, sp.S.One)]
    if not all(e.is_Integer for _, e in others):
        others = [(rest, sp.S.One)]
    logarithm = sp.Add(*(e * sp.log(b) for b, e in taken))
    return sp.Mul(
        sp.exp(multiply_out(exponent, logarithm)), *(b ** multiply_out(e, exponent) for b, e in others)
    )


def split_exponent(power: sp.Pow, context: Context) -> sp.Expr | None:
    """x^(a + b) = xᵃ xᵇ, if x is not zero or neither a nor b is negative."""
    base, exponent = power.args
    if exponent.is_Rational:
        return None
    pieces = list(sp.Add.make_args(exponent))
    if not context.is_nonzero(base):  # then x^N becomes x x^(N - 1), which is what its derivative contains
        pieces = [_less_its_least(piece, context) for piece in pieces if not piece.is_Rational]
        pieces.append(exponent - sp.Add(*pieces))
        if not all(context.sign(piece) <= NONNEGATIVE for piece in pieces):
            return None
    return sp.Mul(*(base**piece for piece in pieces))


def _less_its_least(term: sp.Expr, context: Context) -> sp.Expr:
    number, count = term.as_coeff_Mul(rational=True)
    return term - number if count.is_integer and context.sign(count) == POSITIVE else term


def _signed_part(term: sp.Expr, allowed: Signs, context: Context) -> tuple[Factors, sp.Expr]:
    """Split a term into the factors whose base has an allowed sign, and the product of the others."""
    taken: Factors = []
    others: Factors = []
    for base, exponent in context.factors(term):
        is_allowed = context.sign(base) <= allowed and context.sign(exponent) <= REAL
        (taken if is_allowed else others).append((base, exponent))
    return taken, multiply_out(product_of(others))


def split_exp(term: sp.exp, context: Context) -> sp.Expr:
    """exp(a + b) = exp(a) exp(b), and exp(r ln u) = uʳ."""
    factors = []
    for part in sp.Add.make_args(in_lowest_terms(term.exp, context)):
        ratio, rest = part.as_coeff_Mul(rational=True)
        factors.append(rest.args[0] ** ratio if isinstance(rest, sp.log) else sp.exp(part))
    return sp.Mul(*factors)


def split_log(term: sp.log, context: Context) -> sp.Expr:
    """ln(aʳ b) = r ln a + ln b, if a is positive and r is real."""
    taken, rest = _signed_part(term.args[0], POSITIVE, context)
    if rest.is_Add and context.sign(rest) != POSITIVE and not taken:
        rest = in_lowest_terms(term.args[0], context)
    terms = [sp.log(rest)]
    for base, exponent in taken:
        if base.is_Rational:
            terms += [exponent * n * sp.log(prime) for prime, n in sp.factorrat(base, limit=10**5).items()]
        else:
            is_real_exp = isinstance(base, sp.exp) and context.sign(base.exp) <= REAL
            terms.append(exponent * (base.exp if is_real_exp else sp.log(base)))
    return sp.Add(*terms)


def in_lowest_terms(term: sp.Expr, context: Context) -> sp.Expr:
    if not term.is_Add or not any(part.is_Pow and part.base.is_Add for part in subterms(term)):
        return term
    return multiply_out(product_of(context.factors(term)))


def cancel_arguments(call: sp.Function, context: Context) -> sp.Expr:
    """Put the arguments of a function in lowest terms."""
    args = tuple(in_lowest_terms(arg, context) for arg in call.args)
    return call if args == call.args else call.func(*args)


def simpler_function(call: sp.Function, context: Context) -> sp.Expr:
    """Write cosh, cos, tanh and the like by their definitions, in exp, ln, Γ and erf."""
    letters = {sp.Dummy(): arg for arg in call.args}
    if isinstance(call, sp.beta) and any(context.sign(arg) != POSITIVE for arg in call.args):
        return call
    return call.func(*letters).rewrite(IN_SIMPLER_FUNCTIONS[call.func]).xreplace(letters)


def shift_gamma(call: sp.gamma, context: Context) -> sp.Expr | None:
    """Γ(x + 1) = x Γ(x), if Γ(x) has a value."""
    x = call.args[0] - 1
    is_near = -20 < x.as_coeff_Add()[0] < 20
    return x * sp.gamma(x) if is_near and context.has_value(sp.gamma(x, evaluate=False)) else None


def binomial_by_gammas(call: sp.binomial, context: Context) -> sp.Expr | None:
    """The binomial coefficient is n!/(k! (n - k)!), if each of these has a value."""
    n, k = call.args
    if all(context.sign(x + 1) == POSITIVE for x in (n, k, n - k)):
        return sp.gamma(n + 1) / (sp.gamma(k + 1) * sp.gamma(n - k + 1))
    return None


def absolute_value(call: sp.Abs, context: Context) -> sp.Expr | None:
    """|a b| = |a| |b|, and |a| = ±a if the sign of a is known."""
    factors = []
    for base, exponent in context.factors(call.args[0]):
        if not exponent.is_Integer:
            base, exponent = base**exponent, sp.S.One
        signs = context.sign(base)
        size = base if signs <= NONNEGATIVE else -base if signs <= NONPOSITIVE else sp.Abs(base)
        factors.append(size**exponent)
    return sp.Mul(*factors)


def larger_or_smaller(call: sp.Expr, context: Context) -> sp.Expr | None:
    """max(a, b) = (a + b + |a - b|)/2, and min likewise, if a and b are real."""
    a, *others = call.args
    b = call.func(*others)
    if context.sign(a - b) <= REAL:
        return (a + b + (1 if isinstance(call, sp.Max) else -1) * sp.Abs(a - b)) / 2
    return None


def known_sign(call: sp.sign, context: Context) -> sp.Expr | None:
    """sign(a) = ±1 if the sign of a is known."""
    return {POSITIVE: sp.S.One, NEGATIVE: sp.S.NegativeOne}.get(context.sign(call.args[0]))


def known_indicator(indicator: Whether, context: Context) -> sp.Expr | None:
    """An indicator is 1 or 0 if the sign of its gap is known. I(x ≠ 0) is 1 - I(x = 0), and so on."""
    gap, allowed = indicator.args[0], Signs(map(int, indicator.args[1]))
    signs = context.sign(gap)
    if signs <= allowed or not signs & allowed:
        return sp.S(int(signs <= allowed))
    if gap.could_extract_minus_sign():
        return Whether(-gap, {-sign for sign in allowed})
    if allowed == ZERO and gap.is_integer:
        return sp.KroneckerDelta(gap, 0)
    return 1 - Whether(gap, REAL - allowed) if len(allowed) > 1 else None


def known_condition(condition: sp.Rel, context: Context) -> sp.Basic | None:
    """The condition of a branch is true or false, if the sign of its gap is known."""
    signs, allowed = context.sign(condition.lhs - condition.rhs), RELATIONS[condition.rel_op]
    return sp.true if signs <= allowed else sp.false if signs <= REAL - allowed else None


def standard_delta(delta: sp.KroneckerDelta, context: Context) -> sp.Expr:
    """δ(a, b) is 0 if a ≠ b, and otherwise depends on a - b alone."""
    gap = delta.args[0] - delta.args[1]
    if context.is_nonzero(gap):
        return sp.S.Zero
    if not any(arg.is_Add for arg in delta.args):
        return delta
    added = sp.Add(*(term for term in sp.Add.make_args(gap) if not term.could_extract_minus_sign()))
    return sp.KroneckerDelta(added, added - gap)
