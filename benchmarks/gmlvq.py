"""GMLVQ beside sklvq's, on the same folds of several tables. `gmlvq_fits.py` makes the fits."""

import io
import subprocess
import sys
import tempfile
from pathlib import Path
from typing import Any

import numpy as np
import pandas as pd
from common import HERE, header, measure, row
from environments import SKLVQ
from sklearn.model_selection import StratifiedKFold
from sklearn.preprocessing import StandardScaler

import vqlib

N_FOLDS = 3
PER_CLASS = (1, 3)  # prototypes
BUNDLED = ("iris", "wine", "glass", "wdbc")
# The R package of each, and a table with the label in its last column.
FROM_R = {
    "olive": ("dslabs", "olive[c(3:10, 2)]"),  # the fatty acids, and the area of Italy
    "Sonar": ("mlbench", "Sonar"),
    "Ionosphere": ("mlbench", "Ionosphere"),
    "Vehicle": ("mlbench", "Vehicle"),
}


def tables() -> dict[str, tuple[Any, Any]]:
    found = {name: vqlib.datasets.load(name) for name in BUNDLED}
    for name, (package, table) in FROM_R.items():
        script = f"data({name}, package='{package}'); write.csv({table}, row.names=FALSE)"
        text = subprocess.check_output([SKLVQ.program("Rscript"), "-e", script])
        frame = pd.read_csv(io.BytesIO(text))
        found[name.lower()] = frame.iloc[:, :-1], frame.iloc[:, -1]
    return found


def write_splits(folder: Path) -> pd.DataFrame:
    """Save one file for each fit, and say in the same order what each is."""
    splits: list[dict[str, Any]] = []
    for name, (X, labels) in tables().items():
        y = pd.factorize(labels, sort=True)[0]
        title = f"{name}, {X.shape[0]} x {X.shape[1]}, {y.max() + 1} classes"
        folds = StratifiedKFold(N_FOLDS, shuffle=True, random_state=0).split(X, y)
        for seed, (rows, _) in enumerate(folds):
            train = np.isin(np.arange(len(X)), rows)
            scaled = StandardScaler().fit(X[train]).transform(X)
            for per_class in PER_CLASS:
                file = folder / f"{len(splits):04}.npz"
                np.savez(file, X=scaled, y=y, train=train, per_class=per_class, seed=seed)
                splits.append({"table": title, "per_class": per_class})
    return pd.DataFrame(splits)


def with_error(values: pd.Series) -> str:
    return f"{values.mean():+.1f} ± {values.sem():.1f}"


def report() -> None:
    pythons = {"vqlib": sys.executable, "sklvq": SKLVQ.program("python")}
    with tempfile.TemporaryDirectory() as folder:
        fits = write_splits(Path(folder))
        for package, python in pythons.items():
            numbers = measure(python, HERE / "gmlvq_fits.py", package, folder)
            fits[[f"{package}_seconds", package]] = np.reshape(numbers, (-1, 2))
    fits["lead"] = fits["vqlib"] - fits["sklvq"]

    header(
        "table", "prototypes a class", "vqlib, s", "sklvq, s", "ratio",
        "vqlib, %", "sklvq, %", "difference",
    )  # fmt: skip
    for per_class, of_size in fits.groupby("per_class"):
        by_table = of_size.groupby("table", sort=False)
        for title, folds in by_table:
            summarize(title, per_class, folds)
        summarize("**mean**", per_class, by_table.mean())


def summarize(title: str, per_class: int, fits: pd.DataFrame) -> None:
    mean = fits.mean(numeric_only=True)
    ours, theirs = mean["vqlib_seconds"], mean["sklvq_seconds"]
    row(
        title, per_class, f"{ours:.2f}", f"{theirs:.2f}", f"{theirs / ours:.1f}",
        f"{mean['vqlib']:.1f}", f"{mean['sklvq']:.1f}", with_error(fits["lead"]),
    )  # fmt: skip
