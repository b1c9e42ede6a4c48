"""The notebooks as they are committed."""

import re
from itertools import dropwhile, takewhile
from pathlib import Path

import nbformat
import pytest
from sphinx_external_toc.parsing import parse_toc_yaml

ROOT = Path(__file__).parents[2]
NOTEBOOKS = sorted(path for path in ROOT.glob("book/**/*.ipynb") if ".ipynb_checkpoints" not in path.parts)


@pytest.mark.parametrize("path", NOTEBOOKS, ids=lambda path: path.stem)
def test_a_notebook_is_clean(path):
    notebook = nbformat.read(path, as_version=4)
    nbformat.validate(notebook)
    assert notebook.metadata.kernelspec.name == "python3"
    answers = [cell for cell in notebook.cells if "remove-cell" in cell.metadata.get("tags", [])]
    answers = [cell for cell in answers if "built_page(" not in cell.source]  # that one is there to be run
    assert all(cell.metadata.get("jupyter", {}).get("source_hidden") for cell in answers), (
        "Collapse the answer."
    )
    assert "widgets" not in notebook.metadata
    used = [cell.source for cell in notebook.cells if cell.get("outputs") or cell.get("execution_count")]
    assert not used, f"Run: jupyter nbconvert --clear-output --inplace {path}"


def test_every_notebook_is_in_the_table_of_contents():
    listed = {(ROOT / name).with_suffix(".ipynb") for name in parse_toc_yaml(ROOT / "_toc.yml")}
    assert set(NOTEBOOKS) <= listed


def test_a_correction_that_names_a_cell_lands_just_above_a_computation():
    corrections = ROOT / "book" / "reference" / "corrections.ipynb"
    links = re.findall(r"\(([^()]+\.ipynb)#cell-id=([\w-]+)\)", corrections.read_text("utf-8"))
    assert links
    for path, slip in links:
        cells = nbformat.read(corrections.parent / path, as_version=4).cells
        onwards = list(dropwhile(lambda cell, slip=slip: cell.id != slip, cells))
        prose = list(takewhile(lambda cell: cell.cell_type == "markdown", onwards))
        assert 0 < len(prose) < len(onwards), (path, slip)
        assert sum(len(cell.source.split()) for cell in prose) <= 200, (path, slip)  # a phone's screen
