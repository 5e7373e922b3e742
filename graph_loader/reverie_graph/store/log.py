"""A graph's observations and forgettings: one node each, numbered under the lock of its :ReverieLog."""

import time
from dataclasses import asdict
from typing import Any

from neo4j import Transaction

from reverie_graph.changes import Change, Wanted, id_of, planned
from reverie_graph.errors import GraphEdited, LoadReplaced
from reverie_graph.graph import LabelGraph
from reverie_graph.source import Load, Recorded, check_can_learn
from reverie_graph.store.boxes import whole_corners
from reverie_graph.store.claim import create_load, lock_graph, lock_head, new_id, point
from reverie_graph.store.connection import Connection, Refused
from reverie_graph.store.heads import head_from, read_heads
from reverie_graph.store.reader import check_current
from reverie_graph.store.schema import FORMAT, check_format, check_graph_name, create_constraints

_CHANGES_A_READ = 10_000

# One round trip takes the lock, looks up each id, and writes if each stands as the writer expected.
# A `stamp` names the node that last spoke of an id.
_RECORD = """
MATCH (log:ReverieLog {graph: $graph})
SET log.locked = true REMOVE log.locked
WITH log
MATCH (graph:ReverieGraph {name: $graph})
MATCH (load:ReverieLoad {id: graph.load}) WHERE load.format = $format AND load.has_images
CALL {
    WITH load
    UNWIND $ids AS id
    CALL {
        WITH load, id
        MATCH (change:ReverieObservation) USING INDEX change:ReverieObservation(graph, id, sequence)
        WHERE change.graph = $graph AND change.id = id AND change.sequence > load.sequence
        WITH change ORDER BY change.sequence DESC
        RETURN collect(change)[0] AS change
    }
    OPTIONAL MATCH (image:ReverieImage {load: load.id, id: id})
    WITH id, load, change, image WHERE change IS NOT NULL OR image IS NOT NULL
    RETURN collect(CASE WHEN change IS NULL
        THEN {id: id, stamp: load.id, observed: image.observed,
              links: [(image)-[link:HAS_LABEL]->(row:ReverieRow) | [row.name, link.boxes]]}
        ELSE change {.id, .labels, .boxes, .forgets, stamp: change.sequence, observed: true}
    END) AS known
}
WITH log, load, known, log.sequence AS last,
     size(known) = size(keys($stamps))
     AND all(found IN known WHERE found.stamp = coalesce($stamps[found.id], '')) AS agreed
FOREACH (i IN CASE WHEN agreed THEN range(0, size($changes) - 1) ELSE [] END |
    CREATE (change:ReverieObservation {graph: $graph, sequence: last + i + 1})
    SET change += $changes[i], change.origin = coalesce(load.origin, load.id), change.at = datetime())
FOREACH (_ IN CASE WHEN agreed AND size($changes) > 0 THEN [1] ELSE [] END |
    SET log.sequence = last + size($changes), log.observed = log.observed + $observed)
RETURN agreed, CASE WHEN agreed THEN [] ELSE known END, properties(load), properties(log)
"""

_CHANGES = """
MATCH (change:ReverieObservation) USING INDEX change:ReverieObservation(graph, sequence)
WHERE change.graph = $graph AND $after < change.sequence <= $until AND change.origin = $origin
WITH change ORDER BY change.sequence
RETURN collect([change.id, change.labels, change.boxes, change.forgets])
"""

_CONSOLIDATED = """
MATCH (image:ReverieImage {load: $load}) USING INDEX image:ReverieImage(load, index)
WHERE image.index >= 0 AND image.observed
RETURN {id: image.id, links: [(image)-[link:HAS_LABEL]->(row:ReverieRow) | [row.name, link.boxes]]}
"""

# Release 0.1.0 refuses format 2, so it can neither serve the graph without its changes nor destroy them.
_MIGRATE = """
MATCH (load:ReverieLoad {id: $load}), (log:ReverieLog {graph: $graph}) WHERE load.format < $format
SET load.format = $format, load.sequence = log.sequence, log.observed = 0
"""


