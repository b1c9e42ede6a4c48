"""Show the code that a page talks about, read from the function itself so that it cannot go stale."""

import ast
import inspect
import textwrap
from collections.abc import Callable
from dataclasses import dataclass
from html import escape
from importlib.resources import files
from typing import Any

from pygments import highlight
from pygments.formatters import HtmlFormatter
from pygments.lexers import PythonLexer

from ..prose import as_html

STYLE = " ".join(files(__package__).joinpath("listing.css").read_text("utf-8").split())


@dataclass(frozen=True, repr=False)
class Listing:
    """Source code under a title. It displays itself, folded."""

    title: str
    code: str

    def __repr__(self) -> str:
        return self.code

    def _repr_html_(self) -> str:
        marked = highlight(self.code, PythonLexer(), HtmlFormatter(nowrap=True, classprefix="prml-"))
        lines = "".join(
            f'<span style="--indent:{len(plain) - len(plain.lstrip())}">{line}\n</span>'
            for plain, line in zip(self.code.split("\n"), marked.split("\n"), strict=False)
        )
        return (
            f'<style>{STYLE}</style><div class="prml-source"><details><summary>{self.title}</summary>'
            f"<pre>{lines}</pre></details></div>"
        )


def source(*functions: Callable[..., Any], title: str | None = None) -> Listing:
    """Display the source of functions or classes, folded. Each keeps the first paragraph of its docstring.

    `title` is the line that the reader clicks, in which ``$...$`` is mathematics. By default it names them.

    Examples
    --------
    >>> from prml_nb import monte_carlo
    >>> source(monte_carlo).code.splitlines()[0]
    'def monte_carlo(samples: ArrayLike) -> Estimate:'
    """
    if not functions:
        raise TypeError("source needs a function or a class to show")
    code = "\n\n\n".join(map(_code, functions))
    names = ", ".join(f"<code>{escape(function.__qualname__)}</code>" for function in functions)
    return Listing(as_html(title) if title else f"The code of {names}", code)


def _code(function: Callable[..., Any]) -> str:
    text = textwrap.dedent(inspect.getsource(function))
    lines, definition = text.splitlines(), ast.parse(text).body[0]
    if isinstance(definition, ast.FunctionDef | ast.ClassDef) and ast.get_docstring(definition):
        docstring = definition.body[0]
        span = slice(docstring.lineno - 1, docstring.end_lineno)
        summary, gap, _ = "\n".join(lines[span]).partition("\n\n")
        if gap:
            lines[span] = [summary + lines[span][-1][-3:]]  # with the closing quotes
    owner, _, name = function.__qualname__.rpartition(".")
    if owner.isidentifier():  # several classes may have a method of this name
        lines.insert(0, f"# {owner}.{name}")
    return "\n".join(lines)
