"""Find the column that says which specimen a row is from. Replicates would pass on noise.

Specimens leave three signs in a column: the rows of each keep to one class; within the class they
are alike in the other columns; and the values are given out, as serial numbers are. A real feature
often shows one sign: a state may all but fix the class, a sex makes rows alike, and days are
numbered. So a column marks specimens if it shows two, or if it is named as an identifier.
"""

import re
from typing import NamedTuple

import numpy as np
import pandas as pd

from vqlib.analysis import signs
from vqlib.analysis.signs import MOSTLY, agreement, as_groups, company, is_number, likeness, means
from vqlib.core import Array
from vqlib.tables.roles import MIN_IDENTIFIERS

CREATURE = r"(?i)(animal|mouse|rat|fish|bird|plant|donor|individual|person)([\W_]?(no|nr|number))?"
SLIGHT, HALF = 0.1, 0.5  # like MOSTLY, strengths of a sign: chance gives 0, and the most is 1
MAX_COMPARED = 100  # columns: so many show a likeness, and all of a spectrum would take long


class Replicates(NamedTuple):
    """The column that marks them, if any, and all whose values are mere names of specimens."""

    column: str | None
    names: list[str]


def find_marks(
    candidates: pd.DataFrame,
    identifiers: list[str],
    measured: pd.DataFrame,
    y: pd.Series,
    once: Array,
) -> Replicates:
    """Which of the candidate columns say what specimen a row is from.

    Signs are sought in the rows `once`, which leave out exact copies: among those, any column
    with many values would show them.
    """
    classes = pd.factorize(y)[0]
    columns = {name: column for name, column in candidates.items() if _may_mark(column)}
    named = [n for n in columns if n in identifiers or _numbers_creatures(columns[n])]
    measured = measured.iloc[:, :: 1 + measured.shape[1] // MAX_COMPARED]
    points = signs.as_points(measured)

    def marks(name: str, rows: Array = once) -> bool:
        if name in named:
            return _joins_a_class(as_groups(columns[name]), classes)
        others = points[rows][:, measured.columns != name]
        return _shows_two_signs(columns[name].iloc[rows], classes[rows], others, len(columns))

    groups = {name: as_groups(columns[name]) for name in filter(marks, columns)}
    if not groups:
        return Replicates(None, [])
    kept = {name: agreement(groups[name], classes) for name in groups}
    # An animal's age repeats with the animal, too. It names nothing, and stays a feature.
    names = [n for n in groups if n in named or _are_names(columns[n])]

    def rank(n: str) -> tuple[float, ...]:
        is_shared = signs.are_shared(groups[n])
        return kept[n] >= MOSTLY, n in names, is_shared, n in named, kept[n], groups[n].max()

    column = max(groups, key=rank)
    for outer in sorted(groups, key=lambda n: -groups[n].max()):  # from visits out to patients
        if (outer in named or kept[outer] >= HALF) and _is_around(groups[outer], groups[column]):
            one_each = np.unique(groups[column], return_index=True)[1]
            if outer in names or marks(outer, one_each):
                column = outer
    return Replicates(column, [column, *(n for n in names if kept[n] >= HALF)])


def _shows_two_signs(column: pd.Series, classes: Array, points: Array, n_tried: int) -> bool:
    """Only labeled rows can give a class away, so the first two signs are judged in them."""
    known = (classes >= 0) & column.notna().to_numpy()
    groups, classes, points = column[known].factorize(sort=True)[0], classes[known], points[known]
    if len(set(classes)) < 2 or not company(groups).any():
        return False
    if is_number(column) and not _may_be_numbering(column):
        return False
    kept = signs.sure_agreement(groups, classes, n_tried)
    alike = likeness(groups, classes, points, n_tried, less_trend=is_number(column))
    are_many = column.nunique() >= MIN_IDENTIFIERS

    if kept >= MOSTLY and alike > 0:
        return True
    if kept >= HALF and len(set(groups)) >= 2 * len(set(classes)):
        if alike >= HALF:  # makes up for some wrong labels
            return True
        has_trend = likeness(groups, classes, points, n_tried) > 0
        if _are_given_out(column, kept, has_trend, signs.class_jumps(groups, classes)):
            return True

    # The groups cross the classes: animals numbered anew in each, or subjects who change class.
    if points.shape[1] < 2:  # along a single measurement, rows are alike by coincidence
        return False
    if not (signs.is_serial(column) or signs.counts_from_1(column)):
        return are_many and alike >= MOSTLY  # near copies need no second sign
    if not are_many:  # doses 1 to 3 do the same in each class, and animals 1 to 3 do not
        shared = means(points - means(points, classes)[classes], groups)[groups]
        alike = likeness(groups, classes, points - shared, n_tried, less_trend=is_number(column))
    return alike >= SLIGHT


def _are_given_out(column: pd.Series, kept: float, has_trend: bool, jumps: bool) -> bool:
    """Whether values that keep to one class are names. A good feature keeps to one, too."""
    is_serial = signs.is_serial(column)
    if not is_number(column):  # a name has no exceptions, as a state has
        return is_serial or _is_creature(column) or kept == 1
    if kept == 1 and (is_serial or not signs.are_consecutive(column)):
        return True
    if has_trend:  # as a measurement has, by which the file may be sorted
        return is_serial and signs.counts_from_1(column)
    is_strict = kept >= (MOSTLY if column.nunique() >= MIN_IDENTIFIERS else 1)
    return is_serial or (is_strict and (jumps or signs.counts_from_1(column)))


def _joins_a_class(groups: Array, classes: Array) -> bool:
    """Whether an identifier repeats within a class, as a sample number that restarts does not."""
    if not company(groups[classes >= 0]).any():  # only unlabeled rows could be replicates
        return bool(company(groups).max() > classes.max() or (np.diff(groups) == 0).any())
    groups, classes = groups[classes >= 0], classes[classes >= 0]
    in_company = company(groups) > 0
    if len(set(groups)) == len(set(classes)) and agreement(groups, classes) >= MOSTLY:
        return False  # the class by another name
    return bool((company(groups, classes)[in_company] > 0).mean() > 1 - MOSTLY)


def _may_mark(column: pd.Series) -> bool:
    has_fractions = is_number(column) and (column.dropna() % 1 != 0).any()
    return not has_fractions and 1 < column.nunique() < column.count()


def _may_be_numbering(numbers: pd.Series) -> bool:
    """Scattered numbers with a few ties are a measurement, in a file with some copied rows."""
    return signs.are_consecutive(numbers) or signs.are_shared(as_groups(numbers))


def _is_creature(column: pd.Series) -> bool:
    return bool(re.fullmatch(CREATURE, str(column.name)))


def _numbers_creatures(column: pd.Series) -> bool:
    """An `animal` of 1, 2, 3 or m1, m2, m3 names individuals. One of cat and dog may not."""
    return _is_creature(column) and (is_number(column) or signs.is_serial(column))


def _are_names(column: pd.Series) -> bool:
    if not is_number(column) or signs.counts_from_1(column):
        return True
    steps = np.diff(np.unique(column.dropna()))
    return (steps == 1).mean() >= MOSTLY and signs.is_serial(column)


def _is_around(outer: Array, inner: Array) -> bool:
    return bool(outer.max() < inner.max() and (company(inner, outer) == company(inner)).all())
