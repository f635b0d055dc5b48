"""The steps of the your_data notebook: choose columns, compare methods, write predictions."""

import csv
import os
import re
from collections.abc import Mapping, Sequence
from pathlib import Path
from typing import Any

import numpy as np
import pandas as pd
from joblib import Parallel, delayed
from sklearn.base import BaseEstimator
from sklearn.compose import make_column_selector, make_column_transformer
from sklearn.dummy import DummyClassifier
from sklearn.ensemble import RandomForestClassifier
from sklearn.impute import SimpleImputer
from sklearn.linear_model import LogisticRegression
from sklearn.pipeline import Pipeline, make_pipeline
from sklearn.preprocessing import OneHotEncoder, StandardScaler

import vqlib
from vqlib.datasets.tables import find_column
from vqlib.experiments.sweeps import prepare, uses_unlabeled
from vqlib.models.labels import read_labels

__all__ = ["blank_unlabeled", "choose_columns", "compare", "prepared", "rivals", "write_rows"]

MAX_CATEGORIES = 20
_IDENTIFIER = re.compile(
    r"(?i:(.*[\W_])?id|id[\W_].*|#|n[or]\.?|index|unnamed: 0"
    r"|(row|sample|subject|patient|case|record|specimen)[\W_]?(id|n[or]\.?|num|number|#)?)"
    r"|.*[a-z]I[Dd]"
)


def choose_columns(
    table: pd.DataFrame, group: str = "", ignore: Sequence[str] = (), keep: Sequence[str] = ()
) -> tuple[pd.DataFrame, pd.Series | None, pd.DataFrame]:
    """Separate features from identifiers, which can give the class away.

    Parameters
    ----------
    table : DataFrame
        As from `read_table`. A named index counts as a column of identifiers.
    group : str, optional
        The column that says which rows are replicates of one another. By default it is a column
        of ten or more identifiers that repeat; of several, the one with the largest groups.
        Failing that, it is a column of texts that repeat but are too many for categories.
    ignore, keep : str or list of str
        Columns to set aside, and to use, whatever they look like.

    Returns
    -------
    X : DataFrame
        The features.
    groups : Series or None
        A number for each group. A row with a blank group is a group of its own.
    roles : DataFrame
        What became of each column, and why.

    Examples
    --------
    >>> import pandas as pd
    >>> table = pd.DataFrame({"id": [7, 8, 9], "mass": [1.5, 1.0, 2.5], "site": list("aab")})
    >>> choose_columns(table)[2]["role"].tolist()
    ['set aside: named like an identifier', 'number', 'category']
    """
    index = table.index
    table = table.reset_index(drop=index.name is None)
    names = list(table.columns)

    def named(columns: Any) -> list[str]:
        columns = [columns] if np.isscalar(columns) else columns
        return [names[find_column(str(column), names)] for column in columns]

    reasons = {name: _reason_to_set_aside(table[name]) for name in names}
    if index.name is not None:
        reasons[index.name] = "identifier"
    reasons |= dict.fromkeys(named(keep), "") | dict.fromkeys(named(ignore), "on request")
    repeating = [name for name in names if 10 <= table[name].nunique() < table[name].count()]
    repeating.sort(key=lambda name: table[name].nunique())  # a patient holds several visits
    candidates = [name for name in repeating if reasons[name].endswith("identifier")]
    candidates += [name for name in repeating if reasons[name].endswith("different texts")]
    groups = None
    for name in named(group) if group else candidates[:1]:
        reasons[name] = "gives the groups"
        codes = pd.factorize(table[name])[0]
        groups = pd.Series(np.where(codes < 0, -1 - np.arange(len(codes)), codes), index)
    X = table[[name for name in names if not reasons[name]]].set_axis(index)
    if X.columns.empty:
        raise ValueError(f"No column is left as a feature: {reasons}. Name some in keep=.")
    kinds = {name: "number" if table[name].dtype.kind in "iuf" else "category" for name in names}
    roles = {
        "column": names,
        "role": [f"set aside: {why}" if why else kinds[name] for name, why in reasons.items()],
        "distinct": table.nunique().to_numpy(),
        "blank": table.isna().sum().to_numpy(),
    }
    return X, groups, pd.DataFrame(roles)


