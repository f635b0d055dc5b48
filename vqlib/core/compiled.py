"""The loop of `loop.py` again, compiled with Numba, for the squared Euclidean distance.

Prototypes are stored transposed, so that each inner loop runs across them. That vectorizes without
`fastmath` and keeps the order of every sum, so results do not depend on the processor. The kernels
share a file because Numba's cache does not notice edits in another.
"""

from __future__ import annotations

import math
from collections.abc import Callable
from typing import TYPE_CHECKING, Any

import numba
import numpy as np

from vqlib.core import Array, rules

if TYPE_CHECKING:
    from vqlib.core.loop import Learner

UNSUPERVISED, CONCATENATED, ADDED, PRODUCT, LVQ1, GLVQ = range(6)
STEPS = ("plain", "paper", "scaled")
PLAIN, PAPER, SCALED = range(len(STEPS))
LANES = 8  # float64 numbers in a cache line, and in the widest vector
NEGLIGIBLE = 50.0  # a weight below exp(−50) is lost in rounding, so it is not computed


def jit(function: Callable[..., Any]) -> Any:
    """Compile at the first call, and keep the result on disk if any folder is writable."""
    # The kernels allocate nothing, so they can do without Numba's reference counting (_nrt).
    options: dict[str, Any] = {"nogil": True, "error_model": "numpy", "_nrt": False}
    try:
        return numba.njit(function, cache=True, **options)
    except RuntimeError:
        return numba.njit(function, **options)


@jit
def _compare(V: Array, t: int, Wt: Array, d: Array) -> None:
    """Squared distances from row t of V, over its observed features and rescaled to all."""
    n_features, n = Wt.shape
    for j in range(n):
        d[j] = 0.0
    k = missing = 0
    while k < n_features:
        v0, v1, v2, v3 = V[t, k], math.nan, math.nan, math.nan
        if k + 4 <= n_features:
            v1, v2, v3 = V[t, k + 1], V[t, k + 2], V[t, k + 3]
        if not math.isnan(v0 + v1 + v2 + v3):
            for j in range(n):  # four features a pass: the same sum with fewer visits to d
                x0, x1 = v0 - Wt[k, j], v1 - Wt[k + 1, j]
                x2, x3 = v2 - Wt[k + 2, j], v3 - Wt[k + 3, j]
                d[j] = d[j] + x0 * x0 + x1 * x1 + x2 * x2 + x3 * x3
            k += 4
            continue
        if math.isnan(v0):
            missing += 1
        else:
            for j in range(n):
                d[j] += (v0 - Wt[k, j]) * (v0 - Wt[k, j])
        k += 1
    if 0 < missing < n_features:
        for j in range(n):
            d[j] *= n_features / (n_features - missing)


@jit
def _least(d: Array) -> int:
    """The index of the first minimum. Floats ≥ 0 sort as their bits do, and integers vectorize."""
    bits = d.view(np.int64)
    least, first = bits[0], len(d)
    for j in range(len(d)):
        least = min(least, bits[j])
    for j in range(len(d)):
        first = min(first, j if bits[j] == least else len(d))
    return first


@jit
def _rank(D: Array, k: Array) -> None:
    """Eq. (3) as written: counting takes N² comparisons, but unlike sorting it vectorizes."""
    for j in range(len(D)):
        own, closer = D[j], 0
        for i in range(len(D)):
            closer += D[i] < own
        k[j] = closer


@jit
def _by_rank(D: Array, lam: float, k: Array, powers: Array, h: Array) -> None:
    _rank(D, k)
    power, decay = 1.0, math.exp(-1 / lam)
    for rank in range(len(D)):
        powers[rank] = power
        power = power * decay if rank < NEGLIGIBLE * lam else 0.0
    for j in range(len(D)):
        h[j] = powers[np.uint64(k[j])]


