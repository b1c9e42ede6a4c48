"""What a reader is told about an answer."""

from dataclasses import dataclass, field
from html import escape

from ...prose import as_html, math_html
from ..reading import Misfit, Unreadable

HEADINGS = {"right": "Right", "wrong": "Not yet", "undecided": "Undecided", "unreadable": "Cannot read this"}


class NotAnAnswer(Exception):
    """The text can be read, but does not do what the question asks. The message is for the reader."""

    status = "wrong"


class Mistyped(NotAnAnswer):
    """The text may well mean the right answer, so it is not called wrong."""

    status = "unreadable"


@dataclass(frozen=True)
class Feedback:
    """What a reader is told about an answer. It displays itself.

    Attributes
    ----------
    status
        ``"right"``, ``"wrong"``, ``"undecided"`` or ``"unreadable"``.
    message
        Why, in words with $mathematics$. It quotes nothing that was typed.
    latex
        What was read, if the answer is one formula.
    details
        HTML: a counter-example, the judged steps of a derivation, or the place that cannot be read.
    """

    status: str
    message: str
    latex: str = ""
    details: str = field(default="", repr=False)

    @staticmethod
    def of_error(error: Unreadable, text: str) -> "Feedback":
        """A vector where a number belongs is a wrong answer, however well it is spelled."""
        status = "wrong" if isinstance(error, Misfit) else "unreadable"
        advice = error.advice.replace("$", r"\$")
        place = f'<p class="prml-place">{error.place}: <code>{escape(error.place.excerpt())}</code></p>'
        return Feedback(
            status, f"{advice[0].upper()}{advice[1:]}.", details=place * (error.place.text == text)
        )

    def _repr_html_(self) -> str:
        was_read = f'<p class="prml-read">Read as {math_html(self.latex)}</p>' if self.latex else ""
        return (
            f'<div class="prml-feedback" data-status="{self.status}"><p class="prml-verdict">'
            f"<strong>{HEADINGS[self.status]}.</strong> {as_html(self.message)}</p>"
            f"{was_read}{self.details}</div>"
        )
