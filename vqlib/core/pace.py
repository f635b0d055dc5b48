"""How far to step along a dissimilarity other than the squared Euclidean.

Its gradient could have any length. So it is stretched until it is typically as long as v − w,
and then one learning rate suits every dissimilarity.
"""

import numpy as np

from vqlib.core import Array
from vqlib.core.dissimilarities import Dissimilarity

N_PROBES = 32  # points on which gradients are measured: enough for a typical length
MAX_LAG = 10  # how much slower than its natural pace a feature may move, to keep the direction
TRIAL_STEP = 1e-4  # of the way to a probe: short enough for d to be linear along it
ROUNDING = 1e-9  # a smaller relative change of d says nothing about its direction


class Pace:
    """The stretch of one dissimilarity's gradient, measured on rows like `sample`."""

    def __init__(self, dissimilarity: Dissimilarity, sample: Array) -> None:
        self.dissimilarity = dissimilarity
        # Each feature of a probe comes from another row, so that they also try unusual directions.
        rows = np.random.RandomState(0).randint(len(sample), size=(N_PROBES, sample.shape[1]))
        self.probes = np.take_along_axis(sample, rows, axis=0)
        if (outside := dissimilarity.outside(self.probes)) is not None:
            self.probes[outside.any(axis=1)] = sample[0]
        self.stretch, self.spread = np.empty((0, 0)), np.empty(0)  # until `calibrate`

    def gradient(self, v: Array, W: Array) -> Array:
        """∂d/∂w; but a perfect match stays, also where the formula gives 0/0, as a norm's does."""
        matches = (v == W).all(axis=1, keepdims=True)
        return np.where(matches, 0, self.dissimilarity.gradient(v, W))

    def calibrate(self, W: Array) -> None:
        """Find, for each prototype, the factor that makes a typical gradient as long as v − w.

        The factor does not depend on the sample, so prototypes settle where the mean gradient is
        0. It is 1/2 for the squared Euclidean distance, and 1000·d gets a thousandth of d's.
        """
        offsets = sum((v - W) ** 2 for v in self.probes)
        slopes = sum(self.gradient(v, W) ** 2 for v in self.probes)
        values = sum(self.dissimilarity.value(v, W) for v in self.probes)
        with np.errstate(all="ignore"):  # 0/0 for constant features
            natural = np.where(offsets * slopes > 0, np.sqrt(np.divide(offsets, slopes)), np.nan)
            # One factor for all features, unless their units are so unlike that some would stall.
            smallest = np.fmin.reduce(natural, axis=1, keepdims=True)
            stretch = np.nan_to_num(np.fmax(smallest, natural / MAX_LAG))
            # If d were a parabola, this much of the step would reach its bottom.
            enough = 2 * values / (stretch * slopes).sum(axis=1)
        self.stretch = stretch * np.fmin(1, np.abs(enough))[:, None]
        self.spread = np.where(np.any(offsets, axis=0), np.sqrt(np.mean(offsets, axis=0)), np.inf)

    def adjust(self, shift: Array, v: Array, W: Array) -> Array:
        """Stretch a shift; but where a gradient spikes, go no farther than the sample is away."""
        shift = shift * self.stretch
        length = np.linalg.norm(shift / self.spread, axis=1)
        room = np.linalg.norm((v - W) / self.spread, axis=1)
        too_far = length > room
        shift[too_far] *= (room[too_far] / length[too_far])[:, None]
        return shift

    @np.errstate(all="ignore")
    def check_gradient(self, W: Array) -> None:
        """Catch the usual slips in a reader's own dissimilarity: shapes, NaN, the wrong sign."""
        d, name = self.dissimilarity, type(self.dissimilarity).__name__
        shapes = np.shape(d.value(self.probes[0], W)), np.shape(d.gradient(self.probes[0], W))
        if shapes != (W.shape[:1], W.shape):
            raise ValueError(
                f"{name}.value and .gradient must have the shapes {W.shape[:1]} and {W.shape}, "
                f"not {shapes[0]} and {shapes[1]}."
            )
        changes = []
        for v in self.probes[: N_PROBES // 4]:  # a few are enough to tell a sign
            value, gradient = d.value(v, W), self.gradient(v, W)
            if not (np.isfinite(value).all() and np.isfinite(gradient).all()):
                raise ValueError(f"{name} is not finite at the starting prototypes.")
            downhill = -gradient / np.linalg.norm(gradient, axis=1, keepdims=True)
            step = TRIAL_STEP * np.abs(v - W) * downhill
            changes.append((d.value(v, W + step) - d.value(v, W - step)) / value)
        mostly_rises = np.mean(np.greater(changes, ROUNDING)) > 0.5
        if mostly_rises and not np.less(changes, -ROUNDING).any():
            raise ValueError(f"{name}.gradient has the wrong sign: it must be the derivative by w.")
