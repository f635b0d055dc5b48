"""Data for the chapters on the FSNG report: real spectra, and classes whose truth is known."""

from importlib.resources import files
from typing import Any

import numpy as np
import pandas as pd
from scipy.special import softmax
from sklearn.utils import check_random_state

from vqlib.core import Array
from vqlib.core.limits import check_count

CENTERS = np.array([[-0.8, 0.0], [0.8, 0.0], [3.2, 2.2]])


def overlapping_classes(
    n_samples: int = 600, *, random_state: Any = None
) -> tuple[Array, Array, Array]:
    """Three equally likely Gaussian classes in the plane, each with a standard deviation of 1.

    Classes 0 and 1 overlap so much that they form one cloud. Class 2 lies mostly apart.

    Parameters
    ----------
    n_samples : int, default=600
    random_state : int, RandomState or None

    Returns
    -------
    X : ndarray of shape (n_samples, 2)
    y : ndarray of shape (n_samples,)
    posterior : ndarray of shape (n_samples, 3)
        The true probability of each class at each row, by Bayes's rule. It is also a fuzzy label.

    Examples
    --------
    >>> X, y, posterior = vqlib.datasets.overlapping_classes(10_000, random_state=0)
    >>> round(float(posterior.max(axis=1).mean()), 1)  # no classifier can do better
    0.8
    """
    n_samples, rng = check_count("n_samples", n_samples, 1, 10**7), check_random_state(random_state)
    y = rng.randint(len(CENTERS), size=n_samples)
    X = CENTERS[y] + rng.randn(n_samples, 2)
    return X, y, softmax(-((X[:, None] - CENTERS) ** 2).sum(axis=-1) / 2, axis=1)


def tecator() -> tuple[pd.DataFrame, pd.Series]:
    """Near-infrared spectra of 215 samples of meat, and their fat content.

    Recorded on a Tecator Infratec Food and Feed Analyzer. A publication that uses the data is to
    name that instrument and company: see the permission note in ``vqlib/datasets/data/README.md``.

    Returns
    -------
    X : DataFrame
        The absorbance in 100 channels, which run from 850 to 1050 nm.
    fat : Series
        In percent.

    Examples
    --------
    >>> X, fat = vqlib.datasets.tecator()
    >>> X.shape, int((fat > 20).sum())
    ((215, 100), 77)
    """
    with (files("vqlib.datasets") / "data" / "tecator.csv").open("rb") as file:
        table = pd.read_csv(file, dtype=str).astype(float)
    return table.drop(columns="fat"), table["fat"]
