"""Named graphs in one Neo4j database."""

import json
import logging
import time
from collections.abc import Mapping, Sequence
from contextlib import suppress
from dataclasses import asdict
from typing import Any, Self

import numpy as np
from numpy.typing import NDArray

from reverie_graph.errors import StoreError
from reverie_graph.graph import LabelGraph
from reverie_graph.labels import MAX_NAME_BYTES
from reverie_graph.source import CHANGE_SERVED_SECONDS, Load, RowBlock
from reverie_graph.store import reading
from reverie_graph.store.claim import Claim, Superseded, new_id
from reverie_graph.store.connection import Connection
from reverie_graph.store.deleting import delete_load
from reverie_graph.store.inspecting import run_read_only
from reverie_graph.store.schema import FORMAT, check_graph_name, create_constraints
from reverie_graph.store.settings import Neo4jSettings
from reverie_graph.store.writing import Progress, write_content

log = logging.getLogger(__name__)


class GraphStore:
    """A thread-safe GraphSource that also writes. It connects on first use, and raises only StoreError.

    `publish` and `drop` return no sooner than `change_served_seconds` after their change, so that the
    caller's next request to any server sees it.
    """

    def __init__(self, settings: Neo4jSettings, change_served_seconds: float = CHANGE_SERVED_SECONDS) -> None:
        self.settings = settings
        self._change_served_seconds = change_served_seconds
        self._connection = Connection(settings)

    def __enter__(self) -> Self:
        return self

    def __exit__(self, *_: object) -> None:
        self.close()

    def close(self) -> None:
        self._connection.close()

    def current_loads(self) -> dict[str, Load]:
        return reading.current_loads(self._connection)

    def read_labels(self, load: Load) -> tuple[Sequence[str], NDArray[np.int32]]:
        return reading.read_labels(self._connection, load)

    def read_rows(self, load: Load, indices: NDArray[np.int32]) -> RowBlock:
        return reading.read_rows(self._connection, load, indices)

    def images_holding(self, load: Load, indices: Sequence[int], limit: int) -> tuple[int, list[str]]:
        return reading.images_holding(self._connection, load, indices, limit)

    def read_graph(self, load: Load) -> LabelGraph:
        """Return the whole graph as it was published, with its images."""
        return reading.read_graph(self._connection, load)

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
        progress: Progress | None = None,
    ) -> Load:
        """Create or replace a graph, all at once. A failure leaves the old graph whole.

        The phases given to `progress` are "clearing" (what a failed load left), "labels", "edges", "images",
        "publishing" and "deleting" (the old graph). Those with nothing to do may be left out.
        """
        check_graph_name(name)
        _check_content(name, graph)
        progress = progress or _no_progress
        # A file's name may hold bytes that are not text.
        source = source.encode(errors="replace").decode()
        load = Load.of(graph, id=new_id(), name=name, source=source, format=FORMAT)
        properties = asdict(load) | {"options": json.dumps(dict(options or {}), sort_keys=True, default=str)}

        create_constraints(self._connection)
        claim = Claim.take(self._connection, name, properties)
        for debris in claim.debris:
            delete_load(claim, debris, "clearing", progress)
        write_content(claim, graph, progress)
        progress("publishing", 0, 1)
        claim.switch(load.id, load.labels)
        served = time.monotonic() + self._change_served_seconds
        progress("publishing", 1, 1)
        try:
            _delete_replaced(claim, progress)
        except StoreError as error:
            log.warning("Graph %r is loaded; its next load will delete the old content. %s", name, error)
        _sleep_until(served)
        return load

    def drop(self, name: str) -> bool:
        """Remove a graph, and whatever its failed loads left. Return whether it existed."""
        check_graph_name(name)
        claim = Claim.take(self._connection, name, None)
        for debris in claim.debris:
            delete_load(claim, debris, "clearing", _no_progress)
        if claim.current is None:
            return False
        claim.switch(None, 0)
        served = time.monotonic() + self._change_served_seconds
        try:
            _delete_replaced(claim, _no_progress)
        except StoreError as error:
            raise type(error)(
                f"Graph {name!r} is dropped; drop it again to free its space. {error}"
            ) from error
        _sleep_until(served)
        return True


def _check_content(name: str, graph: LabelGraph) -> None:
    if not graph.labels or not graph.total_images:
        raise StoreError(f"There is nothing to load, so graph {name!r} is left as it was.")
    for label in graph.labels:
        if len(label.encode(errors="replace")) > MAX_NAME_BYTES:
            raise StoreError(f"A label may take at most {MAX_NAME_BYTES:,} bytes: {label[:40]!r}…")


def _delete_replaced(claim: Claim, progress: Progress) -> None:
    if claim.current is not None:
        with suppress(Superseded):  # the later claim has it on its own list
            delete_load(claim, claim.current, "deleting", progress)


def _no_progress(phase: str, done: int, total: int) -> None:
    pass


def _sleep_until(moment: float) -> None:
    time.sleep(max(0.0, moment - time.monotonic()))
