"""Labels that mix words with $mathematics$, as SVG and as speech. Words always stay text."""

import re
from functools import cache, lru_cache
from html import escape
from pathlib import Path
from typing import NamedTuple

import matplotlib
from matplotlib.font_manager import FontProperties
from matplotlib.textpath import text_to_path

from ..prose import runs
from .internals import character_of
from .paths import path_data

EM = 100  # text is laid out at this size, then scaled
MATH_SCALE = 1.13  # Computer Modern looks smaller than a sans serif of the same size
SYNONYMS = {  # common TeX that mathtext knows by another name
    r"\le": r"\leq",
    r"\ge": r"\geq",
    r"\tfrac": r"\frac",
    r"\lvert": "|",
    r"\rvert": "|",
    r"\lVert": r"\|",
    r"\rVert": r"\|",
    r"\mathdefault": "",  # in the ticks of a log scale, it would bring in a third typeface
}


class Line(NamedTuple):
    """A line of SVG text that starts at the origin, at a font size of EM."""

    svg: str
    width: float
    ascent: float
    descent: float


def as_inline_svg(text: str) -> str:
    """Return HTML that needs no MathJax, for text that changes too often to wait for it."""
    html = ""
    for run, math in runs(text):
        if math:
            svg, width, ascent, descent = _formula(run)
            html += (
                f'<svg role="img" aria-label="{as_speech(f"${run}$")}" '
                f'viewBox="0 {-ascent:.0f} {width:.0f} {ascent + descent:.0f}" '
                f'style="width:{width / EM:.2f}em;vertical-align:{-descent / EM:.2f}em">{svg}</svg>'
            )
        else:
            html += escape(run)
    return html


def as_plain(text: str) -> str:
    """Return the nearest plain text, for places that cannot show a formula."""

    def plain(tex: str) -> str:
        tex = _respelled(tex)
        tex = re.sub(r"\\(?:math[a-z]+|text|boldsymbol|operatorname|left|right)\b|\\[,;!]", "", tex)
        tex = re.sub(r"\\frac{(.*?)}{(.*?)}", r"(\1)/(\2)", tex)
        return re.sub("[{}]", "", re.sub(r"\\([A-Za-z]+|.)", lambda command: character_of(command[1]), tex))

    return "".join(plain(run) if math else run for run, math in runs(text))


def as_speech(text: str) -> str:
    """Return words for a screen reader, escaped for an attribute."""
    return escape(as_plain(text))


@lru_cache(maxsize=4096)
def typeset(text: str, has_math: bool) -> Line:
    """Lay out one line: words as SVG text, mathematics as outlines in the typeface of the page's formulas."""
    svg, x, ascent, descent = "", 0.0, 0.74 * EM, 0.21 * EM
    for run, math in runs(text) if has_math else [(text, False)]:
        if math:
            formula = _formula(run)
            svg += f'<g transform="translate({x:.0f})" data-tex="{escape(run)}">{formula.svg}</g>'
            x += formula.width
            ascent, descent = max(ascent, formula.ascent), max(descent, formula.descent)
        else:
            width = sum(_helvetica_widths().get(ord(letter), 584) for letter in run) * EM / 1000
            fitted = f' textLength="{width:.0f}"' * has_math  # or a wider typeface would run into a formula
            svg += f'<text x="{x:.0f}"{fitted}>{escape(run)}</text>'
            x += width
    return Line(svg, x, ascent, descent)


@lru_cache(maxsize=4096)
def _formula(tex: str) -> Line:
    tex = re.sub(r"\\mathbb ?({\w}|\w)", r"\\mathrm{\\mathbb{\1}}", _respelled(tex))  # or it would be slanted
    font = FontProperties(size=EM, math_fontfamily="cm")
    width, height, descent = text_to_path.get_text_width_height_descent(f"${tex}$", font, ismath=True)
    glyphs, outlines, rules = text_to_path.get_glyphs_mathtext(font, f"${tex}$")
    svg = "".join(
        f'<path transform="translate({x:.0f} {y:.0f})scale({scale:.2g})" '
        f'd="{path_data(matplotlib.path.Path(*outlines[glyph]))}"/>'
        for glyph, x, y, scale in glyphs
        if len(outlines[glyph][0])
    )
    svg += "".join(f'<path d="{path_data(matplotlib.path.Path(*rule))}"/>' for rule in rules)
    svg = f'<g transform="scale({MATH_SCALE} -{MATH_SCALE})">{svg}</g>'
    return Line(svg, width * MATH_SCALE, (height - descent) * MATH_SCALE, descent * MATH_SCALE)


def _respelled(tex: str) -> str:
    return re.sub(r"\\[A-Za-z]+", lambda command: SYNONYMS.get(command[0], command[0]), tex)


@cache
def _helvetica_widths() -> dict[int, int]:
    """Return the widths of the ASCII letters, which Helvetica, Arial and Liberation Sans share."""
    metrics = Path(matplotlib.get_data_path(), "fonts/pdfcorefonts/Helvetica.afm").read_text()
    widths = {int(code): int(width) for code, width in re.findall(r"C (\d+) ; WX (\d+)", metrics)}
    return {code: width for code, width in widths.items() if code < 127}
