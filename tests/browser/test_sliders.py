"""Static figures in Chromium, opened from a file with no network."""

import io

import matplotlib
import numpy as np
import pytest
from matplotlib.figure import Figure
from matplotlib.patches import Circle
from PIL import Image
from playwright.sync_api import expect
from scipy.ndimage import gaussian_filter

from prml_nb.figures import Choice, Player, Slider, colors
from prml_nb.figures.frames import Frames
from prml_nb.figures.show import ASSETS
from prml_nb.figures.static import figure_html
from prml_nb.figures.style import SIZES, STYLE

PHONE = {"viewport": {"width": 375, "height": 667}, "has_touch": True}


@pytest.fixture
def visit(browser, tmp_path):
    pages, errors = [], []

    def open_page(html, **options):
        file = tmp_path / "page.html"
        file.write_text(
            '<!doctype html><meta charset="utf-8"><body style="margin: 16px">'
            f'<link rel="stylesheet" href="{(ASSETS / "figures.css").as_uri()}">'
            f'<script src="{(ASSETS / "figures.js").as_uri()}"></script>{html}',
            encoding="utf-8",
        )
        pages.append(page := browser.new_page(offline=True, **options))
        page.on("pageerror", lambda error: errors.append(error))
        page.goto(file.as_uri())
        if options.get("java_script_enabled", True):
            page.wait_for_selector("figure[data-ready]")
        return page

    yield open_page
    for page in pages:
        page.close()
    assert not errors


def lines(ax, slope, step, sign):
    for k in range(step + 1):
        ax.plot([0, 1], [k, k + sign * slope])
    ax.set_title(f"{slope} {step} {sign}")
    return {"product": slope * step * sign}


@pytest.fixture(scope="module")
def figure():
    controls = {
        "slope": Slider([10, 20, 30], "slope", default=20),
        "step": Player(range(4), "step", default=1),
        "sign": Choice({"up": 1, "down": -1}, "sign"),
    }
    return figure_html(Frames(lines, controls), "A caption.", "Parallel lines.")


def expect_frame(page, slope, step, sign):
    expect(page.locator(".prml-panels text").last).to_have_text(f"{slope} {step} {sign}")
    expect(page.locator(".prml-panels svg svg path")).to_have_count(step + 1)
    expect(page.locator(".prml-readout b")).to_have_text(str(slope * step * sign).replace("-", "−"))


def test_the_keyboard_reaches_every_control(visit, figure):
    page = visit(figure)
    for key in ["Tab", "ArrowRight", "Tab", "Tab", "Tab", "Enter"]:
        page.keyboard.press(key)
    expect_frame(page, 30, 2, 1)
    expect(page.get_by_role("slider", name="slope")).to_have_attribute("aria-valuetext", "30")
    for key in ["Tab", "Home", "Tab", "ArrowRight"]:
        page.keyboard.press(key)
    expect_frame(page, 30, 0, -1)


def test_touch(visit, figure):
    page = visit(figure, **PHONE)
    page.get_by_role("slider", name="slope").tap(position={"x": 4, "y": 18})
    page.get_by_role("radio", name="down").tap()
    page.get_by_role("button", name="Step forward").tap()
    expect_frame(page, 10, 2, -1)


def test_play_runs_to_the_end_then_starts_again_and_pauses(visit, figure):
    page = visit(figure)
    page.clock.install(time=0)
    page.clock.pause_at(3600)
    page.get_by_role("button", name="Play").click()
    page.clock.run_for(5000)
    expect_frame(page, 20, 3, 1)
    page.get_by_role("button", name="Play").click()
    page.get_by_role("button", name="Pause").click()
    page.clock.run_for(5000)
    expect_frame(page, 20, 0, 1)


def test_two_figures_do_not_share_their_controls(visit, figure):
    page = visit(figure + figure)
    expect(page.locator("[data-ready]")).to_have_count(2)
    page.get_by_role("radio", name="down").last.check()
    expect(page.locator(".prml-readout b")).to_have_text(["20", "−20"])
    expect(page.get_by_role("radio", name="up").first).to_be_checked()