def blank_unlabeled(y: pd.Series, unlabeled: Any = "auto") -> pd.Series:
    """The labels, with NaN in place of a mark such as "-1", by the classifiers' own rule.

    Examples
    --------
    >>> import pandas as pd
    >>> blank_unlabeled(pd.Series(["setosa", "-1"])).tolist()
    ['setosa', nan]
    """
    return y.where(read_labels(y, unlabeled).codes >= 0)


def _reason_to_set_aside(column: pd.Series) -> str:
    values, distinct = column.dropna(), column.nunique()
    is_number = column.dtype.kind in "iuf"
    if len(values) < len(column) / 5:
        return "mostly blank"
    if distinct == 1 and (is_number or len(values) == len(column)):  # "x" or blank says something
        return "constant"
    if is_number and (values % 1 != 0).any():
        return ""
    if _IDENTIFIER.fullmatch(str(column.name)):
        return "named like an identifier"
    if not is_number:
        is_unique = distinct > max(len(values) / 2, 2)
        return "too many different texts" if is_unique or distinct > MAX_CATEGORIES else ""
    in_order = values.is_monotonic_increasing or values.is_monotonic_decreasing
    is_dense = values.max() - values.min() < 2 * len(values)
    counts_rows = distinct == len(values) >= 10 and (in_order or is_dense)
    return "looks like a row number" if counts_rows else ""


def prepared(model: BaseEstimator) -> Pipeline:
    """The model, behind steps that standardize numbers and give each category a 0/1 column.

    In cross-validation those steps, too, are fitted to the training rows alone.

    Examples
    --------
    >>> import pandas as pd
    >>> X = pd.DataFrame({"mass": [10.0, 30.0], "site": ["a", "b"]})
    >>> prepared(vqlib.FSNG())[:-1].fit_transform(X)
    array([[-1.,  1.,  0.],
           [ 1.,  0.,  1.]])
    """
    encoder = make_column_transformer(
        (StandardScaler(), make_column_selector(dtype_include="number")),
        (OneHotEncoder(handle_unknown="ignore"), make_column_selector(dtype_exclude="number")),
        sparse_threshold=0,
        verbose_feature_names_out=False,
    )
    return make_pipeline(encoder, model)


def rivals(random_state: int = 0) -> dict[str, BaseEstimator]:
    """The methods to compare, by name: a baseline, three of vqlib's, and two usual choices.

    Examples
    --------
    >>> list(rivals())[:2]
    ['majority class', 'PrototypeClassifier']
    """
    tree = vqlib.TTOSOM(topology=vqlib.tree(2, 6))
    return {
        "majority class": DummyClassifier(),
        "PrototypeClassifier": vqlib.PrototypeClassifier(random_state=random_state),
        "FSNG": vqlib.FSNG(random_state=random_state),
        "TTOSOM": vqlib.ClusterThenLabel(tree, random_state=random_state),
        "logistic regression": make_pipeline(SimpleImputer(), LogisticRegression(max_iter=1000)),
        "random forest": RandomForestClassifier(50, random_state=random_state),
    }


