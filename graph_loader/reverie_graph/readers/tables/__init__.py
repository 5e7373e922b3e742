"""People's own tables. Each kind of file gives rows; `layout` decides what they mean, once for all kinds."""

from collections.abc import Iterable, Iterator
from dataclasses import dataclass
from itertools import chain
from typing import Any

# A line or row number, and the cells without the empty ones at the end. A cell is text, unless it is a
# list or an object from JSON or Parquet.
Row = tuple[int, list[Any]]
Rows = list[list[Any]]

_SAMPLE_ROWS = 3000
_SAMPLE_CELLS = 300_000


@dataclass
class Table:
    """The rows that are not empty. The layout is decided from the first few thousand."""

    sample: list[Row]
    rest: Iterator[Row]
    has_header: bool | None = None  # where the kind of file says so
    has_ids: bool | None = None  # what to expect of the first column when there is no header
    splits_labels: bool = False  # labels often hold the delimiter, so a cell too many may be half of one
    nested: bool = False  # cells may be lists and objects

    @classmethod
    def of(cls, rows: Iterable[Row], **traits: Any) -> "Table":
        rest = _trimmed(rows)
        sample, cells = [], 0
        for row in rest:
            sample.append(row)
            cells += len(row[1])
            if len(sample) >= _SAMPLE_ROWS or cells >= _SAMPLE_CELLS:
                break
        return cls(sample, rest, **traits)

    def rows_from(self, start: int) -> Iterator[Row]:
        return chain(self.sample[start:], self.rest)


def cell_at(cells: list[Any], at: int) -> Any:
    return cells[at] if at < len(cells) else ""


def column(rows: Rows, at: int) -> list[Any]:
    return [cell_at(cells, at) for cells in rows]


def repeats(rows: Rows, at: int | None, share: float = 0) -> bool:
    """Whether more than this share of a column's cells repeat an earlier one."""
    cells = [] if at is None else [text for cell in column(rows, at) if (text := str(cell).strip())]
    return len(set(cells)) < (1 - share) * len(cells)


def is_blank(cell: object) -> bool:
    return isinstance(cell, str) and not cell.strip()


def _trimmed(rows: Iterable[Row]) -> Iterator[Row]:
    for row in rows:
        cells = row[1]
        while cells and is_blank(cells[-1]):
            cells.pop()
        if cells:
            yield row
