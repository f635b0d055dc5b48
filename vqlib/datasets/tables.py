"""Read a table as people save it. What could be read in two ways is refused, not guessed."""

import os
import re
import unicodedata
from collections.abc import Sequence
from dataclasses import dataclass
from pathlib import Path
from typing import Literal

import numpy as np
import pandas as pd

from vqlib.datasets import formats

Column = str | int  # a name, or a position from 0
Header = Literal["auto"] | bool | int | None

_NUMBER = r"[+-]?(?:(?:\d+|[1-9]\d{0,2}(?:[G '’]\d{3})+)(?:D\d*)?|D\d+)(?:[eE][+-]?\d+)?"
_WITH_POINT = re.compile(_NUMBER.replace("G", ",").replace("D", r"\."))
_WITH_COMMA = re.compile(_NUMBER.replace("G", ".").replace("D", ","))
_AMOUNT = re.compile(r"-?[(<>$€£]? ?-?\d+([.,]\d+)? ?[-)%€]?")  # (5), 5% and <5 are not categories
_CODE = re.compile(r"0\d+|\d{16,}")  # as a number, it would lose digits
_NO_NUMBER = {"", "na", "nan", "n/a", "#n/a", "null"}  # missing, in a column of numbers only
_SUMMARY = re.compile(r"(grand )?(totals?|sum|summe|gesamt|mean|average):?", re.IGNORECASE)


def read_table(
    path: str | os.PathLike[str],
    *,
    label: Column | None = -1,
    id: Column | None = None,
    header: Header = "auto",
    sheet: str | int | None = None,
    text: Column | Sequence[Column] = (),
    decimal: Literal[".", ","] | None = None,
    encoding: str | None = None,
) -> tuple[pd.DataFrame, pd.Series | None]:
    """Read features and labels from a CSV, TSV, xlsx or ARFF file.

    Parameters
    ----------
    path : str or Path
        The file. Unless it ends in .xlsx, .xlsm or .arff, it is read as delimited text.
    label : str, int or None
        The column of classes: a name, in any letter case, or a position from 0. The default is
        the last column, unless that looks like measurements or identifiers.
    id : str or int, optional
        A column of identifiers. It becomes the index, so that it is no feature.
    header : "auto", bool, int or None
        Whether the columns have names, or how many rows stand above the names, as in pandas.
    sheet : str or int, optional
        The sheet of a workbook. It is needed where several hold a table.
    text : str, int or a list of them
        Columns to keep as text, whatever they look like.
    decimal : "." or ",", optional
        The decimal mark. It is needed where no number shows whether 1,234 is near 1 or 1000.
    encoding : str, optional
        The encoding of a text file, such as "cp1252". By default it is detected.

    Returns
    -------
    X : DataFrame
        Columns of numbers as floats and others as text, with NaN where a cell is missing.
    y : Series or None
        The labels as text, with NaN for an empty cell or "?". None if `label` is None.

    Raises
    ------
    ValueError
        If the file is damaged, ambiguous or too large. The message names the cause.

    Examples
    --------
    >>> path = getfixture("tmp_path") / "my.csv"
    >>> _ = path.write_text("Sample;Length;Class\\n007;5,1;setosa\\n008;4,9;\\n")
    >>> X, y = vqlib.read_table(path, label="class", id="sample")
    >>> X.to_dict(), y.tolist()
    ({'Length': {'007': 5.1, '008': 4.9}}, ['setosa', nan])
    """
    file = Path(path).expanduser()
    as_text = [text] if isinstance(text, str | int) else list(text)
    try:
        if decimal not in (None, ".", ","):
            raise ValueError(f'decimal must be "." or ",", not {decimal!r}.')
        formats.check_size(file.stat().st_size, formats.MAX_FILE_BYTES, "bytes")
        suffix, separator, declared = file.suffix.lower(), "", list[int]()
        if suffix in (".xls", ".xlsb", ".ods", ".numbers"):
            raise ValueError(f"Save it as xlsx or CSV: {suffix} files are not supported.")
        if suffix in (".xlsx", ".xlsm"):
            rows = formats.read_workbook(file, sheet)
        elif suffix == ".arff":
            rows, declared = formats.read_arff(formats.decode(file, encoding))
            header = -1  # the names are row 0
        else:
            rows, separator = formats.read_delimited(formats.decode(file, encoding))
        given, body = _split_header(_Cells.of(rows), header, [label, id])
        if separator:
            _check_widths(rows, body, named=given is not None)
        names, body = _name_columns(given, body)
        label_at, id_at = (None if c is None else find_column(c, names) for c in (label, id))
        verbatim = {*declared, *(find_column(column, names) for column in as_text)}
        table = _convert(names, body, {label_at, id_at, *verbatim}, decimal, separator)
        _check_last_row(body, label_at)
        if label_at is not None:
            if label_at == id_at:
                raise ValueError(f"Column {names[label_at]!r} cannot be both label and id.")
            if label == -1:
                _check_default_label(names[label_at], body[:, label_at])
        for j in np.flatnonzero(table.dtypes != "float64"):
            is_category = j == label_at or 3 * table[names[j]].nunique() <= 2 * len(table)
            if is_category and j != id_at and j not in verbatim:
                _check_spelling(names[j], body[:, j])
        if id_at is not None:
            table = table.set_index(names[id_at])
        y = None if label_at is None else table.pop(names[label_at])
        if table.columns.empty:
            raise ValueError("It has no feature column. Separate columns by , ; | or tabs.")
    except ValueError as error:
        raise ValueError(f"Cannot read {file.name}. {error}") from None
    return table, y


