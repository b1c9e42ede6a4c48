"""A step and its hypotheses, with the scope of each settled once for both routes of the checker."""

from collections.abc import Iterable, Iterator
from dataclasses import replace
from functools import cached_property

import sympy as sp
from sympy.core.function import AppliedUndef

from .hypotheses import read, statements
from .notation import Expectation, Group, Renamed, common_shape, shape
from .parts import NAMED, bound_by, declared, declared_relation, families, free_parts, primed, split
from .records import Definition, Dependence, Grounds, Hypothesis, Lemma, Variable, reach
from .relations import APPROXIMATELY, RELATIONS, UP_TO_A_CONSTANT
from .values import exact, refuse_misuse, refuse_namesakes
from .variables import whole_variables


class Claim:
    """``lhs relation rhs`` under hypotheses.

    Attributes
    ----------
    typed
        The two sides and their relation, as the author gave them.
    lhs, relation, rhs
        What is checked. It differs from ``typed`` only for a relation that holds up to a constant.
    definitions
        What is substituted before anything is differentiated, by family.
    hypotheses
        What is applied afterwards: the author's hypotheses, earlier results, and the signs of defined names.
    inherited
        The grounds of the earlier results that are cited.
    """

    def __init__(self, lhs: object, relation: str, rhs: object, given: object = (), wrt: object = ()) -> None:
        self.typed = _side(lhs), _relation(relation), _side(rhs)
        self.wrt = tuple(map(exact, wrt if isinstance(wrt, (list, tuple)) else [wrt]))
        self._varied = [split(variable)[0] for variable in self.wrt]
        self.lhs, self.relation, self.rhs = self._as_checked()
        self.shape = common_shape(self.lhs, self.rhs)
        self.given = list(dict.fromkeys(statements(given)))
        self.inherited = Grounds.of_all([Grounds(), *(s.grounds for s in self.given if isinstance(s, Lemma))])

        said = [h for source in self.given for h in read(source)]
        self.sides = sp.Tuple(self.lhs, self.rhs)
        self.whole = sp.Tuple(self.sides, *(sp.Tuple(h.lhs, h.rhs, *h.unless_equal) for h in said))
        refuse_misuse(self.whole)
        refuse_namesakes(self.whole, self.sides)
        self.variables = whole_variables(self.whole)
        for variable in self.inherited.variables:
            self._inherit_variable(variable)

        self.singling_out = [h for h in said if self._singles_out_an_index(h)]
        self.definitions: dict[sp.Basic, Definition] = {}
        self.hypotheses: list[Hypothesis] = []
        self._sort(said)
        self.hypotheses += [h for definition in self.definitions.values() for h in _declared_sign(definition)]
        self.hypotheses += [copy for h in self.hypotheses if (copy := self._at_other_values(h))]
        self._refuse_wrong_arguments()
        self.as_grounds()  # refuses a name that has another meaning in an earlier result

    def as_grounds(self) -> Grounds:
        """Return all that the step was given, whether or not a proof needs it."""
        own = Grounds(
            hypotheses=tuple(
                h for h in self.hypotheses if h.source and h.source.status in ("given", "assumed")
            ),
            definitions=tuple(d for d in self.definitions.values() if not isinstance(d.source, Lemma)),
            variables=tuple(
                self.variables[symbol] for symbol in sp.ordered(families(self.sides) & self.variables.keys())
            ),
            dependences=tuple(self.dependences(self.sides)),
        )
        return Grounds.of_all([self.inherited, own])

    def reach(self, *expressions: sp.Basic) -> set[sp.Basic]:
        """Return the families that the expressions mention, directly or through definitions."""
        return reach(families(*expressions), self.definitions.values())

    def of_kind(self, kind: str) -> set[sp.Basic]:
        return {symbol for symbol, variable in self.variables.items() if variable.kind == kind}

    def moving_definitions(self) -> set[sp.Basic]:
        """Return the defined names whose meanings vary under a derivative, an integral or a "for all"."""
        definitions = self.definitions.values()
        moved = {family for _, family in self._operators(self.whole, definitions)}
        general: list[Definition | Hypothesis] = [*definitions, *self.hypotheses]
        moved |= {split(v.symbol)[0] for item in general for v in item.every if v.kind != "index"}
        return {d.family for d in definitions if moved & reach(d.free, definitions)}

    def dependences(self, *expressions: sp.Basic) -> Iterator[Dependence]:
        """Yield what each name was taken to mean, wherever a variable is differentiated or bound over it."""
        for operator, moved in self._operators(expressions, self.definitions.values()):
            for family in self.reach(operator.args[0]) - {moved} - self.variables.keys():
                definition = self.definitions.get(family)
                yield Dependence(family, moved, definition)
                if definition and isinstance(definition.source, Lemma):
                    held = _held_fixed_by(definition.source) - self.definitions.keys()
                    yield from (Dependence(name, moved, None) for name in held)

    # ---- Relations that hold up to a constant compare two values of the variables.

    def _as_checked(self) -> tuple[sp.Expr, str, sp.Expr]:
        lhs, relation, rhs = self.typed
        if relation not in UP_TO_A_CONSTANT:
            if self.wrt:
                raise ValueError('wrt goes with the relations "propto" and "+const"')
            return self.typed
        if common_shape(lhs, rhs) not in ((), (1, 1)):
            if relation == "+const" or self.wrt or common_shape(lhs, rhs)[1] != 1:
                raise ValueError('between vectors, "propto" means parallel and takes no wrt')
            return Group(lhs) * Group(rhs).T, "==", Group(rhs) * Group(lhs).T
        if not self.wrt or any(isinstance(family, sp.FunctionClass) for family in self._varied):
            raise ValueError(f'"{relation}" needs wrt=, the variables on which the constant does not depend')
        constant = Group(lhs) / Group(rhs) if relation == "propto" else Group(lhs, -rhs)
        return constant, "==", self._elsewhere(constant)

    def _elsewhere(self, expr: sp.Expr) -> sp.Expr:
        for family in self._varied:
            expr = Renamed(expr, family, primed(family))
        return expr

    def _at_other_values(self, h: Hypothesis) -> Hypothesis | None:
        if not set(self._varied) & self.reach(h.lhs, h.rhs):
            return None
        rhs = h.rhs if h.rhs == 0 or h.relation == "in" else self._elsewhere(h.rhs)
        return replace(h, lhs=self._elsewhere(h.lhs), rhs=rhs)

    # ---- What means "for all".

    def _inherit_variable(self, variable: Variable) -> None:
        own = self.variables.get(variable.symbol)
        if own and own.limits and variable.limits and own != variable:
            raise ValueError(
                f"{variable.symbol} has one range here and another in an earlier result; rename it"
            )
        if own is None or variable.limits or variable.kind == "size":
            self.variables[variable.symbol] = variable

    def _singles_out_an_index(self, h: Hypothesis) -> bool:
        """A hypothesis such as j < K is about one j, and so then are the others that mention j."""
        about_arrays = any(split(part)[1] or shape(part) for part in free_parts(sp.Tuple(h.lhs, h.rhs)))
        is_claim = h.source is not None and h.source.status in ("given", "assumed")
        return is_claim and not about_arrays and bool(h.free & self.of_kind("index"))

    @cached_property
    def _integrated(self) -> dict[sp.Basic, Variable]:
        """The variables that the step averages or integrates over, and does not also leave free."""
        definitions = [Definition(s, s.lhs, s.rhs) for s in self.given if s.status == "defined"]
        found: dict[sp.Basic, Variable] = {}
        for operator, moved in self._operators(self.sides, definitions):
            if isinstance(operator, sp.Integral):
                found[moved] = Variable(moved, "real")
            elif isinstance(operator, Expectation):
                found.setdefault(moved, Variable(operator.args[1], "random"))
        return {x: variable for x, variable in found.items() if x not in families(self.sides)}

    def _quantified(self, h: Hypothesis) -> Hypothesis:
        """Settle which variables of a hypothesis mean "for all"."""
        if isinstance(h.source, Lemma):
            general = reach(h.free, h.source.grounds.definitions) & self._integrated.keys()
            general -= _held_fixed_by(h.source) | _defined_in(h.source)
            return replace(h, every=h.every + tuple(self._integrated[x] for x in sp.ordered(general)))
        every = [self.variables.get(v.symbol, v) if v.symbol.is_integer else v for v in h.every]
        singled_out = {index for other in self.singling_out for index in other.free}
        every += [self.variables[i] for i in sp.ordered(h.free & self.of_kind("index") - singled_out)]
        calls = [call for call in sp.Tuple(h.lhs, h.rhs).atoms(AppliedUndef)]
        for x in sp.ordered(h.free & self._integrated.keys()):
            if self._integrated[x].kind == "random" or x in families(*calls):
                every.append(self._integrated[x])
        if h.relation != "==" and isinstance(h.lhs, sp.Derivative) and isinstance(h.lhs.expr, AppliedUndef):
            x = h.lhs.variables[0]  # f'' >= 0 is about the whole function, unless the step speaks of x
            if x.is_Symbol and x not in families(self.sides, h.rhs):
                every.append(Variable(x, "real"))
        return replace(h, every=_outermost_first({variable.symbol: variable for variable in every}.values()))

    # ---- What is a definition.

    def _sort(self, said: list[Hypothesis]) -> None:
        """The author's definitions come first, then equations, earlier results and those results' grounds."""
        standing = {"defined": 0, "given": 1, "assumed": 1, "shown": 2}
        earlier = [d for d in self.inherited.definitions if d.source.status != "shown"]
        for h in sorted(said, key=lambda h: standing[h.source.status] if h.source else 0):
            definition = self._as_definition(self._quantified(h), earlier)
            if definition:
                self.definitions[definition.family] = definition
            elif h.source and h.source.status == "defined":
                self._refuse_definition(h)
            else:
                self.hypotheses.append(self._quantified(h))
        self.own = set(self.definitions)
        for definition in sorted(earlier, key=lambda d: d.source.status != "defined"):
            if definition.family not in self.definitions and not self._circular(definition, []):
                self.definitions[definition.family] = definition

    def _refuse_wrong_arguments(self) -> None:
        for call in self.whole.atoms(sp.Indexed, AppliedUndef):
            family, args = split(call)
            name = self.definitions[family].name if family in self.definitions else call
            if len(args) != (2 if name.is_Matrix else len(split(name)[1])):
                raise ValueError(f"{name} is defined, but {call} has another number of arguments")

    def _refuse_definition(self, h: Hypothesis) -> None:
        earlier = self.definitions.get(split(h.lhs)[0])
        every = tuple(self.variables.get(p, Variable(p, "real")) for p in split(h.lhs)[1])
        if earlier is None:
            raise ValueError(
                f"{h.lhs} cannot be defined as {h.rhs}: it must be a name whose arguments are symbols, "
                "all different, defined without reference to itself or to other free indices"
            )
        Grounds.of_all([Grounds(definitions=(earlier, Definition(earlier.source, h.lhs, h.rhs, every)))])

    def _as_definition(self, h: Hypothesis, earlier: list[Definition]) -> Definition | None:
        if h.relation != "==" or h.unless_equal or h.source is None:
            return None
        defined = h.source.status == "defined"
        readings = [(h.lhs, h.rhs)] if defined else [(h.lhs, h.rhs), (h.rhs, h.lhs)]
        if not defined:  # S⁻¹ = M defines S
            readings += [
                (a.arg, sp.Inverse(Group(b))) for a, b in readings if isinstance(a, sp.Inverse) and shape(b)
            ]
        for name, meaning in readings:
            family, parameters = split(name)
            if not self._can_name(name, meaning):
                continue
            general = {
                v.symbol: v for v in h.every if v.symbol in parameters or v not in self._integrated.values()
            }
            if not isinstance(h.source, Lemma):  # f(x) = x**2 defines f, but f(a) = 0 speaks of one a
                free = set(parameters) if defined else families(meaning) - self.variables.keys()
                general |= {p: self.variables.get(p, Variable(p, "real")) for p in free & set(parameters)}
            if set(parameters) != general.keys() or (families(meaning) & self.of_kind("index")) - set(
                parameters
            ):
                continue
            definition = Definition(h.source, name, meaning, tuple(general[p] for p in parameters))
            overrules = h.source.status in ("given", "assumed") and any(
                d.family == family and d.source.status == "defined" for d in earlier
            )
            if not (
                overrules
                or self._circular(definition, earlier)
                or self._holds_only_at_a_point(definition, earlier)
            ):
                return definition
        return None

    def _can_name(self, name: sp.Expr, meaning: sp.Expr) -> bool:
        family, parameters = split(name)
        if not isinstance(name, NAMED) or family in self.definitions or name in self.of_kind("index"):
            return False
        if not all(isinstance(p, (sp.Symbol, sp.Idx)) for p in parameters) or len(set(parameters)) < len(
            parameters
        ):
            return False
        if name in self.of_kind("size"):
            return bool(meaning.is_Integer and meaning >= self.variables[name].lower)
        return all(
            getattr(meaning, f"is_{fact}") for fact in ("integer", "even", "odd") if fact in declared(family)
        )

    def _circular(self, definition: Definition, earlier: list[Definition]) -> bool:
        others = [
            d for d in earlier if d.family not in self.definitions and definition.source.status != "defined"
        ]
        return definition.family in reach(families(definition.meaning), [*self.definitions.values(), *others])

    def _holds_only_at_a_point(self, definition: Definition, earlier: list[Definition]) -> bool:
        """Say whether an earlier result needed something of a variable that this step moves."""
        if not isinstance(definition.source, Lemma):
            return False
        known = [*self.definitions.values(), *earlier]
        needed = reach(_held_fixed_by(definition.source), known) | _defined_in(definition.source)
        for operator, moved in self._operators(self.whole, known):
            is_nudge = isinstance(operator, sp.Derivative) and declared_relation(moved) in (">", "<", "!=")
            keeps_its_sign = is_nudge or declared(moved).keys() == {"real"}
            if moved in needed or not (keeps_its_sign or moved in self.variables):
                return True
        parameters = {v.symbol for d in known for v in d.every if v.kind == "real"}
        return bool(parameters & needed)

    @staticmethod
    def _operators(
        expressions: Iterable[sp.Basic], definitions: Iterable[Definition]
    ) -> Iterator[tuple[sp.Basic, sp.Basic]]:
        """Yield each derivative, integral, average, limit or substitution, with each family that it moves."""
        expressions, definitions = list(expressions), list(definitions)
        reached = reach(families(*expressions), definitions)
        whole = sp.Tuple(*expressions, *(d.meaning for d in definitions if d.family in reached))
        for operator in whole.atoms(sp.Derivative, sp.Integral, sp.Subs, sp.Limit, Expectation, Renamed):
            if isinstance(operator, sp.Derivative):
                moved = [variable_family(v) for v, _ in operator.variable_count]
            else:
                moved = (
                    [operator.args[1]]
                    if isinstance(operator, Renamed)
                    else [split(v)[0] for v in bound_by(operator)]
                )
            yield from ((operator, family) for family in moved)


