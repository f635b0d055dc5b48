"""Pictures of a model while it learns."""

from collections.abc import Iterable
from typing import Any

import matplotlib.pyplot as plt
from matplotlib.animation import FuncAnimation
from matplotlib.axes import Axes
from matplotlib.figure import Figure

from vqlib.plot.maps import prototypes, require, trained_part


def learning_curve(model: Any, *, ax: Axes | None = None, **style: Any) -> Axes:
    """Draw a model's cost against the steps done, from its `learning_curve_`.

    Parameters
    ----------
    model : fitted estimator or pipeline
    ax : Axes, optional
    **style
        Passed on to `Axes.plot`: `label` or `color`, for example.

    Examples
    --------
    >>> X = vqlib.datasets.shape("triangle", random_state=0)
    >>> vqlib.plot.learning_curve(vqlib.NeuralGas(16, random_state=0).fit(X)).get_xlabel()
    'training steps'
    """
    model = trained_part(model)
    curve = require(model, "learning_curve_", "learning curve")
    ax = ax or plt.gca()
    ax.plot(*curve.T, **{"marker": ".", **style})
    unit = "passes" if getattr(model, "solver", None) == "batch" else "steps"
    ax.set(xlabel=f"training {unit}", ylabel="mean cost of a sample")
    return ax


def animate(
    model: Any, X: Any, y: Any = None, *, snapshots: Iterable[int] | None = None, fps: float = 10
) -> FuncAnimation:
    """Play a model's snapshots over the data, and rest on the last for two seconds.

    Parameters
    ----------
    model : estimator fitted with `n_snapshots` of 2 or more, or a pipeline that ends in one
    X : array or DataFrame
    y : labels, optional
    snapshots : sequence of int, optional
        Which ones to play. By default all.
    fps : float, default=10
        Snapshots per second.

    Returns
    -------
    FuncAnimation
        Write it with `.save("name.gif", writer="pillow")`, or play it in a notebook with
        `IPython.display.HTML(animation.to_jshtml())`.

    Examples
    --------
    >>> X = vqlib.datasets.shape("triangle", 200, random_state=0)
    >>> model = vqlib.TTOSOM(n_snapshots=3, random_state=0).fit(X)
    >>> vqlib.plot.animate(model, X, fps=1).save("tree.gif", writer="pillow")
    """
    steps = getattr(trained_part(model), "snapshot_steps_", [])
    frames = list(range(len(steps)) if snapshots is None else snapshots)
    if min(len(steps), len(frames)) < 2:
        raise ValueError("An animation needs 2 or more snapshots: fit the model with n_snapshots.")
    if not 0 < fps <= 50:
        raise ValueError(f"fps must be above 0 and at most 50, not {fps!r}.")
    figure = Figure(figsize=(5.2, 4.8), layout="constrained")
    ax = prototypes(model, X, y, snapshot=0, ax=figure.subplots())
    view = {"xlim": ax.get_xlim(), "ylim": ax.get_ylim()}
    ax.set_title("step")
    figure.draw_without_rendering()
    figure.set_layout_engine("none")  # one layout for all frames, so that nothing jitters

    def draw(snapshot: int) -> list[Any]:
        for marks in list(ax.collections):
            marks.remove()
        prototypes(model, X, y, snapshot=snapshot, ax=ax)
        ax.set(title=f"step {steps[snapshot]:,} of {steps[-1]:,}", **view)
        return []

    return FuncAnimation(figure, draw, frames + frames[-1:] * round(2 * fps), interval=1000 / fps)
