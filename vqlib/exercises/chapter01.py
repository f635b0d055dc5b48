"""Checks for the chapter on vector quantization."""

from collections.abc import Callable

import numpy as np
from sklearn.datasets import make_moons

import vqlib
from vqlib.core import Array


def exercise_1(place: Callable[[Array], Array]) -> str | None:
    """Where one prototype has the least quantization error."""
    X = np.random.RandomState(0).exponential(size=(50, 3))  # skewed: the median will not do
    w = np.asarray(place(X), dtype=float)
    if w.shape != (3,):
        return f"For 50 samples of 3 features, return one point of shape (3,), not {w.shape}."
    if not np.allclose((X - w).sum(axis=0), 0):
        return "The error still has a slope there. Differentiate Σ‖v − w‖² by w, and set it to 0."
    return None


def exercise_2(weights: Callable[[Array, float], Array]) -> str | None:
    """The neighborhood of a chain."""
    d = np.random.RandomState(0).rand(7)
    for radius in (0.6, 2.0):
        h = np.asarray(weights(d, radius), dtype=float)
        if h.shape != d.shape or h.argmax() != d.argmin():
            return "Return one weight for each prototype, the largest for the one of least d."
        right = vqlib.equations.map_neighborhood(vqlib.grid(1, 7).distances[d.argmin()], radius)
        if not np.allclose(h, right):
            return "The gap between nodes i and j of a chain is |i − j|. Square it, and the radius."
    return None


def exercise_3(outcome: str) -> str | None:
    """What a neighborhood that never shrinks does to the prototypes."""
    X = make_moons(600, noise=0.07, random_state=0)[0]
    usual, wide = (
        vqlib.NeuralGas(16, lam=lam, random_state=0).fit(X).prototypes_.std(axis=0).sum()
        for lam in (None, 100)
    )
    right = "huddle" if wide < usual / 2 else "scatter" if wide > 2 * usual else "same"
    if outcome != right:
        return 'Say "huddle", "same" or "scatter". At λ = 100, compare h at ranks 0 and 15.'
    return None
