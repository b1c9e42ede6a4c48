"""Translate a step into terms: rename bound indices, substitute definitions and carry out derivatives."""

from functools import cache

import sympy as sp
from sympy.matrices.expressions.matexpr import MatrixElement

from ..language.claims import Claim
from ..language.notation import Expectation, Group, Indicator, Renamed, shape
from ..language.parts import NAMED, REPEATED, Unsupported, declared, last_derivative, split
from ..language.records import Definition, Variable
from ..language.relations import REAL, RELATIONS
from .calculus import at_rest, differentiate, limit
from .context import Context
from .entries import Entries, Position, Scope
from .terms import Averaged, Distribution, Integrated, Multiplied, Nudge, Range, Summed, Whether, arbitrary

KINDS = {sp.Sum: Summed, sp.Product: Multiplied, sp.Integral: Integrated}


class Translator(Entries):
    """Calling it gives the term for a number, or for the entry ``at`` of a matrix."""

    def __init__(self, claim: Claim, definitions: dict[sp.Basic, Definition], context: Context) -> None:
        self.claim, self.definitions, self.context = claim, definitions, context
        self._symbols: dict[sp.Basic, sp.Symbol] = {}
        self._terms: dict[tuple, tuple] = {}
        self._reach = cache(claim.reach)

    def __call__(self, expr: sp.Basic, scope: Scope, at: Position = ()) -> sp.Expr:
        if expr.is_Number:
            return expr
        # The same expression gives the same term, with the same bound variables, so that it can cancel.
        seen = frozenset((family, scope[family]) for family in self._reach(expr) if family in scope)
        return self.context.remembered(
            self._terms, (expr, seen, at, self.marks_forms), lambda _: self._translate(expr, scope, at)
        )

    def _translate(self, expr: sp.Basic, scope: Scope, at: Position) -> sp.Expr:
        if not shape(expr):
            at = ()
        elif not at:
            if shape(expr) != (1, 1):
                raise Unsupported("a matrix stands where a number is needed")
            at = sp.S.One, sp.S.One
        if isinstance(expr, (*NAMED, sp.Idx)):
            family, args = split(expr)
            return self._read(family, tuple(self(arg, scope) for arg in args), at, scope)
        if isinstance(expr, (sp.MatrixExpr, sp.MatrixBase)):
            return self.entry(expr, scope, at)
        if isinstance(expr, (MatrixElement, sp.Trace, sp.Determinant)):
            return self.number_from_matrix(expr, scope)
        if isinstance(expr, Group):
            return sp.Add(*(self(arg, scope) for arg in expr.args))
        if isinstance(expr, Indicator):
            return self._whether(expr.args[0], scope)
        if isinstance(expr, REPEATED):
            return self._repeated(KINDS[type(expr)], expr.function, expr.limits, scope, at)
        if isinstance(expr, Expectation):
            over, point, inner = self._random(expr.args[1], scope)
            return over.bind(self(expr.args[0], inner, at), point)
        if isinstance(expr, sp.Derivative):
            return self._derivative(expr, scope, at)
        if isinstance(expr, (sp.Subs, Renamed)):
            return self(expr.args[0], self._substituted(expr, scope), at)
        if isinstance(expr, sp.Limit):
            body, x, point, direction = expr.args
            z = sp.Dummy("z", real=True)
            return limit(self(body, scope | {x: z}, at), z, self(point, scope), direction, self.context)
        if hasattr(expr, "bound_symbols") or isinstance(expr, sp.Order):
            raise Unsupported(f"there is no rule for {type(expr).__name__}")
        return expr.func(*(self(arg, scope, at) for arg in expr.args)) if expr.args else expr

    def quantify(self, every: tuple[Variable, ...], scope: Scope) -> tuple[list[sp.Symbol], Scope]:
        """Return a new symbol for each variable that means "for all", and the scope that binds them."""
        symbols = []
        for variable in every:
            if variable.kind == "random":
                _, symbol, scope = self._random(variable.symbol, scope)
            else:
                symbol = self._like(variable, scope)
                scope = scope | {variable.symbol: symbol}
            symbols.append(symbol)
        return symbols, scope

    def _like(self, variable: Variable, scope: Scope) -> sp.Symbol:
        """Return a new symbol that takes the values of a variable."""
        if variable.limits:
            kind = Summed if variable.kind == "index" else Integrated
            return self.context.fresh(Range(kind, *(self(end, scope) for end in variable.limits)))
        facts = {**declared(variable.symbol), **({} if variable.kind == "real" else {"integer": True})}
        if variable.kind != "size":
            return self.context.new(variable.symbol.name, **facts)
        size = self.context.new(
            variable.symbol.name, **facts | {"positive" if variable.lower else "nonnegative": True}
        )
        self.context.ranges[size] = Range(Summed, variable.lower, sp.oo)
        return size

    def _read(self, family: sp.Basic, args: tuple[sp.Expr, ...], at: Position, scope: Scope) -> sp.Expr:
        """Return a symbol, an element of an array, a value of a function or an entry of a named matrix."""
        if family in scope:
            return scope[family](args, at, scope) if args or at else scope[family]
        return self._usual_meaning(family, args, at, scope)

    def _usual_meaning(
        self, family: sp.Basic, args: tuple[sp.Expr, ...], at: Position, scope: Scope
    ) -> sp.Expr:
        if definition := self.definitions.get(family):
            count, inner = len(definition.every), dict(scope)
            args, at = (*args, *at)[:count], (*args, *at)[count:]  # a matrix and its array are one
            for parameter, arg in zip(definition.every, args, strict=True):
                if not self.context.covers(self._like(parameter, inner), at_rest(arg)):
                    raise Unsupported(f"{definition.name} may be used outside the range of its definition")
                inner[parameter.symbol] = arg
            return self(definition.meaning, inner, at)
        if args or at:
            return arbitrary(family)(*args, *at)
        if family not in self._symbols:
            symbol = self._like(self.claim.variables.get(family, Variable(family, "real")), {})
            self._symbols[family] = self._freed(symbol, family.name)
        return self._symbols[family]

    def _freed(self, symbol: sp.Symbol, name: str) -> sp.Symbol:
        """A free index keeps its name, so that the normal form can tell it from other indices."""
        free = self.context.new(name, **symbol.assumptions0)
        if symbol in self.context.ranges:
            self.context.ranges[free] = self.context.ranges[symbol]
        return free

    def meaning_of(self, matrix: sp.Basic, scope: Scope) -> sp.Basic | None:
        definition = self.definitions.get(family := split(matrix)[0])
        return (
            definition.meaning
            if definition and definition.name == matrix and not definition.every and family not in scope
            else None
        )

    def _whether(self, condition: sp.Basic, scope: Scope) -> sp.Expr:
        if isinstance(condition, sp.And):
            return sp.Mul(*(self._whether(part, scope) for part in condition.args))
        if isinstance(condition, sp.Or):
            return 1 - sp.Mul(*(1 - self._whether(part, scope) for part in condition.args))
        if not isinstance(condition, sp.Rel):
            raise Unsupported("the condition of an indicator must be a comparison")
        gap, signs = self(condition.lhs, scope) - self(condition.rhs, scope), RELATIONS[condition.rel_op]
        if not self.context.sign(at_rest(gap)) <= REAL:
            raise Unsupported("an indicator compares numbers that may not be real")
        return Whether(gap, signs & REAL)

    def _repeated(self, kind: type, body: sp.Expr, limits: tuple, scope: Scope, at: Position) -> sp.Expr:
        if not limits:
            return self(body, scope, at)
        variable, *ends = limits[-1]
        if not ends and kind is Integrated:  # as in PRML, an integral without limits is over the whole line
            ends = [-sp.oo, sp.oo]
        if len(ends) != 2 or not isinstance(variable, (sp.Symbol, sp.Idx)):
            raise Unsupported(f"{variable} must be a symbol with two limits")
        over = Range(kind, *(self(end, scope) for end in ends))
        bound = self.context.fresh(over)
        return over.bind(self._repeated(kind, body, limits[:-1], scope | {variable: bound}, at), bound)

    def _random(self, x: sp.Basic, scope: Scope) -> tuple[Range, sp.Symbol, Scope]:
        """The entries of a random vector are functions of one random outcome."""
        label = Distribution(sp.srepr(x), **declared(split(x)[0]))
        over = Range(Averaged, label, label)
        point = self.context.fresh(over)
        value = (lambda args, at, _: arbitrary(label)(*args, *at, point)) if shape(x) else point
        return over, point, scope | {split(x)[0]: value}

    def _substituted(self, expr: sp.Subs | Renamed, scope: Scope) -> Scope:
        if isinstance(expr, Renamed):
            _, old, new = expr.args
            if not isinstance(old, sp.Symbol):
                return scope | {old: lambda args, at, _: self._read(new, args, at, scope)}
            return scope | {old: self(new, scope)}
        inner = scope
        for variable, point in zip(expr.variables, expr.point, strict=True):
            if not isinstance(variable, (*NAMED, sp.Idx)) or shape(variable):
                raise Unsupported(f"only a name can be substituted for, not {variable}")
            if split(variable)[1]:
                inner = self._moved(variable, (), self(point, scope) - self(variable, scope), inner)
            else:
                inner = inner | {variable: self(point, scope)}
        return inner

    def _derivative(self, expr: sp.Derivative, scope: Scope, at: Position) -> sp.Expr:
        """Nudge the variable by h wherever it occurs, so a[k] becomes a[k] + h δ_kj, and take d/dh at 0."""
        function, variable = last_derivative(expr)
        function_at: Position = at
        variable_at: Position = ()
        if isinstance(variable, MatrixElement):
            variable, variable_at = variable.parent, tuple(self(i, scope) + 1 for i in variable.args[1:])
        elif shape(variable) and shape(function) in ((), (1, 1)):
            function_at, variable_at = (), at
        elif shape(variable):
            function_at, variable_at = (at[0], sp.S.One), (at[1], sp.S.One)
        if not isinstance(variable, NAMED) or variable in self.claim.variables:
            raise Unsupported(f"cannot differentiate with respect to {variable}")
        h = self.context.new("h", Nudge, real=True)
        nudged = self(function, self._moved(variable, variable_at, h, scope), function_at)
        return differentiate(nudged, h, self.context).xreplace({h: sp.S.Zero})

    def _moved(self, variable: sp.Expr, entry: Position, amount: sp.Expr, scope: Scope) -> Scope:
        """Return the scope in which one symbol, element or entry is larger by some amount."""
        family, args = split(variable)
        if not args and not entry:
            return scope | {family: self(variable, scope) + amount}
        target = (*(self(arg, scope) for arg in args), *entry)
        unmoved = scope.get(family) or (lambda args, at, where: self._usual_meaning(family, args, at, where))

        def moved(args: tuple[sp.Expr, ...], at: Position, where: Scope) -> sp.Expr:
            if len(args) + len(at) != len(target):
                raise Unsupported(f"{family} is used with different numbers of arguments")
            return unmoved(args, at, where) + amount * sp.Mul(*map(_coincide, (*args, *at), target))

        return scope | {family: moved}


def _coincide(a: sp.Expr, b: sp.Expr) -> sp.Expr:
    if a != b and not (a.is_integer and b.is_integer):
        raise Unsupported("a derivative with respect to f(x) needs f to be evaluated at x alone")
    return sp.KroneckerDelta(a, b)
