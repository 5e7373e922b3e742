"""The given labels' counts, in an order that depends on neither the caller nor the indices."""

from collections.abc import Sequence
from typing import NamedTuple, Self

import numpy as np

from reverie_server.pairs.counts import PairCounts
from reverie_server.pairs.rows import Counts, Indices, Rows, count_matrix

MOST_LABELS = 1_000  # that a call may give; the service refuses more


class Scene(NamedTuple):
    """The distinct given labels that are on some image, in name order."""

    members: Indices
    images: Counts  # n(a), by place
    shared: Counts  # n(a,b), by place, with n(a) on the diagonal
    rows: Rows

    @classmethod
    def of(cls, counts: PairCounts, given: Sequence[int]) -> Self:
        known = {label for label in given if counts.label_images[label]}
        members = np.array(sorted(known, key=counts.name_ranks.item), np.int32)
        rows, images = counts.rows_of(members), counts.label_images[members]
        shared = count_matrix(rows, members)
        np.fill_diagonal(shared, images)
        return cls(members, images, shared, rows)
