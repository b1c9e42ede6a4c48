"""What a rule may ask: the normal form of a term, its signs, and whether it has a value.

One invariant makes the algebra sound: every term has a value wherever the step's conditions hold. So a rule
may cancel what a term divides by, but must ask before it divides by anything new.
"""

from collections.abc import Callable, Hashable, Iterator, Mapping, Sequence
from contextlib import contextmanager, suppress
from copy import copy
from functools import reduce
from itertools import count
from typing import Any

import sympy as sp

from ..language.budget import spend
from ..language.conditions import DEFINED_EVERYWHERE
from ..language.parts import Unsupported, declared
from ..language.relations import (
    ANY,
    NEGATIVE,
    NONNEGATIVE,
    NONPOSITIVE,
    POSITIVE,
    REAL,
    ZERO,
    Signs,
    plus,
    times,
)
from .facts import Choice, Fact, Facts
from .polynomials import Factors, coefficients, factorise
from .signs import from_shape, of_total
from .terms import (
    Arbitrary,
    Averaged,
    Binding,
    DeterminantOf,
    Integrated,
    InverseEntry,
    KnownNonnegative,
    Multiplied,
    OpenVariable,
    Range,
    Square,
    Summed,
    Whether,
    arrays_in,
    closed_parts,
    complexity,
    numbered,
    symbols_in,
)

Rewrite = Callable[[Any, "Context"], sp.Expr | None]  # returns an equal term, or None if it does not apply
UNDEFINED = frozenset([sp.nan, sp.zoo, sp.oo, -sp.oo])


