import pandas as pd
import pytest

from prml_nb import fit_glm, with_ones


def test_ones_come_first_then_columns_and_tables():
    assert with_ones([[2, 3]], [4]).tolist() == [[1, 2, 3, 4]]


def test_a_table_keeps_its_names_so_that_they_are_still_matched():
    table = pd.DataFrame({"a": [0, 1, 0, 2], "b": [0, 0, 1, 5]}, index=[7, 7, 3, 1])
    fit = fit_glm(with_ones(table), 1 + 2 * table.a - table.b, family="gaussian")
    assert fit.predict(with_ones(table.b, table.a)) == pytest.approx([1, 3, 0, 0], abs=1e-12)


def test_columns_of_unequal_length_are_refused():
    with pytest.raises(ValueError, match="X has 2 rows but argument 2 has 3"):
        with_ones([1, 2], [1, 2, 3])
