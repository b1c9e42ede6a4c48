"""Turn hypotheses and conditions into facts."""

from dataclasses import replace

import sympy as sp

from ..language.notation import Group, common_shape
from ..language.parts import Unsupported, subterms
from ..language.records import Hypothesis
from ..language.relations import NEGATIVE, NONNEGATIVE, NONZERO, POSITIVE, RELATIONS, Signs, times
from .context import Context
from .facts import Fact
from .polynomials import clear_brackets, coefficients, multiply_out
from .terms import (
    Arbitrary,
    Binder,
    DeterminantOf,
    InverseEntry,
    Square,
    Summed,
    arbitrary,
    arrays_in,
    base_and_exponent,
    closed_parts,
    complexity,
    in_order,
    symbols_in,
)
from .translate import Translator


def gap_of(h: Hypothesis, translate: Translator) -> tuple[list[sp.Symbol], sp.Expr, sp.Expr, str]:
    """Return what h is for all of, and the two numbers that it relates, with their relation."""
    every, scope = translate.quantify(h.every, {})
    if h.relation in ("invertible", "positive definite"):
        determinant = translate(sp.Determinant(h.lhs if h.lhs.is_Matrix else Group(h.lhs)), scope)
        return every, determinant, sp.S.Zero, "!=" if h.relation == "invertible" else ">"
    if h.relation in ("in", "defined", "raised to"):
        return (
            every,
            translate(h.lhs, scope),
            h.rhs if h.relation == "in" else translate(h.rhs, scope),
            h.relation,
        )
    at = translate.general_position(common_shape(h.lhs, h.rhs), scope)
    lhs, rhs = translate(h.lhs, scope, at), translate(h.rhs, scope, at)
    entries = [index for index in at if index != 1]
    if h.relation == "!=" and entries:  # matrices differ if some entry does
        total = sp.Abs(lhs - rhs) ** 2
        for index in entries:
            total = translate.context.ranges[index].bind(total, index)
        return every, total, sp.S.Zero, ">"
    if h.unless_equal:
        rhs = _with_exception(
            lhs, rhs, [translate(index, scope) for index in h.unless_equal], translate.context
        )
    return [*every, *entries], lhs, rhs, h.relation


def _with_exception(lhs: sp.Expr, rhs: sp.Expr, pair: list[sp.Expr], context: Context) -> sp.Expr:
    """Return what lhs equals for all m and l, if it equals rhs unless m = l."""
    m, l = pair if pair[1].is_Symbol else pair[::-1]
    if not (
        l.is_Symbol and l.is_integer and m.is_integer and _is_total(lhs, context) and _is_total(rhs, context)
    ):
        raise Unsupported("an exception must be for two indices")
    delta = sp.KroneckerDelta(m, l)
    return delta * lhs.xreplace({l: m}) + (1 - delta) * rhs


def _is_total(term: sp.Expr, context: Context) -> bool:
    """Say whether a term has a value, taking its integrals and expectations to exist."""
    if isinstance(term, Binder):
        return _is_total(term.at(context.fresh(term.range)), context)
    if term.is_Add or term.is_Mul:
        return all(_is_total(arg, context) for arg in term.args)
    return context.has_value(term)


def learn(h: Hypothesis, translate: Translator, source: Hypothesis) -> None:
    """Add a hypothesis to the facts."""
    context = translate.context
    with context.learning(source):
        every, lhs, rhs, relation = gap_of(h, translate)
        lhs = context.normal(lhs)
        rhs = rhs if relation == "in" else context.normal(rhs)
        fact = Fact(frozenset(context.used), tuple(every), lhs, rhs)
        if relation == "in":
            learn_labels(replace(fact, content=frozenset(rhs)), context)
        elif relation == "==":
            learn_equation(fact, context, is_exception=bool(h.unless_equal))
        elif relation == "defined":
            parts = [part for part in closed_parts(lhs, sp.gamma) if lhs == part]
            context.facts.defined += [replace(fact, subject=part) for part in parts]
        elif relation == "raised to":
            learn_sign(replace(fact, content=RELATIONS["!="]), context)
        else:
            learn_sign(replace(fact, subject=lhs - rhs, content=RELATIONS[relation]), context)
        if h.relation == "positive definite":
            _learn_definite(h, translate)
    context.forget()


def _add(facts: list[Fact], fact: Fact, context: Context, **changes: object) -> None:
    """Add a fact, which also rests on whatever was used to derive it."""
    facts.append(replace(fact, sources=fact.sources | context.used, **changes))  # type: ignore[arg-type]


