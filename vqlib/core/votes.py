"""Label the prototypes after training, by the votes of the labeled rows."""

import numpy as np

from vqlib.core import Array, compiled, equations
from vqlib.core.blocks import blocks, map_blocks, take
from vqlib.core.dissimilarities import Dissimilarity
from vqlib.core.search import compare
from vqlib.core.training import LabelVectors


def shares(votes: Array) -> Array:
    """Each row divided by its sum. A row of zeros stays."""
    totals = votes.sum(axis=-1, keepdims=True)
    return votes / np.where(totals > 0, totals, 1)


def of_rows_won(winners: Array, C: LabelVectors, rows: Array, n_prototypes: int) -> Array:
    """Each of `rows` votes at its winner: lines 2 and 3 of Astudillo and Oommen's Algorithm 1."""
    votes = np.zeros((n_prototypes, C[rows[:1]].shape[1]))
    for block in blocks(len(rows), votes.shape[1]):
        np.add.at(votes, winners[rows[block]], C[rows[block]])
    return votes


def of_nearest_rows(
    dissimilarity: Dissimilarity, X: Array, C: LabelVectors, rows: Array, W: Array, counts: Array
) -> Array:
    """The other reading of line 3: a prototype that wins k rows polls the k nearest to it."""
    votes = []
    for w, k in zip(W, counts, strict=True):
        parts = [
            compare(dissimilarity, take(X, rows[b]), w[None]) for b in blocks(len(rows), len(w))
        ]
        polled = np.argsort(np.concatenate(parts)[:, 0], kind="stable")[:k]
        votes.append(C[rows[polled]].sum(axis=0))
    return np.array(votes)


def smoothed(
    dissimilarity: Dissimilarity, X: Array, C: LabelVectors, rows: Array, W: Array
) -> Array:
    """Class probabilities at each prototype, as sure as the labels near it allow.

    The rows that a prototype wins decide. Worth one label more is a wide vote, in which each row
    reaches twice its share of the prototypes, and which in turn leans on the class prior. So one
    label is never certainty, and a prototype that wins none takes after its surroundings.
    """
    lams = (max(0.5, 2 * len(W) / len(rows)), 0.1)
    weights = [equations.rank_neighborhood(np.arange(len(W)), lam) for lam in lams]

    def vote(block: slice) -> Array:
        k = compiled.ranks(compare(dissimilarity, take(X, rows[block]), W))
        labels = shares(C[rows[block]])
        return np.stack([h[k].T @ labels for h in weights])

    wide, narrow = np.asarray(sum(map_blocks(vote, len(rows), max(W.shape))))
    prior = shares(narrow.sum(axis=0))
    return shares(narrow + shares(wide + 0.3 * prior))
