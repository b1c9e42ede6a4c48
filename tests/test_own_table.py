"""The two cells under "Your own table", run on files as people save them."""

from pathlib import Path

import nbformat
import pytest

NOTEBOOK = nbformat.read(Path(__file__).parents[1] / "book/cases/ensembles.ipynb", as_version=4)
READ, COMPARE = [cell.source for cell in NOTEBOOK.cells if cell.cell_type == "code"][-2:]
HEADER = "bill_length_mm,bill_depth_mm,flipper_length_mm,body_mass_g,sex"
ROWS = [f"{40 + n}.5,18,190,{3000 + 100 * n},{'male' if n >= 10 else 'female'}" for n in range(20)]


@pytest.fixture
def run(tmp_path):
    def run(text, saved_as="utf-8", **settings):
        """Save the text, edit the first cell as a reader would, and return the variables of both."""
        path = tmp_path / "table.csv"
        path.write_bytes(text.encode(saved_as))
        code = READ.replace('files("prml_nb.datasets") / "penguins.csv"', repr(str(path)))
        for name, value in settings.items():
            default = {"sep": ",", "decimal": ".", "encoding": "utf-8"}[name]
            code = code.replace(f'{name}="{default}"', f"{name}={value!r}")
        variables = {}
        exec(f"{code}\n{COMPARE}", variables)
        return variables

    return run


def csv(*last_rows):
    return "\n".join([HEADER, *ROWS, *last_rows])


@pytest.mark.parametrize(
    ("text", "options"),
    [
        (csv(), {}),
        (csv().replace("\n", "\r\n"), {"saved_as": "utf-8-sig"}),
        (csv().replace(",", " , "), {}),
        (csv().replace(",", ";").replace(".", ","), {"sep": ";", "decimal": ","}),
        (csv().replace(",", "\t"), {"saved_as": "utf-16", "sep": "\t", "encoding": "utf-16"}),
        (csv("41,18,190,3000,NA", "41,,190,3000,male", ",,,,"), {}),
    ],
)
def test_every_form_gives_the_same_table(run, text, options):
    result = run(text, **options)
    assert result["X"].to_numpy().tolist() == [[40.5 + n, 18, 190, 3000 + 100 * n] for n in range(20)]
    assert result["t"].tolist() == ["female"] * 10 + ["male"] * 10


@pytest.mark.parametrize(
    ("text", "cause"),
    [
        (csv().replace(",", ";"), "change sep"),
        (csv('41,18,190,3000,"male', "42,18,190,3000,male"), "EOF inside string"),
        (csv('41,18,190,3000,"male', '42,18,190,3000,"male'), "close its quote"),
        (csv("41,18,190,3000,MALE"), r"\['male', 'MALE'\] look alike"),
        (csv("41,18,190,3000,m\u00e2le", "41,18,190,3000,ma\u0302le"), "look alike"),
        (csv("41,18,190,heavy,male"), "'heavy' in row .*body_mass_g"),
        (csv("41,18,190,3000,5e-05").replace("female", "0.25").replace("male", "0.5"), "criterion='squared'"),
    ],
)
def test_a_faulty_file_is_refused_with_its_cause(run, text, cause):
    with pytest.raises(ValueError, match=cause):
        run(text)
