"""Coherence Net's destabilisation step. numba's own sets would add a third to each iteration."""

import numpy as np
from numpy.typing import NDArray

from reverie_server.pairs.rows import Indices
from reverie_server.runtime.jit import kernel

_SLOTS_A_NODE = 4
_EMPTY = -1


@kernel
def keep_diverse(tier: Indices, nodes_below: int, least: float, rng: np.random.Generator) -> float:
    """Return the share of a tier that is distinct. If it is below `least`, wire the repeated nodes anew.

    The tier is then all distinct, as far as the tier below allows.
    """
    seen = np.full(_SLOTS_A_NODE * len(tier), _EMPTY)
    repeats = [node for node in range(len(tier)) if not _add_if_new(seen, tier, node, nodes_below)]
    distinct = len(tier) - len(repeats)
    if distinct / len(tier) < least:
        unused = float(nodes_below) ** tier.shape[1] - distinct
        for redrawn, node in enumerate(repeats):
            while True:
                for at in range(tier.shape[1]):
                    tier[node, at] = int(rng.random() * nodes_below)
                if redrawn >= unused or _add_if_new(seen, tier, node, nodes_below):
                    break
    return distinct / len(tier)


@kernel
def _add_if_new(seen: NDArray[np.int64], tier: Indices, node: int, nodes_below: int) -> bool:
    """Add a node to a hash set, as the number whose digits are its indices."""
    key = 0
    for at in range(tier.shape[1]):
        key = key * (nodes_below | 1) + tier[node, at]  # an odd base loses no digit if this overflows
    slot = ((key * 0x9E3779B1 & 0xFFFFFFFF) * len(seen)) >> 32
    while seen[slot] != _EMPTY and seen[slot] != key:
        slot = slot + 1 if slot + 1 < len(seen) else 0
    new, seen[slot] = seen[slot] == _EMPTY, key
    return bool(new)
