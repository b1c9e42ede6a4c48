"""Group tokens into statements, and settle what a grammar cannot: line breaks, bars and the d of dx."""

from dataclasses import dataclass, field, replace

from .limits import DEEPEST
from .tree import Node, Unreadable

OPENERS, CLOSERS = ("OPEN", "MATRIX"), ("CLOSE", "END")
ENDS_OPERAND = ("NAME", "CAPITAL", "NUMBER", "LABEL", "INFINITY", "PRIME", "BANG", *CLOSERS)
STARTS_OPERAND = ("NAME", "NUMBER", "FUNCTION", "FRAC", "BIG", "CAPITAL", "PARTIAL", "OPEN", "BAR")
UNFINISHED = ("RELATION", "SIGN", "TIMES", "SLASH")


@dataclass
class Line:
    """The tokens of some hypotheses, or of some chains, from one typed line or several."""

    given: bool
    tokens: list[Node] = field(default_factory=list)


def split_lines(tokens: list[Node]) -> list[Line]:
    lines: list[Line] = []
    for row in _rows(tokens):
        first, last = row[0], lines[-1] if lines else None
        if first.kind in ("GIVEN", "WHERE"):
            # What follows "where" explains the chain before it.
            explains = first.kind == "WHERE" and last is not None and not last.given
            lines.insert(len(lines) - explains, Line(True, row[1:]))
        elif last and _continues(last, row):
            _refuse_to_extend(last, first)
            last.tokens += row
        elif any(token.is_a("RELATION", ":=") for token in row):
            lines.append(Line(True, row))
        else:
            lines.append(Line(False, row))
    lines = [replace(line, tokens=_trimmed(line.tokens)) for line in lines]
    return [replace(line, tokens=_differentials(_bars(_sums(line.tokens)))) for line in lines if line.tokens]


def _continues(line: Line, row: list[Node]) -> bool:
    if not line.tokens or line.tokens[-1].kind in UNFINISHED:
        return True
    if row[0].kind in ("RELATION", "TIMES", "SLASH", "FOR", "WRT") or row[0].is_a("SIGN", "+"):
        line.tokens = _trimmed(line.tokens)
        return True
    return row[0].kind == "SIGN" and not any(token.kind == "RELATION" for token in _outermost(row))


def _refuse_to_extend(line: Line, first: Node) -> None:
    """A step that followed a hypothesis would become part of it, and be assumed instead of checked."""
    if first.kind == "RELATION":
        if any(token.kind in ("FOR", "WRT") for token in line.tokens):
            raise Unreadable(first.place, "a condition ends its chain; start a new one, with both its sides")
        if line.given and not any(token.is_a("RELATION", ":=") for token in line.tokens):
            raise Unreadable(first.place, "a hypothesis has no steps; start a chain, with both its sides")


def _outermost(tokens: list[Node]) -> list[Node]:
    depth, found = 0, []
    for token in tokens:
        depth += (token.kind in OPENERS) - (token.kind in CLOSERS)
        found += [token] * (depth == 0)
    return found


def _trimmed(tokens: list[Node]) -> list[Node]:
    while tokens and tokens[-1].kind == "COMMA":
        tokens = tokens[:-1]
    return tokens


def _rows(tokens: list[Node]) -> list[list[Node]]:
    """Split at line breaks that lie outside brackets, and drop what is only layout."""
    rows: list[list[Node]] = [[]]
    brackets: list[Node] = []
    environments = 0  # within one, as in LaTeX, only \\ ends a line
    for position, token in enumerate(tokens):
        row, following = rows[-1], tokens[position + 1 : position + 2]
        in_matrix = bool(brackets) and brackets[-1].kind == "MATRIX"
        environments += token.is_a("DISPLAY", "begin") - token.is_a("DISPLAY", "end")
        if token.kind in ("CELL", "ROW") and in_matrix:
            row += [token] * (not following or following[0].kind != "END")
        elif token.kind in ("NEWLINE", "ROW", "DISPLAY", "BREAK"):
            if not brackets and not (token.kind == "NEWLINE" and environments > 0):
                rows.append([])
        elif token.kind == "STOP":
            if row and following and following[0].kind in STARTS_OPERAND and row[-1].kind in ENDS_OPERAND:
                raise Unreadable(
                    token.place, "write a product with * or a space, and each step on its own line"
                )
        elif token.kind == "GAP":
            if not brackets and _remark_follows(tokens[position + 1 : position + 6]):
                row.append(token.make("REMARK"))
        elif token.kind in ("GIVEN", "WHERE") and not brackets:
            rows.append([token.make("WHERE") if row else token])
        elif token.kind not in ("CELL", "FILLER"):
            row.append(token)
            _track(brackets, token)
    if brackets:
        raise Unreadable(brackets[-1].place, "this bracket is never closed")
    return [kept for row in rows if (kept := _without_remarks(row))]


