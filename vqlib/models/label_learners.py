"""The fit of all models whose prototypes learn a fuzzy label along with their place."""

from typing import Any, Self

import numpy as np
from sklearn.utils import check_random_state

from vqlib.core import Array, starts, votes
from vqlib.core.dissimilarities import as_dissimilarity
from vqlib.core.limits import check_choice, check_number
from vqlib.core.loop import Learner
from vqlib.core.rules import Rule
from vqlib.core.schedules import (
    Schedule,
    ScheduleLike,
    Schedules,
    as_schedule,
    geometric,
    linear,
    ramp,
)
from vqlib.core.search import compare
from vqlib.core.steps import Mover, make_mover
from vqlib.models.base import Voting, estimator
from vqlib.models.labels import Labels
from vqlib.models.loop_models import NOTHING, LoopModel, sample_of


def _scales(data: Mover, sample: Array) -> tuple[float, float, float]:
    """Typical values of d: from a row to the mean row, to a neighbor, and across the data."""
    d, center = data.dissimilarity, sample.mean(axis=0, keepdims=True)
    mean_d = float(compare(d, sample, d.confine(center, center)).mean()) or 1.0
    to_start = np.sort(compare(d, sample_of(sample, 250), data.W), axis=1)
    second_nearest = to_start[:, :2][:, -1]  # the nearest may have started on the row itself
    return mean_d, max(second_nearest.mean(), mean_d / 100), max(to_start.max(), 4 * mean_d)


@estimator
class LabelLearner(Voting, LoopModel):
    """A model that learns `learned_labels_` in the loop.

    Parameters
    ----------
    step : {"scaled", "paper"}, default="scaled"
        "paper" is −learning_rate times the gradient, to the letter. That depends on the data's
        units, and diverges unless the rate suits them. "scaled" multiplies each prototype's step
        by a positive number, which makes it stable in any units.
    learning_rate : (start, end), number or function, optional
        By default geometric from 0.5 to 0.01; with step="paper", divided by the largest d between
        rows if that exceeds 1. A function gets the fraction of training done, from 0 to 1.
    relabel : bool, default=True
        Label the trained prototypes by a last, smoothed vote, with ranks by d as in `predict`. The
        published method does not, and its labels can be far too sure: a sample mostly teaches
        prototypes that agree with it already.
    label_dissimilarity : str or Dissimilarity, default="squared_euclidean"
        δ, which compares label vectors. For an unlabeled sample it is 0, and no label moves.

    Attributes
    ----------
    learned_labels_ : ndarray of shape (n_prototypes, n_classes)
        The labels as the loop left them. They start at the class prior.
    """

    step: str = "scaled"
    learning_rate: ScheduleLike | None = None  # type: ignore[assignment]
    relabel: bool = True
    label_dissimilarity: Any = "squared_euclidean"

    def _rule(self, mean_d: float, near_d: float) -> Rule:
        """The method itself. Its defaults follow d from a row to the mean, or to a neighbor."""
        raise NotImplementedError

    def _gamma(self) -> Schedule:
        return NOTHING

    def _label_mover(self, labels: Labels, n: int) -> Mover:
        delta = as_dissimilarity("label_dissimilarity", self.label_dissimilarity)
        sample = labels[sample_of(labels.rows, 2000)]
        if (outside := delta.outside(sample)) is not None and outside.any():
            raise ValueError(
                f"label_dissimilarity is defined for {delta.domain}, but the labels hold zeros."
            )
        prior = labels.totals() / len(labels.rows)
        mover = make_mover(np.tile(prior, (n, 1)), delta, sample, self.step)
        mover.boost = len(labels.codes) / len(labels.rows)
        return mover

    def fit(self, X: Any, y: Any) -> Self:
        """Learn from all rows of `X`, and from the labels in `y`, crisp, fuzzy or missing."""
        check_choice("step", self.step, ("scaled", "paper"))
        check_choice("relabel", self.relabel, (True, False))
        X, sample = self._read_features(X)
        labels = self._read_labels(y, len(X))
        weights = self._class_weights(labels)
        n, neighborhood, width = self._layout()
        rows, rng, d = np.arange(len(X)), check_random_state(self.random_state), self.dissimilarity_
        W = self._start(X, sample, starts.draw(rows, n, rng), rng)
        data = make_mover(W, d, sample, self.step)

        mean_d, near_d, far_d = _scales(data, sample)
        if self.learning_rate is not None:
            rate = self._rate(high=np.inf)
        else:
            brake = max(1, far_d) if self.step == "paper" else 1
            rate = geometric(0.5 / brake, 0.01 / brake)

        label_mover = self._label_mover(labels, n)
        learner = Learner(data, label_mover, self._rule(mean_d, near_d), neighborhood)
        self._train(learner, X, labels, rows, Schedules(rate, width, self._gamma()), rng)
        self.learned_labels_ = label_mover.W
        if self.relabel:
            found = votes.smoothed(d, X, labels, labels.rows, self.prototypes_)
        else:
            found = np.maximum(self.learned_labels_, 1e-12)  # a literal step can overshoot 0
        self._set_labels(found * weights, X, labels)
        return self


@estimator
class Balanced(LabelLearner):
    """A label learner that balances data against labels by γ.

    Parameters
    ----------
    gamma : number, (start, end) or function, default=0.5
        The influence of the labels, from 0 (none, and none are learned) to 1 (prototypes stand
        still). A number is reached from 0 in the first half of training, as section 2.4 advises.
        (start, end) is linear, so (0.5, 0.5) is constant.
    """

    gamma: ScheduleLike = 0.5

    def _gamma(self) -> Schedule:
        if np.isscalar(self.gamma):
            return ramp(check_number("gamma", self.gamma, 1))
        return as_schedule("gamma", self.gamma, linear, 1)
