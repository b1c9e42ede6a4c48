"""Turn the clauses of a line into hypotheses and chains.

The kinds of node that come out, with their parts:

    define (name, meaning)      compare (lhs, rhs)       among (name, *values)
    property (subject)          sized (name, *sizes)     unless (equation, index, index)
    chain (start, *steps, *hypotheses of its own)        step (formula, *variables)
"""

from .scope import Scope
from .scripts import contents, unbraced
from .tree import Node, Unreadable, number, walk

COMPARISONS = ("==", "!=", "<", "<=", ">", ">=")
SIGNS = {"positive": ">", "negative": "<", "nonnegative": ">=", "nonzero": "!="}
NUMBER_SETS = {r"\mathbb{R}": "real", "R": "real", r"\mathbb{Z}": "integer", r"\mathbb{N}": "integer"}


def statements(line: Node, given: bool, scope: Scope) -> list[Node]:
    """Return the statements of a parsed line: a "list" of clauses and the separators between them."""
    sections: list[tuple[Node, list[Node]]] = [(line, [])]  # each after a "for" or a "wrt"
    for part in line.parts:
        if part.kind in ("FOR", "WRT"):
            sections.append((part, []))
        elif part.kind == "MID":
            raise Unreadable(part.place, "this belongs in the brackets of a function, as in p(t | x)")
        elif part.kind != "COMMA":
            sections[-1][1].append(part)
    reader = _Statements(scope)
    provisos = [
        h for word, clauses in sections if word.kind == "FOR" for h in reader.hypotheses(clauses, True)
    ]
    variables = [scope.formula(v) for word, clauses in sections if word.kind == "WRT" for v in clauses]
    clauses = sections[0][1]
    if not given:
        return [reader.chain(clause, variables, provisos) for clause in clauses]
    *found, last = reader.hypotheses(clauses, False)
    if len(provisos) == 1 and provisos[0].is_a("compare", "!=") and last.is_a("compare", "=="):
        return [*found, last.make("unless", last, *provisos[0].parts)]
    if any(proviso.is_a("compare", "==") or last.kind != "define" for proviso in provisos):
        raise Unreadable(
            provisos[0].place, "write each hypothesis by itself; an equation may end in: for m != l"
        )
    return [*found, last, *provisos]