@jit
def _around(distances: Array, winner: int, radius: float, bubble: bool, m: Array, h: Array) -> None:
    if bubble:
        for j in range(len(h)):
            h[j] = distances[winner, j] <= radius
        return
    # Squared distances on a map are whole numbers, so exp(−scale·m) is a product over the bits of
    # m. That needs one call of exp for each bit, not for each node.
    scale, largest = 1 / (2 * max(radius, 1e-9) ** 2), 0
    for j in range(len(h)):
        m[j] = int(distances[winner, j] ** 2 + 0.5)
        h[j] = m[j] * scale < NEGLIGIBLE
        largest = max(largest, m[j] if h[j] else 0)
    bit = 1
    while bit <= largest:
        factor = math.exp(-scale * bit)
        for j in range(len(h)):
            h[j] *= factor if m[j] & bit else 1.0
        bit *= 2


@jit
def _build_kernel(
    distances: Array, radius: float, bubble: bool, m: Array, row: Array, kernel_t: Array
) -> None:
    for r in range(len(row)):
        _around(distances, r, radius, bubble, m, row)
        total = 0.0
        for j in range(len(row)):
            total += row[j]
        for j in range(len(row)):
            kernel_t[j, r] = row[j] / total


@jit
def _around_heskes_winner(D: Array, kernel_t: Array, costs: Array, h: Array) -> None:
    for r in range(len(D)):
        costs[r] = 0.0
    for j in range(len(D)):
        own = D[j]
        for r in range(len(D)):
            costs[r] += kernel_t[j, r] * own
    winner = _least(costs)
    for j in range(len(D)):
        h[j] = kernel_t[j, winner]


@jit
def _margin_pulls(d: Array, delta: Array, steepness: float, h: Array, pull: Array) -> None:
    right = wrong = -1
    for j in range(len(d)):
        h[j] = pull[j] = 0.0
        if delta[j] == 0 and (right < 0 or d[j] < d[right]):
            right = j
        if delta[j] > 0 and (wrong < 0 or d[j] < d[wrong]):
            wrong = j
    h[right] = h[wrong] = 1.0
    total = d[right] + d[wrong]
    if wrong >= 0 and total > 0:
        cost = (1 + math.tanh(steepness / 2 * (d[right] - d[wrong]) / total)) / 2
        slope = 2 * steepness * cost * (1 - cost) / total**2
        pull[right], pull[wrong] = slope * d[wrong], -slope * d[right]


@jit
def _any(a: Array, start: int) -> bool:
    found = False
    for j in range(LANES):
        found |= a[np.uint64(start + j)] != 0
    return found


@jit
def _attract_or_repel(V: Array, C: Array, t: int, Wt: Array, Yt: Array, s: int, a: float) -> None:
    """LVQ1 moves the winner s alone, so it needs none of the loops across prototypes."""
    for k in range(len(Yt)):
        if C[t, k] != Yt[k, s]:
            a = -abs(a)
    for k in range(len(Wt)):
        if not math.isnan(V[t, k]):
            Wt[k, s] += a * (V[t, k] - Wt[k, s])


@jit
def _move(
    V: Array,
    t: int,
    Wt: Array,
    h: Array,
    a: Array,
    rate: float,
    step: int,
    boost: float,
    mean_pull: float,
) -> float:
    """Turn the pulls `a` into step sizes, move toward row t of V, and return the mean pull."""
    if step == SCALED:
        pulls = weights = 0.0
        for j in range(len(h)):
            pulls, weights = pulls + abs(a[j]), weights + h[j]
        mean_pull += (0.01 if mean_pull else 1.0) * (pulls / weights - mean_pull)
        rate *= boost / (mean_pull if mean_pull else 1.0)
        for j in range(len(a)):
            a[j] = rate * a[j] / (1 + abs(rate * a[j]))
    else:
        for j in range(len(a)):
            a[j] *= 2 * rate if step == PAPER else rate
    first, last = 0, len(a)  # only this span of prototypes moves at all
    while first < last and not _any(a, first):
        first += LANES
    while first < last and not _any(a, last - LANES):
        last -= LANES
    for k in range(len(Wt)):
        v = V[t, k]
        if not math.isnan(v):
            for j in range(np.uint64(first), np.uint64(last)):  # unsigned, or it won't vectorize
                Wt[k, j] += a[j] * (v - Wt[k, j])
    return mean_pull


