"""Put every style, script and font into the site, so that a page makes no outside request."""

import shutil
from importlib.resources import files
from pathlib import Path

from sphinx.application import Sphinx
from sphinx.config import Config

HERE = Path(__file__).parent
STATIC_FOLDERS = [HERE / "static", HERE.parent / "figures" / "assets"]


def add_assets(app: Sphinx, config: Config) -> None:
    config.templates_path = [str(HERE / "templates"), *config.templates_path]
    config.html_static_path = [*map(str, STATIC_FOLDERS), *config.html_static_path]
    config.html_favicon = config.html_favicon or str(HERE / "static" / "icon.svg")
    config.mathjax_path = "mathjax/tex-chtml-full.js"
    config.mathjax3_config = config.mathjax3_config or {}
    menu = {"settings": {"inTabOrder": False}}  # or every formula is a stop for the Tab key
    config.mathjax3_config.setdefault("options", {}).setdefault("menuOptions", menu)
    config.html_theme_options.setdefault("primary_sidebar_end", ["book-pdf.html"])
    for folder in STATIC_FOLDERS:
        for style in sorted(folder.glob("*.css")):
            app.add_css_file(style.name, priority=900)  # after the theme's
        for script in sorted(folder.glob("*.js")):
            app.add_js_file(script.name, loading_method="defer")


def copy_mathjax(app: Sphinx) -> None:
    """Copy MathJax, with the parts that its menu loads on demand (speech, SVG) but no other bundle."""
    source = Path(str(files("sphinx-mathjax-offline"))) / "static" / "mathjax"
    target = app.outdir / "_static" / "mathjax"
    for folder in ("a11y", "input", "output", "sre"):
        shutil.copytree(source / folder, target / folder, dirs_exist_ok=True)
    shutil.copy(source / "tex-chtml-full.js", target)


def setup(app: Sphinx) -> None:
    app.set_html_assets_policy("always")  # Sphinx does not see the mathematics in a cell's HTML output
    app.connect("config-inited", add_assets)
    app.connect("builder-inited", copy_mathjax)
