"""Rules for inverses and determinants of any size, and for positive definite matrices."""

from collections.abc import Iterator
from dataclasses import replace

import sympy as sp

from ...language.relations import NONNEGATIVE
from ..context import Context
from ..facts import Fact
from ..goals import Goal, Ways
from ..terms import (
    Arbitrary,
    DeterminantOf,
    InverseEntry,
    Multiplied,
    OfSquare,
    Range,
    Square,
    Summed,
    SymmetricInverseEntry,
    arbitrary,
    closed_parts,
    complexity,
    in_order,
    outline,
    separate,
    symbols_in,
)
from .sums import open_sums

LARGEST_WRITTEN_OUT = 3
delta = sp.KroneckerDelta


def standard_square(square: Square, context: Context) -> sp.Expr | None:
    """Simplify the general entry of a matrix. On the diagonal, the row stands for both indices."""
    if square in context.settled:
        return None
    i, j, entry = _opened(square, context)
    on_diagonal = sp.Add(*(t for t in sp.Add.make_args(context.normal(entry)) if _has_delta(t, i, j)))
    if on_diagonal != 0:
        entry += delta(i, j) * on_diagonal.xreplace({j: i}) - on_diagonal
    standard = Square.standard(context.normal(entry), i, j, context.normal(square.size))
    context.settled.add(standard)
    return standard


def _has_delta(term: sp.Expr, i: sp.Symbol, j: sp.Symbol) -> bool:
    return any(isinstance(factor, delta) and set(factor.args) == {i, j} for factor in sp.Mul.make_args(term))


def _opened(square: Square, context: Context) -> tuple[sp.Symbol, sp.Symbol, sp.Expr]:
    i, j = context.fresh(square.range), context.fresh(square.range)
    return i, j, square.at(i, j)


def _transposed(square: Square, context: Context) -> Square:
    i, j, entry = _opened(square, context)
    return context.normal(Square(entry, j, i, square.size))


def small_matrix(term: OfSquare, context: Context) -> sp.Expr | None:
    """Up to 3 × 3, a determinant is written out, and an inverse is the adjugate divided by it."""
    size = term.square.size
    if not (size.is_Integer and size <= LARGEST_WRITTEN_OUT):
        return None
    letters = sp.Matrix(size, size, lambda a, b: sp.Dummy())
    cells = {
        letters[a, b]: term.square.at(sp.S(a + 1), sp.S(b + 1)) for a in range(size) for b in range(size)
    }
    value = letters.det()
    if isinstance(term, InverseEntry):
        picks = [sp.Matrix([delta(index, a + 1) for a in range(size)]) for index in term.args[1:]]
        value = (picks[0].T * letters.adjugate() * picks[1])[0] / value
    return value.xreplace(cells)


def diagonal_matrix(term: OfSquare, context: Context) -> sp.Expr | None:
    """The inverse of a diagonal matrix has the reciprocals, and its determinant is the product."""
    i, j, entry = _opened(term.square, context)
    if entry == 0 or not all(_has_delta(part, i, j) for part in sp.Add.make_args(entry)):
        return None
    diagonal = entry.xreplace({j: i})
    if isinstance(term, DeterminantOf):
        return Multiplied(diagonal, i, sp.S.One, term.square.size)
    return delta(*term.args[1:]) / diagonal.xreplace({i: term.args[1]})


def multiple_of_matrix(term: OfSquare, context: Context) -> sp.Expr | None:
    """(c A)⁻¹ = A⁻¹/c and |c A| = cᴰ |A|. In a sum, c is the leading coefficient, if that is not zero."""
    i, j, entry = _opened(term.square, context)
    parts = _by_matrix(entry, i, j)
    leading = min(parts, key=lambda part: (complexity(part), outline(part)))
    c = parts[leading]
    if c == 1 or entry == 0 or (len(parts) > 1 and not context.is_nonzero(c)):
        return None
    rest = Square(
        leading + sp.Add(*(k / c * part for part, k in parts.items() if part != leading)),
        i,
        j,
        term.square.size,
    )
    return (
        c**rest.size * DeterminantOf(rest)
        if isinstance(term, DeterminantOf)
        else InverseEntry(rest, *term.args[1:]) / c
    )