@jit
def _run(
    Wt: Array, Yt: Array, V: Array, C: Array, rates: Array, widths: Array, gammas: Array,
    rule: int, constants: tuple[float, float], distances: Array, bubble: bool, heskes: bool,
    step: int, boost: float, mean_pulls: Array, scratch: Array, k: Array, kernel_t: Array,
    nearest: Array,
) -> None:  # fmt: skip
    n = len(k)  # the rows of `scratch` are padded, as those of Wt are
    d, delta, D, h = scratch[0, :n], scratch[1, :n], scratch[2, :n], scratch[3, :n]
    pull, label_pull, spare = scratch[4], scratch[5], scratch[6, :n]
    for t in range(len(V)):
        width, gamma = widths[t], gammas[t]

        # Compare. With no label, every feature of C[t] is missing and δ is 0.
        _compare(V, t, Wt, scratch[0])
        nearest[t] = winner = _least(d)
        if rule == LVQ1:
            _attract_or_repel(V, C, t, Wt, Yt, winner, rates[t])
            continue
        if rule != UNSUPERVISED:
            _compare(C, t, Yt, scratch[1])
        if rule == PRODUCT:
            eps_label, eps_data = constants
            for j in range(n):
                by_d = (gamma * delta[j] + eps_label) * (1 - gamma)
                D[j] = by_d * d[j] + gamma * eps_data * delta[j]  # eq. (11), multiplied out
        elif rule == CONCATENATED:
            for j in range(n):
                D[j] = d[j] + constants[0] * delta[j]
        by_D = rule in (PRODUCT, CONCATENATED)

        # Weigh.
        if rule == GLVQ:
            _margin_pulls(d, delta, constants[0], h, pull)
        elif len(distances) == 0:
            _by_rank(D if by_D else d, max(width, 1e-9), k, spare, h)
        elif heskes:
            if t == 0 or width != widths[t - 1]:
                _build_kernel(distances, width, bubble, k, spare, kernel_t)
            _around_heskes_winner(D if by_D else d, kernel_t, spare, h)
        else:
            _around(distances, _least(D) if by_D else winner, width, bubble, k, h)

        if rule == PRODUCT:
            eps_label, eps_data = constants
            for j in range(n):
                pull[j] = h[j] * ((1 - gamma) * (gamma * delta[j] + eps_label))
                label_pull[j] = h[j] * (gamma * ((1 - gamma) * d[j] + eps_data))
        elif rule == ADDED:
            label_weight, reach = constants
            for j in range(n):
                label_pull[j] = gamma * label_weight * (math.exp(-d[j] / reach) if reach else h[j])
                pull[j] = (1 - gamma) * h[j] - (label_pull[j] * delta[j] / reach if reach else 0.0)
        elif rule != GLVQ:
            for j in range(n):
                pull[j], label_pull[j] = h[j], h[j] * constants[0]

        # Move.
        mean_pulls[0] = _move(V, t, Wt, h, pull, rates[t], step, 1.0, mean_pulls[0])
        if rule in (CONCATENATED, ADDED, PRODUCT) and not math.isnan(C[t, 0]):
            mean_pulls[1] = _move(C, t, Yt, h, label_pull, rates[t], step, boost, mean_pulls[1])


def _fresh(array: Array) -> Array:
    """One type of array only, since each other type would be compiled anew."""
    return np.require(array, np.float64, ["C", "W", "E"])


