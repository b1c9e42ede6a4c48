"""Derivatives and limits of terms."""

from collections.abc import Callable
from functools import cache

import sympy as sp

from ..language.budget import spend
from ..language.parts import Unsupported, subterms
from ..language.relations import NEGATIVE, NONNEGATIVE, POSITIVE, REAL
from .context import Context
from .polynomials import coefficients
from .signs import assumptions_for
from .terms import (
    Arbitrary,
    Binder,
    DeterminantOf,
    Integrated,
    InverseEntry,
    KnownNonnegative,
    Multiplied,
    Nudge,
    OfSquare,
    Summed,
    base_and_exponent,
    closed_parts,
    symbols_in,
)

SMOOTH = (
    *(Arbitrary, sp.exp, sp.log, sp.erf, sp.erfc, sp.gamma, sp.loggamma, sp.polygamma, sp.factorial, sp.beta),
    *(sp.sin, sp.cos, sp.tan, sp.sinh, sp.cosh, sp.tanh, sp.atan, sp.asinh, sp.atanh),
)
INTERCHANGE = "a derivative is taken under an integral"  # noted in context.used, and shown as a condition


def at_rest(term: sp.Expr) -> sp.Expr:
    """Return a term at the point where it is being differentiated."""
    return term.xreplace({s: sp.S.Zero for s in symbols_in(term) if isinstance(s, Nudge)})


def differentiate(term: sp.Expr, h: sp.Symbol, context: Context) -> sp.Expr:
    """Return the derivative by h. Raise Unsupported where it might not exist."""

    def require_nonzero(divisor: sp.Expr) -> None:
        if not context.is_nonzero(at_rest(divisor)):
            raise Unsupported("a root, a power or a product is differentiated where it may be zero")

    @cache
    def slope(part: sp.Expr) -> sp.Expr:
        spend()
        if part == h or h not in symbols_in(part):
            return sp.S(int(part == h))
        args = part.args
        if part.is_Add or isinstance(part, KnownNonnegative):
            return sp.Add(*map(slope, args))
        if part.is_Mul:
            return sp.Add(*(sp.Mul(*args[:i], slope(f), *args[i + 1 :]) for i, f in enumerate(args)))
        if part.is_Pow:
            return of_power(*args)
        if isinstance(part, Binder):
            return of_binder(part)
        if isinstance(part, OfSquare):
            return of_square(part)
        if isinstance(part, SMOOTH):
            moving = [(i, arg) for i, arg in enumerate(args, 1) if h in symbols_in(arg)]
            return sp.Add(*(part.fdiff(i) * slope(arg) for i, arg in moving))
        if isinstance(part, sp.Abs) and (signs := context.sign(at_rest(args[0]))) in (POSITIVE, NEGATIVE):
            return slope(args[0]) if signs == POSITIVE else -slope(args[0])
        raise Unsupported(f"{type(part).__name__} is differentiated where it may not be smooth")

    def of_power(base: sp.Expr, exponent: sp.Expr) -> sp.Expr:
        is_plain = exponent.is_Integer or (exponent.is_integer and context.sign(exponent - 1) <= NONNEGATIVE)
        if not is_plain:
            require_nonzero(base)
        through_exponent = base**exponent * sp.log(base) * slope(exponent) if h in symbols_in(exponent) else 0
        return exponent * base ** (exponent - 1) * slope(base) + through_exponent

    def of_binder(total: Binder) -> sp.Expr:
        kind, lower, upper = over = total.range
        x = context.fresh(over)
        body = total.at(x)
        if kind is Multiplied:
            require_nonzero(body)
            return total * Summed(slope(body) / body, x, lower, upper)
        if not (over.is_finite_sum or _is_polynomial(body, h) or _is_dominated(body, x, total, context)):
            context.used.add(INTERCHANGE)
        moving_ends = [(sign, end) for sign, end in ((-1, lower), (1, upper)) if h in symbols_in(end)]
        if moving_ends and (kind is not Integrated or not _is_continuous(body, x)):
            raise Unsupported("a limit is differentiated, and what it bounds may not be continuous")
        if not all(context.has_value(at_rest(body), {x: at_rest(end)}) for _, end in moving_ends):
            raise Unsupported("a limit is differentiated where the integrand may have no value")
        return sp.Add(
            over.bind(slope(body), x), *(sign * total.at(end) * slope(end) for sign, end in moving_ends)
        )

    def of_square(part: OfSquare) -> sp.Expr:
        square, over = part.square, part.square.range
        a, b = context.fresh(over), context.fresh(over)
        if isinstance(part, DeterminantOf):  # (C.22)
            require_nonzero(context.normal(at_rest(part)))
            return part * over.bind(over.bind(InverseEntry(square, b, a) * slope(square.at(a, b)), a), b)
        left, right = InverseEntry(square, part.args[1], a), InverseEntry(square, b, part.args[2])
        return -over.bind(over.bind(left * slope(square.at(a, b)) * right, a), b)  # (C.21)

    return slope(term)


def _is_polynomial(term: sp.Expr, x: sp.Symbol) -> bool:
    if term == x or x not in symbols_in(term):
        return True
    if term.is_Pow:
        return bool(term.exp.is_Integer and term.exp > 0) and _is_polynomial(term.base, x)
    if isinstance(term, Summed):
        return term.range.is_finite_sum and _is_polynomial(term.body, x)
    return (term.is_Add or term.is_Mul) and all(_is_polynomial(arg, x) for arg in term.args)


