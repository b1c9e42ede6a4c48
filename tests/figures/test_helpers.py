import inspect

import numpy as np
import pytest
from bs4 import BeautifulSoup
from matplotlib.colors import to_rgba
from matplotlib.figure import Figure

from prml_nb import Grid, Tree, colors, fit_adaboost, source


def test_each_pixel_of_a_region_is_centred_on_its_point():
    grid, ax = Grid((0, 4), (10, 12), size=5), Figure().add_subplot()
    grid.regions(ax, np.where((grid.points == [3, 10.5]).all(axis=1), "oak", "ash"), ["ash", "oak"], alpha=1)
    (image,) = ax.images
    assert image.get_extent() == [-0.5, 4.5, 9.75, 12.25] and (ax.get_xlim(), ax.get_ylim()) == (
        (0, 4),
        (10, 12),
    )
    orange = (image.to_rgba(image.get_array()) == to_rgba(colors.orange)).all(axis=-1)
    assert np.argwhere(orange).tolist() == [[1, 3]]


def test_boundaries_lie_where_the_best_two_scores_tie():
    grid, ax = Grid((-3, 3), (0, 1)), Figure().add_subplot()
    x = grid.points[:, 0]
    grid.boundaries(ax, np.column_stack([-x - 1, 0 * x, x - 2, 0 * x - 9]))
    drawn = np.concatenate([path.vertices for lines in ax.collections for path in lines.get_paths()])
    assert set(drawn[:, 0].round(9)) == {-1, 2}


def test_each_edge_between_three_classes_is_drawn_once():
    grid, ax = Grid((-1, 1), (-1, 1), size=100), Figure().add_subplot()
    x1, x2 = grid.points.T
    grid.boundaries(ax, np.column_stack([x1, x2, 0 * x1]))  # two half axes and half a diagonal
    pieces = [piece for lines in ax.collections for piece in lines.allsegs[0]]
    length = sum(np.linalg.norm(np.diff(piece, axis=0), axis=1).sum() for piece in pieces)
    assert length == pytest.approx(2 + np.sqrt(2), abs=0.06)


def test_a_grid_refuses_values_that_are_not_its_own():
    grid, ax = Grid((0, 1), (0, 1), size=2), Figure().add_subplot()
    with pytest.raises(ValueError, match="4 points"):
        grid.image(ax, np.zeros((2, 2)))
    with pytest.raises(ValueError, match="not among the classes"):
        grid.regions(ax, [-1, 1, 1, 1], [0, 1])


def test_source_shows_the_real_body_folded_and_without_the_manual():
    page = BeautifulSoup(source(fit_adaboost)._repr_html_(), "html.parser")
    assert not page.details.has_attr("open") and page.summary.text == "The code of fit_adaboost"
    assert page.pre.text.endswith(inspect.getsource(fit_adaboost).split('"""')[-1])
    assert "Parameters" not in page.pre.text
    compile(page.pre.text, "shown", "exec")


def test_source_takes_methods_and_keeps_its_title_as_text():
    page = BeautifulSoup(source(Tree.cost, Tree.prune, title="<b>Prune</b>")._repr_html_(), "html.parser")
    assert page.summary.text == "<b>Prune</b>"
    assert page.pre.text.startswith("# Tree.cost\ndef cost(") and "\ndef prune(" in page.pre.text
