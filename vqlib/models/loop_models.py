"""The parameters of the loop and of its two kinds of neighborhood, and the fit that runs it."""

from dataclasses import field
from typing import Any

import numpy as np
from tqdm import tqdm

from vqlib.core import Array, batch, starts, training
from vqlib.core.blocks import take
from vqlib.core.dissimilarities import as_dissimilarity
from vqlib.core.limits import (
    MAX_PROTOTYPES,
    MAX_STEPS,
    MAX_STORED_NUMBERS,
    check_choice,
    check_count,
)
from vqlib.core.loop import Learner
from vqlib.core.neighborhoods import ByRank, Neighborhood, OnMap
from vqlib.core.schedules import (
    Schedule,
    ScheduleLike,
    Schedules,
    as_schedule,
    geometric,
    linear,
    stairs,
)
from vqlib.core.topologies import Topology, grid
from vqlib.models.base import PrototypeModel, estimator
from vqlib.models.validation import read_features

CURVE_POINTS = 21
NOTHING = linear(0, 0)


def sample_of(rows: Array, size: int) -> Array:
    """Up to `size` of the rows: the same ones at every call, whatever the seed."""
    if len(rows) <= size:
        return rows
    return rows[np.random.RandomState(0).randint(len(rows), size=size)]


@estimator
class LoopModel(PrototypeModel):
    """A model that the loop trains.

    Parameters
    ----------
    n_steps : int, default=30_000
        Single samples, drawn with replacement; not epochs.
    learning_rate : (start, end), number or function, default=(0.5, 0.01)
        Between its ends a schedule runs geometrically, or linearly if one is 0. A function gets the
        fraction of training done, from 0 to 1.
    dissimilarity : str or Dissimilarity, default="squared_euclidean"
        A name such as "manhattan", or an object: see `vqlib.dissimilarities`.
    init : "sample", "pca" or array, default="sample"
        Start at random rows, on the data's principal plane, or at the given prototypes, which
        `n_steps=0` keeps as they are.
    backend : {"auto", "numpy"}, default="auto"
        "auto" runs the compiled loop if the dissimilarities are squared Euclidean.
    n_snapshots : int, default=0
        How many evenly spaced states to keep, the last one included. The result stays the same.
    verbose : bool, default=False
        Show a progress bar.

    Attributes
    ----------
    learning_curve_ : ndarray of shape (n_points, 2)
        Steps done, and the mean cost with the schedules at their end, on a fixed sample of up to
        250 rows (2,000 in batch).
    snapshots_ : ndarray of shape (n_snapshots, n_prototypes, n_features)
    snapshot_steps_ : ndarray of shape (n_snapshots,)
    """

    n_steps: int = 30_000
    learning_rate: ScheduleLike = (0.5, 0.01)
    dissimilarity: Any = "squared_euclidean"
    init: Any = "sample"
    backend: str = "auto"
    n_snapshots: int = 0
    verbose: bool = False

    def _layout(self) -> tuple[int, Neighborhood, Schedule]:
        """The number of prototypes, their neighborhood, and the schedule of its width."""
        raise NotImplementedError

    def _read_features(self, X: Any) -> tuple[Array, Array]:
        """X, and a sample of it with the gaps filled, which sets the scale of the defaults."""
        self.dissimilarity_ = as_dissimilarity("dissimilarity", self.dissimilarity)
        X = read_features(self, X, self.dissimilarity_, fitting=True)
        sample = take(X, sample_of(np.arange(len(X)), 2000))
        return X, starts.filled(sample, starts.column_means(X, sample))

    def _start(self, X: Array, sample: Array, rows: Array, rng: np.random.RandomState) -> Array:
        """The first prototypes, one for each of the drawn `rows`."""
        size = len(rows) * X.shape[1] * (1 + check_count("n_snapshots", self.n_snapshots, 0))
        check_count("prototypes x features x snapshots", size, 1, MAX_STORED_NUMBERS)
        topology, means = getattr(self, "topology_", None), sample.mean(axis=0)
        if not isinstance(self.init, str):
            W = self._read_init((len(rows), X.shape[1]))
            if topology or self.n_steps == 0 or len(np.unique(W, axis=0)) == len(W):
                return W  # otherwise some would share a rank, and never part
        elif check_choice("init, unless an array,", self.init, ("sample", "pca")) == "pca":
            positions = topology.positions if topology else rng.rand(len(rows), 2)
            W = starts.on_principal_plane(sample, positions)
        else:
            return starts.at_rows(X, rows, means, rng)
        return W + 0.001 * (starts.at_rows(X, rows, means, rng) - W)

    def _read_init(self, shape: tuple[int, int]) -> Array:
        W, names = (
            np.array(self.init, dtype=float, order="C"),
            getattr(self, "feature_names_in_", None),
        )
        if W.shape != shape or not np.isfinite(W).all():
            raise ValueError(
                f"init must hold finite numbers for {shape[0]} prototypes of {shape[1]} features; "
                f"its shape is {W.shape}."
            )
        if names is not None and list(getattr(self.init, "columns", names)) != list(names):
            raise ValueError("init must have the columns of X, in the same order.")
        if (outside := self.dissimilarity_.outside(W)) is not None and outside.any():
            raise ValueError(f"init must hold {self.dissimilarity_.domain}.")
        return W

    def _rate(self, high: float = 1) -> Schedule:
        return as_schedule("learning_rate", self.learning_rate, geometric, high)

    def _train(
        self, learner: Learner, X: Array, C: Any, rows: Array, schedules: Schedules, rng: Any
    ) -> None:
        """Run the loop on `rows`, or the batch solver, and take notes along the way."""
        solver = check_choice("solver", getattr(self, "solver", "online"), ("online", "batch"))
        backend = check_choice("backend", self.backend, ("auto", "numpy"))
        total = check_count("n_steps", self.n_steps, 0, MAX_STEPS)
        in_batch, compile = solver == "batch" and total > 0, backend == "auto"
        if in_batch:
            total = check_count("max_iter", self.max_iter, 0, 10**6)
        curve_steps = set(np.linspace(0, total, CURVE_POINTS, dtype=np.int64).tolist())
        snapshot_steps = np.linspace(total, 0, self.n_snapshots, dtype=np.int64)[::-1].copy()
        if not in_batch:
            stops = sorted(curve_steps | set(snapshot_steps.tolist()))
            progress = training.train(
                learner, X, C, schedules, stops, n_steps=total, rows=rows, rng=rng, compile=compile
            )
        elif all(mover.dissimilarity.is_euclidean for mover in learner.movers):
            progress = batch.train(learner, X, C, schedules, total)
        else:
            raise ValueError(
                "solver='batch' takes means, so it needs the squared Euclidean distance."
            )

        # Online, the curve must cost little beside the steps; a pass in batch dwarfs it anyway.
        n_rows = 2000 if in_batch else np.clip(2**14 // len(learner.data.W), 50, 250)
        probe = sample_of(rows, n_rows)
        V, (_, width, gamma) = take(X, probe), map(float, schedules.at(1))
        curve, snapshots = [], np.empty((len(snapshot_steps), *learner.data.W.shape))
        with tqdm(total=total, disable=not self.verbose) as bar:
            for done in progress:
                snapshots[snapshot_steps == done] = learner.data.W
                if done in curve_steps:
                    cost = training.weigh_rows(learner, V, C[probe], width, gamma).cost
                    curve.append((done, cost.sum() / len(V)))
                bar.update(done - bar.n)
        self.learning_curve_, self.prototypes_ = np.array(curve, dtype=float), learner.data.W
        self.snapshots_, self.snapshot_steps_ = snapshots, snapshot_steps
        if hasattr(self, "max_iter"):
            self.n_iter_ = total


@estimator
class BatchOption(LoopModel):
    """A model that can also be trained in passes over all rows.

    Parameters
    ----------
    solver : {"online", "batch"}, default="online"
        "batch" moves every prototype to a weighted mean of all rows, `max_iter` times, on several
        threads. It has no `learning_rate`, and counts passes in place of `n_steps`.
    max_iter : int, default=30

    Attributes
    ----------
    n_iter_ : int
        The steps or passes done.
    """

    solver: str = "online"
    max_iter: int = 30


def gas_layout(n_prototypes: int, lam: ScheduleLike | None) -> tuple[int, Neighborhood, Schedule]:
    n = check_count("n_prototypes", n_prototypes, 1, MAX_PROTOTYPES)
    return n, ByRank(), as_schedule("lam", (n / 4, 0.05) if lam is None else lam, geometric)


@estimator
class GasModel(LoopModel):
    """A model whose neighborhood is by rank.

    Parameters
    ----------
    n_prototypes : int, default=64
    lam : (start, end), number or function, optional
        The prototype at rank k has the weight exp(−k/lam). By default from n_prototypes/4 to 0.05.
    """

    n_prototypes: int = field(default=64, kw_only=False)
    lam: ScheduleLike | None = None

    def _layout(self) -> tuple[int, Neighborhood, Schedule]:
        return gas_layout(self.n_prototypes, self.lam)


@estimator
class MapModel(LoopModel):
    """A model whose neighborhood is on a topology.

    Parameters
    ----------
    topology : Topology, optional
        From `vqlib.grid`, `vqlib.tree` or `vqlib.tree_from_children`. By default `grid(8, 8)`.
    radius : (start, end), number or function, optional
        The Gaussian's σ, or how far the bubble reaches, in distances on the topology. By default σ
        goes from a third of the longest distance to 0.16, and a bubble from half of it to 0.

    Attributes
    ----------
    topology_ : Topology
    """

    topology: Topology | None = field(default=None, kw_only=False)
    radius: ScheduleLike | None = None

    def _distances(self, usual: Topology) -> Array:
        if not isinstance(self.topology, Topology | None):
            raise ValueError(
                f"topology must come from vqlib.grid or vqlib.tree, not be {self.topology!r}."
            )
        self.topology_ = self.topology or usual
        return self.topology_.distances

    def _layout(
        self, *, bubble: bool = False, heskes: bool = True
    ) -> tuple[int, Neighborhood, Schedule]:
        distances = self._distances(grid(8, 8))
        usual = (distances.max() / 2, 0) if bubble else (distances.max() / 3, 0.16)
        radius = as_schedule("radius", usual if self.radius is None else self.radius, geometric)
        # Heskes's winner needs the whole kernel, which is too costly to rebuild at every step.
        return (
            len(distances),
            OnMap(distances, bubble, heskes),
            stairs(radius) if heskes else radius,
        )
