"""What an author sees: the output of `explore`, and its refusals."""

import asyncio
import functools
import re
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path

import numpy as np
import pytest
from matplotlib.colors import to_rgb

from prml_nb.figures import Choice, Player, Slider, colors, explore, show, still
from prml_nb.figures.text import as_plain

WORDS = {"caption": "A caption.", "alt": "A line."}


@pytest.fixture(autouse=True)
def shown(monkeypatch):
    outputs = []
    monkeypatch.setenv("PRML_NB_STATIC", "1")
    monkeypatch.setattr(show, "display", outputs.append)
    return outputs


def reciprocal(ax, a):
    ax.plot([0, 1 / a])


def test_an_error_at_any_value_names_the_value():
    with pytest.raises(RuntimeError, match="at a = 0: ZeroDivisionError"):
        explore(reciprocal, a=Slider([2, 1, 0], "a"), **WORDS)


def test_a_live_error_replaces_the_picture_until_the_slider_moves_on(monkeypatch, shown):
    monkeypatch.delenv("PRML_NB_STATIC")
    explore(reciprocal, a=Player([2, 1, 0], "a"), **WORDS)
    picture, row, _ = shown[0].children
    _, back, _, _, slider = row.children
    slider.index = 2
    assert "at a = 0: ZeroDivisionError" in picture.value and "<svg" not in picture.value
    back.click()
    assert slider.index == 1 and "<svg" in picture.value


def test_after_a_move_an_idle_kernel_draws_every_frame_once(monkeypatch, shown):
    monkeypatch.delenv("PRML_NB_STATIC")
    drawn = []

    async def kernel():
        explore(lambda ax, a: drawn.append(a), a=Slider(range(8), "a"), **WORDS)
        await asyncio.sleep(0.1)
        assert drawn == [0]
        shown[0].children[1].children[1].index = 3
        while len(drawn) < 8:
            await asyncio.sleep(0.01)

    with ThreadPoolExecutor() as pool:  # Playwright may have a loop running in this thread
        pool.submit(asyncio.run, asyncio.wait_for(kernel(), 60)).result()
    assert drawn[:3] == [0, 3, 6] and sorted(drawn) == list(range(8))


def test_later_cells_may_reuse_names(monkeypatch, shown):
    monkeypatch.delenv("PRML_NB_STATIC")
    notebook = {"__name__": "__main__", "cache": functools.cache, "a": 10}
    exec("def plain(k): return a + k", notebook)
    exec("@cache\ndef cached(k): return a * k", notebook)
    exec("def draw(ax, k): return {'a': a, 'plain': plain(k), 'cached': cached(k)}", notebook)
    explore(notebook["draw"], k=Slider([1, 2], "k"), **WORDS)
    notebook["a"] = 0
    picture, row, _ = shown[0].children
    row.children[-1].index = 1
    assert re.findall("<b>(.*?)</b>", picture.value) == ["10", "12", "20"]


NOTEBOOK = """
from functools import partial, wraps
a = 10
def show(ax, k, f=None): return {"value": f(k) if f else a + k}
def add(k): return sum(a for _ in "1") + k
def apply(f, ax, k): return show(ax, k, f)
def closure(f): return lambda ax, k: show(ax, k, f)
class Base:
    @property
    def offset(self): return a
    def value(self, k): return self.offset + k
class Plot(Base):
    def __init__(self): self.me, self.helpers = self, {"show": [show]}
    def value(self, k): return super().value(k)
    def draw(self, ax, k): return self.me.helpers["show"][0](ax, k, self.value)
    __call__ = draw
plot, bound = Plot(), partial(add)
"""


@pytest.mark.parametrize(
    "draw",
    [
        "partial(show, f=add)",
        "partial(apply, add)",
        "closure(add)",
        "plot.draw",
        "plot",
        "lambda ax, k: show(ax, k, bound)",
        "lambda ax, k: Plot().draw(ax, k)",
    ],
)
def test_any_callable_keeps_the_variables_of_its_own_cell(draw, monkeypatch, shown):
    monkeypatch.delenv("PRML_NB_STATIC")
    notebook = {"__name__": "__main__"}
    exec(NOTEBOOK, notebook)
    explore(eval(draw, notebook), k=Slider([1, 2], "k"), **WORDS)
    notebook["a"] = 0
    picture, row, _ = shown[0].children
    row.children[-1].index = 1
    assert re.findall("<b>(.*?)</b>", picture.value) == ["12"]


def test_an_option_that_is_a_function_keeps_its_variables_too(monkeypatch, shown):
    monkeypatch.delenv("PRML_NB_STATIC")
    notebook = {"__name__": "__main__", "a": 10}
    explore(lambda ax, f: {"f": f()}, f=Choice(eval("{'0': int, 'a': lambda: a}", notebook), "f"), **WORDS)
    notebook["a"] = 0
    picture, row, _ = shown[0].children
    row.children[-1].index = 1
    assert re.findall("<b>(.*?)</b>", picture.value) == ["10"]


def test_blended_points_follow_the_theme_and_other_colours_do_not(shown):
    fills = [*colors.blend([[0.25, 0, 0.75], [0.2, 0.3, 0.5], [0.001, 0.999, 0]]), "#808080", (0.9, 0.1, 0.9)]
    still(lambda ax: ax.scatter(range(5), range(5), facecolors=fills) and None, **WORDS)
    assert re.findall(r'<g style="fill:([^;]*);[^"]*"><circle', shown[0].data) == [
        "color-mix(in srgb,var(--prml-green) 75%,var(--prml-blue))",
        "color-mix(in srgb,var(--prml-green) 50%,color-mix(in srgb,var(--prml-orange) 60%,var(--prml-blue)))",
        "var(--prml-orange)",
        "#808080",
        "#e61ae6",
    ]


