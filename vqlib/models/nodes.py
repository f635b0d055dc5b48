"""What a trained map says of its nodes: how far apart neighbors are, and how they cluster."""

import numpy as np
import pandas as pd

from vqlib.core import Array
from vqlib.core import dissimilarities as known
from vqlib.core.dissimilarities import Dissimilarity
from vqlib.core.search import pairwise
from vqlib.core.topologies import Topology, adjacency

SQUARES = (
    known.SquaredEuclidean,
    known.ScaledEuclidean,
    known.FunctionalRelevance,
    known.QuadraticForm,
    known.Sobolev,
    known.GaussianKernel,
)
ROUNDING = 1e-9  # of the largest eigenvalue: a smaller one is no direction


def is_square(d: Dissimilarity) -> bool:
    """Whether d is known to be the square of a distance. A subclass may have changed it."""
    return type(d) in SQUARES or (type(d) is known.FunctionalLp and d.p == 2)


def neighbor_distances(d: Dissimilarity, W: Array, topology: Topology) -> Array:
    """For each node, the mean length of its edges."""
    edges = np.vstack([topology.edges, topology.edges[:, ::-1]])  # a divergence is not symmetric
    with np.errstate(under="ignore"):
        lengths = np.maximum([d.value(W[one], W[[other]])[0] for one, other in edges], 0)
    lengths = np.sqrt(lengths) if is_square(d) else lengths
    totals, counts = (np.bincount(edges.ravel(), w, len(W)) for w in (lengths.repeat(2), None))
    return totals / np.maximum(counts, 1)


def ward_clusters(d: Dissimilarity, W: Array, topology: Topology, n: int) -> Array:
    """Merge the two clusters that touch and add least to the spread, until `n` are left."""
    from sklearn.cluster import AgglomerativeClustering  # slow to import, and seldom needed

    if n == 1:
        return np.zeros(len(W), dtype=int)
    ward = AgglomerativeClustering(n, connectivity=adjacency(len(W), topology.edges))
    return pd.factorize(ward.fit_predict(W if d.is_euclidean else _as_points(d, W)))[0]


def _as_points(d: Dissimilarity, W: Array) -> Array:
    """Points whose squared Euclidean distances are d, or as near as can be: classical scaling."""
    D = pairwise(d, W, W)
    D = (D + D.T) / 2
    products = (D.mean(axis=0) + D.mean(axis=1, keepdims=True) - D.mean() - D) / 2
    spreads, axes = np.linalg.eigh(products)  # the largest comes last
    kept = spreads >= ROUNDING * spreads[-1]
    return axes[:, kept] * np.sqrt(spreads[kept])
