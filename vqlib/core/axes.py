"""A grid seen as rows and columns, which lets Heskes's winner be found without all pairs of nodes.

A squared distance on a grid is one across plus one down. So a Gaussian of it is a product of two,
and a sum weighted by it can be taken along the rows first, and then down the columns.
"""

from typing import NamedTuple

import numpy as np

from vqlib.core import Array
from vqlib.core.topologies import DECIMALS, Topology


class Axes(NamedTuple):
    """Each node's column and row, and the squared distances between columns, and between rows."""

    columns: Array  # a hexagonal grid has twice as many, each half empty
    rows: Array
    across: Array
    down: Array


def axes_of(topology: Topology) -> Axes | None:
    """The axes of a grid. A tree or a graph has none, and a subclass may measure otherwise."""
    if type(topology) is not Topology or not topology.is_grid:
        return None
    columns, across = _along(topology, 0)
    rows, down = _along(topology, 1)
    return Axes(columns, rows, across, down)


def _along(topology: Topology, axis: int) -> tuple[Array, Array]:
    places = topology.positions[:, axis].round(DECIMALS)
    _, one_of_each, numbers = np.unique(places, return_index=True, return_inverse=True)
    points = topology.positions[one_of_each]
    offsets = [topology.shortest_way(points - point)[:, axis] for point in points]
    return numbers, np.square(offsets)
