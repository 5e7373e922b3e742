"""The papers' measures of a scene. Each takes its P(column | row), with an empty diagonal."""

import numpy as np

from reverie_server.pairs.rows import Floats
from reverie_server.pairs.ties import ROUNDING, outranks
from reverie_server.runtime.jit import kernel


@kernel
def coherence(probabilities: Floats) -> float:
    """Return the mean of P(b|a) over a scene's ordered pairs."""
    size = len(probabilities)
    total = 0.0
    for a in range(size):
        for b in range(size):
            total += probabilities[a, b]
    return total / max(1, size * (size - 1))


@kernel
def weakest(probabilities: Floats, priorities: Floats, cues: int) -> int:
    """Return the position, after the cues, of the label with the lowest row sum plus column sum.

    `priorities` has one for each label of the scene, and the lowest loses a tie.
    """
    found, least = cues, np.inf
    for a in range(cues, len(probabilities)):
        total = 0.0
        for b in range(len(probabilities)):
            total += probabilities[a, b] + probabilities[b, a]
        if outranks(least, priorities[found], total, priorities[a]):
            found, least = a, total
    return found


@kernel
def exceeds(value: float, threshold: float) -> bool:
    """Say whether a value is above a threshold by more than a rounding error."""
    return value > threshold + ROUNDING
