"""Parse the tokens of one statement with grammar.lark."""

from functools import cache
from importlib.resources import files

from lark import Lark, Token, Tree, UnexpectedToken

from .tree import Node, Place, Unreadable

MISPLACED = {
    "RELATION": "a relation needs an expression on each side, as in a = b",
    "CLOSE": "something is missing before this bracket",
    "SUP": "a power needs a base and an exponent, as in x^2 or e^{-x}",
    "SUB": "a subscript follows a letter, as in x_n",
    "PROPERTY": "a property follows a name in a hypothesis, as in: given A symmetric",
    "DIFFERENTIAL": r"put the integrand before its differential, as in \int 1 dx",
    "WORD": "put words after a %, where they are a comment",
}


@cache
def _parser() -> Lark:
    return Lark(files(__package__).joinpath("grammar.lark").read_text("utf-8"), parser="lalr", start="list")


def parse(tokens: list[Node]) -> Node:
    """Return the tree of a statement. Its kinds are the grammar's rules, and its leaves are the tokens."""
    parser = _parser().parse_interactive()
    for position, token in enumerate(tokens):
        try:
            parser.feed_token(Token(token.kind, str(position)))
        except UnexpectedToken:
            advice = MISPLACED.get(token.kind, "a number, a letter or a bracket is needed here")
            raise Unreadable(token.place, advice) from None
    try:
        return _node(parser.feed_eof(), tokens)
    except UnexpectedToken:
        last = tokens[-1].place
        line_end = len(last.text[: last.offset]) + len(last.text[last.offset :].partition("\n")[0])
        raise Unreadable(Place(last.text, line_end), "the formula stops too soon; finish it") from None


def _node(tree: Tree | Token, tokens: list[Node]) -> Node:
    if isinstance(tree, Token):
        return tokens[int(tree)]
    parts = [_node(child, tokens) for child in tree.children]
    return parts[0].make(str(tree.data), *parts)
