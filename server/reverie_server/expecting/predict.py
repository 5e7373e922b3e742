"""Which other labels are probably in a scene."""

from collections.abc import Sequence
from typing import NamedTuple

import numpy as np

from reverie_server.expecting.scene import Scene
from reverie_server.pairs.counts import PairCounts
from reverie_server.pairs.rows import Mask

MOST_REASONS = 3


class Prediction(NamedTuple):
    label: int
    p: float
    because: dict[int, float]  # given labels and their shares of the support, the largest first


def predict(counts: PairCounts, given: Sequence[int], limit: int, permitted: Mask | None) -> list[Prediction]:
    """Return the likeliest other labels that `permitted`, a mask over the graph, selects."""
    scene = Scene.of(counts, given)
    starts, ends, targets, shared = scene.rows
    support = np.zeros((len(scene.members), len(counts.label_images)))
    for place, label in enumerate(scene.members):
        row = slice(starts[label], ends[label])
        support[place, targets[row]] = shared[row] / (scene.images[place] + 1) / len(scene.members)
    base_rates = counts.label_images / (counts.total_images + 1)
    unexplained = np.mean(1 / (scene.images + 1)) if len(scene.members) else 1
    p = support.sum(axis=0) + unexplained * base_rates
    p[scene.members] = 0
    wanted = np.flatnonzero(p > 0 if permitted is None else (p > 0) & permitted)
    predictions = []
    for label in wanted[np.lexsort((counts.name_ranks[wanted], -p[wanted]))[:limit]].tolist():
        shares = support[:, label]
        reasons = [place for place in np.argsort(-shares, kind="stable")[:MOST_REASONS] if shares[place]]
        because = {int(scene.members[place]): float(shares[place] / shares.sum()) for place in reasons}
        predictions.append(Prediction(label, float(p[label]), because))
    return predictions
