"""The observations and forgettings that a stored load lacks. Counts add, so they apply exactly."""

from collections.abc import Sequence
from dataclasses import dataclass, replace
from functools import cached_property
from typing import NamedTuple

import numpy as np
from scipy import sparse

from reverie_graph.changes import Change
from reverie_graph.source import sparse_rows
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
        return np.bincount(self._signs.indices, self._signs.data, self.labels).astype(np.int32)

    def added_to(self, indices: Indices, block: sparse.csr_array) -> sparse.csr_array:
        """Return these labels' rows as the changes leave them. The block may lack the newer columns."""
        if not self.length:
            return block
        gained = self._changes_of[indices] @ self._signs
        gained.data[gained.indices == indices.repeat(np.diff(gained.indptr))] = 0  # a label with itself
        gained.sort_indices()
        return sparse.csr_array((block.data, block.indices, block.indptr), gained.shape) + gained

    def holding(self, indices: Sequence[int]) -> list[Change]:
        """Return, in order, the changes whose images have all of these labels."""
        if not self.length:
            return []
        held = np.bincount(self._changes_of[indices].indices)
        return [self.log[at].change for at in np.flatnonzero(held == len(indices))]

    @cached_property
    def _signs(self) -> sparse.csr_array:
        """Changes by labels: 1 for a label of an observed image, and -1 for one of a forgotten image."""
        entries = self.entries
        lengths = [len(entry.indices) for entry in entries]
        labels = np.concatenate([np.empty(0, np.int32), *(entry.indices for entry in entries)])
        signs = np.repeat([entry.change.sign for entry in entries], lengths)
        return sparse_rows(lengths, labels, signs, self.labels)

    @cached_property
    def _changes_of(self) -> sparse.csr_array:
        return abs(self._signs).T.tocsr()
