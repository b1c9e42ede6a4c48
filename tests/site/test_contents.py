"""Promises that the built book makes about its own pages."""

import re
from pathlib import Path

import pytest
from bs4 import BeautifulSoup

SITE = Path(__file__).parents[2] / "_build/html/book"
BOOK = Path(__file__).parents[2] / "book"
LESSONS = sorted({*BOOK.glob("ch14/ex*.ipynb"), *BOOK.glob("ch04/*.ipynb")} - {BOOK / "ch04/overview.ipynb"})
HEADINGS = ["problem", "derivation", "numerical-check", "explore", "where-it-breaks", "your-turn"]


def article(path):
    return BeautifulSoup(path.read_text("utf-8"), "html.parser").article


@pytest.mark.parametrize("notebook", LESSONS, ids=lambda path: path.stem)
def test_a_lesson_has_every_part(notebook):
    page = article(SITE / notebook.relative_to(BOOK).with_suffix(".html"))
    parts = {heading: page.find("section", id=heading) for heading in HEADINGS}
    assert all(parts.values()), parts.keys()
    assert page.select(".prml-result")
    assert parts["numerical-check"].select(".prml-table")
    assert parts["explore"].select("input[type=range]")
    assert parts["your-turn"].select("[data-status=refuted]") and parts["your-turn"].find(string="Answer")
    assert not page.select("[data-status=undecided]")


def test_each_number_in_the_corrections_is_on_the_page_that_it_links_to():
    entries = article(SITE / "reference/corrections.html").select("li, tbody tr")
    assert entries
    for entry in entries:
        path, anchor = entry.a.extract()["href"].split("#")
        target = article(SITE / "reference" / path)
        assert target.find(id=anchor)
        computed = [float(number) for number in re.findall(r"\d+\.\d+", target.get_text(" "))]
        for quoted in re.findall(r"(?<![(\d])\d+\.\d+", entry.get_text(" ")):
            assert any(round(x, len(quoted.split(".")[1])) == float(quoted) for x in computed), (quoted, path)
