import numpy as np
import pandas as pd
import pytest
from hypothesis import given
from hypothesis import strategies as st
from scipy.sparse import coo_array
from scipy.sparse.csgraph import shortest_path
from scipy.spatial.distance import cdist, pdist, squareform

import vqlib

preorders = st.recursive(
    st.just([0]),
    lambda trees: st.lists(trees, min_size=1, max_size=4).map(lambda kids: sum(kids, [len(kids)])),
)


@given(preorders)
def test_tree_distances_count_edges(counts):
    tree = vqlib.tree_from_children(counts)
    n = len(counts)
    graph = coo_array((np.ones(n - 1), tuple(tree.edges.T)), shape=(n, n)).toarray()
    assert tree.n_nodes == n
    assert graph.sum(axis=1).tolist() == counts
    np.testing.assert_array_equal(tree.distances, shortest_path(graph, directed=False))
    assert len(np.unique(tree.positions, axis=0)) == n


@pytest.mark.parametrize("branching, levels, n", [(2, 4, 15), (3, 4, 40), (3, 7, 1093), (5, 1, 1)])
def test_complete_trees(branching, levels, n):
    tree = vqlib.tree(branching, levels)
    assert tree.n_nodes == n
    assert np.bincount(tree.distances[0].astype(int)).tolist() == [
        branching**k for k in range(levels)
    ]


@given(st.integers(1, 7), st.integers(1, 7), st.booleans())
def test_grids(rows, columns, hexagonal):
    grid = vqlib.grid(rows, columns, hexagonal=hexagonal)
    diagonals = (rows - 1) * (columns - 1) * hexagonal
    assert len(grid.edges) == rows * (columns - 1) + columns * (rows - 1) + diagonals
    assert (grid.distances[tuple(grid.edges.T)] == 1).all()
    np.testing.assert_allclose(
        grid.distances, np.linalg.norm(grid.positions[:, None] - grid.positions, axis=2)
    )


def test_a_chain_is_both_a_tree_and_a_grid():
    np.testing.assert_array_equal(vqlib.tree(1, 9).distances, vqlib.grid(1, 9).distances)
    assert vqlib.tree(2, 2) == vqlib.tree_from_children([2, 0, 0]) != vqlib.tree(1, 3)


@pytest.mark.parametrize(
    "make, arguments, cause",
    [
        (vqlib.tree, (10, 12), "limit of 20,000"),
        (vqlib.tree, (1, 10**12), "limit of 20,000"),
        (vqlib.tree, (0, 3), "branching"),
        (vqlib.tree, (2, 2.5), "levels"),
        (vqlib.grid, (10**6, 10**6), "limit of 20,000"),
        (vqlib.grid, (3, 0), "columns"),
        (vqlib.tree_from_children, ([],), "number of nodes"),
        (vqlib.tree_from_children, ([2, 0],), "add up to 1"),
        (vqlib.tree_from_children, ([0, 2, 0],), "preorder"),
        (vqlib.tree_from_children, ([2, -1, 1],), "child count"),
    ],
)
def test_bad_topologies(make, arguments, cause):
    with pytest.raises(ValueError, match=cause):
        make(*arguments)


@pytest.mark.parametrize("size", [0.1, 0.5, 40])
def test_a_map_made_by_hand_counts_edges(size):
    nodes = np.arange(8)
    circle = size * np.column_stack([np.cos(nodes * np.pi / 4), np.sin(nodes * np.pi / 4)])
    edges = np.column_stack([nodes, (nodes + 1) % 8])
    assert vqlib.Topology("grid", edges, circle).distances[0].tolist() == [0, 1, 2, 3, 4, 3, 2, 1]
    assert vqlib.Topology("tree", edges[-2::-1], circle).distances[0].tolist() == nodes.tolist()
    with pytest.raises(ValueError, match="No path of edges joins node 0 with node 4"):
        vqlib.Topology("grid", edges[:3], circle).distances.max()


@pytest.mark.parametrize("hexagonal", [False, True])
@pytest.mark.parametrize("rows, columns", [(2, 1), (2, 2), (2, 3), (4, 1), (4, 4), (6, 5), (8, 16)])
def test_a_torus_is_the_nearest_of_nine_copies_of_its_grid(rows, columns, hexagonal):
    torus = vqlib.grid(rows, columns, hexagonal=hexagonal, toroidal=True)
    places, height = torus.positions, rows * (3**0.5 / 2 if hexagonal else 1)
    copies = [places + (i * columns, j * height) for i in (-1, 0, 1) for j in (-1, 0, 1)]
    expected = np.min([cdist(places, copy) for copy in copies], axis=0)
    np.testing.assert_allclose(torus.distances, expected)
    np.testing.assert_allclose(expected**2, np.rint(expected**2))  # as the compiled Gaussian needs
    assert torus.edges.tolist() == np.argwhere(np.triu(np.isclose(expected, 1))).tolist()
    if min(rows, columns) > 2:
        assert set(np.bincount(torus.edges.ravel())) == {6 if hexagonal else 4}


