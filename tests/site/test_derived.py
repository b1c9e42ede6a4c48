"""Anchors, links, folds, listings and the search index, on pages written by hand."""

import json
import re
from html import escape

import pytest
from bs4 import BeautifulSoup

from prml_nb.site.derived.declarations import drop_repeated_declarations
from prml_nb.site.derived.listings import fill_listings
from prml_nb.site.derived.numbers import link_numbers
from prml_nb.site.derived.pages import Page
from prml_nb.site.derived.problems import fold_solutions
from prml_nb.site.derived.search import search_index
from prml_nb.site.derived.theorems import box_theorems
from prml_nb.site.jupyter import for_jupyter


def section(level, title, *parts):
    anchor = title.lower().replace(" · ", "-").replace(" ", "-")
    return f'<section id="{anchor}"><h{level}>{title}<a>#</a></h{level}>{"".join(parts)}</section>'


def page(url, title, *parts):
    return Page(url, BeautifulSoup(f"<article>{section(1, title, *parts)}</article>", "html.parser"))


def row(status, tag="", why="", lhs="a", rhs="= b", kind="step", **data):
    data = {"status": status, "statement": f"{lhs} {rhs}"} | data
    attributes = " ".join(f'data-{name.replace("_", "-")}="{escape(value)}"' for name, value in data.items())
    left = rf'<span class="math">\(\displaystyle {lhs}\)</span>' if lhs else ""
    return (
        f'<div class="prml-{kind}" {attributes}><div class="prml-lhs">{left}</div>'
        rf'<div class="prml-rhs"><span class="math">\(\displaystyle {{}}{rhs}\)</span></div>'
        + (f'<span class="prml-tag">({tag})</span>' if tag else "")
        + f'<div class="prml-why">{why}</div></div>'
    )


def links(page, selector="a.prml-cite"):
    return [link["href"] for link in page.soup.select(selector)]


def listing(name, *pages):
    here = page("reference/list.html", "List", f'<div data-listing="{name}"></div>')
    fill_listings([*pages, here])
    return here


def test_every_step_has_its_own_anchor():
    rows = [row("refuted", "4.1"), row("proved", "4.1"), row("proved"), row("defined", "4.1")]
    anchors = [step.url() for step in page("a.html", "A", *rows).steps]
    assert anchors == ["a.html#step-1", "a.html#eq-4.1", "a.html#step-3", "a.html#step-4"]


def test_a_number_leads_to_where_it_is_derived_and_never_to_a_refutation():
    pages = [
        page("x/prose.html", "Prose", "<p>By (4.1), (4.2), (4.3) and (4.4), but not <code>(4.1)</code>.</p>"),
        page("x/typed.html", "Typed", r'<div class="math">\[a \tag{4.1} \\ b \tag{4.2}\]</div>'),
        page("x/defined.html", "Defined", row("defined", "4.1"), row("refuted", "4.3")),
        page("y/derived.html", "Derived", row("proved", "4.1")),
    ]
    link_numbers(pages)
    assert links(pages[0]) == ["../y/derived.html#eq-4.1", "typed.html#eq-4.1"]
    assert pages[0].article.p.text == "By (4.1), (4.2), (4.3) and (4.4), but not (4.1)."


def test_the_page_that_boxes_an_equation_is_its_home():
    pages = [
        page("uses.html", "Uses", row("proved", "4.1")),
        page("solves.html", "Solves", row("defined", "4.1"), row("defined", "4.1", kind="sum")),
        page("prose.html", "Prose", "<p>(4.1)</p>"),
    ]
    link_numbers(pages)
    assert links(pages[2]) == ["solves.html#eq-4.1"]


def test_a_step_uses_the_latest_version_on_its_own_page():
    uses = row("proved", why="Uses (4.1).")
    lesson = page("a.html", "A", row("defined", "4.1", "See (4.1)."), uses, row("defined", "4.1"), uses)
    link_numbers([page("b.html", "B", row("proved", "4.1")), lesson])
    assert links(lesson) == ["#eq-4.1", "#step-3"]


@pytest.mark.parametrize(("first", "statement"), [("= b", "a = c"), (r"\le b", "b = c")])
def test_an_equation_at_the_end_of_a_chain_starts_where_the_chain_does(first, statement):
    chain = page(
        "a.html", "A", row("proved", rhs=first), row("proved", "4.1", "", "", "= c", statement="b = c")
    )
    assert chain.equations[0].statement == statement


def test_what_is_proved_gives_links_conditions_and_assumptions():
    steps = [
        row("proved", conditions="Given $x > 0$.", rests_on_assumption="true"),
        row("proved"),
        row("refuted"),
        row("assumed", reason=r"<b>Jensen, for \$5 and $f$"),
        row("approximate"),
    ]
    proved = listing("what-is-proved", page("ch/a.html", "A", *steps))
    assert [link["href"] for link in proved.soup.find_all("a", string=re.compile("Step"))] == [
        f"../ch/a.html#step-{n}" for n in (1, 2, 4, 5)
    ]
    assert proved.soup.summary.text == "2 proved (1 from an assumption)"
    conditions = BeautifulSoup(proved.soup.template.decode_contents(), "html.parser").select(
        ".prml-conditions"
    )
    assert [each.text for each in conditions] == [r"Given \(x > 0\). Rests on an assumption."]
    assert r"<b>Jensen, for $5 and \(f\)" in proved.soup.select_one(".prml-assumed").text


