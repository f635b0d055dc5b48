"""A fit, stage by stage.

1. `warp`       puts the features on one scale.
2. `gaussians`  gives a metric, and a smooth guess at each unlabeled row's class.
3. `graph`      gives another guess, which takes over as far as held-out labels prefer it.
4. `placement`  puts prototypes among the labeled and the guessed rows.
5. `descent`    refines them and the metric.
6. `calibrate`, here, sets the sharpness by held-out labels.

The constants of all stages were chosen on the development tables that docs/classifier.md names.
"""

from collections.abc import Collection
from typing import NamedTuple

import numpy as np
from numpy.random import RandomState

from vqlib.classifier import graph
from vqlib.classifier.descent import descend
from vqlib.classifier.gaussians import (
    Basis,
    Gaussians,
    choose_basis,
    fit_gaussians,
    maximize_expectation,
    worth_of_a_guess,
)
from vqlib.classifier.geometry import TINY
from vqlib.classifier.model import Model
from vqlib.classifier.placement import place
from vqlib.classifier.specimens import Sample
from vqlib.classifier.warp import Warp, fill_at_random, fit_warp
from vqlib.core import Array


class Setting(NamedTuple):
    linear_range: float  # of the warp, in typical deviations
    shrinkage: float  # how many rows the belief in uncorrelated features is worth


# The first suits most tables. The last suits spectra, whose signal is a small difference between
# features that move together; a warp would bend it, and shrinkage would drown it.
SETTINGS = (Setting(1, 20), Setting(30, 0.7), Setting(30, 0.007))
NO_WARP = 1e4  # a linear range that holds all the data
EVIDENCE = 2.0  # by which another setting's held-out log loss must beat the first's: odds of 7 to 1
MAX_GUESSES = 1500  # unlabeled rows that get a guess: about 25 for each prototype
MAX_GRAPH_LABELS = 500  # with more, the labels show the classes' shapes themselves
LEAST_CERTAINTY = 1e-3  # keeps a prototype among doubtful rows from having no weight at all
ONE_FOLD_LABELS = 5000  # from here on, one fold holds out enough
HASTE = 2  # a fold's descent takes this many times fewer steps
SHARPENINGS = 2 ** np.linspace(-4, 2, 25)
FIRMNESS = 3  # held-out labels must gain 1.4 in log loss to double or halve the sharpness
# The same held-out labels choose the setting, the trust and the sharpness, so they flatter the
# result. With this many labels the sharpness is halved; with many more, it is left alone.
DOUBT = 5
LEAST_PROBABILITY = 1e-4  # bounds what one wrong label can cost

#: What `train` can do without, so that chapter 12 can measure what each is worth.
INGREDIENTS = (
    "warp",
    "settings",
    "metric",
    "guesses",
    "certainty",
    "balance",
    "graph",
    "same_range",
    "leave_one_out",
    "descent",
    "jitter",
    "reach",
    "calibration",
)


class Task(NamedTuple):
    """What the stages work on."""

    Z: Array  # the labeled rows, warped
    Y: Array  # what each counts for in each class
    U: Array  # the unlabeled rows that get a guess
    specimens: Array  # of Z's rows
    influence: Array | None  # on the graph, of each row of Z on each row of Z and then of U
    shrinkage: float

    def keeping(self, kept: Array) -> "Task":
        """With only some of the labeled rows."""
        influence = None if self.influence is None else self.influence[:, kept]
        return Task(
            self.Z[kept], self.Y[kept], self.U, self.specimens[kept], influence, self.shrinkage
        )


class Start(NamedTuple):
    """A task, and what stage 2 makes of it."""

    task: Task
    basis: Basis
    gaussians: Gaussians


class Fold(NamedTuple):
    start: Start  # from the other labels
    held: Array  # which labeled rows it leaves out


class Plan(NamedTuple):
    """What is the same for the folds and for the final fit."""

    size: int
    without: Collection[str]
    seed: int
    trust: float = 0.0  # the graph's share in a guess
    graph_worth: float = 0.0  # what the graph adds to the worth of a guess, in labels


def begin(task: Task, plan: Plan) -> Start:
    """Stage 2."""
    basis, balance = choose_basis(task.Z, task.Y, task.U), "balance" not in plan.without
    gaussians = maximize_expectation(task.Z, task.Y, task.U, basis, task.shrinkage, balance)
    return Start(task, basis, gaussians)


def weigh_graph(task: Task, folds: list[Fold], plan: Plan) -> Plan:
    """Stage 3: let the graph and the Gaussians compete for the held-out labels."""
    if task.influence is None or not folds:
        return plan
    by_graph, by_gaussians, truth = [], [], []
    for start, held in folds:
        by_graph.append(graph.spread(task.influence[np.ix_(held, ~held)], start.task.Y))
        by_gaussians.append(start.gaussians.guess(task.Z[held], start.task.Y.sum()))
        truth.append(task.Y[held])
    guesses = graph.spread(task.influence[len(task.Z) :], task.Y)
    trust, worth = graph.verdict(
        np.vstack(by_graph), np.vstack(by_gaussians), np.vstack(truth), guesses
    )
    return plan._replace(trust=trust, graph_worth=worth)


def certainty(guesses: Array) -> Array:
    """For each guess, from near 0 if all classes are as likely to 1 if one is certain.

    Where the classes are no Gaussians, guesses of even odds would only blur what the labels show.
    """
    even = 1 / guesses.shape[1]
    return np.maximum((guesses.max(axis=1) - even) / (1 - even + TINY), LEAST_CERTAINTY)


