"""Reductions that split a goal into cases, into factors, or into its summands."""

from collections.abc import Iterator
from dataclasses import replace
from functools import reduce
from itertools import combinations

import sympy as sp

from ...language.relations import (
    NEGATIVE,
    NONNEGATIVE,
    POSITIVE,
    REAL,
    RELATIONS,
    ZERO,
    Signs,
    times,
)
from ..context import Context
from ..facts import Fact
from ..goals import Goal, Ways
from ..learning import learn_equation, learn_sign
from ..polynomials import product_of
from ..terms import (
    Binder,
    Multiplied,
    Range,
    Summed,
    Whether,
    closed_parts,
    in_order,
    symbols_in,
)
from .sums import MOST_TERMS, Opened, few_valued, open_sums, take_sums, with_core


def _indices(goal: Goal) -> list[tuple[sp.Symbol, Range]]:
    ranges = goal.context.ranges
    found = sorted(symbols_in(goal.term) & ranges.keys(), key=in_order)
    return [(index, ranges[index]) for index in found if ranges[index].is_finite_sum]


def _at(goal: Goal, old: sp.Expr, new: sp.Expr) -> Goal:
    """Return the case old = new, in which the known signs speak of new too."""
    context = goal.context
    facts = [
        Fact(fact.sources, (), fact.subject.xreplace(chosen).xreplace({old: new}), fact.content)
        for fact, chosen in context.instances(context.facts.signs, goal.term)
        if fact.subject.xreplace(chosen).has(old)
    ]
    if facts:
        context = context.branch()
        for fact in facts:
            if not fact.subject.has(sp.zoo, sp.nan):
                learn_sign(replace(fact, subject=context.normal(fact.subject)), context)
                context.forget()
    return goal.of(goal.term.xreplace({old: new}), context=context)


def by_values(goal: Goal) -> Ways:
    """Go through the values of an index with a fixed range, of a label, or of a Kronecker delta."""
    for index, over in _indices(goal):
        if over.total_of_one.is_Integer and 0 < over.total_of_one <= MOST_TERMS:
            yield [_at(goal, index, over.lower + step) for step in range(over.total_of_one)]
            return
    for index, over in _indices(goal):  # the rows of a matrix of blocks
        if (
            over.lower == 1
            and over.upper.is_Add
            and len(over.upper.args) == 2
            and goal.term.has(sp.KroneckerDelta)
        ):
            for first, second in (over.upper.args, over.upper.args[::-1]):
                if goal.context.sign(first) == goal.context.sign(second) == POSITIVE:
                    rows = [
                        goal.context.fresh(Range(Summed, sp.S.One, n)) if n != 1 else n
                        for n in (first, second)
                    ]
                    yield [_at(goal, index, rows[0]), _at(goal, index, first + rows[1])]
            return
    for part, values in few_valued(goal.term, goal.context).items():
        if isinstance(part, Whether):
            continue  # by_sign knows more
        cases = [_at(goal, part, value) for value in values]
        for index, other in (part.args, part.args[::-1]) if isinstance(part, sp.KroneckerDelta) else ():
            if index.is_Symbol and index not in symbols_in(other) and other.is_integer:
                cases[1] = _at(goal, index, other)
        yield cases
        return


def by_sign(goal: Goal) -> Ways:
    """Go through the signs of what stands in an absolute value or an indicator, if it is real."""
    for part in closed_parts(goal.term, sp.Abs, sp.sign, sp.Rel, Whether):
        gap = goal.context.normal(part.lhs - part.rhs) if isinstance(part, sp.Rel) else part.args[0]
        if (signs := goal.context.sign(gap)) <= REAL:
            cases = [NONNEGATIVE, NEGATIVE] if isinstance(part, sp.Abs) else [POSITIVE, ZERO, NEGATIVE]
            yield [goal.of(goal.term, context=_assuming(gap, case, goal)) for case in cases if case & signs]
            return


def _assuming(term: sp.Expr, signs: Signs, goal: Goal) -> Context:
    branch = goal.context.branch()
    if signs == ZERO:
        learn_equation(Fact(frozenset(), (), term, sp.S.Zero), branch)
    learn_sign(Fact(frozenset(), (), term, signs), branch)
    branch.forget()
    return branch