def record(
    connection: Connection, name: str, wanted: Wanted, create: bool, *, write: bool = True
) -> Recorded:
    """Make the changes. Without `write`, only return those that would be made."""
    check_graph_name(name)
    ids = list(dict.fromkeys(map(id_of, wanted)))
    known: list[dict[str, Any]] = []  # at first, suppose that every id is new
    prepared = False
    while True:
        changes = planned(wanted, {found["id"]: _image(found) for found in known if not found.get("forgets")})
        loaded = {found["id"] for found in known if not found["observed"]}
        written = changes if write else []
        parameters = {
            "graph": name,
            "format": FORMAT,
            "ids": ids,
            "stamps": {found["id"]: found["stamp"] for found in known},
            "changes": [_properties(change) for change in written],
            "observed": sum(change.sign for change in written if change.id not in loaded),
        }
        try:
            rows = connection.run(_RECORD, parameters)
        except Refused as refusal:
            if prepared or "IndexNotFound" not in refusal.code:
                raise
            rows = []
        if not rows:
            _prepare(connection, name, create)
            prepared = True
            continue
        agreed, known, load, log = rows[0]
        if agreed:
            return Recorded(changes, head_from(load, log))


def read_changes(connection: Connection, load: Load, after: int, until: int) -> list[Change]:
    changes: list[Change] = []
    for first in range(after, until, _CHANGES_A_READ):
        changes += _read_range(connection, load, first, min(until, first + _CHANGES_A_READ))
    return changes


def read_consolidated(connection: Connection, load: Load) -> list[Change]:
    """Return the images that a load holds because they were observed."""
    images = connection.read(
        _CONSOLIDATED, {"load": load.id}, lambda row: _image(row[0]), leader=connection.routed
    )
    check_current(connection, load)
    return images


def _read_range(connection: Connection, load: Load, after: int, until: int) -> list[Change]:
    parameters = {"graph": load.graph, "origin": load.origin, "after": after, "until": until}
    for pause in 0.01, 0.1, 1.0, 0.0:  # a commit that is being applied shows in part
        try:
            [found] = connection.read(_CHANGES, parameters, lambda row: row[0], leader=connection.routed)
        except Refused:  # a node that is retired under the query can fail it
            found = []
        if len(found) == until - after:
            return [
                Change(id, tuple(labels), tuple(boxes or ()), bool(forgets))
                for id, labels, boxes, forgets in found
            ]
        now = read_heads(connection).get(load.graph)
        if now is None or now.load.origin != load.origin or now.load.sequence > after:
            raise LoadReplaced(f"Graph {load.graph!r} was replaced or consolidated while it was being read.")
        time.sleep(pause)
    raise GraphEdited(load.graph, "some of its observations are missing")


def _prepare(connection: Connection, name: str, create: bool) -> None:
    """Give a graph what it needs to learn, or say why it cannot."""

    def work(tx: Transaction) -> None:
        head = lock_head(tx, name) if lock_graph(tx, name, create) else None
        if head is None and create:
            load = Load.of(LabelGraph.empty(), id=new_id(), name=name, source="observations", format=FORMAT)
            create_load(tx, asdict(load) | {"options": "{}"})
            point(tx, name, load.id, afresh=True)
            return
        if head:
            check_format(name, head.load.format)
        load = check_can_learn(name, head.load if head else None)
        tx.run(_MIGRATE, load=load.id, graph=name, format=FORMAT)

    create_constraints(connection)
    connection.write(work)


def _properties(change: Change) -> dict[str, Any]:
    return {
        "id": change.id,
        "labels": change.labels,
        "boxes": change.boxes or None,
        "forgets": change.forgets,
    }


def _image(found: dict[str, Any]) -> Change:
    if "links" in found:
        return Change.of(
            found["id"], {name: whole_corners(boxes or []).tolist() for name, boxes in found["links"]}
        )
    return Change(found["id"], tuple(found["labels"]), tuple(found["boxes"] or ()))
