"""A graph's observations and forgettings: one node each, numbered under the lock of its :ReverieLog."""

import json
import time
from collections.abc import Sequence
from dataclasses import asdict, dataclass
from typing import Any

from neo4j import Record, Transaction

from reverie_graph.changes import Change, Wanted
from reverie_graph.errors import GraphEdited, LoadReplaced
from reverie_graph.graph import LabelGraph
from reverie_graph.plan import missing, planned
from reverie_graph.source import FORMAT, Head, Load, Recorded, check_can_learn
from reverie_graph.store.boxes import whole_corners
from reverie_graph.store.claim import create_load, lock_graph, lock_head, new_id, point
from reverie_graph.store.connection import Connection, Refused
from reverie_graph.store.heads import head_from, read_heads
from reverie_graph.store.reader import check_current
from reverie_graph.store.schema import check_format

_CHANGES_A_READ = 10_000

_LATER_CHANGE = """
MATCH (later:ReverieObservation) USING INDEX later:ReverieObservation(graph, id, sequence)
WHERE later.graph = $graph AND later.id = id AND later.sequence > after
"""
_LINKS = "[(image)-[link:HAS_LABEL]->(row:ReverieRow) | [row.name, link.boxes]]"

# For each id, its latest pending change, or else its image in the load.
_KNOWN = f"""
UNWIND $ids AS id
CALL {{
    WITH id WITH id, $after AS after {_LATER_CHANGE}
    WITH later ORDER BY later.sequence DESC
    RETURN collect(later)[0] AS change
}}
OPTIONAL MATCH (image:ReverieImage {{load: $load, id: id}})
WITH id, change, image WHERE change IS NOT NULL OR image IS NOT NULL
RETURN CASE WHEN change IS NULL THEN {{id: id, observed: image.observed, links: {_LINKS}}}
    ELSE change {{.id, .labels, .boxes, .forgets, observed: true}} END AS known
"""
_APPEND = """
WITH log, log.sequence AS last
FOREACH (i IN range(0, size($changes) - 1) |
    CREATE (change:ReverieObservation {graph: $graph, sequence: last + i + 1})
    SET change += $changes[i], change.origin = $origin, change.at = datetime())
SET log.sequence = last + size($changes), log.observed = log.observed + $observed, log.window = $window
RETURN properties(log)
"""
_LOG = "MATCH (log:ReverieLog {graph: $graph})"

# The usual observation, in one round trip. It gives a row only if the load is as last seen, and the ids new.
_APPEND_IF_NEW = f"""{_LOG}
SET log.locked = true REMOVE log.locked
WITH log WHERE log.window IS NULL
MATCH (:ReverieGraph {{name: $graph, load: $load}}), (:ReverieLoad {{id: $load, format: $format}})
CALL {{ CALL {{ {_KNOWN} }} RETURN count(known) AS found }}
WITH log WHERE found = 0
{_APPEND}"""

# `log.oldest` saves walking over all that the window has let go since the last consolidation.
_OLDEST = f"""{_LOG}
CALL {{
    WITH log
    MATCH (image:ReverieImage {{load: $load}}) USING INDEX image:ReverieImage(load, sequence)
    WHERE image.sequence >= coalesce(log.oldest, 0)
    WITH image.id AS id, image.sequence AS sequence, $after AS after ORDER BY sequence
    WHERE NOT EXISTS {{ {_LATER_CHANGE} }}
    RETURN id, sequence LIMIT $count
    UNION ALL
    WITH log
    MATCH (change:ReverieObservation {{graph: $graph}}) USING INDEX change:ReverieObservation(graph, sequence)
    WHERE change.sequence >= CASE WHEN log.oldest > $after THEN log.oldest ELSE $after + 1 END
        AND NOT change.forgets
    WITH change.id AS id, change.sequence AS sequence, change.sequence AS after ORDER BY sequence
    WHERE NOT EXISTS {{ {_LATER_CHANGE} }}
    RETURN id, sequence LIMIT $count
}}
WITH log, id, sequence ORDER BY sequence
WITH log, collect(id) AS ids, min(sequence) AS oldest
SET log.oldest = oldest
RETURN ids[..$count]
"""

# A record for each change, so that Neo4j never holds more than one, however long the log or its images.
_CHANGES = """
MATCH (change:ReverieObservation) USING INDEX change:ReverieObservation(graph, sequence)
WHERE change.graph = $graph AND $after < change.sequence <= $until AND change.origin = $origin
RETURN change.sequence, change.id, change.labels, change.boxes, change.forgets, change.lapses, change.synonyms
"""

_CONSOLIDATED = f"""
MATCH (image:ReverieImage {{load: $load}}) USING INDEX image:ReverieImage(load, index)
WHERE image.index >= 0 AND image.observed
RETURN {{id: image.id, links: {_LINKS}}}
"""

# Earlier releases refuse a later format, so they can neither serve the graph wrongly nor destroy its changes.
_MARK_FORMAT = f"""{_LOG}
MATCH (load:ReverieLoad {{id: $load}})
FOREACH (_ IN CASE WHEN load.format = 1 THEN [1] ELSE [] END |
    SET load.sequence = log.sequence, log.observed = 0)
SET load.format = $format
"""


@dataclass(frozen=True)
class _Holdings:
    tx: Transaction
    load: Load

    def held(self, ids: Sequence[str]) -> tuple[dict[str, Change], set[str]]:
        known = self.tx.run(_KNOWN, _keys(self.load), ids=ids).value()
        held = {found["id"]: _image(found) for found in known if not found.get("forgets")}
        return held, {found["id"] for found in known if not found["observed"]}

    def oldest(self, count: int) -> list[str]:
        return [id for ids in self.tx.run(_OLDEST, _keys(self.load), count=count).value() for id in ids]