def by_factors(goal: Goal) -> Ways:
    """Divide by the factors whose sign is known. A product is zero if a factor is, and not if none is."""
    context = goal.context
    pairs = context.factors(goal.term)
    if goal.allowed == ZERO:
        if len(pairs) > 1 or pairs[0][1] != 1:
            yield from ([goal.of(b)] for b, e in pairs if e.is_positive and not context.is_nonzero(b))
        return
    if not goal.is_bound:
        if len(pairs) > 1:
            yield [goal.of(base) for base, _ in pairs]
        yield from ([goal.of(side * goal.typed, POSITIVE)] for side in (1, -1))
        return
    signs = [context.sign(base**exponent) for base, exponent in pairs]
    is_known = [s <= goal.allowed or times(s, NEGATIVE) <= goal.allowed for s in signs]
    known = reduce(times, (s for s, k in zip(signs, is_known, strict=True) if k), POSITIVE)
    rest = [
        (b, sp.S.One if e.is_Integer and e.is_odd else e)
        for (b, e), k in zip(pairs, is_known, strict=True)
        if not k
    ]
    if rest and any(not base.is_number for (base, _), k in zip(pairs, is_known, strict=True) if k):
        yield [goal.of(product_of(rest) * (1 if known <= NONNEGATIVE else -1))]


def factors_of_zero(goal: Goal) -> Ways:
    """If a product is known to be zero, so is a term that has all the factors which can make it so."""
    context = goal.context
    if goal.allowed != ZERO:
        return
    for fact, chosen in context.instances(context.facts.zeros, goal.term):
        pairs = context.factors(fact.subject.xreplace(chosen))
        suspects = [base for base, exponent in pairs if not context.is_nonzero(base**exponent)]
        ours = {base for base, exponent in context.factors(goal.term) if exponent.is_positive}
        if suspects and all({base, -base} & ours for base in suspects):
            context.used |= fact.sources
            yield []


def by_summands(goal: Goal) -> Ways:
    """Write the goal as one sum, and ask the same of each term.

    For a strict bound the range must not be empty. What stands outside the sum is shared out by
    weights whose total is not zero.
    """
    context = goal.context
    if goal.allowed == RELATIONS["!="]:
        return
    terms = [open_sums(term, {}, context) for term in sp.Add.make_args(goal.term)]
    for over in dict.fromkeys(over for _, opened in terms for over in opened.values()):
        length = context.sign(over.total_of_one)
        if goal.allowed != ZERO and not length <= (POSITIVE if goal.allowed == POSITIVE else NONNEGATIVE):
            continue
        n = context.fresh(over)
        inside = sp.Add(*(_in_turn(term, opened, n, over, context) for term, opened in terms))
        outside = sp.Add(
            *(
                t
                for t, (_, opened) in zip(sp.Add.make_args(goal.term), terms, strict=True)
                if over not in opened.values()
            )
        )
        for share in _shares(goal, n, over) if outside != 0 else [sp.S.Zero]:
            yield [goal.of(inside + share * outside)]
        nested = [_outermost(term, n, over) for term in sp.Add.make_args(goal.term)]
        if None not in nested and context.normal(sp.Add(*nested) - inside) != 0:
            yield [goal.of(sp.Add(*nested))]


def _in_turn(term: sp.Expr, opened: Opened, n: sp.Symbol, over: Range, context: Context) -> sp.Expr:
    """Let each sum over this range take its turn as the outer one, and average."""
    ours = [variable for variable in opened if opened[variable] == over]
    turns = [
        take_sums(context.normal(term.xreplace({v: n})), {u: r for u, r in opened.items() if u != v}, context)
        for v in ours
    ]
    return sp.Add(*turns) / max(len(ours), 1)


def _outermost(term: sp.Expr, n: sp.Symbol, over: Range) -> sp.Expr | None:
    for factor in sp.Mul.make_args(term):
        if isinstance(factor, Binder) and factor.range == over:
            return term / factor * factor.at(n)
    return None


