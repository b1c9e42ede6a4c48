"""Fixtures of the browser tests. No other test needs Playwright."""

import os
from pathlib import Path

import pytest

pytest.importorskip("playwright")

from playwright.sync_api import sync_playwright  # noqa: E402

from tools.visit import WIDE, Visit, find_chromium, serve  # noqa: E402

BUILD = Path(__file__).parents[2] / "_build"


@pytest.fixture(scope="session")
def browser():
    """A headless Chromium: the one named by $CHROMIUM, or else the one on the PATH."""
    path = find_chromium()
    if path is None:
        stop = pytest.fail if os.environ.get("CI") else pytest.skip
        stop("The browser tests need Chromium: put `chromium` on the PATH, or set CHROMIUM to its path.")
    with sync_playwright() as playwright:
        yield playwright.chromium.launch(executable_path=path)


@pytest.fixture(scope="session")
def site():
    assert (BUILD / "html" / "index.html").exists(), "Run `make book` first."
    with serve(BUILD) as address:
        yield f"{address}html/"


@pytest.fixture
def visit(browser, site):
    yield lambda name, size=WIDE, site=site: Visit(browser, f"{site}{name}.html", site, size)
    for context in browser.contexts:
        context.close()
