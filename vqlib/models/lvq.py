"""Learning vector quantization: prototypes with fixed classes, trained on the labeled rows only."""

import warnings
from dataclasses import field
from typing import Any, ClassVar, Self

import numpy as np
from scipy.optimize import linear_sum_assignment
from sklearn.exceptions import ConvergenceWarning
from sklearn.utils import check_random_state

from vqlib.core import Array, starts, votes
from vqlib.core.limits import MAX_PROTOTYPES, check_count, check_number
from vqlib.core.loop import Learner
from vqlib.core.rules import AttractOrRepel, RelativeMargin, Rule
from vqlib.core.schedules import Schedule, ScheduleLike, Schedules, linear
from vqlib.core.steps import Mover, make_mover
from vqlib.models.base import LabeledPrototypes, estimator
from vqlib.models.labels import Labels
from vqlib.models.loop_models import NOTHING, LoopModel


def _draw_by_class(labels: Labels, n: int, rng: np.random.RandomState) -> Array:
    """`n` rows: one of each class, and the rest in proportion."""
    present, sizes = np.unique(labels.codes[labels.rows], return_counts=True)
    if n < len(present):
        raise ValueError(f"n_prototypes is {n}, but each of the {len(present)} classes needs one.")
    counts = 1 + np.diff(sizes.cumsum() * (n - len(present)) // sizes.sum(), prepend=0)
    groups = (np.flatnonzero(labels.codes == code) for code in present)
    return np.concatenate(
        [starts.draw(rows, k, rng) for rows, k in zip(groups, counts, strict=True)]
    )


def _assign(probabilities: Array) -> Array:
    """Each prototype's likeliest class, except where another is needed so that no class is lost."""
    codes, present = probabilities.argmax(axis=1), np.flatnonzero(probabilities.any(axis=0))
    loss = np.log(probabilities.max(axis=1, keepdims=True) / probabilities[:, present])
    chosen, classes = linear_sum_assignment(loss)
    codes[chosen] = present[classes]
    return np.eye(probabilities.shape[1])[codes]


@estimator
class LVQ(LabeledPrototypes, LoopModel):
    """A model whose prototypes keep their classes.

    Parameters
    ----------
    n_prototypes : int, default=64
        One for each class, and the rest in proportion to the classes' labels.
    init : "sample", "pca" or array, default="sample"
        "sample" starts at random rows, with their classes. Other starts get theirs by a vote that
        leaves no class out.
    """

    n_prototypes: int = field(default=64, kw_only=False)
    _step: ClassVar[str]

    def _rule(self) -> Rule:
        raise NotImplementedError

    def fit(self, X: Any, y: Any) -> Self:
        """Learn from the labeled rows. A fuzzy label counts as its likeliest class."""
        X, sample = self._read_features(X)
        labels = self._read_labels(y, len(X))
        labels.fuzzy, rng = None, check_random_state(self.random_state)
        n = check_count("n_prototypes", self.n_prototypes, 1, MAX_PROTOTYPES)
        drawn, d = _draw_by_class(labels, n, rng), self.dissimilarity_
        data = make_mover(self._start(X, sample, drawn, rng), d, sample, self._step)
        Y = labels[drawn]
        if not (isinstance(self.init, str) and self.init == "sample"):
            Y = _assign(votes.smoothed(d, X, labels, labels.rows, data.W))
        learner = Learner(data, Mover(Y), self._rule())
        self._train(learner, X, labels, labels.rows, Schedules(self._rate(), NOTHING, NOTHING), rng)
        extent = float(np.nanmax(X)) - float(np.nanmin(X))
        if np.abs(data.W - sample.mean(axis=0)).max() > 100 * extent > 0:
            warnings.warn(
                "Prototypes ran away from the data: they were repelled more than attracted. "
                "Use more prototypes, a lower learning_rate, or GLVQ.",
                ConvergenceWarning,
                stacklevel=2,
            )
        self._set_labels(Y, X, labels)
        return self


@estimator
class LVQ1(LVQ):
    """Kohonen's LVQ1: the winner nears a sample of its own class, and flees any other.

    It descends no cost function, so `learning_curve_` holds the error rate.

    Parameters
    ----------
    learning_rate : (start, end), number or function, optional
        Where classes overlap much, a prototype is repelled more than attracted, and runs away if
        it gets far enough: so it does from Astudillo and Oommen's 0.5. By default the rate falls
        linearly to 0 from 0.03, or from less if there are over 500 steps for each prototype.

    Examples
    --------
    >>> X, y = vqlib.datasets.load("iris")
    >>> vqlib.LVQ1(n_prototypes=9, random_state=0).fit(X, y).score(X, y) > 0.9
    True
    """

    learning_rate: ScheduleLike | None = None  # type: ignore[assignment]
    _step = "plain"

    def _rate(self, high: float = 1) -> Schedule:
        if self.learning_rate is not None:
            return super()._rate(high)
        steps_each = check_count("n_steps", self.n_steps, 0) / self.n_prototypes
        return linear(0.03 * 500 / max(500, steps_each), 0)

    def _rule(self) -> Rule:
        return AttractOrRepel()


@estimator
class GLVQ(LVQ):
    """Generalized LVQ: descends a smooth count of the errors.

    With d⁺ to the nearest prototype of the sample's class and d⁻ to the nearest of any other, a
    sample costs 1/(1 + exp(−steepness·μ)), where μ = (d⁺ − d⁻)/(d⁺ + d⁻).

    Parameters
    ----------
    steepness : float, default=4
        The larger, the more only samples near a border count.
    learning_rate : (start, end), number or function, default=(0.03, 0)
        The step of a typical pull, as a share of the way to the sample.

    Examples
    --------
    >>> X, y = vqlib.datasets.load("iris")
    >>> vqlib.GLVQ(n_prototypes=9, random_state=0).fit(X, y).score(X, y) > 0.9
    True
    """

    steepness: float = 4.0
    learning_rate: ScheduleLike = (0.03, 0.0)
    _step = "scaled"

    def _rule(self) -> Rule:
        return RelativeMargin(check_number("steepness", self.steepness, zero=False))
