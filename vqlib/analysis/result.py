"""What `analyze` found, as tables and as files."""

import os
from dataclasses import dataclass
from functools import cached_property
from pathlib import Path

import numpy as np
import pandas as pd

from vqlib.analysis import page, summary, trust
from vqlib.analysis.features import Features
from vqlib.analysis.files import File, Table
from vqlib.analysis.methods import OURS
from vqlib.classifier.prototype_classifier import PrototypeClassifier
from vqlib.runner.folders import new_folder
from vqlib.storage import save
from vqlib.tables.spreadsheets import fits_a_sheet, write_rows

NOVEL = 0.99  # about 1% of rows like the training rows exceed it
DECIMALS = 3
FILES = ("report.html", "predictions.csv", "predictions.xlsx", "model.npz", "summary.txt")


@dataclass(frozen=True, repr=False, eq=False)
class Analysis:
    """What `analyze` returns. Print it for a few plain lines.

    In its tables of rows, `row` counts from 1 below the header, and blank rows count.

    Attributes
    ----------
    model : PrototypeClassifier
        Fitted to all rows, or the one that was applied.

    Examples
    --------
    >>> import pathlib, tempfile
    >>> folder = pathlib.Path(tempfile.mkdtemp())
    >>> X, y = vqlib.datasets.load("iris")
    >>> X.assign(species=y).to_csv(folder / "iris.csv", index=False)
    >>> result = vqlib.analyze(folder / "iris.csv", n_splits=2, compare=False)
    >>> result.confusion.loc["Iris-setosa"].tolist()
    [50, 0, 0]
    >>> result.save(folder / "results").name, result.save(folder / "results").name
    ('results', 'results-2')
    """

    table: Table
    features: Features
    model: PrototypeClassifier
    answers: pd.DataFrame  # the model's, for each row of the table
    batch: pd.Index  # the rows to label next
    trials: pd.DataFrame  # each method's held-out predictions, under the row's position
    is_applied: bool

    @property
    def predictions(self) -> pd.DataFrame:
        """The file's rows, with predicted, confidence, novelty, gaps and a note on each.

        A labeled row that was learned from also has what was predicted while it was held out.
        """
        added = self.answers.reindex(range(self.table.n_rows))
        added["gaps"] = added["gaps"].fillna(self.features.X.shape[1]).astype(int)
        if not self.is_applied:
            added = added.join(self.held_out[["predicted", "confidence"]].add_prefix("held_out_"))
        notes = {
            "empty": added.index[added["predicted"].isna()],
            "suspect label": self.suspects.index - 1,
            "novel": self.novel.index - 1,
            "label next": self.batch,
        }
        note = pd.Series("", added.index)
        for text, rows in notes.items():
            note[rows] += f", {text}"
        added = added.round(DECIMALS).assign(note=note.str.removeprefix(", "))
        return _counted_from_1(_beside(self.table.rows.reindex(added.index), added))

    @property
    def set_aside(self) -> dict[str, str]:
        """The columns that are no features, each with the reason."""
        return self.features.reasons

    @property
    def columns(self) -> pd.DataFrame:
        """What became of each column. Those set aside come first, and then the most relevant."""
        X, aside = self.features.X, self.table.rows[list(self.set_aside)]
        relevance = pd.Series(100 * self.model.relevances_, self.model.columns_)[X.columns]
        kinds = {name: "number" if X[name].dtype.kind in "iuf" else "category" for name in X}
        roles = {
            "role": pd.Series(
                {n: f"set aside: {why}" for n, why in self.set_aside.items()} | kinds
            ),
            "blank": pd.concat([aside, X], axis=1).isna().sum(),
            "relevance (%)": relevance,
        }
        order = [*aside, *relevance.sort_values(ascending=False, kind="stable").index]
        return pd.DataFrame(roles).loc[order].rename_axis("column")

    @cached_property
    def held_out(self) -> pd.DataFrame:
        """For each labeled row, by position: its label, and what it was given while held out."""
        ours = self.trials[self.trials["method"] == OURS]
        return ours[["label", "predicted", "confidence"]].sort_index()

    @property
    def accuracy(self) -> float:
        """The percentage of held-out predictions that are right; NaN if no row has a label."""
        return float(trust.percent_right(self.held_out).mean())

    @property
    def scores(self) -> pd.DataFrame:
        """For each method, in percent: accuracy, its worst and best fold, balanced accuracy."""
        return trust.scores(self.trials)

    @property
    def confusion(self) -> pd.DataFrame:
        """Held-out rows, counted by their label (down) and the predicted class (across)."""
        return trust.confusion(self.held_out)

    @property
    def by_class(self) -> pd.DataFrame:
        """How many of each class's held-out rows were recognized."""
        return trust.by_class(self.held_out)

    @property
    def by_confidence(self) -> pd.DataFrame:
        """How often held-out predictions were right, at each level of confidence."""
        return trust.by_confidence(self.held_out)

    @property
    def specimens(self) -> pd.Series:
        """A number for each row, which its replicates share."""
        groups, rows = self.features.groups, self.answers.index
        return pd.Series(np.arange(len(rows)) if groups is None else groups, rows)

    @property
    def suspects(self) -> pd.DataFrame:
        """Labeled rows that, held out, got another class with a confidence of 0.7 or more."""
        rows = self.held_out.index  # a saved model has learned from other specimens than these
        specimens = rows.to_series() if self.is_applied else self.specimens[rows]
        return self._named(trust.suspects(self.held_out, specimens))

    @property
    def novel(self) -> pd.DataFrame:
        """Rows with a novelty above 0.99, whose class is not to be trusted; the strangest first."""
        rows = self.answers[self.answers["novelty"] > NOVEL].drop(columns="gaps")
        return self._named(rows.sort_values("novelty", ascending=False, kind="stable"))

    @property
    def to_label(self) -> pd.DataFrame:
        """A varied batch of unlabeled rows that the model is unsure of."""
        return self._named(self.answers.loc[self.batch, ["predicted", "confidence"]])

    def _named(self, rows: pd.DataFrame) -> pd.DataFrame:
        names = self.table.rows.loc[rows.index, self.table.identifiers]
        return _counted_from_1(_beside(names, rows))

    def save(self, folder: File = "results") -> Path:
        """Write report.html, predictions.csv and .xlsx, model.npz and summary.txt.

        Nothing is overwritten: if the folder has such a file, they go to folder-2, and so on.

        Returns
        -------
        Path
            The folder that was used.
        """
        folder, rows = Path(folder).expanduser().resolve(), self.predictions
        if any(os.path.lexists(folder / name) for name in FILES):
            folder = new_folder(folder.parent, folder.name, first=2)
        folder.mkdir(parents=True, exist_ok=True)
        save(self.model, folder / "model.npz")
        write_rows(rows, folder / "predictions.csv")
        if fits_a_sheet(rows):
            write_rows(rows, folder / "predictions.xlsx")
        (folder / "report.html").write_text(page.render(self), encoding="utf-8")
        where = f"Open report.html, in {folder}. The predictions and model.npz are there too."
        (folder / "summary.txt").write_text(f"{self}\n{where}\n", encoding="utf-8")
        return folder

    def __repr__(self) -> str:
        return "\n".join(summary.lines(self))


def _counted_from_1(rows: pd.DataFrame) -> pd.DataFrame:
    return rows.set_axis(pd.Index(rows.index + 1, name="row"))


def _beside(theirs: pd.DataFrame, ours: pd.DataFrame) -> pd.DataFrame:
    """Side by side. A column of the file that has one of our names gets "(file)" after it."""
    renamed = {}
    for name in theirs.columns.intersection(ours.columns):
        renamed[name] = f"{name} (file)"
        while renamed[name] in theirs:
            renamed[name] += " (file)"
    return theirs.rename(columns=renamed).join(ours)
