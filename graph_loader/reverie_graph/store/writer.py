"""A load's labels, edges and images, written in batches that nobody reads until the load is published."""

from collections import deque
from collections.abc import Callable, Iterator, Mapping
from itertools import pairwise
from multiprocessing.pool import AsyncResult, ThreadPool
from typing import Any

import numpy as np
from neo4j import Transaction
from numpy.typing import NDArray

from reverie_graph.counting.geometry import count_geometry
from reverie_graph.counting.grid import LABEL_CELLS
from reverie_graph.graph import Boxes, Images, LabelGraph
from reverie_graph.store.boxes import fractions
from reverie_graph.store.claim import Claim, check_count
from reverie_graph.store.geometry import CELL_BYTES, StoredGeometry

Progress = Callable[[str, int, int], None]
"""Called with a phase's name, how much of it is done, and its total."""

NODES_A_BATCH = 10_000
RELATIONSHIPS_A_BATCH = 10_000  # larger batches cost Neo4j more in garbage collection than they save

_WRITERS = 2
_GEOMETRY_BYTES_A_BATCH = 2**22

_LABELS = """
UNWIND range(0, size($names) - 1) AS i
CREATE (:ReverieRow {
    load: $load, index: $first + i, graph: $graph,
    name: $names[i], images: $images[i], neighbours: $neighbours[i], companions: $companions[i],
    synonyms: $synonyms[i], geometry: $geometry[i]
})
"""

# Each of a batch's rows is looked up once, and then found by its position in this list.
_COLLECT_ROWS = """
UNWIND $indices AS index
MATCH (row:ReverieRow {load: $load, index: index})
WITH row ORDER BY index
WITH collect(row) AS rows WHERE size(rows) = size($indices)
"""

_EDGES = f"""{_COLLECT_ROWS}
UNWIND range(0, size($shared) - 1) AS i
WITH rows[$a[i]] AS a, rows[$b[i]] AS b, $shared[i] AS shared, $boxed[i] AS boxed, i
CREATE (a)-[:CO_OCCURS {{p: $there[i], images: shared, entry: shared * $labels + $indices[$b[i]] %s}}]->(b),
       (b)-[:CO_OCCURS {{p: $back[i], images: shared, entry: shared * $labels + $indices[$a[i]] %s}}]->(a)
"""
_SHARES = """, boxed: boxed, above: toFloat(${}[i]) / boxed, inside: toFloat(${}[i]) / boxed,
    larger: toFloat(${}[i]) / boxed, beside: toFloat($beside[i]) / boxed"""
_PLAIN_EDGES = _EDGES % ("", "")
_BOXED_EDGES = _EDGES % (
    _SHARES.format("above", "inside", "larger") + ", geometry: $geometry[i]",
    _SHARES.format("below", "around", "smaller"),
)

_IMAGES = f"""{_COLLECT_ROWS}
UNWIND range(0, size($ids) - 1) AS i
CREATE (image:ReverieImage {{load: $load, index: $first + i, id: $ids[i],
    observed: $observed[i], sequence: $sequences[i]}})
WITH image, [link IN range($bounds[i], $bounds[i + 1] - 1) | [rows[$positions[link]], $boxes[link]]] AS links
UNWIND links AS link
WITH image, link[0] AS row, link[1] AS boxes
CREATE (image)-[:HAS_LABEL {{boxes: boxes}}]->(row)
"""

_Batch = tuple[int, int, dict[str, Any]]  # the nodes and relationships to expect, and the parameters


def write_content(claim: Claim, graph: LabelGraph, observed: Mapping[str, int], progress: Progress) -> None:
    geometry = StoredGeometry(count_geometry(graph.images)) if graph.images and graph.images.boxes else None
    phases = [
        ("labels", len(graph.labels), _LABELS, _label_batches(graph, geometry)),
        ("edges", graph.edges, _BOXED_EDGES if geometry else _PLAIN_EDGES, _edge_batches(graph, geometry)),
    ]
    if graph.images is not None:
        phases.append(("images", len(graph.images.ids), _IMAGES, _image_batches(graph.images, observed)))
    for phase, total, query, batches in phases:
        done = 0
        progress(phase, done, total)
        for written in _write_batches(claim, query, batches):
            done += written
            progress(phase, done, total)
        check_count(phase, done, total)


def _write_batches(claim: Claim, query: str, batches: Iterator[_Batch]) -> Iterator[int]:
    """Neo4j gives a transaction one core, so it works on one batch while it commits another."""
    # This pool's threads are daemons, so Ctrl-C does not wait for a Neo4j that is stuck.
    with ThreadPool(_WRITERS) as pool:
        under_way: deque[AsyncResult[int]] = deque()
        try:
            for batch in batches:
                if len(under_way) == _WRITERS:
                    yield under_way.popleft().get()
                under_way.append(pool.apply_async(_write_batch, (claim, query, batch)))
            while under_way:
                yield under_way.popleft().get()
        except (Exception, GeneratorExit):
            for other in under_way:
                other.wait()
            raise


