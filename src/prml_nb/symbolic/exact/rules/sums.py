"""Rewrites for sums, products, integrals and expectations in general.

A sum is split into terms, constants move out, deltas are contracted, nested sums are put in one standard
order and the bound indices get standard names. Two sums that differ only in these ways become identical.
"""

from itertools import combinations

import sympy as sp

from ...language.budget import spend
from ...language.parts import Unsupported, subterms
from ...language.relations import NONNEGATIVE, POSITIVE
from ..context import Context
from ..polynomials import multiply_out
from ..terms import (
    Arbitrary,
    Averaged,
    Binder,
    Integrated,
    Multiplied,
    Range,
    Summed,
    Whether,
    arrays_in,
    base_and_exponent,
    closed_parts,
    complexity,
    in_order,
    outline,
    separate,
    symbols_in,
)

Opened = dict[sp.Symbol, Range]  # variables whose sums have been opened and are still to be taken
MOST_TERMS = 200  # a range of fixed length up to this is written out


def checked_limits(total: Binder, context: Context) -> sp.Expr | None:
    """Simplify the limits. Those of a sum or product must be whole and in order, or no other rule holds."""
    if isinstance(total, Averaged) or total in context.settled:
        return None
    lower, upper = (end if end.is_infinite else context.normal(end) for end in total.limits)
    if not isinstance(total, Integrated):
        is_series = upper is sp.oo and isinstance(total, Summed)
        is_ordered = lower.is_integer and upper.is_integer and context.sign(upper - lower + 1) <= NONNEGATIVE
        if not (is_ordered or (is_series and lower.is_integer)):
            raise Unsupported("the limits of a sum or product must be whole numbers, visibly in order")
    return total if (lower, upper) == total.limits else total.func(*total.args[:2], lower, upper)


def write_out(total: Summed | Multiplied, context: Context) -> sp.Expr | None:
    """A range of fixed length is written term by term."""
    length = total.range.total_of_one
    return terms_of(total, total.range.lower, length) if length.is_Integer and length <= MOST_TERMS else None


def terms_of(total: Binder, first: sp.Expr, count: int) -> sp.Expr:
    combine = sp.Add if isinstance(total, Summed) else sp.Mul
    return combine(*(total.at(first + i) for i in range(count)))


def linearity(total: Binder, context: Context) -> sp.Expr | None:
    """Σ (a f + b g) = a Σ f + b Σ g. Finite sums change places with anything; two integrals never do."""
    if total in context.settled:
        return None
    variable = context.fresh(total.range)
    return take_sums(context.normal(total.at(variable)), {variable: total.range}, context)


def take_sums(body: sp.Expr, opened: Opened, context: Context) -> sp.Expr:
    """Sum or integrate a normal form over the open variables."""
    if not opened:
        return body
    results = []
    for term in sp.Add.make_args(_polynomial_in_labels(body, opened, context)):
        constant, varying = separate(term, *opened)
        if constant != 0:
            results.append(multiply_out(constant, _close(*open_sums(varying, opened, context), context)))
    return sp.Add(*results)


def open_sums(term: sp.Expr, opened: Opened, context: Context) -> tuple[sp.Expr, Opened]:
    """Open the sums among a term's factors, and at most one integral, series or expectation."""
    factors, opened = [], dict(opened)
    waiting = list(sp.Mul.make_args(term))
    while waiting:
        factor = waiting.pop()
        base, power = base_and_exponent(factor)
        if not (_can_open(base, opened) and power.is_Integer and 0 < power <= 8):
            factors.append(factor)
        elif power > 1:
            waiting += [base] * int(power)
        else:
            variable = context.fresh(base.range)
            opened[variable] = base.range
            waiting += sp.Mul.make_args(base.at(variable))
    return sp.Mul(*factors), opened


def _can_open(total: sp.Expr, opened: Opened) -> bool:
    if not isinstance(total, (Summed, Integrated, Averaged)):
        return False
    is_triangular = not symbols_in(sp.Tuple(*total.limits)).isdisjoint(opened)
    needs_fubini = not total.range.is_finite_sum and not all(over.is_finite_sum for over in opened.values())
    return not is_triangular and not needs_fubini


