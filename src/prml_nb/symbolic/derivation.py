"""Chains of checked steps, with the definitions and assumptions that they rest on."""

from dataclasses import dataclass, field

import sympy as sp

from . import checker
from .claims import RELATIONS, Claim, Statement, exact
from .printing import latex
from .rendering import Line, render
from .signs import ZERO, plus
from .verdicts import Verdict


@dataclass(frozen=True)
class Step:
    """One line of a derivation, made by ``step`` or ``assume``."""

    to: sp.Expr
    reason: str
    given: object = ()
    relation: str = "=="
    tag: str = ""
    assumed: bool = False


@dataclass(frozen=True, repr=False)
class Derivation:
    """Checked lines that display themselves. For a chain, ``lhs relation rhs`` is what it shows overall."""

    lines: list[Line]
    boxed: bool = field(default=False, kw_only=True)

    @property
    def lhs(self) -> sp.Expr:
        return self.lines[0].verdict.claim.typed[0]

    @property
    def rhs(self) -> sp.Expr:
        return self.lines[-1].verdict.claim.typed[1]

    @property
    def relation(self) -> str:
        relations = [line.verdict.claim.relation for line in self.lines]
        signs = ZERO
        for relation in relations:
            signs = plus(signs, RELATIONS[relation])
        for name, allowed in RELATIONS.items():
            if allowed == signs:
                return name
        raise ValueError(f"the relations {', '.join(relations)} do not chain together")

    @property
    def conclusion(self) -> Statement:
        """What the chain shows, for later steps to cite."""
        if not all(line.continues for line in self.lines[1:]):
            raise ValueError("this needs a single chain, not what show has put together")
        for line in self.lines:
            line.verdict.require("assumed", "defined")
        formula = sp.Rel(self.lhs, self.rhs, self.relation, evaluate=False)
        return Statement(formula, "shown", tag=self.lines[-1].tag, proof=tuple(self.lines))

    def __repr__(self) -> str:
        return "\n".join(repr(line.verdict) for line in self.lines)

    def _repr_html_(self) -> str:
        return render(self.lines, self.boxed)


def define(name: sp.Expr, meaning: sp.Expr, reason: str = "", *, tag: str = "") -> Statement:
    """Give a name to an expression, for all values of the name's arguments. Pass the result in ``given``.

    A definition is substituted before anything is differentiated. ``tag`` is PRML's equation number.

    Examples
    --------
    >>> from sympy import Function, Symbol, exp
    >>> from prml_nb import check
    >>> a, sigma = Symbol("a"), Function("sigma")
    >>> sigmoid = define(sigma(a), 1 / (1 + exp(-a)), "the logistic sigmoid", tag="4.59")
    >>> check(sigma(-a), 1 - sigma(a), given=[sigmoid]).status
    'proved'
    """
    statement = Statement(sp.Eq(name, exact(meaning), evaluate=False), "defined", reason, tag)
    Claim(0, "==", 0, statement)  # refuses what is not a definition
    return statement


def step(to: sp.Expr, reason: str, given: object = (), *, relation: str = "==", tag: str = "") -> Step:
    """Make a line for ``derive``: the line before it equals ``to``, or stands in ``relation`` to it."""
    return Step(exact(to), reason, given, relation, tag)


def assume(what: sp.Basic, reason: str, *, relation: str = "==", tag: str = "") -> Statement | Step:
    """Take something without proof. The page marks it as assumed.

    Given an equation or an inequality, return a hypothesis to pass in ``given``. Given an expression,
    return a line for ``derive`` that is not checked, such as the use of a standard theorem.
    """
    what = exact(what)
    if isinstance(what, (sp.Expr, sp.MatrixBase)):
        return Step(what, reason, (), relation, tag, assumed=True)
    if what in (sp.true, sp.false):
        raise ValueError(f"sympy has already reduced this assumption to {what}: {reason}")
    return Statement(what, "assumed", reason, tag)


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
        claim = Claim(start, s.relation, s.to, [given, s.given])
        if latex(claim.typed[0]) == latex(claim.typed[1]):
            raise ValueError(
                f"both sides of the step '{s.reason}' print the same; Group keeps a form as typed"
            )
        verdict = (
            Verdict(claim, "assumed") if s.assumed else checker.decide(claim).require("assumed", "defined")
        )
        lines.append(Line(verdict, s.reason, s.tag, continues=bool(lines)))
        start = s.to
    return Derivation(lines)


def show(*items: Statement | Verdict | Derivation) -> Derivation:
    """Display definitions, assumptions, verdicts and derivations together, aligned on their equals signs."""
    lines: list[Line] = []
    for item in items:
        if isinstance(item, Derivation):
            lines += item.lines
        elif isinstance(item, Verdict):
            lines.append(Line(item))
        elif isinstance(item, Statement):
            verdict = Verdict(Claim(0, "==", 0, item), item.status)
            lines.append(Line(verdict, item.reason, item.tag, statement=item))
        else:
            raise TypeError(f"show takes what define, assume, check and derive return, not {item!r}")
    return Derivation(lines)


def result(*chains: Derivation | Verdict | Statement) -> Derivation:
    """Box the two ends of each chain, with its last tag and every condition that its steps used."""
    lines = []
    for chain in map(show, chains):
        if chain.lines[0].statement:  # a definition that the result needs
            lines += chain.lines
            continue
        steps = chain.conclusion.lines()
        verdicts = tuple(line.verdict for line in steps)
        used = list(dict.fromkeys(s for verdict in verdicts for s in verdict.used if s.status != "shown"))
        divisors = list(dict.fromkeys(d for verdict in verdicts for d in verdict.divisors))
        assumed = [line.reason or line.verdict.note for line in steps if line.verdict.status == "assumed"]
        claim = Claim(chain.lhs, chain.relation, chain.rhs)
        summary = Verdict(claim, "assumed" if assumed else "proved", used, divisors)
        lines.append(Line(summary, " ".join(dict.fromkeys(assumed)), chain.lines[-1].tag, sources=verdicts))
    return Derivation(lines, boxed=True)
