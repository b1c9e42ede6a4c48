"""Print the built site as one PDF, with contents, bookmarks, page numbers and links: ``make pdf``."""

import sys
from dataclasses import dataclass, field
from io import BytesIO
from pathlib import Path
from urllib.parse import urldefrag

from jinja2 import Template
from playwright.sync_api import Browser, Page, PdfMargins, ViewportSize, sync_playwright
from pypdf import PdfReader, PdfWriter
from pypdf.constants import PageLabelStyle
from pypdf.generic import ArrayObject, Fit, FloatObject, IndirectObject, NameObject, NullObject

from tools.visit import Visit, find_chromium

HERE = Path(__file__).parent
MARGINS: PdfMargins = {"top": "20mm", "bottom": "20mm", "left": "17mm", "right": "17mm"}
TEXT_AREA: ViewportSize = {"width": 665, "height": 971}  # of A4 within those, so formulas are fitted to it
BOOK = "https://book.invalid/"  # stands for the site in links, until each is made a link within the PDF


@dataclass
class Chapter:
    """A page of the site. One without an address is the caption of a part."""

    title: str
    url: str
    level: int
    headings: list[dict[str, str]] = field(default_factory=list)


class Printer:
    def __init__(self, browser: Browser, site: Path):
        self.browser, self.site = browser, f"{site.resolve().as_uri()}/"
        self.pdf = PdfWriter()
        self.places: dict[str, tuple[int, float]] = {}  # from an address to a page number and a height
        self.faults: list[str] = []

    def open(self, url: str) -> Visit:
        visit = Visit(self.browser, url, self.site, TEXT_AREA, media="print")
        visit.page.add_script_tag(path=HERE / "pdf.js")
        return visit

    def to_paper(self, page: Page) -> PdfReader:
        page.evaluate("paper.markLinks", [self.site, BOOK])
        return PdfReader(BytesIO(page.pdf(format="A4", margin=MARGINS, print_background=True)))

    def page_numbers(self) -> dict[str, int]:
        return {url: number for url, (number, _) in self.places.items()}

    def print_chapter(self, chapter: Chapter) -> None:
        visit, first = self.open(chapter.url), len(self.pdf.pages) + 1
        with visit.page as page:
            if page.locator(".prml-sheet").count():  # it only repeats the problems
                return
            page.evaluate("audit.unfold('details:not(.hide, :has(> template))')")
            self.faults += [f"{chapter.title}: {fault}" for fault in visit.faults()]
            self.faults += [f"{chapter.title}: {box}" for box in page.evaluate("audit.overflowing()")]
            chapter.headings = page.evaluate("paper.headings()")
            page.evaluate("paper.numberIndex", self.page_numbers())
            page.evaluate("paper.addMargins", [chapter.title, first])
            printed = self.to_paper(page)
        self.places[chapter.url] = first, float(printed.pages[0].mediabox.top)
        for name, place in printed.named_destinations.items():
            number = first + (printed.get_destination_page_number(place) or 0)
            self.places[f"{chapter.url}#{name.removeprefix('/')}"] = number, float(place.top or 0)
        for sheet in printed.pages:
            self.pdf.add_page(sheet)

    def print_book(self) -> None:
        with self.open(f"{self.site}search.html").page as front:  # every site has it, with the menu
            title = front.locator(".logo__title").text_content()
            chapters = [Chapter(**entry) for entry in front.evaluate("paper.menu()")]
            for chapter in chapters:
                if chapter.url:
                    self.print_chapter(chapter)
            chapters = [chapter for chapter in chapters if not chapter.url or chapter.url in self.places]
            template = Template((HERE / "contents.html").read_text("utf-8"), autoescape=True)
            html = template.render(title=title, chapters=chapters, numbers=self.page_numbers())
            front.locator("article").evaluate("(article, html) => article.innerHTML = html", html)
            contents = self.to_paper(front).pages
        for index, sheet in enumerate(contents):
            self.pdf.insert_page(sheet, index)
        self.pdf.set_page_label(0, len(contents) - 1, PageLabelStyle.LOWERCASE_ROMAN)
        self.pdf.set_page_label(len(contents), len(self.pdf.pages) - 1, PageLabelStyle.DECIMAL)
        self.pdf.add_metadata({"/Title": title})
        indices = {url: (len(contents) + number - 1, top) for url, (number, top) in self.places.items()}
        add_bookmarks(self.pdf, chapters, indices)
        turn_links_inwards(self.pdf, {url.replace(self.site, BOOK): place for url, place in indices.items()})


def add_bookmarks(pdf: PdfWriter, chapters: list[Chapter], places: dict[str, tuple[int, float]]) -> None:
    parents: dict[int, IndirectObject] = {}  # the latest bookmark at each level

    def add(title: str, url: str, level: int) -> None:
        index, top = places[url]
        parent, fit = parents.get(level - 1), Fit.xyz(top=top)
        parents[level] = pdf.add_outline_item(
            title=title, page_number=index, parent=parent, fit=fit, is_open=level == 0
        )

    for position, chapter in enumerate(chapters):
        add(chapter.title, chapter.url or chapters[position + 1].url, chapter.level)
        for heading in chapter.headings:
            add(heading["title"], f"{chapter.url}#{heading['anchor']}", chapter.level + 1)
    pdf.page_mode = "/UseOutlines"


def turn_links_inwards(pdf: PdfWriter, places: dict[str, tuple[int, float]]) -> None:
    """Point each link into the book at its place. A link to what was not printed leads nowhere."""
    for sheet in pdf.pages:
        for link in (each.get_object() for each in sheet.annotations or []):
            url = link.get("/A", {}).get("/URI", "")
            if not url.startswith(BOOK):
                continue
            del link["/A"]
            if place := places.get(url) or places.get(urldefrag(url).url):
                view = [NameObject("/XYZ"), NullObject(), FloatObject(place[1]), NullObject()]
                link[NameObject("/Dest")] = ArrayObject([pdf.pages[place[0]].indirect_reference, *view])


def print_site(browser: Browser, site: Path, target: Path) -> list[str]:
    """Write the PDF of the site in the folder ``site``. Return the faults of its pages."""
    printer = Printer(browser, site)
    printer.print_book()
    printer.pdf.write(target)
    return printer.faults


def main(target: Path) -> None:
    chromium = find_chromium()
    if chromium is None:
        sys.exit("The PDF needs Chromium: put `chromium` on the PATH, or set CHROMIUM to its path.")
    with sync_playwright() as playwright:
        faults = print_site(playwright.chromium.launch(executable_path=chromium), target.parent, target)
    print(f"Wrote {target}: {len(PdfReader(target).pages)} pages, {target.stat().st_size / 1e6:.1f} MB")
    if faults:
        sys.exit("\n".join(f"FAULT {fault}" for fault in faults))


if __name__ == "__main__":
    main(Path(sys.argv[1]))
