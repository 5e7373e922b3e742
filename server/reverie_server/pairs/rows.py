"""Rows of n(a,b) in flat arrays, which compiled loops read without copying."""

from typing import NamedTuple, Self

import numpy as np
from numpy.typing import NDArray
from scipy import sparse

from reverie_server.runtime.jit import kernel, part

Indices = NDArray[np.int32]
Counts = NDArray[np.int32]
Floats = NDArray[np.float64]
Mask = NDArray[np.bool_]

_EDGES_PER_SEARCH = 24  # reading this many edges takes about as long as searching a row for one
_CLEARED_PER_SEARCH = 200  # and so does clearing this many numbers


class Rows(NamedTuple):
    """Label a's neighbours are `targets[starts[a]:ends[a]]`, ascending, with n(a,b) in `shared`.

    This is scipy's CSR form, except that a row may lie anywhere or be absent, so a cache can add one.
    """

    starts: NDArray[np.int64]  # negative where the row is not held
    ends: NDArray[np.int64]
    targets: Indices
    shared: Counts

    @classmethod
    def of(cls, matrix: sparse.csr_array) -> Self:
        bounds = matrix.indptr.astype(np.int64)
        return cls(bounds[:-1], bounds[1:], matrix.indices.astype(np.int32, copy=False), matrix.data)

    def lengths(self, labels: Indices) -> NDArray[np.int64]:
        return self.ends[labels] - self.starts[labels]

    def row(self, label: int) -> tuple[Indices, Counts]:
        """Return a label's neighbours, and its count with each."""
        span = slice(self.starts[label], self.ends[label])
        return self.targets[span], self.shared[span]

    def matrix(self, labels: Indices) -> sparse.csr_array:
        """Return a copy of these labels' rows, with a column for each label of the graph."""
        spans = [slice(0), *map(slice, self.starts[labels].tolist(), self.ends[labels].tolist())]
        shared = np.concatenate([self.shared[span] for span in spans])
        targets = np.concatenate([self.targets[span] for span in spans])
        bounds = np.append(0, self.lengths(labels)).cumsum(dtype=np.int32)
        return sparse.csr_array((shared, targets, bounds), (len(labels), len(self.starts)))


@part
def shared_images(rows: Rows, a: int, b: int) -> int:
    """Return n(a,b), or 0 for a label with itself. Row a must be held."""
    starts, ends, targets, shared = rows
    if starts[b] >= 0 and ends[b] - starts[b] < ends[a] - starts[a]:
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
def count_table(rows: Rows, labels: Indices, others: Indices) -> Counts:
    """Return n(label, other), with a row for each label. The others need no rows."""
    starts, ends, targets, shared = rows
    table, found = np.empty((len(labels), len(others)), np.int32), np.empty(len(others) + 1, np.int32)
    # By index: where in `found` to write, or 0. Clearing it is not worth while for a few searches.
    slots = np.zeros(len(starts) if table.size > len(starts) // _CLEARED_PER_SEARCH else 0, np.int32)
    for j in range(len(others) if len(slots) else 0):
        slots[others[j]] = j + 1
    for i in range(len(labels)):
        start, end = starts[labels[i]], ends[labels[i]]
        if not len(slots) or end - start > _EDGES_PER_SEARCH * len(others):
            for j in range(len(others)):
                table[i, j] = shared_images(rows, labels[i], others[j])
            continue
        for j in range(len(found)):
            found[j] = 0
        for at in range(np.uint64(start), np.uint64(end)):
            found[np.uint32(slots[np.uint32(targets[at])])] = shared[at]
        for j in range(len(others)):
            table[i, j] = found[np.uint32(slots[np.uint32(others[j])])]
    return table
