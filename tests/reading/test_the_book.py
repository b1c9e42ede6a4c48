"""The formulas that the book's pages display can be pasted into ``mark``."""

import json
import re
from pathlib import Path

from prml_nb.symbolic.marking import preview

BOOK = Path(__file__).parents[2] / "book"
# What a display may do that a derivation may not, and the advice that it then gets.
BEYOND = re.compile(
    "write the terms as a sum"  # x_1, ..., x_N
    "|nothing says how this depends"  # the derivative of something that the page defines elsewhere
    "|say what varies"  # + const
    "|say what is random"
    "|say what the gradient is by"
)


def displays():
    for path in sorted(BOOK.glob("ch*/*.ipynb")):
        for cell in json.loads(path.read_text("utf-8"))["cells"]:
            if cell["cell_type"] == "markdown":
                yield from re.findall(r"\$\$(.*?)\$\$", "".join(cell["source"]), re.DOTALL)


def test_the_displayed_formulas_are_read():
    read, refused = 0, []
    for text in displays():
        try:
            read += bool(preview(text))
        except ValueError as error:
            refused += [str(error)] * (not BEYOND.search(str(error)))
    # A page may also display what is no algebra at all, such as a distribution or a list of cases.
    assert read >= 20 and len(refused) <= read / 5, refused