def fit(start: Start, plan: Plan, haste: int | None) -> Model:
    """Stages 4 and 5, on the labels and the guesses. With no `haste`, there is no descent."""
    task, rng = start.task, RandomState(plan.seed)
    guesses = start.gaussians.guess(task.U, task.Y.sum())
    if task.influence is not None:
        by_graph = graph.spread(task.influence[-len(task.U) :], task.Y)
        guesses = (1 - plan.trust) * guesses + plan.trust * by_graph
    worth = np.full((len(guesses), 1), max(worth_of_a_guess(task.Y, task.U), plan.graph_worth))
    if "certainty" not in plan.without:
        worth *= certainty(guesses)[:, None]
    rows = np.vstack([task.Z, task.U])
    specimens = np.r_[task.specimens, task.specimens.max() + 1 + np.arange(len(task.U))]

    # A guessed row places prototypes of its likeliest class only. All else sees its doubt.
    likeliest = np.eye(guesses.shape[1])[guesses.round(9).argmax(axis=1)]
    masses = np.vstack([task.Y, worth * likeliest])
    gaussians = fit_gaussians(rows, masses, start.basis, task.shrinkage)
    if "metric" in plan.without:
        gaussians = gaussians._replace(A=np.eye(rows.shape[1]), inverse=np.eye(rows.shape[1]))
    model, stretch, offset = place(rows, masses, specimens, gaussians, plan.size, rng)
    soft = np.vstack([task.Y, worth * guesses])
    to_soft = soft.sum(axis=0) / np.maximum(masses.sum(axis=0), TINY)
    model = model._replace(weights=model.weights * (model.labels @ to_soft))
    if haste is None or "descent" in plan.without:
        return model
    if "leave_one_out" in plan.without:
        stretch = np.ones_like(stretch)
    return descend(model, rows, soft, stretch, offset, plan.without, haste, rng)


def calibrate(task: Task, folds: list[Fold], plan: Plan, haste: int | None) -> tuple[float, float]:
    """Stage 6: the least held-out log loss, and the factor on the sharpness that gives it."""
    losses = FIRMNESS * np.log(SHARPENINGS) ** 2
    for start, held in folds:
        model = fit(start, plan, haste)
        log_remoteness, Y = np.log(model.remoteness(model.distances(task.Z[held]))), task.Y[held]
        for i, factor in enumerate(SHARPENINGS):
            probabilities = model.sharpened(factor).shares_at(log_remoteness) @ model.labels
            losses[i] -= np.vdot(Y, np.log(probabilities + LEAST_PROBABILITY))
    return round(losses.min(), 6), SHARPENINGS[losses.argmin()]


def train(X: Array, is_category: Array, sample: Sample, plan: Plan) -> tuple[Warp, Model, float]:
    """The warp, the model, and the trust in the graph. X holds the sample's rows, in its order."""
    n = len(sample.Y)
    _, firsts = np.unique(sample.specimens, return_index=True)  # one row of each specimen
    guessed = firsts[firsts >= n][: 0 if "guesses" in plan.without else MAX_GUESSES]
    ranges = [NO_WARP if "warp" in plan.without else s.linear_range for s in SETTINGS]
    warps = {width: fit_warp(X, is_category, width) for width in set(ranges)}
    varies = warps[ranges[0]].varies
    used = varies if varies.any() else ~varies  # the arithmetic needs a column, if only of zeros
    warped = {
        width: fill_at_random(warp.with_gaps(X[np.r_[:n, guessed]]), warp)[:, used]
        for width, warp in warps.items()
    }

    influence = None
    if (
        len(guessed)
        and sample.specimens[:n].max() < MAX_GRAPH_LABELS
        and "graph" not in plan.without
    ):
        # The graph needs true shapes, so it gets the warp that bends least.
        points = warped[max(ranges)]
        points = points if "same_range" in plan.without else graph.same_range(points)
        influence = graph.influences(points, sample.specimens[:n])
    numbers = np.unique(sample.folds[sample.folds >= 0])[: 1 if n >= ONE_FOLD_LABELS else None]
    held_out = [sample.folds == number for number in numbers]
    trials = []
    for width, setting in zip(ranges, SETTINGS, strict=True):
        Z, U = np.vsplit(warped[width], [n])
        task = Task(Z, sample.Y, U, sample.specimens[:n], influence, setting.shrinkage)
        folds = [Fold(begin(task.keeping(~held), plan), held) for held in held_out]
        trials.append((task, folds))
    # The graph has to beat the Gaussians of every setting.
    plan = min((weigh_graph(*trial, plan) for trial in trials), key=lambda plan: plan.trust)

    def best_of(settings: Collection[int], haste: int | None) -> tuple[int, float]:
        results = {i: calibrate(*trials[i], plan, haste) for i in settings}
        best = min(results, key=lambda i: results[i][0] + (EVIDENCE if i > 0 else 0))
        return best, results[best][1]

    # Without descent a fit is cheap: that finds the one rival worth a full trial.
    rival, _ = best_of([0] if "settings" in plan.without else range(len(SETTINGS)), haste=None)
    best, factor = best_of({0, rival}, HASTE)
    task, _ = trials[best]
    model = fit(begin(task, plan), plan, haste=1)
    if not held_out:  # with one label for each class, nothing justifies confidence
        model = model._replace(sharpness=1.0)
    elif "calibration" not in plan.without:
        model = model.sharpened(factor * task.Y.sum() / (task.Y.sum() + DOUBT))

    W, A = np.zeros((len(model.W), len(used))), np.zeros((len(used), model.A.shape[1]))
    W[:, used], A[varies] = model.W, model.A[varies[used]]
    return warps[ranges[best]], model._replace(W=W, A=A), plan.trust
