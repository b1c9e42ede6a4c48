"""Show in Jupyter a page that only the build can write."""

import re
import subprocess
import sys
from pathlib import Path

from bs4 import BeautifulSoup
from IPython.display import HTML

JUPYTER_BOOK = [sys.executable, "-c", "from jupyter_book.cli.main import main; main()"]
STYLE = """<style>
.prml-built dl :is(dt, dd) { float: none; width: auto; }
.prml-built dl dd { padding-left: 1.5em; }
.prml-built dt.sig { margin-top: 1em; font-family: monospace; }
</style>"""


def built_page(notebook: str, alone: bool = False) -> HTML:
    """Build the book, or with ``alone`` just ``notebook``, and return what the build adds to that page."""
    page = Path(notebook).resolve()
    root = next((folder for folder in page.parents if (folder / "_toc.yml").exists()), None)
    if root is None:
        raise FileNotFoundError(f"{notebook} needs the rest of the book: `prml-nb copy DIR` writes it.")
    build = subprocess.run(
        [*JUPYTER_BOOK, "build", "-q", page if alone else root], capture_output=True, text=True
    )
    if build.returncode:
        raise RuntimeError(f"The book did not build:\n{build.stderr}")
    name = page.relative_to(root).with_suffix("")
    if alone:
        built = root / "_build" / "_page" / "-".join(name.parts) / "html" / f"{page.stem}.html"
    else:
        built = root / "_build" / "html" / f"{name}.html"
    return HTML(for_jupyter(built.read_text("utf-8")))


def for_jupyter(html: str) -> str:
    """Return a page without the text that its notebook shows already, and with links to notebooks."""
    content = BeautifulSoup(html, "html.parser").select("article > section")[0]
    for part in content.select(":scope > :is(h1, p), .headerlink, .pst-js-only"):
        part.decompose()
    for template in content.select("template"):
        template.unwrap()
    for link in content.select("a[href]"):
        link["href"] = re.sub(r"\.html(#.*)?$", ".ipynb", str(link["href"]))
    return f'{STYLE}<div class="prml-built">{content.decode_contents()}</div>'
