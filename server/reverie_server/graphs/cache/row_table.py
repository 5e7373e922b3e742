"""Rows end to end in flat arrays. Nothing in a table is ever overwritten, so solvers read it with no lock."""

from dataclasses import dataclass
from typing import Self

import numpy as np
from numpy.typing import NDArray

from reverie_graph.source import RowBlock
from reverie_server.pairs.rows import Indices, Rows
from reverie_server.runtime.jit import brief_kernel, kernel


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
    def of(cls, labels: int, parts: list[tuple[Indices, RowBlock]]) -> Self:
        table = cls.empty(labels, sum(len(block.targets) for _, block in parts))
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
        return _touch(self.rows.starts, self.used, indices, now)

    def add(self, indices: Indices, block: RowBlock) -> None:
        end = self.filled + len(block.targets)
        self.rows.targets[self.filled : end] = block.targets
        self.rows.shared[self.filled : end] = block.shared
        ends = self.filled + np.cumsum(block.lengths, dtype=np.int64)
        self.rows.ends[indices] = ends
        self.rows.starts[indices] = ends - block.lengths  # last, since this is what shows a row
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
            table.add(some, copy_rows(self.rows, some))
        return table


def copy_rows(rows: Rows, indices: Indices) -> RowBlock:
    lengths = (rows.ends[indices] - rows.starts[indices]).astype(np.int32)
    block = RowBlock(lengths, np.empty(lengths.sum(), np.int32), np.empty(lengths.sum(), np.int32))
    _copy(rows, indices, block.targets, block.shared)
    return block


@kernel
def _copy(rows: Rows, indices: Indices, targets: Indices, shared: Indices) -> None:
    to = 0
    for index in indices:
        for at in range(rows.starts[index], rows.ends[index]):
            targets[to], shared[to] = rows.targets[at], rows.shared[at]
            to += 1


@brief_kernel
def _touch(starts: NDArray[np.int64], used: NDArray[np.int64], indices: Indices, now: int) -> bool:
    held = True
    for index in indices:
        used[index] = now
        held &= starts[index] >= 0
    return held
