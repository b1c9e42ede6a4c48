"""One choice of sizes, indices and values, each drawn when it is first read."""

from collections.abc import Callable
from dataclasses import dataclass
from fractions import Fraction
from random import Random

import sympy as sp

from ..language.claims import Claim
from ..language.notation import shape
from ..language.parts import declared, split
from ..language.records import Hypothesis
from .duals import Dual, Linear, plain, power
from .enclosures import Enclosure, Number, Unsuitable, signs
from .estimates import OnlyKnownAtPoints
from .in_numbers import InNumbers
from .writing_out import Key, Scope, Value, entries

SIMPLEST_FIRST = [0, 1, -1, 2, Fraction(1, 2), -2, 3, Fraction(1, 3), Fraction(1, 4)]
SCALES: list[Number] = [1, Fraction(1, 8), 8, Fraction(1, 32), Fraction(1, 256), 2000]
ALLOWED_SIGNS = {
    "positive": {1},
    "negative": {-1},
    "nonnegative": {0, 1},
    "nonpositive": {0, -1},
    "nonzero": {1, -1},
}


@dataclass(frozen=True)
class Plan:
    """How to draw an instance."""

    sizes: tuple[int, ...]  # in the order of their names, repeated as needed
    outcomes: int  # of each random variable
    indices: int  # whose digits say which value each free index takes
    simplest: int = 0  # draw from so many of the simplest numbers; with 0, from fractions with no pattern
    wild: bool = False  # also very large and very small numbers
    seed: int = 0


@dataclass(frozen=True)
class Part:
    """The family in the key of a slope of f, a coefficient of f or an outcome of x."""

    family: sp.Basic
    kind: str
    which: tuple[int, ...] = ()


