"""Directed graphical models, in PRML's conventions."""

from collections.abc import Collection, Iterable, Mapping

import numpy as np
from matplotlib.axes import Axes
from matplotlib.colors import to_rgba
from matplotlib.patches import Circle, FancyArrowPatch, FancyBboxPatch

from . import colors

RADIUS, DOT = 0.28, 0.05  # of a variable and of a parameter, for nodes about one unit apart


def graphical_model(
    ax: Axes,
    nodes: Mapping[str, tuple[float, float]],
    edges: Iterable[tuple[str, str]],
    *,
    observed: Collection[str] = (),
    parameters: Collection[str] = (),
    plates: Mapping[str, Collection[str]] | None = None,
) -> None:
    """Draw `nodes`, a mapping from label to position, with an arrow for each (parent, child) in `edges`.

    Observed nodes are shaded, parameters are dots, and `plates` maps a plate's label to the nodes in it.
    """
    edges, plates = list(edges), plates or {}
    if unknown := set().union(*edges, observed, parameters, *plates.values()) - nodes.keys():
        raise ValueError(f"{sorted(unknown)} are not among the nodes {list(nodes)}")
    place = {name: np.array(position, dtype=float) for name, position in nodes.items()}
    radius = {name: DOT if name in parameters else RADIUS for name in nodes}
    pull = {name: np.zeros(2) for name in nodes}  # the side on which a node's arrows lie

    for parent, child in edges:
        direction = (place[child] - place[parent]) / np.linalg.norm(place[child] - place[parent])
        pull[parent] += direction
        pull[child] -= direction
        start, end = place[parent] + radius[parent] * direction, place[child] - radius[child] * direction
        ax.add_patch(
            FancyArrowPatch(
                tuple(start),
                tuple(end),
                arrowstyle="-|>",
                mutation_scale=13,
                shrinkA=0,
                shrinkB=1,
                color=colors.ink,
            )
        )

    for name, centre in place.items():
        face = colors.ink if name in parameters else to_rgba(colors.blue, 0.3 * (name in observed))
        ax.add_patch(Circle(tuple(centre), radius[name], facecolor=face, edgecolor=colors.ink, linewidth=1.3))
        if name in parameters:
            away = -pull[name] if pull[name].any() else np.array([0, 1])
            centre = centre + 0.26 * away / np.linalg.norm(away)
        ax.text(centre[0], centre[1], name, ha="center", va="center", size=14)
        ax.update_datalim([centre - RADIUS, centre + RADIUS])

    for label, members in plates.items():
        margin = RADIUS + 0.14 + 0.16 * sum(set(inner) < set(members) for inner in plates.values())
        inside = np.array([place[name] for name in members])
        low, high = inside.min(axis=0) - margin, inside.max(axis=0) + margin
        low[1] -= 0.5 * (margin - RADIUS)  # room for the label
        high[0] += 0.5 * (margin - RADIUS)
        ax.add_patch(
            FancyBboxPatch(
                tuple(low),
                high[0] - low[0],
                high[1] - low[1],
                boxstyle="round,pad=0,rounding_size=0.1",
                fill=False,
                edgecolor=colors.muted,
            )
        )
        ax.text(high[0] - 0.05, low[1] + 0.03, label, ha="right", va="bottom", color=colors.muted)

    ax.margins(0.02)
    ax.set_aspect("equal")
    ax.set_axis_off()
