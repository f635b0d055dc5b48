"""The one loop behind every method, in plain NumPy: compare, weigh, move."""

from dataclasses import dataclass, field

import numpy as np

from vqlib.core import Array
from vqlib.core.neighborhoods import ByRank, Neighborhood
from vqlib.core.rules import Pulls, Rule, Unsupervised
from vqlib.core.steps import Mover

CALIBRATE_EVERY = 100  # steps


@dataclass(eq=False)
class Learner:
    """A method in training: its prototypes, their labels if any, and how they are weighed."""

    data: Mover
    labels: Mover | None = None
    rule: Rule = field(default_factory=Unsupervised)
    neighborhood: Neighborhood = field(default_factory=ByRank)
    steps_done: int = 0

    @property
    def movers(self) -> list[Mover]:
        return [self.data, self.labels] if self.labels else [self.data]

    def weigh(self, d: Array, delta: Array, width: float, gamma: float) -> Pulls:
        return self.rule(d, delta, lambda D: self.neighborhood(D, width), gamma)


def run(learner: Learner, V: Array, C: Array, rates: Array, widths: Array, gammas: Array) -> Array:
    """Take one step for each row of `V`, and return the prototype that was nearest to each.

    `C` holds the label vectors: a row of NaN if unlabeled, no columns if labels play no part.
    """
    data, labels, nearest = learner.data, learner.labels, []
    for v, c, rate, width, gamma in zip(V, C, rates, widths, gammas, strict=True):
        if learner.steps_done % CALIBRATE_EVERY == 0:
            for mover in learner.movers:
                mover.dissimilarity.adapt()
                mover.calibrate()
        learner.steps_done += 1
        known = labels if labels and not np.isnan(c[0]) else None

        # Compare the sample, and its label, with each prototype.
        d = data.dissimilarity.value(v, data.W)
        delta = known.dissimilarity.value(c, known.W) if known else np.zeros_like(d)
        nearest.append(d.argmin())

        # Turn the comparison into a pull on each prototype.
        pulls = learner.weigh(d, delta, width, gamma)
        data.dissimilarity.observe(v, data.W, pulls.data)

        # Move the prototypes, and their labels, down the gradient.
        data.move(v, pulls.h, pulls.data, rate)
        if known and pulls.label is not None:
            known.move(c, pulls.h, pulls.label, rate)
    return np.array(nearest, dtype=int)
