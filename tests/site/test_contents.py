"""Promises that the built book makes about its own pages."""

import re
from functools import cache
from pathlib import Path

import pytest
from bs4 import BeautifulSoup
from sphinx_external_toc.parsing import parse_toc_yaml

from prml_nb.site.derived.pages import EXERCISE, heading, is_problem

ROOT = Path(__file__).parents[2]
SITE = ROOT / "_build" / "html"
PAGES = [(SITE / name).with_suffix(".html") for name in parse_toc_yaml(ROOT / "_toc.yml")]
REFERENCE = SITE / "book" / "reference"


@cache
def article(path):
    return BeautifulSoup(path.read_text("utf-8"), "html.parser").article


def exercises():
    return [
        part for page in PAGES for part in article(page).select("section") if EXERCISE.match(heading(part))
    ]


def test_every_exercise_opens_with_its_problem_and_has_checked_steps():
    for exercise in exercises():
        assert is_problem(exercise.section), heading(exercise)
        assert exercise.select(".prml-solution [data-status=proved]"), heading(exercise)


@pytest.mark.parametrize(
    "path", [path for path in PAGES if path.match("ch14/ex*")], ids=lambda path: path.stem
)
def test_a_page_of_chapter_14_has_a_result_a_check_and_a_slider(path):
    for part in (".prml-result", ".prml-table", "input[type=range]"):
        assert article(path).select(part), part
    assert not article(path).select("[data-status=undecided]")


@pytest.mark.parametrize(("name", "selector"), [("problems", "h2 a"), ("numbers", "li a")])
def test_every_exercise_is_listed_once(name, selector):
    titles = [link.text for link in article(REFERENCE / f"{name}.html").select(selector)]
    listed = [found[1] for found in map(EXERCISE.match, titles) if found]
    assert sorted(listed) == sorted({EXERCISE.match(heading(part))[1] for part in exercises()})


def test_every_link_within_the_book_has_a_target():
    anchors = {page: {element["id"] for element in article(page).select("[id]")} | {""} for page in PAGES}
    for page in PAGES:
        for link in article(page).select("a[href]:not([href*=':'])"):
            path, _, anchor = link["href"].partition("#")
            target = (page.parent / path).resolve() if path else page
            assert anchor in anchors[target] if target in anchors else target.exists(), (page, link)


def test_each_number_in_the_corrections_is_on_the_page_that_it_links_to():
    entries = article(REFERENCE / "corrections.html").select("li, tbody tr")
    assert entries
    for entry in entries:
        path = entry.select("a:not(.prml-cite)")[0]["href"].partition("#")[0]
        target = article(REFERENCE / path)
        computed = [float(number) for number in re.findall(r"\d+\.\d+", target.get_text(" "))]
        text = " ".join(words for words in entry.strings if not words.find_parent("a"))
        for quoted in re.findall(r"(?<![(\d])\d+\.\d+", text):
            assert any(round(x, len(quoted.split(".")[1])) == float(quoted) for x in computed), (quoted, path)


def test_the_library_reference_keeps_shared_attributes_apart_from_types_and_shows_nothing_private():
    library = article(REFERENCE / "library.html")
    assert not [entry.text for entry in library.select("dt.sig") if re.search(r"\b_\w", entry.text)]
    assert "alpha, errors" in [name.text for name in library.select("li strong")]
