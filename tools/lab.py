"""Run a notebook in a private JupyterLab on loopback, in a browser tab."""

import json
import os
import secrets
import subprocess
import sys
import tempfile
import time
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path

import nbformat
from playwright.sync_api import Browser, Page


@contextmanager
def run_in_lab(browser: Browser, cells: list[str]) -> Iterator[Page]:
    """Yield a tab in which the code `cells` have all been run."""
    with tempfile.TemporaryDirectory() as folder, _server(Path(folder)) as address:
        notebook = nbformat.v4.new_notebook(cells=[nbformat.v4.new_code_cell(cell) for cell in cells])
        notebook.metadata.kernelspec = {"name": "python3", "display_name": "Python 3"}
        for cell in notebook.cells:
            cell.metadata.jupyter = {"source_hidden": True}
        nbformat.write(notebook, Path(folder, "figure.ipynb"))
        with browser.new_page(viewport={"width": 1200, "height": 1600}) as page:
            page.set_default_timeout(120_000)
            page.goto(address)
            page.wait_for_function(
                "window.jupyterapp?.shell.currentWidget?.sessionContext?.session?.kernel?.status === 'idle'"
            )
            page.evaluate("jupyterapp.commands.execute('notebook:run-all-cells')")
            yield page


@contextmanager
def _server(folder: Path) -> Iterator[str]:
    token = secrets.token_hex()
    private = {f"JUPYTER_{kind}_DIR": str(folder / kind) for kind in ("CONFIG", "DATA", "RUNTIME")}
    options = [
        *("--no-browser", "--allow-root", "--ip=127.0.0.1", "--port=0", f"--notebook-dir={folder}"),
        "--LabApp.expose_app_in_browser=True",
        # These three would otherwise reach for the network.
        "--LabApp.news_url=None",
        "--LabApp.check_for_updates_class=jupyterlab.NeverCheckForUpdate",
        "--LabApp.extension_manager=readonly",
    ]
    environment = os.environ | private | {"JUPYTER_TOKEN": token, "PRML_NB_STATIC": "0"}
    command = [sys.executable, "-m", "jupyterlab", *options]
    with (folder / "log").open("w") as log, subprocess.Popen(command, env=environment, stderr=log) as server:
        try:
            deadline = time.monotonic() + 120
            while not any(folder.glob("RUNTIME/jpserver-*.html")):  # written after the JSON file
                if server.poll() is not None or time.monotonic() > deadline:
                    raise RuntimeError(f"JupyterLab did not start:\n{(folder / 'log').read_text()}")
                time.sleep(0.1)
            port = json.loads(next(folder.glob("RUNTIME/jpserver-*.json")).read_text())["port"]
            yield f"http://127.0.0.1:{port}/doc/tree/figure.ipynb?token={token}"
        finally:
            server.terminate()