def _close(term: sp.Expr, opened: Opened, context: Context) -> sp.Expr:
    """Take the sums of one term, innermost first, in an order that does not depend on their names."""
    spend()
    if not opened:
        return term
    if (simpler := _contracted(term, opened, context)) is not None:
        return simpler
    if (simpler := _with_hypothesis(term, opened, context)) is not None:
        return simpler
    options = []
    for variable, over in opened.items():
        rest, summand = separate(term, variable)
        others = {v: r for v, r in opened.items() if v != variable}
        inner = settle(summand, variable, over, context)
        value = context.rewritten(inner) if isinstance(inner, Binder) else inner
        if value is not None:  # a closed form, or a hypothesis
            return take_sums(context.normal(value * rest), others, context)
        if any(f.is_Pow and f.base == inner and f.exp.is_negative for f in sp.Mul.make_args(rest)):
            return _close(inner * rest, others, context)  # it cancels a denominator
        rank = len(symbols_in(inner) & others.keys()), complexity(inner), outline(inner)
        options.append((rank, inner, rest, others))
    best = min(option[0] for option in options)
    tied = {inner: (rest, others) for rank, inner, rest, others in options if rank == best}
    if all(rank[0] == 0 for rank, *_ in options):  # separate sums: any order gives the same
        tied = dict([next(iter(tied.items()))])
    results = [_close(inner * rest, others, context) for inner, (rest, others) in tied.items()]
    return min(results, key=lambda result: (outline(result), in_order(result)))


def settle(summand: sp.Expr, variable: sp.Symbol, over: Range, context: Context) -> sp.Expr:
    """Bind one variable of a product whose factors all mention it, and note that nothing is left to move."""
    if summand == 1 and not over.total_of_one.is_infinite:
        return over.total_of_one
    total = over.bind_standard(summand, variable)
    context.settled.add(total)
    return total


def _contracted(term: sp.Expr, opened: Opened, context: Context) -> sp.Expr | None:
    """Σ_k δ_kj f(k) = f(j), if j lies in the range of k."""
    for delta in (factor for factor in sp.Mul.make_args(term) if isinstance(factor, sp.KroneckerDelta)):
        gap = delta.args[0] - delta.args[1]
        for variable, over in opened.items():
            for value in (variable - gap, variable + gap) if variable in symbols_in(gap) else ():
                if over.kind is Summed and variable not in symbols_in(value) and context.within(value, over):
                    others = {v: r for v, r in opened.items() if v != variable}
                    return take_sums(context.normal(term.xreplace({variable: value})), others, context)
    return None


def _with_hypothesis(term: sp.Expr, opened: Opened, context: Context) -> sp.Expr | None:
    """Look among the open sums for a multiple sum whose value a hypothesis gives."""
    for fact in context.facts.rewrites:
        if not isinstance(fact.subject, Binder) or not arrays_in(fact.subject) <= arrays_in(term):
            continue
        count = _number_of_sums(fact.subject)
        for chosen in combinations(opened, count) if 1 < count < len(opened) else ():
            rest, summand = separate(term, *chosen)
            if arrays_in(summand) == arrays_in(fact.subject):
                inner = _close(summand, {v: opened[v] for v in chosen}, context)
                if _number_of_sums(inner) != count or arrays_in(inner) != arrays_in(summand):
                    others = {v: r for v, r in opened.items() if v not in chosen}
                    return take_sums(context.normal(inner * rest), others, context)
    return None


def _number_of_sums(term: sp.Expr) -> int:
    """Count the sums that opening a term would find."""
    if term.is_Mul:
        return sum(map(_number_of_sums, term.args))
    base, power = base_and_exponent(term)
    is_sum = isinstance(base, (Summed, Integrated, Averaged)) and power.is_Integer and power > 0
    return int(power) * (1 + _number_of_sums(base.body)) if is_sum else 0


def few_valued(term: sp.Expr, context: Context) -> dict[sp.Expr, list[sp.Expr]]:
    """Return the labels, Kronecker deltas and indicators in a term, with the values that each can take."""
    found = {}
    for part in closed_parts(term, Arbitrary, sp.Symbol) if context.facts.labels else ():
        for fact, _ in context.lookup(context.facts.labels, part):
            found[part] = sorted(fact.content)
    return found | dict.fromkeys(closed_parts(term, sp.KroneckerDelta, Whether), [sp.S.Zero, sp.S.One])


def _polynomial_in_labels(body: sp.Expr, opened: Opened, context: Context) -> sp.Expr:
    """Replace a function of a label by the polynomial that agrees with it, if it has a value at each."""
    before = set(context.used)
    original = body
    for label, values in few_valued(body, context).items():
        powers = {label**power for power in range(len(values))}
        factors = {factor for term in sp.Add.make_args(body) for factor in sp.Mul.make_args(term)}
        if symbols_in(label).isdisjoint(opened) or not any(factor.has(label) for factor in factors - powers):
            continue
        if all(context.has_value(body, {label: value}) for value in values):
            lagrange = [sp.Mul(*((label - u) / (v - u) for u in values if u != v)) for v in values]
            cases = [body.xreplace({label: value}) for value in values]
            body = context.normal(sp.Add(*(case * pick for case, pick in zip(cases, lagrange, strict=True))))
    if body is original:
        context.used = before
    return body


