"""Turn the clauses of a line into hypotheses and chains.

The kinds of node that come out, with their parts:

    define (name, meaning)      compare (lhs, rhs)       among (name, *values)
    property (subject)          sized (name, *sizes)     unless (equation, index, index)
    every (hypothesis, *names)  step (formula, *variables)
    chain (start, *steps, *hypotheses of its own)
"""

from .declarations import membership, properties
from .scope import Scope
from .tree import MINUS_ONE, Node, Unreadable, number, walk

COMPARISONS = ("==", "!=", "<", "<=", ">", ">=")


def statements(line: Node, given: bool, scope: Scope) -> list[Node]:
    """Return the statements of a parsed line: a "list" of clauses and the separators between them."""
    sections: list[tuple[str, list[Node]]] = [("", [])]  # each but the first follows a "for" or a "wrt"
    for part in line.parts:
        if part.kind == "MID" or (part.kind == "WRT" and given):
            raise Unreadable(part.place, "a bar belongs in brackets, as in p(t | x), and wrt after a step")
        if part.kind in ("FOR", "WRT"):
            sections.append((part.kind, []))
        elif part.kind != "COMMA":
            sections[-1][1].append(part)
    if given:
        found = _hypotheses(sections[0][1], scope)
        for _, clauses in sections[1:]:
            found[-1:] = _quantified(found[-1], clauses, scope)
        return found
    conditions = [c for word, clauses in sections if word == "FOR" for c in clauses if not _quantifies(c)]
    variables = [scope.formula(v) for word, clauses in sections if word == "WRT" for v in clauses]
    for variable in (variable for variable in variables if variable.kind != "name"):
        raise Unreadable(variable.place, "put the variables after wrt, with commas between")
    return [_chain(clause, variables, _hypotheses(conditions, scope), scope) for clause in sections[0][1]]


def _chain(clause: Node, variables: list[Node], provisos: list[Node], scope: Scope) -> Node:
    if clause.kind == "property":
        raise Unreadable(clause.place, "start a hypothesis with the word given")
    typed = clause.parts if clause.kind == "relation" else (clause,)
    sides, steps = [scope.formula(side) for side in typed[::2]], []
    bare = [_without_constant(side) for side in sides] if sides[1:] else sides
    for position, relation in enumerate(typed[1::2]):
        kind = relation.text
        if kind not in (*COMPARISONS, "approx", "propto"):
            raise Unreadable(relation.place, "a step is =, <, >, <=, >= or !=; start a hypothesis with given")
        if sides[position : position + 2] != bare[position : position + 2]:
            if kind not in ("==", "approx"):
                raise Unreadable(relation.place, "only an equation can hold up to a constant")
            kind = "+const" if kind == "==" else kind
        own = variables if kind in ("+const", "propto") else []
        if kind == "+const" and not own:
            raise Unreadable(relation.place, "say what varies, by ending the last line with: wrt x")
        steps.append(relation.make("step", bare[position + 1], *own, text=kind))
    for constant in walk(bare, "const"):
        raise Unreadable(constant.place, "a constant is added at the end of an equation: = x^2 + const wrt x")
    return clause.make("chain", bare[0], *steps, *provisos)


def _without_constant(formula: Node) -> Node:
    if formula.kind == "add" and formula.parts[-1].kind == "const":
        terms = formula.parts[:-1]
        return formula.make("add", *terms) if terms[1:] else terms[0]
    return formula


def _quantifies(clause: Node) -> bool:
    """Say whether this is the n of "for all n" or of "for n = 1, ..., N", which an index means anyway."""
    texts = [part.text for part in clause.parts]
    is_range = clause.kind == "relation" and texts[1:] == ["==", "1", "through", texts[0].upper()]
    return is_range or clause.is_letter()