def _shares(goal: Goal, n: sp.Symbol, over: Range) -> Iterator[sp.Expr]:
    """Yield terms in n that sum to one over the range."""
    context = goal.context
    weights = [sp.S.One] if not over.total_of_one.is_infinite else []
    for fact in context.facts.rewrites:
        if isinstance(fact.subject, Binder) and fact.subject.range == over:
            for _, chosen in context.instances([fact], goal.term):
                weights.append(fact.subject.xreplace(chosen).at(n))
    weights += [
        sp.KroneckerDelta(n, j) for j, _ in _indices(goal) if over.is_finite_sum and context.within(j, over)
    ]
    for weight in weights:
        if context.is_nonzero(total := context.normal(over.bind(weight, n))):
            yield weight / total


def by_parts(goal: Goal) -> Ways:
    """Bound the terms that are summed over one range apart from the others."""
    terms = sp.Add.make_args(goal.term)
    if not goal.is_bound or len(terms) < 2:
        return
    ranges = [set(open_sums(term, {}, goal.context)[1].values()) for term in terms]
    for over in dict.fromkeys(over for found in ranges for over in sorted(found, key=str)):
        ours = sp.Add(*(term for term, found in zip(terms, ranges, strict=True) if over in found))
        if ours != goal.term:
            yield [goal.of(ours, NONNEGATIVE), goal.of(goal.term - ours)]
            if goal.allowed == POSITIVE:
                yield [goal.of(ours), goal.of(goal.term - ours, NONNEGATIVE)]


def common_range(goal: Goal) -> Ways:
    """Cut two sums or products whose limits differ by whole numbers to the range that they share."""
    for first, second in combinations(closed_parts(goal.term, Summed, Multiplied), 2):
        (kind, a, b), (other_kind, c, d) = first.range, second.range
        if (
            kind is not other_kind
            or (a, b) == (c, d)
            or not all(gap.is_Integer and abs(gap) < 20 for gap in (a - c, b - d))
        ):
            continue
        core = Range(kind, a if a - c > 0 else c, d if b - d > 0 else b)
        if goal.context.sign(core.total_of_one) <= NONNEGATIVE:
            cut = {total: with_core(total, core, goal.context) for total in (first, second)}
            yield [goal.of(goal.term.xreplace(cut))]
            return


def equal_arguments(goal: Goal) -> Ways:
    """Values of one function are equal if their arguments are. A term's exponentials count as one."""
    if goal.allowed != ZERO:
        return
    terms = [_exponent_and_rest(term) for term in sp.Add.make_args(goal.term)]
    exponents = list(dict.fromkeys(exponent for exponent, _ in terms))
    for first, second in combinations(exponents, 2) if len(exponents) <= 6 else ():
        if _may_be_equal(first, second):
            merged = sp.Add(
                *(rest * sp.exp(first if exponent == second else exponent) for exponent, rest in terms)
            )
            yield [goal.of(first - second), goal.of(merged)]
    calls = [
        part
        for part in closed_parts(goal.term, sp.Function, sp.Pow)
        if not isinstance(part, sp.KroneckerDelta) and not (part.is_Pow and part.exp.is_Integer)
    ]
    for first, second in combinations(calls, 2):
        if (
            first.func == second.func
            and len(first.args) == len(second.args)
            and not isinstance(first, sp.Piecewise)
        ):
            pairs = [(a, b) for a, b in zip(first.args, second.args, strict=True) if a != b]
            if all(_may_be_equal(a, b) and not a.is_integer for a, b in pairs):
                yield [*(goal.of(a - b) for a, b in pairs), goal.of(goal.term.xreplace({second: first}))]


def _exponent_and_rest(term: sp.Expr) -> tuple[sp.Expr, sp.Expr]:
    factors = sp.Mul.make_args(term)
    exponent = sp.Add(*(factor.exp for factor in factors if isinstance(factor, sp.exp)))
    return exponent, sp.Mul(*(factor for factor in factors if not isinstance(factor, sp.exp)))


def _may_be_equal(a: sp.Expr, b: sp.Expr) -> bool:
    """A quick filter: two normal forms hardly ever differ by a single term and are yet equal."""
    return (a - b).is_Add