@dataclass
class _Cells:
    """Arrays of one shape: each cell's text, its row in the file, and its two readings."""

    text: np.ndarray
    row: np.ndarray
    point: np.ndarray  # its value if the decimal mark is a point, or NaN
    comma: np.ndarray

    @classmethod
    def of(cls, rows: formats.Rows) -> "_Cells":
        if not rows:
            raise ValueError("It is empty.")
        grid = np.full((len(rows), max(map(len, rows.values()))), "", dtype=object)
        for line, cells in zip(grid, rows.values(), strict=True):
            line[: len(cells)] = cells
        codes, distinct = pd.factorize(grid.ravel(), use_na_sentinel=False)
        codes = codes.reshape(grid.shape)
        read = np.fromiter(map(_read_cell, distinct), dtype="O,f8,f8", count=len(distinct))[codes]
        row = np.broadcast_to(np.array(list(rows))[:, None], grid.shape)
        return cls(read["f0"], row, read["f1"], read["f2"])

    def __getitem__(self, where: object) -> "_Cells":
        return _Cells(*(array[where] for array in vars(self).values()))

    @property
    def value(self) -> np.ndarray:
        return np.where(np.isnan(self.point), self.comma, self.point)

    def words(self) -> np.ndarray:
        """Which cells are neither a number nor a usual way to write that one is missing."""
        found = np.isnan(self.value)
        found[found] = [cell.lower() not in _NO_NUMBER for cell in self.text[found]]
        return found

    def are_numbers(self) -> bool:
        """Whether this column is meant as numbers, though it may hold stray words."""
        words, numbers = self.text[self.words()], self.text[~np.isnan(self.value)]
        if all(map(str.isdigit, numbers)) and any(map(_CODE.fullmatch, numbers)):
            return False
        amounts = sum(1 for word in words if _AMOUNT.fullmatch(word))
        return len(numbers) + amounts >= len(words) - amounts


def _read_cell(cell: str | float) -> tuple[str, float, float]:
    if not isinstance(cell, str):  # a number that the file stores as one
        return str(cell).removesuffix(".0"), cell, cell
    text = unicodedata.normalize("NFC", cell.strip("\0").strip())
    number = text if text.isascii() else re.sub(r"\s", " ", text).replace("−", "-")
    digits = number.replace(" ", "").replace("'", "").replace("’", "")
    point = comma = np.nan
    if _WITH_POINT.fullmatch(number):
        point = float(digits.replace(",", ""))
    if _WITH_COMMA.fullmatch(number):
        comma = float(digits.replace(".", "").replace(",", "."))
    return "" if text == "?" else text, point, comma