def _by_matrix(entry: sp.Expr, i: sp.Symbol, j: sp.Symbol) -> dict[sp.Expr, sp.Expr]:
    """Return the coefficient of each distinct matrix in a sum."""
    parts: dict[sp.Expr, sp.Expr] = {}
    for summand in sp.Add.make_args(entry):
        number, matrix = separate(summand, i, j)
        parts[matrix] = parts.get(matrix, sp.S.Zero) + number
    return parts


def inverse_of_inverse(term: OfSquare, context: Context) -> sp.Expr | None:
    """(A⁻¹)⁻¹ = A and |A⁻¹| = 1/|A|."""
    i, j, entry = _opened(term.square, context)
    if (
        not isinstance(entry, InverseEntry)
        or set(entry.args[1:]) != {i, j}
        or {i, j} & symbols_in(entry.square)
    ):
        return None
    if entry.square.size != term.square.size:
        return None
    if isinstance(term, DeterminantOf):
        return 1 / DeterminantOf(entry.square)
    return entry.square.at(*(term.args[1:] if entry.args[1] == i else reversed(term.args[1:])))


def product_of_squares(term: OfSquare, context: Context) -> sp.Expr | None:
    """(A B)⁻¹ = B⁻¹ A⁻¹ and |A B| = |A| |B|, if A and B are square."""
    i, j, entry = _opened(term.square, context)
    size = term.square.size
    for left, k, right in _as_products(entry, i, j, context):
        if context.ranges[k] == term.square.range:
            a, b = Square(left, i, k, size), Square(right, k, j, size)
            if isinstance(term, DeterminantOf):
                return DeterminantOf(a) * DeterminantOf(b)
            m = context.fresh(term.square.range)
            return Summed(
                InverseEntry(b, term.args[1], m) * InverseEntry(a, m, term.args[2]), m, sp.S.One, size
            )
    return None


def _as_products(
    entry: sp.Expr, i: sp.Symbol, j: sp.Symbol, context: Context
) -> Iterator[tuple[sp.Expr, sp.Symbol, sp.Expr]]:
    """Yield each way of writing one term as Σ_k left(i, k) right(k, j), where k runs from 1."""
    body, opened = open_sums(entry, {}, context)
    if entry.is_Add or not all(over.is_finite_sum and over.lower == 1 for over in opened.values()):
        return
    for k in opened:
        linked, others = {j}, opened.keys() - {k}
        while more := (symbols_in(separate(body, *linked)[1]) & others) - linked:
            linked |= more
        left, right = separate(body, *linked)
        if i not in symbols_in(right) and i in symbols_in(left):
            for variable in others:
                if variable in linked:
                    right = opened[variable].bind(right, variable)
                else:
                    left = opened[variable].bind(left, variable)
            yield left, k, right


def transposed_matrix(term: OfSquare, context: Context) -> sp.Expr | None:
    """(Aᵀ)⁻¹ = (A⁻¹)ᵀ and |Aᵀ| = |A|. The inverse is symmetric if A is."""
    if isinstance(term, SymmetricInverseEntry):
        return None
    square, at = term.square, term.args[1:]
    transposed = _transposed(square, context)
    if transposed == square:
        return SymmetricInverseEntry(square, *at) if at else None
    is_standard = (outline(transposed), in_order(transposed)) < (outline(square), in_order(square))
    return term.func(transposed, *reversed(at)) if is_standard else None


def update_formulas(goal: Goal) -> Ways:
    """For A + B with A invertible: |A + B| = |A| |I + A⁻¹ B|, and |I + L R| = |I + R L|, which is (C.14).

    If B is u vᵀ, also the formula of Sherman and Morrison for the inverse.
    """
    for part in closed_parts(goal.term, OfSquare):
        for value in _updates(part, goal.context):
            if goal.context.normal(value) != part:
                yield [goal.of(goal.term.xreplace({part: value}))]


