"""Finding things in the built book, reading it on a phone, and using it with a class."""

from pathlib import Path

import pytest
from playwright.sync_api import expect

from tools.visit import PHONE

ROOT = Path(__file__).parents[2]
FOLDER = (ROOT / "_build" / "html").as_uri() + "/"
ADABOOST = "book/ch14/ex06_adaboost_coefficient"
SOFTMAX = "book/ch14/ex16_softmax_mixtures"


def test_search_puts_the_exercise_or_the_step_first_also_from_a_folder(visit):
    tab = visit("search", site=FOLDER)
    field, first = tab.page.locator("article input"), tab.page.locator("#search-results li").first
    for query, title in {
        "14.17": "Exercise 14.17",
        "(14.17)": "Equation (14.17)",
        "exercise 14.6": "Exercise 14.6",
        "(14.38)": "Equation (14.38)",
        "ex. 14.1": "Exercise 14.1 ·",
        "4.110": "Equation (4.110)",
        "fit_tree": "fit_tree",
        "AdaBoost coefficients": "The AdaBoost coefficient",
    }.items():
        field.fill(query)
        expect(first.locator("a")).to_contain_text(title)
    expect(first.locator("p")).to_contain_text("AdaBoost")
    icon, box = tab.page.locator("article .fa-magnifying-glass").bounding_box(), field.bounding_box()
    assert icon["x"] + icon["width"] <= box["x"]
    field.fill("<img src=zzz>")
    expect(tab.page.locator("#search-summary")).to_contain_text("Nothing")
    assert tab.faults() == []


def test_a_search_result_lands_on_its_step_even_in_a_folded_solution(visit):
    page = visit(SOFTMAX).page
    page.get_by_role("switch", name="Try it first").first.check()
    page.locator(".search-button-field").click()
    page.keyboard.type("(14.38)\n")
    page.locator("#search-results a").first.click()
    page.wait_for_url("**/ex14_mixing_coefficients.html#*")
    page.evaluate("audit.settle()")
    expect(page.locator(":target")).to_contain_text("(14.38)")
    expect(page.locator(":target")).to_be_visible()
    assert 0 < page.locator(":target").bounding_box()["y"] < 200


def test_try_it_first_folds_every_solution_and_is_remembered(visit):
    tab = visit(ADABOOST)
    page, result = tab.page, tab.page.locator(".prml-result").first
    expect(result).to_be_visible()
    page.get_by_role("switch", name="Try it first").check()
    expect(result).to_be_hidden()
    page.goto(f"{tab.site}{SOFTMAX}.html")
    expect(page.get_by_role("switch")).to_be_checked()
    expect(page.locator("#problem p").first).to_be_visible()
    expect(result).to_be_hidden()
    page.get_by_role("button", name="Show the solution").click()
    expect(result).to_be_visible()


def test_the_sheet_prints_only_what_is_ticked_and_no_closed_hint(visit):
    page = visit("book/reference/problems").page
    page.get_by_role("button", name="Untick all").click()
    page.get_by_role("checkbox", name="14.6 ·").check()
    page.emulate_media(media="print")
    expect(page.locator("article h2:visible")).to_have_text(["14.6 · The AdaBoost coefficient"])
    expect(page.locator("article details:visible")).to_have_count(0)


def test_from_a_folder_the_download_button_saves_the_notebook(visit):
    page = visit(ADABOOST, site=FOLDER).page
    page.get_by_label("Download this page").click()
    with page.expect_download() as download:
        page.locator(".btn-download-source-button").click()
    assert download.value.suggested_filename == f"{Path(ADABOOST).name}.ipynb"
    assert download.value.path().read_bytes() == (ROOT / f"{ADABOOST}.ipynb").read_bytes()


def test_menus_toggles_and_tab_stops(visit):
    page = visit(SOFTMAX, {"width": 1280, "height": 600}).page
    expect(page.locator(".bd-sidebar-primary a.current")).to_be_in_viewport(ratio=1)
    assert not page.locator("article :is(mjx-container, .prml-step *)[tabindex='0']").count()
    for width in (1200, 1280, 1400, 1920):
        page.set_viewport_size({"width": width, "height": 600})
        toggle = page.locator("details.hide > summary").first.bounding_box()
        assert toggle["x"] + toggle["width"] <= page.locator("#pst-secondary-sidebar").bounding_box()["x"]
    page.set_viewport_size(PHONE)
    assert page.locator(".right-next").bounding_box()["width"] > 300
    page.locator(".secondary-toggle").click()
    page.locator("dialog[open] a").last.click()
    expect(page.locator("dialog[open]")).to_have_count(0)
    expect(page.locator(":target > :is(h2, h3)")).to_be_in_viewport()


TERMS = " + ".join(f"x_{{{n}}}" for n in range(20))
WIDE_FORMULAS = {
    "sum": rf"y = {TERMS}",
    "numbered": rf"y = {TERMS}, \qquad z = 0 \tag{{1.1}}",
    "aligned": rf"\begin{{align*}} y &= {TERMS} \tag{{1.2}} \\ &= z & u &= v \end{{align*}}",
    "brackets": rf"\frac12 \exp\!\left\{{\left[{TERMS}\right]^2\right\}}",
    "norm": rf"\left\| {TERMS} \right\|^2",
    "product": " ".join(rf"p(x_{{{n}}} \mid \theta)" for n in range(12)),
    "fraction": rf"y = \frac{{{TERMS}}}{{1 + {TERMS}}}",
    "matrix": rf"H = \begin{{pmatrix}} {' & '.join(['-0.25'] * 6)} \end{{pmatrix}}",
}
TYPESET = """async (tex) => {
  const box = Object.assign(document.createElement("div"), { className: "math", id: "trial" });
  box.textContent = tex;
  document.querySelector("#trial")?.remove();
  document.querySelector("article").append(box);
  await MathJax.typesetPromise([box]);
}"""
GLYPHS = "audit.all('#trial mjx-c').map((glyph) => glyph.className)"


def test_a_wide_formula_keeps_every_glyph_and_is_whole_again_in_a_wide_window(visit):
    tab = visit("search", PHONE)
    page = tab.page
    for name, tex in WIDE_FORMULAS.items():
        before = page.evaluate(f"(tex) => ({TYPESET})(tex).then(() => {GLYPHS})", rf"\[{tex}\]")
        page.evaluate("audit.settle()")
        fitted = page.locator("#trial .prml-fitted > mjx-math")
        after = page.evaluate(GLYPHS)
        assert (sorted(after) == sorted(before)) if r"\tag" in tex else (after == before), name
        assert fitted.evaluate("math => parseFloat(getComputedStyle(math).fontSize)") > 12, name
        assert tab.faults() == [], name
    page.set_viewport_size({"width": 900, "height": 600})
    expect(fitted).to_have_count(0)


@pytest.mark.parametrize(("columns", "signs"), [(7, 0), (14, 1)])
def test_a_wide_table_shrinks_or_says_that_it_scrolls(visit, columns, signs):
    tab = visit("search", PHONE)
    table = f'<div class="prml-table"><table><tr>{"<td>0.1234</td>" * columns}</tr></table></div>'
    tab.page.locator("#search-summary").evaluate("(p, html) => p.insertAdjacentHTML('afterend', html)", table)
    tab.page.evaluate("audit.settle()")
    assert len(tab.page.evaluate("audit.overflowing()")) == tab.page.locator(".prml-scrolls").count() == signs
