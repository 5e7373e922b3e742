"""The right to publish one graph, which the latest load, drop or consolidation holds."""

import threading
import time
import uuid
from collections.abc import Callable, Iterator, Mapping
from contextlib import contextmanager, suppress
from dataclasses import dataclass
from enum import IntEnum
from typing import Any, TypeVar

from neo4j import Record, Transaction

from reverie_graph.errors import GraphBusy, StoreError, StoreUnavailable
from reverie_graph.source import FORMAT, Head
from reverie_graph.store.connection import TRANSACTION_SECONDS, CommitUnknown, Connection
from reverie_graph.store.heads import head_from
from reverie_graph.store.schema import check_format

T = TypeVar("T")

Guard = Callable[[Head | None], None]
"""Sees a graph under its locks, before it is replaced or dropped, and may raise to keep it as it is."""

Handover = Callable[[Transaction, Head], None]
"""Sees the head that a load has just ended, before any other writer can see the new one."""

RECONNECT_SECONDS = 3.0
_RELEASE_SECONDS = 1.0
SWITCH_SECONDS_A_LABEL = 0.001  # far more than it takes

# A write takes the node's lock until the transaction ends, so what is read after it is settled.
_LOCK = """
MATCH (graph:ReverieGraph {name: $graph})
SET graph.locked = true REMOVE graph.locked
RETURN graph.claim AS claim, graph.load AS load,
       CASE WHEN graph.claim_until > timestamp() THEN graph.claim_rank ELSE 0 END AS rank
"""
_RENEW = """
MATCH (graph:ReverieGraph {name: $graph})
SET graph.locked = true REMOVE graph.locked
WITH graph WHERE graph.claim = $claim
SET graph.claim_until = timestamp() + $lease
RETURN true
"""
# The log has a lock of its own, so that observers need not wait for the batches of a load.
_LOCK_LOG = """
MERGE (log:ReverieLog {graph: $graph}) ON CREATE SET log.sequence = 0, log.observed = 0
SET log.locked = true REMOVE log.locked
WITH log
MATCH (graph:ReverieGraph {name: $graph})
MATCH (load:ReverieLoad {id: graph.load})
RETURN properties(load), properties(log)
"""
_CREATE_GRAPH = "MERGE (:ReverieGraph {name: $graph})"
_CLAIM = """
MATCH (graph:ReverieGraph {name: $graph})
SET graph.claim = $claim, graph.claim_rank = $rank, graph.claim_until = timestamp() + $lease
"""
_LOADS = "MATCH (load:ReverieLoad {graph: $graph}) WHERE load.format <= $format RETURN load.id"
_CREATE_LOAD = "CREATE (load:ReverieLoad) SET load = $properties, load.loaded_at = datetime()"
_POINT = "MATCH (graph:ReverieGraph {name: $graph}) SET graph.load = $load"
_START_AFRESH = """
MATCH (log:ReverieLog {graph: $graph}) SET log.observed = $observed REMOVE log.window, log.oldest
WITH log MATCH (load:ReverieLoad {id: $load}) SET load.sequence = log.sequence
"""
_ROWS_OF_LOAD = """
MATCH (row:ReverieRow {load: $load}) USING INDEX row:ReverieRow(load, index) WHERE row.index >= 0
"""


class Rank(IntEnum):
    """Who wants a claim. A user's load or drop takes any; a consolidation only one of a lower rank."""

    AUTOMATIC = 1  # a consolidation that a server started by itself
    REQUESTED = 2  # a consolidation that someone asked for, which may also take over from its like
    USER = 3

    @property
    def lease_milliseconds(self) -> int:
        """How long after its last write a holder counts as alive."""
        return round(2000 * TRANSACTION_SECONDS) if self is Rank.USER else 30_000


class Superseded(GraphBusy):
    """A later load or drop of the same graph took the claim."""


def new_id() -> str:
    return uuid.uuid4().hex


def lock_graph(tx: Transaction, graph: str, create: bool = False) -> Record | None:
    if create:
        tx.run(_CREATE_GRAPH, graph=graph)
    return tx.run(_LOCK, graph=graph).single()


def lock_head(tx: Transaction, graph: str) -> Head | None:
    """Keep observers out as well, and return the head. The graph's own lock must be taken first."""
    found = tx.run(_LOCK_LOG, graph=graph).single()
    return head_from(*found) if found else None


def create_load(tx: Transaction, properties: Mapping[str, Any]) -> None:
    tx.run(_CREATE_LOAD, properties=dict(properties))


def point(tx: Transaction, graph: str, load: str | None, afresh: bool, observed: int = 0) -> None:
    """Under both locks, move the pointer. `afresh` does away with every change so far."""
    if afresh:
        tx.run(_START_AFRESH, graph=graph, load=load, observed=observed)
    tx.run(_POINT, graph=graph, load=load)


