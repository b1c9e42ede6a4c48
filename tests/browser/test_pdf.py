"""Print two pages of the built book, as `make pdf` prints them all."""

from pathlib import Path

from bs4 import BeautifulSoup
from pypdf import PdfReader

from tools.pdf import print_site

SITE = Path(__file__).parents[2] / "_build" / "html"
KEPT = ("boosting.html", "ex06_adaboost_coefficient.html")


def test_contents_bookmarks_page_numbers_and_links_agree(browser, tmp_path):
    for folder in ("_static", "book", "search-index.js"):
        (tmp_path / folder).symlink_to(SITE / folder)
    front = BeautifulSoup((SITE / "search.html").read_text("utf-8"), "html.parser")
    for entry in front.select(".bd-links :is(a, .caption)"):
        if Path(entry.get("href", "")).name not in KEPT:
            entry.decompose()
    (tmp_path / "search.html").write_text(str(front), "utf-8")

    assert print_site(browser, tmp_path, tmp_path / "book.pdf") == []

    pdf = PdfReader(tmp_path / "book.pdf")
    exercise = next(item for item in pdf.outline[1] if "14.6" in str(getattr(item, "title", "")))
    index = pdf.get_destination_page_number(exercise)
    number, lines = pdf.page_labels[index], pdf.pages[index].extract_text().splitlines()
    assert int(number) == index - 1 > 1  # after a title page and the contents
    assert number in lines and any(line.startswith("14.6") for line in lines)
    assert pdf.pages[1].extract_text().splitlines()[-1].endswith(number)
    assert pdf.pages[1].annotations[-1].get_object()["/Dest"][0] == pdf.pages[index].indirect_reference
    links = [link.get_object() for sheet in pdf.pages for link in sheet.annotations or []]
    assert not [link for link in links if "/A" in link and "book" in link["/A"]["/URI"]]
    assert any("wrong points" in sheet.extract_text() for sheet in pdf.pages)
