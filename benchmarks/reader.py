"""What a reader waits for: ``python -m benchmarks.reader [sliders] [load] [marking] [live] [notebooks]``.

The first three measure the built site, so run ``make book`` first. Each prints a Markdown table.
"""

import argparse
import gzip
import os
import subprocess
import time
from collections.abc import Iterable, Iterator
from pathlib import Path
from statistics import median
from urllib.parse import urlparse
from urllib.request import url2pathname

import nbformat
from nbclient import NotebookClient
from playwright.sync_api import Browser, Locator, sync_playwright

from prml_nb.symbolic.questions import Question
from tools.lab import run_in_lab
from tools.visit import Visit, find_chromium, serve

ROOT = Path(__file__).parents[1]
SITE = ROOT / "_build/html"
STEPS = 30  # key presses for each slider

Rows = Iterator[Iterable[object]]

# Resolves to the milliseconds from the next key press until the first paint after `picture` has changed.
# A message posted from an animation frame arrives once the page has laid out and painted that frame.
WATCH = """picture => {
    window.latency = new Promise((resolve) => {
        let pressed;
        addEventListener("keydown", (event) => (pressed = event.timeStamp), { capture: true, once: true });
        const observer = new MutationObserver(async () => {
            if (!picture.querySelector("svg, img")) return;
            observer.disconnect();
            await picture.querySelector("img")?.decode();
            const channel = new MessageChannel();
            channel.port1.onmessage = () => resolve(performance.now() - pressed);
            requestAnimationFrame(() => channel.port2.postMessage(0));
        });
        observer.observe(picture, { childList: true, subtree: true });
    });
}"""

# Enters a box, submits a text, and resolves to the seconds until its verdict has been typeset.
SUBMIT = """(form, text) => new Promise((resolve) => {
    const start = performance.now();
    const field = form.querySelector(".prml-field");
    field.focus();
    field.value = text;
    form.requestSubmit();
    const waiting = () => form.textContent.includes("Checking…");
    const finish = () => waiting() || resolve((performance.now() - start) / 1000);
    new MutationObserver(finish).observe(form, { attributes: true, childList: true, subtree: true });
})"""

SHARED = """
import matplotlib.pyplot as plt
import numpy as np
from ipywidgets import IntSlider, interact
from prml_nb import Slider, explore

x = np.linspace(0, 1, 200)
points = np.random.default_rng(0).random((2, 40))

def draw(ax, k):
    y = np.sin(6 * x + k / 10)
    ax.plot(x, y, label="mean")
    ax.fill_between(x, y - 0.3, y + 0.3, alpha=0.2, label="band")
    ax.scatter(*points)
    ax.set(xlabel="$x$", ylabel="$t$", xlim=(0, 1), ylim=(-1.5, 1.5))
    ax.legend(loc="lower left")
"""
OURS = 'explore(draw, k=Slider(range(400), "k"), caption="A sine.", alt="A sine.")'
THEIRS = """
@interact(k=IntSlider(0, 0, 399))
def redraw(k):
    draw(plt.subplots(figsize=(5, 3.2))[1], k)
    plt.show()
"""


def time_key(picture: Locator, key: str) -> float:
    picture.evaluate(WATCH)
    picture.page.keyboard.press(key)
    return picture.page.evaluate("latency")


def visits(browser: Browser) -> Iterator[tuple[str, Visit]]:
    pages = sorted((SITE / "book").rglob("*.html"))
    if not pages:
        raise SystemExit(f"There are no pages in {SITE}: run `make book` first.")
    for path in pages:
        visit = Visit(browser, path.as_uri(), SITE.as_uri())
        yield str(path.relative_to(SITE / "book").with_suffix("")), visit
        visit.page.close()


def sliders(browser: Browser) -> Rows:
    """Static sliders, from key press to paint."""
    yield "Page", "Moves", "Median, ms", "Worst, ms"
    everything = []
    for name, visit in visits(browser):
        times = []
        for figure in visit.page.locator(".prml-figure").all():
            for slider in figure.locator("input[type=range]").all():
                slider.evaluate("slider => slider.scrollIntoView({block: 'end', behavior: 'instant'})")
                slider.press("Home")
                steps = min(STEPS, int(slider.get_attribute("max")))
                times += [time_key(figure, "ArrowRight") for _ in range(steps)]
        if times:
            everything += times
            yield name, len(times), f"{median(times):.0f}", f"{max(times):.0f}"
    yield "all", len(everything), f"{median(everything):.0f}", f"{max(everything):.0f}"


