"""Read a step: which symbols are sizes, which indices mean "for all", which hypotheses are definitions."""

from collections.abc import Iterator
from copy import copy
from dataclasses import dataclass, field, replace

import sympy as sp
from sympy.core.function import AppliedUndef

from .notation import BINDERS, NAMED, Entry, Expectation, Group, declared, families, free_parts, shape, split

# A relation is the set of signs that it allows for lhs - rhs.
RELATIONS = {
    "==": frozenset({0}),
    "!=": frozenset({-1, 1}),
    "<": frozenset({-1}),
    "<=": frozenset({-1, 0}),
    ">": frozenset({1}),
    ">=": frozenset({0, 1}),
}


@dataclass(frozen=True)
class Statement:
    """A hypothesis with its standing: "given", "defined", "assumed", or "shown" by the lines in ``proof``."""

    formula: sp.Basic
    status: str
    reason: str = ""
    tag: str = ""
    proof: tuple = field(default=(), compare=False)

    def lines(self) -> list:
        """Return the lines of its proof, and of the earlier results that they cite."""
        cited = [source for line in self.proof for source in line.verdict.used]
        return [*self.proof, *(line for source in cited for line in source.lines())]

    @property
    def lhs(self) -> sp.Expr:
        return self.formula.lhs

    @property
    def rhs(self) -> sp.Expr:
        return self.formula.rhs

    def _repr_html_(self) -> str:
        from .derivation import show

        return show(self)._repr_html_()


@dataclass(frozen=True)
class Hypothesis:
    """``lhs relation rhs`` for all values of ``every``, except where the pair ``unless_equal`` coincides."""

    source: Statement
    lhs: sp.Expr
    relation: str  # a key of RELATIONS, or "in" when rhs is a finite set
    rhs: sp.Expr
    every: tuple[sp.Expr, ...] = ()
    unless_equal: tuple[sp.Expr, ...] = ()


def exact(value: object) -> sp.Basic:
    """Return value as sympy, with each float read as the decimal that was typed."""
    try:
        expr = sp.sympify(value, strict=True)
    except sp.SympifyError:
        raise TypeError(f"expected a sympy expression or a number, not {value!r}") from None
    floats = {
        f: sp.Rational(repr(float(f)) if f._prec <= 53 and float(f) else str(f)) for f in expr.atoms(sp.Float)
    }
    return expr.xreplace(floats).replace(sp.UnevaluatedExpr, Group)


def statements(given: object) -> Iterator[Statement]:
    """Yield the hypotheses in one formula, or in any nesting of lists and And."""
    if isinstance(given, Statement):
        parts = sp.And.make_args(given.formula)
        yield from (replace(given, formula=part) for part in sp.ordered(parts))
    elif hasattr(given, "conclusion"):
        yield given.conclusion
    elif isinstance(given, (list, tuple, set)):
        for item in given:
            yield from statements(item)
    elif isinstance(given, bool):
        raise TypeError("given: Python has already evaluated == or !=; write Eq(a, b) or Ne(a, b)")
    elif given is not sp.true:
        yield from statements(Statement(exact(given), "given"))


def _scalars(*sides: sp.Expr, defining: bool = False) -> list[sp.Expr]:
    """Turn a statement about matrices into one about a general entry. Zero stands for a matrix of zeros."""
    shapes = {shape(side) or (1, 1) for side in sides if side != 0} or {(1, 1)}
    if len(shapes) > 1:
        raise ValueError(f"the two sides have different shapes: {' and '.join(sorted(map(str, shapes)))}")
    i, j = (
        1 if n == 1 and not defining else sp.Idx(sp.Dummy(name, integer=True), (1, n))
        for name, n in zip("ij", shapes.pop(), strict=True)
    )
    return [Entry(side, i, j) if shape(side) else side for side in sides]


