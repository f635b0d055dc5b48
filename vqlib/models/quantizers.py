"""Vector quantizers: they place prototypes, and use no labels."""

from typing import Any, Self

import numpy as np
from sklearn.base import ClassNamePrefixFeaturesOutMixin, TransformerMixin
from sklearn.utils import check_random_state

from vqlib.core import Array, search, starts
from vqlib.core.blocks import blocks, take
from vqlib.core.limits import check_choice
from vqlib.core.loop import Learner
from vqlib.core.neighborhoods import Neighborhood, OnMap
from vqlib.core.schedules import Schedule, ScheduleLike, Schedules, as_schedule, linear
from vqlib.core.steps import make_mover
from vqlib.core.topologies import tree
from vqlib.models.base import estimator
from vqlib.models.loop_models import NOTHING, BatchOption, GasModel, LoopModel, MapModel


class Quantizer(ClassNamePrefixFeaturesOutMixin, TransformerMixin, LoopModel):
    def fit(self, X: Any, y: Any = None) -> Self:
        """Place the prototypes. `y` is ignored."""
        X, sample = self._read_features(X)
        n, neighborhood, width = self._layout()
        rows, rng = np.arange(len(X)), check_random_state(self.random_state)
        W = self._start(X, sample, starts.draw(rows, n, rng), rng)
        learner = Learner(make_mover(W, self.dissimilarity_, sample), neighborhood=neighborhood)
        no_labels = np.empty((len(X), 0))
        self._train(learner, X, no_labels, rows, Schedules(self._rate(), width, NOTHING), rng)
        return self

    def predict(self, X: Any) -> Array:
        """The index of each row's nearest prototype."""
        X = self._read_queries(X)
        return search.nearest(self.dissimilarity_, X, self.prototypes_)

    def transform(self, X: Any) -> Array:
        """The dissimilarity d of each row to each prototype; by default a squared distance."""
        X = self._read_queries(X)
        d = np.empty((len(X), len(self.prototypes_)))  # filled in place, since it can be huge
        for rows in blocks(len(X), max(self.prototypes_.shape)):
            d[rows] = search.compare(self.dissimilarity_, take(X, rows), self.prototypes_)
        return d

    def score(self, X: Any, y: Any = None) -> float:
        """Minus the quantization error, so that higher is better."""
        return -self.quantization_error(X)

    @property
    def _n_features_out(self) -> int:
        return len(self.prototypes_)


@estimator
class NeuralGas(Quantizer, GasModel, BatchOption):
    """Neural gas: every prototype nears the sample, the more the better it ranks.

    Eqs. (1) to (6) of Kästner and Villmann (2011). A step is w += learning_rate·h·(v − w).

    Examples
    --------
    >>> X = [[0.0], [1.0], [10.0], [11.0]]
    >>> gas = vqlib.NeuralGas(n_prototypes=2, solver="batch", random_state=0).fit(X)
    >>> sorted(gas.prototypes_.round(2).tolist())
    [[0.5], [10.5]]
    """


@estimator
class SOM(Quantizer, MapModel, BatchOption):
    """A self-organizing map: the winner nears the sample, and takes its neighbors along.

    Eqs. (27) to (32) of Kästner and Villmann (2011).

    Parameters
    ----------
    winner : {"kohonen", "heskes"}, default="kohonen"
        The nearest node wins, or that of least local cost. Only Heskes's rule descends a cost
        function. `predict` gives the nearest node with both.
    neighborhood : {"gaussian", "bubble"}, default="gaussian"

    Examples
    --------
    >>> X = np.linspace(0, 1, 100)[:, None]
    >>> chain = vqlib.SOM(vqlib.grid(1, 5), random_state=0).fit(X)
    >>> len(set(np.sign(np.diff(chain.prototypes_[:, 0]))))  # the nodes line up in order
    1
    """

    winner: str = "kohonen"
    neighborhood: str = "gaussian"

    def _layout(self, **_: bool) -> tuple[int, Neighborhood, Schedule]:
        check_choice("neighborhood", self.neighborhood, ("gaussian", "bubble"))
        check_choice("winner", self.winner, ("kohonen", "heskes"))
        return super()._layout(bubble=self.neighborhood == "bubble", heskes=self.winner == "heskes")


@estimator
class TTOSOM(Quantizer, MapModel):
    """The tree-based topology oriented SOM, with the settings of Astudillo and Oommen (2011).

    All nodes within `radius` edges of the winner, its bubble of activity, move at the full rate.

    Parameters
    ----------
    topology : Topology, optional
        By default `tree(2, 4)`, the 15 nodes of the paper's Table 2.
    radius : (start, end), number or function, optional
        Rounded to whole edges. By default it falls linearly from twice the tree's levels to 0.
    n_steps : int, default=50_000
        Single samples, drawn with replacement; not epochs.
    learning_rate : (start, end), number or function, default=(0.5, 0)
        Linear between its ends. A function gets the fraction of training done, from 0 to 1.

    Examples
    --------
    >>> X = np.random.RandomState(0).rand(1000, 2)
    >>> som = vqlib.TTOSOM(vqlib.tree(3, 4), random_state=0).fit(X)
    >>> np.allclose(som.prototypes_[0], 0.5, atol=0.1)  # the root stays near the middle
    True
    """

    n_steps: int = 50_000
    learning_rate: ScheduleLike = (0.5, 0.0)

    def _rate(self, high: float = 1) -> Schedule:
        return as_schedule("learning_rate", self.learning_rate, linear, high)

    def _layout(self, **_: bool) -> tuple[int, Neighborhood, Schedule]:
        distances = self._distances(tree(2, 4))
        usual = (2 * (distances[0].max() + 1), 0)
        radius = as_schedule("radius", usual if self.radius is None else self.radius, linear)
        return (
            len(distances),
            OnMap(distances, bubble=True),
            lambda done: np.floor(radius(done) + 0.5),
        )
