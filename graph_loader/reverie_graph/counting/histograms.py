"""Sparse histograms of whole counts, which add and subtract exactly."""

from collections.abc import Sequence
from dataclasses import dataclass
from typing import NamedTuple, Self

import numpy as np
from numpy.typing import NDArray


class Histogram(NamedTuple):
    """The cells of a grid that hold something, in order, and what each holds."""

    cells: NDArray[np.uint16]
    counts: NDArray[np.int32]


EMPTY = Histogram(np.zeros(0, np.uint16), np.zeros(0, np.int32))


def total(added: Sequence[Histogram], removed: Sequence[Histogram] = ()) -> Histogram:
    """Return the sum of some histograms, less others. Cells that come to nothing are left out."""
    cells = np.concatenate([part.cells for part in (EMPTY, *added, *removed)])
    counts = np.concatenate([part.counts for part in (EMPTY, *added)] + [-part.counts for part in removed])
    sums = np.bincount(cells, counts)
    filled = np.flatnonzero(sums != 0)
    return Histogram(filled.astype(np.uint16), sums[filled].astype(np.int32))


@dataclass(frozen=True, eq=False)
class Histograms:
    """Many histograms, end to end: row i is `cells[bounds[i]:bounds[i + 1]]`, with its counts."""

    bounds: NDArray[np.int64]
    cells: NDArray[np.uint16]
    counts: NDArray[np.int32]

    @classmethod
    def count(cls, rows: NDArray[np.integer], cells: NDArray[np.number], total_rows: int) -> Self:
        """Count one for each row and cell. The two arrays are broadcast together."""
        keys = (rows.astype(np.int64) << 16 | cells.astype(np.int64)).ravel()
        keys.sort()
        starts = run_bounds(keys)
        keys = keys[starts[:-1]]
        bounds = keys.searchsorted(np.arange(total_rows + 1) << 16)
        return cls(bounds, keys.astype(np.uint16), (starts[1:] - starts[:-1]).astype(np.int32))

    @classmethod
    def join(cls, parts: Sequence[Self]) -> Self:
        """Put the rows of one or more parts end to end."""
        if len(parts) == 1:
            return parts[0]
        return cls(
            np.concatenate([[0], *(np.diff(part.bounds) for part in parts)]).cumsum(),
            np.concatenate([part.cells for part in parts]),
            np.concatenate([part.counts for part in parts]),
        )

    def __len__(self) -> int:
        return len(self.bounds) - 1

    def __getitem__(self, row: int) -> Histogram:
        span = slice(self.bounds[row], self.bounds[row + 1])
        return Histogram(self.cells[span], self.counts[span])

    def take(self, rows: NDArray[np.intp]) -> "Histograms":
        """Return these rows, with an empty one for each -1."""
        starts, lengths = self.bounds[rows], np.where(rows < 0, 0, self.bounds[rows + 1] - self.bounds[rows])
        bounds = np.append(0, lengths.cumsum())
        kept = np.arange(bounds[-1]) + (starts - bounds[:-1]).repeat(lengths)
        return Histograms(bounds, self.cells[kept], self.counts[kept])


def run_bounds(keys: NDArray[np.int64]) -> NDArray[np.int64]:
    """Return where each run of equal keys starts, and then where the last one ends."""
    is_bound = np.ones(len(keys) + 1, bool)
    is_bound[1:-1] = keys[1:] != keys[:-1]
    return is_bound.nonzero()[0]