def _updates(part: OfSquare, context: Context) -> Iterator[sp.Expr]:
    i, j, entry = _opened(part.square, context)
    if not entry.is_Add:
        return
    over, size = part.square.range, part.square.size
    summands = [number * matrix for matrix, number in _by_matrix(entry, i, j).items()]
    rank_one = sp.Add(
        *(t for t in entry.args if not any({i, j} <= symbols_in(f) for f in sp.Mul.make_args(t)))
    )
    for main in dict.fromkeys([entry - rank_one, *summands]):
        a = Square(main, i, j, size)
        if main in (0, entry) or not context.is_nonzero(context.normal(DeterminantOf(a))):
            continue
        update, k, m = context.normal(entry - main), context.fresh(over), context.fresh(over)
        left = over.bind(InverseEntry(a, i, k) * update.xreplace({i: k}), k)  # A⁻¹ B
        if not any({i, j} <= symbols_in(base**power) for base, power in context.factors(update)):
            growth = 1 + over.bind(left.xreplace({j: i}), i)  # not zero if A + B has an inverse
            change = over.bind(left.xreplace({j: m}) * InverseEntry(a, m, j), m)
            inverse = Square(InverseEntry(a, i, j) - change / growth, i, j, size)
            yield DeterminantOf(a) * growth if isinstance(part, DeterminantOf) else inverse.at(*part.args[1:])
        elif isinstance(part, DeterminantOf):
            yield DeterminantOf(a) * _rotated(context.normal(left), i, j, size, context)


def _rotated(entry: sp.Expr, i: sp.Symbol, j: sp.Symbol, size: sp.Expr, context: Context) -> sp.Expr:
    """Return |I + L R| in the first of its forms |I + R L|."""
    forms = [DeterminantOf(Square(delta(i, j) + entry, i, j, size))]
    for left, k, right in _as_products(entry, i, j, context):
        a, b, m = (
            context.fresh(context.ranges[k]),
            context.fresh(context.ranges[k]),
            context.fresh(context.ranges[i]),
        )
        turned = context.ranges[m].bind(right.xreplace({k: a, j: m}) * left.xreplace({i: m, k: b}), m)
        forms.append(DeterminantOf(Square(delta(a, b) + turned, a, b, context.ranges[k].upper)))
    return min(map(context.normal, forms), key=outline)


def definite_as_squares(goal: Goal) -> Ways:
    """A positive definite matrix is Lᵀ L + ε I for some L and some ε > 0, which turns its forms into squares.

    So is the inverse of any symmetric matrix whose own quadratic form can be shown to be positive.
    """
    if not goal.is_bound:
        return
    context = goal.context
    parts = goal.term.atoms(Arbitrary, InverseEntry)
    known = [fact for fact in context.facts.definite if any(part.func == fact.subject.func for part in parts)]
    if known:
        yield [goal.of(goal.term, context=_with_factors(known, context))]
    for square in {part.square for part in parts if isinstance(part, SymmetricInverseEntry)}:
        if symbols_in(square) <= symbols_in(goal.term) and not any(
            fact.subject.has(square) for fact in known
        ):
            i, j = context.fresh(square.range), context.fresh(square.range)
            inverse = Fact(frozenset(), (i, j), SymmetricInverseEntry(square, i, j), None)
            yield [
                _is_definite(square, goal),
                goal.of(goal.term, context=_with_factors([*known, inverse], context)),
            ]


def _is_definite(square: Square, goal: Goal) -> Goal:
    """An invertible symmetric matrix is positive definite if its quadratic form is never negative."""
    i, j, entry = _opened(square, goal.context)
    u = arbitrary(sp.Dummy("u"))
    return goal.of(square.range.bind(square.range.bind(u(i) * entry * u(j), i), j), NONNEGATIVE)


def _with_factors(definite: list[Fact], context: Context) -> Context:
    branch = context.branch()
    # The matrices inside inverses and determinants stay as they are, so that what is known of them applies.
    branch.rewrites = [(kinds, rule) for kinds, rule in context.rewrites if kinds not in (Square, OfSquare)]
    for fact in definite:
        *members, i, j = fact.every
        factor, margin = arbitrary(sp.Dummy("L")), arbitrary(sp.Dummy("epsilon", positive=True))
        rank = sp.Dummy("R", integer=True, positive=True)
        r = branch.fresh(Range(Summed, sp.S.One, rank))
        squares = Summed(factor(*members, r, i) * factor(*members, r, j), r, sp.S.One, rank)
        branch.facts.rewrites.append(
            replace(fact, content=squares + margin(*members, sp.S.One) * delta(i, j))
        )
    return branch
