"""Dense n(a,b) between a few labels and many others, read from the rows of the few."""

import numpy as np

from reverie_server.pairs.rows import Counts, Indices, Rows
from reverie_server.runtime.jit import kernel

UNREAD = -1
_EDGES_PER_SEARCH = 10  # reading this many edges takes about as long as searching a row for one


@kernel
def count_table(rows: Rows, labels: Indices, others: Indices, longest_row: int) -> Counts:
    """Return n(label, other), with a row for each label. The others are distinct, and need no rows.

    A label that meets more than `longest_row` labels gets UNREAD throughout.
    """
    starts, ends, targets, shared = rows
    count = len(others)
    table, found = np.empty((len(labels), count), np.int32), np.empty(count + 1, np.int32)
    slots = np.zeros(len(starts), np.int32)  # by index: where in `found` to write; 0 for labels not asked for
    for j in range(count):
        slots[others[j]] = j + 1
    # Unsigned numbers spare the loops their checks for negative indices.
    for i in range(len(labels)):
        start, length = np.uint64(starts[labels[i]]), ends[labels[i]] - starts[labels[i]]
        for j in range(count + 1):
            found[j] = 0
        if length > longest_row:
            table[i] = UNREAD
        elif length <= _EDGES_PER_SEARCH * count:
            for at in range(start, start + np.uint64(length)):
                found[np.uint32(slots[np.uint32(targets[at])])] = shared[at]
            for j in range(count):
                table[i, j] = found[j + 1]
        else:
            # All the binary searches go in step, so that the processor can wait for many reads at once.
            while length > 1:
                half = length // 2
                for j in range(count):
                    found[j] += half * (targets[start + np.uint64(found[j] + half)] <= others[j])
                length -= half
            for j in range(count):
                edge = start + np.uint64(found[j])
                table[i, j] = shared[edge] * (targets[edge] == others[j])
    return table
