"""All that a notebook's outputs may depend on, besides its own code."""

import hashlib
import os
import re
from collections.abc import Iterator
from importlib.metadata import version
from pathlib import Path

import nbformat
from sphinx.util.matching import get_matching_files

LIBRARY = Path(__file__).parents[1]
PACKAGES = ["matplotlib", "numpy", "scipy", "sympy"]
NEVER_READ = [".*", "**/.*", "__pycache__", "**/__pycache__", "**/site-packages", "_config.yml", "_toc.yml"]
QUOTED = re.compile(r"""(?=["']([^"'\n]+)["'])""")


def library_files() -> Iterator[Path]:
    return (LIBRARY / name for name in get_matching_files(LIBRARY, exclude_patterns=["site", *NEVER_READ]))


def data_files(book: Path, excluded: list[str]) -> Iterator[Path]:
    """Yield the book's files that are not pages, and any file elsewhere that a notebook's code names."""
    for name in get_matching_files(book, exclude_patterns=[*excluded, *NEVER_READ]):
        path = book / name
        if path.suffix == ".ipynb":
            yield from named_files(path)
        elif path.suffix != ".md":
            yield path


def named_files(notebook: Path) -> Iterator[Path]:
    for cell in nbformat.read(notebook, as_version=4).cells:
        if cell.cell_type == "code" and "skip-execution" not in cell.metadata.get("tags", []):
            yield from (notebook.parent / os.path.expanduser(text) for text in QUOTED.findall(cell.source))


def digest(book: Path, excluded: list[str], builds: Path) -> str:
    """Return a hash of the library, the packages under it and the data. ``builds`` holds no data."""
    if builds.is_relative_to(book):
        excluded = [*excluded, builds.relative_to(book).as_posix()]
    total = hashlib.sha256(" ".join(map(version, PACKAGES)).encode())
    for path in sorted(filter(os.path.isfile, {*library_files(), *data_files(book, excluded)})):
        with path.open("rb") as file:
            total.update(os.fsencode(path.name) + hashlib.file_digest(file, "sha256").digest())
    return total.hexdigest()[:16]
