"""Reductions for inequalities. A goal here asks for a term to be positive, or not negative."""

from collections.abc import Iterator
from contextlib import suppress
from itertools import combinations

import sympy as sp

from ...language.parts import Unsupported, subterms
from ...language.relations import NONNEGATIVE, NONPOSITIVE, POSITIVE, REAL, ZERO, times
from ..calculus import differentiate
from ..context import Context
from ..goals import Goal, Ways
from ..polynomials import coefficients
from ..terms import (
    Arbitrary,
    Averaged,
    Binder,
    Distribution,
    Integrated,
    OpenVariable,
    Range,
    Summed,
    arrays_in,
    base_and_exponent,
    closed_parts,
    symbols_in,
)

TOTALS = (Summed, Integrated, Averaged)


def subtract_known(goal: Goal) -> Ways:
    """Subtract something known not to be negative, times a factor that is not negative, to cancel a term."""
    context = goal.context
    if not goal.is_bound:
        return
    doubtful = [term for term in sp.Add.make_args(goal.term) if not context.sign(term) <= goal.allowed]
    for sources, known, signs in list(context.known_signs(goal.term)):
        if not (signs <= NONNEGATIVE or signs <= NONPOSITIVE):
            continue
        for part in sp.Add.make_args(known):
            for term in doubtful:
                ratio = term / part
                taken = times(context.sign(ratio), signs)
                if _divides(part, term) and taken <= NONNEGATIVE and context.has_value(ratio):
                    context.used |= sources
                    yield [goal.of(goal.term - ratio * known, NONNEGATIVE if taken == POSITIVE else None)]


def _divides(part: sp.Expr, term: sp.Expr) -> bool:
    bases = [{base_and_exponent(f)[0] for f in sp.Mul.make_args(t) if not f.is_number} for t in (part, term)]
    return bases[0] <= bases[1] and (bool(bases[0]) or not bases[1])


def monotone_sides(goal: Goal) -> Ways:
    """Compare positive sides by their logarithms or squares, and logarithms by their exponentials."""
    context, terms = goal.context, sp.Add.make_args(goal.term)
    if not (goal.is_bound or goal.allowed == ZERO) or len(terms) < 2:
        return
    has_logarithm = any(isinstance(term.as_coeff_Mul()[1], sp.log) for term in terms)
    if has_logarithm and not goal.term.has(*TOTALS) and context.sign(goal.term) <= REAL:
        yield [goal.of(sp.exp(goal.term) - 1)]
    larger = sp.Add(*(term for term in terms if context.sign(term) <= NONNEGATIVE))
    for upper in (larger, goal.term - sp.Add(*(t for t in terms if context.sign(t) <= NONPOSITIVE))):
        lower = upper - goal.term
        if 0 in (upper, lower) or not context.sign(upper) <= NONNEGATIVE:
            continue
        roots = any(
            part.is_Pow and part.exp == sp.S.Half or isinstance(part, sp.Abs) for part in subterms(goal.term)
        )
        if roots and (goal.is_bound or context.sign(lower) <= NONNEGATIVE) and context.sign(lower) <= REAL:
            yield [goal.of(upper**2 - lower**2)]
        if goal.term.has(sp.exp) and context.sign(upper) == context.sign(lower) == POSITIVE:
            yield [goal.of(sp.log(upper) - sp.log(lower))]


def complete_square(goal: Goal) -> Ways:
    """a z² + b z + c is at least c - b²/(4 a), if a > 0."""
    for _, z, function in _as_function(goal) if goal.is_bound else ():
        powers = coefficients(function, z)
        if powers and max(powers) == 2 and 1 in powers:
            a, b, c = powers[2], powers[1], powers.get(0, 0)
            if goal.context.sign(a) == POSITIVE and goal.context.sign(b) <= REAL:
                yield [goal.of(c - b**2 / (4 * a))]


def _as_function(goal: Goal) -> Iterator[tuple[sp.Expr, sp.Symbol, sp.Expr]]:
    """Yield (part, z, the goal with z in place of that part), for each real part that can be varied."""
    if goal.is_bound or goal.allowed == ZERO:
        parts = [*closed_parts(goal.term, sp.Symbol, Arbitrary, *TOTALS)]
        parts += [
            arg for call in parts if isinstance(call, Arbitrary) for arg in call.args if not arg.is_number
        ]
        for part in dict.fromkeys(parts):
            if not part.is_integer and not isinstance(part, Distribution) and goal.context.sign(part) <= REAL:
                z = sp.Dummy("z", real=True)
                yield part, z, goal.term.xreplace({part: z})


