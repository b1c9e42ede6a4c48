"""Fixtures of the browser tests. No other test needs Playwright."""

import os

import pytest
from playwright.sync_api import sync_playwright

from tools.visit import find_chromium


@pytest.fixture(scope="session")
def browser():
    """A headless Chromium: the one named by $CHROMIUM, or else the one on the PATH."""
    path = find_chromium()
    if path is None:
        stop = pytest.fail if os.environ.get("CI") else pytest.skip
        stop("The browser tests need Chromium: put `chromium` on the PATH, or set CHROMIUM to its path.")
    with sync_playwright() as playwright:
        yield playwright.chromium.launch(executable_path=path)
