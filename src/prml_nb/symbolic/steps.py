"""``check``, ``derive``, ``define`` and ``result``: the calls of a page, and what they display."""

from dataclasses import dataclass, field
from functools import cached_property

import sympy as sp

from . import decide, kernel
from .decide import Decision
from .display.html import Row, render
from .display.namesakes import refuse_lookalikes
from .display.printing import latex
from .kernel import Theorem
from .language.claims import Claim
from .language.records import Grounds, Lemma, Statement
from .language.relations import APPROXIMATELY, RELATIONS
from .language.values import exact, refuse_namesakes
from .verdicts import ProofError, Verdict, displayed, row_of, unseen

HOLDS = ("assumed", "defined", "approximate")  # besides "proved", what a chain may contain


@dataclass(frozen=True, eq=False)
class Premise(Statement):
    """A definition or an assumption, to pass in ``given``. It displays itself."""

    def _repr_html_(self) -> str:
        return show(self)._repr_html_()


@dataclass(frozen=True)
class Step:
    """One line of a derivation, made by ``step`` or ``assume``."""

    to: sp.Expr
    reason: str
    given: object = ()
    relation: str = "=="
    tag: str = ""
    wrt: object = ()
    assumed: bool = False


@dataclass(frozen=True)
class Line:
    """What one row shows: a verdict, a premise, or a whole result."""

    content: Verdict | Statement | Theorem
    reason: str = ""
    tag: str = ""
    continues: bool = False  # its left side is the right side of the line above
    is_definition: bool = False  # a result that only repeats one, and is not to be called proved

    def row(self) -> Row:
        content = self.content
        if isinstance(content, Verdict):
            is_alone = not self.reason and not self.continues  # no prose says what it rests on
            return row_of(
                content.decision, is_alone, reason=self.reason, tag=self.tag, continues=self.continues
            )
        if isinstance(content, Theorem):
            return self._row_of_result(content)
        displayed[id(content)] = content
        claim = Claim(0, "==", 0, content)
        said = [*claim.hypotheses, *(definition.as_equation() for definition in claim.definitions.values())]
        scope = said[0] if said and content.status != "defined" else None
        return Row.of_statement(content.formula, content.status, self.reason, self.tag, scope)

    def _row_of_result(self, theorem: Theorem) -> Row:
        grounds = theorem.grounds
        if theorem.relation == APPROXIMATELY:
            status = "approximate"
        elif grounds.assumed_steps:
            status = "assumed"
        else:
            status = "defined" if self.is_definition else "proved"
        return Row(
            theorem.lhs,
            theorem.relation,
            theorem.rhs,
            status,
            " ".join(dict.fromkeys(step.source.reason for step in grounds.assumed_steps if step.source)),
            self.tag,
            wrt=theorem.wrt,
            needs=grounds.needs,
            uses=grounds.names,
            unseen=unseen(grounds.names),
            grounds=grounds,
            rests_on_assumption=bool(theorem.assumptions),
        )


@dataclass(frozen=True, repr=False)
class Derivation:
    """Checked lines that display themselves. For a chain, ``lhs relation rhs`` is what it shows overall."""

    lines: list[Line]
    boxed: bool = field(default=False, kw_only=True)

    @property
    def verdicts(self) -> list[Verdict]:
        """The verdict on each step, in order."""
        return [line.content for line in self.lines if isinstance(line.content, Verdict)]

    @property
    def statuses(self) -> list[str]:
        """The status of each step, in order."""
        return [verdict.status for verdict in self.verdicts]

    @property
    def lhs(self) -> sp.Expr:
        """Where it starts."""
        return self._ends(self.lines[0])[0]

    @property
    def rhs(self) -> sp.Expr:
        """Where it ends."""
        return self._ends(self.lines[-1])[-1]

    @property
    def relation(self) -> str:
        """The relation between the two ends."""
        return self._theorem().relation

    @cached_property
    def conclusion(self) -> Lemma:
        """What the chain shows, for later steps to cite."""
        return kernel.instantiate(self._theorem(), self.lines[-1].tag)

    @staticmethod
    def _ends(line: Line) -> tuple:
        content = line.content
        return content.decision.claim.typed if isinstance(content, Verdict) else (content.lhs, content.rhs)

    def _theorem(self) -> Theorem:
        if not all(line.continues for line in self.lines[1:]) or isinstance(self.lines[0].content, Statement):
            raise ValueError("this needs a single chain, not what show has put together")
        return kernel.chain(self._theorems())

    def _theorems(self) -> list[Theorem]:
        results = [line.content for line in self.lines if isinstance(line.content, Theorem)]
        steps = [verdict.require(*HOLDS).decision.theorem for verdict in self.verdicts]
        return results + [theorem for theorem in steps if theorem]

    def __repr__(self) -> str:
        return "\n".join(
            repr(c) if isinstance(c := line.content, Verdict) else _in_words(c) for line in self.lines
        )

    def _repr_html_(self) -> str:
        for line in self.lines:  # a definition further down in the same block counts as shown
            if isinstance(line.content, Statement):
                displayed[id(line.content)] = line.content
        return render([line.row() for line in self.lines], self.boxed)