def test_the_default_frame_shows_without_javascript(visit, figure):
    page = visit(figure, java_script_enabled=False)
    expect_frame(page, 20, 1, 1)
    expect(page.get_by_role("img", name="Parallel lines.")).to_be_visible()
    expect(page.locator("input[type=range]").first).to_be_hidden()


def test_ink_follows_the_theme_but_prints_dark(visit, figure):
    page = visit(figure)
    page.evaluate("document.documentElement.dataset.theme = 'dark'")
    title = page.locator(".prml-panels text").last
    expect(title).to_have_css("fill", "rgb(221, 226, 233)")
    page.emulate_media(media="print")
    expect(title).to_have_css("fill", "rgb(34, 40, 50)")
    expect_frame(page, 20, 1, 1)
    assert page.locator("form").inner_text().split() == ["slope", "20", "step", "1", "sign", "up"]


def test_labels_stay_text(visit):
    text = """"'></svg><i>&amp; %s"""

    def draw(ax, a, b):
        ax.set_title(f"{text}{a}")
        return {text: b}

    controls = {"a": Slider([1, 2], text, format=text + "{}"), "b": Choice([text, "other"], text)}
    page = visit(figure_html(Frames(draw, controls), f"{text} $a<i>b$", text))
    page.get_by_role("slider", name=text).press("End")
    assert page.locator("i").count() == 0
    expect(page.locator(".prml-panels text").last).to_have_text(f"{text}2")
    expect(page.locator(".prml-value")).to_have_text(f"{text}2")
    expect(page.locator(".prml-readout")).to_have_text(f"{text} {text}")
    expect(page.locator("figcaption")).to_have_text(rf"{text} \(a<i>b\)")


def label(*axes):
    for ax in axes:
        ax.set(xlabel="input", ylabel="output", title="A title", ylim=(-1, 1))


@pytest.mark.parametrize(
    "draw", [lambda a, s: label(a), lambda a, b, s: label(a, b), lambda a, b, c, s: label(a, b, c)]
)
def test_on_a_phone_text_is_readable_and_the_slider_stays_with_each_panel(visit, draw):
    page = visit(figure_html(Frames(draw, {"s": Slider([0, 1], "s")}), "A caption.", "Axes."), **PHONE)
    assert page.evaluate("document.documentElement.scrollWidth") == 375
    scales = page.locator(".prml-panels text").evaluate_all(
        "texts => texts.map(text => text.getScreenCTM()).map(m => Math.hypot(m.a, m.b))"
    )
    assert 100 * min(scales) >= 10
    for panel in page.locator(".prml-panels > svg").all():
        panel.evaluate("panel => panel.scrollIntoView({block: 'center'})")
        expect(panel).to_be_in_viewport(ratio=0.99)
        expect(page.get_by_role("slider")).to_be_in_viewport(ratio=0.99)


def test_on_a_phone_play_brings_the_panel_that_moves_into_view(visit):
    def draw(moving, still, marker, step):
        moving.plot(np.sin(np.arange(50) * step))
        marker.plot(step, 0, "o")
        marker.set_xlim(0, 4)
        label(moving, still, marker)

    html = figure_html(Frames(draw, {"step": Player(range(1, 4), "step")}), "A caption.", "Axes.")
    page = visit(html + '<p style="height: 500px">', **PHONE)
    page.locator("form").evaluate(
        "form => scrollBy(0, form.parentElement.getBoundingClientRect().bottom - 400)"
    )
    moving = page.locator(".prml-panels > svg").first
    expect(moving).not_to_be_in_viewport()
    page.get_by_role("button", name="Play").tap()
    expect(moving).to_be_in_viewport(ratio=0.99)
    expect(page.get_by_role("slider")).to_be_in_viewport(ratio=0.99)


