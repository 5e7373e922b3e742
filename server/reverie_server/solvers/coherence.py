"""The papers' measure of a scene."""

from reverie_server.jit import kernel
from reverie_server.rows import Floats
from reverie_server.solvers.ranking import ROUNDING


@kernel
def coherence(probabilities: Floats) -> float:
    """Return the mean of P(b|a) over a scene's ordered pairs. The diagonal must be empty."""
    size = len(probabilities)
    total = 0.0
    for a in range(size):
        for b in range(size):
            total += probabilities[a, b]
    return total / max(1, size * (size - 1))


def exceeds(value: float, threshold: float) -> bool:
    """Say whether a value is above a threshold by more than a rounding error."""
    return value > threshold + ROUNDING
