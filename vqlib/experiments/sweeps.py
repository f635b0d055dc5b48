"""One cross-validation sweep: data sets x methods x shares of labels x seeds x folds."""

from collections.abc import Iterable, Mapping, Sequence
from itertools import product
from typing import Any

import numpy as np
import pandas as pd
from joblib import Parallel, delayed
from numpy.typing import NDArray
from sklearn.base import clone, is_classifier
from sklearn.metrics import log_loss, roc_auc_score
from sklearn.model_selection import GridSearchCV, RandomizedSearchCV
from sklearn.pipeline import Pipeline
from sklearn.preprocessing import FunctionTransformer, MinMaxScaler, StandardScaler
from sklearn.semi_supervised import LabelPropagation, LabelSpreading, SelfTrainingClassifier
from sklearn.utils import check_array
from threadpoolctl import threadpool_limits
from tqdm import tqdm

from vqlib.baselines import WekaFolds
from vqlib.baselines.base import Baseline
from vqlib.core.limits import check_choice, check_count
from vqlib.datasets import load
from vqlib.models.few_labels import hide_labels
from vqlib.models.labels import read_labels

Datasets = str | Iterable[str | Mapping[str, Any]] | Mapping[str, Any]
SCALERS = {"minmax": MinMaxScaler, "standard": StandardScaler, "none": FunctionTransformer}
METRICS = ("accuracy", "log_loss", "auc")
SEMI_SUPERVISED = (LabelPropagation, LabelSpreading, SelfTrainingClassifier)


def named(choice: Any) -> dict[str, Any]:
    """Names, {name: object}, or a list of both, as one dict. A bare name has the value None."""
    parts = [choice] if isinstance(choice, str | Mapping) else list(choice)
    if not parts or not all(isinstance(part, str | Mapping) and part for part in parts):
        raise ValueError("Give data sets and methods as names, {name: ...}, or a list of both.")
    return {k: v for p in parts for k, v in ({p: None} if isinstance(p, str) else p).items()}


def resolve(datasets: Datasets) -> dict[str, tuple[Any, Any]]:
    """{name: (X, y)}, with the bare names loaded, and X as an array of floats."""
    resolved = {}
    for name, data in named(datasets).items():
        try:
            X, y = load(name) if data is None else data
            resolved[name] = check_array(X, dtype=float, ensure_all_finite="allow-nan"), y
        except (TypeError, ValueError) as error:
            if data is None:
                raise
            raise ValueError(f"Data set {name!r} must be (X, y), X of numbers: {error}") from None
    return resolved


def uses_unlabeled(model: Any) -> bool:
    """Whether it takes -1 for "no label". An ensemble takes it for a class, whatever it holds."""
    if isinstance(model, Pipeline):
        return uses_unlabeled(model[-1])
    if isinstance(model, GridSearchCV | RandomizedSearchCV):
        return uses_unlabeled(model.estimator)
    return hasattr(model, "unlabeled") or isinstance(model, SEMI_SUPERVISED)


def prepare(estimator: Any, classes: pd.Index, seed: int | None = None) -> Any:
    """A copy for `classes` coded 0, 1, ... and -1 for no label; seeded, if a seed is given."""
    model = clone(estimator)
    if not is_classifier(model):  # a quantizer predicts indices, which would pass for classes
        raise ValueError(
            f"{type(model).__name__} is not a classifier. "
            "A quantizer becomes one as vqlib.ClusterThenLabel(quantizer)."
        )
    code = {name: i for i, name in enumerate(classes)}
    for part in [model, *model.get_params().values()]:
        own = part.get_params(deep=False) if hasattr(part, "fit") else {}
        if "random_state" in own and seed is not None:
            part.random_state = seed
        if "unlabeled" in own:
            part.unlabeled = -1
        if isinstance(weights := own.get("class_weight"), Mapping):
            names = [check_choice("A key of class_weight", name, code) for name in weights]
            part.class_weight = {code[name]: weights[name] for name in names}
        for key in ("priors", "class_prior"):  # given in the order of the sorted classes
            if own.get(key) is not None:
                priors = dict(zip(sorted(classes), own[key], strict=True))
                setattr(part, key, [priors[name] for name in classes])
        if isinstance(part, Baseline):
            declared = classes if part.classes is None else part.classes
            part.classes = [code[name] for name in declared if name in code]
    return model


def scores(model: Any, X: NDArray, y: NDArray, n_classes: int, metrics: Sequence[str]) -> dict:
    result = {"accuracy": 100 * np.mean(model.predict(X) == y)}
    if set(metrics) - {"accuracy"}:
        probabilities = np.zeros((len(y), n_classes))
        probabilities[:, model.classes_] = model.predict_proba(X)
    if "log_loss" in metrics:
        result["log_loss"] = log_loss(y, probabilities.clip(0, 1), labels=range(n_classes))
    if "auc" in metrics:
        # Ten digits, or rounding would break ties, and differently on each processor.
        digits, exponents = np.frexp(probabilities)
        probabilities = np.ldexp(digits.round(10), exponents)
        areas = [roc_auc_score(y == c, probabilities[:, c]) for c in set(y) if (y != c).any()]
        result["auc"] = np.mean(areas) if areas else np.nan
    return result


