"""Make every "(14.16)" in the text a link to the step that has that number."""

import re
from collections import defaultdict

from bs4 import NavigableString, Tag

from .pages import NUMBER, Equation, Page, in_order

CITATION = re.compile(rf"(\({NUMBER}\))")
NO_LINKS_IN = """a, button, code, form, pre, script, style, summary, svg, textarea, h1, h2, h3, h4, h5, h6,
    .math, .prml-tag, .prml-stage"""


def equations_by_number(pages: list[Page]) -> dict[str, list[Equation]]:
    """Return the places of each of PRML's equations, the best first."""
    found = defaultdict(list)
    for equation in sorted((each for page in pages for each in page.equations), key=lambda each: each.rank):
        if re.fullmatch(NUMBER, equation.number):
            found[equation.number].append(equation)
    return {number: found[number] for number in sorted(found, key=in_order)}


def link_numbers(pages: list[Page]) -> None:
    equations = equations_by_number(pages)
    for page in pages:
        for text in page.article.find_all(string=CITATION):
            if type(text) is NavigableString and text.parent and not text.parent.css.closest(NO_LINKS_IN):
                pieces = CITATION.split(text)  # words and citations by turns
                text.replace_with(*(cite(piece, text.parent, page, equations) for piece in pieces))


def cite(piece: str, where: Tag, page: Page, equations: dict[str, list[Equation]]) -> Tag | str:
    """Return a link for a citation of an equation that the book has, and any other text as it is."""
    places = equations.get(piece[1:-1], []) if CITATION.fullmatch(piece) else []
    if not places:
        return piece
    steps_here = [place for place in places if place.page is page and place.way != "stated"]
    target = (steps_here or places)[0]
    if where.css.closest(".prml-step, .prml-sum"):  # a step uses the version that its own page gave last
        above = [place for place in steps_here if position(place.element) < position(where)]
        target = max(above, key=lambda place: position(place.element), default=target)
    if any(parent is target.element for parent in where.parents):
        return piece
    return page.soup.new_tag("a", attrs={"class": "prml-cite", "href": target.url(page)}, string=piece)


def position(element: Tag) -> tuple[int, int]:
    return element.sourceline or 0, element.sourcepos or 0
