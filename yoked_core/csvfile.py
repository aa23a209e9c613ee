"""CSV files, read as people really save them and written so that a spreadsheet keeps text as text."""

import csv
import io
import math
import re
from collections.abc import Iterable, Mapping, Sequence
from dataclasses import dataclass
from itertools import islice
from pathlib import Path

from yoked_core.atomic import write_text
from yoked_core.errors import YokedError
from yoked_core.text import read_text

MAX_BYTES = 500_000_000
HEADER_WITHIN_ROWS = 30
_FORMULA = re.compile(r"'*[=+\-@\t\r]")


@dataclass(frozen=True)
class Row:
    """One row: its line in the file, and its cells as trimmed text under lower-case column names."""

    line: int
    cells: dict[str, str]

    def __getitem__(self, column: str) -> str:
        return self.cells[column]


def read_rows(path: Path, required: Sequence[str]) -> list[Row]:
    """The non-empty rows below the header, which is the first row that names every `required` column."""
    if path.is_file() and path.stat().st_size > MAX_BYTES:
        raise YokedError(f"{path} is over the limit of {MAX_BYTES // 10**6} MB for a table. Split it.")
    text = read_text(path)
    try:
        delimiter, skip, header = _find_header(path, text, required)
        reader = csv.reader(io.StringIO(text, newline=""), delimiter=delimiter, skipinitialspace=True)
        return [
            _row(path, reader.line_num, header, cells)
            for cells in islice(reader, skip, None)
            if any(cell.strip() for cell in cells)
        ]
    except csv.Error as error:
        raise YokedError(f"{path} is not a CSV file ({error}). Save it as CSV.") from error


def write_rows(path: Path, columns: Sequence[str], rows: Iterable[Mapping[str, object]]) -> None:
    """Write UTF-8 CSV. None and NaN are empty, and text stays text."""
    text = io.StringIO()
    writer = csv.writer(text, lineterminator="\n")
    writer.writerow([_cell(column) for column in columns])
    writer.writerows([_cell(row.get(column)) for column in columns] for row in rows)
    write_text(path, text.getvalue())


def as_text(text: str) -> str:
    """Text that a spreadsheet would run as a formula gets a leading apostrophe."""
    return f"'{text}" if _FORMULA.match(text) else text


def _find_header(path: Path, text: str, required: Sequence[str]) -> tuple[str, int, list[str]]:
    candidates = [
        (delimiter, number, ["_".join(_plain(cell).casefold().split()) for cell in cells])
        for delimiter in ",;\t|"
        for number, cells in enumerate(
            islice(
                csv.reader(io.StringIO(text, newline=""), delimiter=delimiter, skipinitialspace=True),
                HEADER_WITHIN_ROWS,
            ),
            1,
        )
    ]
    delimiter, number, header = max(
        candidates, key=lambda candidate: len(set(required) & set(candidate[2])), default=(",", 0, [])
    )
    if missing := [column for column in required if column not in header]:
        raise YokedError(
            f"{path} has no column {', '.join(missing)}. Give it a header row with {', '.join(required)}."
        )
    if twice := sorted({column for column in header if column and header.count(column) > 1}):
        raise YokedError(f"{path} has two columns named {twice[0]}. Rename or delete one.")
    return delimiter, number, header


def _row(path: Path, line: int, header: list[str], cells: list[str]) -> Row:
    if any(cell.strip() for cell in cells[len(header) :]):
        raise YokedError(
            f"{path}, line {line}: {len(cells)} cells under {len(header)} columns. "
            "Put quotes around a cell that holds the separator."
        )
    padded = cells + [""] * (len(header) - len(cells))
    return Row(line, {column: _plain(cell) for column, cell in zip(header, padded, strict=False) if column})


def _plain(cell: str) -> str:
    cell = cell.strip()
    return cell[1:] if cell.startswith("'") and _FORMULA.match(cell) else cell


def _cell(value: object) -> object:
    if isinstance(value, str):
        return as_text(value)
    if isinstance(value, bool):
        return int(value)
    return "" if value is None or (isinstance(value, float) and math.isnan(value)) else value
