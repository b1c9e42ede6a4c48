"""Build one page on its own: ``make page PAGE=book/ch14/ex03_committee_bound.ipynb``."""

import sys
from pathlib import Path

from jupyter_book.sphinx import build_sphinx

ROOT = Path(__file__).parents[1]


def build_page(page: Path) -> Path:
    """Build a page in a folder of its own, so that several can be built at once. Return the HTML file."""
    page = page.resolve(strict=True)
    folder = ROOT / "_build" / "page" / f"{page.parent.name}-{page.stem}"
    folder.mkdir(parents=True, exist_ok=True)
    (folder / "_toc.yml").write_text(f"format: jb-book\nroot: {page.stem}\n")
    overrides = {
        "external_toc_path": str(folder / "_toc.yml"),
        "latex_individualpages": False,
        "suppress_warnings": ["myst.xref_missing"],  # the other pages are not there
    }
    failed = build_sphinx(
        page.parent,
        folder / "html",
        noconfig=True,
        path_config=ROOT / "_config.yml",
        confoverrides=overrides,
        quiet=True,
        warningiserror=True,
        keep_going=True,
    )
    if failed:
        sys.exit(f"{page.name} did not build.")
    return folder / "html" / f"{page.stem}.html"


if __name__ == "__main__":
    print("Open", build_page(Path(sys.argv[1])).as_uri())