def _is_continuous(term: sp.Expr, x: sp.Symbol) -> bool:
    """Say whether a term is continuous in x wherever it has a value."""
    return all(
        part.is_Add or part.is_Mul or isinstance(part, (*SMOOTH, sp.Abs, Summed, OfSquare, sp.Symbol))
        or (part.is_Pow and (part.exp.is_number or part.base.is_positive or x not in symbols_in(part.exp)))
        for part in subterms(term)
        if x in symbols_in(part)
    )  # fmt: skip


def _is_dominated(body: sp.Expr, x: sp.Symbol, total: Binder, context: Context) -> bool:
    """Say whether each term is a polynomial, times erfs of polynomials, times an exponential that dies away.

    All derivatives then have one integrable bound near the point, so they may be taken under the integral.
    """
    kind, lower, upper = total.range
    if kind is not Integrated:
        return False
    for term in sp.Add.make_args(context.normal(body)):
        exponent = sp.S.Zero
        for factor in sp.Mul.make_args(term):
            base, power = base_and_exponent(factor)
            inside = base.args[0] if isinstance(base, sp.erf) and power.is_Integer and power > 0 else factor
            if isinstance(factor, sp.exp):
                exponent += factor.exp
            elif not (_is_polynomial(inside, x) and context.sign(at_rest(inside)) <= REAL):
                return False
        if (powers := coefficients(exponent, x)) is None:
            return False
        degree = max(powers)
        for direction, end in ((-1, lower), (1, upper)):
            leading = at_rest(powers[degree]) * direction**degree
            if end.is_infinite and not (degree > 0 and context.sign(leading) == NEGATIVE):
                return False
    return True


def limit(term: sp.Expr, z: sp.Symbol, point: sp.Expr, direction: sp.Symbol, context: Context) -> sp.Expr:
    """Return a finite limit, by continuity or else from sympy. A finite sum is taken term by term."""
    if z not in symbols_in(term):
        return term
    if not point.is_infinite and _is_continuous(term, z) and context.has_value(term, {z: point}):
        there = term.xreplace({z: point})
        if context.sign(there) <= REAL and context.sign(term) <= REAL:
            return there
    if isinstance(term, Summed) and term.range.is_finite_sum and z not in symbols_in(sp.Tuple(*term.limits)):
        n = context.fresh(term.range)
        return term.range.bind(limit(term.at(n), z, point, direction, context), n)
    if (term.is_Add or term.is_Mul) and any(z in symbols_in(part) for part in term.atoms(Summed)):
        return term.func(*(limit(arg, z, point, direction, context) for arg in term.args))
    if not point.is_number:
        term, point = term.xreplace({z: z + point}), sp.S.Zero
    _refuse_special_parameters(term, z, point, direction, context)
    return ask_sympy(lambda body: sp.limit(body, z, point, direction), z, context, term)


def _refuse_special_parameters(
    term: sp.Expr, z: sp.Symbol, point: sp.Expr, direction: sp.Symbol, context: Context
) -> None:
    """sympy gives the limit for typical parameters, so no part that is made of them may vanish."""
    side = sp.sign(point) or {"+": 1, "-": -1}.get(str(direction))
    near = {z: side * sp.Dummy(positive=True)} if side in (1, -1) else {}

    def check(part: sp.Basic) -> None:
        if isinstance(part, sp.Expr) and (symbols_in(part) - {z} or isinstance(part, Arbitrary)):
            has_z = z in symbols_in(part)
            if has_z and not _is_continuous(part, z):
                raise Unsupported("a limit with parameters must be of a continuous function")
            if (part.is_Add or not has_z) and not context.is_nonzero(part.xreplace(near)):
                raise Unsupported("the parameters of a limit must have known signs, and not cancel")
            for arg in part.args if has_z else ():
                check(arg)

    check(term)


def ask_sympy(operation: Callable[..., sp.Expr], x: sp.Symbol, context: Context, *terms: sp.Expr) -> sp.Expr:
    """Have sympy find an integral, a limit or a series in x, hiding the terms that it would misread."""
    hidden = [
        part for part in closed_parts(sp.Tuple(*terms), Arbitrary, Binder, OfSquare, sp.Symbol) if part != x
    ]
    if any(x in symbols_in(part) for part in hidden):
        raise Unsupported("there is no closed form for an arbitrary function")
    masks = {
        part: sp.Dummy(
            **assumptions_for(context.sign(part)), **({"integer": True} if part.is_integer else {})
        )
        for part in hidden
    }
    try:
        value = operation(*(term.xreplace(masks) for term in terms))
    except (ValueError, NotImplementedError) as reason:  # such as two sides of a limit that differ
        raise Unsupported("no closed form was found") from reason
    if value.has(sp.Integral, sp.Limit, sp.Sum, sp.AccumBounds, sp.oo, -sp.oo, sp.zoo, sp.nan, x):
        raise Unsupported("no finite closed form was found")
    unmasked = {mask: part for part, mask in masks.items()}
    if not context.has_value(value, unmasked):
        raise Unsupported("the closed form divides by something that may be zero")
    return value.xreplace(unmasked)