def _in_words(content: Statement | Theorem) -> str:
    if isinstance(content, Statement):
        return f"{content.status}: {content.formula}"
    return f"result: {content.lhs} {content.relation} {content.rhs}"


def _judged(claim: Claim, assumed_because: str | None = None) -> Verdict:
    refuse_lookalikes(claim.whole)
    if claim.relation == APPROXIMATELY:
        return Verdict(Decision(claim, "approximate", kernel.assume(claim, "")))
    if assumed_because is not None:
        return Verdict(Decision(claim, "assumed", kernel.assume(claim, assumed_because)))
    return Verdict(decide.decide(claim))


def check(lhs: object, rhs: object, given: object = (), *, relation: str = "==", wrt: object = ()) -> Verdict:
    """Decide whether ``lhs = rhs`` for all sizes and all real values, wherever both sides are defined.

    Parameters
    ----------
    lhs, rhs
        sympy expressions: numbers, or matrices of one shape. Declare a free index with its range.
    given
        Hypotheses: equations, inequalities, ``Contains(t[n], FiniteSet(-1, 1))``, ``Q.symmetric(A)`` and the
        like, or what ``define``, ``assume`` and ``derive`` return. An index in a hypothesis means "for all".
    relation
        ``"=="``, ``"<"``, ``"<="``, ``">"``, ``">="`` or ``"!="``; or ``"propto"`` or ``"+const"``, for
        equality up to a constant factor or term; or ``"approx"``, which is not checked.
    wrt
        The variable or variables on which that constant does not depend.

    Returns
    -------
    Verdict
        Proved, refuted (with a counter-example), undecided, or assumed if a hypothesis restates the step.

    Examples
    --------
    >>> from sympy import Eq, IndexedBase, Sum, symbols
    >>> k, K = symbols("k K", integer=True, positive=True)
    >>> p, c = IndexedBase("p"), symbols("c")
    >>> check(Sum(c * p[k], (k, 1, K)), c, given=[Eq(Sum(p[k], (k, 1, K)), 1)]).status
    'proved'
    >>> check(Sum(c * p[k], (k, 1, K)), c).status
    'refuted'
    """
    return _judged(Claim(lhs, relation, rhs, given, wrt))


def prove(lhs: object, rhs: object, given: object = (), *, relation: str = "==", wrt: object = ()) -> Verdict:
    """Do what ``check`` does, but raise ``Refuted`` or ``Undecided`` unless the step is proved.

    Examples
    --------
    >>> from sympy import Derivative, Symbol, exp
    >>> a = Symbol("a")
    >>> sigma = 1 / (1 + exp(-a))
    >>> prove(Derivative(sigma, a), sigma * (1 - sigma)).status
    'proved'
    """
    return check(lhs, rhs, given, relation=relation, wrt=wrt).require()


def refute(
    lhs: object, rhs: object, given: object = (), *, relation: str = "==", wrt: object = ()
) -> Verdict:
    """Do what ``check`` does, but raise ``ProofError`` unless the step is refuted: for showing a slip.

    Examples
    --------
    >>> from sympy import symbols
    >>> a, b = symbols("a b")
    >>> refute((a + b) ** 2, a**2 + b**2).counter_example.values
    {a: 1, b: 1}
    """
    verdict = check(lhs, rhs, given, relation=relation, wrt=wrt)
    if verdict.status != "refuted":
        raise ProofError(verdict)
    return verdict


def define(name: sp.Expr, meaning: sp.Expr, reason: str = "", *, tag: str = "") -> Premise:
    """Give a name to an expression, for all values of the name's arguments. Pass the result in ``given``.

    A definition is substituted before anything is differentiated. ``tag`` is PRML's equation number.

    Examples
    --------
    >>> from sympy import Function, Symbol, exp
    >>> a, sigma = Symbol("a"), Function("sigma")
    >>> sigmoid = define(sigma(a), 1 / (1 + exp(-a)), "the logistic sigmoid", tag="4.59")
    >>> check(sigma(-a), 1 - sigma(a), given=[sigmoid]).status
    'proved'
    """
    premise = Premise(
        sp.Eq(exact(name), exact(meaning), evaluate=False), "defined", _text(reason), _text(tag)
    )
    Claim(0, "==", 0, premise)  # refuses what is not a definition
    return premise


