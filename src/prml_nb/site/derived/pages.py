"""Read a built page: its steps, its numbered equations and its problems. Each gets an anchor."""

from __future__ import annotations

import re
from dataclasses import dataclass

from bs4 import BeautifulSoup, Tag
from sphinx.util.osutil import relative_uri

NUMBER = r"(?:\d+|[A-E])\.\d+"  # as PRML numbers its exercises and equations
EXERCISE = re.compile(rf"(?:Exercise )?({NUMBER}) · ")
TYPED_TAG = re.compile(r"\\tag\{([^{}]+)\}")
# How a page comes by an equation, from the best place to look it up to the worst.
WAYS = ["derived", "defined", "approximated", "assumed", "stated"]
WAY_OF_STATUS = {
    "proved": "derived",
    "defined": "defined",
    "approximate": "approximated",
    "assumed": "assumed",
}


@dataclass(frozen=True, eq=False)
class Place:
    page: Page
    element: Tag

    def url(self, seen_from: Page | None = None) -> str:
        """Return the address, relative to another page or else to the top of the site."""
        path = relative_uri(seen_from.url, self.page.url) if seen_from else self.page.url
        return f"{path}#{self.element['id']}" if self.element.has_attr("id") else path

    @property
    def part(self) -> str:
        """The title of the exercise that this lies in, or else of the page."""
        headings = map(heading, self.element.find_parents("section"))
        return next(filter(EXERCISE.match, headings), self.page.title)


@dataclass(frozen=True, eq=False)
class Step(Place):
    status: str
    statement: str  # TeX
    reason: str  # this and the conditions are words with $mathematics$
    conditions: str
    rests_on_assumption: bool


@dataclass(frozen=True, eq=False)
class Equation(Place):
    number: str
    statement: str
    reason: str
    way: str
    boxed: bool  # the page gives it as a result

    @property
    def rank(self) -> tuple[bool, int]:
        return not self.boxed, WAYS.index(self.way)


@dataclass(frozen=True, eq=False)
class Problem(Place):
    """The element is the section headed "Problem"."""

    title: str
    number: str  # "" for the problem of a lesson


class Page:
    def __init__(self, url: str, soup: BeautifulSoup):
        self.url, self.soup = url, soup
        self.article = soup.select("article")[0]
        self.title = heading(self.article)
        self.top = Place(self, self.article)
        self.steps: list[Step] = []
        self.equations: list[Equation] = []
        self.problems = [
            self.read_problem(s) for s in self.article.select("section section") if is_problem(s)
        ]
        self.boxed = set(map(tag_of, self.article.select(".prml-sum")))
        for count, row in enumerate(self.article.select(".prml-step"), start=1):
            self.read_step(row, f"step-{count}")
        for count, formula in enumerate(self.article.select("div.math"), start=1):
            self.read_typed_formula(formula, f"formula-{count}")

    def read_problem(self, section: Tag) -> Problem:
        title = heading(section.find_parents("section")[0])
        exercise = EXERCISE.match(title)
        return Problem(self, section, title.removeprefix("Exercise "), exercise[1] if exercise else "")

    def read_step(self, row: Tag, anchor: str) -> None:
        status, statement, reason, conditions, rests = (
            str(row.get(f"data-{name}", ""))
            for name in ("status", "statement", "reason", "conditions", "rests-on-assumption")
        )
        self.steps.append(Step(self, row, status, statement, reason, conditions, rests == "true"))
        if (number := tag_of(row)) and status in WAY_OF_STATUS:
            anchor = self.anchor_for(number, anchor)
            statement = from_start_of_chain(row) or statement
            way, boxed = WAY_OF_STATUS[status], number in self.boxed
            self.equations.append(Equation(self, row, number, statement, reason, way, boxed))
        row["id"] = anchor

    def read_typed_formula(self, formula: Tag, anchor: str) -> None:
        tex = "".join(formula.find_all(string=True, recursive=False)).strip()
        tex = tex.removeprefix(r"\[").removesuffix(r"\]")
        for number in TYPED_TAG.findall(tex):
            formula.attrs.setdefault("id", self.anchor_for(number, anchor))
            statement = tex.replace(rf"\tag{{{number}}}", "")
            self.equations.append(Equation(self, formula, number, statement, "", "stated", boxed=False))

    def anchor_for(self, number: str, otherwise: str) -> str:
        """Name an anchor after its equation if we can, since that name outlives changes to the page."""
        taken = any(equation.number == number for equation in self.equations)
        return f"eq-{number}" if re.fullmatch(NUMBER, number) and not taken else otherwise


def heading(section: Tag) -> str:
    found = section.find(["h1", "h2", "h3", "h4", "h5", "h6"])
    return found.get_text().removesuffix("#").strip() if found else ""


def is_problem(section: Tag) -> bool:
    return section.name == "section" and heading(section) == "Problem"


def tag_of(row: Tag) -> str:
    return "".join(tag.get_text().strip("()") for tag in row.select(".prml-tag"))


def from_start_of_chain(row: Tag) -> str:
    """Return "a = c" for the last row of a = b = c. Return "" unless every relation is an equality."""

    def tex(row: Tag, side: str) -> str:
        pieces = (math.get_text()[2:-2] for math in row.select(f".prml-{side} .math"))
        return " ".join(piece.removeprefix(r"\displaystyle ").removeprefix("{}") for piece in pieces)

    for earlier in [row, *row.find_previous_siblings(class_="prml-step")]:
        if not tex(earlier, "rhs").startswith("="):
            break
        if tex(earlier, "lhs"):
            return "" if earlier is row else f"{tex(earlier, 'lhs')} {tex(row, 'rhs')}"
    return ""


def in_order(number: str) -> list[str]:
    """The key that sorts 4.9 before 4.10, that before 14.1, and an appendix last."""
    return [part.zfill(9) if part.isdigit() else part for part in number.split(".")]
