"""Rows of n(a,b) in flat arrays, which compiled loops read in place."""

from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from reverie_server.runtime.jit import kernel, part

Indices = NDArray[np.int32]
Counts = NDArray[np.int32]
Floats = NDArray[np.float64]
Mask = NDArray[np.bool_]


class Rows(NamedTuple):
    """Label a's neighbours are `targets[starts[a]:ends[a]]`, ascending, with n(a,b) in `shared`."""

    starts: NDArray[np.int64]  # negative where the row is not held
    ends: NDArray[np.int64]
    targets: Indices
    shared: Counts


@part
def taken(values: Indices, at: Indices) -> Indices:
    """Return `values[at]`, which numba is slow to compile."""
    found = np.empty(len(at), np.int32)
    for i in range(len(at)):
        found[i] = values[at[i]]
    return found


@part
def shared_images(rows: Rows, a: int, b: int) -> int:
    """Return n(a,b), or 0 for a label with itself. Both rows must be held."""
    starts, ends, targets, shared = rows
    if ends[a] - starts[a] > ends[b] - starts[b]:
        a, b = b, a
    # Unsigned numbers spare the search a check for negative indices.
    low, length = np.uint64(starts[a]), np.uint64(ends[a] - starts[a])
    while length > 1:
        half = length >> np.uint64(1)
        low += half * np.uint64(targets[low + half] <= b)
        length -= half
    # A loop of one turn or none, unlike an `if`, lets numba drop its counting of references to the arrays.
    count = 0
    for at in range(low, low + length):
        count = shared[at] * (targets[at] == b)
    return count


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
    place = np.zeros(len(rows.starts) if size > 32 else 0, np.int32)  # counted from 1
    room = 1
    for i in range(size):
        room += min(rows.ends[labels[i]] - rows.starts[labels[i]], size)
        if len(place):
            place[labels[i]] = i + 1
    bounds = np.zeros(size + 1, np.int64)
    targets, shared = np.zeros(room, np.int32), np.zeros(room, np.int32)
    used = 0
    for i in range(size):
        start, end = rows.starts[labels[i]], rows.ends[labels[i]]
        # A hub's row is far longer than most pools: searching it then beats scanning it.
        # Both loops write every entry and keep some, which is quicker than a branch.
        if len(place) and end - start < 16 * size:
            for at in range(start, end):
                found = place[rows.targets[at]]
                targets[used], shared[used] = found - 1, rows.shared[at]
                used += found > 0
            _sort_row(targets, shared, bounds[i], used)
        else:
            for j in range(size):
                count = shared_images(rows, labels[i], labels[j])
                targets[used], shared[used] = j, count
                used += count > 0
        bounds[i + 1] = used
    return Rows(bounds[:-1], bounds[1:], targets[:used], shared[:used])


@part
def _sort_row(targets: Indices, shared: Counts, start: int, end: int) -> None:
    # Insertion sort, because only the cues and newly observed labels are out of order.
    for at in range(start + 1, end):
        target, count = targets[at], shared[at]
        while at > start and targets[at - 1] > target:
            targets[at], shared[at] = targets[at - 1], shared[at - 1]
            at -= 1
        targets[at], shared[at] = target, count
