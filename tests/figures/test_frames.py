"""Frames drawn one after another on reused axes must equal frames drawn on new axes, with no cache."""

import matplotlib
import numpy as np
import pytest
from matplotlib.figure import Figure
from matplotlib.patches import Circle

from prml_nb.figures import Choice, Slider, graphical_model
from prml_nb.figures.frames import Frames
from prml_nb.figures.style import SIZES, STYLE
from prml_nb.figures.svg import Renderer

CHANGES = {
    "nothing": lambda ax: None,
    "title": lambda ax: ax.set_title("a title"),
    "label": lambda ax: ax.set_xlabel("$x$"),
    "label colour": lambda ax: ax.set_xlabel("$x$", color="red"),
    "label size": lambda ax: ax.set_xlabel("$x$", size=20),
    "label pad": lambda ax: ax.set_xlabel("$x$", labelpad=20),
    "label box": lambda ax: ax.set_xlabel("$x$", bbox={"facecolor": "red"}),
    "another label box": lambda ax: ax.set_xlabel("$x$", bbox={"facecolor": "blue"}),
    "limits": lambda ax: ax.set_ylim(0, 7),
    "inverted": lambda ax: ax.invert_yaxis(),
    "log": lambda ax: ax.set_yscale("log"),
    "ticks": lambda ax: ax.set_xticks([1, 2]),
    "many ticks": lambda ax: ax.set_xticks(np.linspace(1, 3, 11)),
    "tick names": lambda ax: ax.set_xticks([1, 2], ["a", "b"]),
    "turned ticks": lambda ax: ax.tick_params(labelrotation=45),
    "one red tick": lambda ax: ax.get_xticklabels()[2].set_color(np.array([1.0, 0, 0])),
    "one blue tick": lambda ax: ax.get_xticklabels()[2].set_color(np.array([0, 0, 1.0])),
    "minor ticks": lambda ax: ax.minorticks_on(),
    "right ticks": lambda ax: ax.yaxis.tick_right(),
    "formatter": lambda ax: ax.yaxis.set_major_formatter("{x:.0%}"),
    "grid": lambda ax: ax.grid(),
    "dotted grid": lambda ax: ax.grid(linestyle=":"),
    "spine": lambda ax: ax.spines["left"].set_position(("data", 2)),
    "no axes": lambda ax: ax.set_axis_off(),
    "aspect": lambda ax: ax.set_aspect("equal"),
    "background": lambda ax: ax.set_facecolor("red"),
    "legend": lambda ax: ax.legend(loc="upper left"),
    "categories": lambda ax: ax.bar(["a", "b"], [1, 2]),
    "image": lambda ax: ax.imshow(np.eye(3)),
    "patch below": lambda ax: ax.add_patch(Circle((2, 2), 1, zorder=0)),
    "patch above": lambda ax: ax.add_patch(Circle((2, 2), 1, zorder=9)),
    "twin": lambda ax: ax.twinx().plot([5, 9]),
    "inset": lambda ax: ax.inset_axes((0.5, 0.5, 0.4, 0.4)).plot([1, 0]),
    "colour bar": lambda ax: ax.figure.colorbar(ax.imshow(np.eye(3)), ax=ax),
    "figure text": lambda ax: ax.figure.text(0.5, 0.5, "note"),
}


def draw_changed(ax, change):
    ax.plot([1, 2, 3], [1, 4, 2], label="line")
    change(ax)


def on_new_axes(change):
    with matplotlib.rc_context(STYLE):
        figure = Figure(np.divide(SIZES[1][:2], 72), dpi=72, frameon=False)
        draw_changed(figure.add_axes((0, 0, 1, 1)), change)
        renderer = Renderer()
        figure.draw(renderer)
    return "".join(renderer.parts)


def test_no_change_is_dropped_or_left_behind():
    expected = [on_new_axes(change) for change in CHANGES.values()]
    assert len(set(expected)) == len(CHANGES)
    frames = Frames(draw_changed, {"change": Choice(CHANGES, "change")})
    for i in np.random.default_rng(0).permutation(2 * list(range(len(CHANGES)))):
        assert "".join(frames[i,].panels[0]) == expected[i], list(CHANGES)[i]


def test_only_the_artist_that_moves_differs_between_frames():
    def draw(left, right, a):
        left.plot([0, 1], [0, a])
        left.set(ylim=(0, 3), title="fixed")
        right.scatter([0, 1], [0, 1])

    frames = Frames(draw, {"a": Slider([1, 2], "a")})
    (left, right), (next_left, next_right) = frames[0,].panels, frames[1,].panels
    assert right == next_right
    assert sum(a != b for a, b in zip(left, next_left, strict=True)) == 1


def test_a_legend_without_a_place_lies_between_the_axes_and_the_title():
    drawn = []

    def draw(ax):
        for k in range(5):
            ax.plot([0, k], label=f"component number {k}")
        drawn.extend([ax, ax.legend(), ax.set_title("title")])

    Frames(draw, {})[()]
    axes, legend, title = (artist.get_window_extent() for artist in drawn)
    assert axes.y1 <= legend.y0 < legend.y1 <= title.y0
    assert legend.width <= axes.width + 30


def test_a_graphical_model_joins_its_nodes_and_encloses_its_plates():
    ax = Figure().add_subplot()
    nodes = {"a": (0, 0), "z": (1, 0), "t": (2, 0)}
    graphical_model(ax, nodes, [("a", "z"), ("z", "t")], observed=["t"], plates={"N": ["z", "t"], "K": ["z"]})
    first, second, a, z, t, outer, inner = ax.patches
    assert [node.get_facecolor()[3] > 0 for node in (a, z, t)] == [False, False, True]
    assert [outer.get_bbox().contains(*nodes[name]) for name in "azt"] == [False, True, True]
    assert all(outer.get_bbox().fully_contains(*corner) for corner in inner.get_bbox().corners())
    assert 0 < first.get_path().vertices[0, 0] < 1 < second.get_path().vertices[0, 0] < 2
    with pytest.raises(ValueError, match="'w'.*not among"):
        graphical_model(ax, nodes, [("w", "t")])
