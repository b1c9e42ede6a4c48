"""Open a built page in a browser, and say what is wrong with it."""

import os
import shutil
import threading
from collections.abc import Iterator
from contextlib import contextmanager
from functools import partial
from http.server import SimpleHTTPRequestHandler, ThreadingHTTPServer
from pathlib import Path
from typing import Literal

from playwright.sync_api import Browser, ConsoleMessage, ViewportSize

Media = Literal["screen", "print"]
WIDE: ViewportSize = {"width": 1440, "height": 1000}
PHONE: ViewportSize = {"width": 375, "height": 740}


def find_chromium() -> str | None:
    return shutil.which(os.environ.get("CHROMIUM", "chromium"))


class QuietHandler(SimpleHTTPRequestHandler):
    def log_message(self, *arguments: object, **named: object) -> None:
        pass


@contextmanager
def serve(folder: Path) -> Iterator[str]:
    """Serve a folder on loopback, and yield its address."""
    with ThreadingHTTPServer(("127.0.0.1", 0), partial(QuietHandler, directory=folder)) as server:
        threading.Thread(target=server.serve_forever, daemon=True).start()
        try:
            yield f"http://127.0.0.1:{server.server_port}/"
        finally:
            server.shutdown()


class Visit:
    """A tab that has loaded ``url``, with its mathematics typeset and its figures live."""

    def __init__(
        self, browser: Browser, url: str, site: str, size: ViewportSize = WIDE, media: Media = "screen"
    ):
        self.site = site
        self.errors: list[str] = []
        self.requests: list[str] = []
        self.page = page = browser.new_page(viewport=size, color_scheme="light", reduced_motion="reduce")
        page.set_default_timeout(120_000)  # a page can have thousands of formulas
        page.emulate_media(media=media)
        page.add_init_script(path=Path(__file__).with_suffix(".js"))
        page.on("pageerror", lambda error: self.errors.append(f"script error: {error}"))
        page.on("console", self.note_message)
        page.on("request", lambda request: self.requests.append(request.url))
        page.goto(url)
        self.errors += page.evaluate("audit.settle()")

    def note_message(self, message: ConsoleMessage) -> None:
        if message.type == "error":
            self.errors.append(f"console error: {message.text} {message.location['url']}")

    def faults(self) -> list[str]:
        """Script errors, outside requests, broken, raw or cut-off TeX, and sideways scroll."""
        outside = [url for url in self.requests if not url.startswith((self.site, "data:", "blob:"))]
        return (
            self.errors
            + [f"outside request: {url}" for url in outside]
            + self.page.evaluate("audit.faults()")
        )
