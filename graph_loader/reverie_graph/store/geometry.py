"""A load's histograms of boxes, as properties: on each row, and on the edge from each pair's earlier name."""

from dataclasses import dataclass
from functools import cached_property
from itertools import pairwise
from typing import Any

import numpy as np
from numpy.typing import NDArray

from reverie_graph.counting.geometry import Geometry, relation_images
from reverie_graph.counting.grid import RELATIONS
from reverie_graph.counting.histograms import EMPTY, Histogram, Histograms

CELL_BYTES = 6


def packed(histograms: Histograms) -> list[bytes | None]:
    cells, counts = histograms.cells.astype("<u2").tobytes(), histograms.counts.astype("<i4").tobytes()
    spans = pairwise(histograms.bounds.tolist())
    return [cells[2 * start : 2 * end] + counts[4 * start : 4 * end] or None for start, end in spans]


def unpacked(data: bytes | None) -> Histogram:
    if not data:
        return EMPTY
    cells = len(data) // CELL_BYTES
    return Histogram(
        np.frombuffer(data, "<u2", cells).copy(), np.frombuffer(data, "<i4", cells, 2 * cells).copy()
    )


@dataclass(frozen=True)
class StoredGeometry:
    """In each pair, a is the earlier name."""

    geometry: Geometry

    def of_labels(self, indices: range) -> list[bytes | None]:
        return packed(self.geometry.of_labels.take(_find(self.geometry.labels, np.array(indices))))

    def pair_bytes(self, a: NDArray[np.int32], b: NDArray[np.int32]) -> NDArray[np.int64]:
        cells: NDArray[np.int64] = np.append(np.diff(self.geometry.of_pairs.bounds), 0)
        return CELL_BYTES * cells[self._rows(a, b)]

    def of_edges(self, a: NDArray[np.int32], b: NDArray[np.int32]) -> dict[str, list[Any]]:
        """Return the pairs' histograms, their boxed images, and those in which a has each relation to b."""
        histograms = self.geometry.of_pairs.take(self._rows(a, b))
        boxed, holding = relation_images(histograms)
        columns: dict[str, list[Any]] = {
            "geometry": packed(histograms),
            "boxed": [images or None for images in boxed.tolist()],
        }
        return columns | dict(zip(RELATIONS, holding.tolist(), strict=True))

    def _rows(self, a: NDArray[np.int32], b: NDArray[np.int32]) -> NDArray[np.intp]:
        return _find(self._keys, a.astype(np.int64) << 32 | b)

    @cached_property
    def _keys(self) -> NDArray[np.int64]:
        return self.geometry.pairs[:, 0].astype(np.int64) << 32 | self.geometry.pairs[:, 1]


def _find(ascending: NDArray[np.integer], wanted: NDArray[np.integer]) -> NDArray[np.intp]:
    """Return each wanted number's position, or -1."""
    positions = ascending.searchsorted(wanted)
    return np.where(ascending.searchsorted(wanted, "right") > positions, positions, -1)
