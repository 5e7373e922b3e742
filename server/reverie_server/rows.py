"""Rows of n(a,b) in flat arrays, which compiled loops read in place."""

from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from reverie_server.jit import kernel

Indices = NDArray[np.int32]
Counts = NDArray[np.int32]
Floats = NDArray[np.float64]


class Rows(NamedTuple):
    """Label a's neighbours are `targets[starts[a]:ends[a]]`, ascending, with n(a,b) in `shared`."""

    starts: NDArray[np.int64]  # negative where the row is not held
    ends: NDArray[np.int64]
    targets: Indices
    shared: Counts


@kernel
def shared_images(rows: Rows, a: int, b: int) -> int:
    """Return n(a,b), or 0 for a label with itself. Both rows must be held."""
    if rows.ends[a] - rows.starts[a] > rows.ends[b] - rows.starts[b]:
        a, b = b, a
    low, length = rows.starts[a], rows.ends[a] - rows.starts[a]
    if length == 0:
        return 0
    while length > 1:
        half = length >> 1
        low += half * (rows.targets[low + half] <= b)
        length -= half
    return int(rows.shared[low]) if rows.targets[low] == b else 0


@kernel
def count_matrix(rows: Rows, labels: Indices) -> Counts:
    """Return the dense n(a,b) among a few labels, with an empty diagonal."""
    counts = np.zeros((len(labels), len(labels)), np.int32)
    for i in range(len(labels)):
        for j in range(i):
            counts[i, j] = counts[j, i] = shared_images(rows, labels[i], labels[j])
    return counts


@kernel
def cut_down(rows: Rows, labels: Indices) -> Rows:
    """Return the rows of `labels`, keeping only each other, renumbered by place in `labels`."""
    size = len(labels)
    place = np.full(len(rows.starts), -1, np.int32) if size > 32 else np.empty(0, np.int32)
    if len(place):
        place[labels] = np.arange(size, dtype=np.int32)
    room = 0
    for a in labels:
        room += min(rows.ends[a] - rows.starts[a], size)
    bounds = np.zeros(size + 1, np.int64)
    targets, shared = np.empty(room, np.int32), np.empty(room, np.int32)
    used = 0
    for i, a in enumerate(labels):
        # A hub's row is far longer than most pools: searching it then beats scanning it.
        if len(place) and rows.ends[a] - rows.starts[a] < 16 * size:
            for at in range(rows.starts[a], rows.ends[a]):
                if place[rows.targets[at]] >= 0:
                    targets[used], shared[used] = place[rows.targets[at]], rows.shared[at]
                    used += 1
            _sort_row(targets[bounds[i] : used], shared[bounds[i] : used])
        else:
            for j, b in enumerate(labels):
                count = shared_images(rows, a, b)
                if count:
                    targets[used], shared[used] = j, count
                    used += 1
        bounds[i + 1] = used
    return Rows(bounds[:-1], bounds[1:], targets[:used], shared[:used])


@kernel
def _sort_row(targets: Indices, shared: Counts) -> None:
    # Insertion sort, because only the cues are out of place.
    for at in range(1, len(targets)):
        target, count = targets[at], shared[at]
        while at > 0 and targets[at - 1] > target:
            targets[at], shared[at] = targets[at - 1], shared[at - 1]
            at -= 1
        targets[at], shared[at] = target, count