def _remark_follows(tokens: list[Node]) -> bool:
    """Say whether these begin an equation's number, or a word such as ``\\text{symmetry}``."""
    kinds = [token.kind for token in tokens]
    numbered = kinds[:3] == ["OPEN", "NUMBER", "CLOSE"] and "." in tokens[1].text
    return numbered or (
        kinds[:1] == ["NAME"] and tokens[0].text.startswith(r"\mathrm") and "RELATION" not in kinds
    )


def _without_remarks(row: list[Node]) -> list[Node]:
    """A remark runs to the end of its line, unless it opens the line or a step follows it."""
    while row and row[0].kind in ("REMARK", "COMMA"):
        row = row[1:]
    cut = next((i for i, token in enumerate(row) if token.kind == "REMARK"), len(row))
    if any(token.kind in UNFINISHED for token in row[cut:]):
        raise Unreadable(row[cut].place, "put words on a line of their own, or after a % at the end of one")
    return row[:cut]


def _track(brackets: list[Node], token: Node) -> None:
    if token.kind in OPENERS:
        brackets.append(token)
        if len(brackets) > DEEPEST:
            raise Unreadable(token.place, f"brackets may be nested at most {DEEPEST} deep")
    elif token.kind in CLOSERS:
        if not brackets:
            raise Unreadable(token.place, "this closes a bracket that was never opened")
        brackets.pop()


def _sums(tokens: list[Node]) -> list[Node]:
    """The character Σ is a sum if what follows it uses its subscript, and otherwise a letter."""
    settled = list(tokens)
    for position, token in enumerate(tokens):
        if token.kind == "CAPITAL":
            after = tokens[position + 1 :]
            ends = next((i for i, t in enumerate(after) if t.kind == "CLOSE"), 0)
            script, rest = (
                (after[2:ends], after[ends + 1 :]) if after and after[0].kind == "SUB" else ([], [])
            )
            term = rest[
                : next((i for i, t in enumerate(rest) if t.kind == "RELATION" and t.spaced), len(rest))
            ]
            repeats = bool(script and term) and term[0].kind in STARTS_OPERAND and script[0] in term
            if repeats or any(t.kind == "RELATION" for t in script):
                settled[position] = token.make("BIG", text="sum" if token.text == r"\Sigma" else "prod")
            else:
                settled[position] = replace(token, kind="NAME")
    return settled


def _bars(tokens: list[Node]) -> list[Node]:
    """Decide whether each bar opens, closes, conditions as in p(t | x), or evaluates as in f|_{x=0}."""
    settled: list[Node] = []
    brackets: list[Node] = []
    for position, token in enumerate(tokens):
        if token.kind == "BAR":
            after_operand = bool(settled) and settled[-1].kind in ENDS_OPERAND
            rest = tokens[position + 1 :]
            if after_operand and token.text == "||" and brackets and brackets[-1].is_a("OPEN", "|"):  # |x||y|
                token = replace(token, text="|")
                settled.append(replace(token, kind="CLOSE"))
                brackets.pop()
            if after_operand and brackets and brackets[-1].is_a("OPEN", token.text):
                token = replace(token, kind="CLOSE")
            elif after_operand and rest and rest[0].kind == "SUB":
                token = replace(token, kind="AT")
            elif after_operand and brackets and _bars_ahead(token, rest) % 2 == 0:
                token = replace(token, kind="MID")
            else:
                token = replace(token, kind="OPEN")
        _track(brackets, token)
        settled.append(token)
    if brackets:
        raise Unreadable(brackets[-1].place, "this bar is never closed; write |x|, or p(t | x) in brackets")
    return settled


def _bars_ahead(bar: Node, tokens: list[Node]) -> int:
    depth = count = 0
    for token in tokens:
        depth += (token.kind in OPENERS) - (token.kind in CLOSERS)
        if depth < 0:
            break
        count += depth == 0 and token.is_a("BAR", bar.text)
    return count


def _differentials(tokens: list[Node]) -> list[Node]:
    """Mark the d that ends each integral."""
    settled = list(tokens)
    waiting: list[list[Node]] = [[]]  # the unfinished integrals in each open bracket
    for position, token in enumerate([*tokens, Node("CLOSE")]):
        kinds = [t.kind for t in tokens[position - 1 : position + 3]]
        if token.kind in OPENERS:
            waiting.append([])
        elif token.kind in CLOSERS:
            if unfinished := waiting.pop():
                raise Unreadable(
                    unfinished[0].place, r"end an integral with its variable, as in \int f(x) dx"
                )
        elif token.kind == "INTEGRAL":
            waiting[-1].append(token)
        elif token.is_a("NAME", "d") and waiting[-1] and kinds[2:3] == ["NAME"] and "SLASH" not in kinds[::3]:
            waiting[-1].pop()
            settled[position] = replace(token, kind="DIFFERENTIAL")
    return settled
