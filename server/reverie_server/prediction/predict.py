"""Which other labels are probably in a scene."""

import heapq
from collections.abc import Sequence
from typing import NamedTuple

import numpy as np

from reverie_server.pairs.counts import PairCounts
from reverie_server.pairs.rows import Floats, Indices, Mask
from reverie_server.prediction.odds import expit, logit
from reverie_server.prediction.scene import Scene
from reverie_server.prediction.shortlist import SHORTLIST, Shortlist
from reverie_server.prediction.votes import Votes
from reverie_server.runtime.jit import kernel

MOST_REASONS = 3


class Prediction(NamedTuple):
    label: int
    p: float  # that an image on which the given labels were seen has this one too
    because: dict[int, float]  # given labels and their shares of the support, the largest first


def predict(counts: PairCounts, given: Sequence[int], limit: int, permitted: Mask | None) -> list[Prediction]:
    """Return the likeliest other labels that `permitted`, a mask over the graph, selects.

    Neither `limit` nor `permitted` changes a label's p.
    """
    votes = Votes.of(Scene.given(counts, given))
    chances = votes.chances(counts.label_images)
    # One label's row already says how often each other label comes with it.
    looks = SHORTLIST if votes.scene.size > 1 else 0
    likeliest = _likeliest(chances, counts.name_ranks, looks + limit)
    closest, beyond = likeliest[:looks], likeliest[looks:]
    shortlist = Shortlist.of(counts, votes, closest, chances[closest])
    if permitted is not None:
        chances *= permitted
        chances[closest] = 0
        beyond = _likeliest(chances, counts.name_ranks, limit)

    labels = np.concatenate((closest, beyond))
    log_odds = np.concatenate((shortlist.log_odds, logit(chances[beyond]) + shortlist.correction))
    ranked = np.argsort(-log_odds, kind="stable")
    best = (ranked if permitted is None else ranked[permitted[labels[ranked]]])[:limit]

    support, listed = votes.support(labels[best], counts.label_images), best < len(closest)
    # Only a label that goes with another can be a reason for it, whatever the regression makes of the pair.
    support[listed] += shortlist.coefficients[best[listed]] * (support[listed] > 0)
    reasons = _reasons(votes.scene.members, np.maximum(support, 0))
    return list(map(Prediction, labels[best].tolist(), expit(log_odds[best]).tolist(), reasons))


def _reasons(given: Indices, support: Floats) -> list[dict[int, float]]:
    places = np.argsort(-support, axis=1, kind="stable")[:, :MOST_REASONS]
    reasons, largest = given[places].tolist(), np.take_along_axis(support, places, 1).tolist()
    return [
        {label: part / whole for label, part in zip(labels, parts, strict=True) if part}
        for labels, parts, whole in zip(reasons, largest, support.sum(axis=1).tolist(), strict=True)
    ]


def _likeliest(chances: Floats, name_ranks: Indices, count: int) -> Indices:
    """Return up to `count` labels with a chance above 0, the highest first. Names break ties."""
    labels = _heap_of_likeliest(chances, name_ranks, min(count, len(chances)))
    labels = labels[labels >= 0]
    return labels[np.lexsort((name_ranks[labels], -chances[labels]))]


@kernel
def _heap_of_likeliest(chances: Floats, name_ranks: Indices, count: int) -> Indices:
    heap, least = [(0.0, 0, -1) for _ in range(count)], 0.0
    for label in range(len(chances) if count else 0):
        if chances[label] >= least and chances[label] > 0:
            heapq.heappushpop(heap, (chances[label], -name_ranks[label], label))
            least = heap[0][0]
    return np.array([label for _, _, label in heap], np.int32)
