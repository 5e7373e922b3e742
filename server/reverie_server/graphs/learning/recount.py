"""Adding some images' pairs to rows, or taking them away.

A sparse product would do the same, but scipy's checks take longer than one observation's whole work.
"""

from collections.abc import Sequence
from typing import NamedTuple, Self

import numpy as np
from numpy.typing import NDArray

from reverie_graph.source import RowBlock
from reverie_server.pairs.rows import Counts, Indices
from reverie_server.runtime.jit import kernel

Positions = NDArray[np.int64]


class Links(NamedTuple):
    """The labels of some changes, end to end. Each label of a change is one *link*."""

    labels: Indices
    signs: Counts  # 1 in an observed image, and -1 in a forgotten one
    changes: Positions  # each link's change
    bounds: Positions  # where each change's links start, and then their end
    by_label: Positions  # the links, in order of label

    @classmethod
    def of(cls, labels: Sequence[Indices], signs: Sequence[int]) -> Self:
        lengths = np.array([len(some) for some in labels], np.int64)
        flat, changes = (
            np.concatenate([np.empty(0, np.int32), *labels]),
            np.arange(len(labels)).repeat(lengths),
        )
        return cls(flat, np.array(signs, np.int32)[changes], changes, _bounds(lengths), flat.argsort())


def recounted_rows(indices: Indices, block: RowBlock, links: Links, labels: int) -> RowBlock:
    """Return the rows of these indices after the changes, in a graph of so many labels."""
    rows = np.full(labels, -1, np.int32)  # by index: its row of the block
    rows[indices] = np.arange(len(indices))
    most_gained = np.bincount(links.labels, np.diff(links.bounds)[links.changes], labels)[indices]
    room = _bounds(block.lengths + np.minimum(most_gained.astype(np.int64), labels))
    return RowBlock(*_merged(block, _bounds(block.lengths), rows, links, room))


def _bounds(lengths: Counts | Positions) -> Positions:
    return np.concatenate(([0], lengths.cumsum(dtype=np.int64)))


@kernel
def _merged(
    block: RowBlock, bounds: Positions, rows: Indices, links: Links, room: Positions
) -> tuple[Counts, Indices, Counts]:
    """Write each row in its room. Links are taken in order of label, so all rows grow in order together."""
    targets, shared = np.empty(room[-1], np.int32), np.empty(room[-1], np.int32)
    read, written = bounds.copy(), room.copy()

    def copy_up_to(row: int, last_target: int) -> None:
        at, to = read[row], written[row]
        while at < bounds[row + 1] and block.targets[at] <= last_target:
            targets[to], shared[to] = block.targets[at], block.shared[at]
            at, to = at + 1, to + 1
        read[row], written[row] = at, to

    for link in links.by_label:
        target, change = links.labels[link], links.changes[link]
        for other in range(links.bounds[change], links.bounds[change + 1]):
            row = rows[links.labels[other]]
            if row >= 0 and other != link:
                copy_up_to(row, target)
                if written[row] == room[row] or targets[written[row] - 1] != target:
                    targets[written[row]], shared[written[row]] = target, 0
                    written[row] += 1
                shared[written[row] - 1] += links.signs[link]

    # Close the gaps between the rows, and leave out the pairs that have fallen to nothing.
    lengths, kept = np.empty(len(block.lengths), np.int32), 0
    for row in range(len(lengths)):
        copy_up_to(row, len(rows))
        first = kept
        for at in range(room[row], written[row]):
            targets[kept], shared[kept] = targets[at], shared[at]
            kept += shared[at] != 0
        lengths[row] = kept - first
    return lengths, targets[:kept], shared[:kept]