@dataclass(frozen=True)
class Claim:
    connection: Connection
    graph: str
    id: str  # also the id of the load that it writes
    rank: Rank
    guard: Guard
    head: Head | None  # as the claim found it
    debris: list[str]  # what earlier loads left behind

    @classmethod
    def take(
        cls, connection: Connection, graph: str, rank: Rank, guard: Guard, create: bool = False
    ) -> "Claim | None":
        """Take the claim from whoever has it, if the rank allows. Return None if the name was never used."""
        id = new_id()

        def work(tx: Transaction) -> Claim | None:
            state = lock_graph(tx, graph, create)
            if state is None:
                return None
            if state["rank"] > (0 if rank is Rank.AUTOMATIC else rank):
                raise GraphBusy(f"Graph {graph!r} is being loaded, or was a moment ago. Try in two minutes.")
            head = lock_head(tx, graph)
            check_format(graph, head.load.format if head else FORMAT)
            guard(head)
            tx.run(_CLAIM, graph=graph, claim=id, rank=int(rank), lease=rank.lease_milliseconds)
            loads = tx.run(_LOADS, graph=graph, format=FORMAT).value()
            return cls(connection, graph, id, rank, guard, head, [id for id in loads if id != state["load"]])

        # Long enough to outwait a frozen holder of the lock.
        return connection.write(work, 2 * TRANSACTION_SECONDS)

    def write(self, work: Callable[[Transaction], T], seconds: float = TRANSACTION_SECONDS) -> T:
        """Commit `work` while no other can publish the graph, or raise Superseded."""

        def guarded(tx: Transaction) -> T:
            self._renew(tx)
            return work(tx)

        return self.connection.write(guarded, seconds)

    def add(self, work: Callable[[Transaction], None]) -> None:
        """Commit work that only adds to this claim's own load. Several may overlap, until they commit."""

        def guarded(tx: Transaction) -> None:
            work(tx)
            self._renew(tx)

        try:
            self.connection.write(guarded)
        except StoreError as error:
            if not isinstance(error, StoreUnavailable | Superseded):
                self.write(lambda tx: None)  # a later claim may have deleted what the work needed
            raise

    def _renew(self, tx: Transaction) -> None:
        """Take the graph's lock, and check that the claim still holds."""
        if not tx.run(_RENEW, graph=self.graph, claim=self.id, lease=self.rank.lease_milliseconds).single():
            raise Superseded(
                f"A later load or drop, or a consolidation, took over {self.graph!r}. This changed nothing."
            )

    def release(self) -> None:
        """Let consolidations in before the lease ends. A stuck Neo4j must not hold up Ctrl-C for this."""
        releasing = threading.Thread(target=self._lease, args=[0], daemon=True)
        releasing.start()
        releasing.join(_RELEASE_SECONDS)

    @contextmanager
    def kept_alive(self) -> Iterator[None]:
        """Renew the lease during long work that writes nothing."""
        done = threading.Event()

        def renew() -> None:
            while not done.wait(self.rank.lease_milliseconds / 3000):
                self._lease(self.rank.lease_milliseconds)

        threading.Thread(target=renew, daemon=True).start()
        try:
            yield
        finally:
            done.set()

    def _lease(self, milliseconds: int) -> None:
        with suppress(StoreError):  # the lease then simply runs out
            self.connection.run(_RENEW, {"graph": self.graph, "claim": self.id, "lease": milliseconds})

    def switch(
        self, load: str | None, labels: int, observed: int = 0, then: Handover | None = None
    ) -> Head | None:
        """Make a load of so many labels and observed images current, or none. Return the head it ended."""
        ended = self.head

        def work(tx: Transaction) -> None:
            nonlocal ended
            # A first observation may have created the graph since the claim was taken.
            [current] = tx.run(_LOCK, graph=self.graph).value("load")
            tx.run(_ROWS_OF_LOAD + "REMOVE row:ReverieLabel", load=current)
            marked = tx.run(_ROWS_OF_LOAD + "SET row:ReverieLabel", load=load).consume().counters.labels_added
            check_count("labels", marked, labels)
            ended = lock_head(tx, self.graph)
            self.guard(ended)
            point(tx, self.graph, load, afresh=self.rank is Rank.USER, observed=observed)
            if then and ended:
                then(tx, ended)

        relabelled = labels + (self.head.load.labels if self.head else 0)
        try:
            self.write(work, TRANSACTION_SECONDS + SWITCH_SECONDS_A_LABEL * relabelled)
        except CommitUnknown as lost:
            if self._settled_pointer(lost) != [load]:
                raise StoreUnavailable(f"{lost} Graph {self.graph!r} was not changed.") from lost
        return ended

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
