"""The exact route: bring a step to normal form under its hypotheses, and show that nothing is left."""

from collections.abc import Iterator

import sympy as sp

from .claims import RELATIONS, Claim, Hypothesis, Statement
from .knowledge import Fact, matches, size
from .notation import Group, declared
from .polynomials import in_order, multiply_out, numerator
from .signs import NEGATIVE, NONNEGATIVE, NONZERO, POSITIVE, REAL, ZERO, Signs, times
from .sums import MOST_TERMS, Sums
from .terms import Unknown
from .unfold import Unfolder

DEEPEST = 4  # how many nested sums are compared summand by summand


class Prover(Sums):
    def __init__(self, claim: Claim, closed_forms: bool = False) -> None:
        super().__init__(Unfolder(claim, closed_forms))
        self.claim = claim
        self._vanishing: list[Fact] = []  # equations that could not be solved for any one part
        self._needs: list[tuple[Statement, set[Statement]]] = []

    def proves(self, depth: int = DEEPEST) -> bool:
        claim, allowed = self.claim, RELATIONS[self.claim.relation]
        sides = [self.unfold(side, {}) for side in (claim.lhs, claim.rhs)]
        self._divisors = dict(self.unfold.divisors)
        self._learn()
        gap = (claim.lhs - claim.rhs).replace(Group, sp.Add)
        if allowed != ZERO and self.sign(self.unfold(gap, {})) <= allowed:
            return True  # squares are visible only before they are multiplied out
        return self._has_sign(self.normal(sides[0]) - self.normal(sides[1]), allowed, depth)

    def divisors(self) -> list[sp.Expr]:
        """Return the denominators of a proved step that might be zero."""
        return [
            typed for typed, term in self._divisors.items() if 0 in self.sign(term) and not typed.is_nonzero
        ]

    def hypotheses_used(self) -> list[Statement]:
        """Return the hypotheses that the proof used, and those that were needed to read them."""
        used = {*self.used, *self.claim.singling_out}
        for source, needs in reversed(self._needs):
            used |= needs if source in used else set()
        return [source for source in self.claim.given if source in used]

    def _learn(self) -> None:
        """Turn the hypotheses into facts: signs first, because solving an equation may need them."""
        hypotheses, in_step = [*self.claim.constraints], set(self.used)
        for family, d in self.claim.definitions.items():  # a name that was declared positive passes that on
            if d.source in self.used and "nonnegative" in declared(family):
                relation = ">" if "positive" in declared(family) else ">="
                hypotheses.append(Hypothesis(d.source, d.rhs, relation, sp.S.Zero, d.every))
        for h in sorted(hypotheses, key=lambda h: (h.relation == "==", h.relation != "in", size(h.lhs))):
            self.used.clear()
            every = {parameter: self.unfold(parameter, {}) for parameter in h.every}
            lhs = self.normal(self.unfold(h.lhs, {}))
            if h.relation == "in":
                self.choices.append(Fact(h.source, every, lhs, frozenset(h.rhs)))
                for gap in (lhs - min(h.rhs), max(h.rhs) - lhs):
                    self.inequalities.append(Fact(h.source, every, gap, NONNEGATIVE))
                if 0 not in h.rhs:
                    self.inequalities.append(Fact(h.source, every, lhs, NONZERO))
            elif h.relation == "==":
                self._learn_equation(h, every, lhs, self.normal(self.unfold(h.rhs, {})))
            else:
                gap = lhs - self.normal(self.unfold(h.rhs, {}))
                self._learn_sign(Fact(h.source, every, gap, RELATIONS[h.relation]))
            self._needs.append((h.source, set(self.used)))
            self.forget()
        self.used.clear()
        self.used |= in_step

    def _learn_sign(self, fact: Fact) -> None:
        signs, rest = Signs(fact.content), sp.S.One
        if self.sign(fact.subject) <= signs or not (signs != NONZERO or self.sign(fact.subject) <= REAL):
            return
        self.inequalities.append(fact)
        for base, exponent in self.factors(fact.subject):  # (W - A)/W > 0 with W > 0 gives W - A > 0
            if (known := self.sign(base**exponent)) in (POSITIVE, NEGATIVE):
                signs = times(signs, known)
            else:
                rest *= base**exponent
        self.inequalities.append(Fact(fact.source, fact.every, multiply_out(rest), signs))

    def _learn_equation(self, h: Hypothesis, every: dict, lhs: sp.Expr, rhs: sp.Expr) -> None:
        """Solve the equation for its largest part that occurs linearly with a non-zero coefficient."""
        if h.unless_equal:
            m, l = (self.unfold(index, {}) for index in h.unless_equal)
            delta = sp.KroneckerDelta(m, l)
            rhs = multiply_out(delta, self.normal(lhs.xreplace({l: m}))) + multiply_out(1 - delta, rhs)
        if isinstance(lhs, Unknown) and lhs.func == rhs.func and set(lhs.args) == set(rhs.args):
            self.equations.append(Fact(h.source, every, lhs, (lhs + rhs) / 2))  # a symmetric matrix
            return
        gap = numerator(lhs - rhs)[0]
        factors = {f for term in sp.Add.make_args(gap) for f in sp.Mul.make_args(term)}
        parts = {f.base if f.is_Pow else f for f in factors if not f.is_number}
        parts = {p for p in parts if not isinstance(p, (sp.Add, sp.KroneckerDelta, sp.Number))}

        def preference(part: sp.Expr) -> tuple:  # exp(x) comes last, since exp(2 x) would not be rewritten
            return part == lhs, not isinstance(part, sp.exp), size(part), in_order(part)

        for part in sorted(parts, key=preference, reverse=True):
            renaming = part in self.indices.ranges and lhs.is_Symbol and rhs.is_Symbol  # as in j = k
            if (part.is_integer and part.is_Symbol and not renaming) or not all(
                part.has(index) for index in every.values()
            ):
                continue
            x = sp.Dummy()
            offset, linear = gap.xreplace({part: x}).as_independent(x, as_Add=True)
            slope = multiply_out(linear, 1 / x)
            if not slope.has(x) and self.sign(slope) <= NONZERO:
                solution = multiply_out(-offset, self.power(slope, sp.S.NegativeOne))
                self.equations.append(Fact(h.source, every, part, solution))
                return
        if not gap.is_number:
            self._vanishing.append(Fact(h.source, every, gap, ZERO))

    def _is_multiple_of_zero(self, expr: sp.Expr) -> bool:
        """Say whether expr has all the factors of something that a hypothesis sets to zero."""

        def bases(e: sp.Expr) -> set[sp.Expr]:
            return {base for base, power in self.factors(e) if power.is_positive and not base.is_number}

        for fact, chosen in matches(self._vanishing, expr, self.unfold):
            needed = bases(self.normal(fact.subject.xreplace(chosen)))
            if needed and all({base, -base} & bases(expr) for base in needed):
                self.used.add(fact.source)
                return True
        return False

    def _has_sign(self, expr: sp.Expr, allowed: Signs, depth: int) -> bool:
        if allowed == ZERO:
            expr = numerator(expr)[0]
            if expr.is_Number:
                return expr == 0
            if self._is_multiple_of_zero(expr):
                return True
        elif self.sign(expr) <= allowed or self._sign_of_factors(expr) <= allowed:
            return True
        if cases := self._cases(expr):
            return all(self._has_sign(self.normal(case), allowed, depth) for case in cases)
        return depth > 0 and any(
            self._has_sign(part, allowed, depth - 1) for part in self._summands(expr, allowed)
        )

    def _sign_of_factors(self, expr: sp.Expr) -> Signs:
        signs = POSITIVE
        for base, exponent in self.factors(expr):
            signs = times(signs, self.sign(base**exponent))
        return signs

    def _cases(self, expr: sp.Expr) -> list[sp.Expr]:
        """Split on a label's value, on whether two indices are equal, or on an index with a short range."""
        for index in sorted(expr.free_symbols & self.indices.ranges.keys(), key=in_order):
            lower, upper = self.indices.ranges[index]
            if lower.is_Integer and upper.is_Integer and 0 <= upper - lower < MOST_TERMS:
                return [expr.xreplace({index: sp.S(i)}) for i in range(lower, upper + 1)]
        for atom in self.discrete_parts(expr):
            cases = [expr.xreplace({atom: value}) for value in self.values(atom)]
            if isinstance(atom, sp.KroneckerDelta):
                for index, other in (atom.args, atom.args[::-1]):
                    if index in self.indices.ranges and not other.has(index):
                        return [cases[0], cases[1].xreplace({index: other})]
            return cases
        return []

    def _summands(self, expr: sp.Expr, allowed: Signs) -> Iterator[sp.Expr]:
        """Yield, for each range that is summed over, an expression whose sum over that range is expr."""
        terms = [self.flatten(term, {}) for term in sp.Add.make_args(expr)]
        measures = dict.fromkeys(measure for _, opened in terms for measure in opened.values())
        for measure in measures:
            mass = self.mass(measure)
            lifted = any(measure not in opened.values() for _, opened in terms)
            if (allowed != ZERO or lifted) and self.sign(mass) != POSITIVE or lifted and mass.is_infinite:
                continue
            if allowed == NONZERO:
                continue
            outer = self.indices.fresh(measure)
            parts = []
            for term, opened in terms:
                ours = [v for v in opened if opened[v] == measure]
                if not ours:
                    parts.append(self.total(self.normal(term / mass), opened))
                for variable in ours:  # each sum over this range takes its turn as the outer one
                    rest = {v: m for v, m in opened.items() if v != variable}
                    parts.append(self.total(self.normal(term.xreplace({variable: outer}) / len(ours)), rest))
            yield sp.Add(*parts)
