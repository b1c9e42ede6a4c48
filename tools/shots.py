"""Build one page, photograph it and list its faults: ``make shots PAGE=... [PHONE=1]``."""

import argparse
import shutil
import sys
from pathlib import Path

from playwright.sync_api import Page, sync_playwright

from tools.page import build_page
from tools.visit import PHONE, WIDE, Visit, find_chromium

SLICE = 1400  # pixels


def shoot_page(page: Page, prefix: Path) -> None:
    """Photograph the text column in slices, with hints and answers open and code folded."""
    page.evaluate("audit.unfold('details:not(.hide)')")
    page.add_style_tag(content=".bd-header-article { position: static !important }")
    page.set_viewport_size({"width": page.evaluate("innerWidth"), "height": SLICE})
    box = page.locator(".bd-article-container").bounding_box()
    assert box, "the page has no text column"
    for number, top in enumerate(range(0, int(box["height"]), SLICE), start=1):
        box["y"] = top - page.evaluate("top => (scrollTo({ top, behavior: 'instant' }), scrollY)", top)
        page.screenshot(path=f"{prefix}-{number}.png", clip=box, animations="disabled")


def shoot_figures(page: Page, prefix: Path) -> None:
    """Photograph each figure with all its sliders at the default, at the low end and at the high end."""
    for number, figure in enumerate(page.locator(".prml-figure:has(input)").all(), start=1):
        for end in ("defaultValue", "min", "max"):
            for slider in figure.locator("input[type=range]").all():
                slider.evaluate("(slider, end) => audit.move(slider, slider[end])", end)
            figure.screenshot(path=f"{prefix}-figure{number}-{end.removesuffix('Value')}.png")


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("page", type=Path)
    parser.add_argument("--phone", action="store_true", help="also photograph at 375 px, in dark mode")
    arguments = parser.parse_args()
    html = build_page(arguments.page)
    folder = html.parents[1] / "shots"
    shutil.rmtree(folder, ignore_errors=True)
    with sync_playwright() as playwright:
        browser = playwright.chromium.launch(executable_path=find_chromium())
        visit = Visit(browser, html.as_uri(), html.parent.as_uri(), WIDE)
        page = visit.page
        shoot_page(page, folder / "wide")
        too_wide = page.evaluate("audit.overflowing()")
        faults = page.evaluate("audit.deadControls()") + visit.faults()
        shoot_figures(page, folder / "wide")
        page.set_viewport_size(PHONE)
        page.emulate_media(color_scheme="dark")
        page.evaluate("audit.settle()")
        faults += visit.faults()
        if arguments.phone:
            page.reload()
            page.evaluate("audit.settle()")
            shoot_page(page, folder / "phone")
    print(*sorted(folder.iterdir()), f"{html}: {html.stat().st_size / 1e6:.2f} MB", sep="\n")
    for equation in too_wide:
        print("At desktop width,", equation)
    if faults:
        sys.exit("\n".join(f"FAULT {fault}" for fault in dict.fromkeys(faults)))


if __name__ == "__main__":
    main()