def _split_header(
    cells: _Cells, header: Header, wanted: list[Column | None]
) -> tuple[np.ndarray | None, _Cells]:
    """The column names, if there are any, and the rows of data. Titles above are dropped."""
    filled = (cells.text != "").sum(axis=1)
    top = int(np.argmax(filled > np.quantile(filled, 0.9) / 2))  # titles are shorter
    keys = {_key(column) for column in wanted if isinstance(column, str)}
    if type(header) is int:
        if header + 1 not in cells.row[:, 0]:
            raise ValueError(f"header={header} points to row {header + 1}, which is empty.")
        top, header = list(cells.row[:, 0]).index(header + 1), True
    elif header not in ("auto", True, False, None):
        raise ValueError(f'header must be "auto", True, False or a number, not {header!r}.')
    elif header == "auto":
        fullest = int(np.argmax(filled[:100]))
        named = [i for i in (fullest, top) if not keys.isdisjoint(map(_key, cells.text[i]))]
        top = named[0] if named else top
        header = bool(named) or _is_header(cells[top], cells[top + 1 :])
    if header:
        names, body = cells.text[top], cells[top + 1 :]
    else:
        is_title = (filled == 1) & cells[:, 0].words() & (np.arange(len(filled)) < top)
        names, body = None, cells[~is_title]
    if not len(body.text):
        raise ValueError("It has no rows of data.")
    return names, body


def _is_header(first: _Cells, below: _Cells) -> bool:
    """Whether the first row holds names. These can be numbers, such as wavelengths."""
    columns = range(len(first.text))
    numeric = (~np.isnan(below.value)).sum(axis=0) > below.words().sum(axis=0)
    new = [first.text[j] not in {"", *below.text[:, j]} for j in columns]
    is_number = ~np.isnan(first.value)
    if (first.words() & numeric).sum() > is_number.sum():
        return True
    if not is_number.any():
        return 2 * sum(new) > len(new)
    values, others = first.value[is_number & numeric], below.value[:, is_number & numeric]
    steps = np.diff(values)
    outside = ~((others <= values).any(axis=0) & (others >= values).any(axis=0))
    is_scale = len(values) > 2 and (all(steps > 0) or all(steps < 0))
    is_far = len(values) > 0 and not (10 * np.abs(others) >= np.abs(values)).any()
    repeats = [2 * len(set(below.text[:, j])) <= len(below.text) for j in columns]
    signs = [
        (first.words() & numeric).any(),  # a word above numbers
        (first.words() & new & repeats).any(),  # a word that is none of the categories below it
        is_far or is_scale and (outside.mean() > 0.5 or np.allclose(steps, steps[0])),
    ]
    if sum(signs) == 1:
        raise ValueError(
            f"Row {first.row[0]}, which starts with {first.text[:5].tolist()}, could be column "
            "names or data. Pass header=True or header=False."
        )
    return sum(signs) > 1


def _check_widths(rows: formats.Rows, body: _Cells, named: bool) -> None:
    """A cell too few or too many would shift values into other columns."""
    start = int(body.row[0, 0])
    model = max(number for number in rows if number < start) if named else start
    width = len(rows[model])
    needed = max(j + 1 for j, cell in enumerate(rows[model]) if cell != "") if named else width
    for number, text in zip(body.row[:, 0], body.text, strict=True):
        if len(rows[number]) < needed or any(text[width:]):
            raise ValueError(
                f"Row {number}, which starts with {text[0][:40]!r}, has {len(rows[number])} "
                f"cells, but row {model} has {width}. Check its separators and quotation marks."
            )


def _name_columns(header: np.ndarray | None, body: _Cells) -> tuple[list[str], _Cells]:
    """Drop columns with neither a name nor a value, and name the nameless by position."""
    given = np.full(body.text.shape[1], "") if header is None else header
    used = (given != "") | (body.text != "").any(axis=0)
    names = pd.Index([name or f"column_{j}" for j, name in enumerate(given[used])])
    if names.has_duplicates:
        raise ValueError(f"Several columns are named {names[names.duplicated()][0]!r}. Rename one.")
    return list(names), body[:, used]


