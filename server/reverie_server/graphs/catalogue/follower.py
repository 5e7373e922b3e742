"""Keeping one graph's content up with its head, through observations and consolidations."""

import copy
import threading
from concurrent.futures import Future
from dataclasses import replace
from functools import partial

from reverie_graph.errors import GraphEdited, LoadReplaced
from reverie_graph.graph import LabelGraph
from reverie_graph.source import GraphSource, Head, Recorded
from reverie_server.graphs.cache.row_cache import RowCache
from reverie_server.graphs.graph import Graph
from reverie_server.graphs.learning.update import learnt, rebased
from reverie_server.runtime.call import IN_PROCESS, Call


class Follower:
    """Follows a user's load and all that descends from it. It reads nothing until a call needs the graph."""

    def __init__(self, source: GraphSource, head: Head, cache: RowCache) -> None:
        self.head = head
        self.graph: Graph | None = None
        self.damage: GraphEdited | None = None
        self.is_checked = False  # what is cached matched its version, so later edits cannot have spoilt it
        self._source, self._cache = source, cache
        self._closed = False
        self._working = threading.Lock()
        self._lock = threading.Lock()
        self._job: Future[None] | None = None

    def close(self) -> None:
        self._closed = True
        if graph := self.graph:
            graph.rows.shelf.close()

    def see(self, head: Head) -> None:
        """Take in a head, which may be older in part than one seen before."""
        with self._lock:
            newest = max(head, self.head, key=lambda seen: seen.sequence)
            self.head = replace(newest, load=max(head.load, self.head.load, key=lambda load: load.sequence))

    def content(self, call: Call, sequence: int = 0, *, settled: bool = False) -> Graph:
        """Return a content that has reached this sequence. If `settled`, it is on the head's load too."""
        if self.damage and self.graph and not self.is_checked:
            raise copy.copy(self.damage)
        wanted = self.head.load.sequence if settled else 0
        while True:
            graph = self.graph
            if graph and graph.load.sequence >= sequence and graph.rows.stored.load.sequence >= wanted:
                return graph
            call.wait(self.catching_up())

    def catching_up(self) -> Future[None]:
        """Start to catch up with the head, unless that is under way."""
        with self._lock:
            if self._job is None or self._job.done():
                self._job = self._cache.reads.start("changes" if self.graph else "labels", self.catch_up)
            return self._job

    @property
    def is_behind(self) -> bool:
        graph, head = self.graph, self.head
        return bool(
            graph and (graph.load.sequence < head.sequence or graph.rows.stored.load.id != head.load.id)
        )

    def catch_up(self, recorded: Recorded | None = None) -> None:
        """Reach the head. The changes that were just `recorded` need not be read back."""
        with self._working:
            head = self.head
            try:
                if not (self.graph and self._followed(self.graph, head, recorded)):
                    self._open(head)
            except GraphEdited as damage:
                self.damage = damage
                raise

    def check(self, call: Call = IN_PROCESS) -> None:
        """Compare the stored load with its version. This reads every row and image."""
        if self.is_checked:
            return
        graph = self.content(call)
        stored, load = graph.rows.stored, graph.rows.stored.load
        rows = graph.rows.holding(stored.indices, call).matrix(stored.indices)
        pairs = graph.rows.backlog.undone().added_to(stored.indices, rows)[:, stored.indices]
        pairs.sort_indices()
        labels = [graph.labels[index] for index in stored.indices.tolist()]
        read = partial(self._source.read_images, load)
        images = graph.ask("whole", read, call, patient=True) if load.has_images else None
        whole = LabelGraph(labels, stored.label_images, pairs, load.images, images)
        if whole.labels_version != load.labels_version:
            raise GraphEdited(load.graph)
        self.is_checked = True

    def _followed(self, graph: Graph, head: Head, recorded: Recorded | None) -> bool:
        """Move on from a content, keeping its cached rows. Return False where it must be read anew."""
        if graph.rows.stored.load.id != head.load.id or graph.load.sequence < head.load.sequence:
            try:
                graph = self.graph = self._advanced(graph, head.load.sequence, recorded)
            except LoadReplaced:  # the changes, or the old load's rows, have been deleted
                return False
            moved = None if self.damage else rebased(graph, head.load)
            if moved is None:
                return False
            graph = self.graph = moved
        self.graph = self._advanced(graph, head.sequence, recorded)
        return True

    def _open(self, head: Head) -> None:
        first = Graph.read(self._source, head.load, self._cache)
        try:
            graph = self._advanced(first, head.sequence, None)
        except BaseException:
            first.rows.shelf.close()
            raise
        old, self.graph, self.damage, self.is_checked = self.graph, graph, None, False
        if old:
            old.rows.shelf.close()
        if self._closed:
            self.close()

    def _advanced(self, graph: Graph, sequence: int, recorded: Recorded | None) -> Graph:
        reached = graph.load.sequence
        if reached >= sequence:
            return graph
        if recorded and (recorded.head.sequence - len(recorded.changes), recorded.head.sequence) == (
            reached,
            sequence,
        ):
            return learnt(graph, recorded.changes)
        read = partial(self._source.read_changes, graph.rows.stored.load, reached, sequence)
        return learnt(graph, graph.ask("changes", read, IN_PROCESS))
