"""How far a pull moves a prototype (or its label) down the gradient."""

from dataclasses import dataclass, field

import numpy as np

from vqlib.core import Array
from vqlib.core.dissimilarities import Dissimilarity, SquaredEuclidean

MAX_LAG = 10  # how much slower than its natural pace a feature may move, to keep the direction


@dataclass(eq=False)
class Mover:
    """Moves the rows of `W` in place. With the squared Euclidean distance, `step` means

    - "plain": w += a·(v − w) with a = rate·pull, as Kohonen writes it;
    - "paper": w −= rate·pull·∂d/∂w, eqs. (14) and (15) to the letter;
    - "scaled": like "plain", but with the pull in units of its running mean, and with
      a/(1 + |a|) for a. That is stable in any units, and never overshoots the sample.

    With another dissimilarity, its gradient stands in for v − w, stretched to a like length.
    """

    W: Array
    dissimilarity: Dissimilarity = field(default_factory=SquaredEuclidean)
    step: str = "plain"
    probe: Array = field(default_factory=lambda: np.empty(0))  # rows that `calibrate` measures on
    boost: float = 1.0  # labels learn from fewer samples, so they learn faster from each
    mean_pull: float = 0.0

    def gradient(self, v: Array) -> Array:
        if self.dissimilarity.is_euclidean:
            return self.dissimilarity.gradient(v, self.W)
        # A perfect match stays, also where the formula gives 0/0, as that of a norm does.
        return np.where(
            (v == self.W).all(axis=1)[:, None], 0, self.dissimilarity.gradient(v, self.W)
        )

    def move(self, v: Array, h: Array, pull: Array, rate: float) -> None:
        a = rate * pull
        if self.step == "scaled":
            mean = np.abs(pull).sum() / h.sum()
            self.mean_pull += (0.01 if self.mean_pull else 1) * (mean - self.mean_pull)
            a *= self.boost / (self.mean_pull or 1)
            a /= 1 + np.abs(a)
        shift = -a[:, None] * self.gradient(v)
        if self.step != "paper" and self.dissimilarity.is_euclidean:
            shift /= 2
        elif self.step != "paper":
            shift *= self.stretch
            # Where a gradient spikes, go no farther than the sample is away.
            length, room = (np.linalg.norm(x / self.spread, axis=1) for x in (shift, v - self.W))
            shift[length > room] *= (room[length > room] / length[length > room])[:, None]
        self.W[:] = self.dissimilarity.confine(self.W + shift, self.W)

    def calibrate(self) -> None:
        """Find, for each prototype, the factor that makes a typical gradient as long as v − w.

        The factor does not depend on the sample, so prototypes settle where the mean gradient is
        0. It is 1/2 for the squared Euclidean distance, and 1000·d gets a thousandth of d's.
        """
        if self.dissimilarity.is_euclidean:
            return
        offsets = sum((v - self.W) ** 2 for v in self.probe)
        slopes = sum(self.gradient(v) ** 2 for v in self.probe)
        values = sum(self.dissimilarity.value(v, self.W) for v in self.probe)
        with np.errstate(all="ignore"):  # 0/0 for constant features
            natural = np.where(offsets * slopes > 0, np.sqrt(np.divide(offsets, slopes)), np.nan)
            # One factor for all features, unless their units are so unlike that some would stall.
            stretch = np.fmax(np.fmin.reduce(natural, axis=1, keepdims=True), natural / MAX_LAG)
            stretch = np.nan_to_num(stretch)
            # If d were a parabola, this much of the step would reach its bottom.
            enough = 2 * values / (stretch * slopes).sum(axis=1)
        self.stretch = stretch * np.fmin(1, np.abs(enough))[:, None]
        self.spread = np.where(np.any(offsets, axis=0), np.sqrt(np.mean(offsets, axis=0)), np.inf)


def make_mover(W: Array, dissimilarity: Dissimilarity, sample: Array, step: str = "plain") -> Mover:
    """Ready a dissimilarity for rows like `sample`."""
    dissimilarity.prepare(sample)
    # Each feature of the probe comes from another row, so that it also tries unusual directions.
    shuffled = np.random.RandomState(0).randint(len(sample), size=(32, sample.shape[1]))
    probe = np.take_along_axis(sample, shuffled, axis=0)
    if (outside := dissimilarity.outside(probe)) is not None:
        probe[outside.any(axis=1)] = sample[0]
    mover = Mover(dissimilarity.confine(W, W), dissimilarity, step, probe)
    if not dissimilarity.is_euclidean:
        with np.errstate(all="ignore"):
            _check_gradient(mover)
    return mover


def _check_gradient(mover: Mover) -> None:
    """Catch the usual slips in a reader's own dissimilarity: shapes, NaN, and the wrong sign."""
    d, W, name = mover.dissimilarity, mover.W, type(mover.dissimilarity).__name__
    shapes = np.shape(d.value(mover.probe[0], W)), np.shape(d.gradient(mover.probe[0], W))
    if shapes != (W.shape[:1], W.shape):
        raise ValueError(
            f"{name}.value and .gradient must have the shapes {W.shape[:1]} and {W.shape}, "
            f"not {shapes[0]} and {shapes[1]}."
        )
    changes = []
    for v in mover.probe[:8]:
        value, gradient = d.value(v, W), mover.gradient(v)
        if not (np.isfinite(value).all() and np.isfinite(gradient).all()):
            raise ValueError(f"{name} is not finite at the starting prototypes.")
        downhill = -gradient / np.linalg.norm(gradient, axis=1, keepdims=True)
        step = 1e-4 * np.abs(v - W) * downhill
        changes.append((d.value(v, W + step) - d.value(v, W - step)) / value)
    if np.mean(np.greater(changes, 1e-9)) > 0.5 and not np.less(changes, -1e-9).any():
        raise ValueError(f"{name}.gradient has the wrong sign: it must be the derivative by w.")
