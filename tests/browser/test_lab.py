"""A live figure in JupyterLab."""

from playwright.sync_api import expect

from tools.lab import run_in_lab

CELL = r"""
from prml_nb import Choice, Player, explore

def draw(ax, step, sign):
    ax.plot([0, sign / (4 - step)])
    ax.set_title(f"frame {step} {sign}")

explore(
    draw,
    step=Player(range(5), "step $m$"),
    sign=Choice({"up": 1, r"down $\alpha$": -1}, "sign"),
    caption="<i>Text</i> and $x$.",
    alt="A line.",
)
"""


def test_the_controls_redraw_the_figure_and_errors_show(browser):
    with run_in_lab(browser, [CELL]) as page:
        figure = page.locator(".prml-figure")

        def expect_text(text):
            expect(figure).to_contain_text(text, timeout=60_000)

        expect_text("frame 0 1")
        figure.locator(".noUi-handle").press("ArrowRight")
        expect_text("frame 1 1")
        figure.get_by_label("down α").check()
        expect_text("frame 1 -1")
        figure.get_by_title("Step forward").click()
        expect_text("frame 2 -1")
        figure.locator(".widget-play button").first.click()
        expect_text("at step = 4, sign = down")
        expect_text("<i>Text</i> and")
        expect(figure.locator("mjx-container")).to_have_count(2, timeout=60_000)
