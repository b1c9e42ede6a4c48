"""The ``prml-nb`` command."""

import argparse
import shlex
from pathlib import Path

PACKAGE = Path(__file__).parent
# A wheel carries the book (see pyproject.toml). An editable install finds it in the checkout.
SOURCE = PACKAGE / "site" / "source" if (PACKAGE / "site" / "source").is_dir() else PACKAGE.parents[1]


def copy_book(folder: Path) -> list[Path]:
    """Write the book's files that ``folder`` lacks. Return those that it has in another version."""
    kept = []
    for source in [SOURCE / "_config.yml", SOURCE / "_toc.yml", *sorted((SOURCE / "book").rglob("*.*"))]:
        name = source.relative_to(SOURCE)
        if any(part.startswith(".") for part in name.parts):  # Jupyter's checkpoints
            continue
        target = folder / name
        if (
            name.suffix == ".ipynb" and target.with_suffix(".md").exists()
        ):  # Sphinx would take both for one page
            kept.append(target.with_suffix(".md"))
        elif not target.exists():
            target.parent.mkdir(parents=True, exist_ok=True)
            with target.open("xb") as file:
                file.write(source.read_bytes())
        elif target.read_bytes() != source.read_bytes():
            kept.append(target)
    return kept


def main(arguments: list[str] | None = None) -> None:
    parser = argparse.ArgumentParser(prog="prml-nb", description="A companion to chapters 4 and 14 of PRML.")
    about = "write the notebooks into a folder, without overwriting any file"
    copy = parser.add_subparsers(required=True).add_parser("copy", help=about, description=about)
    copy.add_argument("folder", type=Path, metavar="DIR")
    folder = parser.parse_args(arguments).folder
    try:
        kept = copy_book(folder)
    except OSError as error:
        parser.exit(1, f"prml-nb: cannot copy the book: {error}\n")
    for path in kept:
        print(f"Kept your {path}, which differs from the book's.")
    quoted = shlex.quote(str(folder))
    print(f"The book is in {folder}. With prml-nb[book] installed:")
    print(f"  jupyter lab {quoted}\n  jupyter-book build -W {quoted}")
