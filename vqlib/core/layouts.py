"""Where to draw the nodes of a graph that came without positions."""

import numpy as np
from scipy.spatial.distance import cdist

from vqlib.core import Array

MAX_ROUNDS = 300  # by then the picture no longer changes to the eye
MAX_PAIRS = 10**8  # over all rounds: a second or two. A huge graph stays near its rough layout
JITTER = 0.05  # of an edge: enough to part nodes that the rough layout cannot tell apart


def lay_out_graph(distances: Array) -> Array:
    """Points in the plane that lie about as far apart as the nodes do, near ones most exactly."""
    n = len(distances)
    places = _rough_layout(distances) + np.random.RandomState(0).uniform(-JITTER, JITTER, (n, 2))
    n_rounds = min(MAX_ROUNDS, MAX_PAIRS // n**2)
    if n == 1 or n_rounds == 0:
        return places
    weights = 1 / np.where(distances > 0, distances, np.inf) ** 2
    for _ in range(n_rounds):
        # Each other node proposes the point at the right distance from itself, in the present
        # direction. A node goes to the weighted mean of these proposals.
        apart = cdist(places, places)
        push = weights * distances / np.where(apart > 0, apart, np.inf)
        proposed = (weights - push) @ places + push.sum(axis=1, keepdims=True) * places
        places = proposed / weights.sum(axis=1, keepdims=True)
    return places


def _rough_layout(distances: Array) -> Array:
    """Project on the line between two far nodes, and what is left on that between two others.

    Eigenvectors would do too, but on a symmetric graph they differ between processors.
    """
    places = np.zeros((len(distances), 2))

    def squares_left(node: int) -> Array:
        return distances[node] ** 2 - ((places - places[node]) ** 2).sum(axis=1)

    for axis in range(2):
        from_one = squares_left(int(squares_left(0).argmax()))
        from_other = squares_left(int(from_one.argmax()))
        places[:, axis] = (from_one - from_other) / (2 * np.sqrt(max(from_one.max(), 1)))
    return places
