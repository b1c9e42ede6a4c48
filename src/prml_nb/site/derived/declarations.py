"""Say "Here w > 0" once. A block of steps has to repeat it, since in Jupyter it stands alone."""

from collections import defaultdict

from .pages import Page, Place


def drop_repeated_declarations(page: Page) -> None:
    """Each exercise starts afresh, and a boxed result keeps all its conditions."""
    said: dict[str, set[str]] = defaultdict(lambda: {""})  # a size or a range 1 to K goes without saying
    for foot in page.article.select(".prml-steps:not(.prml-result) > .prml-foot:has(.prml-declared)"):
        earlier = said[Place(page, foot).part]
        new = []
        for item in foot.select(".prml-declared"):
            if (about := str(item["data-about"])) not in earlier:
                earlier.add(about)
                new.append(item)
        if new:
            foot.clear()
            separated = [piece for item in new for piece in (item, ", ")]
            foot.extend(["Here ", *separated[:-1], "."])
        else:
            foot.extract()
