"""A whole graph's pair statistics, for work that does not start from a pool."""

from collections.abc import Callable
from typing import NamedTuple

from reverie_server.pairs.rows import Counts, Indices, Rows


class PairCounts(NamedTuple):
    """Labels go by their index. Indices come in no order that a result may depend on: names break ties."""

    label_images: Counts  # n(a); 0 for a label whose images were all forgotten
    total_images: int
    name_ranks: Indices  # lower for a label whose name sorts earlier
    rows_of: Callable[[Indices], Rows]  # gives at least the rows of these distinct labels, and may wait
