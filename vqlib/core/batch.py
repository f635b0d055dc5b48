"""Batch training: with the pulls held fixed, the best prototype is a weighted mean of the rows."""

from collections.abc import Iterator

import numpy as np
from scipy.sparse import csc_array

from vqlib.core import Array
from vqlib.core.blocks import map_blocks, take
from vqlib.core.loop import Learner
from vqlib.core.neighborhoods import OnMap
from vqlib.core.schedules import Schedules
from vqlib.core.search import nearest
from vqlib.core.steps import Mover
from vqlib.core.training import LabelVectors, weigh_rows


def _sums(pulls: Array, V: Array) -> Array:
    """Numerator and denominator of the weighted means, leaving out what is missing."""
    observed = ~np.isnan(V)
    if observed.all():
        sums = pulls.T @ V
        return np.stack([sums, np.broadcast_to(pulls.sum(axis=0)[:, None], sums.shape)])
    # A row with gaps counts for more in what it has, as it does in the distance.
    weights = observed * V.shape[1] / np.maximum(1, observed.sum(axis=1, keepdims=True))
    return np.stack([pulls.T @ (weights * np.nan_to_num(V)), pulls.T @ weights])


def _improve(
    learner: Learner, mover: Mover, X: Array, C: LabelVectors, width: float, gamma: float
) -> None:
    """One pass over the rows, which moves either the prototypes or their labels."""
    W, on_map = learner.data.W, learner.neighborhood

    def by_pulls(rows: slice) -> Array:
        V = take(X, rows)
        pulls = weigh_rows(learner, V, C[rows], width, gamma)
        if mover is learner.data or pulls.label is None:
            return _sums(pulls.data, V)
        return _sums(pulls.label, C[rows])

    def by_winner(rows: slice) -> Array:
        n = rows.stop - rows.start
        won = csc_array((np.ones(n), winners[rows], np.arange(n + 1)), shape=(len(W), n))
        return _sums(won.T, take(X, rows))

    if isinstance(on_map, OnMap) and not on_map.heskes:
        # Rows with the same winner pull alike: add them up first, and spread the sums once.
        winners = nearest(mover.dissimilarity, X, W)
        kernel = on_map.around(on_map.distances, width)
        kernel[kernel < 1e-200] = 0  # products with such weights are slow and imprecise
        won = np.asarray(sum(map_blocks(by_winner, len(X), X.shape[1])))
        sums, weights = np.concatenate(
            list(map_blocks(lambda r: kernel[r] @ won, len(W), len(W))), axis=1
        )
    else:
        sums, weights = np.asarray(sum(map_blocks(by_pulls, len(X), 2 * max(W.shape))))
    np.divide(sums, weights, out=mover.W, where=weights > 1e-200)


def train(
    learner: Learner, X: Array, C: LabelVectors, schedules: Schedules, n_passes: int
) -> Iterator[int]:
    """Pause at the start and after each pass.

    The cost is the least over all rankings, so neither ranking anew nor a weighted mean raises it.
    Prototypes and labels take turns, because the pull on each depends on the other.
    """
    yield 0
    _, widths, gammas = schedules.at(np.linspace(1, 0, n_passes)[::-1])
    for done, (width, gamma) in enumerate(zip(widths, gammas, strict=True), start=1):
        for mover in learner.movers:
            _improve(learner, mover, X, C, width, gamma)
        yield done
