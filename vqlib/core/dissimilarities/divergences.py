"""Divergences, for data that are amounts: spectra, histograms, counts."""

from dataclasses import dataclass, field
from typing import ClassVar

import numpy as np

from vqlib.core import Array
from vqlib.core.dissimilarities.arrays import power, row_maxima, row_sums
from vqlib.core.dissimilarities.base import Dissimilarity
from vqlib.core.limits import check_number

FLOOR = 1e-12  # of a prototype's largest feature: what stands for 0, so that logs stay finite
LEAST = 1e-70  # the floor of a prototype that is all 0: below any spread that we accept
MAX_GAMMA = 10  # beyond it only the largest feature counts, and powers of the others underflow


def kept_positive(W: Array, before: Array) -> Array:
    """W, but no feature under half of what it was, nor under the floor."""
    floor = np.maximum(FLOOR * row_maxima(before), LEAST)
    return np.maximum(W, np.maximum(before / 2, floor[:, None]))


class Divergence(Dissimilarity):
    """Keeps the prototypes positive."""

    domain: ClassVar[str] = "numbers that are not negative"

    def outside(self, V: Array) -> Array:
        return V < 0

    def confine(self, W: Array, before: Array) -> Array:
        return kept_positive(W, before)


@dataclass
class KullbackLeibler(Divergence):
    """Σ v·log(v/w) − v + w, the generalized form, which needs no sum of 1: "kullback_leibler".

    Examples
    --------
    >>> W = np.array([[1.0, 3.0], [2.0, 2.0]])
    >>> vqlib.dissimilarities.KullbackLeibler().value(np.array([1.0, 3.0]), W).round(2)
    array([0.  , 0.52])
    """

    def value(self, v: Array, W: Array) -> Array:
        absent = 1.0 * (v == 0)  # 0·log 0 is 0, so there any finite logarithm will do
        terms = v * np.log((v + absent) / (W + absent)) - v + W
        return np.maximum(row_sums(terms), 0.0)

    def gradient(self, v: Array, W: Array) -> Array:
        return 1 - v / W


@dataclass
class ItakuraSaito(Divergence):
    """Σ v/w − log(v/w) − 1: "itakura_saito". Only ratios count, so weak features count as much.

    Examples
    --------
    >>> W = np.array([[2.0, 100.0], [1.0, 200.0]])
    >>> vqlib.dissimilarities.ItakuraSaito().value(np.array([1.0, 100.0]), W).round(2)
    array([0.19, 0.19])
    """

    domain: ClassVar[str] = "positive numbers"

    def outside(self, V: Array) -> Array:
        return V <= 0

    def confine(self, W: Array, before: Array) -> Array:
        return np.maximum(W, before / 2)  # positive data needs no floor, however weak a feature

    def value(self, v: Array, W: Array) -> Array:
        ratio = v / W
        return row_sums(ratio - 1 - np.log(ratio))

    def gradient(self, v: Array, W: Array) -> Array:
        return (W - v) / (W * W)


@dataclass
class GammaDivergence(Divergence):
    """The γ-divergence, which compares shapes and ignores amplitudes: "gamma".

    It is log(Σ v^(γ+1))/(γ(γ+1)) + log(Σ w^(γ+1))/(γ+1) − log(Σ v·w^γ)/γ.

    Parameters
    ----------
    gamma : float in (0, 10], default=0.5
        Not FSNG's γ. The larger it is, the less the small features count.

    Examples
    --------
    >>> W = np.array([[10.0, 30.0], [2.0, 2.0]])
    >>> vqlib.dissimilarities.GammaDivergence().value(np.array([1.0, 3.0]), W).round(2)
    array([0.  , 0.12])
    """

    domain: ClassVar[str] = "numbers that are not negative, and not all 0 in a row"
    gamma: float = 0.5

    def prepare(self, V: Array) -> None:
        check_number("The divergence's gamma", self.gamma, MAX_GAMMA, zero=False)

    def outside(self, V: Array) -> Array:
        return (V < 0) | ~V.any(axis=1, keepdims=True)

    def confine(self, W: Array, before: Array) -> Array:
        W = kept_positive(W, before)  # nothing holds the amplitude, so it would drift
        return W * (row_sums(before) / row_sums(W))[:, None]

    def value(self, v: Array, W: Array) -> Array:
        g = self.gamma
        v, W = v / v.max(), W / row_maxima(W)[:, None]  # so that no power overflows
        powers = power(W, g)
        own = np.log((power(v, g) * v).sum()) / g + np.log(row_sums(powers * W))
        return np.maximum(own / (g + 1) - np.log(row_sums(powers * v)) / g, 0.0)

    def gradient(self, v: Array, W: Array) -> Array:
        powers = power(W / row_maxima(W)[:, None], self.gamma)
        own, cross = row_sums(powers * W), row_sums(powers * v)
        return powers * ((1 / own)[:, None] - v / (W * cross[:, None]))


@dataclass
class CauchySchwarz(GammaDivergence):
    """Minus the log of the cosine between v and w, the γ-divergence at 1: "cauchy_schwarz".

    Examples
    --------
    >>> W = np.array([[10.0, 30.0], [2.0, 2.0]])
    >>> vqlib.dissimilarities.CauchySchwarz().value(np.array([1.0, 3.0]), W).round(2)
    array([0.  , 0.11])
    """

    gamma: float = field(default=1.0, init=False, repr=False)
