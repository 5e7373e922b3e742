"""Reads that give a load's content whole, or not at all."""

from collections.abc import Callable, Sequence
from contextlib import suppress
from dataclasses import fields
from functools import partial
from itertools import chain
from typing import Any, TypeVar

import numpy as np
from numpy.typing import NDArray
from scipy import sparse

from reverie_graph.errors import LoadReplaced, StoreError, StoreUnavailable
from reverie_graph.graph import Images, LabelGraph
from reverie_graph.source import Load, RowBlock
from reverie_graph.store.connection import Connection, Refused
from reverie_graph.store.schema import check_format

T = TypeVar("T")

# A record costs the driver far more than an item in a list, but Neo4j holds a whole record in its heap.
ROWS_A_RECORD = 128
NODES_A_RECORD = 4096
_NO_ROWS = RowBlock(*np.empty((3, 0), np.int32))

_CURRENT_LOADS = """
MATCH (graph:ReverieGraph)
WITH graph.name AS name, graph.load AS id WHERE id IS NOT NULL
OPTIONAL MATCH (load:ReverieLoad {id: id})
WITH collect([name, id, properties(load)]) AS loads
UNWIND loads AS load
OPTIONAL MATCH (still:ReverieGraph {name: load[0], load: load[1]})
RETURN load[0] AS name, CASE WHEN still IS NOT NULL THEN load[2] END AS properties
"""

_IS_CURRENT = "MATCH (:ReverieGraph {name: $graph, load: $load})"


def _while_current(body: str) -> str:
    """Return a query that runs `body` for each `part`, with a record only if the load was current throughout.

    Checking before shows that this member of a cluster has the whole load; checking after, that its deletion
    had not begun. Ids are never reused, so the pointer cannot have left and come back.
    """
    return f"""
    {_IS_CURRENT}
    UNWIND $parts AS part
    CALL {{ WITH part {body} }}
    {_IS_CURRENT}
    RETURN part[0] AS first, answer
    """


# `entry` holds an edge's count and its target in one number: reading them apart takes twice as long.
_ROWS = _while_current("""
UNWIND part AS index
MATCH (row:ReverieRow {load: $load, index: index})
CALL { WITH row MATCH (row)-[edge:CO_OCCURS]->() RETURN collect(edge.entry) AS edges }
WITH row, index, edges WHERE size(edges) = row.neighbours
RETURN [collect(index), collect(edges)] AS answer
""")

_LABELS = _while_current("""
MATCH (row:ReverieRow {load: $load}) USING INDEX row:ReverieRow(load, index)
WHERE part[0] <= row.index < part[1]
WITH row ORDER BY row.index
RETURN [collect(row.name), collect(row.images)] AS answer
""")

_IMAGES = _while_current("""
MATCH (image:ReverieImage {load: $load}) USING INDEX image:ReverieImage(load, index)
WHERE part[0] <= image.index < part[1]
WITH image ORDER BY image.index
RETURN [
    collect(image.id),
    collect([(image)-[:HAS_LABEL]->(row:ReverieRow {load: $load}) | row.index])
] AS answer
""")

# Walks the rarest label's images only.
_IMAGES_HOLDING = _while_current("""
UNWIND part AS index
MATCH (row:ReverieRow {load: $load, index: index})
WITH row ORDER BY row.images
WITH collect(row) AS rows
WITH rows[0] AS rarest, rows[1..] AS others
MATCH (rarest)<-[:HAS_LABEL]-(image:ReverieImage)
WHERE image.load + '' = $load AND all(other IN others WHERE (image)-[:HAS_LABEL]->(other))
WITH image ORDER BY image.index
RETURN [count(image), collect(image.id)[..$limit]] AS answer
""")


def current_loads(connection: Connection) -> dict[str, Load]:
    """Return each graph's current load. One of a newer format is listed, and refused when it is read."""
    # A load that is replaced under the query fails it, or comes without properties. So, always, does one
    # that was deleted by hand, and that is left out.
    for _ in range(2):
        with suppress(Refused):
            found = _read_pointers(connection)
            if all(found.values()):
                break
    else:
        found = _read_pointers(connection)
    return {name: _load_from(properties) for name, properties in sorted(found.items()) if properties}


def _read_pointers(connection: Connection) -> dict[str, Any]:
    # From the leader where there is one: members that lag would make a graph seem to change back and forth.
    if connection.routed:
        with suppress(StoreUnavailable):
            return dict(connection.read(_CURRENT_LOADS, {}, _pair, leader=True))
    return dict(connection.read(_CURRENT_LOADS, {}, _pair))


def _pair(record: Sequence[Any]) -> tuple[str, Any]:
    return record[0], record[1]


def _load_from(properties: dict[str, Any]) -> Load:
    # A newer format may lack any of these, which then stay empty.
    kinds: dict[str, Any] = {field.name: field.type for field in fields(Load)}
    known = {name: value for name, value in properties.items() if isinstance(value, kinds.get(name, ()))}
    return Load(**{name: kind() for name, kind in kinds.items()} | known)


def read_labels(connection: Connection, load: Load) -> tuple[list[str], NDArray[np.int32]]:
    parts = _read_ranges(connection, load, _LABELS, load.labels)
    names = [name for part in parts for name in part[0]]
    return names, np.array([count for part in parts for count in part[1]], np.int32)


