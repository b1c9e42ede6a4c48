"""Find values that satisfy the hypotheses: draw again for inequalities, and solve equations."""

from collections.abc import Callable
from contextlib import suppress
from fractions import Fraction
from itertools import pairwise

import sympy as sp

from ..language.records import Hypothesis
from .comparing import Case, Truth, cases, cases_suffice, is_about_slopes, is_endless
from .duals import Linear, NotLinear
from .enclosures import Number, Unsuitable, between, is_negligible, sign, signs
from .instance import Instance
from .writing_out import Key, Scope, Value

GRID = sorted(
    {
        side * Fraction(n, d)
        for side in (1, -1)
        for n, d in [(0, 1), (1, 8), (1, 2), (1, 1), (2, 1), (4, 1), (30, 1)]
    }
)


class Solver:
    """``is_certain`` stays true while the values, or what they enclose, satisfy everything exactly."""

    def __init__(self, instance: Instance, hypotheses: list[Hypothesis], is_certain: bool) -> None:
        self.instance, self.hypotheses = instance, hypotheses
        self.fixed: set[Key] = set()  # read by an equation that has been solved
        self.solved: list[Case] = []
        self.is_certain = is_certain
        for h in filter(is_about_slopes, hypotheses):
            mentioned = instance.claim.reach(h.lhs, h.rhs) - instance.definitions.keys()
            instance.parabolas |= {family for family in mentioned if isinstance(family, sp.FunctionClass)}

    def satisfy(self) -> None:
        """Set the instance's values, or raise Unsuitable."""
        instance, counts = self.instance, self.instance.claim.variables.keys()
        about_counts = [h for h in self.hypotheses if h.free <= counts]
        self._redraw_until_true(self.cases_of(about_counts, []))
        instance.effort = 0
        others = [h for h in self.hypotheses if h not in about_counts]
        points: list[Key] = []
        if any(map(is_endless, (variable for h in others for variable in h.every))):
            points = self._reads(self.sides)
        everything = self.cases_of(others, points)
        self.fixed |= {(symbol, ()) for symbol in counts}
        equations = [
            case for case in everything if case.hypothesis.relation == "==" and not self._is_of_labels(case)
        ]
        bounds = [case for case in everything if case not in equations]
        self._redraw_until_true(bounds)
        equations.sort(key=lambda case: len(self.reads_of(case)))
        while equations:
            solved = self._solve_first(equations)
            equations = [case for case in equations if case not in solved]
        self._redraw_until_true(bounds)

    def sides(self) -> tuple[Value, Value]:
        claim = self.instance.claim
        return self.instance(claim.lhs, scope := Scope()), self.instance(claim.rhs, scope)

    def confirm(self, points: list[Key]) -> bool:
        """Check every case again, at the points that the step has read. Say whether they hold for certain."""
        is_certain = self.is_certain and all(cases_suffice(h, self.instance) for h in self.hypotheses)
        solved = {(case.hypothesis, tuple(case.values)) for case in self.solved}
        for case in self.cases_of(self.hypotheses, points):
            truth = case.truth(self.instance)
            if not truth.holds:
                raise Unsuitable
            is_certain &= truth is Truth.HOLDS or (case.hypothesis, tuple(case.values)) in solved
        return is_certain

    def cases_of(self, hypotheses: list[Hypothesis], points: list[Key]) -> list[Case]:
        return [case for h in hypotheses for case in cases(h, self.instance, points)]

    def _reads(self, action: Callable[[], object]) -> list[Key]:
        self.instance.reads = {}
        with suppress(Unsuitable, ZeroDivisionError):
            action()
        return list(self.instance.reads)

    def reads_of(self, case: Case, with_fixed: bool = False) -> list[Key]:
        return [
            key
            for key in self._reads(lambda: case.truth(self.instance))
            if with_fixed or key not in self.fixed
        ]

    def _is_of_labels(self, case: Case) -> bool:
        return bool(self.instance.labels) and all(
            key[0] in self.instance.labels for key in self.reads_of(case)
        )

    def _redraw_until_true(self, bounds: list[Case], patience: int = 40) -> None:
        """Draw again some of what a broken case reads, and look again at the cases that read it too."""
        instance, waiting = self.instance, list(bounds)
        readers: dict[Key, list[Case]] = {}
        failures = dict.fromkeys(bounds, 0)
        while waiting:
            case, instance.reads = waiting.pop(), {}
            holds = case.truth(instance).holds
            keys = [key for key in instance.reads if key not in self.fixed]
            for key in keys:
                readers.setdefault(key, []).append(case)
            if not holds:
                instance.effort = failures[case] = failures[case] + 1
                if not keys or instance.effort > patience:
                    raise Unsuitable
                for key in keys if instance.effort % 2 else [instance.random.choice(keys)]:
                    instance.values[key] = instance.draw(key)
                    waiting += [other for other in dict.fromkeys(readers.pop(key)) if other not in waiting]
        instance.effort = 0

    def _solve_first(self, equations: list[Case]) -> list[Case]:
        """Satisfy the first equation, and perhaps others with it. Return those that now hold."""
        instance, first = self.instance, equations[0]
        keys = [key for key in self.reads_of(first) if key[0] not in instance.labels]
        families = list(dict.fromkeys(getattr(family, "family", family) for family, _ in keys))
        instance.random.shuffle(families)
        if first.truth(instance) is Truth.HOLDS and not (families and len(equations) > 1):
            return self._keep([first], is_exact=True)
        alike = [case for case in equations if case.hypothesis is first.hypothesis]
        for group in (equations, alike, [first])[instance.plan.seed % 2 * (len(alike) < len(equations)) :]:
            reads = {case: self.reads_of(case) for case in group}
            for family in families:
                ours = {
                    case: [k for k in found if getattr(k[0], "family", k[0]) == family]
                    for case, found in reads.items()
                }
                chosen = [case for case in group if ours[case]]
                unknowns = list(dict.fromkeys(key for case in chosen for key in ours[case]))
                instance.random.shuffle(unknowns)
                one_by_one: dict[Key, dict] = {key: {key: 1} for key in unknowns}
                in_proportion: dict[Key, dict] = {
                    key: {tuple(ours[case]): instance.values[key]} for case in chosen for key in ours[case]
                }
                if any(self._solve_linear(chosen, moves) for moves in (one_by_one, in_proportion)):
                    return chosen
        if (truth := first.truth(instance)).holds:
            return self._keep([first], is_exact=truth is Truth.HOLDS)
        instance.random.shuffle(keys)
        if any(
            self._solve_linear([first], {key: {key: 1}}) or self._find_root(first, key) for key in keys[:4]
        ):
            return [first]
        self._redraw_until_true([first], patience=8)
        return self._keep([first], is_exact=first.truth(instance) is Truth.HOLDS)

    def _keep(self, solved: list[Case], is_exact: bool) -> list[Case]:
        for case in solved:
            self.fixed.update(self.reads_of(case))
        self.solved += solved
        self.is_certain &= is_exact
        return solved

    def _solve_linear(self, equations: list[Case], moves: dict[Key, dict]) -> bool:
        """Let each value move by Σ moves[key][u] u, and solve for the unknowns u."""
        instance = self.instance
        before = {key: instance.values[key] for key in moves}
        instance.values |= {key: Linear(before[key], moves[key]) for key in moves}
        try:
            needed = [case for case in equations if not case.is_exempt(instance)]
            solution, is_exact = _solution([gap for case in needed for gap in case.gaps(instance)])
            found = {k: before[k] + sum(c * solution.get(u, 0) for u, c in moves[k].items()) for k in moves}
        except (NotLinear, Unsuitable, ZeroDivisionError):
            found = {}
        is_solved = bool(found) and all(instance.admits(key, value) for key, value in found.items())
        instance.values |= found if is_solved else before
        if is_solved:
            self._keep(equations, is_exact)
        return is_solved

    def _find_root(self, equation: Case, key: Key) -> bool:
        """Find a root on a grid, or else enclose one between two points where the signs differ."""
        instance, before = self.instance, self.instance.values[key]

        def gap(value: Number) -> Number | None:
            instance.values[key] = value
            with suppress(Unsuitable, ZeroDivisionError):
                found, *others = equation.gaps(instance)
                if not others and not isinstance(found, float) and (found == 0 or sign(found)):
                    return found
            return None

        known = [(x, found) for x in GRID if instance.admits(key, x) and (found := gap(x)) is not None]
        roots = [(x, x) for x, found in known if found == 0]
        roots += [(a, b) for (a, left), (b, right) in pairwise(known) if sign(left) * sign(right) < 0]
        root = _enclosed_root(gap, *instance.random.choice(roots)) if roots else None
        instance.values[key] = before if root is None else root
        if root is None or not equation.truth(instance).holds:  # it must have a value all over the enclosure
            instance.values[key] = before
            return False
        return bool(self._keep([equation], is_exact=True))


