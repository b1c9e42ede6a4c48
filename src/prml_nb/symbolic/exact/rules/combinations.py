"""Show that a term is zero by writing it as a combination of equations that are known to hold.

Each equation may be multiplied by anything and summed over its indices. For matrices that is multiplying on
the left and on the right, so this one rule gives Woodbury's identity, the push-through identity and the
solution of a matrix equation. The multiples to try are those that contain a term already met, and those that
put M⁻¹ M between two factors of the goal. Gaussian elimination then looks for the combination.
"""

from collections.abc import Iterator
from dataclasses import dataclass
from fractions import Fraction
from itertools import product

from ...language.budget import at_most, spend
from ...language.relations import ZERO
from ..context import Context
from ..facts import Fact
from ..goals import Goal, Ways
from ..learning import learn_inverse
from ..networks import DELTA, Factor, Index, Network, Polynomial, Reader
from ..terms import InverseEntry, Square, arrays_in, closed_parts

ROUNDS = 4
STEPS = 3_000


@dataclass
class Equation:
    """A polynomial that is zero for all values of the indices in ``every``."""

    fact: Fact
    polynomial: Polynomial

    def times(self, rest: Network, chosen: dict[Index, Index], reader: Reader) -> Polynomial:
        """Multiply by ``rest``, with its bound indices now running through both."""
        result: Polynomial = {}
        for term, coefficient in self.polynomial.items():
            names = chosen | {n: n + len(rest.ranges) for n in range(len(term.ranges))}
            factors = [Factor(f.label, tuple(names.get(i, i) for i in f.indices)) for f in term.factors]
            key = reader.tidy(
                [*rest.factors, *factors], [*rest.ranges, *term.ranges], [*rest.scalars, *term.scalars]
            )
            result[key] = result.get(key, 0) + coefficient
        return result


def combine_equations(goal: Goal) -> Ways:
    """A term is zero if it is a sum of multiples of equations. It divides only by what is not zero."""
    if goal.allowed != ZERO:
        return
    if not goal.context.facts.zeros and not goal.term.has(InverseEntry):
        return
    context = goal.context.branch()
    invertible = {
        fact.subject: fact
        for fact in context.facts.invertible
        if arrays_in(fact.subject) & arrays_in(goal.term)
    }
    for square in closed_parts(goal.term, Square):
        has_inverse = any(entry.square == square for entry in goal.term.atoms(InverseEntry))
        if has_inverse and not any(fact.subject.has(square) for fact in context.facts.zeros):
            invertible.setdefault(square, Fact(frozenset(), (), square, None))
    for fact in invertible.values():
        context.used = set()
        learn_inverse(fact, context)
    sources = None
    with at_most(STEPS):
        sources = Search(context).combination_for(goal)
    if sources is not None:
        goal.context.used |= sources | context.used
        yield []


