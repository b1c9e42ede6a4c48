"""The normal form of sums, products, integrals and expectations.

A sum is split into terms, constants move out, deltas are contracted, nested sums are put in one standard
order and the bound indices get standard names. Two sums that differ only in these ways become identical.
"""

from collections.abc import Callable

import sympy as sp

from .algebra import Algebra
from .knowledge import Bound, size, standard_name
from .notation import Unsupported
from .polynomials import in_order, multiply_out
from .signs import NONNEGATIVE, POSITIVE
from .terms import Averaged, Binder, Integrated, Measure, Multiplied, Summed, Unknown

Open = dict[sp.Symbol, Measure]  # variables whose sums have been opened and are still to be taken
MOST_TERMS = 200  # a range of fixed length up to this is written out


class Sums(Algebra):
    def binder(self, expr: Binder) -> sp.Expr:
        kind, lower, upper = expr.measure
        if kind is not Averaged:
            lower, upper = (end if end.is_infinite else self.normal(end) for end in (lower, upper))
        if issubclass(kind, Integrated):
            return self._over(expr.at, (kind, lower, upper))
        if not (lower.is_integer and upper.is_integer and self.sign(upper - lower + 1) <= NONNEGATIVE):
            raise Unsupported("the limits of a sum or product must be whole numbers, visibly in order")
        if (upper - lower).is_Integer and upper - lower < MOST_TERMS:
            return self._terms(kind, expr.at, lower - 1, upper)
        if lower == 1 and not upper.is_Add:
            return self._over(expr.at, (kind, lower, upper))
        return self._from_range(expr.at, (kind, lower, upper))

    def _from_range(self, body: Callable[[sp.Expr], sp.Expr], measure: Measure) -> sp.Expr:
        """Take any range as a difference of ranges from 1, once its own deltas and hypotheses have acted."""
        kind, lower, upper = measure
        index = self.indices.fresh(measure)
        inside, done = self.normal(body(index)), sp.S.Zero
        for term in sp.Add.make_args(inside) if kind is Summed else ():
            if (contracted := self._contract(term, {index: measure})) is not None:
                inside, done = inside - term, done + contracted
        whole, start = (
            self._from_one(kind, lambda i: inside.xreplace({index: i}), end) for end in (upper, lower - 1)
        )
        return (
            done + whole - start
            if kind is Summed
            else multiply_out(whole, self.power(start, sp.S.NegativeOne))
        )

    def _from_one(self, kind: type[Binder], body: Callable[[sp.Expr], sp.Expr], upper: sp.Expr) -> sp.Expr:
        """Take the range 1, ..., N + c as the range 1, ..., N with its last few terms added or removed."""
        extra, main = upper.as_coeff_Add()
        if abs(extra) > MOST_TERMS:
            main = upper
        if not self.sign(main) <= NONNEGATIVE:
            raise Unsupported("the limits of a sum or product must be visibly positive")
        ends = self._terms(kind, body, main, upper)
        if main == 0:
            return ends
        bulk = self._over(body, (kind, sp.S.One, main))
        return bulk + ends if kind is Summed else multiply_out(bulk, ends)

    def _terms(
        self, kind: type[Binder], body: Callable[[sp.Expr], sp.Expr], after: sp.Expr, last: sp.Expr
    ) -> sp.Expr:
        """Write out the range after + 1, ..., last. If it runs backwards, its terms are taken away."""
        count = int(last - after)
        terms = [self.normal(body((after if count > 0 else last) + i + 1)) for i in range(abs(count))]
        if kind is Summed:
            return sp.Add(*terms) * sp.sign(count)
        return self.normal(sp.Mul(*terms) ** sp.sign(count))

    def _over(self, body: Callable[[sp.Expr], sp.Expr], measure: Measure) -> sp.Expr:
        variable = self.indices.fresh(measure)
        inside = self.normal(body(variable))
        if measure[0] is Multiplied:
            return self._product(inside, variable, measure)
        return self.total(inside, {variable: measure})

    def _product(self, body: sp.Expr, index: sp.Symbol, measure: Measure) -> sp.Expr:
        parts = []
        for base, exponent in self.factors(body):
            if self.sign(base) == POSITIVE and self.sign(base**exponent) == POSITIVE:
                logarithm = multiply_out(exponent, self.log(base))
                parts.append(self.exp(self.total(logarithm, {index: (Summed, *measure[1:])})))
            elif not (base**exponent).has(index):
                parts.append(self.power(base**exponent, measure[2]))
            elif exponent.is_Integer:
                parts.append(self.power(self._atom(base, index, measure), exponent))
            else:
                parts.append(self._atom(base**exponent, index, measure))
        return multiply_out(*parts)

    def total(self, body: sp.Expr, variables: Open) -> sp.Expr:
        """Sum or integrate a normal form over the open variables."""
        if not variables:
            return body
        results = []
        for term in sp.Add.make_args(self._linear_in_labels(body, variables)):
            constant, varying = term.as_independent(*variables, as_Add=False)
            if constant != 0:
                results.append(multiply_out(constant, self._close(*self.flatten(varying, variables))))
        return sp.Add(*results)

    def _linear_in_labels(self, body: sp.Expr, variables: Open) -> sp.Expr:
        """Replace a function of a quantity with few values by the polynomial that agrees with it."""
        for atom in self.discrete_parts(body):
            values = self.values(atom)
            allowed = {atom**power for power in range(len(values))}
            factors = {f for term in sp.Add.make_args(body) for f in sp.Mul.make_args(term)}
            if atom.has(*variables) and any(f.has(atom) for f in factors - allowed):
                picks = [[(atom - u) / (v - u) for u in values if u != v] for v in values]  # Lagrange
                cases = [self.normal(body.xreplace({atom: v})) for v in values]
                body = sp.Add(*(multiply_out(case, *pick) for case, pick in zip(cases, picks, strict=True)))
        return body

    def flatten(self, term: sp.Expr, variables: Open, in_integral: bool = False) -> tuple[sp.Expr, Open]:
        """Open the sums among a term's factors. Two integrals never change places: that needs Fubini."""
        in_integral |= any(issubclass(measure[0], Integrated) for measure in variables.values())
        factors, opened = [], dict(variables)
        for factor in sp.Mul.make_args(term):
            base, power = factor.as_base_exp()
            movable = isinstance(base, Summed) or (isinstance(base, Integrated) and not in_integral)
            if not (movable and power.is_Integer and power > 0) or sp.Tuple(*base.args[2:]).has(*variables):
                factors.append(factor)
                continue
            for _ in range(power):
                inner = self.indices.fresh(base.measure)
                body, opened = self.flatten(base.at(inner), opened | {inner: base.measure}, in_integral)
                factors.append(body)
        return sp.Mul(*factors), opened

    def _contract(self, term: sp.Expr, variables: Open) -> sp.Expr | None:
        """If the term has a delta that picks one value of an open index, sum it that way."""
        for delta in (f for f in sp.Mul.make_args(term) if isinstance(f, sp.KroneckerDelta)):
            for index, other in (delta.args, delta.args[::-1]):
                kind, *ends = variables.get(index, (None,))
                if kind is Summed and not other.has(index) and self.indices.within(other, *ends):
                    rest = {v: measure for v, measure in variables.items() if v != index}
                    return self.total(self.normal(term.xreplace({index: other})), rest)
        return None

    def _close(self, term: sp.Expr, variables: Open) -> sp.Expr:
        """Sum one term over its open variables, in the order that gives the shortest result."""
        if (contracted := self._contract(term, variables)) is not None:
            return contracted
        orders = [self._nest(term, variables, outer) for outer in variables]
        if len(orders) == 1:
            return orders[0]
        # Ties are broken without looking at the names of outer indices, which differ from sum to sum.
        nameless = dict.fromkeys(term.free_symbols & self.indices.ranges.keys(), Bound("outer"))
        return min(orders, key=lambda e: (size(e), in_order(e.xreplace(nameless)), in_order(e)))

    def _nest(self, term: sp.Expr, variables: Open, outer: sp.Symbol) -> sp.Expr:
        inner = self.total(multiply_out(term), {v: m for v, m in variables.items() if v != outer})
        results = []
        for part in sp.Add.make_args(inner):
            constant, varying = part.as_independent(outer, as_Add=False)
            if varying.has(sp.KroneckerDelta) and len(variables) > 1 and not term.has(sp.KroneckerDelta):
                results.append(self.total(part, {outer: variables[outer]}))  # a hypothesis brought in a delta
            else:
                results.append(multiply_out(constant, self._atom(varying, outer, variables[outer])))
        return sp.Add(*results)

    def _atom(self, body: sp.Expr, variable: sp.Symbol, measure: Measure) -> sp.Expr:
        kind, _, upper = measure
        if body == 1 and self.mass(measure).is_finite is not False:
            return self.mass(measure)
        if kind is Multiplied and isinstance(body, Multiplied) and not sp.Tuple(*body.args[2:]).has(variable):
            inner = self.indices.fresh(body.measure)
            swapped = standard_name(standard_name(body.at(inner), variable, measure), inner, body.measure)
            return self.rewrite(min(swapped, standard_name(body, variable, measure), key=in_order))
        if kind is Summed:
            if body.as_base_exp()[0] == variable and body.is_polynomial(variable):
                return self.normal(sp.summation(body, (variable, 1, n := sp.Dummy())).xreplace({n: upper}))
            shifts = {a - variable for u in body.atoms(Unknown) for a in u.args if a.has(variable)}
            if (
                shifts and all(s.is_Integer for s in shifts) and (shift := min(shifts))
            ):  # a[n + 1] becomes a[n]
                return self.binder(
                    Summed(body.xreplace({variable: variable - shift}), variable, 1 + shift, upper + shift)
                )
        return self.rewrite(standard_name(body, variable, measure))

    def mass(self, measure: Measure) -> sp.Expr:
        """Return the sum, integral or average of the constant 1."""
        kind, lower, upper = measure
        return sp.S.One if kind is Averaged else upper - lower + (0 if kind is Integrated else 1)
