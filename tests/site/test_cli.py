from pathlib import Path

import pytest
from sphinx_external_toc.parsing import parse_toc_yaml

from prml_nb.cli import main


def test_a_copy_has_every_page(tmp_path):
    main(["copy", str(tmp_path / "new")])
    assert (tmp_path / "new" / "_config.yml").exists()
    for name in parse_toc_yaml(tmp_path / "new" / "_toc.yml"):
        assert list((tmp_path / "new").glob(f"{Path(name).with_suffix('')}.*")), name


def test_a_second_copy_keeps_edits_and_restores_what_is_missing(tmp_path, capsys):
    main(["copy", str(tmp_path)])
    edited = tmp_path / "book" / "reference" / "proved.ipynb"
    edited.write_text("my notes")
    (tmp_path / "_toc.yml").unlink()
    main(["copy", str(tmp_path)])
    assert edited.read_text() == "my notes"
    assert (tmp_path / "_toc.yml").exists()
    assert [line for line in capsys.readouterr().out.splitlines() if "Kept" in line] == [
        f"Kept your {edited}, which differs from the book's."
    ]


def test_a_file_in_place_of_the_folder_is_refused(tmp_path, capsys):
    (tmp_path / "notes").write_text("my notes")
    with pytest.raises(SystemExit, match="1"):
        main(["copy", str(tmp_path / "notes")])
    assert "notes" in capsys.readouterr().err
    assert (tmp_path / "notes").read_text() == "my notes"


def test_a_page_that_the_folder_holds_as_markdown_is_not_doubled(tmp_path):
    (tmp_path / "book" / "reference").mkdir(parents=True)
    (tmp_path / "book" / "reference" / "proved.md").write_text("# What is proved")
    main(["copy", str(tmp_path)])
    assert [path.name for path in tmp_path.glob("book/reference/proved.*")] == ["proved.md"]
