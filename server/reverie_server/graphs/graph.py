"""One content of a graph as the server sees it: names at the edge, indices inside."""

from collections.abc import Callable, Iterable, Sequence
from dataclasses import dataclass
from functools import partial
from typing import Self, TypeVar

import numpy as np
from numpy.typing import NDArray

from reverie.errors import FailedPrecondition, InvalidArgument, NotFound
from reverie.text import quoted
from reverie_graph.changes import recounted
from reverie_graph.graph import LabelGraph
from reverie_graph.labels import MAX_NAME_BYTES, normalise
from reverie_graph.source import GraphSource, Load
from reverie_server.graphs.cache.holders import holding
from reverie_server.graphs.cache.row_cache import GraphRows, RowCache
from reverie_server.graphs.cache.stored import Stored
from reverie_server.graphs.lexicons import Wording
from reverie_server.graphs.meanings import Meanings
from reverie_server.graphs.names import Names
from reverie_server.pairs.counts import PairCounts
from reverie_server.pairs.neighbourhood import Neighbourhood
from reverie_server.pairs.padding import Padding
from reverie_server.pairs.rows import Counts, Indices
from reverie_server.runtime.call import IN_PROCESS, Call
from reverie_server.words.lexicon import Lexicon

Result = TypeVar("Result")

DEFAULT_SIZE = 5


@dataclass(frozen=True, eq=False)
class Graph:
    """A graph's labels, with its rows read on demand. It never changes: learning makes another."""

    load: Load  # the totals that a fresh load of this content would have, and the sequence it has reached
    names: Names
    label_images: Counts
    rows: GraphRows
    wording: Wording
    meanings: Meanings
    row_sums: NDArray[np.int64] | None = None  # only learning needs them
    box_changes: NDArray[np.int64] | None = None  # see `last_boxed`

    @classmethod
    def read(cls, source: GraphSource, load: Load, cache: RowCache) -> Self:
        labels, label_images = source.read_labels(load)
        stored = Stored(source, load, np.arange(load.labels, dtype=np.int32), label_images)
        synonyms = source.read_synonyms(load)
        rows = GraphRows.of(stored, cache)
        return cls(load, Names.of(labels), label_images, rows, Wording(synonyms), Meanings(synonyms))

    @property
    def labels(self) -> Sequence[str]:
        """The names by index. Only those with images exist in this content: see `existing`."""
        return self.names.labels

    @property
    def existing(self) -> Indices:
        """Every label's index, in name order."""
        return self.names.in_order[self.label_images[self.names.in_order] > 0]

    @property
    def lexicon(self) -> Lexicon:
        return self.wording.lexicon(self.names)

    @property
    def padding(self) -> Padding:
        return self.meanings.padding(self.names)

    def last_boxed(self, label: int) -> int:
        """Return a sequence since which no box of this label has been observed or forgotten."""
        changes = self.box_changes
        return changes.item(label) if changes is not None and label < len(changes) else 0

    def index(self, label: str, field: str) -> int | None:
        """Return a label's index, however it is spelt, or None if the graph lacks it."""
        found = self.names.indices.get(label)
        if found is None:
            found = self.names.indices.get(checked_label(label, field))
        return (
            found
            if found is not None and found < len(self.label_images) and self.label_images[found]
            else None
        )

    def find(self, labels: Iterable[str], field: str = "cues", call: Call = IN_PROCESS) -> list[int]:
        """Return the labels' indices, without repeats, or raise NotFound with near spellings."""
        found = []
        for label in labels:
            index = self.index(label, field)
            if index is None:
                call.pace()
                raise self._unknown(normalise(label), field, call)
            if index not in found:
                found.append(index)
        return found

    def counts(self, call: Call = IN_PROCESS) -> PairCounts:
        rows_of, load, names = partial(self.rows.holding, call=call), self.load, self.names
        return PairCounts(self.label_images, load.images, names.ranks, rows_of, load.mean_p, names.are_sorted)

    def pool(self, cues: Sequence[int], call: Call = IN_PROCESS) -> Neighbourhood:
        """Return the labels that co-occur with any of the cues. Their own rows have yet to be read."""
        return Neighbourhood.of(self.counts(call), cues)

    def neighbourhood(
        self, cues: Sequence[int], size: int = DEFAULT_SIZE, call: Call = IN_PROCESS
    ) -> Neighbourhood:
        """Return what a solver sees of these cues, when nothing steers it."""
        return self.pool(cues, call).filling(size).read()

    def images_holding(self, labels: Sequence[int], limit: int, call: Call) -> tuple[int, list[str]]:
        """Return how many images hold all of these labels, and the first ids."""
        self._require_images()
        changes = self.rows.backlog.holding(labels)
        latest = {change.id: change for change in changes}
        spare = sum(change.forgets for change in changes)
        cache, stored = self.rows.shelf.cache, self.rows.stored
        count, ids = holding(
            cache,
            stored,
            labels,
            limit + spare,
            lambda *what: self.ask("images", partial(stored.images_holding, *what), call),
        )
        ids = [id for id in ids if id not in latest] + [id for id in latest if not latest[id].forgets]
        return count + sum(change.sign for change in changes), sorted(ids)[:limit]

    def whole(self, call: Call) -> LabelGraph:
        """Return the graph with all of its images."""
        self._require_images()
        stored, changes = self.rows.stored, [entry.change for entry in self.rows.backlog.entries]
        return self.ask(
            "whole", lambda: recounted(stored.source.recount(stored.load), changes), call, patient=True
        )

    def ask(self, kind: str, read: Callable[[], Result], call: Call, *, patient: bool = False) -> Result:
        """Read from the source, in a way that the call can stop waiting for."""
        return call.wait(self.rows.shelf.cache.reads.start(kind, read), patient=patient)

    def _require_images(self) -> None:
        if not self.load.has_images:
            message = f"The graph {quoted(self.load.graph)} was loaded from probabilities, and has no images."
            raise FailedPrecondition(message, "images")

    def _unknown(self, label: str, field: str, call: Call) -> InvalidArgument | NotFound:
        if not label:
            return InvalidArgument(f"A label in {field} is empty.", field)
        message = f"The graph {quoted(self.load.graph)} has no label {quoted(label)}."
        parts = [self.index(part, field) is not None for part in label.split(",")[:40] if part.strip()]
        if "," in label and sum(parts) > len(parts) // 2:
            message += " A comma does not part labels, since a label may hold one: give each by itself."
        matches = self.lexicon.suggest(label, self.label_images, call=call)
        # Long labels are left out, because gRPC limits the size of errors.
        near = [match.label for match in matches if len(match.label.encode()) <= 200]
        hint = f" Did you mean {', '.join(map(quoted, near))}?" if near else ""
        return NotFound(message + hint, field, near)


def checked_label(label: str, field: str) -> str:
    """Normalise a label from a request, refusing one that no graph can hold."""
    # Normalising can shorten a label, but a huge one is not worth the work.
    if len(label) > 4 * MAX_NAME_BYTES or len((normal := normalise(label)).encode()) > MAX_NAME_BYTES:
        raise InvalidArgument(f"A label in {field} is over the limit of {MAX_NAME_BYTES:,} bytes.", field)
    return normal
