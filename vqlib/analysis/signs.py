"""What a column's groups of equal values can show. `groups` and `classes` number rows from 0."""

import numpy as np
import pandas as pd
from scipy import stats
from sklearn.preprocessing import scale

from vqlib.core import Array

MOSTLY = 0.75  # leaves room for a few slips
CHANCE = 0.05  # that a sign shows by luck in any of the `n_tried` columns of a table


def agreement(groups: Array, classes: Array) -> float:
    """1 if the labeled rows of each group have one class, and 0 if they agree as by chance."""
    groups, classes = groups[classes >= 0], classes[classes >= 0]
    others = company(groups)
    if not others.any() or (by_chance := _same_by_chance(classes)) == 1:
        return 0.0
    same = (company(groups, classes)[others > 0] / others[others > 0]).mean()
    return float((same - by_chance) / (1 - by_chance))


def sure_agreement(groups: Array, classes: Array, n_tried: int) -> float:
    """The `agreement` of labeled rows; 0 if it may be luck, or the groups are just the classes."""
    kept, by_chance = agreement(groups, classes), _same_by_chance(classes)
    n_later = len(groups) - len(set(groups))  # rows that could differ from their group's first
    n_agree = round(n_later * (by_chance + kept * (1 - by_chance)))
    is_sure = stats.binom.sf(n_agree - 1, n_later, by_chance) < CHANCE / n_tried
    return kept if is_sure and len(set(groups)) > len(set(classes)) else 0.0


def likeness(
    groups: Array, classes: Array, points: Array, n_tried: int, less_trend: bool = False
) -> float:
    """The share of the variance within classes that lies between groups; 0 if it may be luck.

    That is the intraclass correlation of an analysis of variance. With `less_trend`, what changes
    smoothly from group to group does not count: rows of one age are alike, but hardly more so than
    rows a year apart.
    """
    cells = np.unique(classes * len(groups) + groups, return_inverse=True)[1]
    sizes, firsts = np.bincount(cells), np.unique(cells, return_index=True)[1]
    has_next = np.diff(classes[firsts]) == 0
    n_between, n_within = has_next.sum(), len(cells) - len(sizes)
    points = points - means(points, classes)[classes]
    if not (n_between and n_within and points.any()):
        return 0.0
    centers = means(points, cells)
    within = ((points - centers[cells]) ** 2).sum() / n_within
    between = sizes @ (centers**2).sum(axis=1) / n_between
    if less_trend:
        place = groups - means(groups[:, None], classes)[classes, 0]
        on_a_line = ((place @ points) ** 2).sum() / (place @ place)
        off_the_line = (n_between * between - on_a_line) / max(n_between - 1, 1)
        pair_sizes = 2 / (1 / sizes[1:] + 1 / sizes[:-1])[has_next]
        steps = (pair_sizes * (np.diff(centers, axis=0)[has_next] ** 2).sum(axis=1)).mean() / 2
        # Small groups show less of a difference, so scale up to the size that `between` has.
        size = (len(cells) - sizes**2 @ (1 / np.bincount(classes)[classes[firsts]])) / n_between
        at_full_size = within + (steps - within) * size / pair_sizes.mean()
        if min(off_the_line, at_full_size) < between / 2:
            return 0.0
        between = min(between, off_the_line, steps)
    scatter = points.T @ points  # columns that vary together count as fewer
    n_columns = np.trace(scatter) ** 2 / (scatter**2).sum()
    chance = CHANCE / n_tried / 10  # on ranks the F test is approximate, so it gets a margin
    if between <= within * stats.f.isf(chance, n_columns * n_between, n_columns * n_within):
        return 0.0
    return float((between - within) / (between + (sizes.mean() - 1) * within))


def is_serial(column: pd.Series) -> bool:
    """Codes such as m12, or numbers that come in blocks or equally often, unlike a measurement."""
    values = column.dropna()
    if not is_number(values):
        return bool(values.astype(str).str.contains(r"\d").all())
    sizes, n_blocks = values.value_counts(), 1 + np.count_nonzero(np.diff(values))
    n_ties, n_adjacent = len(values) - len(sizes), len(values) - n_blocks
    in_blocks = len(sizes) >= MOSTLY * n_blocks and n_adjacent >= MOSTLY * n_ties
    return bool(in_blocks or (sizes == max(sizes.mode()[0], 2)).mean() >= MOSTLY)


def counts_from_1(column: pd.Series) -> bool:
    return is_number(column) and bool(column.min() == 1 and column.max() == column.nunique())


def are_consecutive(numbers: pd.Series) -> bool:
    return bool(np.median(np.diff(np.unique(numbers.dropna()))) == 1)


def class_jumps(groups: Array, classes: Array) -> bool:
    """Whether the class often changes from one group to the next, as along no measurement."""
    in_order = pd.crosstab(groups, classes).to_numpy().argmax(axis=1)
    n_changes = np.count_nonzero(np.diff(in_order))
    return bool(n_changes >= max(len(set(classes)), (1 - MOSTLY) * len(in_order)))


def are_shared(groups: Array) -> bool:
    return bool((company(groups) > 0).mean() >= MOSTLY)


def is_number(column: pd.Series) -> bool:
    return column.dtype.kind in "iuf"


def as_groups(column: pd.Series) -> Array:
    """A number from 0 for each value. A blank is a group of its own."""
    codes = pd.factorize(column)[0]
    return pd.factorize(np.where(codes < 0, -1 - np.arange(len(codes)), codes))[0]


def as_points(measured: pd.DataFrame) -> Array:
    """Standardized ranks, so that no unit and no outlier rules."""
    ranks = measured.rank()
    filled = ranks.fillna(ranks.mean()).fillna(0).to_numpy(float)
    return scale(filled) if filled.size else filled


def company(groups: Array, within: Array | int = 0) -> Array:
    """For each row, how many others are in its group, and agree with it in `within`."""
    cells = pd.factorize(within * (groups.max(initial=0) + 1) + groups)[0]
    return np.bincount(cells)[cells] - 1


def means(points: Array, groups: Array) -> Array:
    sums = np.zeros((groups.max() + 1, points.shape[1]))
    np.add.at(sums, groups, points)
    return sums / np.maximum(np.bincount(groups), 1)[:, None]


def _same_by_chance(classes: Array) -> float:
    return float(company(classes).mean() / (len(classes) - 1))
