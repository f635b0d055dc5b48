"""From a CSV, TSV, xlsx or ARFF file to numbered rows of cells. `tables` interprets them."""

import csv
import io
import re
from collections import Counter
from collections.abc import Iterable, Iterator, Sequence
from contextlib import closing
from itertools import islice
from pathlib import Path
from typing import Any
from zipfile import BadZipFile, ZipFile

import arff
import chardet

MAX_FILE_BYTES = 300_000_000  # of the file, and of what an xlsx file unpacks to
MAX_CELLS = 10_000_000  # rows times columns; reading takes up to 200 bytes of memory a cell

Rows = dict[int, Sequence[str | float]]  # by the row number that a spreadsheet shows


def check_size(count: int, limit: int, unit: str) -> None:
    if count > limit:
        raise ValueError(f"It holds more than {limit:,} {unit}, the limit. Use a part of it.")


def collect(rows: Iterable[Sequence[Any]]) -> Rows:
    """Number the rows and drop empty ones. Cells that are not numbers become text."""
    kept: Rows = {}
    width = 0
    for number, row in enumerate(rows, start=1):
        width = max(width, len(row))
        cells = [c if type(c) in (str, float, int) else "" if c is None else str(c) for c in row]
        if any(str(cell).strip() for cell in cells):
            kept[number] = cells
        if row:
            check_size(number * width, MAX_CELLS, "cells")
    return kept


def decode(path: Path, encoding: str | None) -> str:
    raw = path.read_bytes()
    era = chardet.EncodingEra.MODERN_WEB  # Unicode and the Windows code pages
    encoding = encoding or chardet.detect(raw, encoding_era=era, max_bytes=len(raw) + 1)["encoding"]
    try:
        return raw.decode(encoding or "utf-8").removeprefix("\ufeff")
    except (UnicodeError, LookupError) as error:
        raise ValueError(f"Save it as CSV or xlsx, or pass its encoding=: {error}.") from None


def read_delimited(text: str) -> tuple[Rows, str]:
    """The rows, and the separator: the one that splits most lines into equally many cells."""

    def split(part: str, separator: str, strict: bool) -> Iterator[list[str]]:
        lines = io.StringIO(part, newline=None)
        reader = csv.reader(lines, delimiter=separator, skipinitialspace=True, strict=strict)
        start = 1
        try:
            for row in reader:
                yield row
                start = reader.line_num + 1
        except csv.Error as error:
            if strict:
                raise ValueError(f"Check the quotation marks from line {start}: {error}.") from None

    def agreement(separator: str) -> int:
        rows = islice(split(text[:2_000_000], separator, strict=False), 200)
        return max(Counter(len(row) for row in rows if len(row) > 1).values(), default=0)

    separator = max("\t;,|", key=agreement)  # a tie goes to ";", as the commas may be decimal
    if separator == "," and re.fullmatch(r"[^,\n]+\n(?:-?\d+(?:,\d+)?\s+)*+-?[\d,]*", text):
        separator = ";"  # one name above one column of decimal commas
    check_size(text.count(separator), MAX_CELLS, "cells")
    return collect(split(text, separator, strict=True)), separator


def read_workbook(path: Path, sheet: str | int | None) -> Rows:
    """The rows of the chosen sheet, or else of the only visible one that holds a table."""
    import openpyxl  # slow to import, and seldom needed

    try:
        with ZipFile(path) as archive:
            unpacked = sum(member.file_size for member in archive.infolist())
        check_size(unpacked, MAX_FILE_BYTES, "bytes when unpacked")
        with closing(openpyxl.load_workbook(path, read_only=True, data_only=True)) as book:
            found = {}
            for position, page in enumerate(book.worksheets):
                wanted = str(sheet).casefold() == page.title.casefold() or sheet == position
                if page.sheet_state == "visible" if sheet is None else wanted:
                    page.reset_dimensions()  # the size that a sheet declares is often wrong
                    found[page.title] = collect(page.iter_rows(values_only=True))
            names = book.sheetnames
    except (ValueError, OSError):
        raise
    except Exception as error:  # each layer of zip and XML has its own exceptions
        cause = "encrypted or damaged" if isinstance(error, BadZipFile) else "damaged"
        raise ValueError(f"It is {cause}, or not an xlsx workbook: {error}") from error
    if not found:
        raise ValueError(f"There is no sheet {sheet!r}. The sheets are {names}.")
    tables = [name for name, rows in found.items() if sum(len(r) > 1 for r in rows.values()) > 1]
    if len(tables) > 1:
        raise ValueError(f"Several sheets hold a table: {tables}. Choose one with sheet=.")
    return found[(tables or list(found))[0]]


def read_arff(text: str) -> tuple[Rows, list[int]]:
    """The names as row 0, the data from row 1, and the columns that are declared as text."""
    # Weka allows these forms. liac-arff rejects them, or truncates 1.5 in an "integer" column.
    attribute = r"""(?im)^[ \t]*@attribute\s+('[^'\n]*'|"[^"\n]*"|[^\s{]+)[ \t]*"""
    text = io.StringIO(text, newline=None).read()
    text = re.sub(attribute + r"(?:integer|real|numeric)\b.*", r"@attribute \1 numeric", text)
    text = re.sub(attribute + r"(?:date|string)\b.*", r"@attribute \1 string", text)
    text = re.sub(attribute + r"(\{.*\}).*", r"@attribute \1 \2", text)
    text = re.sub(r"(?im)^[ \t]*@relation\b.*", "@relation data", text)
    lines = io.StringIO(text)
    try:
        content = arff.load(lines, return_type=arff.DENSE_GEN)
        rows = collect(content["data"])
    except arff.ArffException as error:
        error.line = text.count("\n", 0, lines.tell() - 1) + 1
        raise ValueError(f"It is not valid ARFF. {error}") from None
    names, kinds = zip(*content["attributes"], strict=True)
    return {0: names, **rows}, [i for i, kind in enumerate(kinds) if kind != "NUMERIC"]
