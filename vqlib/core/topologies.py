"""Topologies are data: which nodes are joined, and how far apart any two are."""

from collections.abc import Iterable, Mapping
from dataclasses import dataclass
from functools import cached_property
from typing import Any, Self

import numpy as np
from scipy.sparse import csr_array
from scipy.sparse.csgraph import connected_components, shortest_path
from scipy.spatial import KDTree
from scipy.spatial.distance import cdist

from vqlib.core import Array
from vqlib.core.layouts import lay_out_graph
from vqlib.core.limits import MAX_PROTOTYPES, check_choice, check_count

ONE_UNIT = 1.01  # with room for the rounding of √3/2 on a hexagonal grid
DECIMALS = 6  # positions that agree this far differ by rounding alone


@dataclass(eq=False, repr=False, frozen=True)
class Topology:
    """The nodes of a map. Make one with `grid`, `tree`, `tree_from_children` or `graph`.

    Attributes
    ----------
    kind : {"tree", "grid", "graph"}
        One made by hand is treated as a graph, unless it has the shape that its kind says.
    edges : ndarray of shape (n_edges, 2)
        Pairs of neighbors. On a tree they are (parent, child), in the order of the children.
    positions : ndarray of shape (n_nodes, 2)
        Where each node lies on the grid, or in a drawing; that of a tree has the root on top.
    toroidal : bool
        Whether the opposite sides of a grid are joined.
    n_nodes : int
    distances : ndarray of shape (n_nodes, n_nodes)
        The Euclidean distance on a grid, and on a torus the shortest way around. On a tree or a
        graph, the least number of edges between two nodes. So all their squares are whole numbers.

    Examples
    --------
    >>> vqlib.tree(2, 2).distances
    array([[0., 1., 1.],
           [1., 0., 2.],
           [1., 2., 0.]])
    """

    kind: str
    edges: Array
    positions: Array
    toroidal: bool = False

    def __post_init__(self) -> None:
        positions = _read_positions(self.positions)
        edges = _read_edges(self.edges)
        _check_connected(len(positions), edges)
        vars(self).update(edges=edges, positions=positions)  # frozen, or `distances` could go stale
        if check_choice("toroidal", self.toroidal, (False, True)) and not self.is_grid:
            raise ValueError("Only vqlib.grid makes a torus. A graph wraps by its edges alone.")

    @property
    def n_nodes(self) -> int:
        return len(self.positions)

    @cached_property
    def distances(self) -> Array:
        if not self.is_grid:
            return _path_lengths(self.n_nodes, self.edges)
        squares = cdist(self.positions, self.positions, "sqeuclidean")
        if self.toroidal:
            for node, position in enumerate(self.positions):  # by rows, to spare memory
                squares[node] = np.square(self.shortest_way(self.positions - position)).sum(axis=1)
        np.rint(squares, out=squares)  # they are whole; rounding keeps equal distances equal
        return np.sqrt(squares, out=squares)

    @cached_property
    def is_grid(self) -> bool:
        # Whether it is what `grid` makes, in any numbering. With a node or an edge more or less,
        # the straight line between two nodes would say nothing of the way along the map.
        if self.kind != "grid" or np.shape(self.positions)[1:] != (2,):
            return False
        places = np.subtract(self.positions, np.min(self.positions, axis=0))
        rows = len(np.unique(places[:, 1].round(DECIMALS)))
        if self.n_nodes % rows or (self.toroidal and self.is_hexagonal and rows % 2):
            return False
        positions, edges = _lattice(rows, self.n_nodes // rows, self.is_hexagonal, self.toroidal)
        misses, numbers = KDTree(positions).query(places)
        own_edges = numbers[np.reshape(self.edges, (-1, 2)).astype(int)]
        has_the_edges = np.array_equal(np.unique(_keys(own_edges)), _keys(edges))
        return has_the_edges and not misses.round(DECIMALS).any()

    @property
    def is_hexagonal(self) -> bool:
        return bool((np.subtract(self.positions, self.positions[0]).round(DECIMALS) % 1).any())

    @cached_property
    def is_tree(self) -> bool:
        # Whether it has no cycle, and is laid out level by level below node 0.
        if self.kind != "tree" or len(self.edges) != self.n_nodes - 1:
            return False
        across, up = np.transpose(self.positions)[:2]
        return bool(across.min() == 0 and np.array_equal(-up, self.distances[0]))

    @cached_property
    def period(self) -> Array:
        # Of a torus: how far across, and how far down, until a node comes again.
        rows = len(np.unique(self.positions[:, 1].round(DECIMALS)))
        return _period(rows, self.n_nodes // rows, self.is_hexagonal)

    def shortest_way(self, offsets: Array) -> Array:
        # Differences of positions, taken around the torus where that is shorter.
        if not self.toroidal:
            return offsets
        return offsets - self.period * np.rint((offsets / self.period).round(DECIMALS))

    def __eq__(self, other: object) -> bool:
        return (
            isinstance(other, Topology)
            and (self.kind, self.toroidal) == (other.kind, other.toroidal)
            and np.array_equal(self.edges, other.edges)
            and np.array_equal(self.positions, other.positions)
        )

    def __sklearn_clone__(self) -> Self:
        return self  # it cannot change, so a model's clones can share it and its distances

    def __hash__(self) -> int:
        return hash((self.kind, self.n_nodes))

    def __repr__(self) -> str:
        return f"<{'toroidal ' if self.toroidal else ''}{self.kind} of {self.n_nodes} nodes>"


def _read_pairs(given: Any, demand: str) -> Array:
    """A copy with two columns of finite numbers."""
    try:
        pairs = np.array(given if hasattr(given, "shape") else list(given))
    except (TypeError, ValueError):  # not a sequence, or a ragged one
        pairs = np.array(None)
    if pairs.size == 0:
        return np.empty((0, 2))
    if pairs.shape[1:] != (2,) or pairs.dtype.kind not in "iuf" or not np.isfinite(pairs).all():
        raise ValueError(f"{demand} Found: {np.array2string(pairs, threshold=8, edgeitems=2)}")
    return pairs.astype(float)


def _read_positions(given: Any) -> Array:
    if isinstance(given, Mapping):  # from node to point, as NetworkX's layouts are
        given = [given.get(node) for node in range(len(given))]
    positions = _read_pairs(given, "positions must be two finite numbers for each node, from 0 on.")
    check_count("The number of nodes", len(positions), 1, MAX_PROTOTYPES)
    return positions


def _read_edges(given: Any) -> Array:
    """Each edge once, in the order and the direction in which it first comes."""
    edges = _read_pairs(
        given,
        "edges must be pairs of node numbers, without weights. "
        "For an adjacency matrix, pass np.argwhere(matrix).",
    )
    if (wrong := (edges % 1 != 0) | (edges < 0) | (edges >= MAX_PROTOTYPES)).any():
        raise ValueError(
            f"edges name the node {edges[wrong][0]:g}. Nodes are numbered 0, 1, 2 and so on, "
            f"up to the limit of {MAX_PROTOTYPES:,} nodes."
        )
    edges = edges.astype(int)
    if (loops := edges[edges[:, 0] == edges[:, 1]]).size:
        raise ValueError(f"An edge joins node {loops[0, 0]} with itself.")
    _, firsts = np.unique(_keys(edges), return_index=True)
    return edges[np.sort(firsts)]


def _keys(edges: Array) -> Array:
    """A number for each edge, the same in both directions."""
    return np.sort(edges, axis=1) @ (MAX_PROTOTYPES, 1)


def adjacency(n_nodes: int, edges: Array) -> csr_array:
    """A sparse matrix with a 1 for each edge, in one direction."""
    ends, other_ends = np.reshape(edges, (-1, 2)).astype(np.int32).T  # as SciPy's graphs want
    return csr_array((np.ones(len(ends)), (ends, other_ends)), shape=(n_nodes, n_nodes))


def _check_connected(n_nodes: int, edges: Array) -> None:
    if np.max(edges, initial=0) >= n_nodes:
        raise ValueError(
            f"edges name the node {np.max(edges)}, but positions has only nodes 0 to {n_nodes - 1}."
        )
    n_pieces, pieces = connected_components(adjacency(n_nodes, edges), directed=False)
    if n_pieces > 1:
        raise ValueError(
            f"No path of edges joins node 0 with node {np.argmax(pieces != pieces[0])}. "
            "A map must be in one piece, with its nodes numbered from 0."
        )


def _path_lengths(n_nodes: int, edges: Array) -> Array:
    """The least number of edges between any two nodes."""
    ends, other_ends = np.reshape(edges, (-1, 2)).astype(int).T
    if np.array_equal(other_ends, np.arange(1, n_nodes)) and (ends < other_ends).all():
        # A tree in order, where every earlier node is reached through the parent: no search.
        lengths = np.zeros((n_nodes, n_nodes))
        for parent, child in zip(ends, other_ends, strict=True):
            lengths[child, :child] = lengths[:child, child] = lengths[parent, :child] + 1
        return lengths
    _check_connected(n_nodes, edges)  # a loaded topology has not been through `__post_init__`
    return shortest_path(adjacency(n_nodes, edges), "D", directed=False, unweighted=True)


def graph(edges: Any, positions: Any = None) -> Topology:
    """Any connected graph. The distance between two nodes is the least number of edges.

    Parameters
    ----------
    edges : pairs of int
        Nodes are numbered from 0. An edge has no direction, and one given twice counts once.
    positions : array of shape (n_nodes, 2) or dict from node to point, optional
        Where to draw the nodes, and where `init="pca"` starts them. By default they are laid out
        so that distances in the picture resemble those in the graph.

    Examples
    --------
    >>> ring = vqlib.graph([(node, (node + 1) % 6) for node in range(6)])
    >>> ring.distances[0]
    array([0., 1., 2., 3., 2., 1.])
    """
    edges = _read_edges(edges)
    if positions is None:
        positions = lay_out_graph(_path_lengths(edges.max(initial=0) + 1, edges))
    return Topology("graph", edges, positions)


def tree_from_children(child_counts: Iterable[int]) -> Topology:
    """Any tree, from the number of children of each node.

    Parameters
    ----------
    child_counts : sequence of int
        In preorder: a node, then each of its subtrees in turn. Nodes are numbered in this order.

    Examples
    --------
    >>> vqlib.tree_from_children([2, 0, 1, 0]).edges.tolist()
    [[0, 1], [0, 2], [2, 3]]
    """
    counts = [check_count("A child count", count, 0, MAX_PROTOTYPES) for count in child_counts]
    check_count("The number of nodes", len(counts), 1, MAX_PROTOTYPES)
    if sum(counts) != len(counts) - 1:
        raise ValueError(
            f"The child counts of {len(counts)} nodes must add up to {len(counts) - 1}, "
            f"not {sum(counts)}."
        )
    edges, waiting = [], [0] * counts[0]  # a parent waits once for each child yet to come
    for node, count in enumerate(counts[1:], start=1):
        if not waiting:
            raise ValueError(f"The child counts are not in preorder: node {node} has no parent.")
        edges.append((waiting.pop(), node))
        waiting += [node] * count

    is_leaf = np.equal(counts, 0)
    positions = np.column_stack([(is_leaf.cumsum() - 1.0) * is_leaf, np.zeros(len(counts))])
    for parent, child in edges:
        positions[child, 1] = positions[parent, 1] - 1
    for parent, child in reversed(edges):  # leaves side by side, each parent above its children
        positions[parent, 0] += positions[child, 0] / counts[parent]
    return Topology("tree", np.array(edges, dtype=int).reshape(-1, 2), positions)


def tree(branching: int, levels: int) -> Topology:
    """A complete tree, numbered in preorder from the root, 0.

    Parameters
    ----------
    branching : int
        Children of each inner node. With 1, the tree is a chain.
    levels : int
        Levels of nodes, the root's included.

    Examples
    --------
    >>> vqlib.tree(2, 4), vqlib.tree(branching=3, levels=4)
    (<tree of 15 nodes>, <tree of 40 nodes>)
    """
    branching = check_count("branching", branching)
    counts = [0]
    for _ in range(check_count("levels", levels, 1, MAX_PROTOTYPES) - 1):
        if 1 + branching * len(counts) > MAX_PROTOTYPES:
            raise ValueError(
                f"tree({branching}, {levels}) is past the limit of {MAX_PROTOTYPES:,} nodes."
            )
        counts = [branching] + counts * branching
    return tree_from_children(counts)


def grid(rows: int, columns: int, *, hexagonal: bool = False, toroidal: bool = False) -> Topology:
    """A grid with neighbors one unit apart, numbered row by row. `grid(1, n)` is a chain.

    Parameters
    ----------
    rows, columns : int
    hexagonal : bool, default=False
        Shift every other row by half a unit, so that an inner node has six neighbors.
    toroidal : bool, default=False
        Join the opposite sides, so that the map has no rim, and a chain is a ring. A hexagonal
        torus needs an even number of rows.

    Examples
    --------
    >>> vqlib.grid(2, 2).edges.tolist()
    [[0, 1], [0, 2], [1, 3], [2, 3]]
    >>> vqlib.grid(1, 5, toroidal=True).distances[0]
    array([0., 1., 2., 2., 1.])
    """
    n_nodes = check_count("rows", rows) * check_count("columns", columns)
    check_count("The number of nodes", n_nodes, 1, MAX_PROTOTYPES)
    check_choice("hexagonal", hexagonal, (False, True))
    if check_choice("toroidal", toroidal, (False, True)) and hexagonal and rows % 2:
        raise ValueError(
            f"A hexagonal torus needs an even number of rows, not {rows}: "
            "shifted and unshifted rows must take turns all the way around."
        )
    positions, edges = _lattice(rows, columns, hexagonal, toroidal)
    return Topology("grid", edges, positions, bool(toroidal))


def _lattice(rows: int, columns: int, hexagonal: bool, toroidal: bool) -> tuple[Array, Array]:
    """The positions and edges of a grid."""
    y, x = np.divmod(np.arange(int(rows) * int(columns), dtype=float), columns)
    if hexagonal:
        x, y = x + y % 2 / 2, y * np.sqrt(3) / 2
    positions = np.column_stack([x, y])
    search = KDTree(positions, boxsize=_period(rows, columns, hexagonal) if toroidal else None)
    return positions, np.array(sorted(search.query_pairs(ONE_UNIT)), dtype=int).reshape(-1, 2)


def _period(rows: int, columns: int, hexagonal: bool) -> Array:
    return np.array([columns, rows * np.sqrt(3) / 2 if hexagonal else rows], dtype=float)
