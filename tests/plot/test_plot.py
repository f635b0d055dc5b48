"""Pictures show what the model holds, and users' names stay text."""

import io

import matplotlib.pyplot as plt
import numpy as np
import pandas as pd
import pytest
from matplotlib.collections import LineCollection
from matplotlib.colors import to_rgba
from PIL import Image
from sklearn.exceptions import NotFittedError
from sklearn.neighbors import KNeighborsClassifier
from sklearn.pipeline import make_pipeline

import vqlib
from vqlib import plot
from vqlib.plot.marks import GRAY, palette

X = vqlib.datasets.shape("rectangle", 200, random_state=0)
y = np.where(X[:, 0] < 0.5, "left", "right")
QUICK = {"n_steps": 2000, "random_state": 0}


def edges_of(ax):
    [edges] = [marks for marks in ax.collections if isinstance(marks, LineCollection)]
    return edges


def legend_of(ax):
    return [text.get_text() for text in ax.get_legend().get_texts()]


def test_edges_join_the_prototypes_and_take_the_color_of_their_branch():
    model = vqlib.TTOSOM(vqlib.tree_from_children([2, 1, 0, 2, 0, 0]), **QUICK).fit(X)
    ax = plt.subplots(1, 2)[1][0]
    assert plot.prototypes(model, X, ax=ax) is ax
    assert np.array_equal(edges_of(ax).get_segments(), model.prototypes_[model.topology_.edges])
    assert np.array_equal(edges_of(ax).get_colors(), palette(2)[[0, 0, 1, 1, 1]])


def test_rows_have_the_color_of_their_class_or_are_gray():
    model = vqlib.FSNG(4, **QUICK).fit(X, y)
    only_right = np.where(y == "right", y, None)
    gray, colored = plot.prototypes(model, X, only_right).collections[:2]
    assert np.array_equal(gray.get_offsets(), X[y == "left"])
    assert tuple(gray.get_facecolors()[0]) == to_rgba(GRAY)
    assert np.array_equal(colored.get_offsets(), X[y == "right"])
    assert (colored.get_facecolors() == palette(2)[1]).all()


def test_a_pie_has_the_areas_of_the_fuzzy_label():
    gas = vqlib.NeuralGas(2, init=[[0, 0], [9, 9]], n_steps=0)
    model = vqlib.ClusterThenLabel(gas).fit([[0, 0]] * 4 + [[9, 9]] * 4, list("abbb" * 2))
    areas = []
    for wedge in plot.labeled_map(model).collections[-1].get_paths():
        probes = np.random.RandomState(0).uniform(-1, 1, (20_000, 2))
        areas.append(4 * wedge.contains_points(probes).mean() / np.pi)
    assert areas == pytest.approx([0.25, 0.75] * 2, abs=0.06)


@pytest.mark.parametrize(
    "topology", [vqlib.grid(2, 5), vqlib.grid(5, 3, hexagonal=True), vqlib.tree(3, 3)]
)
@pytest.mark.parametrize("wrapped", [False, True])
def test_a_labeled_map_lies_on_its_topology(topology, wrapped):
    model = vqlib.FSSOM(topology, **QUICK)
    if wrapped:
        model = vqlib.ClusterThenLabel(vqlib.SOM(topology, **QUICK))
    ax = plot.labeled_map(model.fit(*vqlib.datasets.load("wine")))
    assert np.array_equal(edges_of(ax).get_segments(), abs(topology.positions)[topology.edges])


@pytest.mark.parametrize("n_features", [1, 2])
def test_a_projection_of_a_plane_keeps_its_distances(n_features):
    model = vqlib.FSNG(5, **QUICK).fit(X[:, :n_features], y)
    drawn, W = np.asarray(plot.labeled_map(model).collections[0].get_offsets()), model.prototypes_
    assert np.allclose(np.linalg.norm(drawn - drawn[0], axis=1), np.linalg.norm(W - W[0], axis=1))


@pytest.mark.parametrize("model", [vqlib.FSNG(8, **QUICK), KNeighborsClassifier(1)])
def test_regions_have_the_color_of_the_prediction(model):
    image = plot.decision_regions(model.fit(X, y), X, y).images[0].get_array()
    assert np.array_equal(image[150, [0, -1]], palette(2))


def test_regions_stay_in_the_domain_of_a_divergence():
    model = vqlib.FSNG(4, dissimilarity="kullback_leibler", n_steps=100, random_state=0).fit(X, y)
    assert min(plot.decision_regions(model, X).images[0].get_extent()) > 0


def test_names_stay_text():
    frame, names = pd.DataFrame(X, columns=[r"$\oops$", "_b"]), [r"$\nope{$", "_hidden"]
    labels = np.where(y == "left", *names)
    model = vqlib.FSNG(4, **QUICK).fit(frame, labels)
    left, right = plt.subplots(1, 2)[1]
    assert legend_of(plot.decision_regions(model, frame, labels, ax=left)) == names
    assert legend_of(plot.labeled_map(model, ax=right)) == names
    assert [left.get_xlabel(), left.get_ylabel()] == list(frame)
    left.figure.savefig(io.BytesIO())  # read as mathematics, these names would fail here


