"""`PrototypeClassifier` beside scikit-learn's classifiers, and without each of its ingredients."""

import warnings
from collections.abc import Mapping
from itertools import product
from typing import Any

import numpy as np
import pandas as pd
from joblib import Parallel, delayed
from sklearn.ensemble import RandomForestClassifier
from sklearn.linear_model import LogisticRegression
from sklearn.model_selection import StratifiedKFold
from sklearn.semi_supervised import LabelSpreading, SelfTrainingClassifier
from sklearn.svm import SVC

from vqlib.core.soft_prototypes import Recipe
from vqlib.experiments.sweeps import Datasets, resolve, run_folds
from vqlib.models.base import estimator
from vqlib.models.prototype_classifier import PrototypeClassifier


@estimator
class Without(PrototypeClassifier):
    """`PrototypeClassifier` less one `ingredient`, which names a field of `Recipe`."""

    ingredient: str = "warp"

    def _recipe(self) -> Recipe:
        return Recipe(**{self.ingredient: False})


def contenders() -> dict[str, Any]:
    """Ours and five peers, at their defaults. The regression is solved to convergence."""
    logistic = LogisticRegression(solver="newton-cg", tol=1e-8)
    return {
        "prototypes": PrototypeClassifier(),
        "logistic": logistic,
        "SVC": SVC(),
        "forest": RandomForestClassifier(),
        "spreading": LabelSpreading(kernel="knn"),
        "self-training": SelfTrainingClassifier(logistic),
    }


def _run(task: dict, model: Any, X: Any, y: Any, n_splits: int) -> list[dict]:
    classes, codes = np.unique(y, return_inverse=True)
    # SVC has no probabilities, and spreading has none for a row that no label reaches.
    metrics = ["accuracy"] if isinstance(model, SVC | LabelSpreading) else ["accuracy", "log_loss"]
    with warnings.catch_warnings():
        warnings.simplefilter("ignore")  # about classes with fewer rows than there are folds
        folds = StratifiedKFold(n_splits, shuffle=True, random_state=task["seed"]).split(X, codes)
        data = np.asarray(X, dtype=float), codes, pd.Index(classes)
        return run_folds(task, model, data, list(folds), "standard", metrics)


def contest(
    datasets: Datasets,
    methods: Mapping[str, Any],
    repeats: Mapping[float, int],
    n_splits: int = 10,
    n_jobs: int | None = None,
) -> pd.DataFrame:
    """Like `sweep`, but on scikit-learn's shuffled folds, with `random_state` 0, 1, ...

    `repeats` maps each share of the labels to its number of seeds. Features are standardized
    inside each fold, which the peers need and which makes no difference to ours.

    >>> from vqlib.experiments.beyond import contenders, contest
    >>> len(contest("iris", {"SVC": contenders()["SVC"]}, {0.1: 2, 1: 1}, n_splits=5))
    15
    """
    jobs = [
        delayed(_run)(
            {"dataset": dataset, "method": method, "keep": float(keep), "seed": seed},
            methods[method],
            *data,
            n_splits,
        )
        for (dataset, data), method, keep in product(resolve(datasets).items(), methods, repeats)
        for seed in range(repeats[keep])
    ]
    return pd.DataFrame([row for rows in Parallel(n_jobs=n_jobs)(jobs) for row in rows])