def split_product(total: Multiplied, context: Context) -> sp.Expr | None:
    """Π f g = Π f Π g, and Π f = exp Σ ln f if f is positive."""
    if total in context.settled:
        return None
    over = total.range
    n = context.fresh(over)
    parts = []
    for base, exponent in context.factors(context.normal(total.at(n))):
        factor = base**exponent
        if context.sign(factor) == POSITIVE:
            parts.append(sp.exp(Summed(sp.log(factor), n, *total.limits)))
        elif n not in symbols_in(factor):
            parts.append(factor**over.total_of_one)
        elif exponent.is_Integer:
            parts.append(_settled_product(base, n, over, context) ** exponent)
        elif n not in symbols_in(base) and (
            context.is_nonzero(base) or context.sign(exponent) <= NONNEGATIVE
        ):
            parts.append(base ** Summed(exponent, n, *total.limits))
        else:
            parts.append(_settled_product(factor, n, over, context))
    return sp.Mul(*parts)


def _settled_product(factor: sp.Expr, n: sp.Symbol, over: Range, context: Context) -> sp.Expr:
    options = [settle(factor, n, over, context)]
    if isinstance(factor, Multiplied) and n not in symbols_in(sp.Tuple(*factor.limits)):
        k = context.fresh(factor.range)
        options.append(settle(settle(factor.at(k), n, over, context), k, factor.range, context))
    return min(options, key=outline)


def shift_index(total: Summed | Multiplied, context: Context) -> sp.Expr | None:
    """Σ f(n + 1) over 1..N is Σ f(n) over 2..N + 1."""
    (n,) = total.variables
    args = {arg for part in subterms(total.body) if isinstance(part, Arbitrary) for arg in part.args}
    shifts = [arg - n for arg in args if n in symbols_in(arg)]
    if not shifts or not all(shift.is_Integer for shift in shifts) or not (shift := min(shifts)):
        return None
    over = Range(total.func, *(end + shift for end in total.limits))
    m = context.fresh(over)
    return over.bind(total.at(m - shift), m)


def drop_end_terms(total: Summed | Multiplied, context: Context) -> sp.Expr | None:
    """Take the terms before 1 and after N out of a range such as 0..N + 1, if it has them all."""
    kind, lower, upper = total.range
    if upper.is_infinite:
        return None
    before = min(max(int(1 - lower), 0), MOST_TERMS) if lower.is_Integer else 0
    after = min(max(int(upper.as_coeff_Add()[0]), 0), MOST_TERMS) if upper.is_Add else 0
    for first, last in ((before, after), (before, 0), (0, after)):
        if first + last and context.sign(total.range.total_of_one - first - last) <= NONNEGATIVE:
            return with_core(total, Range(kind, lower + first, upper - last), context)
    return None


def with_core(total: Binder, core: Range, context: Context) -> sp.Expr:
    """Write a sum or product as that over a range inside its own, and the few terms at either end."""
    _, lower, upper = total.range
    n = context.fresh(core)
    first, last = (
        terms_of(total, lower, core.lower - lower),
        terms_of(total, core.upper + 1, upper - core.upper),
    )
    return (sp.Add if isinstance(total, Summed) else sp.Mul)(first, core.bind(total.at(n), n), last)


def extend_range(total: Summed, context: Context) -> sp.Expr | None:
    """A sum over M..N - 1 is that over 1..N less the extra terms, if those terms have values."""
    _, lower, upper = total.range
    short, end = upper.as_coeff_Add() if upper.is_Add else (0, upper)
    if short >= 0 or short < -MOST_TERMS:
        end = upper
    if upper.is_infinite or (lower, upper) == (1, end) or not context.sign(lower - 1) <= NONNEGATIVE:
        return None
    wider = Range(Summed, sp.S.One, end)
    n, old = context.fresh(wider), context.fresh(total.range)
    if not context.has_value(total.at(old), {old: n}):
        return None
    head = Range(Summed, sp.S.One, lower - 1)
    m = context.fresh(head)
    return wider.bind(total.at(n), n) - head.bind(total.at(m), m) - terms_of(total, upper + 1, end - upper)
