"""One load of a graph as the server sees it: names at the edge, indices inside."""

from collections.abc import Iterable, Sequence
from functools import partial
from typing import Self

import numpy as np

from reverie.errors import FailedPrecondition, InvalidArgument, NotFound
from reverie.text import quoted
from reverie_graph.labels import MAX_NAME_BYTES, normalise
from reverie_graph.source import GraphSource, Load
from reverie_server.graphs.row_cache import LoadRows, RowCache
from reverie_server.pairs.counts import PairCounts
from reverie_server.pairs.neighbourhood import Neighbourhood
from reverie_server.pairs.pool import Pool, pool_around
from reverie_server.pairs.rows import Counts, Indices
from reverie_server.runtime.pacing import IN_PROCESS, Call

DEFAULT_SIZE = 5


class Graph:
    """A load's labels, with its rows read on demand."""

    def __init__(
        self, source: GraphSource, load: Load, labels: Sequence[str], label_images: Counts, cache: RowCache
    ) -> None:
        self.load, self.labels, self.label_images = load, labels, label_images
        self._index = {label: index for index, label in enumerate(labels)}
        self.name_ranks = np.argsort([self._index[label] for label in sorted(labels)]).astype(np.int32)
        self._in_name_order = bool((np.diff(self.name_ranks) > 0).all())
        self._source = source
        self._reads = cache.reads
        self.rows = LoadRows(cache, load.labels, load.edges, partial(source.read_rows, load))

    @classmethod
    def read(cls, source: GraphSource, load: Load, cache: RowCache) -> Self:
        return cls(source, load, *source.read_labels(load), cache)

    def index(self, label: str, field: str) -> int | None:
        """Return a label's index, however it is spelt, or None if the graph lacks it."""
        found = self._index.get(label)
        return self._index.get(checked_label(label, field)) if found is None else found

    def find(self, labels: Iterable[str], field: str = "cues", call: Call = IN_PROCESS) -> list[int]:
        """Return the labels' indices, without repeats, or raise NotFound with near spellings."""
        found = []
        for label in labels:
            index = self.index(label, field)
            if index is None:
                call.pace()
                raise self._unknown(normalise(label), field)
            if index not in found:
                found.append(index)
        return found

    def pool(self, cues: Sequence[int], call: Call = IN_PROCESS) -> Pool:
        """Return the labels that co-occur with any of the cues. This needs only the cues' own rows."""
        indices = np.array(cues, np.int32)
        ranks = None if self._in_name_order else self.name_ranks
        return pool_around(indices, self.rows.holding(indices, call), self.label_images, ranks)

    def with_rows(self, pool: Pool, call: Call = IN_PROCESS) -> Neighbourhood:
        rows = self.rows.holding(pool.members, call)
        return Neighbourhood.of(pool, rows, self.load.images, self.load.mean_p)

    def neighbourhood(
        self, cues: Sequence[int], size: int = DEFAULT_SIZE, call: Call = IN_PROCESS
    ) -> Neighbourhood:
        """Return what a solver sees of these cues, when nothing steers it."""
        return self.with_rows(self.pool(cues, call).filling(size), call)

    def view(self, members: Indices, call: Call) -> Neighbourhood:
        """Return the pair statistics of any labels, as a pool with no cue."""
        return self.with_rows(
            Pool(members, 0, np.empty((0, len(members)), np.int32), self.label_images), call
        )

    def counts(self, call: Call = IN_PROCESS) -> PairCounts:
        rows_of = partial(self.rows.holding, call=call)
        return PairCounts(self.label_images, self.load.images, self.name_ranks, rows_of)

    def images_holding(self, labels: Sequence[int], limit: int, call: Call) -> tuple[int, list[str]]:
        if not self.load.has_images:
            message = f"The graph {quoted(self.load.graph)} was loaded from probabilities, and has no images."
            raise FailedPrecondition(message, "images")
        read = partial(self._source.images_holding, self.load, labels, limit)
        return call.wait(self._reads.start("images", read))

    def _unknown(self, label: str, field: str) -> InvalidArgument | NotFound:
        from rapidfuzz import distance, process  # only a mistake needs it

        if not label:
            return InvalidArgument(f"A label in {field} is empty.", field)
        scorer = distance.OSA.normalized_similarity
        close = process.extract(label, self.labels, scorer=scorer, score_cutoff=0.6, limit=20)
        close.sort(key=lambda match: (-match[1], -self.label_images[match[2]]))
        # Long labels are left out, because gRPC limits the size of errors.
        near = [match[0] for match in close if len(match[0].encode()) <= 200][:5]
        message = f"The graph {quoted(self.load.graph)} has no label {quoted(label)}."
        hint = f" Did you mean {', '.join(map(quoted, near))}?" if near else ""
        return NotFound(message + hint, field, near)


def checked_label(label: str, field: str) -> str:
    """Normalise a label from a request, refusing one that no graph can hold."""
    # Normalising can shorten a label, but a huge one is not worth the work.
    if len(label) > 4 * MAX_NAME_BYTES or len((normal := normalise(label)).encode()) > MAX_NAME_BYTES:
        raise InvalidArgument(f"A label in {field} is over the limit of {MAX_NAME_BYTES:,} bytes.", field)
    return normal
