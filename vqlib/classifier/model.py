"""How prototypes and a metric give probabilities.

Each prototype w_j has one class. It claims a warped row z in proportion to

    weight_j · (reach_j + d_j / reach_j) ** −sharpness,    d_j = |(z − w_j) A|²,

and a class's probability is the sum of its prototypes' shares. A prototype of short reach has a
strong claim close by, and one of long reach has a weak claim that extends far.
"""

from typing import NamedTuple

import numpy as np
from scipy.special import softmax

from vqlib.classifier.geometry import squared_distances
from vqlib.core import Array


class Model(NamedTuple):
    W: Array  # the prototypes
    labels: Array  # their classes, one-hot
    weights: Array
    reaches: Array
    A: Array  # the metric
    sharpness: float

    def distances(self, Z: Array) -> Array:
        return squared_distances(Z @ self.A, self.W @ self.A)

    def remoteness(self, d: Array) -> Array:
        return self.reaches + d / self.reaches

    def shares(self, d: Array) -> Array:
        return self.shares_at(np.log(self.remoteness(d)))

    def shares_at(self, log_remoteness: Array) -> Array:
        return softmax(np.log(self.weights) - self.sharpness * log_remoteness, axis=1)

    def sharpened(self, factor: float) -> "Model":
        return self._replace(sharpness=float(self.sharpness * factor))

    def advantages(self, Z: Array, chosen: Array, rivals: Array) -> Array:
        """Each feature's part in d / reach to a row's rival, less that to its chosen prototype."""

        def parts(prototypes: Array) -> Array:
            offsets = Z - self.W[prototypes]
            return offsets * (offsets @ self.A @ self.A.T) / self.reaches[prototypes, None]

        return parts(rivals) - parts(chosen)
