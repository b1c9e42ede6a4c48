"""The normal form of an expression without sums: multiplied out, with powers, exp and ln taken apart.

Every rule here is an identity wherever its left side is defined. Those that need a positive or real
argument ask ``sign`` first.
"""

from functools import reduce

import sympy as sp

from .claims import Statement
from .knowledge import Bound, Fact, matches
from .notation import Unsupported
from .polynomials import factorise, in_order, multiply_out
from .signs import NEGATIVE, NONNEGATIVE, POSITIVE, REAL, Signs, from_shape, plus, times
from .terms import Binder, Unknown
from .unfold import Unfolder

REWRITTEN = {
    **dict.fromkeys([sp.sinh, sp.cosh, sp.tanh, sp.sin, sp.cos, sp.tan], sp.exp),
    **dict.fromkeys([sp.asinh, sp.atanh], sp.log),
    **dict.fromkeys([sp.factorial, sp.binomial, sp.beta], sp.gamma),
    sp.erfc: sp.erf,
}


class Algebra:
    def __init__(self, unfold: Unfolder) -> None:
        self.unfold, self.indices, self.used = unfold, unfold.indices, unfold.used
        self.equations: list[Fact] = []
        self.inequalities: list[Fact] = []
        self.choices: list[Fact] = []
        self._in_use: list[Fact] = []
        self.forget()

    def forget(self) -> None:
        """Drop remembered results, which a new fact may outdate."""
        self._normal: dict[tuple, sp.Expr] = {}
        self._signs: dict[sp.Expr, Signs] = {}

    def normal(self, expr: sp.Expr) -> sp.Expr:
        key = expr, tuple(map(id, self._in_use))
        if key not in self._normal:
            result = self._normalise(expr)
            if result in (sp.nan, sp.zoo, sp.oo, -sp.oo):
                raise Unsupported("a part of it is undefined or infinite, as 0 ln 0 and 1/0 are")
            self._normal[key] = result
        return self._normal[key]

    def _normalise(self, expr: sp.Expr) -> sp.Expr:
        if isinstance(expr, Binder):
            return self.binder(expr)
        if not expr.args:
            return self.rewrite(expr) if expr.is_Symbol else expr
        if type(expr) in REWRITTEN:
            letters = {sp.Dummy(): arg for arg in expr.args}
            return self.normal(expr.func(*letters).rewrite(REWRITTEN[type(expr)]).xreplace(letters))
        args = [self.normal(arg) for arg in expr.args]
        if expr.is_Add:
            return sp.Add(*args)
        if expr.is_Mul:
            return multiply_out(*args)
        if expr.is_Pow:
            return self.power(*args)
        if isinstance(expr, sp.exp):
            return self.exp(*args)
        if isinstance(expr, sp.log):
            return self.log(*args)
        if isinstance(expr, sp.Abs) and (signs := self.sign(args[0]) - {0}) in (POSITIVE, NEGATIVE):
            return args[0] if signs == POSITIVE else -args[0]
        if isinstance(expr, sp.KroneckerDelta) and 0 not in self.sign(args[0] - args[1]):
            return sp.S.Zero
        value = expr.func(*(self.cancel(arg) for arg in args))
        if isinstance(value, sp.gamma) and self.sign(value.args[0] - 1) != NONNEGATIVE:  # Γ(x + 1) = x Γ(x)
            value = value._eval_expand_func()
        return self.rewrite(value) if value.func == expr.func else self.normal(value)

    def binder(self, expr: Binder) -> sp.Expr:
        raise NotImplementedError

    def factors(self, expr: sp.Expr) -> list[tuple[sp.Expr, sp.Expr]]:
        """Factorise, turning each bracket that is known to be negative the other way round."""
        pairs: list[tuple[sp.Expr, sp.Expr]] = []
        negative = False
        for base, exponent in factorise(expr):
            if exponent.is_Integer and self.sign(base) - {0} == NEGATIVE:
                base, negative = -base, negative ^ bool(exponent.is_odd)
            pairs.append((base, exponent))
        return pairs + [(sp.S.NegativeOne, sp.S.One)] * negative

    def cancel(self, expr: sp.Basic) -> sp.Basic:
        """Put the argument of a function in lowest terms."""
        if not expr.is_Add or not any(p.base.is_Add for p in expr.atoms(sp.Pow)):
            return expr
        return multiply_out(sp.Mul(*(base**exponent for base, exponent in self.factors(expr))))

    def _positive_part(self, expr: sp.Expr, allowed: Signs) -> tuple[list[tuple[sp.Expr, sp.Expr]], sp.Expr]:
        """Split expr into the factors whose base has an allowed sign, and the product of the others."""
        pairs = self.factors(expr)
        good = [(b, e) for b, e in pairs if self.sign(b) <= allowed and self.sign(e) <= REAL]
        return good, multiply_out(sp.Mul(*(b**e for b, e in pairs if (b, e) not in good)))

    def power(self, base: sp.Expr, exponent: sp.Expr) -> sp.Expr:
        if exponent.is_Integer:
            if exponent > 0:
                return multiply_out(base**exponent)
            return multiply_out(sp.Mul(*(b ** (e * exponent) for b, e in self.factors(base))))
        if exponent.is_Rational:
            good, rest = self._positive_part(base, NONNEGATIVE)
            return multiply_out(sp.Mul(*(b ** (e * exponent) for b, e in good), rest**exponent))
        good, rest = self._positive_part(base, POSITIVE)
        logarithm = sp.Add(*(multiply_out(e, self.log(b)) for b, e in good))
        others = [rest**term for term in sp.Add.make_args(exponent)]
        return multiply_out(self.exp(multiply_out(exponent, logarithm)), *others)

    def exp(self, argument: sp.Expr) -> sp.Expr:
        factors = []
        for term in sp.Add.make_args(self.cancel(argument)):
            ratio, rest = term.as_coeff_Mul(rational=True)
            factors.append(
                self.power(rest.args[0], ratio) if isinstance(rest, sp.log) else self.rewrite(sp.exp(term))
            )
        return multiply_out(*factors)

    def log(self, argument: sp.Expr) -> sp.Expr:
        good, rest = self._positive_part(argument, POSITIVE)
        terms = [sp.log(rest)]
        for base, exponent in good:
            if base.is_Rational:
                logarithm = sp.Add(*(n * sp.log(p) for p, n in sp.factorrat(base, limit=10**5).items()))
            elif isinstance(base, sp.exp):
                logarithm = base.exp
            else:
                logarithm = self.rewrite(sp.log(base))
            terms.append(multiply_out(exponent, logarithm))
        return sp.Add(*terms)

    def rewrite(self, atom: sp.Expr) -> sp.Expr:
        """Replace a sum or a function value by what a hypothesis says that it equals."""
        rules = [
            rule for rule in self.equations if rule.subject.func == atom.func and rule not in self._in_use
        ]
        for rule, chosen in matches(rules, atom, self.unfold):
            if rule.subject.xreplace(chosen) == atom:
                self.used.add(rule.source)
                self._in_use.append(rule)  # a rule is not applied to its own result
                try:
                    return self.normal(sp.S(rule.content).xreplace(chosen))
                finally:
                    self._in_use.pop()
        return atom

    def values(self, atom: sp.Expr) -> tuple[sp.Expr, ...]:
        """Return the values of a quantity that can take only a few, such as a label, and else nothing."""
        if isinstance(atom, sp.KroneckerDelta):
            return sp.S.Zero, sp.S.One
        for fact, chosen in matches(self.choices, atom, self.unfold):
            if fact.subject.xreplace(chosen) == atom:
                self.used.add(fact.source)
                return tuple(sorted(fact.content))
        return ()

    def discrete_parts(self, expr: sp.Expr) -> list[sp.Expr]:
        """Return the labels and Kronecker deltas in expr that no inner sum binds."""
        kinds = {fact.subject.func for fact in self.choices}
        atoms = [a for a in expr.atoms(Unknown, sp.Symbol) if a.func in kinds] if kinds else []
        found = [*sorted(atoms, key=in_order), *sorted(expr.atoms(sp.KroneckerDelta), key=in_order)]
        return [atom for atom in found if not atom.has(Bound) and self.values(atom)]

    def sign(self, expr: sp.Expr) -> Signs:
        """Return the signs that expr can take, from its shape and from the hypotheses."""
        if expr not in self._signs:
            self._signs[expr] = from_shape(expr, self.sign, self.indices)
            if len(self._signs[expr]) > 1 and not expr.is_Mul:
                self._signs[expr] &= self._sign_from_facts(expr, self._signs[expr])
        return self._signs[expr]

    def _sign_from_facts(self, expr: sp.Expr, signs: Signs) -> Signs:
        """Write expr as a multiple of something whose sign is known, plus a remainder with a visible sign."""
        if not self.inequalities and not expr.has(sp.erf, sp.Abs):
            return signs
        expr = self.normal(expr)
        known: list[tuple[Statement | None, sp.Expr, Signs]] = [
            (fact.source, fact.subject.xreplace(chosen), fact.content)
            for fact, chosen in matches(self.inequalities, expr, self.unfold)
        ]
        for f in (f for f in expr.atoms(sp.erf, sp.Abs) if self.sign(f.args[0]) <= REAL):
            for s in (1, -1):  # -1 < erf u < 1 and -|u| <= u <= |u|
                is_erf = isinstance(f, sp.erf)
                known.append(
                    (None, 1 + s * f, POSITIVE) if is_erf else (None, f + s * f.args[0], NONNEGATIVE)
                )
        if expr.is_Add and len(pairs := factorise(expr)) > 1:
            signs &= reduce(times, (self.sign(base**exponent) for base, exponent in pairs))
        coefficients = expr.as_coefficients_dict()
        for source, subject, subject_signs in known:
            for term, coefficient in subject.as_coefficients_dict().items():
                if term != 1 and term in coefficients:
                    ratio = coefficients[term] / coefficient
                    remainder = from_shape(expr - ratio * subject, self.sign, self.indices)
                    found = plus(times(self.sign(ratio), subject_signs), remainder)
                    if not signs <= found:
                        signs &= found
                        self.used.update([source] if source else [])
        return signs