def load(browser: Browser) -> Rows:
    """First load with an empty cache: every file that the page requests, gzipped."""
    yield "Page", "HTML, MB", "Requests", "All compressed, MB"
    for name, visit in visits(browser):
        urls = [url for url in dict.fromkeys(visit.requests) if url.startswith("file:")]
        files = [Path(url2pathname(urlparse(url).path)).read_bytes() for url in urls]
        compressed = sum(len(gzip.compress(file, compresslevel=6)) for file in files)
        yield name, f"{len(files[0]) / 1e6:.2f}", len(files), f"{compressed / 1e6:.2f}"


def marking(browser: Browser) -> Rows:
    """Every model answer and slip, from localhost. Each page starts with an empty cache and no head start."""
    first, later, in_python, downloads = [], [], [], []
    pages = [path for path in SITE.glob("book/**/*.html") if "data-question=" in path.read_text("utf-8")]
    with serve(SITE) as address:
        for path in sorted(pages):
            visit = Visit(browser, address + path.relative_to(SITE).as_posix(), address)
            loaded, times = len(visit.requests), []
            for form in visit.page.locator("form[data-question]").all():
                question = Question.from_json(form.get_attribute("data-question"))
                for text in [question.answer, *question.slips]:
                    times.append(form.evaluate(SUBMIT, text))
                    assert form.get_attribute("data-verdict"), f"{path.stem}: no verdict on {text}"
                    start = time.perf_counter()
                    question.mark(text)
                    in_python.append(time.perf_counter() - start)
            first.append(times[0])
            later += times[1:]
            urls = [url for url in visit.requests[loaded:] if url.startswith(address)]
            downloads.append(sum((SITE / urlparse(url).path[1:]).stat().st_size for url in urls) / 1e6)
            visit.page.close()
    yield "Measure", "Count", "Median", "Worst", "Target"
    for name, values, target in [
        ("Download on entering a box, MB", downloads, 12),
        ("A page's first verdict, s", first, 3),
        ("Later verdicts, s", later, 0.2),
        ("All verdicts in CPython, as in Jupyter, s", in_python, 0.2),
    ]:
        yield name, len(values), f"{median(values):.2f}", f"{max(values):.2f}", target


def live(browser: Browser) -> Rows:
    """A live slider in JupyterLab beside `interact`, on one function, in turns, at new values."""
    yield "Move", "explore, ms", "interact, ms", "Ratio"
    with run_in_lab(browser, [SHARED, OURS, THEIRS]) as page:
        page.wait_for_selector(".widget-interact img")
        parts = [(".prml-figure", ".widget-html"), (".widget-interact", ".widget-output")]
        for move, key in [("a step", "ArrowRight"), ("a jump", "PageUp")]:
            times: list[list[float]] = [[], []]
            for _ in range(STEPS):
                for (widget, picture), record in zip(parts, times, strict=True):
                    page.locator(f"{widget} .noUi-handle").focus()
                    page.wait_for_timeout(200)  # until the kernel and the page are idle again
                    record.append(time_key(page.locator(f"{widget} {picture}").first, key))
            ours, theirs = map(median, times)
            yield move, f"{ours:.0f}", f"{theirs:.0f}", f"{theirs / ours:.1f}×"


def notebooks(_: Browser) -> Rows:
    """Running all cells, kernel start included: as a reader does, and with every frame, as the build does."""
    yield "Notebook", "In Jupyter, s", "In the build, s"
    for path in sorted((ROOT / "book").rglob("*.ipynb")):
        if ".ipynb_checkpoints" not in path.parts:
            yield path.relative_to(ROOT / "book").with_suffix(""), run_all(path, "0"), run_all(path, "1")


def run_all(path: Path, static: str) -> str:
    client = NotebookClient(nbformat.read(path, 4), shutdown_kernel="immediate")
    start = time.perf_counter()
    client.execute(cwd=path.parent, env=os.environ | {"PRML_NB_STATIC": static}, stderr=subprocess.DEVNULL)
    return f"{time.perf_counter() - start:.1f}"


MEASURES = {measure.__name__: measure for measure in (sliders, load, marking, live, notebooks)}


def main(names: Iterable[str] = MEASURES) -> None:
    with sync_playwright() as playwright:
        browser = playwright.chromium.launch(executable_path=find_chromium())
        for name in names:
            print(f"\n{MEASURES[name].__doc__}\n")
            for number, row in enumerate(MEASURES[name](browser)):
                cells = [str(cell) for cell in row]
                print(f"| {' | '.join(cells)} |", flush=True)
                if number == 0:
                    print("|---" * len(cells) + "|")


if __name__ == "__main__":
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("measures", nargs="*", choices=[*MEASURES, []], metavar="measure")
    main(parser.parse_args().measures or MEASURES)