def exercise(number, text):
    parts = section(3, "Problem", text), section(3, "Solution", "<p>The secret.</p>")
    return section(2, f"Exercise {number} · Short", *parts)


def test_a_declaration_stands_once_in_each_exercise_and_again_in_a_result():
    def block(*phrases, kind=""):
        about = {"a": "a", "a2": "a", "b": "b", "c": "c", "size": ""}
        items = ", ".join(f'<span class="prml-declared" data-about="{about[p]}">{p}</span>' for p in phrases)
        return f'<div class="prml-steps {kind}"><div class="prml-foot">Here {items}.</div></div>'

    blocks = (
        block("a", "a2"),
        block("a2", "size"),
        block("b", "a", "c"),
        block("a", "size", kind="prml-result"),
    )
    lesson = page("a.html", "Lesson", *blocks, exercise("4.1", block("a")))
    drop_repeated_declarations(lesson)
    feet = [foot.text for foot in lesson.soup.select(".prml-foot")]
    assert feet == ["Here a.", "Here b, c.", "Here a, size.", "Here a."]


def test_a_box_takes_in_the_theorem_above_it_and_no_other_prose():
    box = '<div class="cell"><div class="prml-steps prml-result"><div>formula</div></div></div>'
    bold, plain = "<p><strong>Theorem.</strong> More.</p>", "<p>Not <strong>this</strong>.</p>"
    lesson = page("a.html", "Lesson", plain, bold, box, plain, box, bold, "<ol><li>Step.</li></ol>", box)
    box_theorems(lesson)
    boxed = [box.text for box in lesson.soup.select(".prml-result")]
    assert boxed == ["Theorem. More.formula", "formula", "Theorem. More.Step.formula"]


def book():
    problem = section(2, "Problem", "<p>Whole page.</p>", section(3, "Warm-up", "<p>The secret.</p>"))
    first = '<p id="x">See <a href="b.html#eq-4.1">that</a>.</p><form class="prml-box">The secret.</form>'
    return [
        page("ch14/a.html", "14.2 · Alone", problem, section(2, "Derivation", "<p>The secret.</p>")),
        page(
            "ch4/b.html",
            "Lesson",
            exercise("4.10", first),
            section(2, "Aside"),
            exercise("4.9", "<p>Go.</p>"),
        ),
    ]


def test_a_fold_runs_from_a_problem_to_the_end_of_its_exercise():
    folds = []
    for each in book():
        fold_solutions(each)
        folds += [
            [part["id"] for part in fold.select("section")] for fold in each.soup.select(".prml-solution")
        ]
    assert folds == [["warm-up", "derivation"], ["solution"], ["solution"]]


def test_a_fold_stops_at_the_next_problem():
    lesson = page("a.html", "Lesson", section(2, "Problem"), section(2, "Work"), exercise("4.1", ""))
    fold_solutions(lesson)
    assert [part["id"] for part in lesson.soup.select_one(".prml-solution").select("section")] == ["work"]


def test_the_sheet_has_the_problems_in_order_and_nothing_else():
    sheet = listing("problem-sheet", *book())
    assert [title.text.strip() for title in sheet.soup.select("h2")] == [
        "4.9 · Short",
        "4.10 · Short",
        "14.2 · Alone",
    ]
    assert "secret" not in sheet.soup.text and not sheet.soup.select(".prml-sheet [id]")
    assert links(sheet, "p a") == ["../ch4/b.html#eq-4.1"]


def test_the_index_is_in_the_order_of_the_numbers():
    rows = [row("proved", number) for number in ("C.5", "14.1", "4.110", "4.62", "mine")]
    index = listing("index-of-numbers", page("a.html", "A", *rows))
    assert [entry.text for entry in index.soup.select("dt")] == ["(4.62)", "(4.110)", "(14.1)", "(C.5)"]


def test_search_reads_sentences_and_neither_code_nor_answers():
    text = r"""<p>One has <span class="math">\(a. B\)</span>
        in it. Two.</p><details class="hide"><p>code</p><pre>x = 1</pre></details>
        <form class="prml-box"><p>The secret.</p></form>"""
    script = search_index([page("a.html", "A", section(2, "Part", text, row("proved", reason="So $x$.")))])
    passage = json.loads(script.partition("=")[2].strip(" ;\n"))["passages"][1]
    assert passage["url"] == "a.html#part"
    assert passage["sentences"] == [r"One has \(a. B\) in it.", "Two.", r"So \(x\)."]


def test_in_jupyter_a_listing_links_to_notebooks():
    proved = listing("what-is-proved", page("ch/a.html", "A", row("proved")))
    shown = BeautifulSoup(for_jupyter(str(proved.soup)), "html.parser")
    assert [link["href"] for link in shown.select("a")] == ["../ch/a.ipynb"] * 2
    assert not shown.select("template, h1")
