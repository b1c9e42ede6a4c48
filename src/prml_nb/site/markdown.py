"""Make a Markdown cell mean on the site what it means in JupyterLab."""

from pathlib import Path
from typing import Any

import nbformat
from docutils import nodes
from myst_parser.mdit_to_docutils.base import default_slugify
from sphinx.addnodes import pending_xref
from sphinx.application import Sphinx
from sphinx.transforms import SphinxTransform


class AsInJupyter(SphinxTransform):
    default_priority = 500  # before MyST resolves links

    def apply(self, **kwargs: Any) -> None:
        # Sphinx would wrap $$...$$ in a split environment, where \tag and align* are errors.
        for math in self.document.findall(nodes.math_block):
            if not math["nowrap"]:
                math["nowrap"] = True
                math[:] = [nodes.Text(rf"\[{math.astext()}\]")]
        for slip in self.env.temp_data.get("slips", []):  # MyST links only to what it has in this table
            slugs = self.env.metadata[self.env.docname].setdefault("myst_slugs", {})
            slugs[default_slugify(f"cell-id={slip}")] = (None, slip, "")
        # JupyterLab names a heading #Your-turn, and MyST names it #your-turn.
        for xref in self.document.findall(pending_xref):
            if xref.get("reftargetid"):
                xref["reftargetid"] = default_slugify(xref["reftargetid"])
        for link in self.document.findall(nodes.reference):
            if link.get("id_link") and link["refuri"][1:] not in self.document.nameids:
                link["refuri"] = "#" + default_slugify(link["refuri"][1:])


def anchor_slips(app: Sphinx, docname: str, source: list[str]) -> None:
    """Anchor each Markdown cell whose id starts with "slip-". JupyterLab knows it as #cell-id=slip-..."""
    if Path(app.env.doc2path(docname)).suffix == ".ipynb" and '"slip-' in source[0]:
        notebook = nbformat.reads(source[0], as_version=4)
        for cell in notebook.cells:
            if cell.cell_type == "markdown" and cell.get("id", "").startswith("slip-"):
                cell.source = f'<div id="{cell.id}"></div>\n\n{cell.source}'
                app.env.temp_data.setdefault("slips", []).append(cell.id)
        source[0] = nbformat.writes(notebook)


def setup(app: Sphinx) -> None:
    app.connect("source-read", anchor_slips)
    app.add_transform(AsInJupyter)
