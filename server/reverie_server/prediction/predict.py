"""Which other labels are probably in a scene, and why."""

from typing import NamedTuple

import numpy as np

from reverie_server.pairs.counts import PairCounts
from reverie_server.pairs.rows import Indices, Mask
from reverie_server.prediction.chances import Chances, highest
from reverie_server.prediction.evidence import total_images

MOST_REASONS = 3
_ACCIDENT = 3  # images: a label needs about this many before its rarity makes it telling


class Prediction(NamedTuple):
    label: int
    p: float  # that an image with this evidence has the label
    base_rate: float
    because: dict[int, float]  # labels that were seen and their shares of the support, the largest first


def predict(
    counts: PairCounts, chances: Chances, limit: int, permitted: Mask | None = None, telling: bool = False
) -> list[Prediction]:
    """Return the likeliest labels that `permitted` selects, or those that the evidence raised the most."""
    scores, total = chances.p, total_images(counts)
    if telling:
        # The rise in probability times the rise in its logarithm: a label must be both likely and lifted.
        before, after = counts.label_images + _ACCIDENT, chances.p * total + _ACCIDENT
        rise = (after - before) * np.abs(np.log(after / before)) + chances.p
        scores = (1 + rise - rise.min(initial=0)) * (chances.p > 0)
    best = highest(scores if permitted is None else scores * permitted, counts.name_ranks, limit)
    columns = best, chances.p[best], counts.label_images[best] / total
    return list(map(Prediction, *(column.tolist() for column in columns), _reasons(counts, chances, best)))


def _reasons(counts: PairCounts, chances: Chances, labels: Indices) -> list[dict[int, float]]:
    """Share out each label's rise among the seen labels that it meets more often than chance."""
    given, values = chances.believed
    by_chance = np.outer(counts.label_images[labels], counts.label_images[given] / total_images(counts))
    support = np.maximum(counts.between(given, labels).T - by_chance, 0) * chances.weights.clip(0) * values
    order = np.argsort(-support, axis=1, kind="stable")[:, :MOST_REASONS]
    reasons, largest = given[order].tolist(), np.take_along_axis(support, order, 1).tolist()
    return [
        {label: part / whole for label, part in zip(some, parts, strict=True) if part}
        for some, parts, whole in zip(reasons, largest, support.sum(axis=1).tolist(), strict=True)
    ]
