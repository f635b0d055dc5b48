"""Checks for the chapter on dissimilarities."""

from collections.abc import Callable

import numpy as np

from vqlib.core import Array
from vqlib.dissimilarities import ItakuraSaito


def exercise_1(place: str) -> str | None:
    """Where the Itakura-Saito divergence puts one prototype."""
    V = np.random.RandomState(0).lognormal(size=(101, 1))
    places = {"mean": V.mean(), "median": np.median(V), "geometric mean": np.exp(np.log(V).mean())}
    W = np.array([*places.values()])[:, None]
    costs = np.sum([ItakuraSaito().value(v, W) for v in V], axis=0)
    if place != [*places][costs.argmin()]:
        return 'Say "mean", "median" or "geometric mean". Set the summed derivative by w to 0.'
    return None


def exercise_2(value: Callable[..., Array], gradient: Callable[..., Array]) -> str | None:
    """The log-cosh dissimilarity, and its gradient against finite differences."""
    rng = np.random.RandomState(0)
    v, W = rng.randn(3), rng.randn(4, 3)
    d, by_w = value(v, W), gradient(v, W)
    if np.shape(d) != (4,) or not np.allclose(d, np.log(np.cosh(v - W)).sum(axis=1)):
        return "value must give one number for each row of W: sum over the features."
    slopes = np.transpose([value(v, W + e) - value(v, W - e) for e in 1e-6 * np.eye(3)]) / 2e-6
    if np.shape(by_w) != W.shape or not np.allclose(by_w, slopes, atol=1e-6):
        return "gradient differs from the slopes of value. It is by w, not by v: mind the sign."
    return None


def exercise_3(best_relevances: Callable[[Array], Array]) -> str | None:
    """The relevances of least cost, among those with a product of 1."""
    S = np.random.RandomState(0).uniform(0.5, 5, size=6)
    r = np.asarray(best_relevances(S), dtype=float)
    if r.shape != S.shape or (r <= 0).any() or not np.isclose(r.prod(), 1):
        return "Return one positive relevance for each feature, with a product of 1."
    # No mean is below the geometric mean, and here that is the same for all r.
    if not np.isclose((r * S).mean(), np.exp(np.log(S).mean())):
        return "A lower cost exists. With a Lagrange multiplier, compare r·S between the features."
    return None