class Instance(InNumbers):
    def __init__(self, claim: Claim, hypotheses: list[Hypothesis], plan: Plan) -> None:
        self.claim, self.definitions, self.plan = claim, claim.definitions, plan
        self.random = Random(plan.seed)
        self.values: dict[Key, Number] = {}
        self.reads: dict[Key, None] = {}
        self.negative = []
        self.effort = 0  # how often drawing has failed; more unusual values are then tried
        self._index_digits = plan.indices
        self.sizes = list(sp.ordered(claim.of_kind("size")))
        named = [(h, split(h.lhs)[0]) for h in hypotheses]
        self.symmetric = {
            family
            for h, family in named
            if h.relation == "==" and h.rhs == sp.Transpose(h.lhs)
            if h.lhs.is_Matrix
        }
        self.definite = {family for h, family in named if h.relation == "positive definite"}
        self.labels = {
            family: [self(v, Scope()) for v in sorted(h.rhs)] for h, family in named if h.relation == "in"
        }
        self.parabolas: set[sp.Basic] = set()  # functions that must be known everywhere, not only at points

    def value(self, family: sp.Basic, args: tuple) -> Value:
        if isinstance(family, sp.FunctionClass):
            return (
                self._parabola(family, args) if family in self.parabolas else self._function(family, (), args)
            )
        args = tuple(map(self.whole, args))
        return self.read((family, (*args[:-2], *sorted(args[-2:])) if family in self.symmetric else args))

    def read(self, key: Key) -> Number:
        self.reads[key] = None
        if key not in self.values:
            self.values[key] = self.draw(key)
        return self.values[key]

    def outcomes(self, variable: sp.Basic) -> list[Value]:
        def outcome(n: int) -> Value:
            part = Part(variable, "outcome", (n,))
            if shape(variable):
                return self._filled(variable, Scope(), lambda i, j: self.read((part, (i + 1, j + 1))))
            return self.read((part, ()))

        return [outcome(n) for n in range(self.plan.outcomes)]

    def note_defined(self, family: sp.Basic, value: Value) -> None:
        for number in entries(value) if len(declared(family)) > 1 else ():
            if not isinstance(number, Linear) and not as_declared(family, plain(number)):
                raise Unsuitable

    def _function(self, family: sp.Basic, orders: tuple[int, ...], args: tuple) -> Value:
        """A smooth function can take any values and any slopes at finitely many points."""
        if moving := [arg for arg in args if isinstance(arg, Dual)]:
            h = max(moving, key=lambda arg: arg.level)
            at, speeds = zip(*map(h.parts_of, args), strict=True)
            slopes = [
                self._function(family, tuple(sorted((*orders, i))), at) * v
                for i, v in enumerate(speeds)
                if v != 0
            ]
            return Dual(h.level, self._function(family, orders, at), sum(slopes))
        args = tuple(map(plain, args))
        if any(isinstance(arg, float) for arg in args):
            raise OnlyKnownAtPoints
        if any(isinstance(arg, Enclosure) and not arg.is_narrow for arg in args):
            raise Unsuitable
        name = Part(family, "slope", orders) if orders else family
        if (name, args) not in self.values:  # points that cannot be told apart get one value, as they may
            for known, at in self.values:
                if len(at) == len(args) and all(map(_may_coincide, at, args)) and known == name:
                    return self.read((name, at))
        return self.read((name, args))

    def _parabola(self, family: sp.Basic, args: tuple) -> Value:
        terms = [
            self.read((Part(family, "coefficient", (position, degree)), ())) * power(arg, degree)
            for position, arg in enumerate(args)
            for degree in (1, 2)
        ]
        self.note_defined(family, value := self.read((Part(family, "coefficient", (0, 0)), ())) + sum(terms))
        return value

    def draw(self, key: Key) -> Number:
        family, args = key
        if variable := self.claim.variables.get(family):
            return self._draw_size(family) if variable.kind == "size" else self._draw_index(family)
        if family in self.labels:
            return self.random.choice(self.labels[family])
        if family in self.definite and args[-1] == args[-2]:
            return 1 + abs(self._draw_number(key)) + self.effort * self.effort // 4
        return self._draw_number(key)

    def _draw_number(self, key: Key) -> Number:
        if self.plan.simplest and self.effort < 8:
            pool = [value for value in SIMPLEST_FIRST if self.admits(key, value)]
            if pool:
                return self.random.choice(pool[: self.plan.simplest + self.effort])
        scale = self.random.choice(SCALES if self.plan.wild else SCALES[: 1 + self.effort // 2])
        for _ in range(200):
            numerator = self.random.randint(0 if self.plan.wild else 1, 9) * self.random.choice((1, -1))
            for value in (numerator * scale * Fraction(1, self.random.choice((2, 3, 4))), numerator):
                if self.admits(key, value):
                    return value
        raise Unsuitable

    def _draw_size(self, size: sp.Basic) -> int:
        planned = self.plan.sizes[self.sizes.index(size) % len(self.plan.sizes)]
        if self.effort:
            planned = self.random.randint(1, 2 + self.effort // 3)
        return self._first(lambda n: planned + n, (size, ()))

    def _draw_index(self, index: sp.Basic) -> int:
        variable = self.claim.variables[index]
        options = (
            self.span(variable.limits, Scope())
            if variable.limits
            else [1, 2, 0, *range(3, 3 + max(self.plan.sizes)), -1]
        )
        options = [option for option in options[:1000] if as_declared(index, option)]
        if not options:
            raise Unsuitable
        self._index_digits, digit = divmod(self._index_digits, len(options))
        return self.random.choice(options) if self.effort else options[digit]

    def _first(self, candidate: Callable[[int], int], key: Key) -> int:
        found = next((candidate(n) for n in range(3) if self.admits(key, candidate(n))), None)
        if found is None:
            raise Unsuitable
        return found

    def admits(self, key: Key, value: Number) -> bool:
        """Say whether a value has the sign and the kind that its name was declared with."""
        family = key[0]
        if isinstance(family, Part):
            return family.kind != "outcome" or as_declared(family.family, value)
        if variable := self.claim.variables.get(family):
            return as_declared(family, value) and (variable.kind != "size" or value >= variable.lower)
        return as_declared(family, value)


def _may_coincide(a: Number, b: Number) -> bool:
    return 0 in signs(a - b) if isinstance(a, Enclosure) or isinstance(b, Enclosure) else a == b


def as_declared(family: sp.Basic, value: Number) -> bool:
    facts = declared(family)
    if any(not signs(value) <= allowed for fact, allowed in ALLOWED_SIGNS.items() if fact in facts):
        return False
    if "integer" not in facts:
        return not (isinstance(value, Enclosure) and value.is_complex)
    is_whole = isinstance(value, (int, Fraction)) and value.denominator == 1
    return is_whole and not ("even" in facts and value % 2) and not ("odd" in facts and value % 2 == 0)
