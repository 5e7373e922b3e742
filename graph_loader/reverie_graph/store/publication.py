"""Replacing a graph's load all at once: by a user's corpus, by a consolidation, or by nothing."""

import json
import logging
import time
from collections.abc import Callable, Iterator, Mapping
from contextlib import contextmanager, suppress
from dataclasses import asdict, replace
from typing import Any

from neo4j import Transaction

from reverie_graph.changes import Change, recounted
from reverie_graph.errors import LoadReplaced, StoreError, StoreUnavailable
from reverie_graph.graph import LabelGraph
from reverie_graph.history import History
from reverie_graph.labels import MAX_NAME_BYTES
from reverie_graph.source import FORMAT, Head, Load, check_can_learn
from reverie_graph.store import reader
from reverie_graph.store.claim import Claim, Guard, Handover, Rank, Superseded, create_load
from reverie_graph.store.connection import Connection
from reverie_graph.store.deletion import delete_load, retire_changes
from reverie_graph.store.history import read_history, write_history
from reverie_graph.store.log import read_changes, read_changes_in, record_in, set_window
from reverie_graph.store.schema import check_graph_name, create_constraints
from reverie_graph.store.writer import Progress, write_content

logger = logging.getLogger(__name__)


Amendment = Callable[[LabelGraph], LabelGraph]
"""Gives a recounted graph other synonyms or rules."""


def no_progress(phase: str, done: int, total: int) -> None:
    pass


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
    progress: Progress,
    guard: Guard,
    history: History,
    continues: Head | None,
) -> tuple[Load, float]:
    """Return the new load, and when it took effect."""

    def hand_over(tx: Transaction, ended: Head) -> None:
        assert continues is not None
        wanted: list[Change] = []
        for change in read_changes_in(tx, ended, max(continues.sequence, ended.load.sequence)):
            if not change.forgets:  # it takes the place of any image that the corpus has under its id
                wanted += [replace(change, forgets=True, lapses=True), change]
            elif not (change.lapses and ended.window and change.id in loaded):
                wanted.append(change)
        set_window(tx, name, ended.window)
        if wanted:
            record_in(tx, name, wanted, None)

    check_graph_name(name)
    _check_content(name, graph)
    loaded = set(graph.images.ids if graph.images and continues else ()) - history.observed.keys()
    source = source.encode(errors="replace").decode()  # a file's name may hold bytes that are not text
    create_constraints(connection)
    with _held(Claim.take(connection, name, Rank.USER, guard, create=True), progress) as claim:
        if continues and claim.head and claim.head.load.id != continues.load.id:
            raise LoadReplaced(f"Graph {name!r} was replaced or consolidated while it was being read.")
        load = Load.of(graph, id=claim.id, name=name, source=source, format=FORMAT, options=options)
        ended, switched = _replace(claim, load, graph, history, progress, hand_over if continues else None)
    return replace(load, sequence=ended.sequence if ended else 0), switched


def drop(connection: Connection, name: str, guard: Guard) -> float | None:
    """Return when the drop took effect, or None if there was nothing to remove."""
    check_graph_name(name)
    taken = Claim.take(connection, name, Rank.USER, guard)
    if taken is None:
        return None
    with _held(taken, no_progress) as claim:
        if claim.head is None:
            retire_changes(claim)
            return 0.0 if claim.debris else None
        ended, switched = claim.switch(None, 0), time.monotonic()
        try:
            _delete_ended(claim, ended, no_progress)
        except StoreError as error:
            kind = StoreUnavailable if isinstance(error, StoreUnavailable) else StoreError
            raise kind(f"Graph {name!r} is dropped; drop it again to free its space. {error}") from error
    return switched


def consolidate(
    connection: Connection,
    name: str,
    insist: bool,
    amend: Amendment | None = None,
    progress: Progress = no_progress,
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
        old = head.load
        if not (head.needs_recount or old.format < FORMAT or amend):
            return retire_changes(claim)
        with claim.kept_alive():
            changes = read_changes(connection, old, old.sequence, head.sequence)
            graph = recounted(reader.recount(connection, old), changes)
            graph = amend(graph) if amend else graph
            history = read_history(connection, old)
            history.add(changes, old.sequence)
        options = json.loads(old.options or "{}")
        load = Load.of(graph, id=claim.id, name=name, source=old.source, format=FORMAT, options=options)
        create_constraints(connection)
        _replace(claim, replace(load, origin=old.origin, sequence=head.sequence), graph, history, progress)
    return None


@contextmanager
def _held(claim: Claim | None, progress: Progress) -> Iterator[Claim]:
    """Clear what failed loads left, and release the claim at the end."""
    assert claim is not None
    try:
        for debris in claim.debris:
            delete_load(claim, debris, "clearing", progress)
        yield claim
    finally:
        claim.release()


def _replace(
    claim: Claim,
    load: Load,
    graph: LabelGraph,
    history: History,
    progress: Progress,
    then: Handover | None = None,
) -> tuple[Head | None, float]:
    claim.write(lambda tx: create_load(tx, asdict(load)))
    write_content(claim, graph, history.observed, progress)
    write_history(claim, history)
    progress("publishing", 0, 1)
    ended, switched = claim.switch(load.id, load.labels, len(history.observed), then), time.monotonic()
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