def run_folds(
    task: dict, estimator: Any, data: tuple, splits: list, scaling: str, metrics: Sequence[str]
) -> list[dict]:
    """The rows of one data set, method, share of labels and seed."""
    (X, y, classes), rows = data, []
    with threadpool_limits(1):  # sums in one order, whatever n_jobs is
        for fold, (train, test) in enumerate(splits):
            seed = int(np.random.SeedSequence([task["seed"], fold]).generate_state(1)[0])
            model, labels = prepare(estimator, classes, seed), y[train]
            if task["keep"] < 1:
                kept = hide_labels(labels, task["keep"], random_state=seed ^ 1, unlabeled=-1)
                labels = np.where(pd.isna(kept), -1, labels)
            scaler, used = SCALERS[scaling]().fit(X[train]), (labels >= 0) | uses_unlabeled(model)
            model.fit(scaler.transform(X[train])[used], labels[used])
            result = scores(model, scaler.transform(X[test]), y[test], len(classes), metrics)
            rows.append({**task, "fold": fold, "n_train": len(train), "n_test": len(test)} | result)
    return rows


def sweep(
    datasets: Datasets,
    methods: Mapping[str, Any],
    *,
    n_seeds: int = 5,
    keep: float | Sequence[float] = 1.0,
    scaling: str = "minmax",
    metrics: Sequence[str] = ("accuracy",),
    n_splits: int = 10,
    n_jobs: int | None = None,
) -> pd.DataFrame:
    """Cross-validate every method on the same stratified folds and the same hidden labels.

    Labels are hidden, and the scaler is fitted, inside each training fold. Rows with no label
    always train and never test. They reach the estimators that can use them (those with an
    `unlabeled` parameter and scikit-learn's semi-supervised ones, also at the end of a pipeline
    or in a parameter search); others get the labeled rows. Estimators see the classes as 0, 1, ...
    in order of first appearance, with their `class_weight` and priors recoded to match.

    As in `fit`, -1 among the labels 0, 1, ... means no label. If it is a class, give y as text.

    Parameters
    ----------
    datasets : names, {name: (X, y)}, or a list of both
    methods : {name: classifier}
    n_seeds : int
        Seeds 1, 2, ... Each sets the folds (`WekaFolds`), which labels are hidden, and
        every `random_state` of the estimators.
    keep : float or sequence of float
        The shares of the training labels to keep, as in `hide_labels`.
    scaling : "minmax", "standard" or "none"
    metrics : sequence of str
        Besides "accuracy" (percent): "log_loss" (nats; a probability of 0 costs 36) and "auc"
        (each class of the test fold against the rest, averaged).
    n_splits : int
    n_jobs : int, optional
        As in joblib. The result does not depend on it.

    Returns
    -------
    DataFrame
        One row per fold: dataset, method, keep, seed, fold, n_train, n_test and the metrics.
        Pass it to `summarize` or `compare`.

    Examples
    --------
    >>> methods = {"NB": vqlib.baselines.NaiveBayes()}
    >>> vqlib.experiments.sweep("iris", methods, n_seeds=2, keep=[0.1, 1]).shape
    (40, 8)
    """
    check_count("n_seeds", n_seeds)
    check_choice("scaling", scaling, SCALERS)
    metrics = [check_choice("metric", name, METRICS) for name in np.atleast_1d(metrics).tolist()]
    shares = np.atleast_1d(keep).astype(float).tolist()
    if not shares or not all(0 < share <= 1 for share in shares):
        raise ValueError(f"keep is a share of the labels, above 0 and at most 1; got {keep!r}.")
    if not isinstance(methods, Mapping) or not methods:
        raise ValueError("methods must be a dict of {name: classifier}.")
    jobs = []
    for dataset, (X, y) in resolve(datasets).items():
        labels = read_labels(y, n_rows=len(X))
        codes, order = pd.factorize(np.where(labels.codes < 0, np.nan, labels.codes))
        data = X, codes, pd.Index(labels.classes[order.astype(int)])
        labeled, unlabeled = np.flatnonzero(codes >= 0), np.flatnonzero(codes < 0)
        for seed in range(1, n_seeds + 1):
            folds = WekaFolds(n_splits, seed=seed).split(labeled, codes[labeled])
            splits = [(np.r_[labeled[train], unlabeled], labeled[test]) for train, test in folds]
            for (method, model), share in product(methods.items(), shares):
                task = {"dataset": dataset, "method": method, "keep": share, "seed": seed}
                jobs.append(delayed(run_folds)(task, model, data, splits, scaling, metrics))
    results = Parallel(n_jobs=n_jobs, return_as="generator")(jobs)
    progress = tqdm(results, total=len(jobs), disable=None, leave=False)  # only on a terminal
    return pd.DataFrame([row for rows in progress for row in rows])
