"""Coherence Net's destabilisation step."""

import numpy as np

from reverie_server.pairs.rows import Indices
from reverie_server.runtime.jit import kernel


@kernel
def keep_diverse(tier: Indices, nodes_below: int, least: float, rng: np.random.Generator) -> float:
    """Return the share of a tier that is distinct. If it is below `least`, wire the repeated nodes anew.

    The tier is then all distinct, as far as the tier below allows.
    """
    seen = {-1}

    def is_new(node: int) -> bool:
        key, known = 0, len(seen)  # the number whose digits are its indices
        for at in range(tier.shape[1]):
            key = key * (nodes_below | 1) + tier[node, at]  # an odd base loses no digit if this overflows
        seen.add(key)
        return len(seen) > known

    repeats = [node for node in range(len(tier)) if not is_new(node)]
    distinct = len(tier) - len(repeats)
    if distinct / len(tier) < least:
        unused = float(nodes_below) ** tier.shape[1] - distinct
        for redrawn, node in enumerate(repeats):
            while True:
                for at in range(tier.shape[1]):
                    tier[node, at] = int(rng.random() * nodes_below)
                if redrawn >= unused or is_new(node):
                    break
    return distinct / len(tier)
