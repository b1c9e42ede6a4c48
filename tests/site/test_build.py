"""Build a three-page book with the real configuration, and change it between builds."""

import os
import shutil
import subprocess
import sys
from pathlib import Path

import nbformat
import pytest
from bs4 import BeautifulSoup
from nbformat.v4 import new_code_cell, new_markdown_cell, new_notebook

ROOT = Path(__file__).parents[2]
STEP = '<div class="prml-step" data-status="{}" data-statement="a &lt; b" data-reason="{}"></div>'


def write_notebook(book, code):
    slip = new_markdown_cell("A slip.", id="slip-of-sign")
    notebook = new_notebook(cells=[new_markdown_cell("# Lemma\n\n## Your turn"), slip, new_code_cell(code)])
    notebook.metadata.kernelspec = {"name": "python3", "display_name": "Python 3", "language": "python"}
    nbformat.write(notebook, book / "lemma.ipynb")


def write_steps(book, *steps):
    html = "".join(STEP.format(*step) for step in steps)
    write_notebook(book, f"from IPython.display import HTML\nHTML({html!r})")


@pytest.fixture
def book(tmp_path):
    """A book with its own copy of the library, which a test may break."""
    shutil.copytree(ROOT / "src", tmp_path / "src")
    book = tmp_path / "book"
    book.mkdir()
    shutil.copy(ROOT / "_config.yml", book)
    shutil.copy(ROOT / "book" / "reference" / "proved.ipynb", book)
    (book / "_toc.yml").write_text("format: jb-book\nroot: index\nchapters: [{file: lemma}, {file: proved}]")
    (book / "index.md").write_text(
        "# Front\n\n[Try it](lemma.ipynb#Your-turn) [Slip](lemma.ipynb#cell-id=slip-of-sign)"
    )
    return book


def build(book, *options):
    environment = {name: value for name, value in os.environ.items() if not name.startswith("GITHUB_")}
    command = [Path(sys.executable).with_name("jupyter-book"), "build", "-W", "--keep-going", *options, book]
    environment["PYTHONPATH"] = str(book.parent / "src")
    return subprocess.run(
        command, env=environment, stdout=subprocess.PIPE, stderr=subprocess.STDOUT, text=True
    )


def read(book, name):
    return BeautifulSoup((book / "_build" / "html" / f"{name}.html").read_text("utf-8"), "html.parser")


def test_a_change_in_the_library_runs_the_notebooks_again(book):
    module = book.parent / "src" / "prml_nb" / "answer.py"
    module.write_text("value = 1")
    write_notebook(book, "from prml_nb.answer import value\nassert value == 1, f'fails at {value}'")
    first = build(book)
    assert first.returncode == 0 and "lemma.ipynb: executed" in first.stdout, first.stdout
    module.write_text("value = 23")
    for _ in range(2):  # a failure must not be cached as a success
        broken = build(book)
        assert broken.returncode != 0 and "fails at 23" in broken.stdout


def test_a_change_in_a_data_file_runs_the_notebooks_again(book):
    (book / "marks.csv").write_text("old marks")
    write_notebook(book, "print(open('marks' + '.csv').read())")
    assert build(book).returncode == 0
    (book / "marks.csv").write_text("new marks")
    assert build(book).returncode == 0
    assert read(book, "lemma").select_one(".cell_output").text.strip() == "new marks"
    assert "lemma.ipynb: executed" in build(book, "--all").stdout


def test_a_warning_in_a_cell_fails_the_build(book):
    write_notebook(book, "import numpy as np\nnp.log(0)")
    result = build(book)
    assert result.returncode != 0 and "divide by zero" in result.stdout


def test_a_fault_in_the_markdown_fails_every_build(book):
    write_notebook(book, "1 + 1")
    (book / "index.md").write_text("# Front\n\n### Too deep")
    for _ in range(2):
        result = build(book)
        assert result.returncode != 0 and "H1 to H3" in result.stdout


def test_what_is_proved_follows_the_notebook(book):
    write_steps(book, ("proved", ""), ("proved", ""), ("refuted", ""), ("assumed", "&lt;b&gt;Jensen, $f$"))
    assert build(book).returncode == 0
    listing = read(book, "proved").select_one(".prml-proved")
    assert listing.a["href"] == "lemma.html"
    assert listing.summary.text == "2 proved"
    assumed = listing.select_one(".prml-assumed")
    assert " ".join(assumed.text.split()) == r"Step 4. <b>Jensen, \(f\) \[a < b\]"
    assert read(book, "index").find("a", string="Try it")["href"] == "lemma.html#your-turn"
    assert read(book, "index").find("a", string="Slip")["href"] == "lemma.html#slip-of-sign"
    assert read(book, "lemma").find(id="slip-of-sign").find_next().text == "A slip."

    write_steps(book, ("proved", ""))
    assert build(book).returncode == 0
    listing = read(book, "proved").select_one(".prml-proved")
    assert listing.summary.text == "1 proved"
    assert not listing.select(".prml-assumed")


def test_buttons_need_a_repository_and_show_no_token(book):
    write_notebook(book, "1 + 1")
    assert build(book).returncode == 0
    assert not read(book, "lemma").select("a[href^=http]")

    subprocess.run(["git", "init", "-q", "-b", "main"], cwd=book, check=True)
    remote = "https://me:hunter2@github.com/owner/book.git"
    subprocess.run(["git", "remote", "add", "origin", remote], cwd=book, check=True)
    second = build(book)
    assert second.returncode == 0 and "lemma.ipynb: executed" not in second.stdout
    assert {link["href"] for link in read(book, "lemma").select("a[href^=http]")} == {
        "https://mybinder.org/v2/gh/owner/book/main?urlpath=lab/tree/lemma.ipynb",
        "https://github.com/owner/book",
        "https://github.com/owner/book/blob/main/lemma.ipynb?plain=1",
    }
    assert not [
        path for path in book.glob("_build/**/*") if path.is_file() and b"hunter2" in path.read_bytes()
    ]