def learn_sign(fact: Fact, context: Context) -> None:
    signs, subject = Signs(fact.content), fact.subject
    if context.sign(subject) <= signs:
        return
    _add(context.facts.signs, fact, context)
    if subject.is_integer and signs in (POSITIVE, NEGATIVE):  # j < K says that j ≤ K - 1
        size = subject if signs == POSITIVE else -subject
        _add(context.facts.signs, fact, context, subject=size - 1, content=NONNEGATIVE)
    uncertain = []
    for base, exponent in context.factors(subject):
        if (known := context.sign(base**exponent)) in (POSITIVE, NEGATIVE):
            signs = times(signs, known) if signs <= NONZERO | {0} else signs
        else:
            uncertain.append((base, exponent))
    rest = multiply_out(sp.Mul(*(base**exponent for base, exponent in uncertain)))
    if rest != subject:  # (W - A)/W > 0 with W > 0 gives W - A > 0
        _add(context.facts.signs, fact, context, subject=rest, content=signs)
    for base, exponent in uncertain if 0 not in signs else ():
        if exponent.is_Rational and base != rest:  # no factor of something that is not zero is zero
            keeps_sign = len(uncertain) == 1 and exponent == -1
            _add(
                context.facts.signs,
                fact,
                context,
                subject=base,
                content=signs if keeps_sign else RELATIONS["!="],
            )
    for base, exponent in uncertain if 0 not in signs else ():
        if isinstance(base, DeterminantOf) and exponent.is_Rational:
            context.forget()
            if base.square.body.is_Add:  # its equations are costly, and few steps need them
                _add(context.facts.invertible, fact, context, subject=base.square)
            else:
                learn_inverse(replace(fact, subject=base.square), context)


def learn_squares(term: sp.Expr, context: Context) -> None:
    """Note each square and sum of squares, which multiplying out would hide from the rate of an integral."""
    for part in closed_parts(term, sp.Pow, Summed):
        with context.learning():
            is_visible = context.has_value(part) and context.sign(part) == NONNEGATIVE
            if is_visible and (subject := context.normal(part)).is_Add:
                _add(context.facts.signs, Fact(frozenset(), (), subject, NONNEGATIVE), context)
                context.forget()


def learn_inverse(fact: Fact, context: Context) -> None:
    """Add M M⁻¹ = I and M⁻¹ M = I for a Square M that has an inverse."""
    square: Square = fact.subject
    i, j, k = (context.fresh(square.range) for _ in range(3))
    for summand in (
        square.at(i, k) * InverseEntry(square, k, j),
        InverseEntry(square, i, k) * square.at(k, j),
    ):
        product = context.normal(square.range.bind(summand, k))
        equation = replace(fact, every=(*fact.every, i, j), subject=product, content=sp.KroneckerDelta(i, j))
        if product.is_Add:  # solving for one term would only hide the equation
            _add(context.facts.zeros, equation, context, subject=product - equation.content)
        else:
            learn_equation(equation, context)
        context.forget()


def _learn_definite(h: Hypothesis, translate: Translator) -> None:
    """A positive definite matrix has a positive definite inverse."""
    context = translate.context
    every, scope = translate.quantify(h.every, {})
    square = translate.square(h.lhs, scope)
    i, j = context.fresh(square.range), context.fresh(square.range)
    context.forget()
    for entry in (square.at(i, j), InverseEntry(square, i, j)):
        subject = context.normal(entry)
        _add(context.facts.definite, Fact(frozenset(), (*every, i, j), subject, None), context)


def learn_labels(fact: Fact, context: Context) -> None:
    values, subject = sorted(fact.content), fact.subject
    if isinstance(subject, (Arbitrary, sp.Symbol)):
        _add(context.facts.labels, fact, context)
    for gap in (subject - values[0], values[-1] - subject):
        _add(context.facts.signs, fact, context, subject=gap, content=NONNEGATIVE)
    if all(value.is_nonzero for value in values):
        _add(context.facts.signs, fact, context, content=NONZERO)


