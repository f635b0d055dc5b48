"""Stage 1: put all features on one scale, and learn what a missing value might be."""

from collections.abc import Iterator
from typing import NamedTuple

import numpy as np
import pandas as pd
from sklearn.covariance import ledoit_wolf_shrinkage

from vqlib.classifier.geometry import AXES_ROWS, principal_axes
from vqlib.core import Array

IGNORED = 1e200  # a warp so wide that all values, future ones too, come out as 0
ROUNDING = 1e-13  # of a value: a smaller deviation is a rounding error, not a measurement
SINGLE_ROUNDING = 5e-7  # the same for numbers that were once float32: about four of its steps
FEW_DIFFERING = 2  # specimens: so few often share a class by chance
FEW_FILLED = 20  # specimens: the rest of such a column would be our own random filling
RARE = 0.05  # of all specimens, the most that can count as few: in a small table, each matters
RIDGE = 0.1  # added to a feature's noise when it predicts another: none is measured exactly
FILL_ROUNDS = 4  # the covariance needs the gaps filled, and the filling needs the covariance
FEW_GAPS = 5  # in a column: so few filled values make no pattern that could be learned
N_DRAWS = 64  # versions of a row with gaps: their mean probability is good to about 0.05


class Warp(NamedTuple):
    """asinh, linear near a feature's median and logarithmic in its tails; then standardization."""

    center: Array
    width: Array
    mean: Array
    spread: Array
    loadings: Array  # loadings @ loadings.T is the covariance that the warped features share
    noise: Array  # the standard deviation that each has besides

    @property
    def varies(self) -> Array:
        return self.width < IGNORED / 1e10

    def with_gaps(self, X: Array) -> Array:
        Z = (np.arcsinh((X - self.center) / self.width) - self.mean) / self.spread
        return np.where(self.varies, Z, 0)

    def __call__(self, X: Array) -> Array:
        return fill(self.with_gaps(X), self)

    def inverse(self, Z: Array) -> Array:
        return self.center + self.width * np.sinh(self.mean + Z * self.spread)


def fit_warp(X: Array, is_category: Array, specimens: Array, linear_range: float) -> Warp:
    """The warp is nearly linear within `linear_range` typical deviations of the median."""
    center = pd.DataFrame(X).median().fillna(0).to_numpy()
    width, mean, spread = np.full(len(center), IGNORED), np.zeros(len(center)), np.ones(len(center))
    # One typical deviation, which for a column of 0 and 1 is the step between them.
    step, n_specimens = np.arcsinh(1 / linear_range), _count(specimens)
    for k, column in enumerate(X.T):
        is_seen = ~np.isnan(column)
        offsets = column[is_seen] - center[k]
        differs = abs(offsets) > _rounding(column[is_seen], center[k])
        n_filled, n_differing = _count(specimens[is_seen]), _count(specimens[is_seen][differs])
        # A rare category is no constant column: `keep_shared_categories` has judged those whole.
        varies = differs.any() if is_category[k] else not is_nearly_constant(n_differing, n_filled)
        if varies and n_filled > min(FEW_FILLED, RARE * n_specimens):
            # Only rows that differ count, or zeros would hide the scale of a sparse feature.
            width[k] = linear_range * np.median(abs(offsets[differs]))
            warped = np.arcsinh(offsets / width[k])
            mean[k] = warped.mean()
            # Standardizing would blow up a rare value, so a step is worth 2 units at most. Two
            # categories end up √2 apart, as two random values of a standardized number are.
            spread[k] = np.ptp(warped) if is_category[k] else max(warped.std(), step / 2)

    no_loadings = np.zeros((len(center), 1))
    return _with_covariance(Warp(center, width, mean, spread, no_loadings, np.zeros_like(mean)), X)


def is_nearly_constant(n_differing: int, n_filled: int) -> bool:
    return n_differing <= min(FEW_DIFFERING, RARE * n_filled)


def _count(specimens: Array) -> int:
    return int(np.count_nonzero(np.bincount(specimens)))


def _rounding(values: Array, center: float) -> float:
    """How far from `center` a value may be by rounding alone.

    Fractions that are float32, exactly or as a file spells them, were rounded as such. One other
    value may stand among them: the 1/3 that they were meant to be.
    """
    close = np.unique(values[abs(values - center) <= SINGLE_ROUNDING * abs(center)])
    with np.errstate(over="ignore"):
        single = close.astype(np.float32)
    is_single = (close == single) | (close == single.astype(str).astype(float))
    was_single = (~is_single).sum() <= 1 and (close[is_single] % 1 != 0).any()
    return (SINGLE_ROUNDING if was_single else ROUNDING) * abs(center)


