"""The C4.5 decision tree (Quinlan, 1993; release 8), as Weka's J48 grows and prunes it."""

import math
from collections.abc import Iterator
from dataclasses import dataclass
from functools import cached_property

import numpy as np
from numpy.typing import NDArray
from scipy.special import ndtri

from vqlib.baselines.base import Baseline, information

# Weka's values, which its trees depend on.
TOLERANCE = 1e-6  # numbers this close count as equal
LEAST_GAP = 1e-5  # no cut falls between values closer than this
# A branch needs this share of a mean class's rows, kept within these two numbers of rows.
BRANCH_SHARE, BRANCH_ROWS = 0.1, (2, 25)
GAIN_SLACK = 1e-3  # a gain this little below the mean still competes
PRUNING_SLACK = 0.1  # of an error, in favor of the smaller tree
CONFIDENCE = 0.25  # of the pessimistic estimate of errors
Z = float(ndtri(1 - CONFIDENCE))


@dataclass
class Node:
    """A leaf, or a test `row[feature] <= threshold` with a branch for yes and one for no."""

    counts: NDArray  # of the training rows that arrive here, by class
    feature: int = 0
    threshold: float = 0.0
    branches: tuple["Node", ...] = ()

    def send(self, X: NDArray, rows: NDArray) -> Iterator[tuple["Node", NDArray]]:
        """Each branch, with those of the rows that take it."""
        left = X[rows, self.feature] <= self.threshold + TOLERANCE
        return zip(self.branches, (rows[left], rows[~left]), strict=False)

    def leaves(self) -> list["Node"]:
        return [leaf for branch in self.branches for leaf in branch.leaves()] or [self]

    @cached_property
    def errors(self) -> float:
        """Those on its training rows, if it is a leaf."""
        return self.counts.sum() - self.counts.max()


def first_highest(values: NDArray) -> NDArray:
    return (values >= values.max(axis=0) - TOLERANCE).argmax(axis=0)


def best_split(X: NDArray, one_hot: NDArray) -> tuple[int, float] | None:
    """The feature and the midpoint of highest gain ratio, if any split is worth making."""
    n, n_classes = one_hot.shape
    order, total = X.argsort(axis=0), one_hot.sum(axis=0)
    values, below = np.take_along_axis(X, order, axis=0), one_hot[order[:-1]].cumsum(axis=0)
    sizes = np.column_stack([np.arange(1, n), np.arange(n - 1, 0, -1)])  # left and right of a cut
    large = sizes.min(axis=1) >= np.clip(BRANCH_SHARE * n / n_classes, *BRANCH_ROWS) - TOLERANCE
    allowed = large[:, None] & (values[:-1] + LEAST_GAP < values[1:])
    gains, left = np.full(allowed.shape, -np.inf), below[allowed]
    gains[allowed] = (information(total) - information(left) - information(total - left)) / n
    cuts = first_highest(gains)  # one offer per feature, which pays for its number of candidates
    gain = gains[cuts, np.arange(len(cuts))] - np.log2(np.maximum(allowed.sum(axis=0), 1)) / n
    valid = gain > TOLERANCE
    if not valid.any():
        return None
    good = valid & (gain >= gain[valid].mean() - GAIN_SLACK)
    feature = int(first_highest(np.where(good, gain * n / information(sizes[cuts]), -np.inf)))
    return feature, values[cuts[feature] : cuts[feature] + 2, feature].mean()


def grow(X: NDArray, one_hot: NDArray, rows: NDArray) -> Node:
    """Split until no split is worth making. Keep only subtrees that save training errors."""
    node = Node(one_hot[rows].sum(axis=0))
    if len(rows) < 2 * BRANCH_ROWS[0] or not node.errors:
        return node
    if not (split := best_split(X[rows], one_hot[rows])):
        return node
    node.feature, midpoint = split
    column = X[:, node.feature]
    node.threshold = column[column <= midpoint + TOLERANCE].max()
    left = column[rows] <= node.threshold + TOLERANCE
    node.branches = grow(X, one_hot, rows[left]), grow(X, one_hot, rows[~left])
    if sum(leaf.errors for leaf in node.leaves()) >= node.errors:
        node.branches = ()
    return node


def pessimistic_errors(y: NDArray) -> float:
    """An upper estimate of the errors of a leaf whose rows have the classes y."""
    if not (n := len(y)):
        return 0.0
    if not (errors := n - max(np.bincount(y).tolist())):
        return n * (1 - CONFIDENCE ** (1 / n))
    rate = (errors + 0.5) / n  # then the upper end of Wilson's interval
    margin = Z * math.sqrt(rate * (1 - rate) / n + Z**2 / (4 * n**2))
    return n * (rate + Z**2 / (2 * n) + margin) / (1 + Z**2 / n)


def expected_errors(node: Node, X: NDArray, y: NDArray, rows: NDArray) -> float:
    """The pessimistic errors of a subtree, were it given these rows."""
    if not node.branches:
        return pessimistic_errors(y[rows])
    return sum(expected_errors(branch, X, y, part) for branch, part in node.send(X, rows))


def prune(node: Node, X: NDArray, y: NDArray, rows: NDArray) -> tuple[Node, float]:
    """From the bottom up, replace a subtree by a leaf, or by its larger branch, if no worse.

    Return what remains, and its expected errors.
    """
    counts = np.bincount(y[rows], minlength=len(node.counts))
    as_leaf = pessimistic_errors(y[rows])
    if not node.branches:
        return Node(counts), as_leaf
    (left, on_left), (right, on_right) = (prune(b, X, y, part) for b, part in node.send(X, rows))
    larger = left if left.counts.sum() > right.counts.sum() else right
    as_tree, raised = on_left + on_right, expected_errors(larger, X, y, rows)
    if as_leaf <= min(as_tree, raised) + PRUNING_SLACK + TOLERANCE:
        return Node(counts), as_leaf
    if raised <= as_tree + PRUNING_SLACK + TOLERANCE:
        return prune(larger, X, y, rows)
    return Node(counts, node.feature, node.threshold, (left, right)), as_tree


class C45(Baseline):
    """Weka's `J48` with its defaults: confidence 0.25, two rows a leaf, subtree raising.

    As in Weka, values less than 1e-5 apart are never split, so rescale features that small.

    Parameters
    ----------
    classes : sequence, optional
        Every class, in the order that decides ties. By default, those of y, sorted.

    Examples
    --------
    >>> X, y = vqlib.datasets.load("iris")
    >>> tree = vqlib.baselines.C45().fit(X, y).tree_
    >>> X.columns[tree.feature], float(tree.threshold), len(tree.leaves())
    ('petal_width', 0.6, 5)
    """

    def _fit(self, X: NDArray, y: NDArray, n_classes: int) -> None:
        one_hot, rows = np.eye(n_classes)[y], np.arange(len(X))
        self.tree_, _ = prune(grow(X, one_hot, rows), X, y, rows)

    def _support(self, X: NDArray) -> NDArray:
        support = np.empty((len(X), len(self.classes_)))
        pending = [(self.tree_, np.arange(len(X)))]
        while pending:
            node, rows = pending.pop()
            support[rows] = node.counts  # its branches, if any, overwrite this
            pending.extend(node.send(X, rows))
        return support
