"""Refitting a stored model gives that model again, so no change of a result goes unnoticed."""

import runpy
from pathlib import Path

import numpy as np
import pytest
from sklearn.base import clone

import vqlib

TESTS = Path(__file__).parents[1]
X, y, _ = runpy.run_path(str(TESTS / "saved_models" / "write.py"))["data"]()
STORED = {file.stem: file for file in sorted(TESTS.glob("saved_models/0.1.0/*.npz"))}
# This one is trained differently since, on purpose.
STORED["PrototypeClassifier"] = TESTS / "reference/half_labels_PrototypeClassifier.npz"
LEARNED = (
    "prototypes_",
    "learned_labels_",
    "prototype_labels_",
    "learning_curve_",
    "relevances_",
    "eps_data_",
)


def assert_refit_is_the_same(file, X, y):
    stored = vqlib.load(file)
    refit = clone(stored).fit(X, y)
    assert vars(refit).keys() >= vars(stored).keys()
    for name in vars(stored).keys() & LEARNED:
        np.testing.assert_allclose(
            getattr(refit, name), getattr(stored, name), rtol=1e-6, atol=1e-9, err_msg=name
        )


@pytest.mark.parametrize("file", STORED.values(), ids=STORED.keys())
def test_with_half_of_the_labels(file):
    assert_refit_is_the_same(file, X, y)


@pytest.mark.parametrize("name", ["FSNG", "FSSOM", "FLNG", "LASSO"])
def test_with_few_labels(name):
    """Only here does it show clearly that labels learn faster when they are few."""
    X, y = vqlib.datasets.load("iris")
    few = vqlib.hide_labels(y, keep=0.06, random_state=0)
    assert_refit_is_the_same(TESTS / "reference" / f"few_labels_{name}.npz", X, few)
