"""A neighborhood turns dissimilarities (last axis: prototypes) into weights h."""

from dataclasses import dataclass

import numpy as np

from vqlib.core import Array, compiled, equations

NARROWEST = 1e-9  # stands in for a width of 0, at which only the winner has weight


class ByRank:
    """Neural gas: the nearest prototype has weight 1, the next one less, and so on."""

    def __call__(self, D: Array, lam: float) -> Array:
        # Both are eq. (3), without its table of all pairs.
        k = np.searchsorted(np.sort(D), D) if D.ndim == 1 else compiled.ranks(D)
        return equations.rank_neighborhood(np.arange(D.shape[-1]), max(lam, NARROWEST))[k]


@dataclass(eq=False)
class OnMap:
    """A self-organizing map: weights fall with the distance, on the map, from the winner."""

    distances: Array
    bubble: bool = False
    heskes: bool = False

    def __post_init__(self) -> None:
        self._kept = (np.nan, np.empty(0))

    def __call__(self, D: Array, radius: float) -> Array:
        if not self.heskes:
            return self.around(self.distances[D.argmin(axis=-1)], radius)  # Kohonen's winner: (5)
        kernel = self.kernel(radius)
        return kernel[equations.heskes_winner(D, kernel)]

    def around(self, distances: Array, radius: float) -> Array:
        """The weights of nodes at these distances from the winner."""
        if self.bubble:
            return (distances <= radius).astype(float)
        return equations.map_neighborhood(distances, max(radius, NARROWEST))

    def kernel(self, radius: float) -> Array:
        """Row r is the neighborhood of node r, summing to 1 so that the rim wins no more often."""
        last_radius, kernel = self._kept
        if radius != last_radius:
            kernel = self.around(self.distances, radius)
            kernel /= kernel.sum(axis=1, keepdims=True)
            self._kept = (radius, kernel)
        return kernel


Neighborhood = ByRank | OnMap
