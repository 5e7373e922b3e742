"""The cues and the labels that co-occur with them, as the cues' own rows show them."""

from dataclasses import dataclass, replace
from typing import Self

import numpy as np

from reverie_server.pairs.rows import Counts, Floats, Indices, Mask, Rows, count_matrix
from reverie_server.runtime.jit import kernel


@dataclass(frozen=True, eq=False)
class Pool:
    """The cues, then their pool in name order. A label's position in that order is its *place*."""

    members: Indices  # each place's index in the whole graph, in no order that anything may rely on
    cues: int  # how many of the members are cues
    with_cues: Counts  # n(cue, label), with a row for each cue and a column for each place; 0 for itself
    graph_label_images: Counts  # n(a), by index in the whole graph

    def __len__(self) -> int:
        return len(self.members)

    @property
    def pool(self) -> Indices:
        """The places of the labels that may be imagined."""
        return np.arange(self.cues, len(self.members), dtype=np.int32)

    @property
    def label_images(self) -> Counts:
        """n(a) by place."""
        return self.graph_label_images.take(self.members)

    def given_cues(self) -> Floats:
        """Return P(label | cue) by place, as the mean over the cues."""
        return _mean_given_cues(self.with_cues, self.graph_label_images, self.members)

    def keeping(self, wanted: Mask) -> Self:
        """Return the cues, with the part of the pool that a mask over the pool selects."""
        places = np.concatenate((np.arange(self.cues), self.cues + np.flatnonzero(wanted)))
        return replace(self, members=self.members.take(places), with_cues=self.with_cues.take(places, axis=1))

    def permitting(self, permitted: Mask | None) -> Self:
        """Keep the labels that a mask over the whole graph selects, if there is one."""
        return self if permitted is None else self.keeping(permitted.take(self.members[self.cues :]))

    def filling(self, size: int) -> Self:
        """Keep the labels that co-occur with every cue, unless they are too few for a scene of this size."""
        if self.cues == 1:
            return self
        with_all = self.with_cues[:, self.cues :].min(axis=0) > 0
        return self.keeping(with_all) if self.cues + np.count_nonzero(with_all) >= size else self


def pool_around(cues: Indices, rows: Rows, label_images: Counts, name_ranks: Indices | None) -> Pool:
    """Return the labels that co-occur with any cue. `name_ranks` is None if indices follow the names."""
    if len(cues) == 1:
        row = slice(rows.starts[cues[0]], rows.ends[cues[0]])
        labels, with_cues, among_cues = rows.targets[row], rows.shared[None, row], _ALONE
    else:
        (labels, with_cues), among_cues = _merged_rows(rows, cues), count_matrix(rows, cues)
    if name_ranks is not None:
        by_name = name_ranks.take(labels).argsort(kind="stable")  # quick, since few are out of order
        labels, with_cues = labels.take(by_name), with_cues.take(by_name, axis=1)
    with_cues = np.concatenate((among_cues, with_cues), axis=1)
    return Pool(np.concatenate((cues, labels)), len(cues), with_cues, label_images)


_ALONE = np.zeros((1, 1), np.int32)


@kernel
def _mean_given_cues(with_cues: Counts, label_images: Counts, members: Indices) -> Floats:
    given = np.zeros(len(members))
    for cue in range(len(with_cues)):
        whole = float(label_images[members[cue]]) * len(with_cues)
        for place in range(len(members)):
            given[place] += with_cues[cue, place] / whole
    return given


@kernel
def _merged_rows(rows: Rows, cues: Indices) -> tuple[Indices, Counts]:
    """Return the other labels in any of the cues' rows, ascending, and each cue's count with each."""
    starts, ends, targets, shared = rows
    heads, room = np.empty(len(cues), np.int64), 0
    for cue in range(len(cues)):
        heads[cue] = starts[cues[cue]]
        room += ends[cues[cue]] - heads[cue]
    room = min(room, len(starts))
    labels, counts, found = np.empty(room, np.int32), np.empty((len(cues), room), np.int32), 0
    while True:
        label = len(starts)
        for cue in range(len(cues)):
            if heads[cue] < ends[cues[cue]]:
                label = min(label, targets[heads[cue]])
        if label == len(starts):
            return labels[:found], counts[:, :found]
        labels[found], is_cue = label, False
        for cue in range(len(cues)):
            has_it = heads[cue] < ends[cues[cue]] and targets[heads[cue]] == label
            counts[cue, found] = shared[heads[cue]] if has_it else 0
            heads[cue] += has_it
            is_cue |= cues[cue] == label
        found += not is_cue
