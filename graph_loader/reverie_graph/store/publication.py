"""Replacing a graph's load all at once: by a user's corpus, by a consolidation, or by nothing."""

import json
import logging
import time
from collections.abc import Collection, Iterator, Mapping, Sequence
from contextlib import contextmanager, suppress
from dataclasses import asdict, replace
from typing import Any

from reverie_graph.changes import recounted
from reverie_graph.errors import StoreError, StoreUnavailable
from reverie_graph.graph import LabelGraph
from reverie_graph.labels import MAX_NAME_BYTES
from reverie_graph.source import Head, Load, check_can_learn
from reverie_graph.store import reader
from reverie_graph.store.claim import Claim, Guard, Rank, Superseded, create_load
from reverie_graph.store.connection import Connection
from reverie_graph.store.deletion import delete_load, retire_changes
from reverie_graph.store.log import read_changes, read_consolidated
from reverie_graph.store.schema import FORMAT, check_graph_name, create_constraints
from reverie_graph.store.writer import Progress, write_content

logger = logging.getLogger(__name__)

_OPTIONS = "MATCH (load:ReverieLoad {id: $load}) RETURN load.options"


def keep_observed(head: Head | None) -> None:
    """The usual guard. Observed images exist nowhere else, so no load or drop destroys them unasked."""
    if head and head.observed:
        images = f"{head.observed:,} observed image{'s' * (head.observed > 1)}"
        raise StoreError(
            f"This would destroy the {images} of graph {head.load.graph!r}, which may exist nowhere else, so "
            "nothing was changed. Save them with `reverie export --images` and say "
            "--discard-observed, or load with --keep-observed."
        )


def publish(
    connection: Connection,
    name: str,
    graph: LabelGraph,
    source: str,
    options: Mapping[str, Any],
    progress: Progress | None,
    guard: Guard,
    observed: Collection[str],
) -> tuple[Load, float]:
    """Return the new load, and when it took effect."""
    check_graph_name(name)
    _check_content(name, graph)
    source = source.encode(errors="replace").decode()  # a file's name may hold bytes that are not text
    create_constraints(connection)
    with _held(Claim.take(connection, name, Rank.USER, guard, create=True), progress) as claim:
        load = Load.of(graph, id=claim.id, name=name, source=source, format=FORMAT)
        described = json.dumps(dict(options), sort_keys=True, default=str)
        ended, switched = _replace(claim, load, described, graph, observed, progress or _no_progress)
    return replace(load, sequence=ended.sequence if ended else 0), switched


def drop(connection: Connection, name: str, guard: Guard) -> float | None:
    """Return when the drop took effect, or None if there was nothing to remove."""
    check_graph_name(name)
    taken = Claim.take(connection, name, Rank.USER, guard)
    if taken is None:
        return None
    with _held(taken, None) as claim:
        if claim.head is None:
            retire_changes(claim)
            return 0.0 if claim.debris else None
        ended, switched = claim.switch(None, 0), time.monotonic()
        try:
            _delete_ended(claim, ended, _no_progress)
        except StoreError as error:
            kind = StoreUnavailable if isinstance(error, StoreUnavailable) else StoreError
            raise kind(f"Graph {name!r} is dropped; drop it again to free its space. {error}") from error
    return switched


def consolidate(
    connection: Connection,
    name: str,
    insist: bool,
    synonyms: Mapping[str, Sequence[str]],
    progress: Progress | None,
) -> None:
    """Recount the stored images with the pending changes. Changes that arrive meanwhile stay pending."""

    def guard(head: Head | None) -> None:
        check_can_learn(name, head.load if head else None)

    taken = Claim.take(connection, name, Rank.REQUESTED if insist else Rank.AUTOMATIC, guard)
    if taken is None:
        return guard(None)
    with _held(taken, progress) as claim:
        head = claim.head
        assert head is not None, "the guard has checked"
        if not (head.pending or synonyms):
            return retire_changes(claim)
        old = head.load
        with claim.kept_alive():
            changes = read_changes(connection, old, old.sequence, head.sequence)
            graph = recounted(reader.recount(connection, old), changes).with_synonyms(synonyms)
            observed = {image.id for image in (*read_consolidated(connection, old), *changes)}
        load = Load.of(graph, id=claim.id, name=name, source=old.source, format=FORMAT)
        [options] = claim.write(lambda tx: tx.run(_OPTIONS, load=old.id).value())
        load = replace(load, origin=old.origin, sequence=head.sequence)
        create_constraints(connection)
        _replace(claim, load, options, graph, observed, progress or _no_progress)
    return None


@contextmanager
def _held(claim: Claim | None, progress: Progress | None) -> Iterator[Claim]:
    """Clear what failed loads left, and release the claim at the end."""
    assert claim is not None
    try:
        for debris in claim.debris:
            delete_load(claim, debris, "clearing", progress or _no_progress)
        yield claim
    finally:
        claim.release()


def _replace(
    claim: Claim, load: Load, options: str, graph: LabelGraph, observed: Collection[str], progress: Progress
) -> tuple[Head | None, float]:
    claim.write(lambda tx: create_load(tx, asdict(load) | {"options": options}))
    write_content(claim, graph, observed, progress)
    progress("publishing", 0, 1)
    ended, switched = claim.switch(load.id, load.labels, len(observed)), time.monotonic()
    progress("publishing", 1, 1)
    try:
        _delete_ended(claim, ended, progress)
    except StoreError as error:
        logger.warning("Graph %r is loaded; its next load will delete the old content. %s", load.graph, error)
    return ended, switched


def _delete_ended(claim: Claim, ended: Head | None, progress: Progress) -> None:
    if ended is not None:
        with suppress(Superseded):  # the later claim has it on its own list
            delete_load(claim, ended.load.id, "deleting", progress)
            retire_changes(claim)


def _check_content(name: str, graph: LabelGraph) -> None:
    if not graph.labels or not graph.total_images:
        raise StoreError(f"There is nothing to load, so graph {name!r} is left as it was.")
    for label in graph.labels:
        if len(label.encode(errors="replace")) > MAX_NAME_BYTES:
            raise StoreError(f"A label may take at most {MAX_NAME_BYTES:,} bytes: {label[:40]!r}…")


def _no_progress(phase: str, done: int, total: int) -> None:
    pass
