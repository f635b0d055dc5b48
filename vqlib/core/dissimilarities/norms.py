"""Dissimilarities with a fixed shape that depend on v − w alone."""

from dataclasses import dataclass

import numpy as np

from vqlib.core import Array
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
        return np.abs(v - W).sum(axis=1)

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

    def _exponent(self, v: Array, W: Array) -> Array:
        return -np.square((v - W) / (self.width or 1)).sum(axis=1) / 2

    def value(self, v: Array, W: Array) -> Array:
        return -2 * np.expm1(self._exponent(v, W))

    def gradient(self, v: Array, W: Array) -> Array:
        return -2 * np.exp(self._exponent(v, W))[:, None] * (v - W) / (self.width or 1) ** 2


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
        return (1 - self.alpha) * (x**2).sum(axis=1) + self.alpha * (np.diff(x) ** 2).sum(axis=1)

    def gradient(self, v: Array, W: Array) -> Array:
        x = v - W
        curvature = np.diff(np.diff(x), prepend=0, append=0)
        return -2 * ((1 - self.alpha) * x - self.alpha * curvature)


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

    @staticmethod
    def _triangles(x: Array) -> tuple[Array, Array, Array]:
        """The areas, and the bases of the left and right triangles, which are 1 or less."""
        size = np.abs(x)
        crosses = np.sign(x[:, 1:]) * np.sign(x[:, :-1]) < 0
        left, right = np.ones(x.shape), np.ones(x.shape)
        np.divide(size[:, 1:], size[:, 1:] + size[:, :-1], out=left[:, 1:], where=crosses)
        np.subtract(1, left[:, 1:], out=right[:, :-1], where=crosses)
        return size * (left + right) / 2, left, right

    def value(self, v: Array, W: Array) -> Array:
        return (self._triangles(v - W)[0] ** self.p).sum(axis=1)

    def gradient(self, v: Array, W: Array) -> Array:
        area, left, right = self._triangles(v - W)
        outer = self.p * area ** (self.p - 1) * np.sign(v - W) / 2
        by_x = outer * (left * (2 - left) + right * (2 - right))
        # A feature also shifts the crossings, and so its neighbors' triangles.
        by_x[:, :-1] += (outer * left**2 * (left < 1))[:, 1:]
        by_x[:, 1:] += (outer * right**2 * (right < 1))[:, :-1]
        return -by_x