def _read(source: Statement) -> Hypothesis:
    formula, pair = exact(source.formula), ()
    if isinstance(formula, sp.Implies) and isinstance(formula.args[0], sp.Ne):
        pair, formula = formula.args[0].args, formula.args[1]
    if formula is sp.false:
        return Hypothesis(source, sp.S.Zero, "==", sp.S.One)
    if isinstance(formula, sp.Contains) and not pair:
        name, values = formula.args
        if isinstance(name, NAMED) and isinstance(values, sp.FiniteSet) and all(v.is_number for v in values):
            return Hypothesis(source, name, "in", values)
    if not isinstance(formula, sp.Rel) or (pair and formula.rel_op != "=="):
        raise TypeError(
            f"given: {source.formula} is not a hypothesis; write Eq(a, b), an inequality, "
            "Contains(t, FiniteSet(-1, 1)) or Implies(Ne(m, l), Eq(a, b))"
        )
    if shape(formula.lhs) or shape(formula.rhs):
        lhs, rhs = _scalars(formula.lhs, formula.rhs, defining=source.status == "defined")
        return Hypothesis(source, lhs, formula.rel_op, rhs)
    unknowns = list(formula.atoms(sp.Indexed, AppliedUndef) or formula.free_symbols)
    if formula.rel_op == "==" and len(unknowns) == 1 and not pair:
        polynomial = (formula.lhs - formula.rhs).xreplace({unknowns[0]: (x := sp.Dummy())}).as_poly(x)
        if polynomial is not None and polynomial.domain in (sp.ZZ, sp.QQ) and polynomial.degree() > 1:
            roots = polynomial.ground_roots()
            if sum(roots.values()) == polynomial.degree():  # t**2 = 1 says that t is -1 or 1
                return Hypothesis(source, unknowns[0], "in", sp.FiniteSet(*roots))
    return Hypothesis(source, formula.lhs, formula.rel_op, formula.rhs, unless_equal=pair)


