"""One load of a graph as the server sees it: names at the edge, indices inside."""

from collections.abc import Iterable, Sequence
from functools import partial, reduce

import numpy as np
from numpy.typing import NDArray

from reverie.errors import FailedPrecondition, InvalidArgument, NotFound
from reverie.text import quoted
from reverie_graph.labels import MAX_NAME_BYTES, normalise
from reverie_graph.source import GraphSource, Load
from reverie_server.graph_rows import GraphRows
from reverie_server.neighbourhood import Neighbourhood
from reverie_server.pacing import IN_PROCESS, Call
from reverie_server.row_cache import RowCache
from reverie_server.rows import Indices, Rows

DEFAULT_SIZE = 5
Mask = NDArray[np.bool_]


class Graph:
    """A load's labels, with its rows read on demand."""

    def __init__(self, source: GraphSource, load: Load, cache: RowCache) -> None:
        self.load = load
        self.labels, self.label_images = source.read_labels(load)
        self._index = {label: index for index, label in enumerate(self.labels)}
        self._source = source
        self._reads = cache.reads
        self.rows = GraphRows(source, load, self.label_images, cache)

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

    def pool(
        self, cues: Sequence[int], size: int, permitted: Mask | None, call: Call
    ) -> tuple[Indices, Rows]:
        """Return the labels that co-occur with all the cues, or if too few with any, and the cues' rows."""
        rows = self.rows.whole.holding(np.array(cues, np.int32), call)
        pools = [rows.targets[rows.starts[cue] : rows.ends[cue]] for cue in cues]
        if permitted is not None:
            pools = [pool[permitted[pool]] for pool in pools]
        if len(cues) == 1:
            return pools[0], rows
        with_all = reduce(partial(np.intersect1d, assume_unique=True), pools)
        if len(cues) + len(with_all) >= size:
            return with_all, rows
        return np.setdiff1d(np.concatenate(pools), cues), rows

    def neighbourhood(
        self,
        cues: Sequence[int],
        size: int = DEFAULT_SIZE,
        permitted: Mask | None = None,
        call: Call = IN_PROCESS,
    ) -> Neighbourhood:
        """Return the cues and their pool. `permitted` is a mask over the whole graph's labels."""
        members = None
        if len(cues) == 1 and permitted is None:
            members, rows = self.rows.whole.held_around(cues[0])
        if members is None:
            members = np.concatenate((cues, self.pool(cues, size, permitted, call)[0]), dtype=np.int32)
            rows = self.rows.among(members, call)
        return Neighbourhood(members, len(cues), rows, self.label_images, self.load.images, self.load.mean_p)

    def view(self, members: Indices, call: Call) -> Neighbourhood:
        """Return the pair statistics of any labels, as a pool with no cue."""
        rows = self.rows.among(members, call)
        return Neighbourhood(members, 0, rows, self.label_images, self.load.images, self.load.mean_p)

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
