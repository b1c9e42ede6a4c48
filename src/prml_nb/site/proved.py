"""The ``what-is-proved`` directive: every notebook's steps, taken from the outputs on its page."""

import re
from pathlib import Path

from bs4 import BeautifulSoup
from docutils import nodes
from jinja2 import Template
from markupsafe import Markup, escape
from sphinx.application import Sphinx
from sphinx.util.docutils import SphinxDirective

TEMPLATE = Path(__file__).parent / "templates" / "proved.html"


class Placeholder(nodes.General, nodes.Element):
    """Stands for the list until every notebook has been read."""


class WhatIsProved(SphinxDirective):
    def run(self) -> list[nodes.Node]:
        return [Placeholder()]


def with_math(text: str) -> Markup:
    """Return plain text as HTML, with what stands between dollar signs marked for MathJax."""
    return Markup(re.sub(r"\$([^$]+)\$", r'<span class="math">\\(\1\\)</span>', str(escape(text))))


def collect_steps(app: Sphinx, doctree: nodes.document) -> None:
    """Keep a page's steps in its metadata, which Sphinx drops when the page changes."""
    app.env.metadata[app.env.docname]["steps"] = [
        {name: step.get(f"data-{name}", "") for name in ("status", "statement", "reason")}
        for output in doctree.findall(nodes.raw)
        if "prml-step" in output.astext()
        for step in BeautifulSoup(output.astext(), "html.parser").select(".prml-step")
    ]


def list_steps(app: Sphinx, doctree: nodes.document, docname: str) -> None:
    for placeholder in list(doctree.findall(Placeholder)):
        pages = [
            {
                "title": app.env.titles[name].astext(),
                "url": app.builder.get_relative_uri(docname, name),
                "steps": steps,
            }
            for name in app.env.collect_relations()  # in the order of the table of contents
            if (steps := app.env.metadata[name]["steps"])
        ]
        html = Template(TEMPLATE.read_text("utf-8"), autoescape=True).render(pages=pages, with_math=with_math)
        placeholder.replace_self(nodes.raw("", html, format="html"))


def setup(app: Sphinx) -> None:
    app.add_directive("what-is-proved", WhatIsProved)
    app.connect("doctree-read", collect_steps)
    app.connect("doctree-resolved", list_steps)
