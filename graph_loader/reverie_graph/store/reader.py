"""Reads that give a load's content whole, or not at all."""

from collections.abc import Callable, Iterator, Sequence
from contextlib import suppress
from dataclasses import replace
from functools import partial
from itertools import chain
from typing import Any, TypeVar

import numpy as np
from numpy.typing import NDArray
from scipy import sparse

from reverie_graph.counting.histograms import Histogram
from reverie_graph.errors import GraphEdited, LoadReplaced, StoreUnavailable
from reverie_graph.graph import Boxes, Images, LabelGraph
from reverie_graph.source import Load, sparse_rows
from reverie_graph.store.boxes import whole_corners
from reverie_graph.store.connection import Connection, Refused
from reverie_graph.store.geometry import unpacked
from reverie_graph.store.schema import check_format

T = TypeVar("T")

# A record costs the driver far more than an item in a list, but Neo4j holds a whole record in its heap.
ROWS_A_RECORD = 128
NODES_A_RECORD = 4096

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


def _in_range(kind: str, *columns: str) -> str:
    """Return a query for some figures of each row or image whose index is in a range."""
    lists = ", ".join(f"collect({column})" for column in columns)
    return _while_current(f"""
    MATCH (node:{kind} {{load: $load}}) USING INDEX node:{kind}(load, index)
    WHERE part[0] <= node.index < part[1]
    WITH node ORDER BY node.index
    RETURN [{lists}] AS answer
    """)


_LABELS = _in_range("ReverieRow", "node.name", "node.images")
_SYNONYMS = _in_range("ReverieRow", "node.name", "coalesce(node.synonyms, [])")
_ROW_SUMS = _in_range(  # format 1 does not store them
    "ReverieRow",
    """CASE WHEN node.companions IS NOT NULL THEN node.companions ELSE reduce(
        sum = 0, n IN [(node)-[edge:CO_OCCURS WHERE edge.entry IS NOT NULL]->() | edge.images] | sum + n
    ) END""",
)
_OBSERVED = _while_current("""
MATCH (image:ReverieImage {load: $load}) USING INDEX image:ReverieImage(load, index)
WHERE part[0] <= image.index < part[1] AND image.observed
RETURN collect([image.id, coalesce(image.sequence, 0)]) AS answer
""")
_LINKS = "(node)-[link:HAS_LABEL]->(row:ReverieRow {load: $load})"
_IMAGES = _in_range("ReverieImage", "node.id", f"[{_LINKS} | row.index]")
_BOXED_IMAGES = _in_range("ReverieImage", "node.id", f"[{_LINKS} | [row.index, coalesce(link.boxes, [])]]")

# Walks the rarest label's images only. It gives no answer if a label, or one of those links, is missing.
_IMAGES_HOLDING = _while_current("""
UNWIND part AS index
MATCH (row:ReverieRow {load: $load, index: index})
WITH row ORDER BY row.images
WITH collect(row) AS rows
WITH rows[0] AS rarest, rows[1..] AS others WHERE size(rows) = size($parts[0])
MATCH (rarest)<-[:HAS_LABEL]-(image:ReverieImage) WHERE image.load + '' = $load
WITH rarest, image, all(other IN others WHERE (image)-[:HAS_LABEL]->(other)) AS holds ORDER BY image.index
WITH rarest, count(image) AS walked, collect(CASE WHEN holds THEN image.id END) AS ids
WHERE walked = rarest.images
RETURN [size(ids), ids[..$limit]] AS answer
""")


# A label paired with itself stands for the label's own histogram.
_HISTOGRAMS = _while_current("""
UNWIND range(0, size($firsts) - 1) AS i
MATCH (a:ReverieRow {load: $load, index: $firsts[i]}), (b:ReverieRow {load: $load, index: $seconds[i]})
WITH i, CASE WHEN a = b THEN [a.geometry]
    ELSE [(a)-[edge:CO_OCCURS WHERE edge.entry IS NOT NULL]->(b) | edge.geometry] END AS found
ORDER BY i
RETURN collect(found) AS answer
""")


def read_histograms(connection: Connection, load: Load, pairs: Sequence[tuple[int, int]]) -> list[Histogram]:
    def whole(_: list[int], answer: list[Any]) -> list[Histogram] | None:
        return [unpacked(next(iter(found), None)) for found in answer] if len(answer) == len(pairs) else None

    firsts, seconds = zip(*pairs, strict=True)
    return _read_parts(connection, load, _HISTOGRAMS, [[0]], whole, firsts=firsts, seconds=seconds)[0]


def read_labels(connection: Connection, load: Load) -> tuple[list[str], NDArray[np.int32]]:
    names, counts = _read_columns(connection, load, _LABELS, load.labels, 2)
    if not all(type(count) is int and 0 < count <= load.images for count in counts):
        raise GraphEdited(load.graph, "a label has an impossible number of images")
    return names, np.array(counts, np.int32)


def read_row_sums(connection: Connection, load: Load) -> NDArray[np.int64]:
    return np.array(_read_columns(connection, load, _ROW_SUMS, load.labels, 1)[0], np.int64)


def read_synonyms(connection: Connection, load: Load) -> dict[str, tuple[str, ...]]:
    columns = _read_columns(connection, load, _SYNONYMS, load.labels if load.synonyms else 0, 2)
    return {name: tuple(synonyms) for name, synonyms in zip(*columns, strict=True) if synonyms}


