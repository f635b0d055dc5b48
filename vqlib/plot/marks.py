"""The marks that pictures of a model are made of: samples, edges, prototypes and a legend."""

from collections.abc import Sequence
from typing import Any

import matplotlib as mpl
import numpy as np
from matplotlib.axes import Axes
from matplotlib.collections import LineCollection
from matplotlib.colors import to_rgba_array
from matplotlib.lines import Line2D
from matplotlib.path import Path
from matplotlib.transforms import ScaledTranslation

from vqlib.core import Array
from vqlib.core.topologies import Topology
from vqlib.models.validation import spelling
from vqlib.plot.style import COLORS

EMPTY, GRAY, INK = "0.92", "0.78", "0.15"
DISTINCT = (*COLORS[:-1], "#332288", "#882255", "#999933", "#44AA99", "#664422")  # black is ink
LEGEND_ROWS, LEGEND_COLUMNS, LEGEND_ENTRIES = 14, 3, 28
BELOW = 0.47  # inches that the ticks and the label of an axis take


def palette(n: int) -> Array:
    """`n` different colors: the usual ones if they suffice."""
    if n <= len(DISTINCT):
        return to_rgba_array(DISTINCT[:n])
    return mpl.colormaps["turbo"].resampled(n + 2)(np.arange(1, n + 1))


def branches(topology: Topology) -> Array:
    """Under which child of the root each node of a tree lies, from 0; the root gets -1."""
    root_and_children = np.flatnonzero(topology.distances[0] <= 1)
    return topology.distances[root_and_children].argmin(axis=0) - 1


def draw_net(
    ax: Axes,
    W: Array,
    topology: Topology | None,
    shares: Array | None,
    largest: float = 6.5,
    lines: Array | None = None,
) -> None:
    """Draw prototypes at `W`, as pies if they have class `shares`, and their edges or `lines`."""
    x, y = W.T
    radius = np.clip(7 * largest / np.sqrt(len(W)), 1.5, largest)  # in points
    colors = np.repeat(to_rgba_array(INK if shares is None else "0.45"), len(W), axis=0)
    is_tree = topology is not None and topology.is_tree and shares is None
    if topology is not None:
        line_colors = colors[0]
        if is_tree:
            branch = branches(topology)
            colors[1:] = palette(branch.max() + 1)[branch[1:]]
            line_colors = colors[topology.edges.max(axis=1, initial=0)]  # never the root's
        lines = W[topology.edges] if lines is None else lines
        ax.add_collection(LineCollection(list(lines), colors=line_colors, lw=1.4))
    if shares is None:
        ax.scatter(x, y, s=1.3 * radius**2, c=colors, edgecolors="white", linewidths=0.5, zorder=3)
        if is_tree:
            ax.scatter(x[0], y[0], s=220, marker="*", c=INK, edgecolors="white", zorder=4)
        return
    # A pie shows a fuzzy label as it is. A blend of two colors would pass for a third class.
    nodes, classes = np.nonzero(shares > 1e-3)
    ends = 90 + 360 * shares.cumsum(axis=1)[nodes, classes]
    starts = ends - 360 * shares[nodes, classes]
    ax.scatter(x, y, s=4 * radius**2, c="white", edgecolors=INK, lw=1.6, zorder=3, snap=False)
    wedges = ax.scatter(x[nodes], y[nodes], s=radius**2, c=palette(shares.shape[1])[classes], lw=0)
    wedges.set(paths=[Path.wedge(*span) for span in zip(starts, ends, strict=True)], zorder=4)


def draw_legend(
    ax: Axes,
    classes: Sequence[Any],
    missing: tuple[str, str] | None = None,
    *,
    colors: Array | None = None,
    title: str = "",
    below: bool = False,
) -> None:
    """Name the classes' colors, and add the name and color for what is `missing`."""
    # Whole numbers are floats wherever NaN stands for a missing label.
    names = [spelling(name) if isinstance(name, float) else name for name in classes]
    colors = palette(len(classes)) if colors is None else colors
    entries = list(zip(map(str, names), colors, strict=True))[:LEGEND_ENTRIES]
    entries += [missing] if missing else []
    if len(classes) > LEGEND_ENTRIES:
        title = f"{title}\nfirst of {len(classes)} classes".strip()
    place: dict[str, Any] = {"loc": "upper left", "bbox_to_anchor": (1, 1)}
    if below:  # under the label of the axis, however tall the axes turn out
        drop = ScaledTranslation(0, -BELOW * ax.axison, ax.figure.dpi_scale_trans)
        under = ax.transAxes + drop
        place = {"loc": "upper center", "bbox_to_anchor": (0.5, 0), "bbox_transform": under}
    legend = ax.legend(
        [Line2D([], [], ls="", marker="o", ms=9, mfc=color, mec=INK) for _, color in entries],
        ["name"] * len(entries),  # Matplotlib would drop a name that starts with "_"
        title=title or None,
        ncols=LEGEND_COLUMNS if below else 1 + (len(entries) > LEGEND_ROWS),
        handletextpad=0.1,
        **place,
    )
    legend.get_title().set_parse_math(False)
    for text, (name, _) in zip(legend.get_texts(), entries, strict=True):
        text.set(text=name, parse_math=False)


def name_axes(ax: Axes, names: Sequence[Any]) -> None:
    ax.set_xlabel(str(names[0]), parse_math=False)
    ax.set_ylabel(str(names[1]), parse_math=False)
