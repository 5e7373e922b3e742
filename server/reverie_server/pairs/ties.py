"""Comparisons in which random priorities break ties, and rounding errors do not."""

import numpy as np

from reverie_server.pairs.rows import Floats, Indices
from reverie_server.runtime.jit import kernel, part

ROUNDING = 1e-10  # values this close are equal: the same terms, summed in another order, stay within it


@part
def outranks(value: float, priority: float, other: float, other_priority: float) -> bool:
    """Say whether a value is above another, or equal to it with the higher priority."""
    return value > other + ROUNDING or (value >= other - ROUNDING and priority > other_priority)


@kernel
def highest(values: Floats, priorities: Floats, cues: int, count: int) -> Indices:
    """Return the `count` positions after the cues that have the highest values, highest first.

    `values` covers every position, and `priorities` only the pool.
    """
    top = np.empty(count, np.int32)
    for position in range(cues, len(values)):
        at = min(position - cues, count)
        while at > 0 and outranks(
            values[position], priorities[position - cues], values[top[at - 1]], priorities[top[at - 1] - cues]
        ):
            if at < count:
                top[at] = top[at - 1]
            at -= 1
        if at < count:
            top[at] = position
    return top