def _quantified(hypothesis: Node, clauses: list[Node], scope: Scope) -> list[Node]:
    """Apply "for all x" or "for m != l" to a hypothesis. Return it, with any hypotheses that follow."""
    count = next((i for i, clause in enumerate(clauses) if not _quantifies(clause)), len(clauses))
    variables, rest = [c for c in clauses[:count] if c.kind == "name"], clauses[count:]
    sides = rest[0].parts if rest and rest[0].kind == "relation" else ()
    if len(sides) == 3 and sides[1].text == "!=" and sides[0].is_letter() and sides[2].is_letter():
        if not hypothesis.is_a("compare", "=="):
            raise Unreadable(rest[0].place, "only an equation with = can be for m != l")
        hypothesis, rest = hypothesis.make("unless", hypothesis, *sides[::2]), rest[1:]
    elif not count:
        raise Unreadable(
            rest[0].place, "a hypothesis can be: for all n, or: for m != l, and nothing narrower"
        )
    elif variables and hypothesis.kind == "compare":
        hypothesis = hypothesis.make("every", hypothesis, *variables)
    return [hypothesis, *_hypotheses(rest, scope)]


def _hypotheses(clauses: list[Node], scope: Scope) -> list[Node]:
    found: list[Node] = []
    waiting: list[Node] = []  # in a, b > 0, the a waits for what is said of the b
    for clause in clauses:
        if clause.kind not in ("relation", "property"):
            waiting.append(clause)
        elif clause.parts[0].kind == "PROPERTY":  # the end of "A symmetric and positive definite"
            if not found or found[-1].kind != "property":
                raise Unreadable(clause.place, "put the name first, as in: given A symmetric")
            found += properties(found[-1].parts[0], clause.parts)
        else:
            for subject in [*waiting, clause.parts[0]]:
                found += _hypothesis(scope.formula(subject), clause.parts[1:], scope)
            waiting = []
    if waiting:
        raise Unreadable(
            waiting[0].place, "a hypothesis is a relation, as in: given x > 0, or: given y := 2x"
        )
    for constant in walk(found, "const"):
        raise Unreadable(constant.place, "give this constant a letter, such as c")
    return found


def _hypothesis(lhs: Node, rest: tuple[Node, ...], scope: Scope) -> list[Node]:
    if rest[0].kind == "PROPERTY":
        return properties(lhs, rest)
    if rest[0].text == "in" and len(rest) == 2:
        return membership(lhs, rest[1], scope)
    if rest[0].text == ":=":  # any steps that follow a definition are checked, never assumed
        steps = [_chain(rest[1].make("relation", *rest[1:]), [], [], scope)] if rest[2:] else []
        return [_definition(lhs, scope.formula(rest[1])), *steps]
    found = []
    for relation, typed in zip(rest[::2], rest[1::2], strict=True):
        if relation.text not in COMPARISONS:
            raise Unreadable(relation.place, "a hypothesis uses =, <, >, <=, >=, != or in")
        rhs = scope.formula(typed)
        found.append(lhs.make("compare", lhs, rhs, text=relation.text))
        lhs = rhs
    return found


def _definition(name: Node, meaning: Node) -> Node:
    if name.kind == "power" and name.parts[1] == MINUS_ONE:  # PRML defines S_N by its inverse
        return _definition(name.parts[0], meaning.make("power", meaning, MINUS_ONE))
    if name.kind == "product" and name.parts[0] == number(1) and [p.kind for p in name.parts[1:]] == ["over"]:
        return _definition(name.parts[1].parts[0], meaning.make("power", meaning, MINUS_ONE))
    if name.kind == "power" and name.parts[0].kind == "name" and name.parts[1].kind == "number":  # σ²
        return name.make("compare", name, meaning, text="==")
    if name.kind == "call":
        head, *parameters = name.parts
        recurs = any(call.parts[0] == head and call.text == name.text for call in walk([meaning], "call"))
        if recurs or any(parameter.kind != "name" for parameter in parameters):
            return name.make("compare", name, meaning, text="==")  # such as p(C_1 | x), made of p(x | C_1)
    elif name.kind != "name":
        raise Unreadable(name.place, "only a name can be defined, as in y_k := ... or f(x) := ...")
    return name.make("define", name, meaning)
