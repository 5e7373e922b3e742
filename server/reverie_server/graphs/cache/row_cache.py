"""The rows of every graph, within one budget of bytes. The least recently used go first.

Rows are cached, not neighbourhoods, because neighbourhoods share them.
"""

import itertools
import threading
from collections.abc import Hashable
from concurrent.futures import Future
from dataclasses import dataclass
from functools import partial
from operator import attrgetter
from typing import Any

import numpy as np
from cachetools import LRUCache
from scipy import sparse

from reverie_graph.errors import LoadReplaced
from reverie_server.graphs.cache.row_table import RowTable
from reverie_server.graphs.cache.stored import Stored
from reverie_server.graphs.learning.backlog import Backlog
from reverie_server.graphs.reads import Reads
from reverie_server.pairs.rows import Indices, Rows
from reverie_server.runtime import metrics
from reverie_server.runtime.call import Call

EDGE_BYTES = 8
_LEAST_MODEL_BYTES = 16 * 2**20  # enough for the largest layout


class RowCache:
    """Shares a budget among the graphs."""

    def __init__(self, budget_bytes: int, reads: Reads) -> None:
        self.budget_edges = budget_bytes // EDGE_BYTES
        self.reads = reads
        self.lock = threading.Lock()
        self.clock = itertools.count(1)
        self.shelves: set[Shelf] = set()
        room = max(_LEAST_MODEL_BYTES, budget_bytes // 4)
        self.models: LRUCache[Hashable, Any] = LRUCache(room, attrgetter("nbytes"))  # for layouts and hubs
        self.models_lock = threading.Lock()

    @property
    def edges(self) -> int:
        return sum(shelf.newest.table.filled for shelf in tuple(self.shelves))

    def keep(self, shelf: "Shelf", indices: Indices, block: sparse.csr_array) -> None:
        """Under the lock, add rows to a graph's newest table, if they can be made to fit."""
        edges, rows = block.nnz, shelf.newest
        if shelf not in self.shelves or edges > self.budget_edges:
            return
        if self.edges + edges > self.budget_edges:
            self._evict(edges)
        if rows.table.filled + edges > len(rows.table.rows.targets):
            room = 2 * (int(rows.table.lengths.sum()) + edges)  # a graph that learns keeps replacing rows
            rows.table = rows.table.packed(True, min(room, self.budget_edges))
        rows.table.add(indices, block)

    def _evict(self, edges: int) -> None:
        held = [shelf.newest for shelf in self.shelves]
        lengths = np.concatenate([rows.table.lengths for rows in held])
        # Eviction copies what stays, so it frees much at a time. Dropping replaced rows may be enough.
        share = 0.75 if lengths.sum() + edges <= 0.75 * self.budget_edges else 0.5
        recent_first = np.argsort(-np.concatenate([rows.table.used for rows in held]), kind="stable")
        stays = np.empty(len(lengths), bool)
        stays[recent_first] = np.cumsum(lengths[recent_first]) <= min(
            share * self.budget_edges, self.budget_edges - edges
        )
        bounds = np.cumsum([len(rows.table.used) for rows in held])[:-1]
        for rows, kept in zip(held, np.split(stays, bounds), strict=True):
            rows.table = rows.table.packed(kept, len(rows.table.rows.targets))


class Shelf:
    """One graph's part of the cache. Only the rows of its newest content are added to."""

    newest: "GraphRows"

    def __init__(self, cache: RowCache) -> None:
        self.cache = cache
        self.token = object()  # stands for it among the cached models, which must not keep its rows alive
        self.reading: dict[int, Future[tuple[Stored, Indices, sparse.csr_array]]] = {}

    def close(self) -> None:
        """Leave the cache. Calls that are under way still get their rows."""
        with self.cache.lock:
            self.cache.shelves.discard(self)


@dataclass(eq=False)
class GraphRows:
    """The rows of one content of a graph: a stored load's, with a backlog added."""

    shelf: Shelf
    stored: Stored
    backlog: Backlog
    table: RowTable

    @classmethod
    def of(cls, stored: Stored, cache: RowCache) -> "GraphRows":
        shelf, load = Shelf(cache), stored.load
        table = RowTable.empty(load.labels, min(load.edges, cache.budget_edges))
        shelf.newest = cls(shelf, stored, Backlog.of([], load.labels), table)
        with cache.lock:
            cache.shelves.add(shelf)
        return shelf.newest

    def succeeded(
        self, stored: Stored, backlog: Backlog, changed: Indices, block: sparse.csr_array
    ) -> "GraphRows":
        """Return the rows of the next content, in which only these rows differ."""
        shelf = self.shelf
        with shelf.cache.lock:
            shelf.newest = GraphRows(shelf, stored, backlog, self.table.without(changed, backlog.labels))
            shelf.cache.keep(shelf, changed, block)
            return shelf.newest

    def holding(self, indices: Indices, call: Call) -> Rows:
        """Return at least these rows, reading those that nobody holds or is reading."""
        cache, reading, table = self.shelf.cache, self.shelf.reading, self.table
        if table.touch(indices, next(cache.clock)):
            metrics.CACHE_HITS.inc()
            return table.rows
        metrics.CACHE_MISSES.inc()
        with cache.lock:
            table = self.table
            missing = table.lacking(indices)
            # A read that is listed though done was failed by an outage, and may hang for long yet.
            if unasked := [at for at in missing.tolist() if at not in reading or reading[at].done()]:
                read = cache.reads.start("rows", partial(self._fetch, np.array(unasked, np.int32)))
                reading.update(dict.fromkeys(unasked, read))
            reads = {reading[index] for index in missing.tolist()}
        arrived = [call.wait(read) for read in reads]
        with cache.lock:
            if not len(self.table.lacking(indices)):
                return self.table.rows
        # They do not all fit in the cache, or the graph has moved on, so this call gets a table of its own.
        if any(stored is not self.stored for stored, _, _ in arrived):
            raise LoadReplaced(f"Graph {self.stored.load.graph!r} was consolidated while it was being read.")
        held = np.setdiff1d(indices, missing)
        parts = [(held, table.rows.matrix(held)), *(self._own(some, block) for _, some, block in arrived)]
        return RowTable.of(self.backlog.labels, parts).rows

    def _own(
        self, indices: Indices, block: sparse.csr_array, wanted: np.ndarray | None = None
    ) -> tuple[Indices, sparse.csr_array]:
        """Return stored rows as they are in this content, less any labels that only a later one has."""
        wanted = indices < self.backlog.labels if wanted is None else wanted
        if not wanted.all():
            indices, block = indices[wanted], block[wanted]
        return indices, self.backlog.added_to(indices, block)

    def _fetch(self, indices: Indices) -> tuple[Stored, Indices, sparse.csr_array]:
        shelf = self.shelf
        try:
            block = self.stored.read_rows(indices)
            metrics.NEO4J_ROWS.inc(len(indices))
            with shelf.cache.lock:
                if (newest := shelf.newest).stored is self.stored:
                    shelf.cache.keep(
                        shelf, *newest._own(indices, block, newest.table.rows.starts[indices] < 0)
                    )
            return self.stored, indices, block
        finally:
            with shelf.cache.lock:
                for index in indices.tolist():
                    shelf.reading.pop(index, None)
