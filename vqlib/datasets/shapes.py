"""Points spread evenly over a shape in the plane, for maps to learn."""

from typing import Any

import numpy as np
from sklearn.utils import check_random_state

from vqlib.core import Array
from vqlib.core.limits import check_choice, check_count

#: The names that `shape` takes.
SHAPES = ("triangle", "rectangle", "stick figure")
CORNERS = {  # counterclockwise
    "triangle": np.array([[0, 0], [1, 0], [0.5, np.sqrt(3) / 2]]),
    "rectangle": np.array([[0, 0], [1, 0], [1, 0.7], [0, 0.7]]),
}
CHEST, HIP = (0.5, 0.66), (0.5, 0.42)
TIPS = np.array([(0.5, 0.94), (0.08, 0.76), (0.92, 0.76), (0.24, 0.06), (0.76, 0.06)])
BONES = np.array([(CHEST, HIP), *zip([CHEST] * 3 + [HIP] * 2, map(tuple, TIPS), strict=True)])
FLESH = 0.055  # how far the stick figure reaches from its bones


def distance_to_segments(points: Array, segments: Array) -> Array:
    """From each point to the nearest of the segments, which have the shape (n, 2 ends, 2)."""
    offsets, along = points[:, None] - segments[:, 0], segments[:, 1] - segments[:, 0]
    share = (offsets * along).sum(axis=-1) / np.maximum((along**2).sum(axis=-1), 1e-300)
    return np.linalg.norm(offsets - share.clip(0, 1)[..., None] * along, axis=-1).min(axis=1)


def is_inside(name: str, points: Array) -> Array:
    if name == "stick figure":
        return distance_to_segments(points, BONES) <= FLESH
    sides = np.roll(CORNERS[name], -1, axis=0) - CORNERS[name]
    offsets = points[:, None] - CORNERS[name]
    return (sides[:, 0] * offsets[..., 1] >= sides[:, 1] * offsets[..., 0]).all(axis=1)


def shape(name: str, n_samples: int = 3000, *, random_state: Any = None) -> Array:
    """Points drawn uniformly from a shape within the unit square.

    Parameters
    ----------
    name : {"triangle", "rectangle", "stick figure"}
        The triangle has sides of length 1, and the rectangle is 1 by 0.7. The stick figure is all
        that lies within 0.055 of a skeleton: a trunk, a head, two arms and two legs.
    n_samples : int, default=3000
    random_state : int, RandomState or None

    Returns
    -------
    ndarray of shape (n_samples, 2)

    Examples
    --------
    >>> vqlib.datasets.shape("triangle", random_state=0).mean(axis=0).round(1)
    array([0.5, 0.3])
    """
    check_choice("name", name, SHAPES)
    n_samples, rng = check_count("n_samples", n_samples, 1, 10**8), check_random_state(random_state)
    kept: list[Array] = []
    while sum(map(len, kept)) < n_samples:
        points = rng.rand(min(2 * n_samples, 100_000), 2)
        kept.append(points[is_inside(name, points)])
    return np.concatenate(kept)[:n_samples]
