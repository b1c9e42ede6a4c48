import pytest

from prml_nb.prose import as_html, runs


@pytest.mark.parametrize(
    ("text", "expected"),
    [
        ("", []),
        ("$a$$b$", [("a", True), ("b", True)]),
        ("costs $5", [("costs $5", False)]),
        (r"\$5 or \$6", [("$5 or $6", False)]),
        ("so $a +\nb$.", [("so ", False), ("a +\nb", True), (".", False)]),
        (r"$\$x$", [(r"\$x", True)]),
    ],
)
def test_dollars_delimit_mathematics_only_in_unescaped_pairs(text, expected):
    assert runs(text) == expected


def test_markup_stays_text():
    assert as_html("<b> $a<b$") == r'&lt;b&gt; <span class="math">\(a&lt;b\)</span>'
