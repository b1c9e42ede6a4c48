"""The second route: try a step on small instances, made of exact numbers that satisfy its hypotheses."""

from dataclasses import dataclass
from itertools import product
from random import Random

import sympy as sp
from sympy.core.function import UndefinedFunction

from .claims import Claim, Hypothesis
from .comparing import DIGITS, Unsuitable, as_declared, meets, stands
from .notation import Expectation, Unsupported, declared, free_parts, split
from .terms import Unknown, unknown
from .writing_out import Key, Scope, WrittenOut

MOST_VALUES = 3000  # an instance that reads more values than this is too large to be worth trying
ATTEMPTS = 60  # at finding numbers that satisfy the hypotheses
MOST_ROOTS = 12  # of non-linear equations, which are slow
SCALES = [sp.Rational(1, 8), sp.S.One, sp.Rational(1, 32), sp.S(8), sp.Rational(1, 256), sp.S(2000)]


@dataclass(frozen=True)
class Outcome:
    """How a step fared on one instance."""

    holds: bool
    conclusive: bool  # False where a failure would not refute the step, as with a stand-in for an integral
    values: dict[sp.Expr, sp.Expr]
    lhs: sp.Expr
    rhs: sp.Expr


class Instance(WrittenOut):
    """One seeded choice of sizes, indices and values. Later trials are larger and more extreme."""

    def __init__(self, claim: Claim, trial: int) -> None:
        super().__init__(claim)
        self.trial, self.random = trial, Random(trial)
        self.whole: dict[sp.Basic, sp.Expr] = {}
        self.letters: dict[Key, sp.Symbol] = {}  # a stand-in for each value that a hypothesis constrains
        self.values: dict[Key, sp.Expr] = {}
        self.scales: dict[sp.Basic, sp.Expr] = {}
        self.solving, self.reads, self.roots_taken = True, 0, 0
        self.windows: dict[sp.Basic, range] = {}  # where a hypothesis on an endless range was imposed
        # A reader may mean f(x) >= 0 for all x, although it is imposed at one x.
        bound = {e.args[1] for e in claim.whole.atoms(Expectation)}
        bound |= {x for integral in claim.whole.atoms(sp.Integral) for x in integral.variables}
        self.conclusive = not any(bound & set(free_parts(h.lhs)) for h in claim.constraints)
        integrands = claim.reached(sp.Tuple(*(i.function for i in claim.whole.atoms(sp.Integral))))
        self.generic = any(isinstance(f, UndefinedFunction) for f in integrands - claim.definitions.keys())

    def outcome(self) -> Outcome:
        self._choose_sizes()
        conditions = [(h, self._cases(h)) for h in self.claim.constraints]
        self._satisfy(conditions)
        self.solving, self.defined = False, {}
        lhs, rhs = (self._number(self(side, {})) for side in (self.claim.lhs, self.claim.rhs))
        for ((family, _), _), value in self.defined.items():
            if (value := self._number(value)).is_number and not as_declared(family, value):
                raise Unsuitable
        holds = stands(lhs, self.claim.relation, rhs)
        named = {_name(*key): value for key, value in self.values.items()}
        return Outcome(holds, self.conclusive, self.whole | dict(sorted(named.items(), key=str)), lhs, rhs)

    def _choose_sizes(self) -> None:
        large = {8: 5, 13: 7, 18: 10, 23: 14, 28: 25, 33: 60, 38: 150}.get(self.trial)
        sizes = [size for size in sp.ordered(self.claim.sizes) if size not in self.claim.definitions]
        for position, size in enumerate(sizes):
            n = 2 + (position + self.trial) % 2 if self.trial < 2 else large or self.random.randint(1, 4)
            n = 0 if self.trial % 8 == 7 and size.is_nonnegative and not size.is_positive else n
            self.whole[size] = sp.S(n + int(not as_declared(size, sp.S(n))))

    def value(self, family: sp.Basic, args: tuple[sp.Expr, ...]) -> sp.Expr:
        self.reads += 1
        if self.reads > MOST_VALUES:
            raise Unsuitable
        if family in self.whole or family in self.claim.indices:
            return self._index(family)
        if isinstance(family, UndefinedFunction):
            return unknown(family)(*args)  # it stays a function until derivatives have been taken
        if not all(arg.is_Integer for arg in args):
            raise Unsupported(f"an index of {family} is not a whole number")
        return self._lookup((family, args))

    def _index(self, index: sp.Basic) -> sp.Expr:
        if index not in self.whole:
            ends = self.claim.ranges.get(index, (0, 1 + max(self.whole.values(), default=3)))
            options = [i for i in self._span(*ends) if as_declared(index, i)] or [None]
            # Diagonal terms go wrong most often, so the first trial makes all free indices equal.
            self.whole[index] = (
                options[0] if self.trial == 0 and index in self.claim.ranges else self.random.choice(options)
            )
        if self.whole[index] is None:
            raise Unsuitable
        return self.whole[index]

    def _span(self, lower: sp.Expr, upper: sp.Expr) -> list[sp.Expr]:
        return [
            sp.S(i) for i in range(self.whole_number(sp.S(lower), {}), self.whole_number(sp.S(upper), {}) + 1)
        ]

    def _lookup(self, key: Key) -> sp.Expr:
        if self.solving:
            return self.letters.setdefault(key, sp.Dummy(real=True))
        if key not in self.values:
            if key[0] in self.windows and not all(i in self.windows[key[0]] for i in key[1] if i.is_Integer):
                raise Unsuitable
            self.values[key] = self._draw(key[0])
        return self.values[key]

    def _draw(self, family: sp.Basic) -> sp.Expr:
        facts = declared(family)
        wild = self.trial > 2 and self.trial % 2
        scale = self.scales.get(family) or (self.random.choice(SCALES) if self.trial % 4 == 3 else 1)
        while True:
            value = sp.S(self.random.randint(0 if wild else 1, 9) * self.random.choice((1, -1)))
            value = (
                value * sp.ceiling(scale)
                if "integer" in facts
                else value * scale / self.random.choice((2, 3, 4))
            )
            value += int("odd" in facts and value.is_even)
            if as_declared(family, value):
                return value

    def distribution(self, variable: sp.Symbol) -> list[tuple[sp.Expr, sp.Expr]]:
        points = max(3, *self.whole.values(), 0) + 1
        return [(sp.S(-i if variable.is_negative else i), sp.S.One / points) for i in range(1, points + 1)]

    def limit(self, body: sp.Expr, z: sp.Symbol, point: sp.Expr, direction: sp.Symbol) -> sp.Expr:
        """Take the limit, and make sure that the function is near it, near the point."""
        value = super().limit(body, z, point, direction)
        near = (
            sp.sign(point) * 1000
            if point.is_infinite
            else point + sp.Rational(-1 if str(direction) == "-" else 1, 10**9)
        )
        gap = (body - value).evalf(30, subs={z: near})
        if not (gap.is_Number and gap.is_finite and abs(gap) < (1 + abs(value)) / 50):
            raise Unsuitable
        return value

    def _number(self, expr: sp.Expr) -> sp.Expr:
        """Give values to the arbitrary functions in expr. A smooth function can take any, and any slopes."""
        if self.generic:
            expr = expr.replace(lambda e: isinstance(e, sp.Integral), self._stand_in)
        if not expr.has(Unknown):
            return expr
        return expr.replace(
            lambda e: isinstance(e, Unknown) and (self.solving or all(a.is_number for a in e.args)),
            lambda f: self._lookup((_slope(f) if f.orders else f.family, _tidy(f.args))),
        )

    def _stand_in(self, integral: sp.Integral) -> sp.Expr:
        """Replace the integral of an arbitrary function by a sum over three points. Both are linear."""
        self.conclusive, result = False, integral.function
        for z, lower, upper in integral.limits:
            width = 3 if (upper - lower).is_infinite else upper - lower
            start = next((end for end in (lower, upper - 3) if not end.is_infinite), -1)
            result = (
                sum(result.xreplace({z: start + width * sp.Rational(i, 4)}) for i in (1, 2, 3)) * width / 3
            )
        return result

    def _cases(self, h: Hypothesis) -> list[sp.Expr]:
        """Write out lhs - rhs of a hypothesis for each value of its indices."""
        anywhere = (-1, 2 + max(self.whole.values(), default=3))
        if any(index not in self.claim.ranges for index in h.every):
            window = range(anywhere[0], anywhere[1] + 1)
            self.windows |= dict.fromkeys(self.claim.reached(sp.Tuple(h.lhs, h.rhs)), window)
        spans = [self._span(*self.claim.ranges.get(index, anywhere)) for index in h.every]
        scopes: list[Scope] = [dict(zip(h.every, chosen, strict=True)) for chosen in product(*spans)]
        gap = h.lhs if h.relation == "in" else h.lhs - h.rhs
        exempt = [len({self(index, scope) for index in h.unless_equal}) == 1 for scope in scopes]
        return [
            self._number(self(gap, scope)) for scope, skip in zip(scopes, exempt, strict=True) if not skip
        ]

    def _satisfy(self, conditions: list[tuple[Hypothesis, list[sp.Expr]]]) -> None:
        keys = {letter: key for key, letter in self.letters.items()}
        conditions.sort(
            key=lambda c: (c[0].relation != "in", c[0].relation != "==", len(set(free_parts(c[0].lhs))))
        )
        for attempt in range(ATTEMPTS if keys else 1):
            self.scales = {
                family: self.random.choice(SCALES[: 2 + attempt // 4]) for family, _ in self.letters
            }
            chosen: dict[sp.Symbol, sp.Expr] = {}
            try:
                for h, cases in conditions:
                    self._meet(h, cases, chosen, keys)
                chosen |= {letter: self._draw(key[0]) for letter, key in keys.items() if letter not in chosen}
                self.values = {}
                for letter, (family, args) in keys.items():  # f(a) and f(b) must agree if a = b
                    key = family, _tidy(tuple(arg.xreplace(chosen) for arg in args))
                    chosen[letter] = self.values.setdefault(key, chosen[letter])
                if all(meets(h, case.xreplace(chosen)) for h, cases in conditions for case in cases):
                    return
            except Unsuitable:
                if self.roots_taken > MOST_ROOTS:
                    break
        raise Unsuitable

    def _meet(self, h: Hypothesis, cases: list[sp.Expr], chosen: dict, keys: dict[sp.Symbol, Key]) -> None:
        """Choose values that satisfy one hypothesis: draw them, or solve each equation for one of them."""
        for case in cases:
            case = case.xreplace(chosen)
            open_letters = [letter for letter in keys if letter in case.free_symbols]
            if h.relation == "in" and case in keys:
                chosen[case] = self.random.choice(sorted(h.rhs))
            elif h.relation == "==" and open_letters:
                return self._solve([c.xreplace(chosen) for c in cases], split(h.lhs)[0], chosen, keys)
            elif h.relation != "in":
                for _ in range(20 if open_letters else 1):
                    drawn = {letter: self._draw(keys[letter][0]) for letter in open_letters}
                    if meets(h, case.xreplace(drawn)):
                        break
                else:
                    raise Unsuitable
                chosen |= drawn
        return None

    def _solve(
        self, equations: list[sp.Expr], subject: sp.Basic, chosen: dict, keys: dict[sp.Symbol, Key]
    ) -> None:
        """Draw all values but those of one family, and solve for these: together if linear, else in turn."""
        present = [letter for letter in keys if any(e.has(letter) for e in equations)]
        options = [keys[letter][0] for letter in present]
        family = subject if subject in options and self.random.random() < 0.8 else self.random.choice(options)
        unknowns = [letter for letter in present if keys[letter][0] == family]
        chosen |= {letter: self._draw(keys[letter][0]) for letter in present if letter not in unknowns}
        equations = [e.xreplace(chosen).as_numer_denom()[0].expand() for e in equations]
        while equations := [e for e in equations if e.free_symbols]:
            unknowns = [letter for letter in unknowns if letter not in chosen]
            polynomials = [e.as_poly(*unknowns) for e in equations]
            if all(p is not None and p.is_linear for p in polynomials):
                solution = next(iter(sp.linsolve(equations, unknowns)), None)
                if solution is None:
                    raise Unsuitable
                free = {x: self._draw(family) for x in unknowns if solution.has(x)}
                chosen |= dict(zip(unknowns, solution.xreplace(free), strict=True))
            else:
                first = next(x for x in unknowns if any(e.has(x) for e in equations))
                alone = [e.as_poly(first) or e for e in equations if e.free_symbols == {first}]
                chosen[first] = self._root(alone[0], first) if alone else self._draw(family)
            if not all(as_declared(family, chosen[x]) for x in unknowns if x in chosen):
                raise Unsuitable
            equations = [e.xreplace(chosen).expand() for e in equations]

    def _root(self, equation: sp.Expr | sp.Poly, x: sp.Symbol) -> sp.Expr:
        self.roots_taken += 1
        roots = sp.roots(equation) if equation.is_Poly else sp.solve(equation, x)
        return self.random.choice([root for root in roots if root.is_real] or [sp.nan])


def _slope(f: Unknown) -> sp.Basic:
    return sp.Function(
        f.family.name + "'" * len(f.orders) + ("" if len(f.args) == 1 else str(list(f.orders)))
    )


def _tidy(args: tuple[sp.Expr, ...]) -> tuple[sp.Expr, ...]:
    """Give equal arguments equal keys, however they are written."""
    return tuple(
        arg.evalf(DIGITS).evalf(30) if arg.is_number and not arg.is_Rational else arg.expand() for arg in args
    )


def _name(family: sp.Basic, args: tuple[sp.Expr, ...]) -> sp.Expr:
    return family[args] if isinstance(family, sp.IndexedBase) else family(*args) if args else family