def test_the_smallest_tori():
    assert vqlib.grid(1, 1, toroidal=True).distances.tolist() == [[0]]
    assert vqlib.grid(1, 3, toroidal=True).edges.tolist() == [[0, 1], [0, 2], [1, 2]]
    assert vqlib.grid(2, 2, toroidal=True) != vqlib.grid(2, 2)
    with pytest.raises(ValueError, match="even number of rows, not 3"):
        vqlib.grid(3, 4, hexagonal=True, toroidal=True)


RING = [(node, (node + 1) % 12) for node in range(12)]


@pytest.mark.parametrize(
    "edges",
    [RING, set(RING), iter(RING), np.array(RING, float), pd.DataFrame(RING), RING + [(1, 0)]],
)
def test_edges_as_users_have_them(edges):
    ring = vqlib.graph(edges)
    assert len(ring.edges) == 12
    np.testing.assert_array_equal(ring.distances, vqlib.grid(1, 12, toroidal=True).distances)


def test_positions_are_kept_and_change_no_distance():
    square = vqlib.grid(3, 3)
    same = vqlib.graph(square.edges, dict(reversed(list(enumerate(square.positions)))))
    np.testing.assert_array_equal(same.positions, square.positions)
    assert same.distances[0, 8] == 4


@pytest.mark.parametrize(
    "edges",
    [
        RING,
        vqlib.grid(6, 9).edges,
        vqlib.tree(3, 4).edges,
        vqlib.tree(7, 2).edges,
        vqlib.tree(1, 9).edges,
        [(0, 1), (1, 2), (2, 0)],
    ],
)
def test_a_layout_resembles_the_distances_and_parts_all_nodes(edges):
    graph = vqlib.graph(edges)
    drawn, true = pdist(graph.positions), squareform(graph.distances)
    assert drawn.min() > 0.4 and np.median(np.abs(drawn / true - 1)) < 0.2
    assert graph == vqlib.graph(edges)


def test_the_smallest_graphs():
    assert vqlib.graph([]).n_nodes == 1
    assert np.isfinite(vqlib.graph([(0, 1)]).positions).all()


@pytest.mark.parametrize(
    "edges, positions, cause",
    [
        ([(0, 1), (2, 3)], None, "joins node 0 with node 2"),
        ([(1, 2), (2, 3)], None, "numbered from 0"),
        ([(0, 1)], np.eye(3)[:, :2], "joins node 0 with node 2"),
        ([(0, 1), (1, 2)], np.eye(2), "only nodes 0 to 1"),
        ([(0, 1), (1, 1)], None, "node 1 with itself"),
        ([(0, -1)], None, "node -1"),
        ([(0, 1.5)], None, "node 1.5"),
        ([(0, 10**12)], None, "limit of 20,000"),
        ([("a", "b")], None, "pairs of node numbers"),
        ([(0, 1, 0.5)], None, "without weights"),
        ([(0, 1), (2,)], None, "pairs of node numbers"),
        (1 - np.eye(3), None, "adjacency matrix"),
        (5, None, "pairs of node numbers"),
        ([(0, 1)], [[0, 0], [np.nan, 1]], "two finite numbers"),
        ([(0, 1)], np.eye(3)[:2], "two finite numbers"),
        ([(0, 1)], {1: (0, 0), 2: (1, 1)}, "from 0 on"),
    ],
)
def test_bad_graphs(edges, positions, cause):
    with pytest.raises(ValueError, match=cause):
        vqlib.graph(edges, positions)


def test_a_lattice_made_by_hand_is_a_grid_only_if_it_is_whole():
    square = vqlib.grid(3, 3)
    renumbered = vqlib.Topology("grid", (8 - square.edges).tolist(), square.positions[::-1] + 5)
    np.testing.assert_array_equal(renumbered.distances, square.distances)

    snake = [(0, 1), (1, 2), (2, 5), (5, 4), (4, 3), (3, 6), (6, 7), (7, 8)]
    assert vqlib.Topology("grid", snake, square.positions).distances[0, 3] == 5
    shortcut = [*square.edges, (0, 8)]
    assert vqlib.Topology("grid", shortcut, square.positions).distances[0, 8] == 1
    horseshoe = square.positions[[0, 3, 6, 7, 8, 5, 2]]
    assert vqlib.Topology("grid", RING[:6], horseshoe).distances[0, 6] == 6
    with pytest.raises(ValueError, match="Only vqlib.grid makes a torus"):
        vqlib.Topology("grid", square.edges, square.positions, toroidal=True)


def test_distances_cannot_be_replaced_by_ones_that_the_compiled_loop_would_round():
    class Halved(vqlib.Topology):
        distances = np.array([[0, 0.5], [0.5, 0]])

    with pytest.raises(ValueError, match="whole numbers"):
        vqlib.SOM(Halved("graph", [(0, 1)], np.eye(2))).fit(np.eye(2))
    with pytest.raises(AttributeError):
        vqlib.grid(1, 2).distances = Halved.distances