def compare(
    models: Mapping[str, BaseEstimator],
    X: pd.DataFrame,
    y: pd.Series,
    groups: pd.Series | None = None,
    *,
    n_splits: int = 5,
    random_state: int = 0,
    n_jobs: int = 1,
) -> tuple[pd.DataFrame, pd.DataFrame]:
    """Cross-validate each model, `prepared`, on the same folds of the labeled rows.

    Only None and NaN in y mean no label: see `blank_unlabeled`. Semi-supervised models also train
    on those rows, as in `sweep`; others get the labeled ones only.

    Returns
    -------
    scores : DataFrame
        For each model, in percent: accuracy, its lowest and highest fold, and balanced accuracy.
    recalls : DataFrame
        Classes x models: the percentage of the class's rows that were recognized.

    Examples
    --------
    >>> X, y = vqlib.datasets.load("wine")
    >>> scores, recalls = compare({"FSNG": vqlib.FSNG(random_state=0)}, X, y)
    >>> bool(scores.loc["FSNG", "accuracy"] > 90), recalls.shape
    (True, (3, 1))
    """
    codes, classes = pd.factorize(pd.Series(y), sort=True)
    if len(classes) < 2:
        raise ValueError(f"Labels of two or more classes are needed; found {list(classes)}.")
    splitter = vqlib.LabeledKFold(n_splits, random_state=random_state, unlabeled=-1)
    folds = list(splitter.split(X, codes, groups))
    tested = np.concatenate([test for _, test in folds])
    fold_of = np.concatenate([np.full(len(test), k) for k, (_, test) in enumerate(folds)])
    hits = {}
    with Parallel(n_jobs=n_jobs) as parallel:
        for name, model in models.items():
            jobs = (delayed(_predict)(prepare(model, classes), X, codes, *fold) for fold in folds)
            hits[name] = 100.0 * (np.concatenate(parallel(jobs)) == codes[tested])
    right = pd.DataFrame(hits)
    recalls = right.groupby(np.asarray(classes)[codes[tested]]).mean()
    by_fold = right.groupby(fold_of).mean()
    scores = {
        "accuracy": right.mean(),
        "worst fold": by_fold.min(),
        "best fold": by_fold.max(),
        "balanced accuracy": recalls.mean(),
    }
    return pd.DataFrame(scores).rename_axis("method"), recalls.rename_axis("class")


def _predict(
    model: BaseEstimator, X: pd.DataFrame, y: np.ndarray, train: np.ndarray, test: np.ndarray
) -> np.ndarray:
    labeled = train[y[train] >= 0]
    if len(set(y[labeled])) == 1:  # the only answer there is; some models refuse to give it
        return np.full(len(test), y[labeled[0]])
    rows = train if uses_unlabeled(model) else labeled
    X = X.copy()
    X.loc[:, X.iloc[rows].isna().all() & (X.dtypes == "float64")] = 0.0  # nothing to learn from
    return prepared(model).fit(X.iloc[rows], y[rows]).predict(X.iloc[test])


def write_rows(rows: pd.DataFrame, path: str | os.PathLike[str]) -> None:
    """Write a table as xlsx or CSV, so that a spreadsheet takes no text for a formula.

    In xlsx, text is stored as text, unchanged. CSV has no types, so there a text that starts
    with =, +, - or @ gets an apostrophe in front.

    Examples
    --------
    >>> import pandas as pd
    >>> path = getfixture("tmp_path") / "rows.csv"
    >>> write_rows(pd.DataFrame({"id": ["007"], "class": ["=1+1"], "count": [2.0]}), path)
    >>> path.read_text("utf-8-sig").splitlines()
    ['id,class,count', "007,'=1+1,2"]
    """
    cells = [list(rows.columns), *rows.astype(object).where(rows.notna(), None).to_numpy().tolist()]
    if Path(path).suffix.lower() == ".xlsx":
        if len(cells) > 2**20 or len(cells[0]) > 2**14:
            raise ValueError(f"A spreadsheet cannot hold a table of {rows.shape}. Write CSV.")
        return _write_workbook(cells, path)
    with open(path, "w", encoding="utf-8-sig", newline="") as file:  # Excel needs the BOM
        csv.writer(file, lineterminator="\n").writerows(map(_as_csv, row) for row in cells)


def _as_csv(cell: Any) -> Any:
    if isinstance(cell, float):
        return str(cell).removesuffix(".0")
    is_formula = isinstance(cell, str) and re.match(r"(?!-[\d.]+\Z)\s*[=+\-@]", cell)
    return f"'{cell}" if is_formula else cell


def _write_workbook(cells: list[list[Any]], path: str | os.PathLike[str]) -> None:
    from openpyxl import Workbook  # slow to import
    from openpyxl.cell.cell import ILLEGAL_CHARACTERS_RE, WriteOnlyCell

    def as_text(text: str) -> Any:
        cell = WriteOnlyCell(sheet, ILLEGAL_CHARACTERS_RE.sub("\ufffd", text))
        cell.data_type = "s"
        return cell

    book = Workbook(write_only=True)
    sheet = book.create_sheet("rows")
    for row in cells:
        sheet.append([as_text(cell) if isinstance(cell, str) else cell for cell in row])
    book.save(path)
