"""The measures of a scene. `probabilities` is always its P(column | row), with an empty diagonal."""

from typing import NamedTuple

import numpy as np

from reverie_server.pairs.counts import PairCounts
from reverie_server.pairs.rows import Counts, Floats, Indices
from reverie_server.pairs.ties import ROUNDING, outranks
from reverie_server.runtime.jit import part


class Judgement(NamedTuple):
    probabilities: Floats
    coherence: float
    proven_images: int


def judge(counts: PairCounts, labels: Indices) -> Judgement:
    """Measure the scene of these distinct labels."""
    pairs, images = counts.between(labels, labels), counts.label_images.take(labels)
    probabilities = pairs / images[:, None]
    return Judgement(probabilities, coherence(probabilities), proven_images(pairs, images))


def proven_images(pair_images: Counts, label_images: Counts) -> int:
    """Return a number of images that are sure to hold every one of some labels.

    This is the Hunter-Worsley bound. Start from one label's images, and join the other labels on one
    at a time. Joining b to a label a that is already in loses at most the n(a) - n(a,b) images that
    have a without b. Every tree of such joins gives a bound, whichever label it starts from, and the
    best is the minimum spanning tree on n(a) + n(b) - n(a,b), which Prim's algorithm finds.
    """
    pairs, images = pair_images.tolist(), label_images.tolist()
    proven: int = images[0]
    losses = {b: images[0] - pairs[0][b] for b in range(1, len(images))}
    while losses and proven > 0:
        a = min(losses, key=lambda b: losses[b] + images[b])
        proven -= losses.pop(a)
        losses = {b: min(loss, images[a] - pairs[a][b]) for b, loss in losses.items()}
    return max(proven, 0)


@part
def coherence(probabilities: Floats) -> float:
    """Return the mean of P(b|a) over a scene's ordered pairs."""
    size = len(probabilities)
    return float(probabilities.sum()) / max(1, size * (size - 1))


@part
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


@part
def exceeds(value: float, threshold: float) -> bool:
    """Say whether a value is above a threshold by more than a rounding error."""
    return value > threshold + ROUNDING
