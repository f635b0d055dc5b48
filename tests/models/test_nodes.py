"""Every model on every kind of map: training, clusters of nodes, and the U-matrix."""

import numpy as np
import pytest
from scipy.sparse.csgraph import connected_components
from sklearn.base import clone
from sklearn.metrics import adjusted_rand_score
from sklearn.preprocessing import scale

import vqlib
from vqlib.dissimilarities import ScaledEuclidean

X, y = vqlib.datasets.load("wine")
X = scale(X)
QUICK = {"n_steps": 300, "random_state": 0}
SHAPES = [
    vqlib.grid(3, 4, toroidal=True),
    vqlib.grid(4, 3, hexagonal=True, toroidal=True),
    vqlib.graph([(0, 3), (3, 1), (1, 0), (1, 4), (4, 2), (4, 5)]),
]
KINDS = [vqlib.SOM, vqlib.TTOSOM, vqlib.FSSOM, vqlib.FLSOM, vqlib.LASSO]


def held(topology, W, **options):
    W = np.reshape(W, (topology.n_nodes, -1))
    return vqlib.SOM(topology, init=W, n_steps=0, **options).fit(W)


@pytest.mark.parametrize("topology", SHAPES, ids=repr)
@pytest.mark.parametrize("kind", KINDS)
def test_both_loops_agree_and_the_map_survives_saving(kind, topology, tmp_path):
    model = kind(topology, init="pca", **QUICK).fit(X, y)
    plain = clone(model).set_params(backend="numpy").fit(X, y)
    np.testing.assert_allclose(model.prototypes_, plain.prototypes_, atol=1e-8)
    vqlib.save(model, tmp_path / "map.npz")
    loaded = vqlib.load(tmp_path / "map.npz")
    assert loaded.topology_ == topology == plain.topology
    np.testing.assert_array_equal(loaded.topology_.distances, topology.distances)
    np.testing.assert_array_equal(loaded.node_clusters(3), model.node_clusters(3))


@pytest.mark.parametrize("solver", ["online", "batch"])
@pytest.mark.parametrize("as_graph", [False, True])
def test_a_ring_closes_around_a_circle(solver, as_graph):
    angles = np.linspace(0, 2 * np.pi, 300)
    circle, ring = np.c_[np.cos(angles), np.sin(angles)], vqlib.grid(1, 12, toroidal=True)
    som = vqlib.SOM(vqlib.graph(ring.edges) if as_graph else ring, solver=solver, random_state=0)
    assert som.fit(circle).topographic_error(circle) == 0
    assert som.u_matrix().max() < 0.65  # a twelfth of the way around is 0.52


def test_measures_reach_around_a_torus():
    chain, ring = (held(vqlib.grid(1, 4, toroidal=t), [0, 10, 30, 2]) for t in (False, True))
    assert (chain.topographic_error([[0.5]]), ring.topographic_error([[0.5]])) == (1, 0)
    assert chain.u_matrix().tolist() == [10, 15, 24, 28]
    assert ring.u_matrix().tolist() == [6, 15, 24, 15]
    assert chain.node_clusters(3).tolist() == [0, 0, 1, 2]
    assert ring.node_clusters(3).tolist() == [0, 1, 2, 0]


@pytest.mark.parametrize("d", ["squared_euclidean", "manhattan", "kullback_leibler"])
@pytest.mark.parametrize("topology", [*SHAPES, vqlib.tree(3, 3), vqlib.grid(1, 1)], ids=repr)
def test_each_cluster_is_in_one_piece_even_on_a_scrambled_map(topology, d):
    som = held(topology, np.random.RandomState(0).rand(topology.n_nodes, 3), dissimilarity=d)
    for n in range(1, topology.n_nodes + 1):
        clusters = som.node_clusters(n)
        assert list(dict.fromkeys(clusters)) == list(range(n))
        joined = (topology.distances == 1) & (clusters == clusters[:, None])
        assert connected_components(joined)[0] == n


@pytest.mark.parametrize("d", ["squared_euclidean", "manhattan"])
def test_prototypes_that_coincide_can_be_clustered(d):
    assert len(set(held(vqlib.grid(2, 2), [1] * 4, dissimilarity=d).node_clusters(2))) == 2


def test_relevances_count_as_a_scaling_of_the_features_would():
    W, factors = np.random.RandomState(0).rand(20, 3), np.array([9, 1, 0.1])
    weighted = held(vqlib.grid(4, 5), W, dissimilarity=ScaledEuclidean(factors**2))
    scaled = held(vqlib.grid(4, 5), W * factors)
    np.testing.assert_array_equal(weighted.node_clusters(5), scaled.node_clusters(5))
    np.testing.assert_allclose(weighted.u_matrix(), scaled.u_matrix())
    assert (held(vqlib.grid(4, 5), W).node_clusters(5) != scaled.node_clusters(5)).any()


def test_the_clusters_of_rows_find_the_cultivars():
    model = vqlib.ClusterThenLabel(vqlib.SOM(radius=(3, 0.8)), random_state=0).fit(X, y)
    assert adjusted_rand_score(y, model.node_clusters(3)[model.winners(X)]) > 0.7


def test_a_root_is_taken_only_of_a_square():
    rows, W = [[3, 4], [0, 1]], [[0, 0], [30, 40]]
    euclid, blocks = (
        held(vqlib.grid(1, 2), W, dissimilarity=d) for d in ("squared_euclidean", "manhattan")
    )
    assert euclid.quantization_error(rows, squared=False) == 3
    assert (euclid.u_matrix().tolist(), blocks.u_matrix().tolist()) == ([50, 50], [70, 70])
    with pytest.raises(ValueError, match="Manhattan is not known to be a squared distance"):
        blocks.quantization_error(rows, squared=False)


def test_bad_requests_for_clusters():
    for n, cause in [(0, "at least 1"), (2.5, "whole number"), (5, "4 nodes cannot have 5")]:
        with pytest.raises(ValueError, match=cause):
            held(vqlib.grid(2, 2), range(4)).node_clusters(n)
    with pytest.raises(ValueError, match="no grid or tree"):
        vqlib.NeuralGas(4, **QUICK).fit(X).node_clusters(2)
