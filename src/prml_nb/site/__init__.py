"""The Sphinx extension that turns the notebooks into the site. ``_config.yml`` loads it."""

from sphinx.application import Sphinx
from sphinx.util.typing import ExtensionMetadata


def setup(app: Sphinx) -> ExtensionMetadata:
    for part in ("assets", "derived", "downloads", "execution", "markdown", "reference", "repository"):
        app.setup_extension(f"{__name__}.{part}")
    return {}
