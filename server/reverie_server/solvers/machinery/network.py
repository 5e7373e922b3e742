"""Thagard's network made quick: W is never dense, and a cycle of states is computed only once."""

import math
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from reverie_server.pairs.neighbourhood import Neighbourhood
from reverie_server.pairs.rows import Counts, Floats, Rows
from reverie_server.runtime.jit import kernel

LAP = 12  # a cycle is noticed if its length divides this
# Adding this to a float leaves the nearest integer in its low bits, much faster than int() would.
_SHIFT = 1.5 * 2.0**52
_SHIFT_BITS = int(np.float64(_SHIFT).view(np.int64))


class Weights(NamedTuple):
    """W by columns, as -φ off the diagonal plus a link for each pair that co-occurs."""

    starts: NDArray[np.uint64]  # unsigned, which spares the inner loop a check for negative indices
    ends: NDArray[np.uint64]
    sources: NDArray[np.uint32]
    links: Floats  # P(column | source) + φ, in units
    unit: float  # a power of two
    phi: float
    divisor: float  # of all of W


def weights_of(neighbourhood: Neighbourhood, phi: float, stabilised: bool, reach: float) -> Weights:
    """Return W, for activations that stay within `reach` of 0."""
    pairs = neighbourhood.sparse_pairs()
    # A term must fit in 51 bits, and a sum of them in 62.
    unit = 2.0 ** (math.ceil(math.log2(2 * max(1, reach) * max(1, len(neighbourhood) / 2**11))) - 51)
    links, largest_column = _links(pairs, neighbourhood.label_images, phi, unit)
    columns = pairs.starts.view(np.uint64), pairs.ends.view(np.uint64), pairs.targets.view(np.uint32)
    return Weights(*columns, links, unit, phi, largest_column if stabilised and largest_column else 1.0)


@kernel
def _links(pairs: Rows, label_images: Counts, phi: float, unit: float) -> tuple[Floats, float]:
    """Return the links, and W's largest absolute column sum."""
    links, largest = np.empty(len(pairs.targets)), 0.0
    for j in range(len(label_images)):
        column = phi * (len(label_images) - 1 - (pairs.ends[j] - pairs.starts[j]))
        for at in range(pairs.starts[j], pairs.ends[j]):
            probability = pairs.shared[at] / label_images[pairs.targets[at]]
            links[at] = (probability + phi) / unit
            column += probability
        largest = max(largest, column)
    return links, largest


@kernel
def product(a: Floats, weights: Weights, first: int) -> Floats:
    """Return a W from column `first` on.

    The network can amplify a rounding error until it separates labels that nothing else tells apart.
    So each term is rounded to a whole number of tiny units, whose sum is exact in any order.
    """
    starts, ends, sources, links, unit, phi, divisor = weights
    net, everyone = np.empty(len(a)), 0.0
    for activation in a:
        everyone += activation
    for j in range(first, len(a)):
        linked = np.int64(0)
        for at in range(starts[j], ends[j]):
            linked += np.float64(a[sources[at]] * links[at] + _SHIFT).view(np.int64) - _SHIFT_BITS
        net[j] = (linked * unit - phi * (everyone - a[j])) / divisor
    return net


@kernel
def keep(recent: Floats, t: int, a: Floats) -> bool:
    """Put time t's activations in row t % LAP, and say whether they were exactly the same a lap before."""
    row, same = recent[t % LAP], True
    for i in range(len(a)):
        same &= row[i] == a[i]
        row[i] = a[i]
    return same
