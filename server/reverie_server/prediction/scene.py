"""Some labels' counts, in an order that depends on neither the caller nor the indices."""

from collections.abc import Sequence
from typing import NamedTuple, Self

import numpy as np

from reverie_server.pairs.counts import PairCounts
from reverie_server.pairs.rows import Counts, Floats, Indices, Rows, count_table
from reverie_server.runtime.jit import kernel

MOST_LABELS = 1_000  # that a call may give; the service refuses more

# Images added to both sides of an association's ratio. A pair that never meets counts against its labels
# only once chance would have joined them about this often.
SMOOTHING = 0.2


class Scene(NamedTuple):
    """Distinct labels that are on some image. A label's position among them is its *place*."""

    members: Indices
    images: Counts  # n(a), by place
    shared: Counts  # n(a,b), by place, with n(a) on the diagonal
    total: int  # the graph's images, and a blank one, so that no label is certain
    rows: Rows

    @classmethod
    def given(cls, counts: PairCounts, labels: Sequence[int]) -> Self:
        """Return the scene of a caller's labels, in name order."""
        known = {label for label in labels if counts.label_images[label]}
        return cls.of(counts, np.array(sorted(known, key=counts.name_ranks.item), np.int32))

    @classmethod
    def of(cls, counts: PairCounts, members: Indices) -> Self:
        rows, images = counts.rows_of(members), counts.label_images[members]
        shared = count_table(rows, members, members)
        np.fill_diagonal(shared, images)
        return cls(members, images, shared, counts.total_images + 1, rows)

    @property
    def size(self) -> int:
        return len(self.members)

    @property
    def base_rates(self) -> Floats:
        return self.images / self.total

    def companions(self) -> Floats:
        """Return the mean number of other labels on each label's images."""
        return _row_sums(self.rows, self.members) / self.images

    def strengths(self) -> Floats:
        """Return a smoothed ln(P(a,b) / (P(a) P(b))) for every pair."""
        by_chance = np.outer(self.images, self.images.astype(float)) / self.total
        strengths: Floats = np.log((self.shared + SMOOTHING) / (by_chance + SMOOTHING))
        return strengths


@kernel
def _row_sums(rows: Rows, labels: Indices) -> Floats:
    sums = np.zeros(len(labels))
    for place, label in enumerate(labels):
        sums[place] = rows.shared[rows.starts[label] : rows.ends[label]].sum()
    return sums