def read_observed(connection: Connection, load: Load) -> dict[str, int]:
    """Return the sequence of each image that was observed. Even an edited graph gives them up."""
    parts = [[start, start + NODES_A_RECORD] for start in range(0, load.images, NODES_A_RECORD)]
    return dict(chain.from_iterable(_read_parts(connection, load, _OBSERVED, parts, lambda _, got: got)))


def read_rows(connection: Connection, load: Load, indices: NDArray[np.int32]) -> sparse.csr_array:
    asked: list[int] = np.asarray(indices).tolist()
    parts = [asked[start : start + ROWS_A_RECORD] for start in range(0, len(asked), ROWS_A_RECORD)]
    blocks = _read_parts(connection, load, _ROWS, parts, partial(_row_block, load.labels)) if parts else []
    return _stacked(blocks, load)


def _row_block(labels: int, part: list[int], answer: list[Any]) -> sparse.csr_array | None:
    by_index = dict(zip(*answer, strict=True))
    if len(by_index) < len(part):
        return None
    rows = [by_index[index] for index in part]
    shared, targets = np.divmod(np.fromiter(chain.from_iterable(rows), np.int64), labels)
    return sparse_rows([len(row) for row in rows], targets, shared, labels)


def _stacked(blocks: Sequence[sparse.csr_array], load: Load) -> sparse.csr_array:
    return sparse.vstack([sparse.csr_array((0, load.labels), dtype=np.int32), *blocks], format="csr")


def images_holding(
    connection: Connection, load: Load, indices: Sequence[int], limit: int
) -> tuple[int, list[str]]:
    part = [int(index) for index in indices]
    [(count, ids)] = _read_parts(connection, load, _IMAGES_HOLDING, [part], lambda _, got: got, limit=limit)
    return count, ids


def read_graph(connection: Connection, load: Load) -> LabelGraph:
    """Return a load as it is stored, edges and all, checked against its version."""
    names, label_images = read_labels(connection, load)
    everything = np.arange(load.labels, dtype=np.int32)
    # A query for each share keeps a large graph within the transaction timeout.
    blocks = [
        read_rows(connection, load, share) for share in np.array_split(everything, 1 + load.edges // 10**6)
    ]
    pairs = _stacked(blocks, load)
    images = read_images(connection, load, boxes=load.boxes > 0) if load.has_images else None
    return _checked(
        LabelGraph(names, label_images, pairs, load.images, images, read_synonyms(connection, load)), load
    )


def recount(connection: Connection, load: Load) -> LabelGraph:
    """Return a load counted from its images, which is quicker than reading its edges too."""
    names = _read_columns(connection, load, _LABELS, load.labels, 2)[0]
    images = read_images(connection, load, boxes=load.boxes > 0)
    return _checked(LabelGraph.count(names, images, read_synonyms(connection, load)), load)


def _checked(graph: LabelGraph, load: Load) -> LabelGraph:
    if graph.version != load.version:
        raise GraphEdited(load.graph)
    return replace(graph, rules=load.rules)


def read_images(connection: Connection, load: Load, boxes: bool = False) -> Images:
    ids: list[str] = []
    blocks, box_counts, corners = [], [np.zeros(1, np.int32)], []
    for some_ids, held in _read_ranges(connection, load, _BOXED_IMAGES if boxes else _IMAGES, load.images):
        ids += some_ids
        links = [link for image in held for link in sorted(image)]
        labels = np.array([link[0] for link in links] if boxes else links, np.int32)
        blocks.append(sparse_rows([len(image) for image in held], labels, np.ones_like(labels), load.labels))
        if boxes:
            box_counts.append(np.array([len(link[1]) // 4 for link in links], np.int32))
            corners.append(whole_corners([corner for link in links for corner in link[1]]))
    has_label = _stacked(blocks, load)
    bounds = np.cumsum(np.concatenate(box_counts), dtype=np.int32)
    return Images(ids, has_label, Boxes(bounds, np.concatenate(corners)) if boxes else None)


def _read_columns(connection: Connection, load: Load, query: str, total: int, count: int) -> list[list[Any]]:
    parts = list(_read_ranges(connection, load, query, total))
    return [[value for part in parts for value in part[column]] for column in range(count)]


def _read_ranges(connection: Connection, load: Load, query: str, total: int) -> Iterator[list[Any]]:
    """Run an `_in_range` query on the nodes numbered below `total`, and yield its lists for each range."""

    def whole(part: list[int], answer: list[Any]) -> list[Any] | None:
        return answer if all(len(column) == part[1] - part[0] for column in answer) else None

    check_format(load.graph, load.format)
    for start in range(0, total, NODES_A_RECORD):
        yield _read_parts(connection, load, query, [[start, min(start + NODES_A_RECORD, total)]], whole)[0]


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
        check_current(connection, load)  # a node deleted under a query can fail it
        raise
    if answers is None:
        check_current(connection, load)
        raise GraphEdited(load.graph, "some of it is missing")
    return answers


def check_current(connection: Connection, load: Load) -> None:
    key = {"graph": load.graph, "load": load.id}
    if not connection.read(f"{_IS_CURRENT} RETURN true", key, bool, leader=connection.routed):
        raise LoadReplaced(f"Graph {load.graph!r} was replaced or dropped while it was being read.")
