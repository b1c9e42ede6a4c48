"""The three listings of the whole book. Each is a directive, with a template of the same name."""

from bs4 import BeautifulSoup
from docutils import nodes
from jinja2 import Environment, PackageLoader, StrictUndefined
from markupsafe import Markup
from sphinx.util.docutils import SphinxDirective

from ...prose import as_html
from .numbers import equations_by_number
from .pages import Page, in_order
from .problems import for_the_sheet

LISTINGS = ["what-is-proved", "problem-sheet", "index-of-numbers"]
TEMPLATES = Environment(loader=PackageLoader(__package__), autoescape=True, undefined=StrictUndefined)
TEMPLATES.filters["prose"] = lambda text: Markup(as_html(text))
TEMPLATES.filters["for_the_sheet"] = lambda problem, sheet: Markup(for_the_sheet(problem, sheet))


class Placeholder(SphinxDirective):
    """Stands for a listing until every page has been written."""

    def run(self) -> list[nodes.Node]:
        return [nodes.raw("", f'<div data-listing="{self.name}"></div>', format="html")]


def fill_listings(pages: list[Page]) -> None:
    problems = [problem for page in pages for problem in page.problems]
    exercises = sorted((each for each in problems if each.number), key=lambda each: in_order(each.number))
    book = {
        "pages": pages,
        "exercises": exercises,
        "other_problems": [problem for problem in problems if not problem.number],
        "equations": equations_by_number(pages),
    }
    for page in pages:
        for placeholder in page.article.select("[data-listing]"):
            template = TEMPLATES.get_template(f"{placeholder['data-listing']}.html")
            placeholder.replace_with(BeautifulSoup(template.render(book, here=page), "html.parser"))