class Search:
    def __init__(self, context: Context) -> None:
        self.context, self.reader = context, Reader(context)
        self.equations = [
            Equation(fact, self.reader.polynomial(fact.subject))
            for fact in context.facts.zeros
            if all(self.reader.is_index(variable) for variable in fact.every)
        ]
        self.rows: dict[Network, tuple[Polynomial, frozenset]] = {}  # in echelon form, by their first terms
        self.order: dict[Network, int] = {}

    def combination_for(self, goal: Goal) -> frozenset | None:
        """Return the hypotheses behind a combination that equals the goal, if there is one."""
        target = self.reader.polynomial(goal.term)
        self._meet(target)
        new, tried = list(target), set()
        for round in range(ROUNDS if self.equations else 0):
            terms, new = new, []
            for term in terms:
                for equation in self.equations:
                    multiples = [
                        *self._containing(term, equation),
                        *(self._inserted(term, equation) if round == 0 else ()),
                    ]
                    for multiple in multiples:
                        if (key := frozenset(multiple.items())) not in tried:
                            tried.add(key)
                            new += self._meet(multiple)
                            self._add_row(multiple, equation.fact.sources)
                remainder, sources = self._reduced(target, frozenset())
                if not remainder:
                    return sources
        return None

    def _meet(self, polynomial: Polynomial) -> list[Network]:
        new = [term for term in polynomial if term not in self.order]
        self.order.update({term: len(self.order) + n for n, term in enumerate(new)})
        return new

    def _add_row(self, polynomial: Polynomial, sources: frozenset) -> None:
        remainder, sources = self._reduced(polynomial, sources)
        if remainder:
            self.rows[max(remainder, key=self.order.__getitem__)] = remainder, sources

    def _reduced(self, polynomial: Polynomial, sources: frozenset) -> tuple[Polynomial, frozenset]:
        remainder = {term: Fraction(c) for term, c in polynomial.items() if c}
        while remainder and (first := max(remainder, key=self.order.__getitem__)) in self.rows:
            row, row_sources = self.rows[first]
            ratio, sources = remainder[first] / row[first], sources | row_sources
            for term, coefficient in row.items():
                remainder[term] = remainder.get(term, 0) - ratio * coefficient
                if not remainder[term]:
                    del remainder[term]
        return remainder, sources

    def _containing(self, term: Network, equation: Equation) -> Iterator[Polynomial]:
        """Yield the multiples of an equation in which one of its terms becomes this term."""
        for pattern in equation.polynomial:
            scalars = self.reader.divided(term.scalars, pattern.scalars)
            if scalars is None or not (pattern.factors or pattern.scalars) or _is_identity(pattern):
                continue
            for names, rest in _matches(pattern.factors, term.factors, {}, equation.fact.every):
                absorbed = [names.get(n) for n in range(len(pattern.ranges))]
                outside = {i for factor in rest for i in factor.indices} | {
                    names.get(v) for v in equation.fact.every
                }
                is_private = len(set(absorbed)) == len(absorbed) and all(
                    isinstance(i, int) and i not in outside and term.ranges[i] == over
                    for i, over in zip(absorbed, pattern.ranges, strict=True)
                )
                if is_private:
                    ranges = tuple(None if n in absorbed else over for n, over in enumerate(term.ranges))
                    known = {v: names[v] for v in equation.fact.every if v in names}
                    yield from self._multiples(equation, Network(rest, ranges, scalars), known)

    def _inserted(self, term: Network, equation: Equation) -> Iterator[Polynomial]:
        """If the equation has a term I, yield the multiples that put it at each index of this term."""
        for pattern in filter(_is_identity, equation.polynomial):
            p, q = pattern.factors[0].indices
            scalars = self.reader.divided(term.scalars, pattern.scalars)
            if scalars is None or not {p, q} <= set(equation.fact.every):
                continue
            link, ranges = len(term.ranges), (*term.ranges, self.context.ranges[p])
            for position, (label, indices) in enumerate(term.factors):
                for slot, index in enumerate(indices):
                    moved = Factor(label, (*indices[:slot], link, *indices[slot + 1 :]))
                    rest = Network(
                        (*term.factors[:position], moved, *term.factors[position + 1 :]), ranges, scalars
                    )
                    for known in ({p: index, q: link}, {p: link, q: index}):
                        yield from self._multiples(equation, rest, known)

    def _multiples(
        self, equation: Equation, rest: Network, known: dict[Index, Index]
    ) -> Iterator[Polynomial]:
        """Yield the equation times rest, for each allowed choice of its other indices."""
        present = sorted(
            {i for factor in rest.factors for i in factor.indices} | set(known.values()), key=str
        )
        every = equation.fact.every
        for values in product(*([known[v]] if v in known else present for v in every)):
            chosen = dict(zip(every, values, strict=True))
            if all(self.reader.covers(v, index, rest) for v, index in chosen.items()):
                spend(1 + len(equation.polynomial) // 4)
                yield equation.times(rest, chosen, self.reader)


def _is_identity(term: Network) -> bool:
    return len(term.factors) == 1 and term.factors[0].label == DELTA and not term.ranges


def _matches(
    pattern: tuple[Factor, ...], factors: tuple[Factor, ...], names: dict[Index, Index], every: tuple
) -> Iterator[tuple[dict[Index, Index], tuple[Factor, ...]]]:
    """Yield each way to find the pattern among the factors: what its indices become, and what is left."""
    if not pattern:
        yield names, factors
        return
    for position, factor in enumerate(factors):
        for indices in factor.arrangements() if factor.label == pattern[0].label else ():
            found = dict(names)
            if all(
                (found.setdefault(ours, theirs) if isinstance(ours, int) or ours in every else ours) == theirs
                for ours, theirs in zip(pattern[0].indices, indices, strict=True)
            ):
                yield from _matches(pattern[1:], factors[:position] + factors[position + 1 :], found, every)