def _slope_between(
    function: sp.Expr, z: sp.Symbol, over: Range, order: int, context: Context
) -> sp.Expr | None:
    """Return a derivative at a general point between two ends, if the function is real and smooth there."""
    t = context.new("t", OpenVariable, real=True)
    context.ranges[t] = over
    with suppress(Unsupported):
        slope = function.xreplace({z: t})
        if (
            all(context.has_value(function, {z: end}) for end in (over.lower, t, over.upper))
            and context.sign(slope) <= REAL
        ):
            for _ in range(order):
                slope = differentiate(slope, t, context)
            return slope
    return None


def mean_value(goal: Goal) -> Ways:
    """g(x) ≥ g(a) if g rises from a to x, or falls from x to a, and is smooth in between.

    Likewise g(x) = g(a) if the slope is zero. That is tried only where a hypothesis may say so.
    """
    context = goal.context
    if goal.allowed == ZERO and not any(
        array.orders for fact in context.facts.zeros for array in arrays_in(fact.subject)
    ):
        return
    variables = list(_as_function(goal))
    for x, z, function in variables:
        ends = context.ranges[x][1:] if x in context.ranges else ()
        for a in dict.fromkeys(
            [*ends, sp.S.Zero, sp.S.One, *(other for other, _, _ in variables if other != x)]
        ):
            if a.is_infinite or not context.has_value(function, {z: a}):
                continue
            start, side = (
                goal.of(function.xreplace({z: a}), goal.allowed | ZERO),
                context.sign(context.normal(x - a)),
            )
            if not side <= REAL or not start.is_visible():
                continue
            if goal.allowed == POSITIVE and goal.of(start.typed).is_visible():
                needed = NONNEGATIVE
            elif goal.allowed == POSITIVE and 0 in side:
                continue
            else:
                needed = goal.allowed
            ranges = {s: Range(Integrated, *((a, x) if s > 0 else (x, a))) for s in (1, -1) if s in side}
            slopes = {s: _slope_between(function, z, over, 1, context) for s, over in ranges.items()}
            subgoals = [goal.of(s * slope, needed) for s, slope in slopes.items() if slope is not None]
            if len(subgoals) == len(ranges):
                yield subgoals


def concave_between_ends(goal: Goal) -> Ways:
    """On 0 ≤ λ ≤ 1, a concave function is least at one end. This is Jensen's inequality for two points."""
    context = goal.context
    for x, z, function in _as_function(goal) if goal.is_bound else ():
        if context.sign(x) <= NONNEGATIVE and context.sign(1 - x) <= NONNEGATIVE:
            curvature = _slope_between(function, z, Range(Integrated, sp.S.Zero, sp.S.One), 2, context)
            if curvature is not None:
                ends = [goal.of(function.xreplace({z: sp.S(end)})) for end in (0, 1)]
                yield [*ends, goal.of(-curvature, NONNEGATIVE)]


def jensen(goal: Goal) -> Ways:
    """f(Σ w u) ≥ Σ w f(u), if the weights w ≥ 0 sum to one and f is concave wherever u can lie."""
    context = goal.context
    if not goal.is_bound:
        return
    totals = list(closed_parts(goal.term, *TOTALS))
    for mean in totals:
        z = sp.Dummy("z", real=True)
        terms = sp.Add.make_args(goal.term.xreplace({mean: z}))
        f = sp.Add(*(term for term in terms if z in symbols_in(term)))
        if (powers := coefficients(f, z)) is not None and max(powers) < 2:
            continue
        over = mean.range
        k = context.fresh(over)
        for weight in _weights(mean, totals, k, context):
            total = context.normal(over.bind(weight, k))
            u = context.normal(total * mean.at(k) / weight)
            if context.sign(total) != POSITIVE or not context.sign(u) <= REAL:
                continue
            t = sp.Dummy("t", **{"positive" if context.sign(u) == POSITIVE else "real": True})
            if not (context.has_value(f, {z: t}) and context.sign(f.xreplace({z: t})) <= REAL):
                continue
            with suppress(Unsupported):
                curvature = differentiate(differentiate(f.xreplace({z: t}), t, context), t, context)
                smaller = over.bind(weight / total * f.xreplace({z: u}), k)
                yield [goal.of(-curvature, NONNEGATIVE), goal.of(goal.term - f.xreplace({z: mean}) + smaller)]