def _padded(array: Array) -> Array:
    """A copy whose rows start on cache lines and fill whole vectors, with zeros at their ends."""
    rows, n = len(array), -(-array.shape[1] // LANES) * LANES
    room = np.zeros(rows * n + LANES)
    start = -room.ctypes.data // 8 % LANES
    copy = room[start : start + rows * n].reshape(rows, n)
    copy[:, : array.shape[1]] = array
    return copy


def _describe(rule: rules.Rule) -> tuple[int, float, float]:
    """The kernel knows a rule by a number and two constants."""
    match rule:
        case rules.Concatenated():
            return CONCATENATED, rule.label_weight, 0
        case rules.AddedLabelCost():
            return ADDED, rule.label_weight, rule.reach
        case rules.Product():
            return PRODUCT, rule.eps_label, rule.eps_data
        case rules.RelativeMargin():
            return GLVQ, rule.steepness, 0
    return LVQ1 if isinstance(rule, rules.AttractOrRepel) else UNSUPERVISED, 0, 0


def run(learner: Learner, V: Array, C: Array, rates: Array, widths: Array, gammas: Array) -> Array:
    """Do what `loop.run` does."""
    data, labels, n = learner.data, learner.labels, len(learner.data.W)
    Wt, Yt = _padded(data.W.T), _padded(labels.W.T if labels else np.empty((0, n)))
    (rule, *constants), on_map = _describe(learner.rule), vars(learner.neighborhood)
    heskes = bool(on_map.get("heskes"))
    mean_pulls = np.array([data.mean_pull, labels.mean_pull if labels else 0.0])
    nearest = np.empty(len(V), dtype=np.int64)
    _run(
        Wt, Yt, *map(_fresh, (V, C, rates, widths, gammas)),
        rule, tuple(map(float, constants)),
        _fresh(on_map.get("distances", np.empty((0, 0)))), bool(on_map.get("bubble")), heskes,
        STEPS.index(data.step), float(labels.boost if labels else 1), mean_pulls,
        _padded(np.zeros((7, n))), np.empty(n, dtype=np.int64), np.empty((n * heskes, n)),
        nearest,
    )  # fmt: skip
    for mover, transposed, mean_pull in zip(learner.movers, (Wt, Yt), mean_pulls, strict=False):
        mover.W[:], mover.mean_pull = transposed.T[:n], mean_pull
    learner.steps_done += len(V)
    return nearest


@jit
def _compare_rows(V: Array, Wt: Array, d: Array) -> None:
    for t in range(len(V)):
        _compare(V, t, Wt, d[t])


def squared_distances(V: Array, W: Array) -> Array:
    """From every row of V to every prototype."""
    Wt = _padded(W.T)
    d = np.empty((len(V), Wt.shape[1]))
    _compare_rows(_fresh(V), Wt, d)
    return d[:, : len(W)]


@jit
def _rank_rows(D: Array, k: Array) -> None:
    for t in range(len(D)):
        _rank(D[t], k[t])


def ranks(D: Array) -> Array:
    """The ranks within each row of D."""
    k = np.empty(D.shape, dtype=np.int64)
    _rank_rows(_fresh(D), k)
    return k


@jit
def recheck(V: Array, W: Array, guesses: Array, bounds: Array, nearest: Array) -> None:
    """For each row, the truly nearest of the prototypes whose guess is within the row's bound."""
    for t in range(len(V)):
        bound, least, n = bounds[t], math.inf, np.int32(len(W))
        first, last = n, np.int32(0)
        for j in range(len(W)):  # this loop vectorizes, and mostly leaves a single candidate
            ruled_out = guesses[t, j] > bound  # false for NaN, so rows with gaps try them all
            first = min(first, n if ruled_out else np.int32(j))
            last = max(last, np.int32(0) if ruled_out else np.int32(j))
        for j in range(first, last + 1):
            if not guesses[t, j] > bound:
                d = 0.0
                for k in range(V.shape[1]):
                    if not math.isnan(V[t, k]):
                        d += (V[t, k] - W[j, k]) * (V[t, k] - W[j, k])
                if d < least:
                    nearest[t], least = j, d
