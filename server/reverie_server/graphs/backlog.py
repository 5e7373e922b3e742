"""The observations and forgettings that a stored load lacks. Counts add, so they apply exactly."""

from collections.abc import Sequence
from dataclasses import dataclass, replace
from functools import cached_property
from typing import NamedTuple

import numpy as np
from scipy import sparse

from reverie_graph.changes import Change
from reverie_graph.source import RowBlock
from reverie_server.pairs.rows import Indices


class Entry(NamedTuple):
    change: Change
    indices: Indices  # of its labels, in name order
    total_digest: int  # of the changes up to this one


@dataclass(frozen=True, eq=False)
class Backlog:
    """The first `length` entries of a list that later backlogs go on adding to."""

    log: list[Entry]
    length: int
    labels: int  # how many indices there are

    @classmethod
    def of(cls, entries: list[Entry], labels: int) -> "Backlog":
        return cls(entries, len(entries), labels)

    @property
    def entries(self) -> Sequence[Entry]:
        return self.since(0)

    def since(self, position: int) -> Sequence[Entry]:
        return self.log[position : self.length]

    @property
    def total_digest(self) -> int:
        return self.log[self.length - 1].total_digest if self.length else 0

    def followed_by(self, later: "Backlog") -> "Backlog":
        self.log[self.length :] = later.entries
        return Backlog(self.log, len(self.log), later.labels)

    def undone(self) -> "Backlog":
        """Return the changes that take these back."""
        opposites = [
            entry._replace(change=replace(entry.change, forgets=not entry.change.forgets))
            for entry in self.entries
        ]
        return Backlog.of(opposites, self.labels)

    @cached_property
    def label_images(self) -> Indices:
        """What it adds to each n(a)."""
        return np.bincount(self._signed.indices, self._signed.data, self.labels).astype(np.int32)

    def added_to(self, indices: Indices, block: RowBlock) -> RowBlock:
        """Return these labels' rows as the changes leave them."""
        if not self.length:
            return block
        pairs = (abs(self._signed[:, indices].T) @ self._signed).tocsr()
        pairs.data[pairs.indices == indices.repeat(np.diff(pairs.indptr))] = (
            0  # no label is its own neighbour
        )
        pairs.sort_indices()
        total = block.matrix(self.labels) + pairs  # which leaves out the pairs that fall to nothing
        return RowBlock(np.diff(total.indptr).astype(np.int32), total.indices, total.data)

    def holding(self, indices: Sequence[int]) -> list[Change]:
        """Return, in order, the changes whose images have all of these labels."""
        if not self.length:
            return []
        held = np.abs(self._signed[:, list(indices)].sum(axis=1))
        return [self.log[at].change for at in np.flatnonzero(held == len(indices))]

    @cached_property
    def _signed(self) -> sparse.csr_array:
        """A row for each change, with 1 at an observed image's labels and -1 at a forgotten one's."""
        entries = self.entries
        lengths = np.array([len(entry.indices) for entry in entries], np.int32)
        signs = np.array([entry.change.sign for entry in entries], np.int32).repeat(lengths)
        labels = np.concatenate([np.empty(0, np.int32), *(entry.indices for entry in entries)])
        return RowBlock(lengths, labels, signs).matrix(self.labels)
