"""All that is derived from the finished pages: anchors, links, folds, the generated pages and the search.

A step is HTML in a cell's output, of which Sphinx knows nothing, so this works on the pages that Sphinx
has written. It writes every page in every build (see ``execution``), so no page is worked on twice.
"""

from pathlib import Path

from bs4 import BeautifulSoup
from sphinx.application import Sphinx
from sphinx.builders.html import StandaloneHTMLBuilder

from .declarations import drop_repeated_declarations
from .listings import LISTINGS, Placeholder, fill_listings
from .numbers import link_numbers
from .pages import Page
from .problems import fold_solutions
from .search import search_index
from .theorems import box_theorems


def finish_pages(app: Sphinx, error: Exception | None) -> None:
    builder = app.builder
    if error or not isinstance(builder, StandaloneHTMLBuilder) or builder.name not in ("html", "dirhtml"):
        return
    paths = {name: Path(builder.get_outfilename(name)) for name in app.env.collect_relations()}
    pages = [  # in the order of the table of contents
        Page(builder.get_target_uri(name), BeautifulSoup(path.read_text("utf-8"), "html.parser"))
        for name, path in paths.items()
    ]
    (app.outdir / "search-index.js").write_text(search_index(pages), "utf-8")
    for page in pages:
        drop_repeated_declarations(page)
    link_numbers(pages)
    fill_listings(pages)
    for page, path in zip(pages, paths.values(), strict=True):
        box_theorems(page)
        fold_solutions(page)
        path.write_text(str(page.soup), "utf-8")


def setup(app: Sphinx) -> None:
    for name in LISTINGS:
        app.add_directive(name, Placeholder)
    app.connect("build-finished", finish_pages)
