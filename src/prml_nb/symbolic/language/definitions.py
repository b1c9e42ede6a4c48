"""Tell definitions, which are substituted before anything is differentiated, from other hypotheses."""

from collections.abc import Iterator

import sympy as sp

from .movement import survives_movement
from .notation import Group, shape
from .parts import NAMED, declared, families, split
from .quantifiers import Quantifiers
from .records import Definition, Grounds, Hypothesis, Lemma, Statement, Variable, reach

PRECEDENCE = {"defined": 0, "given": 1, "assumed": 1, "shown": 2}


class Sorter:
    """Sorts what a step was given. ``define`` comes first, then equations, earlier results and their grounds.

    Attributes
    ----------
    own
        The names that the step's own hypotheses define, and not only the results that it cites.
    """

    def __init__(
        self, said: list[Hypothesis], whole: sp.Tuple, quantifiers: Quantifiers, inherited: Grounds
    ) -> None:
        self.whole, self.quantifiers, self.variables = whole, quantifiers, quantifiers.variables
        self.earlier = sorted(inherited.definitions, key=lambda d: PRECEDENCE[d.source.status])
        self.definitions: dict[sp.Basic, Definition] = {}
        self.hypotheses: list[Hypothesis] = []
        with_sources = [(h.source, quantifiers.of(h)) for h in said if h.source]
        for source, h in sorted(with_sources, key=lambda pair: PRECEDENCE[pair[0].status]):
            if definition := next(filter(self._is_allowed, self._readings(source, h)), None):
                self.definitions[definition.family] = definition
            elif source.status == "defined":
                self._refuse_unless_repeated(source)
            else:
                self.hypotheses.append(h)
        self.own = set(self.definitions)
        for definition in self.earlier:
            if definition.family not in reach(families(definition.meaning), self.definitions.values()):
                self.definitions.setdefault(definition.family, definition)

    def _readings(self, source: Statement, h: Hypothesis) -> Iterator[Definition]:
        """Yield the ways to read an equation as a name and its meaning."""
        if h.relation != "==" or h.unless_equal:
            return
        pairs = [(h.lhs, h.rhs)]
        if source.status != "defined":
            pairs.append((h.rhs, h.lhs))
            inverses = [(a, b) for a, b in pairs if isinstance(a, sp.Inverse) and shape(b)]
            pairs += [(a.arg, sp.Inverse(Group(b))) for a, b in inverses]  # S⁻¹ = M defines S
        for name, meaning in pairs:
            if isinstance(name, NAMED) and (every := self._parameters(name, meaning, h)) is not None:
                yield Definition(source, name, meaning, every)

    def _parameters(self, name: sp.Expr, meaning: sp.Expr, h: Hypothesis) -> tuple[Variable, ...] | None:
        """Return a name's arguments, if they are distinct symbols and just what h is for all of."""
        arguments = split(name)[1]
        if not all(isinstance(arg, (sp.Symbol, sp.Idx)) for arg in arguments):
            return None
        # A name's meaning moves with a variable of integration, so that need not be among its arguments.
        integrated = self.quantifiers.integrated.values()
        general = {v.symbol: v for v in h.every if v.symbol in arguments or v not in integrated}
        for arg in arguments if not isinstance(h.source, Lemma) else ():
            is_used = (
                arg in families(meaning) - self.variables.keys()
            )  # f(x) = x² defines f; f(a) = 0 does not
            if is_used or (h.source and h.source.status == "defined"):
                general[arg] = self.variables.get(arg, Variable(arg, "real"))
        indices = {symbol for symbol, variable in self.variables.items() if variable.kind == "index"}
        has_other_indices = bool((families(meaning) & indices) - set(arguments))
        if has_other_indices or set(arguments) != general.keys() or len(arguments) != len(general):
            return None
        return tuple(general[arg] for arg in arguments)

    def _is_allowed(self, definition: Definition) -> bool:
        family, status = definition.family, definition.source.status
        earlier = [d for d in self.earlier if d.family not in self.definitions and status != "defined"]
        known = [*self.definitions.values(), *earlier]
        is_circular = family in reach(families(definition.meaning), known)
        if family in self.definitions or is_circular or not self._is_of_the_right_kind(definition):
            return False
        if status == "shown":
            return survives_movement(definition, self.whole, known)
        return not any(d.family == family and d.source.status == "defined" for d in earlier)

    def _is_of_the_right_kind(self, definition: Definition) -> bool:
        """An index is never defined, a size only as a number, and a whole number only as one."""
        meaning = definition.meaning
        if variable := self.variables.get(definition.name):
            return bool(variable.kind == "size" and meaning.is_Integer and meaning >= variable.lower)
        kinds = {"integer", "even", "odd"} & declared(definition.family).keys()
        return all(getattr(meaning, f"is_{kind}") for kind in kinds)

    def _refuse_unless_repeated(self, source: Statement) -> None:
        family, arguments = split(source.lhs)
        if family not in self.definitions:
            raise ValueError(
                f"{source.lhs} cannot be defined as {source.rhs}: it must be a name whose arguments are "
                "symbols, all different, defined without reference to itself or to other free indices"
            )
        every = tuple(self.variables.get(arg, Variable(arg, "real")) for arg in arguments)
        again = Definition(source, source.lhs, source.rhs, every)
        Grounds.of_all([Grounds(definitions=(self.definitions[family], again))])  # raises if they differ