x, y = np.meshgrid(np.linspace(0, 1, 40), np.linspace(0, 1, 40))
points = np.random.default_rng(0).random((30, 2))
ARTISTS = {
    "lines": lambda ax: ax.plot(x[0], np.where(abs(x[0] - 0.5) < 0.1, np.nan, 1.3 * x[0]), "--", lw=6),
    "markers": lambda ax: ax.plot(*points[:3].T, "v", ms=100),
    "band": lambda ax: ax.fill_between(x[0], x[0] ** 2, 0.8, alpha=0.5, edgecolor="red", lw=3),
    "scatter": lambda ax: ax.scatter(
        *points.T, s=600 * points[:, 0], c=colors.blend(np.c_[x[0], 1 - x[0]][:30])
    ),
    "off the scale": lambda ax: ax.fill_between(x[0], 0.2, np.exp(200 * (x[0] - 0.5)).clip(0.3)),
    "rings": lambda ax: ax.scatter(*points.T, s=600 * points[:, 0], fc="none", ec="red", lw=4 * points[:, 1]),
    "triangles": lambda ax: ax.scatter(*points.T, s=600 * points[:, 0], marker="^", alpha=0.6),
    "crosses": lambda ax: ax.scatter(*points.T, s=600 * points[:, 0], marker="x", lw=3),
    "contours": lambda ax: (ax.contourf(x, y, x * y**2), ax.contour(x, y, x * y**2, colors="red")),
    "ring of a contour": lambda ax: ax.contourf(x, y, np.hypot(x - 0.5, y - 0.5), [0.2, 0.4], colors="red"),
    "image": lambda ax: ax.imshow(x * y**2, extent=(0.1, 0.9, 0, 0.8), alpha=0.7),
    "matrix": lambda ax: ax.imshow(np.tri(3), extent=(0, 1, 0, 1), origin="upper"),
    "resampled": lambda ax: ax.imshow(x * y**2, extent=(0.1, 0.9, 0, 0.8), interpolation="bilinear"),
    "clipped": lambda ax: ax.imshow(y, extent=(0, 1, 0, 1)).set_clip_path(
        Circle((0.4, 0.6), 0.3, transform=ax.transData)
    ),
    "mesh": lambda ax: ax.pcolormesh([0, 0.3, 1], [0, 0.6, 1], [[1, 2], [4, 3]]),
    "segments": lambda ax: ax.vlines(points[:, 0], 0, points[:, 1], lw=3),
    "arrows": lambda ax: ax.quiver(*points.T, *points.T, width=0.02, color="red"),
    "order": lambda ax: (ax.plot([0, 1], lw=20, color="red"), ax.bar(0.5, 0.7, 0.3, zorder=3)),
}


def draw_artist(ax, artist):
    artist(ax)
    ax.set(xlim=(0, 1), ylim=(0, 1))
    ax.set_axis_off()


def test_the_picture_is_the_one_that_matplotlib_itself_draws(visit):
    width, height, _ = SIZES[1]
    page = visit(
        figure_html(Frames(draw_artist, {"artist": Choice(ARTISTS, "artist")}), "A caption.", "Art.")
    )
    panel = page.locator(".prml-panels > svg")
    panel.evaluate(
        f"""panel => {{
            panel.setAttribute("viewBox", "0 -{height} {width} {height}");
            panel.style = "position: fixed; top: 0; left: 0; width: {width}px; background: white";
            document.body.style.marginTop = "{height}px";
        }}"""
    )

    def pixels(png):
        image = np.asarray(Image.open(png).convert("RGB"), dtype=float)
        return gaussian_filter(image, (1.5, 1.5, 0))  # the two smooth their edges differently

    for name, artist in ARTISTS.items():
        page.get_by_role("radio", name=name, exact=True).check()
        with matplotlib.rc_context(STYLE | {"path.snap": False}):
            plain = Figure((width / 72, height / 72), dpi=72)
            draw_artist(plain.add_axes((0, 0, 1, 1)), artist)
            plain.savefig(png := io.BytesIO())
        ours, theirs = pixels(io.BytesIO(panel.screenshot())), pixels(png)
        assert np.abs(ours - theirs).sum() < 0.08 * (255 - theirs).sum(), name