def learn_equation(fact: Fact, context: Context, is_exception: bool = False) -> None:
    """Note that subject - content is zero, and if possible rewrite one part of it by the rest."""
    lhs, rhs = fact.subject, fact.content
    if positions := _swapped_positions(fact, context):
        symmetric = arbitrary(lhs.family, (), positions)(*lhs.args)
        return _add(context.facts.rewrites, fact, context, content=symmetric)
    gap = _without_nonzero_factors(clear_brackets(lhs - rhs)[0], context)
    if gap.is_number:
        return None
    _add(context.facts.zeros, fact, context, subject=gap)
    for part in _parts_to_solve_for(gap, lhs, fact.every):
        x = sp.Dummy("x", real=True)
        powers = coefficients(gap.xreplace({part: x}), x)
        if powers is None:
            continue
        if max(powers) == 1 and context.is_nonzero(powers[1]):
            solution = context.normal(-powers.get(0, sp.S.Zero) / powers[1])
            if part.is_integer and not solution.is_integer:
                continue
            if is_exception or not (fact.every and _recurs(part, solution)):
                _learn_bound_on_terms(replace(fact, subject=part, content=solution), context)
                return _add(context.facts.rewrites, fact, context, subject=part, content=solution)
        elif 2 <= max(powers) <= 4 and all(c.is_Rational for c in powers.values()) and part.is_real:
            roots = sp.roots(
                sum(c * x**power for power, c in powers.items()), x, cubics=False, quartics=False
            )
            if sum(roots.values()) == max(powers) and all(root.is_real is not None for root in roots):
                values = {r for r in roots if r.is_real and context.sign(r) <= context.sign(part)}
                if values:  # t² = 1 says that t is -1 or 1
                    return learn_labels(replace(fact, subject=part, content=frozenset(values)), context)
    return None


def _without_nonzero_factors(gap: sp.Expr, context: Context) -> sp.Expr:
    shared = set.intersection(*(set(sp.Mul.make_args(term)) for term in sp.Add.make_args(gap)))
    divisor = sp.Mul(*(factor for factor in shared if not factor.is_number and context.is_nonzero(factor)))
    return multiply_out(gap, 1 / divisor)


def _swapped_positions(fact: Fact, context: Context) -> tuple[int, ...]:
    """Return (p, q) if the equation says that an array is symmetric in its indices p and q."""
    lhs, rhs = fact.subject, fact.content
    if not (isinstance(lhs, Arbitrary) and lhs.func == rhs.func) or lhs.orders or lhs.symmetric_in:
        return ()
    positions = tuple(p for p, (a, b) in enumerate(zip(lhs.args, rhs.args, strict=False)) if a != b)
    if len(positions) != 2 or len(set(lhs.args)) < len(lhs.args):
        return ()
    i, j = (lhs.args[p] for p in positions)
    both_run_alike = i in fact.every and j in fact.every and context.ranges.get(i, i) == context.ranges.get(j)
    return positions if both_run_alike and lhs.xreplace({i: j, j: i}) == rhs else ()


def _parts_to_solve_for(gap: sp.Expr, lhs: sp.Expr, every: tuple[sp.Symbol, ...]) -> list[sp.Expr]:
    """Return the factors that mention all of ``every``: the left side first, then the largest."""
    bases = {base_and_exponent(f)[0] for term in sp.Add.make_args(gap) for f in sp.Mul.make_args(term)}
    parts = [
        base
        for base in bases
        if not (base.is_number or base.is_Add or isinstance(base, sp.KroneckerDelta))
        and symbols_in(base) >= set(every)
        and base not in every
    ]

    def preference(part: sp.Expr) -> tuple:  # exp(x) comes last, since exp(2 x) would not be rewritten
        is_size = bool(part.is_Symbol and part.is_integer)
        return not is_size, part == lhs, not isinstance(part, sp.exp), complexity(part), in_order(part)

    return sorted(parts, key=preference, reverse=True)


def _recurs(part: sp.Expr, solution: sp.Expr) -> bool:
    """Say whether rewriting might never end, as with a[n + 1] = 2 a[n]."""
    return any(p.func == part.func and arrays_in(p) >= arrays_in(part) for p in subterms(solution))


def _learn_bound_on_terms(fact: Fact, context: Context) -> None:
    """No term of a sum of non-negative terms exceeds the total."""
    total = fact.subject
    if isinstance(total, Summed) and total.range.is_finite_sum:
        k = context.fresh(total.range)
        if context.sign(total.at(k)) <= NONNEGATIVE and fact.content.is_number:
            bound = replace(
                fact, every=(*fact.every, k), subject=fact.content - total.at(k), content=NONNEGATIVE
            )
            _add(context.facts.signs, bound, context)


def refresh_signs(context: Context) -> None:
    """Restate each known sign in the terms that the equations have left."""
    for fact in list(context.facts.signs):
        with context.learning():
            if (subject := context.normal(fact.subject)) != fact.subject and not subject.is_number:
                _add(context.facts.signs, fact, context, subject=subject)
    context.forget()