def step(
    to: sp.Expr, reason: str, given: object = (), *, relation: str = "==", tag: str = "", wrt: object = ()
) -> Step:
    """Make a line for ``derive``: the line before it equals ``to``, or stands in ``relation`` to it."""
    return Step(exact(to), _text(reason), given, relation, _text(tag), wrt)


def assume(what: sp.Basic, reason: str, *, relation: str = "==", tag: str = "") -> Premise | Step:
    """Take something without proof. The page marks it as assumed, and so all that rests on it.

    Given an equation or an inequality, return a hypothesis to pass in ``given``. Given an expression,
    return a line for ``derive`` that is not checked, such as the use of a standard theorem.
    """
    what = exact(what)
    if what in (sp.true, sp.false):
        raise ValueError(f"sympy has already reduced this assumption to {what}: {reason}")
    if not isinstance(what, (sp.Expr, sp.MatrixBase)):
        return Premise(what, "assumed", _text(reason), _text(tag))
    if relation not in (*RELATIONS, APPROXIMATELY):
        raise ValueError(f"an assumed line takes one of the relations {', '.join(RELATIONS)} or approx")
    return Step(what, _text(reason), (), relation, _text(tag), assumed=True)


def _text(value: str) -> str:
    if not isinstance(value, str):
        raise TypeError(f'a reason or a tag is text, so write "{value}" in quotes')
    return value


def derive(start: sp.Expr, *steps: Step, given: object = ()) -> Derivation:
    """Check each step against the one before it. Raise ``Refuted`` or ``Undecided`` if one fails.

    ``given`` holds the hypotheses that all the steps may use.

    Examples
    --------
    >>> from sympy import symbols
    >>> a, b = symbols("a b", real=True)
    >>> chain = derive(
    ...     a**2 + b**2,
    ...     step((a - b) ** 2 + 2 * a * b, "complete the square"),
    ...     step(2 * a * b, "a square is not negative", relation=">="),
    ... )
    >>> chain.lhs, chain.relation, chain.rhs
    (a**2 + b**2, '>=', 2*a*b)
    """
    if not steps or not all(isinstance(s, Step) for s in steps):
        raise TypeError("derive takes a starting expression, then one or more lines made by step or assume")
    lines: list[Line] = []
    for s in steps:
        claim = Claim(start, s.relation, s.to, [given, s.given], s.wrt)
        if latex(claim.typed[0]) == latex(claim.typed[2]):
            raise ValueError(
                f"both sides of the step '{s.reason}' print the same; Group keeps a form as typed"
            )
        verdict = _judged(claim, s.reason if s.assumed else None).require(*HOLDS)
        lines.append(Line(verdict, s.reason, s.tag, continues=bool(lines)))
        start = s.to
    chain = Derivation(lines)
    _refuse_two_meanings(chain._theorems())
    return chain


def _refuse_two_meanings(theorems: list[Theorem]) -> None:
    """Within one chain or one box, a name means one thing."""
    grounds = Grounds.of_all(theorem.grounds for theorem in theorems)
    sides = [side for theorem in theorems for side in (theorem.lhs, theorem.rhs)]
    whole = sp.Tuple(*sides, *(sp.Tuple(h.lhs, h.rhs) for h in grounds.needs))
    refuse_namesakes(whole, sp.Tuple(*sides))
    refuse_lookalikes(whole)


def show(*items: Statement | Verdict | Derivation) -> Derivation:
    """Display definitions, assumptions, verdicts and derivations together, aligned on their equals signs."""
    lines: list[Line] = []
    for item in items:
        if isinstance(item, Derivation):
            lines += item.lines
        elif isinstance(item, Verdict):
            lines.append(Line(item))
        elif isinstance(item, Statement):
            lines.append(Line(item, item.reason, item.tag))
        else:
            raise TypeError(f"show takes what define, assume, check and derive return, not {item!r}")
    return Derivation(lines)


def result(*chains: Derivation | Verdict | Statement) -> Derivation:
    """Box the two ends of each chain, with its last tag and every condition that its steps used."""
    lines = []
    for chain in map(show, chains):
        if isinstance(chain.lines[0].content, Statement):  # a definition that the result needs
            lines += chain.lines
        else:
            theorem, is_definition = chain._theorem(), chain.statuses == ["defined"]
            lines.append(Line(theorem, tag=chain.lines[-1].tag, is_definition=is_definition))
            _refuse_two_meanings([theorem])
    premises = [line.content for line in lines if isinstance(line.content, Statement)]
    names = [line.content.grounds.names for line in lines if isinstance(line.content, Theorem)]
    named = Claim(0, "==", 0, [premise for premise in premises if premise.status == "defined"]).as_grounds()
    for definitions in names:
        Grounds.of_all([Grounds(definitions=definitions), named])
    return Derivation(lines, boxed=True)
