"""All that a solver may know: pair statistics around the cues."""

from dataclasses import dataclass
from typing import Self

import numpy as np

from reverie_server.pairs.pool import Pool
from reverie_server.pairs.rows import Counts, Floats, Indices, Rows, count_matrix, cut_down


@dataclass(frozen=True, eq=False)
class Neighbourhood(Pool):
    """A pool with the whole row of each member. A solver names a label by its place.

    It is a view of the graph's cached rows, so a solver pays only for the pairs that it looks at.
    Compiled solvers read `rows` and `graph_label_images` at `members[place]`, and never write to them.
    """

    rows: Rows  # n(a,b), by index in the whole graph
    total_images: int
    mean_p: float  # the papers' φ, over the whole graph

    @classmethod
    def of(cls, pool: Pool, rows: Rows, total_images: int, mean_p: float) -> Self:
        return cls(
            pool.members, pool.cues, pool.with_cues, pool.graph_label_images, rows, total_images, mean_p
        )

    def pair_images(self, places: Indices) -> Counts:
        """Return the dense n(a,b) among some places, with an empty diagonal."""
        return count_matrix(self.rows, self.members[places])

    def probabilities(self, places: Indices) -> Floats:
        """Return P(column | row) among some places, with an empty diagonal."""
        return np.divide(self.pair_images(places), self.graph_label_images[self.members[places], None])

    def sparse_pairs(self) -> Rows:
        """Return every n(a,b) among the members, by place."""
        return cut_down(self.rows, self.members)
