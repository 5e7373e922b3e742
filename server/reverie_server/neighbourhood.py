"""All that a solver may know: pair statistics around the cues."""

from dataclasses import dataclass, replace
from typing import Self

import numpy as np
from numpy.typing import NDArray

from reverie_server.jit import kernel
from reverie_server.rows import Counts, Floats, Indices, Rows, count_matrix, cut_down, shared_images


@dataclass(frozen=True, eq=False, init=False)
class Neighbourhood:
    """The cues, then their pool in name order. A solver names a label by its place in that order.

    It is a view of the graph's cached rows, so a solver pays only for the pairs that it looks at.
    Compiled solvers read `rows` and `graph_label_images` at `members[place]`, and never write to them.
    """

    members: Indices  # each place's index in the whole graph
    cues: int  # how many of the members are cues
    rows: Rows  # n(a,b) by graph index; only the pairs among the members are sure to be there
    graph_label_images: Counts  # n(a) by graph index
    total_images: int
    mean_p: float  # the papers' φ, over the whole graph

    def __init__(
        self,
        members: Indices,
        cues: int,
        rows: Rows,
        graph_label_images: Counts,
        total_images: int,
        mean_p: float,
    ) -> None:
        # A frozen dataclass's own would be a tenth of a quick search.
        fields = self.__dict__
        fields["members"], fields["cues"], fields["rows"] = members, cues, rows
        fields["graph_label_images"], fields["total_images"] = graph_label_images, total_images
        fields["mean_p"] = mean_p

    def __len__(self) -> int:
        return len(self.members)

    @property
    def pool(self) -> Indices:
        """The places of the labels that may be imagined."""
        return np.arange(self.cues, len(self.members), dtype=np.int32)

    @property
    def label_images(self) -> Counts:
        """n(a) by place."""
        return self.graph_label_images[self.members]

    def given_cues(self) -> Floats:
        """Return P(label | cue) by place, as the mean over the cues."""
        return mean_given_cues(self.rows, self.graph_label_images, self.members, self.cues)

    def pair_images(self, places: Indices) -> Counts:
        """Return the dense n(a,b) among some places, with an empty diagonal."""
        return count_matrix(self.rows, self.members[places])

    def probabilities(self, places: Indices) -> Floats:
        """Return P(column | row) among some places, with an empty diagonal."""
        return np.divide(self.pair_images(places), self.graph_label_images[self.members[places], None])

    def sparse_pairs(self) -> Rows:
        """Return every n(a,b) among the members, by place."""
        return cut_down(self.rows, self.members)

    def keeping(self, wanted: NDArray[np.bool_]) -> Self:
        """Return the cues, with the part of the pool that a mask over the pool selects."""
        members = np.concatenate((self.members[: self.cues], self.members[self.cues :][wanted]))
        return replace(self, members=members)


@kernel
def mean_given_cues(rows: Rows, label_images: Counts, members: Indices, cues: int) -> Floats:
    """Return P(member | cue), as the mean over the first `cues` members."""
    given = np.zeros(len(members))
    for cue_place in range(cues):
        cue = members[cue_place]
        at, end, whole = rows.starts[cue], rows.ends[cue], float(label_images[cue]) * cues
        for place in range(cues):
            given[place] += shared_images(rows, cue, members[place]) / whole
        for place in range(cues, len(members)):
            while at < end and rows.targets[at] < members[place]:
                at += 1
            if at < end and rows.targets[at] == members[place]:
                given[place] += rows.shared[at] / whole
                at += 1
    return given
