"""Terms as light tuples, for a search that must make thousands of them.

A network is a product of factors such as A[i, k] and B[k, j], summed over its bound indices. Each factor is
treated as an arbitrary array, so whatever holds for networks holds for the terms that they were read from.
"""

from collections import Counter
from fractions import Fraction
from typing import Any, NamedTuple

import sympy as sp

from .context import Context
from .terms import Range, Summed, base_and_exponent, swappable, symbols_in

Index = Any  # a free index is its symbol, and the bound ones are 0, 1, ...


class Label(NamedTuple):
    number: int
    swappable: tuple[int, ...] = ()  # two of its indices whose order does not matter


DELTA = Label(0, (0, 1))


class Factor(NamedTuple):
    label: Label
    indices: tuple[Index, ...]

    def arrangements(self) -> list[tuple[Index, ...]]:
        if not self.label.swappable:
            return [self.indices]
        p, q = self.label.swappable
        return [self.indices, tuple(self.indices[{p: q, q: p}.get(n, n)] for n in range(len(self.indices)))]


class Network(NamedTuple):
    factors: tuple[Factor, ...]
    ranges: tuple[Any, ...]  # of the bound indices, in order; None for one that is no longer summed
    scalars: tuple[tuple[int, int], ...]  # (number of a factor without indices, its power)


Polynomial = dict[Network, Fraction]


class Reader:
    """Reads normal forms as networks."""

    def __init__(self, context: Context) -> None:
        self.context = context
        self.labels: dict[object, int] = {(sp.KroneckerDelta, "_", "_"): DELTA.number}
        self.scalars: list[sp.Expr] = []

    def is_index(self, symbol: sp.Basic) -> bool:
        over = self.context.ranges.get(symbol)
        return over is not None and over.is_finite_sum and self._is_plain(over)

    def _is_plain(self, over: Range) -> bool:
        """A range that depends on another index would tie the order of the sums."""
        return not any(self.is_index(symbol) for end in over[1:] for symbol in symbols_in(end))

    def covers(self, variable: sp.Symbol, index: Index, term: Network) -> bool:
        if isinstance(index, int):
            return term.ranges[index] == self.context.ranges[variable]
        return self.context.covers(variable, index)

    def polynomial(self, normal: sp.Expr) -> Polynomial:
        result: Polynomial = {}
        for term in sp.Add.make_args(normal):
            number, rest = term.as_coeff_Mul(rational=True)
            network = self._network(rest)
            result[network] = result.get(network, 0) + Fraction(number.p, number.q)
        return result

    def _network(self, term: sp.Expr) -> Network:
        factors, scalars = [], []
        bound: dict[sp.Symbol, int] = {}
        waiting = list(sp.Mul.make_args(term)) if term != 1 else []
        while waiting:
            base, power = base_and_exponent(factor := waiting.pop())
            is_sum = isinstance(base, Summed) and base.range.is_finite_sum and self._is_plain(base.range)
            has_indices = any(map(self.is_index, symbols_in(base)))
            if power.is_Integer and 1 < power <= 8 and (is_sum or has_indices):
                waiting += [base] * int(power)
            elif is_sum and power == 1:
                bound[variable := self.context.fresh(base.range)] = len(bound)
                waiting += sp.Mul.make_args(base.at(variable))
            elif any(map(self.is_index, symbols_in(factor))):
                label, indices = self._factor(factor)
                factors.append(Factor(label, tuple(bound.get(index, index) for index in indices)))
            else:
                base, power = (base, power) if power.is_Integer else (factor, 1)
                self.scalars += [base] * (base not in self.scalars)
                scalars.append((self.scalars.index(base), int(power)))
        return self.tidy(factors, [self.context.ranges[variable] for variable in bound], scalars)

    def _factor(self, factor: sp.Expr) -> Factor:
        template, indices = self._template(factor)
        positions = swappable(factor)
        if not all(self.is_index(factor.args[p]) for p in positions):
            positions = ()
        slots = tuple(sum(len(self._template(arg)[1]) for arg in factor.args[:p]) for p in positions)
        return Factor(Label(self.labels.setdefault(template, len(self.labels)), slots), indices)

    def _template(self, term: sp.Basic) -> tuple[object, tuple[sp.Symbol, ...]]:
        """Return a term with a blank for each index, and the indices that fill the blanks."""
        if not any(map(self.is_index, symbols_in(term))):
            return term, ()
        if term.is_Symbol:
            return "_", (term,)
        parts = [self._template(arg) for arg in term.args]
        return (term.func, *(template for template, _ in parts)), tuple(
            i for _, indices in parts for i in indices
        )

    def divided(self, scalars: tuple, by: tuple) -> tuple | None:
        """Return the quotient of two products of scalars, unless it divides by something that may be zero."""
        powers = Counter(dict(scalars))
        powers.subtract(dict(by))
        if all(power >= 0 or self.context.is_nonzero(self.scalars[n]) for n, power in powers.items()):
            return tuple(powers.items())
        return None

    def tidy(self, factors: list[Factor], ranges: list[Any], scalars: list[tuple[int, int]]) -> Network:
        """Contract deltas, collect scalars, and number the bound indices in a standard order."""
        factors, ranges = self._contracted(factors, ranges)
        powers: Counter[int] = Counter()
        for number, power in scalars:
            powers[number] += power
        order = _standard_order(factors, {n: hash(over) for n, over in enumerate(ranges) if over is not None})
        names = {old: n for n, old in enumerate(order)}
        renamed = [Factor(f.label, tuple(names.get(i, i) for i in f.indices)) for f in factors]
        renamed = [Factor(f.label, min(f.arrangements(), key=hash)) for f in renamed]
        return Network(
            tuple(sorted(renamed, key=hash)),
            tuple(ranges[old] for old in order),
            tuple(sorted(item for item in powers.items() if item[1])),
        )

    def _contracted(self, factors: list[Factor], ranges: list[Any]) -> tuple[list[Factor], list[Any]]:
        """Σ_k δ_kj f(k) = f(j), if j has the range of k."""
        for position, (label, indices) in enumerate(factors):
            for k, j in (indices, indices[::-1]) if label == DELTA else ():
                others = factors[:position] + factors[position + 1 :]
                if k == j:
                    return self._contracted(others, ranges)
                if isinstance(k, int) and ranges[k] == (
                    ranges[j] if isinstance(j, int) else self.context.ranges[j]
                ):
                    renamed = [Factor(f.label, tuple(j if i == k else i for i in f.indices)) for f in others]
                    return self._contracted(
                        renamed, [None if n == k else over for n, over in enumerate(ranges)]
                    )
        return factors, ranges


def _standard_order(factors: list[Factor], colours: dict[int, int]) -> list[int]:
    """Tell the bound indices apart by their surroundings. Any order would be sound."""
    while True:
        distinct = len(set(colours.values()))
        if distinct == len(colours):
            return sorted(colours, key=colours.__getitem__)
        seen: dict[int, list[int]] = {index: [] for index in colours}
        for factor in factors:
            for indices in factor.arrangements():
                around = hash((factor.label, *(colours.get(i, i) for i in indices)))
                for slot, index in enumerate(indices):
                    if index in seen:
                        seen[index].append(hash((around, slot)))
        colours = {index: hash((colour, *sorted(seen[index]))) for index, colour in colours.items()}
        if len(set(colours.values())) == distinct:  # a symmetry: single one out
            counts = Counter(colours.values())
            twin = min((index for index in colours if counts[colours[index]] > 1), key=colours.__getitem__)
            colours[twin] += 1
