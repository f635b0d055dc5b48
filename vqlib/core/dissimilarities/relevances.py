"""Squared distances with weights, which can be given or learned.

Learned weights minimize the model's own cost, with their product (the determinant) held at 1; held
to a sum of 1, they would collapse onto one feature. The minimum is the inverse of the scatter of
the samples around the prototypes that they attract.
"""

from dataclasses import dataclass
from typing import Any

import numpy as np

from vqlib.core import Array
from vqlib.core.dissimilarities.base import Dissimilarity
from vqlib.core.limits import check_count

MEMORY = 0.9  # the share of the scatter that is kept at each update


def _inverse(scatter: Array) -> Array:
    """Weights with a product of 1, damped so that a constant feature does not take all."""
    weights = 1 / (scatter / scatter.mean() + 0.1)
    return weights / np.exp(np.log(weights).mean())


def _checked(name: str, given: Any, shape: tuple[int, ...]) -> Array:
    array = np.asarray(given, dtype=float)
    if array.shape != shape or not np.isfinite(array).all() or not array.any():
        raise ValueError(
            f"{name} must be finite, not all 0, and of shape {shape}; its shape is {array.shape}."
        )
    if array.ndim == 1 and array.min() < 0:
        raise ValueError(f"{name} must not be negative.")
    return array


@dataclass(eq=False)
class ScaledEuclidean(Dissimilarity):
    """Σ r·(v − w)², with a relevance r for each feature: "scaled_euclidean".

    Parameters
    ----------
    relevances : array of shape (n_features,), optional
        By default they are learned, and found in the model's `dissimilarity_.relevances`.

    Examples
    --------
    >>> d = vqlib.dissimilarities.ScaledEuclidean([1, 0])
    >>> d.value(np.array([3.0, 4.0]), np.zeros((1, 2)))
    array([9.])
    """

    relevances: Any = None
    _scatter = None  # an array while the relevances are learned

    def prepare(self, V: Array) -> None:
        self._scatter = np.zeros(V.shape[1]) if self.relevances is None else None
        given = np.ones(V.shape[1]) if self.relevances is None else self.relevances
        self.relevances = _checked("relevances", given, V.shape[1:])

    def value(self, v: Array, W: Array) -> Array:
        return ((v - W) ** 2 * self.relevances).sum(axis=1)

    def gradient(self, v: Array, W: Array) -> Array:
        return -2 * (v - W) * self.relevances

    def observe(self, v: Array, W: Array, pull: Array) -> None:
        if self._scatter is not None:
            self._scatter += np.maximum(pull, 0) @ (v - W) ** 2

    def adapt(self) -> None:
        if self._scatter is not None and self._scatter.any():
            self.relevances = self._from_scatter(self._scatter)
            self._scatter *= MEMORY

    def _from_scatter(self, scatter: Array) -> Array:
        return _inverse(scatter)


@dataclass(eq=False, init=False)
class FunctionalRelevance(ScaledEuclidean):
    """Relevances that form a smooth curve, a blend of Gaussian bumps: "functional_relevance".

    Parameters
    ----------
    heights : array, optional
        One for each of the evenly spaced bumps. By default they are learned. The curve is the
        model's `dissimilarity_.relevances`.
    n_bumps : int, default=12
        How many heights to learn.

    Examples
    --------
    >>> d = vqlib.dissimilarities.FunctionalRelevance([1, 0])  # only the first features count
    >>> d.value(np.zeros(5), np.eye(5)).round(2)
    array([0.88, 0.73, 0.5 , 0.27, 0.12])
    """

    heights: Any = None
    n_bumps: int = 12

    def __init__(self, heights: Any = None, n_bumps: int = 12) -> None:
        self.heights, self.n_bumps = heights, n_bumps

    def _bumps(self, n_features: int) -> Array:
        """Features x bumps. Rows add up to 1, so equal heights give a flat curve."""
        n = self.n_bumps if self.heights is None else len(self.heights)
        offsets = np.linspace(0, n - 1, n_features)[:, None] - np.arange(n)
        bumps = np.exp(-2 * offsets**2) + 1e-300
        return bumps / bumps.sum(axis=1, keepdims=True)

    def prepare(self, V: Array) -> None:
        check_count("n_bumps", self.n_bumps, 1, 10_000)
        self.relevances = None
        if self.heights is not None:
            heights = _checked("heights", self.heights, (np.size(self.heights),))
            self.relevances = self._bumps(V.shape[1]) @ heights
        super().prepare(V)

    def value(self, v: Array, W: Array) -> Array:
        if self.relevances is None:
            self.prepare(W)
        return super().value(v, W)

    def gradient(self, v: Array, W: Array) -> Array:
        if self.relevances is None:
            self.prepare(W)
        return super().gradient(v, W)

    def _from_scatter(self, scatter: Array) -> Array:
        bumps = self._bumps(len(scatter))
        return bumps @ _inverse(scatter @ bumps / bumps.sum(axis=0))


@dataclass(eq=False)
class QuadraticForm(Dissimilarity):
    """(v − w)ᵀ·A·(v − w), which also weighs pairs of features: "quadratic_form".

    Parameters
    ----------
    matrix : array of shape (n_features, n_features), optional
        A, symmetric and positive semidefinite. By default it is learned, and found in the model's
        `dissimilarity_.matrix`.

    Examples
    --------
    >>> d = vqlib.dissimilarities.QuadraticForm([[1, -1], [-1, 1]])  # only v₀ − v₁ counts
    >>> d.value(np.zeros(2), np.array([[5.0, 5.0], [1.0, -1.0]]))
    array([0., 4.])
    """

    matrix: Any = None
    _scatter = None  # an array while the matrix is learned

    def prepare(self, V: Array) -> None:
        n = V.shape[1]
        self._scatter = np.zeros((n, n)) if self.matrix is None else None
        self.matrix = A = _checked(
            "matrix", np.eye(n) if self.matrix is None else self.matrix, (n, n)
        )
        tolerance = 1e-9 * np.abs(A).max()
        if np.abs(A - A.T).max() > tolerance or np.linalg.eigvalsh(A).min() < -tolerance:
            raise ValueError("matrix must be symmetric and positive semidefinite.")

    def value(self, v: Array, W: Array) -> Array:
        return np.maximum(((v - W) @ self.matrix * (v - W)).sum(axis=1), 0)

    def gradient(self, v: Array, W: Array) -> Array:
        return -2 * (v - W) @ self.matrix

    def observe(self, v: Array, W: Array, pull: Array) -> None:
        if self._scatter is not None:
            self._scatter += (v - W).T * np.maximum(pull, 0) @ (v - W)

    def adapt(self) -> None:
        if self._scatter is not None and self._scatter.any():
            scatter, axes = np.linalg.eigh(self._scatter)
            self.matrix = axes * _inverse(scatter) @ axes.T
            self._scatter *= MEMORY