def _enclosed_root(gap: Callable[[Number], Number | None], a: Fraction, b: Fraction) -> Number | None:
    """Take secant steps from a bracket, and return a root that is exact or lies between opposite signs."""
    margin = Fraction(1, 10**45)
    for _ in range(40):
        left, right = gap(a), gap(b)
        if left is None or right is None or right == 0 or abs(b - a) < margin / 10:
            break
        with suppress(Unsuitable, ZeroDivisionError):
            a, b = (
                b,
                (b - (b - a) * _as_fraction(Fraction(1) * right / (right - left))).limit_denominator(10**50),
            )
    if gap(simple := b.limit_denominator(1000)) == 0:
        return simple
    left, right = gap(b - margin), gap(b + margin)
    return between(b - margin, b + margin) if left and right and sign(left) * sign(right) < 0 else None


def _as_fraction(x: Number) -> Fraction:
    if isinstance(x, (int, Fraction)):
        return Fraction(x)
    return Fraction(int(x.middle * 2**200), 2**200)


def _solution(gaps: list[Number]) -> tuple[dict[object, Number], bool]:
    """Solve linear equations by elimination, with spare unknowns at zero. Say whether that is exact."""
    rows = [gap if isinstance(gap, Linear) else Linear(gap, {}) for gap in gaps]
    pivots: list[tuple[object, Linear]] = []
    is_exact = not any(
        isinstance(x, float) for row in rows for x in (row.constant, *row.coefficients.values())
    )
    for row in rows:
        for unknown, pivot in pivots:
            row = Linear(0, {}) + row - pivot * row.coefficients.get(unknown, 0)
            row.coefficients = {u: c for u, c in row.coefficients.items() if u != unknown}
        usable = [u for u, c in row.coefficients.items() if 0 not in signs(c) and not is_negligible(c)]
        if usable:
            pivots.append((usable[0], row * (Fraction(1) / row.coefficients[usable[0]])))
        elif not (row.constant == 0 or is_negligible(row.constant)):
            raise Unsuitable
        else:
            is_exact &= all(x == 0 for x in (row.constant, *row.coefficients.values()))
    solution: dict[object, Number] = {}
    for unknown, row in reversed(pivots):
        solution[unknown] = -row.constant - sum(
            c * solution.get(u, 0) for u, c in row.coefficients.items() if u != unknown
        )
    return solution, is_exact
