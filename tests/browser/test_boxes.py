"""Answer boxes and the scratchpad on the built site, with the checker running in Chromium."""

import gzip
import io
import json
import re
import zipfile
from pathlib import Path

import pytest
from bs4 import BeautifulSoup
from playwright.sync_api import expect

from prml_nb.boxes.replies import reply_in_json
from prml_nb.symbolic.questions import Question

HTML = Path(__file__).parents[2] / "_build" / "html"
FRONT, PAD = "book/index", "book/reference/your_own_algebra"
KEY = "prml-nb:answer:book/index#softmax-slope"
RIGHT, WRONG = "δ_kj y_k - y_k*y_j", "y_k y_j"
PATIENCE = 120_000  # ms, for a busy machine


class Box:
    def __init__(self, page):
        self.form = page.locator("form.prml-box").first
        self.field = self.form.get_by_role("textbox")
        self.reply = self.form.locator(".prml-reply")
        self.status = self.form.get_by_role("status")
        self.tick = self.form.get_by_text("Solved")

    def press(self, name):
        self.form.get_by_role("button", name=name).click()

    def submit(self, text):
        self.field.fill(text)
        self.field.press("Control+Enter")

    def expect_verdict(self, verdict):
        expect(self.form).to_have_attribute("data-verdict", verdict, timeout=PATIENCE)

    def expect_words(self, words):
        expect(self.reply).to_contain_text(words, timeout=PATIENCE)
        expect(self.status).to_contain_text(words)


def test_answers_are_marked_and_survive_a_reload(visit):
    tab = visit(FRONT)
    box = Box(tab.page)
    assert not [url for url in tab.requests if re.search(r"\.gzip|worker", url)]
    expect(box.field).to_have_value("")

    box.field.fill(WRONG)
    expect(box.form.locator(".prml-preview mjx-container")).to_be_visible(timeout=PATIENCE)
    box.field.press("Enter")
    box.expect_verdict("wrong")
    expect(box.reply.locator("mjx-container").first).to_be_visible()
    box.submit("y_k (1 -")
    box.expect_verdict("unreadable")
    expect(box.tick).to_be_hidden()
    box.submit(RIGHT)
    box.expect_verdict("right")
    expect(box.tick).to_be_visible()
    assert tab.faults() == []
    stored = tab.page.evaluate("key => localStorage[key]", KEY)
    assert json.loads(stored) == {"version": 1, "text": RIGHT, "solved": True}

    tab.page.reload()
    expect(box.field).to_have_value(RIGHT)
    expect(box.tick).to_be_visible()


def test_a_screen_reader_is_given_the_question_and_the_verdict_in_words(visit):
    box = Box(visit("book/ch14/ex06_adaboost_coefficient").page)
    expect(box.field).to_have_accessible_name("Your answer: capital E equals")
    description = "sum from n equals 1 to capital N of w sub n.* You may use capital W, ε, α"
    expect(box.field).to_have_accessible_description(re.compile(description))
    box.submit("W / (1 + e^(2 alpha))")
    box.expect_verdict("wrong")
    expect(box.status).to_contain_text(re.compile("fraction capital W, over .*e super 2 α, end super"))
    assert box.status.locator("*").count() == 0  # Orca speaks each element of a live region, in any order
    expect(box.field).to_be_focused()
    box.field.fill("W")
    expect(box.status).to_be_empty()


def test_version_1_of_the_stored_format_opens_and_unknown_fields_are_kept(visit):
    page = visit(FRONT).page
    record = {"version": 1, "text": "y_k", "solved": True, "later": [1]}
    page.evaluate("([key, value]) => localStorage.setItem(key, value)", [KEY, json.dumps(record)])
    page.route("**/worker.js*", lambda route: route.abort())
    page.reload()
    box = Box(page)
    expect(box.field).to_have_value("y_k")
    expect(box.tick).to_be_visible()
    box.field.fill("y_j")
    assert json.loads(page.evaluate("key => localStorage[key]", KEY)) == record | {"text": "y_j"}


def test_a_failed_download_is_retried_and_no_storage_is_needed(visit):
    page = visit(FRONT).page
    page.add_init_script("Storage.prototype.getItem = Storage.prototype.setItem = () => { throw Error() }")
    page.context.route("**/python.zip*", lambda route: route.fulfill(status=503))
    page.reload()
    box = Box(page)
    box.submit(RIGHT)
    box.expect_words("could not be loaded")
    page.context.unroute("**/python.zip*")
    box.press("Check")
    box.expect_verdict("right")


def endless_library():
    """Stand in for the checker with one that never finishes marking the text "spin"."""
    buffer = io.BytesIO()
    with zipfile.ZipFile(buffer, "w") as archive:
        archive.writestr(
            "prml_nb/boxes/replies.py",
            "def reply_in_json(request):\n"
            "    while 'spin' in request: pass\n"
            """    return '{"status": "right", "html": "done"}'""",
        )
    return gzip.compress(buffer.getvalue())


