r"""Text that mixes words with $mathematics$: the reason for a step, a caption, a table's heading.

This needs the standard library alone, so every part of the package can use it, in a browser too.
"""

import re
from html import escape

BETWEEN_DOLLARS = re.compile(r"(?<!\\)\$(.+?)(?<!\\)\$", re.DOTALL)


def runs(text: str) -> list[tuple[str, bool]]:
    r"""Split `text` into (run, is it mathematics?). An escaped or unpaired dollar is a dollar.

    >>> runs(r"\$5 for $x^2$")
    [('$5 for ', False), ('x^2', True)]
    """
    pieces = BETWEEN_DOLLARS.split(text)  # words and mathematics by turns
    return [(run, True) if i % 2 else (run.replace(r"\$", "$"), False) for i, run in enumerate(pieces) if run]


def math_html(tex: str) -> str:
    """Return HTML that the page's MathJax will typeset."""
    return rf'<span class="math">\({escape(tex)}\)</span>'


def as_html(text: str) -> str:
    """Return HTML in which the words stay text, and the mathematics is marked for MathJax."""
    return "".join(math_html(run) if is_math else escape(run) for run, is_math in runs(text))