def variable_family(variable: sp.Expr) -> sp.Basic:
    """Return the family that a derivative by x, w[k], f(x), a matrix or one of its entries moves."""
    is_entry = isinstance(variable, sp.matrices.expressions.matexpr.MatrixElement)
    return split(variable.parent if is_entry else variable)[0]


def _side(value: object) -> sp.Expr:
    side = exact(value)
    if not isinstance(side, (sp.Expr, sp.MatrixBase)):
        raise TypeError(f"each side must be an expression, not {side}; pass a relation as relation='<='")
    return side


def _relation(relation: str) -> str:
    known = [*RELATIONS, *UP_TO_A_CONSTANT, APPROXIMATELY]
    if relation not in known:
        raise ValueError(f"relation must be one of {', '.join(known)}, not {relation!r}")
    return relation


def _declared_sign(definition: Definition) -> list[Hypothesis]:
    """A defined name that was declared with a sign is a hypothesis about its meaning."""
    relation = declared_relation(definition.family)
    return (
        [Hypothesis(definition.source, definition.name, relation, every=definition.every)] if relation else []
    )


def _held_fixed_by(lemma: Lemma) -> set[sp.Basic]:
    """Return the families that an earlier result needed something of, so that it fails if they move."""
    grounds = lemma.grounds
    signed = [d.as_equation() for d in grounds.definitions if declared_relation(d.family)]
    needs = (*grounds.hypotheses, *grounds.conditions, *signed)
    return reach({family for need in needs for family in need.free}, grounds.definitions)


def _defined_in(lemma: Lemma) -> set[sp.Basic]:
    """Return the names that an earlier result took for their meanings, which fails if one of them moves."""
    return {definition.family for definition in lemma.grounds.definitions}


def _outermost_first(every: Iterable[Variable]) -> tuple[Variable, ...]:
    """Put each variable after those that its limits mention."""
    return tuple(sorted(every, key=lambda variable: len(families(*variable.limits))))
