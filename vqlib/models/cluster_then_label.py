"""The classifier of Astudillo and Oommen (2011)."""

from dataclasses import field
from typing import Any, Self

import numpy as np
from sklearn.base import clone
from sklearn.utils import Tags, get_tags

from vqlib.core import search, votes
from vqlib.core.dissimilarities import as_dissimilarity
from vqlib.core.limits import check_choice
from vqlib.models.base import Voting, estimator
from vqlib.models.quantizers import TTOSOM, Quantizer
from vqlib.models.validation import read_features


@estimator
class ClusterThenLabel(Voting):
    """Place prototypes with all rows, then let the labeled rows vote on their classes.

    Algorithm 1 of Astudillo and Oommen (2011). A prototype that wins no labeled row gets no label
    and takes no part in predictions. The probabilities are the shares of the votes.

    Parameters
    ----------
    quantizer : NeuralGas, SOM or TTOSOM, optional
        By default `TTOSOM()`. To label prototypes that you have already, give them to it as
        `init`, with `n_steps=0`.
    vote : {"won", "nearest"}, default="won"
        The two readings of line 3: a prototype polls the k labeled rows that it wins, or the k
        labeled rows nearest to it.
    random_state : int, RandomState or None, default=None
        If given, it replaces the quantizer's.

    Attributes
    ----------
    quantizer_ : NeuralGas, SOM or TTOSOM
        The fitted copy.

    Examples
    --------
    >>> X = [[0.0], [1.0], [2.0], [10.0], [11.0], [12.0]]
    >>> y = ["low", None, None, None, None, "high"]
    >>> model = vqlib.ClusterThenLabel(vqlib.TTOSOM(), random_state=0).fit(X, y)
    >>> model.transduction_.tolist()
    ['low', 'low', 'low', 'high', 'high', 'high']
    """

    quantizer: Any = field(default=None, kw_only=False)
    vote: str = "won"

    def __sklearn_tags__(self) -> Tags:
        tags = super().__sklearn_tags__()
        if isinstance(self.quantizer, Quantizer):
            tags.input_tags.allow_nan = get_tags(self.quantizer).input_tags.allow_nan
        return tags

    def set_params(self, **parameters: Any) -> Self:
        """As in scikit-learn. `quantizer__n_steps` and the like reach the default quantizer too."""
        if self.quantizer is None and any(name.startswith("quantizer__") for name in parameters):
            self.quantizer = TTOSOM()
        return super().set_params(**parameters)

    def fit(self, X: Any, y: Any) -> Self:
        """Learn from all rows of `X`, and from those labels in `y` that are not missing."""
        check_choice("vote", self.vote, ("won", "nearest"))
        if not isinstance(self.quantizer, Quantizer | None):
            raise ValueError(
                f"quantizer must be a NeuralGas, SOM or TTOSOM, not {self.quantizer!r}."
            )
        quantizer = TTOSOM() if self.quantizer is None else clone(self.quantizer)
        if self.random_state is not None:
            quantizer.set_params(random_state=self.random_state)
        X = read_features(
            self, X, as_dissimilarity("dissimilarity", quantizer.dissimilarity), fitting=True
        )
        labels = self._read_labels(y, len(X))
        weights = self._class_weights(labels)

        self.quantizer_ = quantizer.fit(X)  # line 1
        d, W = quantizer.dissimilarity_, quantizer.prototypes_
        winners = search.nearest(d, X, W)  # line 2
        if self.vote == "won":  # line 3
            tally = votes.of_rows_won(winners, labels, labels.rows, len(W))
        else:
            counts = np.bincount(winners[labels.rows], minlength=len(W))
            tally = votes.of_nearest_rows(d, X, labels, labels.rows, W, counts)
        if self.class_weight is not None:  # no vote does not mean no chance, given enough weight
            tally += 0.01 * votes.shares(labels.totals()) * tally.any(axis=1, keepdims=True)
        self.dissimilarity_, self.prototypes_ = d, W
        self._set_labels(tally * weights, X, labels)  # line 4
        return self
