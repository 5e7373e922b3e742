"""The measures of a scene. `probabilities` is always its P(column | row), with an empty diagonal."""

from typing import NamedTuple

import numpy as np

from reverie_server.pairs.counts import PairCounts
from reverie_server.pairs.rows import Counts, Floats, Indices, Rows, shared_images
from reverie_server.pairs.ties import ROUNDING, outranks
from reverie_server.runtime.jit import kernel, part


class Judgement(NamedTuple):
    probabilities: Floats
    coherence: float
    proven_images: int


def judge(counts: PairCounts, labels: Indices) -> Judgement:
    """Measure the scene of these distinct labels."""
    return Judgement(*_measures(counts.rows_of(labels), counts.label_images, labels))


@kernel
def _measures(rows: Rows, label_images: Counts, labels: Indices) -> tuple[Floats, float, int]:
    size = len(labels)
    images, pairs, probabilities = (
        np.empty(size, np.int32),
        np.empty((size, size), np.int32),
        np.empty((size, size)),
    )
    for a in range(size):
        images[a] = label_images[labels[a]]
        for b in range(size):
            pairs[a, b] = shared_images(rows, labels[a], labels[b])
            probabilities[a, b] = pairs[a, b] / images[a]
    return probabilities, coherence(probabilities), proven_images(pairs, images)


@part
def proven_images(pair_images: Counts, label_images: Counts) -> int:
    """Return a number of images that are sure to hold every one of some labels.

    This is the Hunter-Worsley bound. Start from one label's images, and join the other labels on one
    at a time. Joining b to a label a that is already in loses at most the n(a) - n(a,b) images that
    have a without b. Every tree of such joins gives a bound, whichever label it starts from, and the
    best is the minimum spanning tree on n(a) + n(b) - n(a,b), which Prim's algorithm finds.
    """
    size, proven, a = len(label_images), int(label_images[0]), 0
    losses = np.empty(size, np.int32)  # the least that joining each label would lose; -1 once it is in
    losses.fill(proven)
    for _ in range(1, size):
        losses[a], joined, least = -1, a, np.inf
        for b in range(size):
            losses[b] = min(losses[b], label_images[joined] - pair_images[joined, b])
            if losses[b] >= 0 and losses[b] + label_images[b] < least:
                a, least = b, losses[b] + label_images[b]
        proven -= losses[a]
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
