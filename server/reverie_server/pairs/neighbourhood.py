"""All that a solver may know: pair statistics around the cues."""

from collections.abc import Sequence
from dataclasses import dataclass
from typing import Self

import numpy as np
from scipy import sparse

from reverie_server.pairs.counts import PairCounts
from reverie_server.pairs.padding import IS_QUALITY, Padding, wasted_beside_cues
from reverie_server.pairs.rows import Counts, Floats, Indices, Mask, Rows

_LARGEST_DENSE = 512  # members, among whom looking up every pair is quicker than copying their rows


@dataclass(eq=False, slots=True)
class Neighbourhood:
    """The cues, then their pool in name order. A solver names a label by its *position* in that order.

    It is a view of the graph's counts, so a solver pays only for the pairs that it looks at.
    """

    counts: PairCounts
    members: Indices  # each position's index in the whole graph, in no order that anything may rely on
    cues: int  # how many of the members are cues
    with_cues: Counts  # n(cue, label), with a row for each cue and a column for each position; 0 for itself
    conflicts: Rows | None = None  # see `Padding`; None where padding is allowed

    @classmethod
    def of(cls, counts: PairCounts, cues: Sequence[int]) -> Self:
        """Find the labels that co-occur with any cue. This reads only the cues' own rows."""
        indices = np.array(cues, np.int32)
        rows = counts.rows_of(indices)
        if len(cues) == 1 and counts.in_name_order:  # the usual case, whose pool is one row as it stands
            pool, shared = rows.row(cues[0])
            with_cue = np.concatenate((np.zeros(1, np.int32), shared))
            return cls(counts, np.concatenate((indices, pool)), 1, with_cue[None])
        met = np.zeros(len(counts.label_images), np.bool_)
        for cue in cues:
            met[rows.row(cue)[0]] = True
        met[indices] = False
        found = np.flatnonzero(met)
        by_name = found.take(counts.name_ranks.take(found).argsort(kind="stable"))
        members = np.concatenate((indices, by_name), dtype=np.int32)
        return cls(counts, members, len(cues), counts.between(indices, members))

    def __len__(self) -> int:
        return len(self.members)

    @property
    def pool(self) -> Indices:
        """The positions of the labels that may be imagined."""
        return np.arange(self.cues, len(self.members), dtype=np.int32)

    @property
    def label_images(self) -> Counts:
        """n(a) by position."""
        return self.counts.label_images.take(self.members)

    @property
    def total_images(self) -> int:
        return self.counts.total_images

    @property
    def mean_p(self) -> float:
        return self.counts.mean_p

    @property
    def rows(self) -> Rows:
        """The members' rows, by index in the whole graph, for compiled loops to read."""
        return self.counts.rows_of(self.members)

    def given_cues(self) -> Floats:
        """Return P(label | cue) by position, as the mean over the cues."""
        wholes = self.counts.label_images.take(self.members[: self.cues]) * float(self.cues)
        given: Floats = (self.with_cues / wholes[:, None]).sum(axis=0)
        return given

    def pair_images(self, positions: Indices) -> Counts:
        """Return the dense n(a,b) among some positions, with an empty diagonal."""
        labels = self.members[positions]
        return self.counts.between(labels, labels)

    def probabilities(self, positions: Indices) -> Floats:
        """Return P(column | row) among some positions, with an empty diagonal."""
        return np.divide(self.pair_images(positions), self.counts.label_images[self.members[positions], None])

    def sparse_pairs(self) -> Rows:
        """Return every n(a,b) among the members, by position."""
        if len(self) <= _LARGEST_DENSE:
            return Rows.of(sparse.csr_array(self.counts.between(self.members, self.members)))
        pairs = self.rows.matrix(self.members)[:, self.members]
        pairs.sort_indices()
        return Rows.of(pairs)

    def read(self) -> "Neighbourhood":
        """Read the members' rows now, so that a search need never wait for one."""
        counts = self.counts.holding(self.members)
        return Neighbourhood(counts, self.members, self.cues, self.with_cues, self.conflicts)

    def keeping(self, wanted: Mask) -> "Neighbourhood":
        """Return the cues, with the part of the pool that a mask over the pool selects."""
        (kept,) = np.concatenate((np.ones(self.cues, np.bool_), wanted)).nonzero()
        members, with_cues = self.members.take(kept), self.with_cues.take(kept, axis=1)
        return Neighbourhood(self.counts, members, self.cues, with_cues, self.conflicts)

    def permitting(self, permitted: Mask | None) -> "Neighbourhood":
        """Keep the labels that a mask over the whole graph selects, if there is one."""
        return self if permitted is None else self.keeping(permitted.take(self.members[self.cues :]))

    def unpadded(self, padding: Padding, size: int) -> "Neighbourhood":
        """Drop whatever conflicts with a cue, and all qualities but those that a scene of this size needs."""
        wasted, dropped = wasted_beside_cues(padding, self.members, self.cues)
        if dropped:
            if (needed := size - len(self) + dropped) > 0:
                likeliest = np.argsort(-self.given_cues()[self.cues :], kind="stable")
                wasted[likeliest[wasted[likeliest] == IS_QUALITY][:needed]] = 0
            self = self.keeping(wasted == 0)
        return Neighbourhood(self.counts, self.members, self.cues, self.with_cues, padding.conflicts)

    def filling(self, size: int) -> "Neighbourhood":
        """Keep the labels that co-occur with every cue, unless they are too few for a scene of this size."""
        if self.cues == 1:
            return self
        with_all = self.with_cues[:, self.cues :].min(axis=0) > 0
        return self.keeping(with_all) if self.cues + np.count_nonzero(with_all) >= size else self
