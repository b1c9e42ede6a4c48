"""Offer each page's notebook, also from a folder, and the PDF of the whole book if one is being made."""

import json
import os
from pathlib import Path
from typing import Any

from docutils import nodes
from sphinx.application import Sphinx


def add_downloads(app: Sphinx, name: str, template: str, context: dict[str, Any], _: nodes.document) -> None:
    if context.get("sourcename"):
        # From a folder a browser may run a script, but not fetch or save a file: see navigation.js.
        source = Path(app.env.doc2path(name)).read_bytes().decode("utf-8")
        script = app.outdir / "_sources" / f"{context['sourcename']}.js"
        script.parent.mkdir(parents=True, exist_ok=True)
        script.write_text(f"document.currentScript.source = {json.dumps(source)};\n", "utf-8")
    if pdf := os.environ.get("PRML_NB_PDF"):  # `make pdf` sets this to the file that it is about to write
        url = context["book_pdf"] = context["pathto"](pdf, True)
        for button in context["header_buttons"]:
            if button.get("label") == "download-buttons":
                button["buttons"].append(
                    {"type": "link", "url": url, "text": "Whole book", "icon": "fas fa-book", "label": "pdf"}
                )


def setup(app: Sphinx) -> None:
    app.connect("html-page-context", add_downloads, priority=900)  # after the theme has made its buttons
