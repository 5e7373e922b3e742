"""Where each graph stands: the load that its pointer names, and how far its log has come."""

from collections.abc import Mapping, Sequence
from contextlib import suppress
from dataclasses import fields, replace
from typing import Any

from reverie_graph.errors import StoreUnavailable
from reverie_graph.source import Head, Load
from reverie_graph.store.connection import Connection, Refused

_HEADS = """
MATCH (graph:ReverieGraph)
WITH graph.name AS name, graph.load AS id WHERE id IS NOT NULL
OPTIONAL MATCH (load:ReverieLoad {id: id})
OPTIONAL MATCH (log:ReverieLog {graph: name})
WITH collect([name, id, properties(load), properties(log)]) AS heads
UNWIND heads AS head
OPTIONAL MATCH (still:ReverieGraph {name: head[0], load: head[1]})
RETURN head[0] AS name, CASE WHEN still IS NOT NULL THEN head[2] END AS load, head[3] AS log
"""


def read_heads(connection: Connection) -> dict[str, Head]:
    """Return each graph's head. One of a newer format is listed, and refused when it is read."""
    # A load that is replaced under the query fails it, or comes without properties. So, always, does one
    # that was deleted by hand, and that is left out.
    for _ in range(2):
        with suppress(Refused):
            found = _read_pointers(connection)
            if all(load for _, load, _ in found):
                break
    else:
        found = _read_pointers(connection)
    return dict(sorted((name, head_from(load, log)) for name, load, log in found if load))


def head_from(load_properties: Mapping[str, Any], log: Mapping[str, Any] | None) -> Head:
    # Format 1 lacks some of these, and a newer format may lack any. They then stay empty.
    kinds: dict[str, Any] = {field.name: field.type for field in fields(Load)}
    known = {name: value for name, value in load_properties.items() if isinstance(value, kinds.get(name, ()))}
    load = Load(**{name: kind() for name, kind in kinds.items()} | known)
    load = replace(load, origin=load.origin or load.id, labels_version=load.labels_version or load.version)
    load = replace(load, has_counts=load.has_counts or not load.boxes)
    if log is None or load.format < 2:  # any log is then an earlier load's
        return Head(load, load.sequence)
    return Head(load, max(load.sequence, log["sequence"]), log["observed"], log.get("window", 0))


def _read_pointers(connection: Connection) -> Sequence[tuple[Any, ...]]:
    # From the leader where there is one: members that lag would make a graph seem to change back and forth.
    if connection.routed:
        with suppress(StoreUnavailable):
            return connection.read(_HEADS, {}, tuple, leader=True)
    return connection.read(_HEADS, {}, tuple)
