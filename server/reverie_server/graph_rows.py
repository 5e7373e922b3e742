"""A load's rows, read whole for cues and by halves for their pools.

Nearly every pool holds hubs, whose whole rows are most of the graph. A half row keeps only the edges to
commoner labels, so it is short even for a hub, and the members' half rows still hold each pair among them.
"""

from functools import partial

import numpy as np

from reverie_graph.graph import commonness_ranks
from reverie_graph.source import GraphSource, Load, RowBlock
from reverie_server import metrics
from reverie_server.jit import kernel
from reverie_server.pacing import Call
from reverie_server.row_cache import LoadRows, RowCache
from reverie_server.rows import Counts, Indices, Rows


class GraphRows:
    """Both kinds of row, within the cache's one budget."""

    def __init__(self, source: GraphSource, load: Load, label_images: Counts, cache: RowCache) -> None:
        self._ranks = commonness_ranks(label_images)
        self._read_half_rows = partial(source.read_half_rows, load, ranks=self._ranks)
        self.whole = LoadRows(cache, load.labels, load.edges, partial(source.read_rows, load))
        self.halves = LoadRows(cache, load.labels, load.edges // 2, self._halves_of)

    def close(self) -> None:
        self.whole.close()
        self.halves.close()

    def among(self, members: Indices, call: Call) -> Rows:
        """Return a table with at least the edges among these distinct labels."""
        whole, lacking = self.whole.held_of(members)
        if not len(lacking):
            metrics.CACHE.hits += 1
            return whole
        return mirrored(whole, self.halves.holding(lacking, call), self._ranks, np.sort(members))

    def _halves_of(self, indices: Indices) -> RowBlock:
        found = self._read_half_rows(indices)
        self.whole.keep(indices[found.short], found.short_rows)  # they may be cues next
        return found.halves


@kernel
def mirrored(whole: Rows, halves: Rows, ranks: Indices, members: Indices) -> Rows:
    """Return the edges among ascending `members`, both ways. Each has its row in one table or the other."""
    ends, room = np.zeros(len(ranks), np.int64), 0
    for a in members:
        ends[a] = 1  # marks a member, and will count its edges from there
        rows = halves if halves.starts[a] >= 0 else whole
        room += min(rows.ends[a] - rows.starts[a], len(members))
    pairs, found = np.empty((room, 3), np.int32), 0
    for a in members:
        rows = halves if halves.starts[a] >= 0 else whole
        for at in range(rows.starts[a], rows.ends[a]):
            b = rows.targets[at]
            if ends[b] and ranks[b] > ranks[a]:
                pairs[found, 0], pairs[found, 1], pairs[found, 2] = a, b, rows.shared[at]
                ends[a] += 1
                ends[b] += 1
                found += 1
    starts, edges = np.zeros(len(ranks), np.int64), 0
    for a in members:
        starts[a] = edges
        edges += ends[a] - 1
        ends[a] = starts[a]
    targets, shared = np.empty(edges, np.int32), np.empty(edges, np.int32)
    # A row first gets its rarer labels, which come in order. Its commoner ones are merged in from the back.
    for at in range(found):
        b = pairs[at, 1]
        targets[ends[b]], shared[ends[b]] = pairs[at, 0], pairs[at, 2]
        ends[b] += 1
    for a in members[::-1]:
        rarer, ends[a] = ends[a], edges
        while found and pairs[found - 1, 0] == a:
            edges -= 1
            if rarer > starts[a] and targets[rarer - 1] > pairs[found - 1, 1]:
                rarer -= 1
                targets[edges], shared[edges] = targets[rarer], shared[rarer]
            else:
                found -= 1
                targets[edges], shared[edges] = pairs[found, 1], pairs[found, 2]
        edges = starts[a]
    return Rows(starts, ends, targets, shared)