@pytest.mark.parametrize("n_classes", [9, 20, 50])
def test_more_classes_than_colors(n_classes):
    model = vqlib.ClusterThenLabel(vqlib.NeuralGas(60, **QUICK)).fit(X, np.arange(200) % n_classes)
    colors = plot.labeled_map(model).collections[-1].get_facecolors()
    assert len(np.unique(colors, axis=0)) == n_classes


def test_the_learning_curve_is_the_quantizers():
    model = vqlib.ClusterThenLabel(vqlib.TTOSOM(**QUICK)).fit(X, y)
    drawn = plot.learning_curve(model).lines[0].get_xydata()
    assert np.array_equal(drawn, model.quantizer_.learning_curve_)


def test_an_animation_has_a_frame_for_each_snapshot_and_rests_on_the_last(tmp_path):
    model = vqlib.TTOSOM(n_snapshots=3, **QUICK).fit(X)
    plot.animate(model, X, fps=1).save(tmp_path / "a.gif", writer="pillow", dpi=40)
    with Image.open(tmp_path / "a.gif") as gif:
        gif.seek(2)
        assert (gif.n_frames, gif.info["duration"]) == (3, 3000)


def test_bad_input_is_named():
    gas, frame = vqlib.NeuralGas(3, **QUICK).fit(X), pd.DataFrame(X, columns=["a", "b"])
    named = vqlib.FSNG(3, **QUICK).fit(frame, y)
    for draw, message in [
        (lambda: plot.prototypes(gas, np.ones((5, 3))), "3 features, but the model 2"),
        (
            lambda: plot.decision_regions(vqlib.NeuralGas(2).fit(np.eye(3)), np.eye(3)),
            "two features",
        ),
        (lambda: plot.prototypes(gas, X, snapshot=0), "n_snapshots=0"),
        (lambda: plot.prototypes(named, frame[["b", "a"]]), "the columns"),
        (lambda: plot.prototypes(named, frame, ["up"] * 200), "class 'up'"),
        (lambda: plot.labeled_map(gas), "no labeled prototypes"),
        (lambda: plot.animate(gas, X), "n_snapshots"),
    ]:
        with pytest.raises(ValueError, match=message):
            draw()
    with pytest.raises(NotFittedError):
        plot.labeled_map(vqlib.FSNG())


def test_hidden_numbers_and_booleans_keep_their_names():
    left = y == "left"
    few = vqlib.hide_labels(left.astype(int), random_state=0)
    for labels, names in [(few, ["0", "1"]), (left, ["False", "True"])]:
        model = vqlib.FSNG(4, **QUICK).fit(X, labels)
        assert legend_of(plot.prototypes(model, X, few)) == [*names, "no label"]


def test_minus_one_is_drawn_as_a_class_if_the_model_learned_it():
    thirds = np.digitize(X[:, 0], [0.3, 0.6]) - 1
    ax = plot.decision_regions(KNeighborsClassifier().fit(X, thirds), X, thirds)
    assert legend_of(ax) == ["-1", "0", "1"]


def test_a_model_without_prototypes_is_named():
    with pytest.raises(ValueError, match="KNeighborsClassifier has no prototypes"):
        plot.prototypes(KNeighborsClassifier().fit(X, y), X)
    with pytest.raises(ValueError, match="KNeighborsClassifier has no prototypes"):
        plot.hit_map(make_pipeline(KNeighborsClassifier()).fit(X, y), X)


def test_pies_can_be_drawn_larger():
    X, y, _ = vqlib.datasets.overlapping_classes(60, random_state=0)
    model = vqlib.FSNG(4, n_steps=0, random_state=0).fit(X, y)
    assert vqlib.plot.prototypes(model, X, size=12).collections[-1].get_sizes() == [12**2]


@pytest.mark.parametrize("name", ["hit_map", "labeled_map", "u_matrix"])
def test_a_map_replaces_the_fixed_ticks_of_its_axes(name):
    model = vqlib.ClusterThenLabel(vqlib.SOM(vqlib.grid(2, 3), **QUICK)).fit(X, y)
    _, ax = plt.subplots()
    ax.set_xticks([0.5, 1], ["old", "older"])
    ax.set_yticks([])
    getattr(plot, name)(model, *[X] * (name == "hit_map"), ax=ax)
    shown = [tick.get_text() for tick in ax.get_xticklabels() if 0 <= tick.get_position()[0] <= 2]
    assert shown == ["0", "1", "2"]


@pytest.mark.parametrize("draw", [plot.prototypes, plot.decision_regions])
def test_rows_and_numbered_columns_must_line_up(draw):
    table, kinds = vqlib.datasets.load("iris")
    table = table.iloc[:, :2].set_axis([400, 410], axis=1)
    model = vqlib.FSNG(4, **QUICK).fit(table, kinds)
    with pytest.raises(ValueError, match="different orders"):
        draw(model, table, kinds[::-1])
    with pytest.raises(ValueError, match="columns"):
        draw(model, table[[410, 400]])
