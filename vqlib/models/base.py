"""What all estimators share: they are dataclasses, and they predict by the nearest prototype."""

import inspect
import re
from collections.abc import Iterator
from dataclasses import dataclass, field
from functools import wraps
from typing import Any, TypeVar, dataclass_transform

import numpy as np
from sklearn.base import BaseEstimator, ClassifierMixin
from sklearn.utils import Tags
from sklearn.utils.validation import check_is_fitted

from vqlib.core import Array, search, votes
from vqlib.core.blocks import blocks, take
from vqlib.core.limits import check_choice, check_number
from vqlib.models.labels import Labels, read_labels
from vqlib.models.quality import Quality
from vqlib.models.validation import read_features

Model = TypeVar("Model")
_SECTION = r"^{0}\n-+\n(.*?)(?=\n\n\S[^\n]*\n---|\Z)"


@dataclass_transform(eq_default=False, kw_only_default=True, field_specifiers=(field,))
def estimator(cls: type[Model]) -> type[Model]:
    """Write `__init__` from the fields, and complete the docstring from those of the bases.

    So a shared parameter is declared and described once, yet shows in each estimator's help.
    """
    doc = inspect.cleandoc(vars(cls).get("__doc__") or "")
    for title in ("Parameters", "Attributes"):
        pattern = re.compile(_SECTION.format(title), re.S | re.M)
        entries: dict[str, str] = {}
        for text in (
            doc,
            *(
                vars(base).get("__doc__") or ""
                for base in cls.__mro__[1:]
                if "__dataclass_fields__" in vars(base)
            ),
        ):
            for entry in re.findall(r"^\S.*(?:\n .*)*", "".join(pattern.findall(text)), re.M):
                entries.setdefault(entry.split(" :")[0], entry)
        doc = pattern.sub("", doc)
        section = "\n".join([title, "-" * len(title), *entries.values()]) if entries else ""
        head, mark, tail = doc.partition("Examples\n---")
        doc = f"{head}\n\n{section}\n\n{mark}{tail}"
    cls.__doc__ = re.sub(r"\n{3,}", "\n\n", doc).strip()
    return dataclass(eq=False, repr=False, kw_only=True)(cls)


def _all_or_nothing(fit: Any) -> Any:
    """A fit starts afresh; if it fails or is interrupted, the model stays as it was."""

    @wraps(fit)
    def guarded(self: Any, *args: Any, **kwargs: Any) -> Any:
        before = self.__dict__
        self.__dict__ = {name: value for name, value in before.items() if not name.endswith("_")}
        try:
            return fit(self, *args, **kwargs)
        except BaseException:
            self.__dict__ = before
            raise

    return guarded


@estimator
class PrototypeModel(Quality, BaseEstimator):
    """A model whose fit leaves `prototypes_` and the `dissimilarity_` that compares with them.

    Parameters
    ----------
    random_state : int, RandomState or None, default=None
        One seed gives one result, on any number of cores.

    Attributes
    ----------
    prototypes_ : ndarray of shape (n_prototypes, n_features)
    dissimilarity_ : Dissimilarity
        The one in use, with whatever it has learned.
    """

    random_state: Any = None

    def __sklearn_tags__(self) -> Tags:
        tags = super().__sklearn_tags__()
        given = getattr(self, "dissimilarity", "squared_euclidean")
        tags.input_tags.allow_nan = getattr(given, "is_euclidean", given == "squared_euclidean")
        return tags

    def __sklearn_is_fitted__(self) -> bool:
        return hasattr(self, "prototypes_")

    def __init_subclass__(cls, **options: Any) -> None:
        super().__init_subclass__(**options)
        # Not a reader's subclass, whose fit may set attributes before it calls ours.
        if "fit" in vars(cls) and cls.__module__.startswith("vqlib."):
            cls.fit = _all_or_nothing(cls.fit)

    def _read_queries(self, X: Any) -> Array:
        check_is_fitted(self)
        return read_features(self, X, self.dissimilarity_, fitting=False)

    def _d_by_block(self, X: Any) -> Iterator[Array]:
        X, W = self._read_queries(X), self.prototypes_
        for rows in blocks(len(X), max(W.shape)):
            yield search.compare(self.dissimilarity_, take(X, rows), W)


