"""Declaring boxes. Their behaviour on the site and in JupyterLab is tested in browser/."""

import pytest
from bs4 import BeautifulSoup

from prml_nb import question, scratchpad
from prml_nb.boxes import show
from prml_nb.boxes.replies import verdict

SLOPE = {"unknown": "d/dx x^2", "names": "x"}
MARKUP = '"></textarea><img src=x>'


@pytest.fixture
def shown(monkeypatch):
    """The forms that the calls of a test would put on the site."""
    forms = []
    monkeypatch.setenv("PRML_NB_STATIC", "1")
    monkeypatch.setattr(show, "display", lambda html: forms.append(BeautifulSoup(html.data, "html.parser")))
    return forms


@pytest.mark.parametrize(
    ("key", "arguments", "complaint"),
    [
        ("slope", {"answer": "x"}, "'x' is wrong"),
        ("slope", {"answer": "2x", "slips": {"x + x": "No."}}, r"'x \+ x' is right"),
        ("What is the slope?", {"answer": "2x"}, "short name"),
    ],
)
def test_a_faulty_question_is_never_shown(shown, key, arguments, complaint):
    with pytest.raises(ValueError, match=complaint):
        question(key, "Differentiate.", **SLOPE, **arguments)
    assert not shown


def test_an_unreadable_example_is_never_shown(shown):
    with pytest.raises(ValueError, match="never closed"):
        scratchpad(examples={"broken": "x = (1"})
    assert not shown


def test_a_derivation_gets_a_large_field(shown):
    answer = "(a + b)^2 = a (a + b) + b (a + b)\n= a^2 + 2ab + b^2"
    question("square", "Expand.", step="(a + b)^2 = a^2 + 2ab + b^2", lines=2, answer=answer)
    assert shown[0].textarea.text == "" and shown[0].select_one(".prml-typed code").text == answer


def test_an_authors_text_stays_text(shown):
    question("slope", MARKUP, **SLOPE, answer="2x", slips={"x": MARKUP}, explanation=MARKUP)
    text = f"x = x % {MARKUP}"
    scratchpad(text=text, examples={MARKUP: text})
    assert not shown[0].img and not shown[1].img
    assert shown[1].textarea.text == shown[1].select_one("[data-example]")["data-example"] == text


@pytest.mark.parametrize(
    ("text", "status", "words"),
    [
        ("x + x = 2x", "right", "1 proved"),
        ("x + x = 2x = x^2 = x x", "wrong", "2 proved, 1 refuted"),
        ("x + (", "unreadable", "never closed"),
        (" \n", "unreadable", "Type something"),
    ],
)
def test_the_scratchpad_sums_up(text, status, words):
    reply = verdict(None, text)
    assert reply.status == status and words in reply.html
