"""The rows of every graph, within one budget of bytes. The least recently used go first.

Rows are cached, not neighbourhoods, because neighbourhoods share them. A table only ever grows, and
eviction swaps in a new one, so a solver can read the table that it was given with no lock.
"""

import itertools
import threading
from collections.abc import Callable
from concurrent.futures import Future
from functools import partial
from typing import Self

import numpy as np
from numpy.typing import NDArray

from reverie_graph.source import RowBlock
from reverie_server.graphs.reads import Reads
from reverie_server.pairs.rows import Indices, Rows
from reverie_server.runtime import metrics
from reverie_server.runtime.jit import kernel
from reverie_server.runtime.pacing import Call

EDGE_BYTES = 8


class _Table:
    def __init__(self, labels: int, room: int) -> None:
        # Pages that are never written take no memory, so the room costs nothing until it is used.
        arrays = np.full(labels, -1, np.int64), np.full(labels, -1, np.int64)
        self.rows = Rows(*arrays, np.empty(room, np.int32), np.empty(room, np.int32))
        self.edges = 0

    @classmethod
    def of(cls, labels: int, parts: list[tuple[Indices, RowBlock]]) -> Self:
        table = cls(labels, sum(len(block.targets) for _, block in parts))
        for indices, block in parts:
            table.add(indices, block)
        return table

    def add(self, indices: Indices, block: RowBlock) -> None:
        end = self.edges + len(block.targets)
        self.rows.targets[self.edges : end] = block.targets
        self.rows.shared[self.edges : end] = block.shared
        ends = self.edges + np.cumsum(block.lengths, dtype=np.int64)
        self.rows.ends[indices] = ends
        self.rows.starts[indices] = ends - block.lengths  # last, since this is what shows a row
        self.edges = end


def copy_rows(rows: Rows, indices: Indices) -> RowBlock:
    lengths = rows.ends[indices] - rows.starts[indices]
    places = np.repeat(rows.ends[indices] - np.cumsum(lengths), lengths) + np.arange(lengths.sum())
    return RowBlock(lengths.astype(np.int32), rows.targets[places], rows.shared[places])


@kernel
def _touch(starts: NDArray[np.int64], used: NDArray[np.int64], indices: Indices, now: int) -> bool:
    held = True
    for index in indices:
        used[index] = now
        held &= starts[index] >= 0
    return held


class RowCache:
    """Shares a budget among the loads' rows."""

    def __init__(self, budget_bytes: int, reads: Reads) -> None:
        self.budget_edges = budget_bytes // EDGE_BYTES
        self.reads = reads
        self.lock = threading.Lock()
        self.clock = itertools.count(1)
        self.loads: set[LoadRows] = set()

    @property
    def edges(self) -> int:
        return sum(load.table.edges for load in tuple(self.loads))

    def make_room(self, edges: int) -> bool:
        """Under the lock, evict until that many more edges fit, if they can."""
        if edges > self.budget_edges:
            return False
        if self.edges + edges > self.budget_edges:
            # Eviction copies what stays, so it frees half of the budget at a time.
            keep = min(self.budget_edges // 2, self.budget_edges - edges)
            loads = list(self.loads)
            lengths = np.concatenate([load.table.rows.ends - load.table.rows.starts for load in loads])
            recent_first = np.argsort(-np.concatenate([load.used for load in loads]), kind="stable")
            stays = np.empty(len(lengths), bool)
            stays[recent_first] = np.cumsum(lengths[recent_first]) <= keep
            bounds = np.cumsum([len(load.used) for load in loads])[:-1]
            for load, kept in zip(loads, np.split(stays, bounds), strict=True):
                load.keep_only(kept)
        return True


class LoadRows:
    """One load's part of the cache."""

    def __init__(self, cache: RowCache, labels: int, edges: int, read: Callable[[Indices], RowBlock]) -> None:
        self._cache = cache
        self._read = read
        self._room = min(edges, cache.budget_edges)
        self.table = _Table(labels, self._room)
        self.used = np.zeros(labels, np.int64)
        self._reading: dict[int, Future[tuple[Indices, RowBlock]]] = {}
        with cache.lock:
            cache.loads.add(self)

    def close(self) -> None:
        """Leave the cache. Calls that are under way still get their rows."""
        with self._cache.lock:
            self._cache.loads.discard(self)

    def held_of(self, indices: Indices) -> tuple[Rows, Indices]:
        """Return the table as it is, and which of these rows it lacks."""
        rows = self.table.rows
        held = _touch(rows.starts, self.used, indices, next(self._cache.clock))
        return rows, indices[:0] if held else indices[rows.starts[indices] < 0]

    def holding(self, indices: Indices, call: Call) -> Rows:
        """Return a table with at least these rows, reading those that nobody holds or is reading."""
        rows, lacking = self.held_of(indices)
        if not len(lacking):
            metrics.CACHE.hits += 1
            return rows
        metrics.CACHE.misses += 1
        with self._cache.lock:
            before = self.table.rows
            held = before.starts[indices] >= 0
            missing = indices[~held].tolist()
            # A read that is listed though done was failed by an outage, and may hang for long yet.
            if unasked := [at for at in missing if at not in self._reading or self._reading[at].done()]:
                read = self._cache.reads.start("rows", partial(self._fetch, np.array(unasked, np.int32)))
                self._reading.update(dict.fromkeys(unasked, read))
            reads = {self._reading[index] for index in missing}
        parts = [call.wait(read) for read in reads]
        with self._cache.lock:
            rows = self.table.rows
            if (rows.starts[indices] >= 0).all():
                return rows
        # They do not all fit in the cache, so this call gets a table of its own.
        return _Table.of(len(self.used), [(indices[held], copy_rows(before, indices[held])), *parts]).rows

    def _fetch(self, indices: Indices) -> tuple[Indices, RowBlock]:
        try:
            block = self._read(indices)
            metrics.NEO4J_ROWS.inc(len(indices))
            self._keep(indices, block)
            return indices, block
        finally:
            with self._cache.lock:
                for index in indices.tolist():
                    self._reading.pop(index, None)

    def _keep(self, indices: Indices, block: RowBlock) -> None:
        with self._cache.lock:
            new = self.table.rows.starts[indices] < 0
            if not new.all():  # a read that an outage gave up on may still arrive, after its repeat
                indices, block = (
                    indices[new],
                    copy_rows(_Table.of(len(self.used), [(indices, block)]).rows, indices[new]),
                )
            if self in self._cache.loads and self._cache.make_room(len(block.targets)):
                self.table.add(indices, block)

    def keep_only(self, wanted: NDArray[np.bool_]) -> None:
        rows = self.table.rows
        kept = np.flatnonzero(wanted & (rows.starts >= 0)).astype(np.int32)
        table = _Table(len(self.used), self._room)
        for some in np.array_split(kept, 64):  # a piece at a time, because copying needs room of its own
            table.add(some, copy_rows(rows, some))
        self.table = table