def record_if_new(connection: Connection, load: Load, wanted: Wanted) -> Recorded | None:
    """Observe images in one round trip, or return None where it takes `record`."""
    images = [image for image in wanted if isinstance(image, Change) and not image.forgets]
    if len(images) < len(wanted):
        return None
    changes = missing(images, {}, load.rules)
    parameters = _appending(load, changes, len(changes), 0) | {"ids": [change.id for change in changes]}
    rows = connection.run(_APPEND_IF_NEW, parameters | {"format": FORMAT})
    return Recorded(changes, head_from(asdict(load), rows[0][0])) if rows else None


def record(
    connection: Connection, name: str, wanted: Wanted, create: bool, window: int | None, *, write: bool = True
) -> Recorded:
    """Make the changes. Without `write`, only return those that would be made."""

    def work(tx: Transaction) -> Recorded:
        if create:
            _create_if_absent(tx, name)
        return record_in(tx, name, wanted, window, write=write)

    return connection.write(work)


def record_in(
    tx: Transaction, name: str, wanted: Wanted, window: int | None, *, write: bool = True
) -> Recorded:
    head = lock_head(tx, name)
    check_format(name, head.load.format if head else FORMAT)
    load = check_can_learn(name, head.load if head else None)
    if load.format < FORMAT:
        tx.run(_MARK_FORMAT, _keys(load), format=FORMAT)
        head = lock_head(tx, name)
    assert head is not None
    changes, after = recorded = planned(head, wanted, window, _Holdings(tx, head.load))
    if write and after != head:
        tx.run(_LOG + _APPEND, _appending(head.load, changes, after.observed - head.observed, after.window))
    return recorded


def set_window(tx: Transaction, name: str, window: int) -> None:
    tx.run(_LOG + " SET log.window = $window", graph=name, window=window or None)


def read_changes(connection: Connection, load: Load, after: int, until: int) -> list[Change]:
    changes: list[Change] = []
    for first in range(after, until, _CHANGES_A_READ):
        changes += _read_range(connection, load, first, min(until, first + _CHANGES_A_READ))
    return changes


def read_changes_in(tx: Transaction, head: Head, after: int) -> list[Change]:
    parameters = _keys(head.load) | {"after": after, "until": head.sequence}
    return [change for _, change in sorted(map(_numbered, tx.run(_CHANGES, parameters)))]


def read_consolidated(connection: Connection, load: Load) -> list[Change]:
    """Return the images that a load holds because they were observed."""
    images = connection.read(_CONSOLIDATED, _keys(load), lambda row: _image(row[0]), leader=connection.routed)
    check_current(connection, load)
    return images


def _read_range(connection: Connection, load: Load, after: int, until: int) -> list[Change]:
    def check_not_retired() -> None:
        now = read_heads(connection).get(load.graph)
        if now is None or now.load.origin != load.origin or now.load.sequence > after:
            raise LoadReplaced(f"Graph {load.graph!r} was replaced or consolidated while it was being read.")

    parameters = _keys(load) | {"after": after, "until": until}
    for pause in 0.01, 0.1, 1.0, 0.0:  # a commit that is being applied shows in part
        try:
            found = dict(connection.read(_CHANGES, parameters, _numbered, leader=connection.routed))
        except Refused:
            check_not_retired()  # a node that is deleted under a query can fail it
            raise
        check_not_retired()  # or lose its properties
        if found.keys() == set(range(after + 1, until + 1)):
            return [found[sequence] for sequence in sorted(found)]
        time.sleep(pause)
    raise GraphEdited(load.graph, "some of its observations are missing")


def _create_if_absent(tx: Transaction, name: str) -> None:
    # Look before locking: a graph's own lock makes an observer wait for each batch of a consolidation.
    if tx.run("MATCH (g:ReverieGraph {name: $graph}) WHERE g.load IS NOT NULL RETURN 1", graph=name).single():
        return
    lock_graph(tx, name, create=True)
    if lock_head(tx, name) is None:
        load = Load.of(LabelGraph.empty(), id=new_id(), name=name, source="observations", format=FORMAT)
        create_load(tx, asdict(load))
        point(tx, name, load.id, afresh=True)


def _keys(load: Load) -> dict[str, Any]:
    return {"graph": load.graph, "load": load.id, "origin": load.origin, "after": load.sequence}


def _appending(load: Load, changes: Sequence[Change], observed: int, window: int) -> dict[str, Any]:
    properties = [
        {
            "id": change.id,
            "labels": change.labels,
            "boxes": change.boxes or None,
            "forgets": change.forgets,
            "lapses": change.lapses or None,
            "synonyms": json.dumps(change.synonyms) if change.synonyms else None,
        }
        for change in changes
    ]
    return _keys(load) | {"changes": properties, "observed": observed, "window": window or None}


def _numbered(record: Record) -> tuple[int, Change]:
    sequence, id, labels, boxes, forgets, lapses, synonyms = record
    flags = bool(forgets), bool(lapses)
    return sequence, Change(id, tuple(labels or ()), tuple(boxes or ()), *flags, json.loads(synonyms or "{}"))


def _image(found: dict[str, Any]) -> Change:
    if "links" in found:
        return Change.of(
            found["id"], {name: whole_corners(boxes or []).tolist() for name, boxes in found["links"]}
        )
    return Change(found["id"], tuple(found["labels"]), tuple(found["boxes"] or ()))
