"""Scenes that a rare label vouches for: a label on one image, say, reveals that image whole."""

import math

import numpy as np

from reverie_server.pairs.neighbourhood import Neighbourhood
from reverie_server.pairs.rows import Counts, Floats, Indices
from reverie_server.pairs.ties import highest
from reverie_server.runtime.jit import kernel
from reverie_server.solvers.evidence.constants import WITNESS_SHARE
from reverie_server.solvers.evidence.facts import Facts


def best_witnessed(
    around: Neighbourhood, facts: Facts, wanted: int, most: int, priorities: Floats
) -> tuple[Indices, int]:
    """Return the most appealing scene that a rare label vouches for, and its certain images (0 if none).

    Of a witness's images, a label b is missing from n(w) - n(w,b). While those losses leave an image
    over, that image holds the scene, whether or not the witness is part of it.
    """
    images, cues, scenes = facts.images, around.cues, np.empty((2, wanted), np.int32)
    with_cues = around.with_cues.sum(axis=0, dtype=np.int32) - (cues - 1) * images  # at the least
    rarity = (with_cues >= WITNESS_SHARE * images) / images
    witnesses = highest(rarity, priorities, cues, min(most, int(np.count_nonzero(rarity[cues:]))))
    shared = around.counts.between(facts.labels.take(witnesses), facts.labels)
    return scenes[0], _hear(witnesses, shared, images, with_cues, facts.appeal, cues, scenes)


@kernel
def _hear(
    witnesses: Indices,
    shared: Counts,
    images: Counts,
    with_cues: Counts,
    appeal: Floats,
    cues: int,
    scenes: Indices,
) -> int:
    """Build each witness's scene in the second row of `scenes`, and keep the best in the first."""
    best_appeal, best_certain, wanted = -math.inf, 0, scenes.shape[1]
    for row in range(len(witnesses)):
        w = witnesses[row]
        total, certain, shared[row, w] = 0.0, int(with_cues[w]), images[w]
        for added in range(wanted):
            # No label may lose more than its share of the images that are left.
            a, its_appeal = -1, -math.inf
            for b in range(cues, len(images)):
                if (images[w] - shared[row, b]) * (wanted - added) < certain and appeal[b] > its_appeal:
                    a, its_appeal = b, appeal[b]
            total += its_appeal
            if total <= best_appeal:
                break
            scenes[1, added], certain, shared[row, a] = a, certain - images[w] + shared[row, a], 0
        else:
            best_appeal, best_certain = total, certain
            for added in range(wanted):
                scenes[0, added] = scenes[1, added]
    return best_certain
