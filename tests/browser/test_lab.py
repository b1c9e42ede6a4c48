"""A live figure, and answer boxes, in JupyterLab."""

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


BOXES = r"""
from prml_nb import question, scratchpad

question("square", "Differentiate $x^2$.", unknown="d/dx x^2", names="x", answer="2x", slips={"x": "Twice."})
scratchpad(examples={"a slip": "(a + b)^2 = (a + b)(a + b) = a^2 + b^2"})
"""


def test_a_box_and_a_scratchpad_mark_what_is_typed(browser):
    with run_in_lab(browser, [BOXES]) as page:
        box, pad = page.locator(".prml-box").first, page.locator(".prml-box").nth(1)
        for text, words in [("x", "Twice."), ("2 (x", "Cannot read"), ("x + x", "Right.")]:
            box.get_by_role("textbox").fill(text)
            box.get_by_role("textbox").press("Enter")
            expect(box.locator(".prml-reply")).to_contain_text(words, timeout=60_000)
        pad.get_by_role("textbox").fill("my own work")
        pad.get_by_role("button", name="a slip").click()
        pad.get_by_role("button", name="Check").click()
        expect(pad).to_contain_text("1 proved, 1 refuted", timeout=60_000)
        pad.get_by_role("button", name="Back to your text").click()
        expect(pad.get_by_role("textbox")).to_have_value("my own work", timeout=60_000)