def _weights(mean: Binder, totals: list[Binder], k: sp.Symbol, context: Context) -> Iterator[sp.Expr]:
    """Yield weights w ≥ 0 by which the terms of a sum can be divided, from the factors of sums like it."""
    own = sp.Mul.make_args(mean.at(k))
    if context.sign(mean.range.total_of_one) != POSITIVE:
        return
    found = [] if mean.range.total_of_one.is_infinite else [sp.S.One]
    for total in totals:
        factors = sp.Mul.make_args(total.at(k)) if total.range == mean.range else ()
        usable = [f for f in factors if context.sign(f) <= (NONNEGATIVE if f in own else POSITIVE)][:4]
        found += [sp.Mul(*chosen) for n in range(len(usable)) for chosen in combinations(usable, n + 1)]
    yield from dict.fromkeys(found)


def tangents(goal: Goal) -> Ways:
    """Replace ln u by its tangent at c, which lies above it if u > 0, and exp u by one that lies below it.

    Where ln u is to be made smaller, the tangent is that of ln(1/u). It applies under sums and integrals.
    """
    context = goal.context
    if not goal.is_bound:
        return
    for term in dict.fromkeys([goal.typed, _gathered(goal.term, context)]):
        points = [
            call.args[0] for call in closed_parts(term, sp.log) if context.sign(call.args[0]) == POSITIVE
        ]
        for c in (
            dict.fromkeys([sp.S.One, *points, *(1 / point for point in points)]) if term.has(sp.log) else ()
        ):
            yield from _if_changed(goal, term, _lowered(term, 1, sp.log, c, context))
        points = [call.exp for call in closed_parts(term, sp.exp) if context.sign(call.exp) <= REAL]
        for c in dict.fromkeys([sp.S.Zero, *points]) if term.has(sp.exp) else ():
            yield from _if_changed(goal, term, _lowered(term, 1, sp.exp, c, context))


def _if_changed(goal: Goal, term: sp.Expr, smaller: sp.Expr) -> Ways:
    if smaller != term:
        yield [goal.of(smaller)]


def _lowered(term: sp.Expr, direction: int, kind: type, c: sp.Expr, context: Context) -> sp.Expr:
    """Return a term that is no larger (direction 1) or no smaller (direction -1)."""
    if not term.has(kind):
        return term
    if term.func is kind:
        u = term.args[0]
        is_the_point = c != 1 and c in (u, 1 / u)  # that logarithm is to cancel
        if kind is sp.log and context.sign(u) == POSITIVE and not is_the_point:
            return sp.log(c) + (1 - c / u if direction > 0 else u / c - 1)
        if kind is sp.exp and direction > 0 and context.sign(u) <= REAL:
            return sp.exp(c) * (1 + u - c)
    elif term.is_Add:
        return sp.Add(*(_lowered(arg, direction, kind, c, context) for arg in term.args))
    elif term.is_Mul:
        for position, factor in enumerate(term.args):
            rest = sp.Mul(*term.args[:position], *term.args[position + 1 :])
            side = _side(rest, context) if factor.has(kind) else 0
            if side and (changed := _lowered(factor, direction * side, kind, c, context)) != factor:
                return rest * changed
    elif isinstance(term, TOTALS) and (side := _side(term.range.total_of_one, context)):
        k = context.fresh(term.range)
        if (changed := _lowered(term.at(k), direction * side, kind, c, context)) != term.at(k):
            return term.range.bind(changed, k)
    return term


def _side(term: sp.Expr, context: Context) -> int:
    signs = context.sign(term)
    return 1 if signs <= NONNEGATIVE else -1 if signs <= NONPOSITIVE else 0


def _gathered(term: sp.Expr, context: Context) -> sp.Expr:
    """Undo the normal form: join sums over one range, and logarithms with proportional coefficients."""
    summands: dict[Range, tuple[sp.Symbol, list[sp.Expr]]] = {}
    logarithms: dict[sp.Expr, sp.Expr] = {}
    others = []
    for part in sp.Add.make_args(term):
        factors = sp.Mul.make_args(part)
        totals = [f for f in factors if isinstance(f, TOTALS)]
        logs = [f for f in factors if isinstance(f, sp.log) and context.sign(f.args[0]) == POSITIVE]
        if len(totals) == 1 and part.has(sp.log):
            k, found = summands.setdefault(totals[0].range, (context.fresh(totals[0].range), []))
            found.append(part / totals[0] * totals[0].at(k))
        elif len(logs) == 1:
            power, weight = (part / logs[0]).as_coeff_Mul(rational=True)
            logarithms[weight] = logarithms.get(weight, sp.S.One) * logs[0].args[0] ** power
        else:
            others.append(part)
    others += [over.bind(_gathered(sp.Add(*found), context), k) for over, (k, found) in summands.items()]
    return sp.Add(
        *others, *(weight * sp.log(argument, evaluate=False) for weight, argument in logarithms.items())
    )