def _with_covariance(warp: Warp, X: Array) -> Warp:
    Z = warp.with_gaps(X)
    sample, variances = Z[:AXES_ROWS], np.nanvar(Z, axis=0)
    for _ in range(FILL_ROUNDS if np.isnan(sample).any() else 1):
        filled = fill(sample, warp)
        axes = principal_axes(filled)
        # The share of the correlations that is chance: trusting it would make a gap seem known.
        # A small share is left to RIDGE, which spares spectra.
        chance = ledoit_wolf_shrinkage(filled[:, warp.varies]) if warp.varies.sum() > 1 else 0
        loadings = axes * (filled @ axes).std(axis=0) * np.sqrt(1 - chance * (chance > RIDGE))
        noise = np.sqrt(np.maximum(variances - (loadings**2).sum(axis=1), 0))
        warp = warp._replace(loadings=loadings, noise=noise)
    return warp


def fill(Z: Array, warp: Warp) -> Array:
    """Replace each NaN by its expected value, given the rest of its row."""
    Z = Z.copy()
    for rows, gaps, weighted, precision in _patterns(Z, warp):
        factors = np.linalg.solve(precision, (Z[np.ix_(rows, ~gaps)] @ weighted).T)
        Z[np.ix_(rows, gaps)] = (warp.loadings[gaps] @ factors).T
    return Z


def fill_at_random(Z: Array, warp: Warp) -> Array:
    """For training: replace each NaN by one value that it might have.

    Expected values would huddle together. If one class has most of the gaps, it would be known
    by that huddle, which the versions of a new row with gaps do not show.
    """
    filled, is_gappy = fill(Z, warp), has_many_gaps(Z)
    for rows, gaps, errors in doubts(Z, warp):
        filled[np.ix_(rows, gaps)] += errors[rows % N_DRAWS] * is_gappy[gaps]
    return filled


def has_many_gaps(Z: Array) -> Array:
    return np.isnan(Z).sum(axis=0) > FEW_GAPS


def doubts(Z: Array, warp: Warp) -> Iterator[tuple[Array, Array, Array]]:
    """For each pattern of gaps: its rows, its gaps, and draws of how far off `fill` may be.

    The draws are the same at every call, so a row's answer does not depend on the other rows.
    """
    if not np.isnan(Z).any():
        return
    half = np.random.RandomState(0).randn(N_DRAWS // 2, sum(warp.loadings.shape))
    draws = np.vstack([half, -half]) / np.sqrt((half**2).mean(axis=0))  # mean 0, variance 1
    own, shared = np.hsplit(draws, [Z.shape[1]])
    for rows, gaps, _, precision in _patterns(Z, warp):
        factors = np.linalg.solve(np.linalg.cholesky(precision).T, shared.T)
        yield rows, gaps, (warp.loadings[gaps] @ factors).T + own[:, gaps] * warp.noise[gaps]


def _patterns(Z: Array, warp: Warp) -> Iterator[tuple[Array, Array, Array, Array]]:
    """Factor analysis: a row is loadings @ factors + noise, and what is seen tells the factors.

    For each pattern of gaps, this gives its rows, its gaps, the seen features' loadings divided by
    their noise's variance, and the inverse of the factors' covariance once those are seen.
    """
    weighted = warp.loadings / (warp.noise[:, None] ** 2 + RIDGE)
    for rows, gaps in by_gaps(Z):
        precision = warp.loadings[~gaps].T @ weighted[~gaps] + np.eye(weighted.shape[1])
        yield rows, gaps, weighted[~gaps], precision


def by_gaps(Z: Array) -> Iterator[tuple[Array, Array]]:
    """For each pattern of gaps, its rows and its gaps. Complete rows are left out."""
    missing = np.isnan(Z)
    alike: dict[bytes, list[int]] = {}
    for row in np.flatnonzero(missing.any(axis=1)):
        alike.setdefault(missing[row].tobytes(), []).append(int(row))
    for rows in alike.values():
        yield np.array(rows), missing[rows[0]]
