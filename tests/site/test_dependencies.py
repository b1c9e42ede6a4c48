import nbformat
import pytest
from nbformat.v4 import new_code_cell, new_notebook

from prml_nb.site.dependencies import digest


@pytest.mark.parametrize(
    ("name", "matters"),
    [
        ("book/data/marks.csv", True),
        ("book/helper.py", True),
        ("outside.csv", True),
        ("book/docs/named.csv", True),
        ("book/docs/picture.png", False),
        ("book/prose.md", False),
        ("book/_toc.yml", False),
        ("book/output/html/index.html", False),
        ("book/data/.ipynb_checkpoints/marks.csv", False),
        ("unread.csv", False),
    ],
)
def test_only_a_file_that_a_notebook_may_read_changes_the_digest(tmp_path, name, matters):
    book, path = tmp_path / "book", tmp_path / name
    book.mkdir()
    code = """load("../outside.csv", "Bayes' rule"), load('docs/named.csv')"""
    nbformat.write(new_notebook(cells=[new_code_cell(code)]), book / "page.ipynb")
    path.parent.mkdir(parents=True, exist_ok=True)
    digests = set()
    for content in ("old", "new"):
        path.write_text(content)
        digests.add(digest(book, ["docs"], book / "output"))
    assert len(digests) == 1 + matters
