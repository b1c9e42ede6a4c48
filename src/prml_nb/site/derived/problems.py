"""Part each problem from what follows it: for "try it first", and for the sheet of problems."""

from copy import copy
from itertools import takewhile
from urllib.parse import urljoin, urlsplit

from bs4 import BeautifulSoup, Tag
from sphinx.util.osutil import relative_uri

from .pages import Page, Problem, is_problem

SWITCH = """<label class="prml-try pst-js-only" title="Fold away what follows each problem, on every page">
<input type="checkbox" role="switch" autocomplete="off"> Try it first</label>"""
UNFOLD = '<button type="button" class="prml-unfold">Show the solution</button>'
NOT_ON_THE_SHEET = ":scope > :is(h2, h3, h4, h5, h6, section), details.hide, .prml-box"


def fragment(html: str) -> Tag:
    return BeautifulSoup(html, "html.parser").find_all(recursive=False)[0]


def holds_no_problem(section: Tag) -> bool:
    return not any(map(is_problem, [section, *section.select("section")]))


def fold_solutions(page: Page) -> None:
    """Wrap all from each problem's next heading to the end of its exercise. See try-first.js."""
    for problem in page.problems:
        section = problem.element
        after = [*section.find_all("section", recursive=False), *section.find_next_siblings()]
        if parts := list(takewhile(holds_no_problem, after)):
            solution = page.soup.new_tag("div", attrs={"class": "prml-solution"})
            solution.extend(parts)
            section.insert(0, fragment(SWITCH))
            section.insert_after(fragment(UNFOLD), solution)


def for_the_sheet(problem: Problem, sheet: Page) -> str:
    """Return the HTML of a problem alone, with addresses that work from the page ``sheet``."""
    section = copy(problem.element)
    for part in section.select(NOT_ON_THE_SHEET):
        part.extract()
    for element in section.select("[id]:not(svg *)"):
        del element["id"]
    for attribute in ("href", "src"):
        for element in section.select(f"[{attribute}]:not(svg *)"):
            address = urlsplit(urljoin(problem.page.url, str(element[attribute])))
            if not address.scheme and not address.netloc:
                element[attribute] = address._replace(path=relative_uri(sheet.url, address.path)).geturl()
    return section.decode_contents()
