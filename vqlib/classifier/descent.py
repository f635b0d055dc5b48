"""Stage 5: move the prototypes, their reaches and the metric down the gradient of the log loss."""

from collections.abc import Collection
from dataclasses import dataclass

import numpy as np
from numpy.random import RandomState

from vqlib.classifier.geometry import TINY, squared_distances
from vqlib.classifier.model import Model
from vqlib.core import Array, votes

BATCH_SIZE = 192  # a smaller step costs hardly less
STEPS = (100, 1500)  # the least and the most
LABELS_PER_STEP = 15  # between those, each row is seen about a dozen times
JITTER = 0.8  # of a row's usual offset from its prototype, with up to JITTER_LABELS labels
JITTER_LABELS = 100  # beyond this it shrinks as n ** -1/5, like the width of a density estimate
MOMENTUM, MEMORY = 0.9, 0.99  # Adam's averages span 10 and 100 steps
FLAT = 1e-3  # Adam would take a full step on any gradient; one below this counts as none
SAFE_CANCELLATION = 10  # on ordinary tables, the metric cancels less than this (see `descend`)
FEW_DIRECTIONS = 9  # with more, the mixing matrix has so many entries that each must move less


@dataclass
class Change:
    """A departure from the start, learned by Adam under a Gaussian prior."""

    value: Array
    rate: float  # the longest step
    prior: float  # 1 / variance: the labels must outweigh it, so few labels change little

    def __post_init__(self) -> None:
        self.mean, self.square = np.zeros_like(self.value), np.zeros_like(self.value)

    def step(self, gradient: Array, n_labels: float, count: int, pace: float) -> None:
        gradient = gradient + self.prior * self.value / n_labels
        self.mean += (1 - MOMENTUM) * (gradient - self.mean)
        self.square += (1 - MEMORY) * (gradient**2 - self.square)
        usual = np.sqrt(self.square / (1 - MEMORY**count)) + FLAT
        self.value -= pace * self.rate / (1 - MOMENTUM**count) * self.mean / usual


def gradients(
    model: Model, Z: Array, Y: Array, stretch: Array
) -> tuple[Array, Array, Array, Array]:
    """Of the mean log loss, with respect to W, A, log(reaches) and log(sharpness)."""
    V, W = Z @ model.A, model.W @ model.A
    d = squared_distances(V, W) * stretch
    remoteness = model.remoteness(d)
    log_remoteness = np.log(remoteness)
    shares = model.shares_at(log_remoteness)
    deserved = shares * ((Y / (shares @ model.labels + 1e-300)) @ model.labels.T)
    push = model.sharpness / len(Z) * (deserved - shares)  # ∂loss / ∂log(remoteness)
    by_remoteness = push / remoteness
    h = by_remoteness * stretch * (2 / model.reaches)  # 2 ∂loss / ∂|v − w|²
    by_V, by_W = h.sum(axis=1)[:, None] * V - h @ W, h.sum(axis=0)[:, None] * W - h.T @ V
    by_reaches = 2 * model.reaches * by_remoteness.sum(axis=0) - push.sum(axis=0)
    by_sharpness = np.array(np.vdot(push, log_remoteness))
    return by_W @ model.A.T, Z.T @ by_V + model.W.T @ by_W, by_reaches, by_sharpness


def descend(
    start: Model,
    rows: Array,
    masses: Array,
    stretch: Array,
    noise_shape: Array,
    without: Collection[str],
    haste: int,
    rng: RandomState,
) -> Model:
    """Adam steps on jittered rows. `noise_shape` maps white noise to a row's usual offset.

    With `haste`, the steps are that many times fewer and longer.
    """
    n, (n_features, rank) = masses.sum(), start.A.shape
    # In spectra the metric cancels large shared drifts, which uneven gains would bring back.
    cancellation = (start.A**2).sum() / ((rows @ start.A).var(axis=0).sum() + TINY)
    gain_care = min(1, SAFE_CANCELLATION / cancellation) if n_features > rank else 1
    mix_care = min(1, np.sqrt(FEW_DIRECTIONS / rank))
    # The priors allow a prototype to move by about half an offset, a gain, a reach or the
    # sharpness to double, and one direction to mix an eighth of another into itself.
    move = Change(np.zeros((len(start.W), rank)), rate=0.05, prior=3)
    log_gain = Change(np.zeros((n_features, 1)), rate=0.025 * gain_care, prior=1.5)
    mix = Change(np.zeros((rank, rank)), rate=0.015 * mix_care, prior=60)
    log_reach = Change(np.zeros(len(start.W)), rate=0.025, prior=3)
    log_sharpening = Change(np.zeros(()), rate=0.025, prior=1)
    if "metric" in without:
        log_gain.rate = mix.rate = 0
    if "reach" in without:
        log_reach.rate = 0
    jitter = 0 if "jitter" in without else JITTER * min(1, JITTER_LABELS / n) ** (1 / 5)
    low, high = rows.min(axis=0), rows.max(axis=0)

    def current() -> Model:
        return start.sharpened(np.exp(log_sharpening.value).item())._replace(
            W=np.clip(start.W + move.value @ noise_shape, low, high),
            A=np.exp(log_gain.value) * start.A @ (np.eye(rank) + mix.value),
            reaches=np.exp(log_reach.value),
        )

    n_steps = int(np.clip(round(n) / LABELS_PER_STEP, *STEPS)) // haste
    Y, ladder = votes.shares(masses), np.cumsum(masses.sum(axis=1)) / n
    for count in range(1, n_steps + 1):
        # Evenly spaced rungs draw each row in proportion to its mass, with little left to luck.
        batch = np.searchsorted(ladder[:-1], (rng.rand() + np.arange(BATCH_SIZE)) / BATCH_SIZE)
        model = current()
        noisy = rows[batch] + jitter * rng.randn(BATCH_SIZE, rank) @ noise_shape
        by_W, by_A, by_reaches, by_sharpness = gradients(model, noisy, Y[batch], stretch[batch])
        pace = haste * min(1, 2 * (1 - count / n_steps))  # slows to 0 over the second half
        for change, gradient in (
            (move, by_W @ noise_shape.T),  # ignores the clipping, whose kink amplifies rounding
            (log_gain, (by_A * model.A).sum(axis=1, keepdims=True)),
            (mix, (np.exp(log_gain.value) * start.A).T @ by_A),
            (log_reach, by_reaches),
            (log_sharpening, by_sharpness),
        ):
            change.step(gradient, n, count, pace)
    return current()
