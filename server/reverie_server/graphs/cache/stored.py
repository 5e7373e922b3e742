"""A load in its source, read under the indices that this server gives its labels."""

from collections.abc import Sequence
from dataclasses import dataclass
from functools import cached_property

import numpy as np
from scipy import sparse

from reverie_graph.counting.histograms import EMPTY, Histogram
from reverie_graph.errors import GraphEdited
from reverie_graph.source import GraphSource, Load, sparse_rows
from reverie_server.pairs.rows import Counts, Indices


@dataclass(frozen=True, eq=False)
class Stored:
    """A load numbers its labels in name order. A server keeps each label's index as its graph learns."""

    source: GraphSource
    load: Load
    indices: Indices  # the server's index for each of the load's labels
    label_images: Counts  # n(a) in the load, in the load's order

    def numbers(self, indices: Indices) -> Indices:
        """Return the load's own number for each of these labels, or -1 where it lacks the label."""
        return self._numbers.take(indices, mode="clip")

    def read_rows(self, indices: Indices) -> sparse.csr_array:
        numbers = self.numbers(indices)
        present = numbers[numbers >= 0]
        block, lengths = self.source.read_rows(self.load, present), np.zeros(len(indices), np.int32)
        lengths[numbers >= 0] = np.diff(block.indptr)
        most = np.minimum(self.label_images[numbers.repeat(lengths)], self.label_images[block.indices])
        if not ((block.data > 0) & (block.data <= most)).all():
            raise GraphEdited(self.load.graph, "two labels share more images than one of them has")
        return sparse_rows(lengths, self.indices[block.indices], block.data, len(self._numbers) - 1)

    def read_histograms(self, pairs: Sequence[tuple[int, int]]) -> list[Histogram]:
        numbers = self.numbers(np.array(pairs, np.int32)).tolist()
        present = [(a, b) for a, b in numbers if min(a, b) >= 0] if self.load.boxes else []
        found = (
            dict(zip(present, self.source.read_histograms(self.load, present), strict=True))
            if present
            else {}
        )
        return [found.get((a, b), EMPTY) for a, b in numbers]

    def images_holding(self, indices: Sequence[int], limit: int) -> tuple[int, list[str]]:
        numbers = self.numbers(np.array(indices, np.int32))
        return (
            self.source.images_holding(self.load, numbers.tolist(), limit) if numbers.min() >= 0 else (0, [])
        )

    @cached_property
    def _numbers(self) -> Indices:
        numbers = np.full(
            self.indices.max(initial=-1) + 2, -1, np.int32
        )  # the last stands for all newer labels
        numbers[self.indices] = np.arange(len(self.indices))
        return numbers
