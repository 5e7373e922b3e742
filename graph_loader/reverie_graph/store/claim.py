"""The right to change one graph, which the latest load or drop holds."""

import time
import uuid
from collections.abc import Callable, Mapping
from dataclasses import dataclass
from typing import Any, TypeVar

from neo4j import Transaction

from reverie_graph.errors import StoreError, StoreUnavailable
from reverie_graph.store.connection import TRANSACTION_SECONDS, CommitUnknown, Connection
from reverie_graph.store.schema import FORMAT, check_format

T = TypeVar("T")

RECONNECT_SECONDS = 3.0
SWITCH_SECONDS_A_LABEL = 0.001  # far more than it takes

# A write takes the node's lock until the transaction ends, so what is read after it is settled.
_LOCK = """
MATCH (graph:ReverieGraph {name: $graph})
SET graph.locked = true REMOVE graph.locked
RETURN graph.claim AS claim, graph.load AS load
"""
_CREATE_GRAPH = "MERGE (:ReverieGraph {name: $graph})"
_CLAIM = "MATCH (graph:ReverieGraph {name: $graph}) SET graph.claim = $claim"
_LOADS = """
MATCH (load:ReverieLoad {graph: $graph})
RETURN load.id AS id, load.format AS format, load.labels AS labels
"""
_CREATE_LOAD = "CREATE (load:ReverieLoad) SET load = $properties, load.loaded_at = datetime()"
_POINT = "MATCH (graph:ReverieGraph {name: $graph}) SET graph.load = $load"
_ROWS_OF_LOAD = """
MATCH (row:ReverieRow {load: $load}) USING INDEX row:ReverieRow(load, index) WHERE row.index >= 0
"""


class Superseded(StoreError):
    """A later load or drop of the same graph took the claim."""


def new_id() -> str:
    return uuid.uuid4().hex


@dataclass(frozen=True)
class Claim:
    connection: Connection
    graph: str
    id: str  # also the id of the load that it writes
    current: str | None  # the load that it will replace
    current_labels: int
    debris: list[str]  # what earlier loads left behind

    @classmethod
    def take(cls, connection: Connection, graph: str, load: Mapping[str, Any] | None) -> "Claim":
        """Take the claim from whoever has it, and record the load that is about to be written, if any."""
        id = load["id"] if load else new_id()

        def work(tx: Transaction) -> Claim:
            if load:
                tx.run(_CREATE_GRAPH, graph=graph)
            state = tx.run(_LOCK, graph=graph).single()
            if state is None:
                return cls(connection, graph, id, None, 0, [])
            others = {other["id"]: other for other in tx.run(_LOADS, graph=graph)}
            current = others.pop(state["load"], {"format": FORMAT, "labels": 0})
            check_format(graph, current["format"])
            tx.run(_CLAIM, graph=graph, claim=id)
            if load:
                tx.run(_CREATE_LOAD, properties=dict(load))
            debris = [other["id"] for other in others.values() if other["format"] <= FORMAT]
            return cls(connection, graph, id, state["load"], current["labels"], debris)

        # Long enough to outwait a frozen holder of the lock.
        return connection.write(work, 2 * TRANSACTION_SECONDS)

    def write(self, work: Callable[[Transaction], T], seconds: float = TRANSACTION_SECONDS) -> T:
        """Commit `work` while no other can change the graph, or raise Superseded."""

        def guarded(tx: Transaction) -> T:
            if tx.run(_LOCK, graph=self.graph).value("claim") != [self.id]:
                raise Superseded(
                    f"A later load or drop of graph {self.graph!r} took over, so this one changed nothing."
                )
            return work(tx)

        return self.connection.write(guarded, seconds)

    def switch(self, load: str | None, labels: int) -> None:
        """Make a load of so many labels the current one, or leave the graph with none."""

        def work(tx: Transaction) -> None:
            tx.run(_ROWS_OF_LOAD + "REMOVE row:ReverieLabel", load=self.current)
            marked = tx.run(_ROWS_OF_LOAD + "SET row:ReverieLabel", load=load).consume().counters.labels_added
            check_count("labels", marked, labels)
            tx.run(_POINT, graph=self.graph, load=load)

        try:
            self.write(work, TRANSACTION_SECONDS + SWITCH_SECONDS_A_LABEL * (labels + self.current_labels))
        except CommitUnknown as lost:
            if self._settled_pointer(lost) != [load]:
                raise StoreUnavailable(f"{lost} Graph {self.graph!r} was not changed.") from lost

    def _settled_pointer(self, lost: CommitUnknown) -> list[str | None]:
        """Read the pointer under the lock, which the lost commit holds until it is over."""
        deadline = time.monotonic() + RECONNECT_SECONDS
        while time.monotonic() < deadline:
            try:
                return self.connection.write(lambda tx: tx.run(_LOCK, graph=self.graph).value("load"))
            except StoreUnavailable:
                time.sleep(0.2)
        raise StoreUnavailable(
            f"{lost} Graph {self.graph!r} is either wholly changed or not at all: "
            "see `reverie graphs` once Neo4j is back."
        ) from lost


def check_count(what: str, written: int, expected: int) -> None:
    if written != expected:
        raise StoreError(f"Neo4j wrote {written:,} {what} instead of {expected:,}, so the load was given up.")
