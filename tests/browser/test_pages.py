"""Chromium visits every page of the built book, served under a sub-path as on GitHub Pages."""

import gzip
import re
from pathlib import Path
from urllib.parse import urlsplit

import pytest
from axe_playwright_python.sync_playwright import Axe
from playwright.sync_api import expect
from sphinx_external_toc.parsing import parse_toc_yaml

import prml_nb
from tools.visit import PHONE, WIDE

ROOT = Path(__file__).parents[2]
BUILD = ROOT / "_build"
PAGES = [Path(name).with_suffix("").as_posix() for name in parse_toc_yaml(ROOT / "_toc.yml")]
LIMIT = 1_500_000  # bytes


def serious_accessibility_faults(page):
    options = {"resultTypes": ["violations"], "preload": False}  # axe would fetch styles from wrong paths
    violations = Axe().run(page, options=options).response["violations"]
    return [
        f"{violation['id']}: {node['html'][:200]}: {node['failureSummary']}"
        for violation in violations
        if violation["impact"] in ("serious", "critical")
        for node in violation["nodes"]
    ]


def switch(page, size, theme):
    page.set_viewport_size(size)
    page.emulate_media(media="screen", color_scheme=theme)
    page.wait_for_selector(f"html[data-theme={theme}]")
    page.evaluate("audit.settle()")


@pytest.mark.parametrize("name", PAGES)
def test_page(visit, name):
    """One visit makes all the checks, since loading the page is what takes the time."""
    tab = visit(name)
    page = tab.page
    loaded = {BUILD / urlsplit(url).path[1:] for url in tab.requests if url.startswith(tab.site)}
    assert (BUILD / "html" / f"{name}.html").stat().st_size <= LIMIT
    assert sum(len(gzip.compress(path.read_bytes(), 6)) for path in loaded) <= LIMIT

    faults = page.evaluate("audit.deadControls()")
    page.evaluate("audit.unfold('details')")
    faults += tab.faults()

    printable = "[audit.visible('article mjx-container'), audit.visible('.prml-figure:has(svg)')]"
    on_screen = page.evaluate(printable)
    page.emulate_media(media="print")
    assert page.evaluate(printable) == on_screen

    switch(page, PHONE, "dark")
    faults += tab.faults()
    page.evaluate("audit.dropGlyphs()")
    page.evaluate("audit.all('.prml-proved details').slice(3).forEach((list) => list.remove())")  # all alike
    faults += serious_accessibility_faults(page)
    switch(page, WIDE, "light")
    faults += serious_accessibility_faults(page)
    assert not faults, "\n".join(dict.fromkeys(faults))


def test_the_site_works_from_a_folder(visit):
    tab = visit(PAGES[0], site=(BUILD / "html").as_uri() + "/")
    assert tab.page.locator(".prml-figure input[type=range]").count() > 0
    assert tab.page.evaluate("audit.deadControls()") + tab.faults() == []
    tab.page.goto(tab.site + "index.html")
    expect(tab.page).to_have_url(f"{tab.site}{PAGES[0]}.html")


def test_the_phone_menu_leads_to_a_page(visit):
    page = visit(PAGES[0], PHONE).page
    page.locator(".primary-toggle:visible").click()
    page.locator(f"dialog[open] a[href$='{Path(PAGES[-1]).name}.html']").click()
    expect(page).to_have_url(re.compile(f"{PAGES[-1]}.html$"))


def test_a_downloaded_notebook_is_the_clean_source(visit):
    page = visit(PAGES[0]).page
    download = page.request.get(page.locator(".btn-download-source-button").evaluate("link => link.href"))
    assert download.body() == (ROOT / f"{PAGES[0]}.ipynb").read_bytes()


def test_the_library_reference_has_every_public_name(visit):
    page = visit("book/reference/library").page
    assert set(prml_nb.__all__) <= set(page.locator(".sig-name").all_inner_texts())


@pytest.mark.parametrize(
    ("html", "fault"),
    [
        (r'<span class="math">\(\frac{1}\)</span>', "MathJax error"),
        (r'<span class="math">\(\nosuchcommand\)</span>', "unknown TeX command"),
        (r'<div class="math">\[\rule{200em}{1pt}\]</div>', "cut off"),
        ('<div style="overflow: auto"><p style="width: 2000px">wide</p></div>', "scrolls with no sign"),
        ("<p>$x^2$</p>", "raw TeX"),
        ('<p style="width: 2000px">wide</p>', "sideways scroll"),
    ],
)
def test_the_checks_notice_a_fault(visit, html, fault):
    tab = visit(PAGES[0])
    tab.page.locator("article section").first.evaluate(
        "(s, html) => s.insertAdjacentHTML('beforeend', html)", html
    )
    tab.page.evaluate("MathJax.typesetPromise().then(() => audit.settle())")
    assert any(line.startswith(fault) for line in tab.faults())
