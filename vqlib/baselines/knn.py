"""Weka's nearest-neighbor classifier."""

from dataclasses import dataclass

import numpy as np
from numpy.typing import NDArray

from vqlib.baselines.base import Baseline
from vqlib.core.limits import check_count


@dataclass(kw_only=True, repr=False, eq=False)
class KNN(Baseline):
    """Weka's `IBk`: the nearest rows vote, with each feature divided by its range.

    As in Weka, each test row widens the ranges for itself and for the rows after it, so a
    prediction can depend on the earlier rows of the same call. The fitted model does not change.

    Parameters
    ----------
    n_neighbors : int
        How many rows vote. Rows tied with the last of them vote too.
    classes : sequence, optional
        Every class, in the order that decides ties. By default, those of y, sorted.

    Examples
    --------
    >>> model = vqlib.baselines.KNN(n_neighbors=2).fit([[0], [1], [9]], ["b", "a", "a"])
    >>> model.predict_proba([[0.2], [8.0]])
    array([[0.5, 0.5],
           [1. , 0. ]])
    """

    n_neighbors: int = 3

    def _fit(self, X: NDArray, y: NDArray, n_classes: int) -> None:
        check_count("n_neighbors", self.n_neighbors)
        self._columns, self._one_hot = X.T.copy(), np.eye(n_classes)[y]

    def _support(self, X: NDArray) -> NDArray:
        lows = np.minimum(np.minimum.accumulate(X), self._columns.min(axis=1))
        widths = np.maximum(np.maximum.accumulate(X), self._columns.max(axis=1)) - lows
        widths[widths == 0] = 1  # a constant feature adds 0 whatever it is divided by
        last = min(self.n_neighbors, len(self._one_hot)) - 1
        votes = []
        for row, low, width in zip(X[..., None], lows[..., None], widths[..., None], strict=True):
            distances = (((self._columns - low) / width - (row - low) / width) ** 2).sum(axis=0)
            votes.append(self._one_hot[distances <= np.partition(distances, last)[last]].sum(0))
        return np.array(votes)
