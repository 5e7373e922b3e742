"""What a server needs of whatever keeps its graphs: Neo4j, or its twin in memory."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from typing import Any, NamedTuple, Protocol

import numpy as np
from numpy.typing import ArrayLike, NDArray
from scipy import sparse

from reverie_graph.changes import Change, Wanted
from reverie_graph.counting.histograms import Histogram
from reverie_graph.errors import NoSuchGraph, StoreError
from reverie_graph.graph import Images, LabelGraph
from reverie_graph.history import History
from reverie_graph.rules import LabelRules

FORMAT = 3
"""Numbers the stored schema. Every later release must go on reading each earlier number."""

CHANGE_SERVED_SECONDS = 1.0
"""Servers serve a change within this time, and `load` and `drop` return no sooner."""


@dataclass(frozen=True)
class Load:
    """One counted content of a named graph. It never changes, and its id is never reused."""

    id: str
    graph: str
    version: str
    images: int
    labels: int
    edges: int
    mean_p: float
    has_images: bool
    source: str
    format: int = 0  # of the stored schema; reading a load of too new a format raises StoreError
    labels_version: str = ""  # the version without the boxes
    boxes: int = 0
    synonyms: int = 0
    origin: str = ""  # the id of the user's load, which consolidations pass on
    sequence: int = 0  # of the last change that it holds, or did away with
    has_counts: bool = False  # its histograms count each label's boxes, as those before format 3 do not
    options: str = ""  # how its corpus was read, in JSON

    @classmethod
    def of(
        cls,
        graph: LabelGraph,
        *,
        id: str,
        name: str,
        source: str,
        format: int = 0,
        options: Mapping[str, Any] = {},
    ) -> "Load":
        return cls(
            id=id,
            graph=name,
            version=graph.version,
            images=int(graph.total_images),
            labels=len(graph.labels),
            edges=graph.edges,
            mean_p=graph.mean_p,
            has_images=graph.images is not None,
            source=source,
            format=format,
            labels_version=graph.labels_version,
            boxes=len(graph.images.boxes.corners) if graph.images and graph.images.boxes else 0,
            synonyms=sum(map(len, graph.synonyms.values())),
            origin=id,
            has_counts=True,
            options=graph.rules.to_json(options),
        )

    @property
    def rules(self) -> LabelRules:
        return LabelRules.from_json(self.options)


@dataclass(frozen=True)
class Head:
    """A graph as it stands: its current load, and the changes since. They are numbered from 1, for ever."""

    load: Load
    sequence: int = 0  # of the latest change
    observed: int = 0  # how many of its images no file holds, as far as Reverie knows
    window: int = 0  # the most observed images that it keeps, if there is a limit

    @property
    def pending(self) -> int:
        return max(0, self.sequence - self.load.sequence)

    @property
    def needs_recount(self) -> bool:
        """Whether a consolidation would bring anything new to the stored graph."""
        return self.pending > 0 or not self.load.has_counts

    @property
    def is_overdue(self) -> bool:
        """Whether the backlog is so large, beside the graph, that a recount costs little a change."""
        return self.pending > max(1000, self.load.images / 4)


class Recorded(NamedTuple):
    """The changes that a write made, which end at the head that it left."""

    changes: list[Change]
    head: Head


def sparse_rows(
    lengths: ArrayLike, targets: NDArray[np.integer], values: NDArray[np.integer], columns: int
) -> sparse.csr_array:
    """Return rows that were given end to end, with their targets in any order."""
    bounds = np.append(0, lengths).cumsum(dtype=np.int32)
    parts = values.astype(np.int32), targets.astype(np.int32), bounds
    rows = sparse.csr_array(parts, (len(bounds) - 1, columns))
    rows.sort_indices()
    return rows


class GraphSource(Protocol):
    """Thread-safe. Each read gives a whole answer, or raises LoadReplaced or another StoreError."""

    def heads(self) -> dict[str, Head]:
        """Return each graph's head, by graph name."""

    def read_labels(self, load: Load) -> tuple[Sequence[str], NDArray[np.int32]]:
        """Return the names and n(a), in index order."""

    def read_rows(self, load: Load, indices: NDArray[np.int32]) -> sparse.csr_array:
        """Return n(a,b), with a row for each of these distinct labels, and sorted indices."""

    def read_row_sums(self, load: Load) -> NDArray[np.int64]:
        """Return the sum of each label's row, in index order."""

    def read_synonyms(self, load: Load) -> Mapping[str, Sequence[str]]:
        """Return the other names of the labels that have any."""

    def read_histograms(self, load: Load, pairs: Sequence[tuple[int, int]]) -> list[Histogram]:
        """Return the boxes' histogram of each pair, the lower index first. A label twice gives its own."""

    def read_images(self, load: Load) -> Images:
        """Return the images' labels, without their boxes."""

    def recount(self, load: Load) -> LabelGraph:
        """Return the whole load, counted from its images and checked against its version."""

    def images_holding(self, load: Load, indices: Sequence[int], limit: int) -> tuple[int, list[str]]:
        """Return how many images hold all of these distinct labels, and the first `limit` ids in order."""

    def read_changes(self, load: Load, after: int, until: int) -> list[Change]:
        """Return these changes to the load or its consolidations, unless they have been retired."""

    def read_history(self, head: Head) -> History:
        """Return the graph's history, up to this head at least."""

    def record(self, name: str, wanted: Wanted, create: bool = False, window: int | None = None) -> Recorded:
        """Make all of these changes durably, or none, and set any window. Repeats are skipped."""

    def consolidate(self, name: str, *, insist: bool = True) -> None:
        """Count the pending changes into a new load. Without `insist`, leave them to whoever is at it."""

    def close(self) -> None:
        """Release connections."""


def check_can_learn(name: str, load: Load | None) -> Load:
    if load is None:
        raise NoSuchGraph(f"There is no graph {name[:60]!r}. To start it empty, say create=True or --create.")
    if not load.has_images:
        raise StoreError(
            f"Graph {name!r} was loaded from probabilities. It has no images to recount, so it cannot learn."
        )
    return load