def _write_batch(claim: Claim, query: str, batch: _Batch) -> int:
    nodes, relationships, parameters = batch

    def work(tx: Transaction) -> None:
        counters = tx.run(query, parameters, load=claim.id, graph=claim.graph).consume().counters
        check_count("nodes", counters.nodes_created, nodes)
        check_count("relationships", counters.relationships_created, relationships)

    claim.add(work)
    return nodes or relationships


def _label_batches(graph: LabelGraph, geometry: StoredGeometry | None) -> Iterator[_Batch]:
    columns = {
        "images": graph.label_images,
        "neighbours": np.diff(graph.pair_images.indptr),
        "companions": graph.row_sums,
    }
    cells = np.minimum(graph.label_images, LABEL_CELLS)
    for part in _parts(len(graph.labels), NODES_A_BATCH, CELL_BYTES * cells if geometry else None):
        names = list(graph.labels[part])
        parameters = {
            "first": part.start,
            "names": names,
            "synonyms": [graph.synonyms.get(name) for name in names],
            "geometry": geometry.of_labels(range(part.start, part.stop)) if geometry else [],
        }
        yield len(names), 0, parameters | {name: column[part].tolist() for name, column in columns.items()}


def _parts(total: int, most: int, sizes: NDArray[np.integer] | None) -> list[slice]:
    """Divide items into batches of at most `most`, and of not too many bytes if they have `sizes`."""
    bounds = {*range(0, total, most), total}
    if sizes is not None:
        bounds.update(np.flatnonzero(np.diff(np.cumsum(sizes) // _GEOMETRY_BYTES_A_BATCH)).tolist())
    return [slice(start, stop) for start, stop in pairwise(sorted(bounds))]


def _edge_batches(graph: LabelGraph, geometry: StoredGeometry | None) -> Iterator[_Batch]:
    pairs = _each_pair_once(graph)
    sizes = geometry.pair_bytes(pairs[0], pairs[1]) if geometry else None
    for part in _parts(pairs.shape[1], RELATIONSHIPS_A_BATCH // 2, sizes):
        a, b, shared = pairs[:, part]
        indices, positions = _positions(np.stack([a, b]))
        parameters = {
            "labels": len(graph.labels),
            "indices": indices,
            "a": positions[0],
            "b": positions[1],
            "shared": shared.tolist(),
            "there": (shared / graph.label_images[a]).tolist(),
            "back": (shared / graph.label_images[b]).tolist(),
        }
        yield 0, 2 * len(shared), parameters | (geometry.of_edges(a, b) if geometry else {"boxed": []})


def _each_pair_once(graph: LabelGraph) -> NDArray[np.int32]:
    """Return a, b and n(a,b), where a is the earlier name. The pairs of the rarest label come first.

    A batch then touches few nodes, which is quicker to write.
    """
    order = np.argsort(graph.label_images, kind="stable").astype(np.int32)
    ranks = np.argsort(order).astype(np.int32)
    pairs, found = np.empty((3, graph.edges // 2), np.int32), 0
    for some in np.array_split(order, 1 + graph.edges // 10**6):  # a whole copy would double the memory
        rows = graph.pair_images[some]
        a = some.repeat(np.diff(rows.indptr))
        kept = np.flatnonzero(ranks[rows.indices] > ranks[a])
        kept = kept[np.lexsort((ranks[rows.indices[kept]], ranks[a[kept]]))]
        a, b = np.sort([a[kept], rows.indices[kept]], axis=0)
        pairs[:, found : found + len(kept)] = a, b, rows.data[kept]
        found += len(kept)
    return pairs


def _image_batches(images: Images, observed: Mapping[str, int]) -> Iterator[_Batch]:
    bounds, first = images.has_label.indptr, 0
    while first < len(images.ids):
        fit = int(np.searchsorted(bounds, int(bounds[first]) + RELATIONSHIPS_A_BATCH, side="right")) - 1
        end = max(first + 1, min(fit, first + NODES_A_BATCH))
        indices, positions = _positions(images.has_label.indices[bounds[first] : bounds[end]])
        parameters = {
            "first": first,
            "ids": list(images.ids[first:end]),
            "observed": [id in observed or None for id in images.ids[first:end]],
            "sequences": [observed.get(id) or None for id in images.ids[first:end]],
            "boxes": _link_boxes(images.boxes, bounds[first], bounds[end]) if images.boxes else [],
            "indices": indices,
            "positions": positions,
            "bounds": (bounds[first : end + 1] - bounds[first]).tolist(),
        }
        yield end - first, len(positions), parameters
        first = end


def _link_boxes(boxes: Boxes, first: int, end: int) -> list[list[float] | None]:
    flat = fractions(boxes.corners[boxes.bounds[first] : boxes.bounds[end]])
    bounds = (4 * (boxes.bounds[first : end + 1] - boxes.bounds[first])).tolist()
    return [flat[start:stop] or None for start, stop in pairwise(bounds)]


def _positions(labels: NDArray[np.int32]) -> tuple[list[int], list[Any]]:
    """Return the distinct labels in order, and each label's position among them."""
    indices, positions = np.unique(labels, return_inverse=True)
    return indices.tolist(), positions.tolist()
