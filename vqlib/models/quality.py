"""How well a fitted model's prototypes stand for some rows."""

from collections.abc import Iterator
from typing import Any

import numpy as np
import pandas as pd

from vqlib.core import Array
from vqlib.core.topologies import Topology
from vqlib.models.labels import read_labels


def topology_of(model: Any) -> Topology | None:
    """That of the model, or of the quantizer that it wraps."""
    return getattr(getattr(model, "quantizer_", model), "topology_", None)


class Quality:
    """Measures that every estimator has. They work on a block of rows at a time."""

    prototypes_: Array

    def _d_by_block(self, X: Any) -> Iterator[Array]:
        """For each block of rows, their d to every prototype."""
        raise NotImplementedError

    def _winners(self, X: Any) -> Array:
        return np.concatenate([d.argmin(axis=1) for d in self._d_by_block(X)])

    def quantization_error(self, X: Any) -> float:
        """The mean of d, by default a squared distance, from a row to its nearest prototype."""
        return float(np.concatenate([d.min(axis=1) for d in self._d_by_block(X)]).mean())

    def hits(self, X: Any) -> Array:
        """For each prototype, the number of rows to which it is the nearest."""
        return np.bincount(self._winners(X), minlength=len(self.prototypes_))

    def purity(self, X: Any, y: Any) -> float:
        """The share of labeled rows that have the commonest class at their nearest prototype."""
        winners = self._winners(X)
        labels = read_labels(y, getattr(self, "unlabeled_", "auto"), len(winners))
        counts = pd.crosstab(winners[labels.rows], labels.codes[labels.rows])
        return float(counts.max(axis=1).sum() / len(labels.rows))

    def topographic_error(self, X: Any) -> float:
        """The share of rows whose two nearest prototypes are not neighbors on the map.

        Neighbors are joined by an edge or, on a rectangular grid, touch at a corner.
        """
        pairs = np.vstack([np.argsort(d, kind="stable")[:, :2].copy() for d in self._d_by_block(X)])
        if (topology := topology_of(self)) is None:
            raise ValueError(f"This {type(self).__name__} has no grid or tree, so no neighbors.")
        return float(np.mean(topology.distances[pairs[:, 0], pairs[:, -1]] > 1.5))