class Context:
    """The facts and ranges under which terms are simplified. ``used`` collects the hypotheses relied on."""

    def __init__(self, rewrites: Sequence[tuple[type | tuple[type, ...], Rewrite]]) -> None:
        self.rewrites = rewrites
        self.facts = Facts()
        self.ranges: dict[sp.Symbol, Range] = {}
        self.used: set = set()
        self._numbers = count()  # branches share it
        self.forget()

    def forget(self) -> None:
        """Drop remembered results, which a new fact may outdate."""
        self._normal: dict[sp.Expr, tuple[sp.Expr, frozenset]] = {}
        self._signs: dict[sp.Expr, tuple[Signs, frozenset]] = {}
        self.settled: set[sp.Expr] = set()  # binders whose insides are in normal form

    def branch(self) -> "Context":
        """Return a context to which the assumptions of one case can be added."""
        branch = copy(self)
        branch.facts, branch.used = self.facts.copy(), set()
        branch.forget()
        return branch

    @contextmanager
    def learning(self, *sources: object) -> Iterator[None]:
        """Note apart what a new fact rests on. One that the rules cannot read is left out, which is safe."""
        outer, self.used = self.used, set(sources)
        with suppress(Unsupported):
            yield
        self.used = outer

    def remembered(self, memory: dict, term: Hashable, find: Callable, meanwhile: object = None) -> Any:
        """Find a result once, and note the hypotheses behind it each time that it is used."""
        if term not in memory:
            spend()
            memory[term] = meanwhile, frozenset()  # true but weak, in case the search comes round to itself
            outer, self.used = self.used, set()
            try:
                memory[term] = find(term), frozenset(self.used)
            except BaseException:
                memory.pop(term, None)
                raise
            finally:
                self.used = outer
        result, used = memory[term]
        self.used |= used
        return result

    # ---- Variables

    def new(self, name: str, kind: Any = sp.Dummy, /, **facts: bool) -> sp.Symbol:
        """Return a variable that is new to this proof. The next proof reuses it, and so sympy's caches."""
        return numbered(kind, name, next(self._numbers), **facts)

    def fresh(self, over: Range) -> sp.Symbol:
        """Return a new variable that runs over a range. In an integral it stays strictly inside."""
        if over.kind is Averaged:
            facts = declared(over.lower)
        elif over.kind is Integrated:
            facts = {"real": True}
            if not self.sign(over.upper - over.lower) <= NONNEGATIVE:
                return self.new("x", OpenVariable, real=True)  # the limits may be either way round
        else:
            facts = {"integer": True} | ({"positive": True} if over.lower.is_positive else {})
        variable = self.new("i", OpenVariable, **facts)
        self.ranges[variable] = over
        return variable

    def covers(self, variable: sp.Symbol, value: sp.Expr, chosen: Mapping | None = None) -> bool:
        """Say whether "for all variable" includes value. ``chosen`` has the variables in its limits."""
        if variable in self.ranges:
            kind, *ends = self.ranges[variable]
            return self.within(value, Range(kind, *(end.xreplace(chosen or {}) for end in ends)))
        signs_fit = self.sign(value) <= from_shape(variable, self.sign)
        whole = [fact for fact in ("integer", "even", "odd") if fact in declared(variable)]
        return signs_fit and all(getattr(value, f"is_{fact}") for fact in whole)

    def within(self, value: sp.Expr, over: Range) -> bool:
        """Say whether value certainly lies in a range."""
        if self.ranges.get(value) == over:
            return True
        if over.kind is Averaged or not (over.kind is Integrated or value.is_integer):
            return False
        inside = POSITIVE if over.kind is Integrated else NONNEGATIVE
        return all(self.sign(gap) <= inside for gap in (value - over.lower, over.upper - value))

    def instances(self, facts: list[Fact], term: sp.Expr) -> Iterator[tuple[Fact, Choice]]:
        """Yield each fact with each allowed way of pointing its variables at the term."""
        for fact in facts:
            if not fact.every or not arrays_in(fact.subject) or arrays_in(fact.subject) & arrays_in(term):
                yield from ((fact, c) for c in fact.choices(term) if self._allows(c))

    def lookup(self, facts: list[Fact], term: sp.Expr) -> Iterator[tuple[Fact, Choice]]:
        """Yield the facts whose subject is exactly this term."""
        for fact in facts:
            if fact.subject.func == term.func and arrays_in(fact.subject) == arrays_in(term):
                for chosen in fact.choices(term):
                    if fact.subject.xreplace(chosen) == term and self._allows(chosen):
                        self.used |= fact.sources
                        yield fact, chosen

    def _allows(self, chosen: Choice) -> bool:
        return all(self.covers(variable, value, chosen) for variable, value in chosen.items())

    # ---- The normal form

    def normal(self, term: sp.Expr) -> sp.Expr:
        """Rewrite a term, from the inside out, until no rule applies."""
        return term if term.is_Rational else self.remembered(self._normal, term, self._normalise, term)

    def _normalise(self, term: sp.Expr) -> sp.Expr:
        if term in UNDEFINED:
            raise Unsupported("a part of it is undefined or infinite, as 0 ln 0 and 1/0 are")
        if isinstance(term, KnownNonnegative):
            return self.normal(term.args[0])
        if term.args and not isinstance(term, Binding):  # the rules open a binder themselves
            args = tuple(map(self.normal, term.args))
            if args != term.args:
                return self.normal(term.func(*args))
        result = self.rewritten(term)
        return term if result is None else self.normal(result)

    def rewritten(self, term: sp.Expr) -> sp.Expr | None:
        """Return what the first rule that changes a term makes of it."""
        for kinds, rewrite in self.rewrites:
            if isinstance(term, kinds):
                before = set(self.used)
                result = rewrite(term, self)
                if result is not None and result != term:
                    return result
                self.used = before
        return None

    def factors(self, term: sp.Expr) -> Factors:
        """Factorise a normal form, turning each bracket that is known to be negative the other way round."""
        pairs: Factors = []
        flipped = False
        for base, exponent in factorise(term):
            if exponent.is_Integer and self.sign(base) - ZERO == NEGATIVE:
                base, flipped = -base, flipped ^ bool(exponent.is_odd)
            pairs.append((base, exponent))
        return pairs + [(sp.S.NegativeOne, sp.S.One)] * flipped

    # ---- Signs

    def sign(self, term: sp.Expr) -> Signs:
        """Return the signs that a term can take, from its shape, its variables' ranges and the facts."""
        if term.is_Rational:
            return POSITIVE if term.p > 0 else NEGATIVE if term.p else ZERO
        if term.is_Mul and term.args[0].is_Rational:  # or facts could lead from x to 2 x, 4 x and on for ever
            number, rest = term.as_two_terms()
            return times(self.sign(number), self.sign(rest))
        return self.remembered(self._signs, term, self._find_sign, ANY)

    def is_nonzero(self, term: sp.Expr) -> bool:
        return 0 not in self.sign(term)

    def _find_sign(self, term: sp.Expr) -> Signs:
        if any(part in UNDEFINED for part in (term, *term.args)) and term.is_infinite:
            return POSITIVE if term.is_extended_positive else NEGATIVE if term.is_extended_negative else ANY
        signs = self._sign_of_binding(term) if isinstance(term, Binding) else from_shape(term, self.sign)
        for narrow in (self._sign_from_ranges, self._sign_of_normal_form, self._sign_from_facts):
            if len(signs) > 1 and not isinstance(term, Square):
                self._signs[term], before = (signs, frozenset(self.used)), set(self.used)
                narrower = signs & narrow(term)
                self.used = before if narrower == signs else self.used
                signs = narrower
        return signs

    def _sign_of_binding(self, term: Binding) -> Signs:
        variables = [self.fresh(term.range) for _ in term.variables]
        body = term.at(*variables)
        if isinstance(term, Square):
            return self.sign(body)
        signs = of_total(term.range, self.sign(body), self.sign)
        if signs in (NONNEGATIVE, NONPOSITIVE) and isinstance(term, Summed) and self._facts_bear_on(term):
            # Σ w f is not zero if f has one strict sign, and the weights w ≥ 0 are not all zero.
            factors = sp.Mul.make_args(body)
            doubtful = [factor for factor in factors if self.sign(factor) not in (POSITIVE, NEGATIVE)]
            for weights in dict.fromkeys([sp.Mul(*doubtful), *doubtful]):
                rest = sp.Mul(*(factor for factor in factors if factor not in sp.Mul.make_args(weights)))
                if weights not in (1, body) and self.sign(rest) in (POSITIVE, NEGATIVE):
                    total = term.range.bind(weights, *variables)
                    if self.is_nonzero(self.normal(total)):
                        return signs - ZERO
        return signs

    def _facts_bear_on(self, term: sp.Expr) -> bool:
        """A quick test that saves bringing every part of a step to normal form."""
        return any(fact.bears_on(term) for fact in (*self.facts.signs, *self.facts.rewrites))

    def _sign_from_ranges(self, term: sp.Expr) -> Signs:
        """A term that is linear in a variable lies between its values at the ends of the variable's range."""
        ranged = [v for v in symbols_in(term) if v in self.ranges and self.ranges[v].kind is not Averaged]
        if not ranged or not (term.is_Add or term.is_Symbol):
            return ANY
        variable = max(ranged, key=lambda v: v.dummy_index)  # the newest: its limits may mention the others
        line = coefficients(term, variable)
        if not line or max(line) != 1 or not line[1].is_Rational:
            return ANY
        kind, *ends = self.ranges[variable]
        least, most = ends if line[1] > 0 else reversed(ends)
        above, below = (POSITIVE, NEGATIVE) if kind is Integrated else (NONNEGATIVE, NONPOSITIVE)
        signs = ANY
        for end, change in ((least, above), (most, below)):
            if not end.is_infinite:
                signs &= plus(self.sign(term.xreplace({variable: end})), change)
        return signs

    def _sign_of_normal_form(self, term: sp.Expr) -> Signs:
        if not (self._facts_bear_on(term) or term.has(sp.erf, sp.Abs, sp.tanh, Whether)):
            return ANY
        if (normal := self.normal(term)) != term:
            return self.sign(normal)
        pairs = factorise(term) if term.is_Add and len(term.args) <= 8 else ()
        if len(pairs) > 1 and all(complexity(base) < complexity(term) for base, _ in pairs):
            return reduce(times, (self.sign(base**exponent) for base, exponent in pairs))
        return ANY

    def _sign_from_facts(self, term: sp.Expr) -> Signs:
        """Write a term as a multiple of something of known sign, plus a remainder with a visible sign."""
        signs, ours = self._signs[term][0], term.as_coefficients_dict()
        for sources, known, known_signs in self.known_signs(term):
            for part, coefficient in known.as_coefficients_dict().items():
                if part != 1 and part in ours:
                    ratio = ours[part] / coefficient
                    remainder = self._visible_sign(term - ratio * known)
                    found = plus(times(self.sign(ratio), known_signs), remainder)
                    if not signs <= found:
                        self.used |= sources
                    signs &= found
        return signs

    def _visible_sign(self, term: sp.Expr) -> Signs:
        if not term.is_Add:
            return self.sign(term)
        return from_shape(term, self.sign) & self._sign_from_ranges(term)

    def known_signs(self, term: sp.Expr) -> Iterator[tuple[frozenset, sp.Expr, Signs]]:
        """Yield (hypotheses, something, its signs) for what is known about the parts of a term."""
        for fact, chosen in self.instances(self.facts.signs, term):
            yield fact.sources, fact.subject.xreplace(chosen), fact.content
        for part in closed_parts(term, Whether, sp.KroneckerDelta):
            yield frozenset(), 1 - part, NONNEGATIVE
        for part in closed_parts(term, sp.erf, sp.Abs):
            if self.sign(part.args[0]) <= REAL:
                for side in (1, -1):  # -1 < erf u < 1 and -|u| <= u <= |u|
                    if isinstance(part, sp.erf):
                        yield frozenset(), 1 + side * part, POSITIVE
                    else:
                        yield frozenset(), part + side * part.args[0], NONNEGATIVE

    # ---- Having a value

    def has_value(self, term: sp.Expr, change: Mapping[sp.Expr, sp.Expr] | None = None) -> bool:
        """Say whether a new term certainly has a value, or with ``change``, whether an old one keeps one."""
        if not term.args or term in (change or {}) or (change and not term.has(*change)):
            return term not in UNDEFINED
        if isinstance(term, Binding):
            is_finite = term.range.kind in (Summed, Multiplied) and not term.range.total_of_one.is_infinite
            if not is_finite or (change and sp.Tuple(*term.limits).has(*change)):
                return False  # it might diverge, or run backwards
            return self.has_value(term.at(*(self.fresh(term.range) for _ in term.variables)), change)
        if not all(self.has_value(arg, change) for arg in term.args):
            return False
        first, *others = (arg.xreplace(change or {}) for arg in term.args)
        if term.is_Pow:
            return self.sign(others[0]) <= NONNEGATIVE or self.is_nonzero(first)
        if isinstance(term, sp.log):
            return self.is_nonzero(first)
        if isinstance(term, InverseEntry):
            return self.is_nonzero(self.normal(DeterminantOf(first)))
        if isinstance(term, (sp.gamma, sp.loggamma, sp.factorial)) and self.sign(first) == POSITIVE:
            return True
        if isinstance(term, sp.polygamma) and self.sign(others[0]) == POSITIVE:
            return True
        if isinstance(term, sp.Function) and not isinstance(term, (Arbitrary, *DEFINED_EVERYWHERE)):
            return any(self.lookup(self.facts.defined, term.func(first, *others)))
        return True