def test_a_runaway_check_is_stopped_and_the_next_one_works(visit):
    page = visit(PAD).page
    page.context.route("**/library.zip*", lambda route: route.fulfill(body=endless_library()))
    page.clock.install()
    box = Box(page)
    box.submit("1")
    box.expect_verdict("right")
    box.submit("spin")
    box.press("Stop")
    box.expect_words("Stopped, with no verdict")
    box.submit("2")
    box.expect_verdict("right")
    box.submit("spin")
    box.expect_words("Checking")
    page.clock.fast_forward(31_000)
    box.expect_words("Stopped after 30 seconds")
    box.submit("3")
    box.expect_verdict("right")


def test_from_a_folder_a_box_says_what_to_do(visit):
    tab = visit(FRONT, site=HTML.as_uri() + "/")
    box = Box(tab.page)
    box.submit(RIGHT)
    box.expect_words("make serve")
    assert tab.faults() == []


def test_a_link_carries_the_text_and_loses_none_of_the_readers_own(visit):
    page = visit(PAD).page
    page.context.grant_permissions(["clipboard-read", "clipboard-write"])
    box = Box(page)
    shared = "(a + b)^2 % 100% & #1 </textarea>\n= α² + \\frac{1}{2}"
    box.field.fill(shared)
    box.press("Copy a link")
    expect(box.form).to_contain_text("Link copied")
    link = page.evaluate("navigator.clipboard.readText()")
    box.field.fill("my own work")
    page.goto("about:blank")
    page.goto(link)
    expect(box.field).to_have_value(shared)
    box.form.locator("[data-example]").first.click()
    page.reload()
    for text in ["my own work", shared, "my own work"]:
        box.press("Back to your text")
        expect(box.field).to_have_value(text)


def test_typed_text_stays_text(visit):
    tab = visit(PAD)
    box = Box(tab.page)
    for text in [
        "x = <img src=x onerror=alert(1)>",
        r"x = \href{javascript:alert(1)}{y}",
        r"x = @ \(\href{javascript:alert(1)}{y}\) $\href{javascript:alert(1)}{y}$",
        r"x_{\text{\href{javascript:alert(1)}{y}}} = 1",
        r"x_{\mathrm{<img src=x>}} = x \tag{$\href{a}{y}$ <img src=x>} % <img src=x>",
    ]:
        box.submit(text)
        box.expect_verdict(re.compile("."))
        assert box.form.locator("img, a, [href]").count() == 0, text
    assert tab.errors == []


def requests_from(path):
    """Yield each model answer, slip and example of a page, as a request to the checker."""
    for form in BeautifulSoup(path.read_text("utf-8"), "html.parser").select("form.prml-box"):
        texts = [button["data-example"] for button in form.select("[data-example]")]
        if data := form.get("data-question"):
            question = Question.from_json(data)
            texts += [question.answer, *question.slips]
        yield from ({"job": "mark", "question": data, "text": text} for text in texts)


# These reach the parts of sympy that it imports only when they are needed.
FAR_REACHING = [
    r"\int_0^1 x^2 e^x dx = e - 2",
    r"\int_{-\infty}^{\infty} e^{-x^2/2} dx = \sqrt{2 \pi}",
    r"\int_0^\infty x^3 e^{-x} dx = 5",
    r"\sum_{n=1}^N n = N (N + 1) / 2",
    r"(x^3 - 1)/(x - 1) = x^2 + x + 1",
    r"\frac{d}{dx} erf(x) = 2 e^{-x^2} / \sqrt{\pi}",
    r"tanh(a) = 2 \sigma(2a) - 1",
    r"\det(\mathbf{A} \mathbf{B}) = \det(\mathbf{A}) + \det(\mathbf{B})",
]
ASK = """async (requests) => {
    const script = document.querySelector("script[data-settings]");
    const { worker, files } = JSON.parse(script.dataset.settings);
    const workerUrl = new URL(worker, script.src);
    const checker = new PrmlChecker({ workerUrl, files, seconds: 300, onProgress() {} });
    const statuses = [];
    for (const request of requests) statuses.push((await checker.ask(request, () => true)).status);
    return statuses;
}"""


@pytest.mark.parametrize("half", [0, 1])  # one for each core
def test_the_browser_gives_the_verdicts_of_cpython(visit, half):
    requests = [request for path in sorted(HTML.glob("book/**/*.html")) for request in requests_from(path)]
    assert any(request["question"] for request in requests)
    requests += [{"job": "mark", "question": None, "text": text} for text in FAR_REACHING]
    requests = requests[half::2]
    in_browser = visit(FRONT).page.evaluate(ASK, requests)
    in_cpython = [json.loads(reply_in_json(json.dumps(request)))["status"] for request in requests]
    texts = [request["text"] for request in requests]
    assert list(zip(texts, in_browser, strict=True)) == list(zip(texts, in_cpython, strict=True))
