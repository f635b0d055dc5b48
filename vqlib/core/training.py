"""The online driver: it draws samples and evaluates the schedules, and a loop does the rest."""

from collections.abc import Iterable, Iterator
from typing import Any, Protocol

import numpy as np

from vqlib.core import Array, blocks, compiled, loop
from vqlib.core.loop import Learner
from vqlib.core.rules import Pulls
from vqlib.core.schedules import Schedules
from vqlib.core.search import compare
from vqlib.core.steps import Mover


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
    W = learner.data.W
    all_pairs = getattr(learner.neighborhood, "heskes", True)  # as ranks are, too
    work = W.size + all_pairs * len(W) ** 2
    # A block must fit in memory, and end soon enough for Ctrl-C.
    width = 8 + sum(mover.W.shape[1] for mover in learner.movers)
    block = max(1, min(blocks.BLOCK_SIZE // width, 10**9 // work))
    for stop in stops:
        while size := min(block, stop - learner.steps_done):
            drawn = rows[rng.randint(len(rows), size=size, dtype=np.int64)]
            done = (learner.steps_done + np.arange(size)) / n_steps
            with np.errstate(all="ignore"):  # reported below, in words
                run(learner, blocks.take(X, drawn), C[drawn], *schedules.at(done))
            for mover in learner.movers:
                _check_finite(mover, learner.steps_done)
        yield stop


def _check_finite(mover: Mover, steps_done: int) -> None:
    if not np.abs(mover.W).max() < 1e75:
        advice = "Lower learning_rate."
        if mover.step == "paper":
            advice = "Lower learning_rate, scale the features, or use step='scaled'."
        elif not mover.dissimilarity.is_euclidean:
            advice = f"Check that {type(mover.dissimilarity).__name__}.gradient is always finite."
        raise ValueError(f"Training diverged within {steps_done:,} steps. {advice}")
