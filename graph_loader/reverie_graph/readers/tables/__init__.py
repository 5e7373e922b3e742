"""People's own tables. Each kind of file gives rows; `records` decides what they mean, once for all kinds."""

import math
from collections.abc import Callable, Iterable, Iterator, Sequence
from dataclasses import dataclass
from functools import cached_property
from typing import Any

from reverie_graph.readers import names
from reverie_graph.readers.values import amount, text_of

# A line or row number, and the cells without the empty ones at the end. A cell is text, unless it is a
# list or an object from JSON or Parquet.
Row = tuple[int, list[Any]]
Rows = list[list[Any]]

_SAMPLE_ROWS = 3000
_SAMPLE_CELLS = 300_000


@dataclass
class Table:
    """The rows that are not empty. What they mean is decided from the first few thousand."""

    sample: list[Row]
    rest: Iterator[Row]
    has_header: bool | None = None  # where the kind of file says so
    has_ids: bool | None = None  # what to expect of the first column when there is no header
    splits_labels: bool = False  # labels often hold the delimiter, so a cell too many may be half of one
    nested: bool = False  # cells may be lists and objects

    @classmethod
    def of(cls, rows: Iterable[Row], **traits: Any) -> "Table":
        rest, sample, cells = _trimmed(rows), list[Row](), 0
        while len(sample) < _SAMPLE_ROWS and cells < _SAMPLE_CELLS and (row := next(rest, None)):
            sample.append(row)
            cells += len(row[1])
        return cls(sample, rest, **traits)


@dataclass(frozen=True, eq=False)
class Column:
    """One column of the sample, and what its cells show."""

    at: int
    name: str  # empty without a header
    cells: list[Any]
    parts: Sequence["Column"] = ()  # the columns that it joins, if several make one id

    def __str__(self) -> str:
        return repr(self.name[:40]) if self.name else f"column {self.at + 1}"

    @cached_property
    def texts(self) -> list[str]:
        return [text for cell in self.cells if (text := str(cell).strip())]

    @cached_property
    def largest(self) -> float:
        """The largest amount, if the column holds only yes, no and whole numbers; otherwise infinity."""
        amounts = (amount(text) for text in set(self.texts))
        return max((math.inf if own is None or own % 1 or own < -1 else own for own in amounts), default=0)

    @property
    def is_flag(self) -> bool:
        return self.largest <= 1

    @cached_property
    def zeros(self) -> int:
        return len(self.cells) - sum(amount(text) not in (0, -1) for text in self.texts)

    @cached_property
    def is_numeric(self) -> bool:
        return all(map(names.is_number, self.texts))

    def mostly(self, test: Callable[[str], object], share: float = 0.8) -> bool:
        return sum(map(bool, map(test, self.texts))) > share * len(self.texts)

    @cached_property
    def holds_answers(self) -> bool:
        return self.mostly(lambda text: amount(text) in (-1, 0, 1))

    @cached_property
    def holds_scores(self) -> bool:
        """Whether it holds numbers from 0 to 1, and not only those two."""
        levels = {amount(text) or 0 for text in self.texts} if self.mostly(names.is_number) else set()
        return bool(levels - {0, 1}) and 0 <= min(levels) <= max(levels) <= 1

    def pairs_with(self, other: "Column") -> int:
        return len(set(zip(map(str, self.cells), map(str, other.cells), strict=True)))

    def repeats(self, share: float = 0) -> bool:
        return len(set(self.texts)) < (1 - share) * len(self.texts)


def cell_at(cells: list[Any], at: int) -> Any:
    return cells[at] if at < len(cells) else ""


def joined_id(parts: Iterable[Any]) -> str:
    """Return the one id that several cells make, such as "video/frame", or none if one of them is empty."""
    first, *others = (text_of(part).strip() for part in parts)
    escaped = (own.replace("%", "%25").replace("/", "%2F") for own in others)  # so that no two ids coincide
    return "/".join([first, *escaped]) if first and all(others) else ""


def is_blank(cell: object) -> bool:
    return isinstance(cell, str) and not cell.strip()


def _trimmed(rows: Iterable[Row]) -> Iterator[Row]:
    for row in rows:
        cells = row[1]
        while cells and is_blank(cells[-1]):
            cells.pop()
        if cells:
            yield row
