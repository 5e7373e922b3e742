"""What the server reads of a graph, and the in-memory twin of the Neo4j store."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from typing import NamedTuple, Protocol

import numpy as np
from numpy.typing import NDArray

from reverie_graph.graph import LabelGraph

CHANGE_SERVED_SECONDS = 1.0
"""Servers serve a load or drop within this time, and `load` and `drop` return no sooner."""


@dataclass(frozen=True)
class Load:
    """One content of a named graph. It never changes, and its id is never reused."""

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

    @classmethod
    def of(cls, graph: LabelGraph, *, id: str, name: str, source: str, format: int = 0) -> "Load":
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
        )


class RowBlock(NamedTuple):
    """Rows of n(a,b), end to end, in the order asked for. Each row's targets ascend."""

    lengths: NDArray[np.int32]
    targets: NDArray[np.int32]
    shared: NDArray[np.int32]


class GraphSource(Protocol):
    """Thread-safe reads. Each gives a whole answer, or raises LoadReplaced or another StoreError."""

    def current_loads(self) -> dict[str, Load]:
        """Return each graph's current load, by graph name."""

    def read_labels(self, load: Load) -> tuple[Sequence[str], NDArray[np.int32]]:
        """Return the names and n(a), in index order."""

    def read_rows(self, load: Load, indices: NDArray[np.int32]) -> RowBlock:
        """Return the rows of these distinct labels."""

    def images_holding(self, load: Load, indices: Sequence[int], limit: int) -> tuple[int, list[str]]:
        """Return how many images hold all of these distinct labels, and the first `limit` ids in order."""

    def close(self) -> None:
        """Release connections."""


class MemorySource:
    """Graphs held in this process."""

    def __init__(self, graphs: Mapping[str, LabelGraph], source: str = "memory") -> None:
        self._graphs = dict(graphs)
        self._loads = {
            name: Load.of(graph, id=name, name=name, source=source) for name, graph in graphs.items()
        }

    def current_loads(self) -> dict[str, Load]:
        return self._loads

    def read_labels(self, load: Load) -> tuple[Sequence[str], NDArray[np.int32]]:
        graph = self._graphs[load.graph]
        return graph.labels, graph.label_images

    def read_rows(self, load: Load, indices: NDArray[np.int32]) -> RowBlock:
        rows = self._graphs[load.graph].pair_images[indices]
        parts = np.diff(rows.indptr), rows.indices, rows.data
        return RowBlock(*(part.astype(np.int32, copy=False) for part in parts))

    def images_holding(self, load: Load, indices: Sequence[int], limit: int) -> tuple[int, list[str]]:
        images = self._graphs[load.graph].images
        assert images is not None, "callers check Load.has_images"
        holding = np.flatnonzero(images.has_label[:, list(indices)].sum(axis=1) == len(indices))
        return len(holding), [images.ids[image] for image in holding[:limit]]

    def close(self) -> None:
        """Nothing is held open."""
