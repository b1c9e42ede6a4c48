"""Make a Markdown cell mean on the site what it means in JupyterLab."""

from typing import Any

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
        # JupyterLab names a heading #Your-turn, and MyST names it #your-turn.
        for xref in self.document.findall(pending_xref):
            if xref.get("reftargetid"):
                xref["reftargetid"] = default_slugify(xref["reftargetid"])
        for link in self.document.findall(nodes.reference):
            if link.get("id_link") and link["refuri"][1:] not in self.document.nameids:
                link["refuri"] = "#" + default_slugify(link["refuri"][1:])


def setup(app: Sphinx) -> None:
    app.add_transform(AsInJupyter)
