"""The Sphinx extension that turns the notebooks into the site. ``_config.yml`` loads it."""

from sphinx.application import Sphinx
from sphinx.util.typing import ExtensionMetadata


def setup(app: Sphinx) -> ExtensionMetadata:
    parts = ["answers", "assets", "derived", "downloads", "execution", "markdown", "reference", "repository"]
    for part in parts:
        app.setup_extension(f"{__name__}.{part}")
    return {}
