"""What a stored graph may be called, and the constraints that it rests on. See docs/graph.md."""

import time
import unicodedata

from reverie_graph.errors import StoreError
from reverie_graph.labels import MAX_NAME_BYTES
from reverie_graph.source import FORMAT
from reverie_graph.store.connection import Connection, Refused

_RIVAL_SECONDS = 10.0  # for another first load to finish the constraint that it is creating

_UNIQUE = {
    "reverie_graph_name": "FOR (n:ReverieGraph) REQUIRE n.name",
    "reverie_load_id": "FOR (n:ReverieLoad) REQUIRE n.id",
    "reverie_row_key": "FOR (n:ReverieRow) REQUIRE (n.load, n.index)",
    "reverie_label_key": "FOR (n:ReverieLabel) REQUIRE (n.graph, n.name)",
    "reverie_image_key": "FOR (n:ReverieImage) REQUIRE (n.load, n.index)",
    "reverie_image_id": "FOR (n:ReverieImage) REQUIRE (n.load, n.id)",
    "reverie_image_sequence": "FOR (n:ReverieImage) REQUIRE (n.load, n.sequence)",
    "reverie_log_graph": "FOR (n:ReverieLog) REQUIRE n.graph",
    "reverie_observation_key": "FOR (n:ReverieObservation) REQUIRE (n.graph, n.sequence)",
    "reverie_observation_id": "FOR (n:ReverieObservation) REQUIRE (n.graph, n.id, n.sequence)",
}


def check_graph_name(name: str) -> None:
    """Raise StoreError unless a graph may have this name."""
    if not name.strip():
        raise StoreError("A graph's name cannot be empty.")
    if len(name.encode(errors="replace")) > MAX_NAME_BYTES:
        raise StoreError(f"A graph's name may take at most {MAX_NAME_BYTES:,} bytes: {name[:40]!r}…")
    if any(unicodedata.category(character) in ("Cc", "Cs") for character in name):
        raise StoreError(f"A graph's name cannot hold control characters or invalid text: {name!r}")


def check_format(graph: str, format: int) -> None:
    """Raise StoreError if the graph was stored in a format that this release does not know."""
    if format > FORMAT:
        raise StoreError(
            f"Graph {graph!r} is stored in format {format}, and this release of Reverie knows formats up to "
            f"{FORMAT}. Upgrade Reverie to use, replace or drop it."
        )


def create_constraints(connection: Connection) -> None:
    """Create those that are missing, even while another first load does the same."""
    present = connection.write(lambda tx: tx.run("SHOW CONSTRAINTS YIELD name").value())
    for name in sorted(_UNIQUE.keys() - present):
        _create_constraint(connection, name)


def _create_constraint(connection: Connection, name: str) -> None:
    create = f"CREATE CONSTRAINT {name} IF NOT EXISTS {_UNIQUE[name]} IS UNIQUE"
    deadline = time.monotonic() + _RIVAL_SECONDS
    while time.monotonic() < deadline:
        try:
            connection.write(lambda tx: tx.run(create).consume())
        except Refused as refusal:
            if not refusal.code.endswith("AlreadyExists"):
                raise
            time.sleep(0.2)
        else:
            return
    # No rival is finishing it: Neo4j died between making the constraint's index and the constraint, and that
    # index would stand in the way for ever. Neo4j refuses to drop one that a constraint owns.
    connection.write(lambda tx: tx.run(f"DROP INDEX {name} IF EXISTS").consume())
    connection.write(lambda tx: tx.run(create).consume())
