"""Read a user's labels: crisp or fuzzy, of any type, some of them missing."""

from dataclasses import dataclass
from numbers import Real
from typing import Any

import numpy as np
import pandas as pd
from sklearn.utils import column_or_1d

from vqlib.core import Array
from vqlib.core.limits import MAX_CLASSES, check_count


@dataclass(eq=False)
class Labels:
    """`labels[rows]` gives label vectors, with a row of NaN for an unlabeled sample."""

    classes: Array  # sorted, and of the user's own type
    codes: Array  # each row's index into `classes` (its largest share if fuzzy), or -1
    mark: Any = None  # what stood for "unlabeled", besides None and NaN
    fuzzy: Array | None = None

    @property
    def rows(self) -> Array:
        """The indices of the labeled rows."""
        return np.flatnonzero(self.codes >= 0)

    def __getitem__(self, rows: Any) -> Array:
        if self.fuzzy is not None:
            return self.fuzzy[rows]
        codes = self.codes[rows]
        vectors = np.zeros((len(codes), len(self.classes)))
        vectors[np.arange(len(codes)), codes] = 1
        vectors[codes < 0] = np.nan
        return vectors

    def totals(self) -> Array:
        """How many labeled rows each class has."""
        if self.fuzzy is not None:
            return np.nansum(self.fuzzy, axis=0)
        return np.bincount(self.codes[self.rows], minlength=len(self.classes)).astype(float)


def read_labels(y: Any, unlabeled: Any = "auto", n_rows: int | None = None) -> Labels:
    """Sort `y` into classes and unlabeled rows. Bad labels get an error that names the cause."""
    if y is None:
        raise ValueError("This requires y to be passed, but the target y is None.")
    # Left to NumPy, a list that mixes text with -1 or NaN would become the text "-1" or "nan".
    values = np.asarray(y, dtype=object if isinstance(y, list | tuple) else None)
    if isinstance(y, pd.Series) and not isinstance(y.dtype, np.dtype):
        values = y.astype(object).to_numpy()  # nullable and categorical integers stay integers
    elif isinstance(y, np.ma.MaskedArray):
        values = np.where(np.ma.getmaskarray(y), np.array(None), values)
    if values.ndim == 2 and values.shape[1] > 1:
        labels = _read_fuzzy(values, getattr(y, "columns", range(values.shape[1])))
    else:
        labels = _read_crisp(column_or_1d(values, warn=True), unlabeled)
    if n_rows is not None and n_rows != len(labels.codes):
        raise ValueError(f"X has {n_rows} rows, but y has {len(labels.codes)} labels.")
    if not len(labels.rows):
        raise ValueError(
            "y has no labeled row: all are None, NaN or the mark for unlabeled rows. "
            "If -1 is a class, pass unlabeled=None."
        )
    check_count("The number of classes", len(labels.classes), 1, MAX_CLASSES)
    return labels


def _usual_mark(names: list[Any]) -> Any:
    """-1, as in scikit-learn, unless the labels show that it is a class."""
    texts = pd.Series([name for name in names if isinstance(name, str)], dtype=object)
    if pd.to_numeric(texts, errors="coerce").isna().any():
        return "-1"
    numbers = {name for name in names if isinstance(name, Real)}
    is_class = numbers == {-1, 1} or any(number < 0 and number != -1 for number in numbers)
    return None if is_class or (len(texts) and -1 not in numbers) else -1


def _read_crisp(values: Array, unlabeled: Any) -> Labels:
    codes, found = pd.factorize(values)  # None, NaN and pandas' NA get -1
    names = [name.item() if isinstance(name, np.generic) else name for name in found]
    if not (unlabeled is None or np.isscalar(unlabeled)):
        raise ValueError(f"unlabeled must be 'auto', None or one label, not {unlabeled!r}.")
    mark = _usual_mark(names) if unlabeled == "auto" else unlabeled
    # A file's labels are text, so -1 and "-1" are one mark. Empty text is no label either.
    *as_numbers, number = pd.to_numeric(pd.Series([*names, mark], dtype=object), errors="coerce")
    is_class = [a not in (mark, "") and b != number for a, b in zip(names, as_numbers, strict=True)]
    kept = np.flatnonzero(is_class)
    names = [names[i] for i in kept]

    is_text = [isinstance(name, str) for name in names]
    if any(is_text) and not all(is_text):
        text, other = names[is_text.index(True)], names[is_text.index(False)]
        raise ValueError(f"y mixes text ({text!r}) with other labels ({other!r}). Use one type.")
    classes = found[kept] if any(is_text) or found.dtype != object else np.array(names)
    if classes.dtype.kind in "fc" and (odd := [name for name in names if name % 1 != 0]):
        raise ValueError(
            f"Unknown label type: continuous. y holds {odd[0]!r}, but classes are text or whole "
            "numbers. Give fuzzy labels as one column for each class."
        )
    order = np.argsort(classes)
    recode = np.full(len(found) + 1, -1)  # the last entry serves the code -1
    recode[kept[order]] = np.arange(len(kept))
    return Labels(classes[order], recode[codes], mark)


def _read_fuzzy(values: Array, names: Any) -> Labels:
    classes = np.asarray(names)
    order = np.argsort(classes)
    try:
        fuzzy = np.where(pd.isna(values), np.nan, values).astype(float)[:, order]
    except (TypeError, ValueError) as error:
        raise ValueError(
            f"A y of several columns holds fuzzy labels, numbers in [0, 1]: {error}"
        ) from None
    unlabeled = np.isnan(fuzzy).all(axis=1)
    valid = ((fuzzy >= 0) & (fuzzy <= 1)).all(axis=1) & fuzzy.any(axis=1)
    if (bad := np.flatnonzero(~valid & ~unlabeled)).size:
        raise ValueError(
            f"Row {bad[0]} of y is {values[bad[0]].tolist()}. Fuzzy labels lie in [0, 1] and are "
            "not all 0; an unlabeled row is all NaN."
        )
    return Labels(classes[order], np.where(unlabeled, -1, fuzzy.argmax(axis=1)), None, fuzzy)