def _key(name: str) -> str:
    return " ".join(unicodedata.normalize("NFKC", name).casefold().split())


def find_column(column: Column, names: list[str]) -> int:
    if column in names:
        return names.index(str(column))
    if isinstance(column, int | np.integer) and -len(names) <= column < len(names):
        return column % len(names)
    matches = [j for j, name in enumerate(names) if _key(name) == _key(str(column))]
    if len(matches) != 1:
        shown = names if len(names) <= 20 else [*names[:10], "...", *names[-10:]]
        raise ValueError(f"There is no column {column!r}. The columns are {shown}.")
    return matches[0]


def _convert(
    names: list[str], body: _Cells, as_text: set[int | None], decimal: str | None, separator: str
) -> pd.DataFrame:
    """Turn columns of numbers into floats, with one decimal mark for the whole file."""
    numeric = [j for j in range(len(names)) if j not in as_text and body[:, j].are_numbers()]
    cells = body[:, numeric]

    def refuse(wrong: np.ndarray, reason: str) -> None:
        if wrong.any():
            i, j = np.argwhere(wrong)[0]
            place = f"Row {cells.row[i, j]}, column {names[numeric[j]]!r}"
            raise ValueError(f"{place}: {cells.text[i, j][:40]!r} {reason}")

    reason = "is not a number, in a column of numbers. Correct it, or name the column in text=."
    refuse(cells.words(), reason)
    refuse(np.isinf(cells.value), "is infinite.")
    if decimal is None:
        lead = np.isnan(cells.comma).sum() - np.isnan(cells.point).sum()
        decimal = "," if lead < 0 else "."
        if lead == 0:  # no number settles it; but a file separated by commas has decimal points
            unclear = np.abs(cells.point - cells.comma) > 0
            unclear &= (separator != ",") | (np.abs(cells.point) > np.abs(cells.comma))
            refuse(unclear, 'may have a decimal or a thousands mark. Pass decimal="." or ",".')
    values = cells.point if decimal == "." else cells.comma
    refuse(np.isnan(values) & ~np.isnan(cells.value), f"does not fit the decimal mark {decimal!r}.")
    columns = dict(zip(numeric, values.T, strict=True))
    for j in set(range(len(names))) - set(numeric):
        columns[j] = np.where(body.text[:, j] == "", np.nan, body.text[:, j])
    return pd.DataFrame({name: columns[j] for j, name in enumerate(names)})


def _check_last_row(body: _Cells, label_at: int | None) -> None:
    for j, cell in enumerate(body.text[-1]):
        if _SUMMARY.fullmatch(cell) and cell not in body.text[:-1, j] and j != label_at:
            raise ValueError(f"Row {body.row[-1, 0]} is a summary ({cell!r}), not data. Delete it.")


def _check_default_label(name: str, column: _Cells) -> None:
    labels = column.text[column.text != ""]
    nearly_distinct = len(set(labels)) > max(0.8 * len(labels), 5)
    if nearly_distinct or len(set(column.value[column.value % 1 > 0])) > 10:
        raise ValueError(
            f"The last column, {name!r}, has {len(set(labels))} distinct values in {len(labels)} "
            "cells, so it does not look like classes. Name the column with label=, or pass "
            "label=None."
        )


def _check_spelling(name: str, column: _Cells) -> None:
    """Refuse one category under two spellings. In short codes such as Aa and AA, case counts."""
    seen: dict[str | float, str] = {}
    for i in np.flatnonzero(~pd.Index(column.text).duplicated()):
        text, value = column.text[i], column.point[i]
        spelling = _key(text).rstrip(".") if len(text) > 2 else text
        if (other := seen.setdefault(spelling if np.isnan(value) else value, text)) != text:
            raise ValueError(
                f"Row {column.row[i]}, column {name!r}: {text!r} looks like {other!r}. "
                f"Spell them alike, or pass text={name!r} if they differ."
            )
