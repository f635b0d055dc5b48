"""The loop's slower paths beside its fastest: other dissimilarities, large gases, Heskes's maps."""

import time
from typing import Any

from common import curved_sheet, header, row
from sklearn.base import clone
from threadpoolctl import threadpool_limits

import vqlib
from vqlib.core.dissimilarities import BY_NAME
from vqlib.core.training import CURVE_POINTS

X, y = curved_sheet(5000, 30)
X += 2  # the divergences need positive numbers
STEPS, NUMPY_STEPS, LARGE_STEPS = 30_000, 2000, 10_000
FEWEST_STEPS = CURVE_POINTS - 1  # with these a fit does all its other work, the whole curve too
MAX_FITS, ENOUGH_SECONDS = 7, 0.7


@threadpool_limits.wrap(limits=1)
def seconds(model: Any, n_steps: int) -> float:
    """The least CPU time of a warm fit."""
    model = clone(model).set_params(random_state=0)
    model.set_params(n_steps=1).fit(X, y)  # compile
    times: list[float] = []
    while sum(times) < ENOUGH_SECONDS and len(times) < MAX_FITS:
        start = time.process_time()
        model.set_params(n_steps=n_steps).fit(X, y)
        times.append(time.process_time() - start)
    return min(times)


def fit_and_step(model: Any, n_steps: int) -> tuple[float, float]:
    """The seconds of a whole fit, and the microseconds that each step adds."""
    whole = seconds(model, n_steps)
    return whole, 1e6 * (whole - seconds(model, FEWEST_STEPS)) / (n_steps - FEWEST_STEPS)


def report_dissimilarities() -> None:
    header(
        "dissimilarity", "fit, s", "over the first row", "step, µs", "over the first row",
        "NumPy's step, µs", "over the compiled step",
    )  # fmt: skip
    for name in BY_NAME:
        gas = vqlib.NeuralGas(64, dissimilarity=name)
        fit, step = fit_and_step(gas, STEPS)
        if name == "squared_euclidean":  # the first
            usual_fit, usual_step = fit, step
        _, in_numpy = fit_and_step(gas.set_params(backend="numpy"), NUMPY_STEPS)
        row(
            f"`{name}`", f"{fit:.3f}", f"{fit / usual_fit:.1f}", f"{step:.1f}",
            f"{step / usual_step:.1f}", f"{in_numpy:.0f}", f"{in_numpy / step:.1f}",
        )  # fmt: skip


def report_large() -> None:
    grid = vqlib.grid(32, 32)
    pairs = [
        ("neural gas, 4,096 prototypes", vqlib.NeuralGas(4096), "512", vqlib.NeuralGas(512)),
        ("FSNG, 4,096 prototypes", vqlib.FSNG(4096), "512", vqlib.FSNG(512)),
        ("FSSOM, 1,024 nodes", vqlib.FSSOM(grid), "Kohonen's SOM", vqlib.SOM(grid)),
    ]
    header("model", "fit, s", "beside", "fit, s", "ratio")
    for title, model, other_title, other in pairs:
        slow, fast = seconds(model, LARGE_STEPS), seconds(other, LARGE_STEPS)
        row(title, f"{slow:.2f}", other_title, f"{fast:.3f}", f"{slow / fast:.1f}")