def read_rows(connection: Connection, load: Load, indices: NDArray[np.int32]) -> RowBlock:
    asked: list[int] = np.asarray(indices).tolist()
    parts = [asked[start : start + ROWS_A_RECORD] for start in range(0, len(asked), ROWS_A_RECORD)]
    blocks = _read_parts(connection, load, _ROWS, parts, partial(_row_block, load.labels)) if parts else []
    return RowBlock(*map(np.concatenate, zip(_NO_ROWS, *blocks, strict=True)))


def _row_block(labels: int, part: list[int], answer: list[Any]) -> RowBlock | None:
    by_index = dict(zip(*answer, strict=True))
    if len(by_index) < len(part):
        return None
    rows = [by_index[index] for index in part]
    lengths = np.array([len(row) for row in rows])
    shared, targets = np.divmod(np.fromiter(chain.from_iterable(rows), np.int64), labels)
    order = np.argsort(np.arange(0, len(rows) * labels, labels).repeat(lengths) + targets, kind="stable")
    return RowBlock(*(column.astype(np.int32) for column in (lengths, targets[order], shared[order])))


def images_holding(
    connection: Connection, load: Load, indices: Sequence[int], limit: int
) -> tuple[int, list[str]]:
    part = [int(index) for index in indices]
    [(count, ids)] = _read_parts(connection, load, _IMAGES_HOLDING, [part], lambda _, got: got, limit=limit)
    return count, ids


def read_graph(connection: Connection, load: Load) -> LabelGraph:
    names, label_images = read_labels(connection, load)
    everything = np.arange(load.labels, dtype=np.int32)
    # A query for each share keeps a large graph within the transaction timeout.
    blocks = [
        read_rows(connection, load, share) for share in np.array_split(everything, 1 + load.edges // 10**6)
    ]
    pairs = _matrix(*map(np.concatenate, zip(*blocks, strict=True)), columns=load.labels)
    images = _read_images(connection, load) if load.has_images else None
    graph = LabelGraph(names, label_images, pairs, load.images, images)
    if graph.version != load.version:
        raise _edited(load)
    return graph


def _read_images(connection: Connection, load: Load) -> Images:
    parts = _read_ranges(connection, load, _IMAGES, load.images)
    held = [labels for part in parts for labels in part[1]]
    lengths = np.array([len(labels) for labels in held], np.int32)
    labels = np.array([label for labels in held for label in labels], np.int32)
    has_label = _matrix(lengths, labels, np.ones_like(labels), columns=load.labels)
    has_label.sort_indices()
    return Images([id for part in parts for id in part[0]], has_label)


def _matrix(*rows: NDArray[np.int32], columns: int) -> sparse.csr_array:
    lengths, targets, values = rows
    starts = np.concatenate([[0], np.cumsum(lengths)]).astype(np.int32)
    return sparse.csr_array((values, targets, starts), (len(lengths), columns))


def _read_ranges(connection: Connection, load: Load, query: str, total: int) -> list[Any]:
    """Read the nodes numbered below `total`, as a pair of lists for each range of them."""

    def whole(part: list[int], answer: list[Any]) -> list[Any] | None:
        return answer if len(answer[0]) == len(answer[1]) == part[1] - part[0] else None

    check_format(load.graph, load.format)
    parts = [[start, min(start + NODES_A_RECORD, total)] for start in range(0, total, NODES_A_RECORD)]
    return [_read_parts(connection, load, query, [part], whole)[0] for part in parts]


def _read_parts(
    connection: Connection,
    load: Load,
    query: str,
    parts: list[list[int]],
    convert: Callable[[list[int], Any], T | None],
    **parameters: Any,
) -> list[T]:
    """Run a `_while_current` query. `convert` returns None for an answer that is not whole."""
    check_format(load.graph, load.format)
    parameters |= {"graph": load.graph, "load": load.id, "parts": parts}
    by_first = {part[0]: part for part in parts}

    def attempt(leader: bool) -> list[T] | None:
        got = dict(
            connection.read(query, parameters, lambda r: (r[0], convert(by_first[r[0]], r[1])), leader=leader)
        )
        answers = [answer for first in by_first if (answer := got.get(first)) is not None]
        return answers if len(answers) == len(parts) else None

    if connection.routed:
        # Any member will do if it can. One that lags or fails leaves the last word to the leader.
        with suppress(Refused, StoreUnavailable):
            if (answers := attempt(leader=False)) is not None:
                return answers
    try:
        answers = attempt(leader=connection.routed)
    except Refused:
        _check_current(connection, load)  # a node deleted under a query can fail it
        raise
    if answers is None:
        _check_current(connection, load)
        raise _edited(load)
    return answers


def _check_current(connection: Connection, load: Load) -> None:
    key = {"graph": load.graph, "load": load.id}
    if not connection.read(f"{_IS_CURRENT} RETURN true", key, bool, leader=connection.routed):
        raise LoadReplaced(f"Graph {load.graph!r} was replaced or dropped while it was being read.")


def _edited(load: Load) -> StoreError:
    return StoreError(f"Graph {load.graph!r} is not as it was loaded; was it edited in Neo4j? Load it again.")