@estimator
class LabeledPrototypes(ClassifierMixin, PrototypeModel):
    """A classifier that answers with the label of the nearest labeled prototype.

    Parameters
    ----------
    unlabeled : "auto", None or a label, default="auto"
        What marks an unlabeled row, besides None and NaN. "auto" means -1, unless the labels are
        exactly -1 and 1 or other negative ones occur; and "-1" among names that are not numbers.
        None makes -1 a class.

    Attributes
    ----------
    classes_ : ndarray of shape (n_classes,)
        Sorted.
    prototype_labels_ : ndarray of shape (n_prototypes, n_classes)
        The class probabilities that `predict` uses; zeros for a prototype without a label.
    transduction_ : ndarray of shape (n_rows,)
        A label for each training row: its own if it had one, and otherwise the predicted one.
    unlabeled_ : None or a label
        The mark that `fit` settled on, and that `score` leaves out.
    """

    unlabeled: Any = "auto"

    def _read_labels(self, y: Any, n_rows: int) -> Labels:
        labels = read_labels(y, self.unlabeled, n_rows)
        self.classes_, self.unlabeled_ = labels.classes, labels.mark
        return labels

    def _set_labels(self, prototype_labels: Array, X: Array, labels: Labels) -> None:
        self.prototype_labels_ = votes.shares(prototype_labels)
        codes = labels.codes
        if (codes < 0).any():
            codes = np.where(
                codes < 0, self.prototype_labels_.argmax(axis=1)[self._nearest_labeled(X)], codes
            )
        self.transduction_ = self.classes_[codes]

    def _nearest_labeled(self, X: Array) -> Array:
        """Astudillo and Oommen's supervised BMU search: unlabeled prototypes do not compete."""
        labeled = np.flatnonzero(self.prototype_labels_.any(axis=1))
        return labeled[search.nearest(self.dissimilarity_, X, self.prototypes_[labeled])]

    def predict_proba(self, X: Any) -> Array:
        """The probability of each of `classes_`, for each row."""
        winners = self._nearest_labeled(self._read_queries(X))
        return self.prototype_labels_[winners]

    def predict(self, X: Any) -> Array:
        """The likeliest class of each row."""
        likeliest = self.predict_proba(X).argmax(axis=1)
        return self.classes_[likeliest]

    def score(self, X: Any, y: Any, sample_weight: Any = None) -> float:
        """The accuracy on the labeled rows. A fuzzy label counts as its likeliest class."""
        predicted = self.predict(X)
        labels = read_labels(y, self.unlabeled_, len(predicted))
        if isinstance(labels.classes[0], str) != isinstance(self.classes_[0], str):
            raise ValueError(
                f"y has labels like {labels.classes.tolist()[0]!r}, "
                f"but the model's are like {self.classes_.tolist()[0]!r}."
            )
        rows = labels.rows
        weights = None if sample_weight is None else np.asarray(sample_weight)[rows]
        return float(
            np.average(predicted[rows] == labels.classes[labels.codes[rows]], weights=weights)
        )


@estimator
class Voting(LabeledPrototypes):
    """A classifier whose prototypes are labeled by votes, which can be weighted.

    Parameters
    ----------
    class_weight : None, "balanced" or dict, default=None
        What a label of each class counts for. "balanced" gives all classes the same total, which
        favors the recall of rare ones.
    """

    class_weight: Any = None

    def _class_weights(self, labels: Labels) -> Array:
        classes, totals = labels.classes.tolist(), labels.totals()
        if isinstance(self.class_weight, dict):
            if set(self.class_weight) - set(classes) and set(classes) - set(self.class_weight):
                raise ValueError(
                    f"class_weight names {list(self.class_weight)}, but the classes are {classes}."
                )
            weights = (self.class_weight.get(name, 1) for name in classes)
            return np.array(
                [check_number("A class_weight", weight, zero=False) for weight in weights]
            )
        if check_choice("class_weight, unless a dict,", self.class_weight, (None, "balanced")):
            return totals.mean() / np.where(totals > 0, totals, np.inf)
        return np.ones(len(classes))
