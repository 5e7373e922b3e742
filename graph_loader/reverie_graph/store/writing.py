"""A load's labels, edges and images, written in batches that nobody reads until the load is published."""

from collections.abc import Callable, Iterator
from typing import Any

import numpy as np
from neo4j import Transaction
from numpy.typing import NDArray
from scipy import sparse

from reverie_graph.graph import Images, LabelGraph
from reverie_graph.store.claim import Claim, check_count

Progress = Callable[[str, int, int], None]
"""Called with a phase's name, how much of it is done, and its total."""

NODES_A_BATCH = 10_000
RELATIONSHIPS_A_BATCH = 10_000  # larger batches cost Neo4j more in garbage collection than they save

_LABELS = """
UNWIND range(0, size($names) - 1) AS i
CREATE (:ReverieRow {
    load: $load, index: $first + i, graph: $graph,
    name: $names[i], images: $images[i], neighbours: $neighbours[i]
})
"""

# Each of a batch's rows is looked up once, and then found by its place in this list.
_COLLECT_ROWS = """
UNWIND $indices AS index
MATCH (row:ReverieRow {load: $load, index: index})
WITH row ORDER BY index
WITH collect(row) AS rows WHERE size(rows) = size($indices)
"""

_EDGES = f"""{_COLLECT_ROWS}
UNWIND range(0, size($shared) - 1) AS i
WITH rows[$a[i]] AS a, rows[$b[i]] AS b, $shared[i] AS shared, i
CREATE (a)-[:CO_OCCURS {{p: $forward[i], images: shared, entry: shared * $labels + $indices[$b[i]]}}]->(b),
       (b)-[:CO_OCCURS {{p: $backward[i], images: shared, entry: shared * $labels + $indices[$a[i]]}}]->(a)
"""

_IMAGES = f"""{_COLLECT_ROWS}
UNWIND range(0, size($ids) - 1) AS i
CREATE (image:ReverieImage {{load: $load, index: $first + i, id: $ids[i]}})
WITH image, [place IN $places[$bounds[i]..$bounds[i + 1]] | rows[place]] AS held
UNWIND held AS row
CREATE (image)-[:HAS_LABEL]->(row)
"""

_Batch = tuple[int, int, dict[str, Any]]  # the nodes and relationships to expect, and the parameters


def write_content(claim: Claim, graph: LabelGraph, progress: Progress) -> None:
    pairs = _each_pair_once(graph)
    phases = [
        ("labels", len(graph.labels), _LABELS, _label_batches(graph)),
        ("edges", graph.edges, _EDGES, _edge_batches(graph, pairs)),
    ]
    if graph.images is not None:
        phases.append(("images", len(graph.images.ids), _IMAGES, _image_batches(graph.images)))
    for phase, total, query, batches in phases:
        done = 0
        progress(phase, done, total)
        for batch in batches:
            done += _write_batch(claim, query, batch)
            progress(phase, done, total)
        check_count(phase, done, total)


def _write_batch(claim: Claim, query: str, batch: _Batch) -> int:
    nodes, relationships, parameters = batch

    def work(tx: Transaction) -> None:
        counters = tx.run(query, parameters, load=claim.id, graph=claim.graph).consume().counters
        check_count("nodes", counters.nodes_created, nodes)
        check_count("relationships", counters.relationships_created, relationships)

    claim.write(work)
    return nodes or relationships


def _label_batches(graph: LabelGraph) -> Iterator[_Batch]:
    columns = {
        "images": graph.label_images,
        "neighbours": np.diff(graph.pair_images.indptr),
    }
    for first in range(0, len(graph.labels), NODES_A_BATCH):
        part = slice(first, first + NODES_A_BATCH)
        names = list(graph.labels[part])
        counts = {name: column[part].tolist() for name, column in columns.items()}
        yield len(names), 0, {"first": first, "names": names, **counts}


def _edge_batches(graph: LabelGraph, pairs: NDArray[np.int32]) -> Iterator[_Batch]:
    for start in range(0, pairs.shape[1], RELATIONSHIPS_A_BATCH // 2):
        a, b, shared = pairs[:, start : start + RELATIONSHIPS_A_BATCH // 2]
        indices, places = _places(np.stack([a, b]))
        parameters = {
            "labels": len(graph.labels),
            "indices": indices,
            "a": places[0],
            "b": places[1],
            "shared": shared.tolist(),
            "forward": (shared / graph.label_images[a]).tolist(),
            "backward": (shared / graph.label_images[b]).tolist(),
        }
        yield 0, 2 * len(shared), parameters


def _each_pair_once(graph: LabelGraph) -> NDArray[np.int32]:
    """Return a, b and n(a,b), where b is the commoner, from the rarest a to the commonest.

    A batch then touches few nodes, which is quicker to write.
    """
    order = np.argsort(graph.label_images, kind="stable").astype(np.int32)
    pairs = sparse.triu(graph.pair_images[order][:, order], format="coo")
    return np.stack([order[pairs.row], order[pairs.col], pairs.data])


def _image_batches(images: Images) -> Iterator[_Batch]:
    bounds, first = images.has_label.indptr, 0
    while first < len(images.ids):
        fit = int(np.searchsorted(bounds, int(bounds[first]) + RELATIONSHIPS_A_BATCH, side="right")) - 1
        end = max(first + 1, min(fit, first + NODES_A_BATCH))
        indices, places = _places(images.has_label.indices[bounds[first] : bounds[end]])
        parameters = {
            "first": first,
            "ids": list(images.ids[first:end]),
            "indices": indices,
            "places": places,
            "bounds": (bounds[first : end + 1] - bounds[first]).tolist(),
        }
        yield end - first, len(places), parameters
        first = end


def _places(labels: NDArray[np.int32]) -> tuple[list[int], list[Any]]:
    """Return the distinct labels in order, and each label's place among them."""
    indices, places = np.unique(labels, return_inverse=True)
    return indices.tolist(), places.tolist()
