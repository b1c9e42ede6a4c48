"""Give each page that has answer boxes the scripts, and the checker, that mark them."""

import json
import os
import shutil
from collections import Counter
from functools import cache
from pathlib import Path
from typing import Any

from bs4 import BeautifulSoup
from sphinx.application import Sphinx
from sphinx.util import logging

from . import runtime

SCRIPTS = Path(__file__).with_name("answering")
STYLE = runtime.LIBRARY / "boxes" / "boxes.css"
FOLDER = "answering"  # in the site's _static
SECONDS = 30  # after which a page ends a check
logger = logging.getLogger(__name__)


def copy_assets(app: Sphinx) -> None:
    folder = app.outdir / "_static" / FOLDER
    shutil.copytree(SCRIPTS, folder, dirs_exist_ok=True)
    shutil.copy(STYLE, folder)
    app.add_css_file(f"{FOLDER}/{STYLE.name}", priority=910)  # after the book's
    checker_files.cache_clear()


@cache
def checker_files(folder: Path) -> dict[str, Any] | None:
    """Publish the checker when the first page needs it. A book with no boxes needs no npm."""
    try:
        return runtime.publish(folder)
    except runtime.Unavailable as error:
        message = f"Answer boxes will point to Jupyter, since Pyodide could not be fetched: {error}."
        if os.environ.get("CI"):
            raise SystemExit(message) from error
        print(f"\n{message}", flush=True)  # a warning would fail the build, and a quiet one hides the log
        return None


def add_scripts(app: Sphinx, page: str, template: str, context: dict[str, Any], doctree: object) -> None:
    body = context.get("body", "")
    if 'class="prml-box"' not in body:
        return
    keys = Counter(box["data-key"] for box in BeautifulSoup(body, "html.parser").select("form.prml-box"))
    for key in (key for key, count in keys.items() if count > 1):
        logger.warning(f"two boxes have the key {key!r}, and would share one saved answer", location=page)
    settings = {
        "page": page,
        "files": checker_files(app.outdir / "_static" / FOLDER),
        "worker": f"worker.js?v={runtime.digest([(SCRIPTS / 'worker.js').read_bytes()])}",
        "seconds": SECONDS,
    }
    app.add_js_file(f"{FOLDER}/checker.js", loading_method="defer")
    app.add_js_file(f"{FOLDER}/saved.js", loading_method="defer")
    app.add_js_file(f"{FOLDER}/speech.js", loading_method="defer")
    attributes: dict[str, Any] = {"data-settings": json.dumps(settings)}
    app.add_js_file(f"{FOLDER}/boxes.js", loading_method="defer", **attributes)


def setup(app: Sphinx) -> None:
    app.connect("builder-inited", copy_assets)
    app.connect("html-page-context", add_scripts)
