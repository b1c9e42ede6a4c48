"""Write the index that static/search/ranking.js reads: the book's numbers, and its prose by the sentence."""

import json
import re
from collections.abc import Iterator

from bs4 import Tag

from ...prose import runs
from .numbers import equations_by_number
from .pages import EXERCISE, Page, Place, heading

PARTS = "section, dl.py"  # a result leads to a heading, or to an entry of the library reference
PROSE = "p, figcaption, .prml-step"
NOT_PROSE = "details.hide, .prml-box, .prml-table, .admonition-title, .toctree-wrapper"
MATHEMATICS = re.compile(r"\\\(.*?\\\)")
END_OF_SENTENCE = re.compile(rf"{MATHEMATICS.pattern}|(?<=[.?!]) (?=[A-Z(\\])")


def search_index(pages: list[Page]) -> str:
    """Return a script, since a page that was opened from a folder may not fetch a file."""
    exercises = [
        {
            "number": problem.number,
            "title": f"Exercise {problem.title}",
            "url": Place(page, problem.element.find_parents("section")[0]).url(),
            "text": " ".join(sentences(problem.element)[:2]),
        }
        for page in pages
        for problem in page.problems
        if problem.number
    ]
    equations = [
        {
            "number": number,
            "title": f"Equation ({number}), {place.way} in {place.part}",
            "url": place.url(),
            "text": delimited(place.reason),
            "formula": place.statement,
        }
        for number, places in equations_by_number(pages).items()
        for place in places
    ]
    passages = [passage for page in pages for passage in passages_of(page)]
    index = {"exercises": exercises, "equations": equations, "passages": passages}
    return f"window.searchIndex = {json.dumps(index)};\n"


def passages_of(page: Page) -> Iterator[dict[str, object]]:
    for part in page.article.select(PARTS):
        if part.name == "section":
            place, name = Place(page, part), heading(part)
        elif signature := part.select_one("dt[id]"):
            place, name = Place(page, signature), str(signature["id"]).rpartition(".")[2]
        else:
            continue
        within = "" if name == place.part or EXERCISE.match(name) else place.part
        yield {"name": name, "within": within, "url": place.url(), "sentences": sentences(part)}


def sentences(part: Tag) -> list[str]:
    """Return the sentences that are in ``part`` itself, and not in a part within it."""
    blocks = [block for block in part.select(PROSE) if block.css.closest(f"{PARTS}, {NOT_PROSE}") is part]
    text = "\n".join(" ".join(words_of(block).split()) for block in blocks)
    lines = END_OF_SENTENCE.sub(lambda found: "\n" if found[0] == " " else found[0], text).splitlines()
    return list(dict.fromkeys(filter(None, lines)))


def words_of(block: Tag) -> str:
    if block.has_attr("data-reason"):
        return delimited(str(block["data-reason"]))
    if row := block.find_parent("tr"):  # one cell says too little
        return " – ".join(filter(None, (cell.get_text().strip() for cell in row.select("th, td"))))
    return block.get_text()


def delimited(text: str) -> str:
    """Return words with $mathematics$ as they would stand in a page."""
    return "".join(rf"\({run}\)" if is_math else run for run, is_math in runs(text))
