"""Named graphs in one Neo4j database."""

import time
from collections.abc import Mapping, Sequence
from typing import Any, Self

import numpy as np
from numpy.typing import NDArray
from scipy import sparse

from reverie_graph.changes import Change, Wanted, recounted
from reverie_graph.counting.histograms import Histogram
from reverie_graph.graph import Images, LabelGraph
from reverie_graph.history import History
from reverie_graph.source import CHANGE_SERVED_SECONDS, Head, Load, Recorded
from reverie_graph.store import log, publication, reader
from reverie_graph.store.claim import Guard
from reverie_graph.store.connection import Connection
from reverie_graph.store.consolidation import consolidate_apart
from reverie_graph.store.heads import read_heads
from reverie_graph.store.history import read_history
from reverie_graph.store.queries import run_read_only
from reverie_graph.store.schema import check_graph_name, create_constraints
from reverie_graph.store.settings import Neo4jSettings
from reverie_graph.store.writer import Progress

_IMAGES_A_WRITE = 5000


class GraphStore:
    """A thread-safe GraphSource that also writes. It connects on first use, and raises only StoreError.

    `publish`, `drop` and `append` return no sooner than `change_served_seconds` after their change, so
    that the caller's next request to any server sees it.
    """

    def __init__(self, settings: Neo4jSettings, change_served_seconds: float = CHANGE_SERVED_SECONDS) -> None:
        self.settings = settings
        self._change_served_seconds = change_served_seconds
        self._connection = Connection(settings)
        self._written: dict[str, Head] = {}  # by graph: where this store's last write left it

    def __enter__(self) -> Self:
        return self

    def __exit__(self, *_: object) -> None:
        self.close()

    def close(self) -> None:
        self._connection.close()

    def heads(self) -> dict[str, Head]:
        return read_heads(self._connection)

    def read_labels(self, load: Load) -> tuple[Sequence[str], NDArray[np.int32]]:
        return reader.read_labels(self._connection, load)

    def read_rows(self, load: Load, indices: NDArray[np.int32]) -> sparse.csr_array:
        return reader.read_rows(self._connection, load, indices)

    def read_row_sums(self, load: Load) -> NDArray[np.int64]:
        return reader.read_row_sums(self._connection, load)

    def read_synonyms(self, load: Load) -> Mapping[str, Sequence[str]]:
        return reader.read_synonyms(self._connection, load)

    def read_histograms(self, load: Load, pairs: Sequence[tuple[int, int]]) -> list[Histogram]:
        return reader.read_histograms(self._connection, load, pairs)

    def read_images(self, load: Load) -> Images:
        return reader.read_images(self._connection, load)

    def recount(self, load: Load) -> LabelGraph:
        return reader.recount(self._connection, load)

    def read_changes(self, load: Load, after: int, until: int) -> list[Change]:
        return log.read_changes(self._connection, load, after, until)

    def read_history(self, head: Head) -> History:
        history = read_history(self._connection, head.load)
        history.add(self.read_changes(head.load, head.load.sequence, head.sequence), head.load.sequence)
        return history

    def images_holding(self, load: Load, indices: Sequence[int], limit: int) -> tuple[int, list[str]]:
        return reader.images_holding(self._connection, load, indices, limit)

    def read_graph(self, load: Load) -> LabelGraph:
        """Return the whole graph as it was published, with its images."""
        return reader.read_graph(self._connection, load)

    def read_head(self, head: Head) -> LabelGraph:
        """Return the whole graph as it is served, with its pending changes."""
        changes = self.read_changes(head.load, head.load.sequence, head.sequence)
        return recounted(self.read_graph(head.load), changes)

    def read_observed(self, head: Head) -> list[Change]:
        """Return the graph's observed images. Nothing is checked, so even an edited graph gives them up."""
        latest = {image.id: image for image in log.read_consolidated(self._connection, head.load)}
        latest |= {
            change.id: change for change in self.read_changes(head.load, head.load.sequence, head.sequence)
        }
        return [image for image in latest.values() if image.labels and not image.forgets]

    def query(
        self, cypher: str, parameters: Mapping[str, Any] | None = None
    ) -> tuple[list[str], list[list[Any]]]:
        """Run Cypher that only reads. Return the columns' names, and rows of values fit for JSON."""
        return run_read_only(self._connection, cypher, parameters or {})

    def publish(
        self,
        name: str,
        graph: LabelGraph,
        *,
        source: str,
        options: Mapping[str, Any] | None = None,
        progress: Progress = publication.no_progress,
        guard: Guard = publication.keep_observed,
        history: History | None = None,
        continues: Head | None = None,
    ) -> Load:
        """Create or replace a graph, all at once. A failure leaves the old graph whole.

        If it `continues` a head, whose changes it holds, it also takes over the window and any later changes.

        The phases given to `progress` are "clearing" (what a failed load left), "labels", "edges", "images",
        "publishing" and "deleting" (the old graph). Those with nothing to do may be left out.
        """
        load, switched = publication.publish(
            self._connection,
            name,
            graph,
            source,
            options or {},
            progress,
            guard,
            history or History(),
            continues,
        )
        self._wait_until_served(switched)
        return load

    def drop(self, name: str, guard: Guard = publication.keep_observed) -> bool:
        """Remove a graph, and whatever its failed loads left. Return whether there was anything."""
        switched = publication.drop(self._connection, name, guard)
        self._wait_until_served(switched or 0.0)
        return switched is not None

    def record(self, name: str, wanted: Wanted, create: bool = False, window: int | None = None) -> Recorded:
        connection, last, recorded = self._connection, self._written.get(name), None
        if last is None:
            check_graph_name(name)
            create_constraints(connection)
        elif not (window or last.window):
            recorded = log.record_if_new(connection, last.load, wanted)
        recorded = recorded or log.record(connection, name, wanted, create, window)
        self._written[name] = recorded.head
        return recorded

    def append(self, name: str, images: Sequence[Change], stale: Sequence[str], progress: Progress) -> int:
        """Observe any number of images in place of the stale ones, and return how many were new.

        A contradiction stops it before any change.
        """
        create_constraints(self._connection)
        removals = {id: Change(id, (), forgets=True, lapses=True) for id in stale}
        to_check, added = [image for image in images if image.id not in removals], 0
        for phase, wanted, write in (
            ("checking", to_check, False),
            ("appending", [*removals.values(), *images], True),
        ):
            for done in range(0, len(wanted), _IMAGES_A_WRITE):
                progress(phase, done, len(wanted))
                part = wanted[done : done + _IMAGES_A_WRITE]
                recorded = log.record(self._connection, name, part, False, None, write=write)
                added += write * sum(not change.forgets for change in recorded.changes)
        self._wait_until_served(time.monotonic())
        return added

    def consolidate(self, name: str, *, insist: bool = True) -> None:
        """Consolidate in a process of its own, so that its work and memory do not slow a server's calls."""
        consolidate_apart(self.settings, name, insist)

    def consolidate_here(
        self,
        name: str,
        amend: publication.Amendment | None = None,
        progress: Progress = publication.no_progress,
    ) -> None:
        """Consolidate in this process."""
        publication.consolidate(self._connection, name, True, amend, progress)

    def _wait_until_served(self, changed_at: float) -> None:
        time.sleep(max(0.0, changed_at + self._change_served_seconds - time.monotonic()))
