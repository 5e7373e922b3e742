"""Joining a corpus to what a graph has: by appending to it, or by replacing it and keeping what it learnt."""

from collections.abc import Sequence
from dataclasses import replace
from pathlib import Path
from typing import NamedTuple

from reverie_graph.changes import Change, observation_of, recounted
from reverie_graph.corpus import Corpus
from reverie_graph.graph import LabelGraph
from reverie_graph.history import History
from reverie_graph.row_ids import FORGOTTEN, Choice, Row, full_prefix, matches, numbered


class Successor(NamedTuple):
    """A corpus with what it takes over from the graph that it replaces."""

    graph: LabelGraph
    history: History
    left_out: int = 0  # its images that had been forgotten
    overruled: int = 0  # its images that gave way to observed ones with their ids


def fresh_history(corpus: Corpus) -> History:
    return History(row_files={prefix: full_prefix(path) for prefix, path in corpus.row_files.items()})


def split(corpus: Corpus) -> tuple[dict[str, int], dict[Path, dict[int, Change]]]:
    """Return the positions of the images that have ids, and the rows of each file without."""
    assert corpus.graph.images is not None
    named: dict[str, int] = {}
    files: dict[Path, dict[int, Change]] = {path: {} for path in corpus.row_files.values()}
    for at, id in enumerate(corpus.graph.images.ids):
        if (parts := numbered(id)) and parts[0] in corpus.row_files:
            files[corpus.row_files[parts[0]]][parts[1]] = observation_of(corpus.graph, at)
        else:
            named[id] = at
    return named, files


def successor(
    corpus: Corpus, observed: Sequence[Change], history: History, earlier: Sequence[Row], choice: Choice
) -> Successor:
    """Return the corpus with the observed images, and without the forgotten ones."""
    graph, (named, files) = corpus.graph, split(corpus)
    kept = {image.id: ruled for image in observed if (ruled := image.under(graph.rules)).labels}
    # The numbers of a load's rows will mean other rows now, so the forgotten ones get their full ids.
    forgotten_rows = {row.id: f"{row.prefix}{row.number}" for row in earlier if row.fingerprint == FORGOTTEN}
    forgotten = {forgotten_rows.get(id, id) if _is_row(id, history) else id for id in history.forgotten}
    forgotten |= history.forgotten & named.keys()
    changes = [Change(id, (), forgets=True) for id in forgotten & named.keys()]
    left_out, row_files = len(changes), {}

    lasting = {row.prefix for row in earlier if row.id in kept or row.fingerprint == FORGOTTEN}
    found = matches(files, [row for row in earlier if row.prefix in lasting], graph.rules, choice, False)
    for prefix, path in corpus.row_files.items():
        match, rows = found[path], files[path]
        gone = {number for number, row in match.known.items() if row.fingerprint == FORGOTTEN}
        for id in *match.stale, *(row.id for number, row in match.known.items() if number not in gone):
            kept.pop(id, None)  # the file holds it now
        left_out += len(gone & rows.keys())
        forgotten |= {f"{match.prefix}{number}" for number in gone}
        if any(row.id in kept or row.id in forgotten for row in rows.values()) and match.prefix != prefix:
            changes += [replace(row, forgets=True) for row in rows.values()]
            changes += [replace(rows[n], id=f"{match.prefix}{n}") for n in rows.keys() - gone]
        else:
            changes += [replace(rows[number], forgets=True) for number in gone & rows.keys()]
            row_files[prefix] = match.prefix

    twins = {id: observation_of(graph, named[id]) for id in kept.keys() & named.keys()}
    kept = {id: image for id, image in kept.items() if twins.get(id) != image}
    history = History({id: history.observed[id] for id in kept}, forgotten - kept.keys(), row_files)
    overruled = len(kept.keys() & twins.keys())
    return Successor(recounted(graph, [*changes, *kept.values()]), history, left_out, overruled)


def _is_row(id: str, history: History) -> bool:
    return bool((parts := numbered(id)) and parts[0] in history.row_files)