def test_no_control_is_taken_for_the_search_box(shown):
    explore(lambda ax, q: None, q=Slider([1, 2], "q"), **WORDS)
    assert re.findall(r' name="(.*?)"', shown[0].data) == ["prml-q"]


def test_too_many_frames_are_refused_before_any_is_drawn():
    with pytest.raises(ValueError, match="40 of a × 30 of b make 1200 frames; the limit is 1000"):
        explore(lambda ax, a, b: 1 / 0, a=Slider(range(40), "a"), b=Slider(range(30), "b"), **WORDS)


def test_too_many_bytes_are_refused_early():
    def noise(ax, seed):
        ax.imshow(np.random.default_rng(seed).random((200, 200, 3)))

    with pytest.raises(ValueError, match=r"limit of 600 kB after \d of its 900 frames"):
        explore(noise, seed=Slider(range(900), "seed"), **WORDS)


def with_pyplot(ax):
    import matplotlib.pyplot as plt

    plt.plot([0, 1])


@pytest.mark.parametrize(
    ("draw", "message"),
    [
        (lambda ax: {"a": np.nan}, "NaN"),
        (lambda ax: "a readout", "return a dict"),
        (lambda ax: ax.text(9, 0, "far away") and None, "far outside"),
        (lambda ax: ax.set_title(r"$\nosuchcommand$") and None, "nosuchcommand"),
        (lambda ax: ax.pcolormesh(np.eye(2), shading="gouraud") and None, "NotImplemented"),
        (with_pyplot, "pyplot"),
    ],
)
def test_what_cannot_be_shown_is_an_error(draw, message):
    with pytest.raises(RuntimeError, match=message):
        still(draw, **WORDS)


@pytest.mark.parametrize(
    ("call", "message"),
    [
        (lambda: explore(reciprocal, a=range(3), **WORDS), "a must be a Slider"),
        (lambda: explore(reciprocal, b=Slider([1, 2], "b"), **WORDS), r"exactly \['b'\]"),
        (lambda: still(lambda: None, **WORDS), "1 to 4 axes"),
        (lambda: still(lambda ax: None, caption="A caption.", alt=" "), "alternative text"),
        (lambda: Slider([], "a"), "at least two values"),
        (lambda: Slider([0, np.nan], "a"), "NaN"),
        (lambda: Slider([1, 2], "a", default=3), "not among 1, 2"),
        (lambda: Slider(range(10**9), "a"), "more than 1000 values"),
        (lambda: Choice("gini", "a"), "not one string"),
        (lambda: colors.blend(np.full((2, 3), 0.5)), "sum to one"),
    ],
)
def test_bad_arguments_are_named(call, message):
    with pytest.raises((TypeError, ValueError), match=message):
        call()


@pytest.mark.parametrize(
    ("values", "names"),
    [
        (range(-1, 2), ["−1", "0", "1"]),
        (np.linspace(0, 0.5, 3), ["0.00", "0.25", "0.50"]),
        (np.arange(-0.3, 0.05, 0.1), ["−0.3", "−0.2", "−0.1", "0.0"]),
        (np.geomspace(1, 10, 3), ["1", "3.16", "10"]),
        (np.geomspace(0.001, 100, 6), ["0.001", "0.01", "0.1", "1", "10", "100"]),
        ([1, 2, np.inf], ["1", "2", "∞"]),
        ([1.0001, 1.0002], ["1.0001", "1.0002"]),
        ([1e-12, 1e-6, 1], ["1×10⁻¹²", "1×10⁻⁶", "1"]),
        ([1, None], ["1", "None"]),
    ],
)
def test_values_get_short_distinct_names(values, names):
    assert Slider(values, "a").names == names


def test_defaults_are_found_by_value_or_by_name():
    assert Slider(np.linspace(0, 1, 11), "a", default=0.3).start == 3
    assert Slider([1e-18, 1e-16], "a", default=1e-16).start == 1
    options = {"few": 2, "many": 20}
    assert Choice(options, "a", default="many").start == Choice(options, "a", default=20).start == 1


def test_plain_text_keeps_the_meaning_of_a_formula():
    assert as_plain(r"ridge $\lambda = \frac{1}{2}\ln\mathbf{w}$, \$5") == "ridge λ = (1)/(2)lnw, $5"


def test_the_stylesheet_has_the_palette_and_it_stands_out_in_both_themes():
    def luminance(color):
        linear = [c / 12.92 if c <= 0.04045 else ((c + 0.055) / 1.055) ** 2.4 for c in to_rgb(color)]
        return np.dot(linear, [0.2126, 0.7152, 0.0722]) + 0.05

    css = (show.ASSETS / "figures.css").read_text()
    for name in ["blue", "orange", "green", "purple", "gold", "sky", "ink", "muted"]:
        light, dark = re.findall(rf"--prml-{name}: (#\w+)", css)
        assert light == getattr(colors, name)
        assert luminance("#ffffff") / luminance(light) >= 3
        assert luminance(dark) / luminance("#14181e") >= 4.5


def test_the_examples_in_the_manual_run(shown):
    manual = (Path(__file__).parents[2] / "docs/figures.md").read_text(encoding="utf-8")
    for code in re.findall(r"```python\n(.*?)```", manual, flags=re.DOTALL):
        if "import" in code:
            exec(code, {})
    assert [output.data.count('type="range"') for output in shown] == [2, 0]


def test_a_slider_never_rounds_the_digits_before_the_point():
    assert Slider([1996, 2008, 2024, 4096], "n").names == ["1996", "2008", "2024", "4096"]
    assert Slider([0.12345, 1996.2, np.inf], "n").names == ["0.123", "1996", "∞"]
