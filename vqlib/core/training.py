"""The online driver: it draws samples and evaluates the schedules, and a loop does the rest."""

from collections.abc import Iterable, Iterator
from typing import Any, Protocol

import numpy as np

from vqlib.core import Array, compiled, loop
from vqlib.core.blocks import blocks, take
from vqlib.core.loop import Learner
from vqlib.core.rules import Pulls
from vqlib.core.schedules import Schedules
from vqlib.core.search import compare


class LabelVectors(Protocol):
    """Anything that gives the label vectors of some rows, as an array does."""

    def __getitem__(self, rows: Any, /) -> Array: ...


def weigh_rows(learner: Learner, V: Array, C: Array, width: float, gamma: float) -> Pulls:
    """What the loop computes for one sample, for many at once."""
    d = compare(learner.data.dissimilarity, V, learner.data.W)
    delta = np.zeros(d.shape)
    if labels := learner.labels:
        known = ~np.isnan(C[:, 0])
        delta[known] = compare(labels.dissimilarity, C[known], labels.W)
    return learner.weigh(d, delta, width, gamma)


def train(
    learner: Learner,
    X: Array,
    C: LabelVectors,
    schedules: Schedules,
    stops: Iterable[int],
    *,
    n_steps: int,
    rows: Array,
    rng: np.random.RandomState,
    compile: bool,
) -> Iterator[int]:
    """Train on random ones of `rows`, pausing after each number of steps in `stops`."""
    can_compile = all(mover.dissimilarity.is_euclidean for mover in learner.movers)
    run = compiled.run if compile and can_compile else loop.run
    # Counting the prototypes keeps a block of a large map short, for Ctrl-C.
    width = 8 + sum(mover.W.shape[1] for mover in learner.movers) + len(learner.data.W) // 8
    for stop in stops:
        while learner.steps_done < stop:
            size = blocks(min(stop - learner.steps_done, 2**16), width)[0].stop
            drawn = rows[rng.randint(len(rows), size=size, dtype=np.int64)]
            done = (learner.steps_done + np.arange(size)) / n_steps
            with np.errstate(over="ignore", invalid="ignore"):  # reported below, in words
                run(learner, take(X, drawn), C[drawn], *schedules.at(done))
            if not all(np.abs(mover.W).max() < 1e75 for mover in learner.movers):
                raise ValueError(
                    f"Training diverged within {learner.steps_done:,} steps. Lower learning_rate"
                    + (
                        ", scale the features or use step='scaled'."
                        if learner.data.step == "paper"
                        else "."
                    )
                )
        yield stop
