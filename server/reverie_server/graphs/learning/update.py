"""From one content of a graph to the next, with every count as a fresh load would have it."""

import hashlib
from collections.abc import Sequence
from dataclasses import replace
from functools import partial
from typing import TypeVar

import numpy as np
from numpy.typing import NDArray
from scipy import sparse

from reverie_graph.changes import Change
from reverie_graph.graph import mean_p, merged_synonyms
from reverie_graph.source import Load
from reverie_server.graphs.cache.stored import Stored
from reverie_server.graphs.graph import Graph
from reverie_server.graphs.learning.backlog import Backlog, Entry
from reverie_server.graphs.lexicons import Wording
from reverie_server.runtime.call import IN_PROCESS

Number = TypeVar("Number", bound=np.integer)


def learnt(graph: Graph, changes: Sequence[Change]) -> Graph:
    """Return the graph after these changes. Only the rows of their labels are made anew."""
    if not changes:
        return graph
    names = graph.names.including(label for change in changes for label in change.labels)
    graph.meanings.keep_up(names)
    known, labels = len(graph.label_images), len(names.ranks)
    indices = [np.array([names.indices[label] for label in change.labels], np.int32) for change in changes]
    new = Backlog.of(_entries(changes, indices, graph.rows.backlog.total_digest), labels)

    changed = np.unique(np.concatenate(indices))
    old = changed[changed < known]
    before = graph.rows.holding(old, IN_PROCESS).matrix(old)
    before.resize(len(changed), labels)
    after = new.added_to(changed, before)
    label_images = _padded(graph.label_images, labels) + new.label_images
    row_sums = _padded(_row_sums(graph), labels)
    for change, held in zip(changes, indices, strict=True):
        row_sums[held] += change.sign * (len(held) - 1)

    stored, backlog = graph.rows.stored, graph.rows.backlog.followed_by(new)
    edges = graph.load.edges + after.nnz - before.nnz
    existing = names.in_order[label_images.take(names.in_order) > 0]
    load = replace(
        graph.load,
        version=_version(stored.load, backlog),
        sequence=graph.load.sequence + len(changes),
        images=graph.load.images + sum(change.sign for change in changes),
        boxes=graph.load.boxes + sum(change.sign * len(change.boxes) // 5 for change in changes),
        labels=len(existing),
        edges=edges,
        mean_p=mean_p(row_sums.take(existing), label_images.take(existing), edges),
    )
    box_changes = graph.box_changes
    if boxed := [
        held[list(change.boxes[::5])] for change, held in zip(changes, indices, strict=True) if change.boxes
    ]:
        box_changes = np.zeros(labels, np.int64) if box_changes is None else _padded(box_changes, labels)
        box_changes[np.concatenate(boxed)] = load.sequence
    rows = graph.rows.succeeded(stored, backlog, changed, after)
    return replace(
        graph,
        load=load,
        names=names,
        label_images=label_images,
        rows=rows,
        row_sums=row_sums,
        box_changes=box_changes,
        wording=_wording(graph, changes),
    )


def rebased(graph: Graph, load: Load) -> Graph | None:
    """Return the same content on a consolidated load, with its cached rows, or None to read it anew."""
    old = graph.rows
    later = old.backlog.since(load.sequence - old.stored.load.sequence)
    entries = _entries([entry.change for entry in later], [entry.indices for entry in later], 0)
    backlog = Backlog.of(entries, old.backlog.labels)
    label_images = graph.label_images - backlog.label_images
    indices = graph.names.in_order[label_images[graph.names.in_order] > 0]
    agrees = len(indices) == load.labels and (bool(later) or graph.load.mean_p == load.mean_p)
    is_cluttered = len(graph.label_images) > 2 * graph.load.labels + 1000  # with labels that were forgotten
    was = old.stored.load
    if not agrees or is_cluttered or (load.synonyms, load.has_counts) != (was.synonyms, was.has_counts):
        return None
    stored = Stored(old.stored.source, load, indices, label_images[indices])
    rows = old.succeeded(stored, backlog, indices[:0], sparse.csr_array((0, 0), dtype=np.int32))
    return replace(graph, load=replace(graph.load, version=_version(load, backlog)), rows=rows)


def _wording(graph: Graph, changes: Sequence[Change]) -> Wording:
    """Return the graph's own, unless the changes bring synonyms that it lacks."""
    known, brought = graph.wording.synonyms, merged_synonyms(change.synonyms for change in changes)
    if all(set(names) <= set(known.get(label, ())) for label, names in brought.items()):
        return graph.wording
    return Wording(merged_synonyms([known, brought]))


def _entries(changes: Sequence[Change], indices: Sequence[NDArray[np.int32]], digest: int) -> list[Entry]:
    return [
        Entry(change, held, digest := digest + change.digest())
        for change, held in zip(changes, indices, strict=True)
    ]


def _version(load: Load, backlog: Backlog) -> str:
    """A load's version hashes every image in order, which is too slow for each change. This one stands in."""
    if not backlog.total_digest:
        return load.version
    return hashlib.sha256(f"{load.version} {backlog.total_digest}".encode()).hexdigest()[:16]


def _row_sums(graph: Graph) -> NDArray[np.int64]:
    if graph.row_sums is not None:
        return graph.row_sums
    table, stored = graph.rows.table, graph.rows.stored
    if len(table.lacking(stored.indices)):
        return graph.ask("labels", partial(stored.source.read_row_sums, stored.load), IN_PROCESS)
    return np.asarray(table.rows.matrix(stored.indices).sum(axis=1, dtype=np.int64))


def _padded(counts: NDArray[Number], length: int) -> NDArray[Number]:
    return np.concatenate((counts, np.zeros(length - len(counts), counts.dtype)))