class _Statements:
    def __init__(self, scope: Scope) -> None:
        self.formula = scope.formula

    def chain(self, clause: Node, variables: list[Node], provisos: list[Node]) -> Node:
        if clause.kind == "property":
            raise Unreadable(clause.place, "start a hypothesis with the word given")
        start, *rest = clause.parts if clause.kind == "relation" else (clause,)
        before, steps = self.formula(start), []
        first = _without_constant(before)
        for relation, typed in zip(rest[::2], rest[1::2], strict=True):
            after, kind = self.formula(typed), relation.text
            if kind not in (*COMPARISONS, "approx", "propto"):
                raise Unreadable(
                    relation.place, "a step is =, <, >, <=, >= or !=; start a hypothesis with given"
                )
            if kind == "==" and any(side != _without_constant(side) for side in (before, after)):
                kind = "+const"
            if kind in ("+const", "propto") and not variables:
                raise Unreadable(relation.place, "say what varies, by ending the last line with: wrt x")
            own = variables if kind in ("+const", "propto") else []
            steps.append(relation.make("step", _without_constant(after) if own else after, *own, text=kind))
            before = after
        chain = clause.make(
            "chain", first if steps and steps[0].text == "+const" else self.formula(start), *steps, *provisos
        )
        for constant in walk([chain], "const"):
            raise Unreadable(
                constant.place, "a constant is added at the end of an equation: = x^2 + const wrt x"
            )
        return chain

    def hypotheses(self, clauses: list[Node], quantifying: bool) -> list[Node]:
        """In ``a, b > 0``, the a waits for what is said of the b. In ``for all n``, nothing is said."""
        found: list[Node] = []
        waiting: list[Node] = []
        for clause in clauses:
            if clause.kind not in ("relation", "property"):
                waiting.append(clause)
                continue
            if clause.parts[0].kind == "PROPERTY":  # the end of "A symmetric and positive definite"
                if not found or found[-1].kind != "property":
                    raise Unreadable(clause.place, "put the name first, as in: given A symmetric")
                found += self.properties(found[-1].parts[0], clause.parts)
                continue
            for subject in [*waiting, clause.parts[0]]:
                found += self.hypothesis(subject, clause.parts[1:])
            waiting = []
        if waiting and not quantifying:
            raise Unreadable(
                waiting[0].place, "a hypothesis is a relation, as in: given x > 0, or: given y := 2x"
            )
        for constant in walk(found, "const"):
            raise Unreadable(constant.place, "give this constant a letter, such as c")
        return found

    def hypothesis(self, subject: Node, rest: tuple[Node, ...]) -> list[Node]:
        lhs = self.formula(subject)
        if rest[0].kind == "PROPERTY":
            return self.properties(lhs, rest)
        if rest[0].text == "in" and len(rest) == 2:
            return self.membership(lhs, rest[1])
        if rest[0].text == ":=":
            if lhs.kind not in ("name", "call") or any(
                p.kind != "name" for p in lhs.parts[lhs.kind == "call" :] if lhs.kind == "call"
            ):
                raise Unreadable(subject.place, "only a name can be defined, as in y_k := ... or f(x) := ...")
            # What follows a definition is checked, never assumed.
            steps = [self.chain(rest[1].make("relation", *rest[1:]), [], [])] if rest[2:] else []
            return [subject.make("define", lhs, self.formula(rest[1])), *steps]
        found = []
        for relation, typed in zip(rest[::2], rest[1::2], strict=True):
            if relation.text not in COMPARISONS:
                raise Unreadable(relation.place, "a hypothesis uses =, <, >, <=, >=, != or in")
            found.append(lhs.make("compare", lhs, lhs := self.formula(typed), text=relation.text))
        return found

    def properties(self, subject: Node, tokens: tuple[Node, ...]) -> list[Node]:
        words = [token.text for token in tokens]
        if "definite" in words:
            if "negative" in words or "nonnegative" in words:
                raise Unreadable(
                    tokens[0].place, "a matrix can be symmetric, invertible or positive definite"
                )
            words = [word for word in words if word != "positive"]
        found = []
        for word in words:
            if word in SIGNS:
                found.append(subject.make("compare", subject, number(0), text=SIGNS[word]))
            elif word == "binary":
                found.append(subject.make("among", subject, number(0), number(1)))
            elif subject.kind != "name" and word in ("vector", "matrix", "integer"):
                raise Unreadable(subject.place, f"only a name can be declared: given x {word}")
            else:
                found.append(subject.make("property", subject, text=word))
        return found

    def membership(self, subject: Node, where: Node) -> list[Node]:
        if where.is_letter(*NUMBER_SETS) and subject.kind == "name":
            whole = subject.make("property", subject, text=NUMBER_SETS[where.text])
            counts = where.text == r"\mathbb{N}"
            return [whole, *[subject.make("compare", subject, number(0), text=">=")] * counts]
        if (
            where.kind == "raised"
            and NUMBER_SETS.get(where.parts[0].text) == "real"
            and subject.kind == "name"
        ):
            sizes = unbraced(where.parts[1], "{(")
            typed = (
                [p for p in sizes.parts if p.kind != "TIMES" and not p.is_letter("x")]
                if sizes.kind == "run"
                else [sizes]
            )
            if len(typed) in (1, 2) and all(size.is_letter() or size.kind == "NUMBER" for size in typed):
                return [subject.make("sized", subject, *map(self.formula, typed))]
        if where.kind == "bracket":
            opener, closer = where.parts[0].text, where.parts[2].text
            values = [self.formula(value) for value in contents(where)[::2]]
            if "{" in opener and subject.kind in ("name", "call") and not any(walk(values, "name")):
                return [subject.make("among", subject, *values)]
            if len(values) == 2 and {opener, closer} <= {"(", "["}:
                ends = zip(values, (">" + "=" * (opener == "["), "<" + "=" * (closer == "[")), strict=True)
                return [
                    subject.make("compare", subject, end, text=r)
                    for end, r in ends
                    if not any(walk([end], "infinity"))
                ] or [subject.make("property", subject, text="real")]
        raise Unreadable(where.place, "a name can be in {0, 1}, in [0, 1], in R^D or in R^{N x M}")


def _without_constant(formula: Node) -> Node:
    if formula.kind == "add" and formula.parts[-1].kind == "const":
        terms = formula.parts[:-1]
        return formula.make("add", *terms) if terms[1:] else terms[0]
    return formula
