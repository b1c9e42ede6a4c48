"""How the build brings the checker to pages with answer boxes."""

import io
import json
import os
import shutil
import subprocess
import sys
import zipfile
from pathlib import Path

import pytest
from bs4 import BeautifulSoup

from prml_nb.boxes.forms import scratchpad_form
from prml_nb.site import runtime

ROOT = Path(__file__).parents[2]


def build_without_npm(book, keys, **environment):
    shutil.copy(ROOT / "_config.yml", book)
    (book / "_toc.yml").write_text("format: jb-book\nroot: index")
    forms = "\n\n".join(scratchpad_form(key, "", {}) for key in keys)
    (book / "index.md").write_text(f"# Front\n\n{forms}", "utf-8")
    environment = os.environ | {"PATH": "", "CI": "", "XDG_CACHE_HOME": str(book / ".cache")} | environment
    command = [Path(sys.executable).with_name("jupyter-book"), "build", "-W", "--keep-going", book]
    result = subprocess.run(command, env=environment, capture_output=True, text=True)
    return result.returncode, result.stdout + result.stderr


def test_without_npm_the_book_builds_and_says_so_once(tmp_path):
    code, output = build_without_npm(tmp_path, ["one", "two"])
    assert code == 0, output
    assert sum("npm is not installed" in line for line in output.splitlines()) == 1
    page = BeautifulSoup((tmp_path / "_build/html/index.html").read_text("utf-8"), "html.parser")
    assert json.loads(page.select_one("[data-settings]")["data-settings"])["files"] is None


def test_without_npm_ci_fails(tmp_path):
    code, output = build_without_npm(tmp_path, ["one"], CI="true")
    assert code != 0 and "npm is not installed" in output


def test_two_boxes_with_one_key_fail_the_build(tmp_path):
    code, output = build_without_npm(tmp_path, ["one", "one"])
    assert code != 0 and "two boxes have the key 'one'" in output


def test_the_zip_follows_the_library_and_nothing_else(tmp_path, monkeypatch):
    library = shutil.copytree(runtime.LIBRARY, tmp_path / "prml_nb")
    before = runtime.library_zip()
    monkeypatch.setattr(runtime, "LIBRARY", library)
    (library / "boxes" / "replies.py").touch()
    assert runtime.library_zip() == before
    (library / "symbolic" / "marking.py").write_text("changed = True")
    with zipfile.ZipFile(io.BytesIO(runtime.library_zip())) as archive:
        assert archive.read("prml_nb/symbolic/marking.py") == b"changed = True"


@pytest.mark.parametrize("folder", [runtime.RECIPE, ROOT / "tools" / "biome"], ids=["pyodide", "biome"])
def test_a_lock_file_pins_by_hash_and_names_no_registry(folder):
    packages = json.loads((folder / "package-lock.json").read_text())["packages"]
    fetched = [package for name, package in packages.items() if name]
    assert fetched and all("integrity" in package and "resolved" not in package for package in fetched)
