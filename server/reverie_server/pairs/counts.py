"""A graph's pair statistics: all that any model may know of it."""

from collections.abc import Callable
from typing import NamedTuple, Self

from reverie_server.pairs.rows import Counts, Indices, Rows, count_table


class PairCounts(NamedTuple):
    """Labels go by their index. Indices come in no order that a result may depend on: names break ties."""

    label_images: Counts  # n(a); 0 for a label whose images were all forgotten
    total_images: int
    name_ranks: Indices  # lower for a label whose name sorts earlier
    rows_of: Callable[[Indices], Rows]  # gives at least the rows of these distinct labels, and may wait
    mean_p: float = 0.0  # the papers' φ
    in_name_order: bool = False  # whether the indices are known to follow the names

    def between(self, labels: Indices, others: Indices) -> Counts:
        """Return the dense n(label, other), which is 0 for a label with itself. It reads the labels' rows."""
        return count_table(self.rows_of(labels), labels, others)

    def holding(self, labels: Indices) -> Self:
        """Read these labels' rows now. The counts returned never wait, and know those rows alone."""
        rows = self.rows_of(labels)
        return self._replace(rows_of=lambda _: rows)
