"""A result's box opens with the theorem in words."""

from .pages import Page


def box_theorems(page: Page) -> None:
    """Move a paragraph that starts in bold, and a list after it, into the box that follows them."""
    for box in page.article.select(".cell .prml-result"):
        cell = box.find_parent(class_="cell")
        if cell is None or cell.select_one(".prml-steps") is not box:
            continue
        above = cell.find_previous_siblings(limit=2)
        words = above[::-1] if above and above[0].name == "ol" else above[:1]
        if words and words[0].name == "p" and next(words[0].children) is words[0].strong:
            theorem = page.soup.new_tag("div", attrs={"class": "prml-theorem"})
            theorem.extend(words)
            box.insert(0, theorem)