class Claim:
    """``lhs relation rhs`` under hypotheses, sorted into what both routes of the checker need."""

    def __init__(self, lhs: object, relation: str, rhs: object, given: object = ()) -> None:
        if relation not in RELATIONS:
            raise ValueError(f"relation must be one of {', '.join(RELATIONS)}, not {relation!r}")
        self.typed, self.relation = (exact(lhs), exact(rhs)), relation
        for side in self.typed:
            if not isinstance(side, (sp.Expr, sp.MatrixBase)):
                raise TypeError(
                    f"each side must be an expression, not {side}; pass a relation as relation='<='"
                )
        self.lhs, self.rhs = _scalars(*self.typed)
        self.given = list(dict.fromkeys(statements(given)))
        read = [_read(source) for source in self.given]
        self.whole = sp.Tuple(self.lhs, self.rhs, *(sp.Tuple(h.lhs, h.rhs) for h in read))
        self._find_ranges()
        self._refuse_namesakes()
        # An index in a hypothesis means "for all", unless another, such as j < K, singles it out.
        plain = [h for h in read if not sp.Tuple(h.lhs, h.rhs).has(sp.Indexed, AppliedUndef, Entry)]
        named = {h.source: self.indices & set(free_parts(sp.Tuple(h.lhs, h.rhs))) for h in plain}
        self.singling_out = [source for source, indices in named.items() if indices]
        self.general = self.indices.difference(*named.values())
        self.definitions: dict[sp.Basic, Hypothesis] = {}
        self.constraints: list[Hypothesis] = []
        self.quantified: dict[Statement, tuple[sp.Expr, ...]] = {}
        for hypothesis in sorted(read, key=lambda h: h.source.status != "defined"):
            self._file(hypothesis)

    def without(self, dropped: list[Hypothesis]) -> "Claim":
        """Return the same claim with fewer hypotheses."""
        fewer = copy(self)
        fewer.constraints = [h for h in self.constraints if h not in dropped]
        fewer.definitions = {family: h for family, h in self.definitions.items() if h not in dropped}
        return fewer

    def _refuse_namesakes(self) -> None:
        """Two symbols that print alike would make the page say something other than what was checked."""
        groups = [families(self.whole) - self.indices, families(sp.Tuple(*self.typed)) & self.indices]
        groups += [{*b.variables, *families(b.function)} for b in self.whole.atoms(*BINDERS)]
        for group in groups:
            seen: dict[tuple[str, bool, bool], sp.Basic] = {}
            for family in (f for f in group if not isinstance(f, sp.Dummy)):
                key = family.name, isinstance(family, sp.IndexedBase), isinstance(family, sp.FunctionClass)
                if seen.setdefault(key, family) != family:
                    raise ValueError(f"two different symbols are called {family.name}; declare it only once")
        if any(not symbol.is_commutative for symbol in self.whole.atoms(sp.Symbol)):
            raise ValueError("symbols are real numbers; for a matrix, use MatrixSymbol")

    def _find_ranges(self) -> None:
        limits = {limit for total in self.whole.atoms(sp.Sum, sp.Product) for limit in total.limits}
        self.ranges = {i: (i.lower, i.upper) for i in self.whole.atoms(sp.Idx) if i.upper is not None}
        shapes = [matrix.shape for matrix in self.whole.atoms(sp.MatrixSymbol, sp.Identity)]
        ends = sp.Tuple(*(limit[1:] for limit in limits), *self.ranges.values(), *shapes)
        free = set(free_parts(self.whole))
        self.sizes = {part for part in free_parts(ends) if isinstance(part, sp.Symbol) and part in free}
        subscripts = sp.Tuple(*(element.indices for element in self.whole.atoms(sp.Indexed)))
        arguments = {
            a for f in self.whole.atoms(AppliedUndef, sp.KroneckerDelta) for a in f.args if a.is_integer
        }
        self.indices = {
            part for part in {*free_parts(subscripts), *arguments} if isinstance(part, (sp.Symbol, sp.Idx))
        } | self.whole.atoms(sp.Idx)
        self.indices -= self.sizes
        for index in self.indices - set(self.ranges):  # a plain k has the range over which k is summed
            spans = {tuple(limit[1:]) for limit in limits if limit[0] == index}
            if len(spans) == 1:
                self.ranges[index] = spans.pop()

    def _file(self, hypothesis: Hypothesis) -> None:
        """File a hypothesis as a definition if it can be one, and as a constraint otherwise."""
        h, general = hypothesis, self._general_in(hypothesis.source)
        if h.relation == "==" and not h.unless_equal:
            for name, meaning in ((h.lhs, h.rhs), (h.rhs, h.lhs)):
                if self._defines(name, meaning, h.source, general):
                    family, parameters = split(name)
                    self.definitions[family] = self._quantify(replace(h, lhs=name, rhs=meaning), parameters)
                    return
        if h.source.status == "defined":
            raise ValueError(
                f"{h.lhs} cannot be defined as {h.rhs}: it must be a name whose arguments are symbols, "
                "all different, defined once and without reference to itself or to other free indices"
            )
        every = general & set(free_parts(sp.Tuple(h.lhs, h.rhs, *h.unless_equal)))
        self.constraints.append(self._quantify(h, tuple(sp.ordered(every))))

    def _general_in(self, source: Statement) -> set[sp.Expr]:
        """An earlier result holds for all values of an index only if it was shown for them all."""
        general = set(self.general)
        for earlier in (line.verdict.claim for line in source.proof):
            narrower = {
                i for i in earlier.indices if earlier.ranges.get(i, self.ranges.get(i)) != self.ranges.get(i)
            }
            general -= narrower | earlier.sizes | (earlier.indices - earlier.general)
        return general

    def _defines(self, name: sp.Expr, meaning: sp.Expr, source: Statement, general: set[sp.Expr]) -> bool:
        if self._holds_at_a_point(source):
            return False
        family, parameters = split(name)
        if not isinstance(name, NAMED) or family in self.definitions or name in self.indices:
            return False
        if (name in self.sizes and not meaning.is_Integer) or (name.is_integer and not meaning.is_integer):
            return False
        mentioned = set(free_parts(meaning))
        # f(x) = x**2 defines f, but f(a) = 0 speaks of one a, and so may an earlier result.
        general = general | (set() if source.proof else mentioned - self.sizes - self.indices)
        if not all(
            isinstance(p, (sp.Symbol, sp.Idx)) and (source.status == "defined" or p in general)
            for p in parameters
        ):
            return False
        if len(set(parameters)) < len(parameters) or (mentioned & self.indices) - set(parameters):
            return False
        return family not in self.reached(meaning)

    def _holds_at_a_point(self, source: Statement) -> bool:
        """Say whether an earlier result needed a hypothesis on a variable that this step moves."""
        moved = {e.args[1] for e in self.whole.atoms(Expectation, sp.Limit)}
        for operation in self.whole.atoms(sp.Derivative, sp.Integral, sp.Subs):
            moved |= {split(variable)[0] for variable in operation.variables}
        verdicts = [line.verdict for line in source.lines()]
        conditions = [
            (v.claim, s.formula) for v in verdicts for s in v.used if s.status in ("given", "assumed")
        ]
        return any(
            moved & (self.reached(formula) | earlier.reached(formula)) for earlier, formula in conditions
        )

    def reached(self, expr: sp.Basic) -> set[sp.Basic]:
        """Return the families that expr mentions, directly or through definitions."""
        found = families(expr)
        for _ in self.definitions:
            found = found.union(*(families(d.rhs) for f, d in self.definitions.items() if f in found))
        return found

    def _quantify(self, h: Hypothesis, every: tuple[sp.Expr, ...]) -> Hypothesis:
        """Rename the variables that mean "for all", so that no sum in the step captures them."""
        self.quantified[h.source] = every
        fresh = {
            v: sp.Dummy(v.name, **declared(v) | ({"integer": True} if v in self.indices else {}))
            for v in every
        }
        self.ranges |= {
            fresh[v]: sp.Tuple(*self.ranges[v]).xreplace(fresh) for v in every if v in self.ranges
        }
        lhs, rhs, *pair = (e.xreplace(fresh) for e in (h.lhs, h.rhs, *h.unless_equal))
        return replace(h, lhs=lhs, rhs=rhs, every=tuple(fresh.values()), unless_equal=tuple(pair))
