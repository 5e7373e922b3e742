"""A graph's labels by index. A new label takes the next index, so that no cached row needs renumbering."""

from bisect import bisect
from collections.abc import Iterable, Sequence
from dataclasses import dataclass
from typing import Self

import numpy as np

from reverie_server.pairs.rows import Indices


@dataclass(frozen=True, eq=False)
class Names:
    """`labels` and `indices` are shared with later contents, which add to them. The arrays are not."""

    labels: list[str]
    indices: dict[str, int]
    in_order: Indices  # the indices, in name order
    ranks: Indices  # each index's position in that order
    are_sorted: bool  # whether the two are the same as the indices themselves

    @classmethod
    def of(cls, labels: Sequence[str]) -> Self:
        indices = {label: index for index, label in enumerate(labels)}
        return cls._ordered(
            list(labels), indices, np.array([indices[label] for label in sorted(labels)], np.int32)
        )

    def including(self, labels: Iterable[str]) -> Self:
        for label in labels:
            if label not in self.indices:
                self.labels.append(label)
                self.indices[label] = len(self.labels) - 1
        name_of = self.labels.__getitem__
        new = sorted(range(len(self.in_order), len(self.labels)), key=name_of)
        if not new:
            return self
        positions = [bisect(self.in_order.data, name_of(index), key=name_of) for index in new]
        return self._ordered(self.labels, self.indices, np.insert(self.in_order, positions, new))

    @classmethod
    def _ordered(cls, labels: list[str], indices: dict[str, int], in_order: Indices) -> Self:
        ranks, counting = np.empty_like(in_order), np.arange(len(in_order), dtype=np.int32)
        ranks[in_order] = counting
        return cls(labels, indices, in_order, ranks, np.array_equal(in_order, counting))
