"""A load's histograms of boxes, as properties: on each row, and on the edge from each pair's earlier name."""

from dataclasses import dataclass
from functools import cached_property
from typing import Any

import numpy as np
from numpy.typing import NDArray

from reverie_graph.counting.geometry import SHARES, Geometry, PairFigures, pair_figures
from reverie_graph.counting.histograms import EMPTY, Histogram

CELL_BYTES = 6


def packed(histogram: Histogram) -> bytes:
    return histogram.cells.astype("<u2").tobytes() + histogram.counts.astype("<i4").tobytes()


def unpacked(data: bytes | None) -> Histogram:
    if not data:
        return EMPTY
    cells = len(data) // CELL_BYTES
    return Histogram(
        np.frombuffer(data, "<u2", cells).copy(), np.frombuffer(data, "<i4", cells, 2 * cells).copy()
    )


@dataclass(frozen=True)
class StoredGeometry:
    geometry: Geometry

    def of_labels(self, indices: range) -> list[bytes | None]:
        rows = _find(self.geometry.labels, np.array(indices)).tolist()
        return [packed(self.geometry.of_labels[row]) if row >= 0 else None for row in rows]

    def pair_bytes(self, a: NDArray[np.int32], b: NDArray[np.int32]) -> NDArray[np.int64]:
        cells: NDArray[np.int64] = np.append(np.diff(self.geometry.of_pairs.bounds), 0)
        return CELL_BYTES * cells[self._rows(a, b)]

    def of_edges(self, a: NDArray[np.int32], b: NDArray[np.int32]) -> list[list[dict[str, Any]]]:
        """Return, for each pair, the properties of its edge from a to b and of its edge back."""
        figures, properties = self._figures, []
        for row, a_is_earlier in zip(self._rows(a, b).tolist(), (a < b).tolist(), strict=True):
            both: list[dict[str, Any]] = [{}, {}]
            if row >= 0:
                for edge, shares in zip(both, (figures.forward, figures.backward), strict=True):
                    edge |= {"boxed": figures.images.item(row)} | {
                        name: shares[name].item(row) for name in SHARES
                    }
                both[0]["geometry"] = packed(self.geometry.of_pairs[row])
            properties.append(both if a_is_earlier else both[::-1])
        return properties

    def _rows(self, a: NDArray[np.int32], b: NDArray[np.int32]) -> NDArray[np.intp]:
        return _find(self._keys, np.minimum(a, b).astype(np.int64) << 32 | np.maximum(a, b))

    @cached_property
    def _keys(self) -> NDArray[np.int64]:
        return self.geometry.pairs[:, 0].astype(np.int64) << 32 | self.geometry.pairs[:, 1]

    @cached_property
    def _figures(self) -> PairFigures:
        return pair_figures(self.geometry.of_pairs)


def _find(ascending: NDArray[np.integer], wanted: NDArray[np.integer]) -> NDArray[np.intp]:
    """Return each wanted number's position, or -1."""
    positions = ascending.searchsorted(wanted)
    return np.where(ascending.searchsorted(wanted, "right") > positions, positions, -1)
