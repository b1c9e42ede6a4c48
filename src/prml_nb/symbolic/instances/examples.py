"""Turn a failed trial into a counter-example that a reader can check."""

from collections.abc import Iterator
from contextlib import suppress
from fractions import Fraction

import sympy as sp

from ..language.notation import Matrices
from ..language.parts import Unsupported, split
from ..language.records import CounterExample
from .comparing import Truth, pairs
from .enclosures import TOLERANCE, Enclosure, Number
from .in_sympy import InSympy
from .instance import Instance, Part
from .trials import Trial
from .writing_out import Key, Scope, Value, each, entries


def counter_example(trial: Trial) -> CounterExample | None:
    """Return the failure in sympy's numbers. An estimate needs sympy's exact value to agree."""
    instance = trial.solver.instance
    sides = [each(_as_sympy, side) for side in trial.sides]
    exact = None
    if not all(isinstance(x, (int, Fraction)) for side in trial.sides for x in entries(side)):
        exact = _exact_sides(instance)
    if exact and all(
        _agree(*pair) for ours, theirs in zip(sides, exact, strict=True) for pair in pairs(ours, theirs)
    ):
        sides = exact
    elif trial.truth is not Truth.FAILS:
        return None
    lhs, rhs = (
        sp.ImmutableMatrix(side) if isinstance(side, list) and len(entries(side)) > 1 else entries(side)[0]
        for side in sides
    )
    return CounterExample(dict(_named_values(trial)), lhs, rhs, trial.negative)


def _agree(estimate: sp.Expr, exact: sp.Expr) -> bool:
    gap = (exact - estimate).evalf(20)
    return bool(gap.is_number and gap.is_finite and abs(gap) <= TOLERANCE / 2 * (1 + abs(estimate)))


class _SameValues(InSympy):
    def __init__(self, instance: Instance) -> None:
        self.instance, self.definitions = instance, instance.definitions

    def value(self, family: sp.Basic, args: tuple) -> Value:
        if not all(sp.S(arg).is_Rational for arg in args):
            raise Unsupported("an arbitrary function is known at a few points only")
        return self._exactly(
            self.instance.value(family, tuple(self.instance.apply(sp.S(a), []) for a in args))
        )

    def outcomes(self, variable: sp.Basic) -> list[Value]:
        return [each(self._exactly, outcome) for outcome in self.instance.outcomes(variable)]

    @staticmethod
    def _exactly(value: Number) -> sp.Expr:
        if not isinstance(value, (int, Fraction)):
            raise Unsupported("this value is not known exactly")
        return sp.S(value)


def _exact_sides(instance: Instance) -> list[Value] | None:
    write_out = _SameValues(instance)
    with suppress(Unsupported, NotImplementedError, ValueError, TypeError):
        sides = [each(_worked_out, write_out(side, Scope())) for side in instance.claim.sides]
        if not any(x.has(sp.Integral, sp.Sum, sp.Limit) for side in sides for x in entries(side)):
            return sides
    return None


def _worked_out(value: Value) -> sp.Expr:
    return sp.S(value).replace(lambda part: isinstance(part, sp.Integral), _centred).doit()


def _centred(integral: sp.Integral) -> sp.Expr:
    """Shift each Gaussian term of an integral over the whole line to zero, or sympy takes seconds over it."""
    (z, *ends), *outer_limits = integral.limits
    if outer_limits or ends != [-sp.oo, sp.oo]:
        return integral
    centred = []
    for term in sp.Add.make_args(sp.expand(integral.function)):
        exponentials, others = sp.sift(sp.Mul.make_args(term), lambda f: isinstance(f, sp.exp), binary=True)
        exponent = sp.Add(*(factor.exp for factor in exponentials)).as_poly(z)
        if exponent is None or exponent.degree() != 2 or not sp.Mul(*others).is_polynomial(z):
            return integral
        a, b, _ = exponent.all_coeffs()
        if not (a.is_negative and b.is_real):  # only then does each term converge, about a real centre
            return integral
        centred += sp.Add.make_args(sp.expand(term.subs(z, z - b / (2 * a))))
    return sp.Add(*(sp.Integral(term, *integral.limits) for term in centred))


def _as_sympy(x: Number) -> sp.Expr:
    if isinstance(x, Enclosure):
        real, imaginary = (sp.Float(str(part), 50) for part in (x.middle.real, x.middle.imag))
        return real + sp.I * imaginary if imaginary else real
    return sp.S(x)


def _keys_that_matter(trial: Trial) -> list[Key]:
    """Return what the step read, and what the hypotheses tie to that."""
    solver = trial.solver
    groups = [
        set(solver.reads_of(case, with_fixed=True))
        for case in solver.cases_of(solver.hypotheses, trial.reads)
    ]
    counts = {(symbol, ()) for symbol in solver.instance.claim.variables}
    keys = set(trial.reads)
    while more := set().union(*(group for group in groups if group & keys - counts)) - keys:
        keys |= more
    return sorted(
        keys, key=lambda key: (key not in counts, key[0] in solver.instance.claim.of_kind("index"), str(key))
    )


def _named_values(trial: Trial) -> Iterator[tuple[sp.Basic, sp.Basic]]:
    """Yield each name and its value. The key Tuple(x) has the equally likely values of a random x."""
    instance = trial.solver.instance
    said = [
        instance.claim.whole,
        *(d.meaning for d in instance.definitions.values()),
        *(h.lhs for h in trial.solver.hypotheses),
    ]
    matrices = {split(matrix)[0]: matrix for matrix in sp.Tuple(*said).atoms(sp.MatrixSymbol)}
    for key in _keys_that_matter(trial):
        family, args = key
        value, args = _as_sympy(instance.values[key]), tuple(map(_as_sympy, args))
        if isinstance(family, Part):
            yield _named_part(family, args, value, instance)
        elif isinstance(family, Matrices) or (family in matrices and len(args) == 2):
            name = family[args[:-2]] if args[:-2] else matrices[family]
            yield name, sp.ImmutableMatrix(each(_as_sympy, instance(name, Scope())))
        elif isinstance(family, sp.IndexedBase):
            yield family[args], value
        else:
            yield family(*args) if args else family, value


def _named_part(part: Part, args: tuple, value: sp.Expr, instance: Instance) -> tuple[sp.Basic, sp.Basic]:
    if part.kind == "outcome":
        outcomes = [each(_as_sympy, outcome) for outcome in instance.outcomes(part.family)]
        return sp.Tuple(part.family), sp.Tuple(
            *(sp.ImmutableMatrix(x) if isinstance(x, list) else x for x in outcomes)
        )
    if part.kind == "slope":
        places = "" if len(args) == 1 else "_{" + "".join(str(position + 1) for position in part.which) + "}"
        return sp.Function(part.family.name + "'" * len(part.which) + places)(*args), value
    terms = {
        p.which: c for (p, _), c in instance.values.items() if isinstance(p, Part) and p.family == part.family
    }
    letters = sp.symbols(f"u1:{2 + max(position for position, _ in terms)}")
    letters = (sp.Symbol("u"),) if len(letters) == 1 else letters
    return part.family(*letters), sum(
        _as_sympy(c) * letters[position] ** degree for (position, degree), c in terms.items()
    )
