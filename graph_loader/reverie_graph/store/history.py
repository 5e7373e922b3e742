"""A load's history. The order of observations is on its images, and the rest in :ReverieHistory nodes."""

from functools import partial
from typing import Any

from neo4j import Transaction

from reverie_graph.history import History
from reverie_graph.source import Load
from reverie_graph.store.claim import Claim
from reverie_graph.store.connection import Connection
from reverie_graph.store.reader import check_current, read_observed

_IDS_A_NODE = 5000

_WRITE = "CREATE (part:ReverieHistory {load: $load}) SET part += $properties"
_READ = "MATCH (part:ReverieHistory {load: $load}) RETURN properties(part)"


def write_history(claim: Claim, history: History) -> None:
    def write(properties: dict[str, Any], tx: Transaction) -> None:
        tx.run(_WRITE, load=claim.id, properties=properties)

    ids = sorted(history.forgotten)
    parts = [{"forgotten": ids[start : start + _IDS_A_NODE]} for start in range(0, len(ids), _IDS_A_NODE)]
    if files := history.row_files:
        parts.append({"prefixes": list(files), "files": list(files.values())})
    for part in parts:
        claim.write(partial(write, part))


def read_history(connection: Connection, load: Load) -> History:
    history = History(read_observed(connection, load))
    for part in connection.read(_READ, {"load": load.id}, lambda row: row[0], leader=connection.routed):
        history.forgotten.update(part.get("forgotten", ()))
        history.row_files.update(zip(part.get("prefixes", ()), part.get("files", ()), strict=True))
    check_current(connection, load)
    return history
