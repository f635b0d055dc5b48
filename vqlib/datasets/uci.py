"""The six UCI data sets of Astudillo and Oommen (2011). Credits are in data/README.md."""

from importlib.resources import files

import pandas as pd

NAMES = ("iris", "wdbc", "glass", "wine", "yeast", "wine_quality")  # in the order of Table 2


def load(name: str) -> tuple[pd.DataFrame, pd.Series]:
    """Load a data set that ships with the package (CC BY 4.0).

    Parameters
    ----------
    name : str
        One of `NAMES`, or "iris_fisher": Iris with two of UCI's rows corrected.

    Returns
    -------
    X : DataFrame
        The features, unscaled, with the rows in UCI's order.
    y : Series
        The classes, as text.

    Examples
    --------
    >>> X, y = vqlib.datasets.load("wine")
    >>> X.shape, sorted(set(y))
    ((178, 13), ['1', '2', '3'])
    """
    known = (*NAMES, "iris_fisher")
    if name not in known:
        raise ValueError(f"There is no data set {name!r}. Choose from {', '.join(known)}.")
    with (files("vqlib.datasets") / "data" / f"{name}.csv").open("rb") as file:
        table = pd.read_csv(file, dtype=str)
    return table.drop(columns="class").astype(float), table["class"]
