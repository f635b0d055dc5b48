"""Dissimilarities with a fixed shape that depend on v − w alone."""

from dataclasses import dataclass

import numpy as np

from vqlib.core import Array
from vqlib.core.dissimilarities.arrays import neighbors, power, row_sums
from vqlib.core.dissimilarities.base import Dissimilarity
from vqlib.core.limits import check_number


@dataclass
class Manhattan(Dissimilarity):
    """Σ |v − w|: "manhattan". Prototypes settle at medians, so outliers matter little.

    Examples
    --------
    >>> vqlib.dissimilarities.Manhattan().value(np.array([3.0, -4.0]), np.zeros((1, 2)))
    array([7.])
    """

    def value(self, v: Array, W: Array) -> Array:
        return row_sums(np.abs(v - W))

    def gradient(self, v: Array, W: Array) -> Array:
        return np.sign(W - v)


@dataclass
class GaussianKernel(Dissimilarity):
    """The squared distance in a Gaussian kernel's feature space: "gaussian_kernel".

    That is k(v, v) − 2k(v, w) + k(w, w) = 2 − 2·exp(−|v − w|²/(2·width²)). It levels off, so far
    samples hardly pull, and prototypes settle at modes.

    Parameters
    ----------
    width : float, optional
        By default, the root of the sum of the features' variances.

    Examples
    --------
    >>> d = vqlib.dissimilarities.GaussianKernel(width=1)
    >>> d.value(np.zeros(1), np.array([[0.0], [1.0], [100.0]])).round(2)
    array([0.  , 0.79, 2.  ])
    """

    width: float | None = None

    def prepare(self, V: Array) -> None:
        default = np.sqrt(V.var(axis=0).sum()) or 1.0
        self.width = check_number(
            "width", default if self.width is None else self.width, zero=False
        )

    def value(self, v: Array, W: Array) -> Array:
        x = (v - W) / (self.width or 1.0)
        return -2 * np.expm1(-row_sums(x * x) / 2)

    def gradient(self, v: Array, W: Array) -> Array:
        width = self.width or 1.0
        x = (v - W) / width
        kernel = np.exp(-row_sums(x * x) / 2)
        return (-2 / width * kernel)[:, None] * x


@dataclass
class Sobolev(Dissimilarity):
    """Compares curves by their values and by their slopes: "sobolev".

    With x = v − w, and x′ the differences of neighboring features, it is
    (1 − alpha)·Σ x² + alpha·Σ x′².

    Parameters
    ----------
    alpha : float in [0, 1], default=0.5
        The weight of the slopes. At 1, a constant offset does not count.

    Examples
    --------
    >>> W = np.array([[1.0, 1.0, 1.0], [1.0, -1.0, 1.0]])  # as far in value, not in slope
    >>> vqlib.dissimilarities.Sobolev().value(np.zeros(3), W)
    array([1.5, 5.5])
    """

    alpha: float = 0.5

    def prepare(self, V: Array) -> None:
        check_number("alpha", self.alpha, 1)

    def value(self, v: Array, W: Array) -> Array:
        x = v - W
        slopes = slopes_of(x)
        return row_sums((1 - self.alpha) * x * x + self.alpha * slopes * slopes)

    def gradient(self, v: Array, W: Array) -> Array:
        x = v - W
        slopes = slopes_of(x)
        curvature = slopes - neighbors(slopes, -1)
        return -2 * ((1 - self.alpha) * x - self.alpha * curvature)


def slopes_of(x: Array) -> Array:
    """From each feature to the next. The last has none."""
    slopes = neighbors(x, +1) - x
    slopes[:, -1] = 0
    return slopes


@dataclass
class FunctionalLp(Dissimilarity):
    """The p-th power of Lee and Verleysen's functional norm of v − w: "functional_lp".

    Each feature of x = v − w counts with the area of a triangle on either side of it, which ends at
    the neighboring feature or where x crosses 0. So a difference that keeps its sign counts for
    more than one that flickers. x is 0 beyond both ends.

    Parameters
    ----------
    p : float, default=2
        At least 1.

    Examples
    --------
    >>> W = np.array([[1.0, 1.0, 1.0], [1.0, -1.0, 1.0]])
    >>> vqlib.dissimilarities.FunctionalLp().value(np.zeros(3), W)
    array([3.   , 1.375])
    """

    p: float = 2.0

    def prepare(self, V: Array) -> None:
        if check_number("p", self.p) < 1:
            raise ValueError(f"p must be at least 1, not {self.p!r}.")

    def value(self, v: Array, W: Array) -> Array:
        x = v - W
        area = np.abs(x) * (triangle_base(x, -1) + triangle_base(x, +1)) / 2
        return row_sums(power(area, self.p))

    def gradient(self, v: Array, W: Array) -> Array:
        x = v - W
        left, right = triangle_base(x, -1), triangle_base(x, +1)
        area = np.abs(x) * (left + right) / 2
        outer = self.p * power(area, self.p - 1) * np.sign(x) / 2
        own = outer * (left * (2 - left) + right * (2 - right))
        # A feature also shifts the crossings, and so its neighbors' triangles.
        of_next = neighbors(outer * left * left * (left < 1), +1)
        of_previous = neighbors(outer * right * right * (right < 1), -1)
        return -(own + of_next + of_previous)


def triangle_base(x: Array, side: int) -> Array:
    """How far it is to the neighboring feature, which is 1, or to where x crosses 0 before that."""
    beyond_zero = np.maximum(-np.sign(x) * neighbors(x, side), 0.0)
    size = np.abs(x) + (x == 0)  # 0 crosses nothing, and must not give 0/0
    return size / (size + beyond_zero)
