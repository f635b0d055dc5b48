"""Find the replicates that no column marks: rows that are copies of each other, or nearly so."""

import numpy as np
import pandas as pd
from scipy.sparse import coo_array
from scipy.sparse.csgraph import connected_components
from sklearn.neighbors import NearestNeighbors

from vqlib.analysis.signs import MOSTLY, agreement, as_groups, as_points
from vqlib.classifier.copies import copies
from vqlib.core import Array

MIN_CLUMPS = 6  # three specimens in each of two classes; fewer clumps are kinds, or levels
JUMP = 3  # a row's twins are this many times nearer than any other row
MAX_TWINS = 30  # looked for around each row
MAX_PROBES = 1000  # rows that are tried before the neighbors of all are looked up


def find_twins(X: pd.DataFrame, y: pd.Series) -> Array | None:
    """Tight clumps that keep to one class, or else exact copies."""
    classes, numbers = pd.factorize(y)[0], X.select_dtypes("number")
    measured = numbers.loc[:, numbers.nunique() >= MIN_CLUMPS]
    # Along a single measurement, rows are close by coincidence.
    if measured.shape[1] > 1 and len(X) >= 2 * MIN_CLUMPS:
        points = as_points(measured)
        probes = np.random.RandomState(0).permutation(len(X))[:MAX_PROBES]
        if _twins_of(points, probes)[1].any(axis=1).mean() >= MOSTLY:
            near, is_twin = _twins_of(points, np.arange(len(X)))
            clumps = _linked(np.nonzero(is_twin)[0], near[is_twin], len(X))
            are_many = clumps.max() + 1 >= max(MIN_CLUMPS, 2 * y.nunique())
            if are_many and agreement(clumps, classes) >= MOSTLY:
                return clumps
    values = _codes(X)
    same = np.unique(values, axis=0, return_inverse=True)[1].ravel()
    is_copied = np.isin(same, same[copies(values, classes)])
    is_copied &= X.notna().any(axis=1).to_numpy()  # an empty row is a copy of nothing
    return as_groups(pd.Series(same).where(is_copied)) if is_copied.any() else None


def exact_copies(X: pd.DataFrame, y: pd.Series) -> Array:
    """Which rows repeat an earlier one, where that can be no coincidence."""
    return np.zeros(len(X), dtype=bool) if X.empty else copies(_codes(X), pd.factorize(y)[0])


def _codes(X: pd.DataFrame) -> Array:
    return np.column_stack([pd.factorize(column)[0] for _, column in X.items()])


def joined(groups: Array, others: Array) -> Array:
    """Rows stay together if they share a group of either kind."""
    firsts = np.unique(others, return_index=True)[1]
    return _linked(groups, groups[firsts[others]], groups.max() + 1)[groups]


def _linked(these: Array, those: Array, n: int) -> Array:
    """For each of `n` things, a number that it shares with all that a chain of links leads to."""
    links = coo_array((np.ones(len(these)), (these, those)), shape=(n, n))
    return connected_components(links, directed=False)[1]


def _twins_of(points: Array, rows: Array) -> tuple[Array, Array]:
    """Each row's neighbors, and which of them come before the last jump in distance."""
    n = min(MAX_TWINS, len(points) // 4)  # a larger clump is a kind of specimen, or a class
    distances, near = NearestNeighbors().fit(points).kneighbors(points[rows], n + 1)
    others = np.argsort(near == rows[:, None], axis=1, kind="stable")[:, :n]
    distances, near = np.take_along_axis(distances, others, 1), np.take_along_axis(near, others, 1)
    jumps = distances[:, 1:] > JUMP * distances[:, :-1]
    return near[:, :-1], np.logical_or.accumulate(jumps[:, ::-1], axis=1)[:, ::-1]
