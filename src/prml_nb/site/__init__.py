"""The Sphinx extension that turns the notebooks into the site. ``_config.yml`` loads it."""

from sphinx.application import Sphinx
from sphinx.util.typing import ExtensionMetadata


def setup(app: Sphinx) -> ExtensionMetadata:
    for part in ("assets", "execution", "markdown", "proved", "reference", "repository"):
        app.setup_extension(f"{__name__}.{part}")
    return {}
