"""Rows end to end in flat arrays. Nothing in a table is ever overwritten, so solvers read it with no lock."""

from dataclasses import dataclass
from typing import Self

import numpy as np
from numpy.typing import NDArray
from scipy import sparse

from reverie_server.pairs.rows import Indices, Rows


@dataclass
class RowTable:
    rows: Rows
    used: NDArray[np.int64]  # when each row was last asked for
    filled: int = 0  # edges written, those of rows that have since been replaced included

    @classmethod
    def empty(cls, labels: int, room: int) -> Self:
        # Pages that are never written take no memory, so the room costs nothing until it is used.
        absent = np.full(labels, -1, np.int64)
        rows = Rows(absent, absent.copy(), np.empty(room, np.int32), np.empty(room, np.int32))
        return cls(rows, np.zeros(labels, np.int64))

    @classmethod
    def of(cls, labels: int, parts: list[tuple[Indices, sparse.csr_array]]) -> Self:
        table = cls.empty(labels, sum(block.nnz for _, block in parts))
        for indices, block in parts:
            table.add(indices, block)
        return table

    @property
    def lengths(self) -> NDArray[np.int64]:
        return self.rows.ends - self.rows.starts

    def lacking(self, indices: Indices) -> Indices:
        return indices[self.rows.starts[indices] < 0]

    def touch(self, indices: Indices, now: int) -> bool:
        """Mark these rows as used, and say whether all are held."""
        self.used.put(indices, now)
        return not np.count_nonzero(self.rows.starts.take(indices) < 0)

    def add(self, indices: Indices, block: sparse.csr_array) -> None:
        end = self.filled + block.nnz
        self.rows.targets[self.filled : end] = block.indices
        self.rows.shared[self.filled : end] = block.data
        bounds = self.filled + block.indptr.astype(np.int64)
        self.rows.ends[indices] = bounds[1:]
        self.rows.starts[indices] = bounds[:-1]  # last, since this is what shows a row
        self.filled = end

    def without(self, indices: Indices, labels: int) -> "RowTable":
        """Return a table for so many labels that lacks these rows, and goes on in this one's storage."""
        new = np.full(labels - len(self.used), -1, np.int64)
        starts, ends = np.concatenate((self.rows.starts, new)), np.concatenate((self.rows.ends, new))
        starts[indices] = ends[indices] = -1
        used = np.concatenate((self.used, new)) if len(new) else self.used
        return RowTable(self.rows._replace(starts=starts, ends=ends), used, self.filled)

    def packed(self, wanted: NDArray[np.bool_] | bool, room: int) -> "RowTable":
        """Return the wanted rows in new storage."""
        table = RowTable.empty(len(self.used), room)
        table.used = self.used
        kept = np.flatnonzero(wanted & (self.rows.starts >= 0)).astype(np.int32)
        for some in np.array_split(kept, 16):  # a piece at a time, because copying needs room of its own
            table.add(some, self.rows.matrix(some))
        return table
