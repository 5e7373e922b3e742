"""Graphs held in this process, behind the same reads and writes as Neo4j."""

import threading
import uuid
from bisect import bisect_left
from collections.abc import Mapping, Sequence
from copy import deepcopy
from dataclasses import dataclass, field, replace
from functools import cached_property
from itertools import islice
from weakref import WeakKeyDictionary

import numpy as np
from numpy.typing import NDArray
from scipy import sparse

from reverie_graph.changes import Change, Wanted, observation_of, recounted
from reverie_graph.counting.geometry import Geometry, count_geometry
from reverie_graph.counting.histograms import Histogram
from reverie_graph.errors import LoadReplaced
from reverie_graph.graph import Images, LabelGraph
from reverie_graph.history import History
from reverie_graph.plan import planned
from reverie_graph.source import Head, Load, Recorded, check_can_learn

_SMALL_GRAPH_LINKS = 5000  # recounting so few takes about as long as a write to Neo4j
_MOST_RETIRED = 1000


@dataclass
class _Counted:
    graph: LabelGraph

    @cached_property
    def geometry(self) -> Geometry:
        assert self.graph.images is not None, "callers check Load.boxes"
        return count_geometry(self.graph.images)


@dataclass
class _Kept:
    head: Head
    graph: LabelGraph
    pending: list[Change] = field(default_factory=list)
    retired: list[Change] = field(default_factory=list)  # the latest; a follower may still lack them
    latest: dict[str, Change] = field(default_factory=dict)  # of the pending changes, by id
    history: History = field(default_factory=History)

    def held(self, ids: Sequence[str]) -> tuple[dict[str, Change], set[str]]:
        held = {id: image for id in ids if (image := self.image(id))}
        return held, {id for id in held if id not in self.history.observed}

    def oldest(self, count: int) -> list[str]:
        return list(islice(self.history.observed, count))

    def image(self, id: str) -> Change | None:
        if change := self.latest.get(id):
            return None if change.forgets else change
        ids = self.graph.images.ids if self.graph.images else ()
        at = bisect_left(ids, id)
        return observation_of(self.graph, at) if at < len(ids) and ids[at] == id else None


class MemorySource:
    """A GraphSource that consolidates as it goes: a small graph at once, another when it is overdue."""

    def __init__(self, graphs: Mapping[str, LabelGraph], source: str = "memory") -> None:
        self._lock = threading.RLock()
        self._kept: dict[str, _Kept] = {}
        # A load can be read for as long as anyone holds it, so consolidation never fails a call.
        self._counted: WeakKeyDictionary[Load, _Counted] = WeakKeyDictionary()
        for name, graph in graphs.items():
            self._keep(name, graph, source)

    def heads(self) -> dict[str, Head]:
        with self._lock:
            return {name: kept.head for name, kept in self._kept.items()}

    def read_labels(self, load: Load) -> tuple[Sequence[str], NDArray[np.int32]]:
        graph = self.recount(load)
        return graph.labels, graph.label_images

    def read_rows(self, load: Load, indices: NDArray[np.int32]) -> sparse.csr_array:
        return self.recount(load).pair_images[indices]

    def read_row_sums(self, load: Load) -> NDArray[np.int64]:
        return self.recount(load).row_sums

    def read_synonyms(self, load: Load) -> Mapping[str, Sequence[str]]:
        return self.recount(load).synonyms

    def read_histograms(self, load: Load, pairs: Sequence[tuple[int, int]]) -> list[Histogram]:
        geometry = self._counted[load].geometry
        return [geometry.histogram(a, b) for a, b in pairs]

    def read_images(self, load: Load) -> Images:
        images = self.recount(load).images
        assert images is not None, "callers check Load.has_images"
        return replace(images, boxes=None)

    def recount(self, load: Load) -> LabelGraph:
        return self._counted[load].graph

    def images_holding(self, load: Load, indices: Sequence[int], limit: int) -> tuple[int, list[str]]:
        images = self.read_images(load)
        holding = np.flatnonzero(images.has_label[:, list(indices)].sum(axis=1) == len(indices))
        return len(holding), [images.ids[image] for image in holding[:limit]]

    def read_changes(self, load: Load, after: int, until: int) -> list[Change]:
        with self._lock:
            kept = self._kept[load.graph]
            first = kept.head.load.sequence - len(kept.retired)
            if after < first:
                raise LoadReplaced(f"Graph {load.graph!r} was consolidated while it was being read.")
            return (kept.retired + kept.pending)[after - first : until - first]

    def read_history(self, head: Head) -> History:
        with self._lock:
            return deepcopy(self._kept[head.load.graph].history)

    def record(self, name: str, wanted: Wanted, create: bool = False, window: int | None = None) -> Recorded:
        with self._lock:
            if create and name not in self._kept:
                self._keep(name, LabelGraph.empty(), "observations")
            check_can_learn(name, self._kept[name].head.load if name in self._kept else None)
            kept = self._kept[name]
            changes, head = planned(kept.head, wanted, window, kept)
            kept.history.add(changes, kept.head.sequence)
            kept.pending += changes
            kept.latest |= {change.id: change for change in changes}
            kept.head = head
            if kept.graph.label_images.sum() < _SMALL_GRAPH_LINKS or kept.head.is_overdue:
                self.consolidate(name)
            return Recorded(changes, kept.head)

    def consolidate(self, name: str, *, insist: bool = True) -> None:
        with self._lock:
            kept = self._kept[name]
            if kept.pending:
                old, kept.graph = kept.head.load, recounted(kept.graph, kept.pending)
                load = Load.of(kept.graph, id=uuid.uuid4().hex, name=name, source=old.source)
                kept.head = replace(
                    kept.head, load=replace(load, origin=old.origin, sequence=kept.head.sequence)
                )
                self._counted[kept.head.load] = _Counted(kept.graph)
                kept.retired = kept.retired[-_MOST_RETIRED:] + kept.pending
                kept.pending, kept.latest = [], {}

    def close(self) -> None:
        """Nothing is held open."""

    def _keep(self, name: str, graph: LabelGraph, source: str) -> None:
        self._kept[name] = _Kept(Head(Load.of(graph, id=name, name=name, source=source)), graph)
        self._counted[self._kept[name].head.load] = _Counted(graph)
