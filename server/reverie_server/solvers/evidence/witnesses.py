"""Scenes that a rare label vouches for: a label on one image, say, reveals that image whole."""

import math

import numpy as np

from reverie_server.pairs.neighbourhood import Neighbourhood
from reverie_server.pairs.ranking import highest
from reverie_server.pairs.rows import Counts, Floats, Indices, Rows
from reverie_server.runtime.jit import kernel
from reverie_server.solvers.evidence.facts import Facts

WITNESS_SHARE = 0.1  # of its images must hold the cues: commoner labels are slow to read, and prove little


def best_witnessed(
    around: Neighbourhood, facts: Facts, wanted: int, most_witnesses: int, priorities: Floats
) -> tuple[Indices, int]:
    """Return the most appealing scene that a rare label vouches for, and its certain images (0 if none).

    Of a witness's images, a label b is missing from n(w) - n(w,b). While those losses leave an image
    over, that image holds the scene, whether or not the witness is part of it.
    """
    images, cues = facts.images, around.cues
    with_all_cues = images - (images - around.with_cues).sum(axis=0, dtype=np.int32)  # at the least
    close = with_all_cues >= WITNESS_SHARE * images
    count = min(most_witnesses, int(np.count_nonzero(close[cues:])))
    witnesses = highest(close / images, priorities, cues, count)
    places = np.zeros(len(around.graph_label_images), np.int32)  # 0 for a label outside the pool
    places[around.members[cues:]] = around.pool
    return _hear(around.rows, around.members, places, images, with_all_cues, facts.appeal, witnesses, wanted)


@kernel
def _hear(
    rows: Rows,
    members: Indices,
    places: Indices,
    images: Counts,
    with_all_cues: Counts,
    appeals: Floats,
    witnesses: Indices,
    wanted: int,
) -> tuple[Indices, int]:
    starts, ends, targets, shared = rows
    companions, loss = np.empty(len(members), np.int32), np.empty(len(members), np.int32)
    scene, best_scene = np.empty(wanted, np.int32), np.empty(wanted, np.int32)
    best_appeal, best_certain = -math.inf, 0
    for w in witnesses:
        # List the pool labels that it could vouch for, itself first.
        companions[0], loss[0], count = w, 0, 1
        for at in range(starts[members[w]], ends[members[w]]):
            missing = images[w] - shared[at]
            if missing < with_all_cues[w] and places[targets[at]]:
                companions[count], loss[count] = places[targets[at]], missing
                count += 1
        appeal, certain = 0.0, int(with_all_cues[w])
        for added in range(wanted):
            # No label may lose more than its share of the images that are left.
            a, its_appeal = -1, -math.inf
            for b in range(count):
                if loss[b] * (wanted - added) < certain and appeals[companions[b]] > its_appeal:
                    a, its_appeal = b, appeals[companions[b]]
            appeal += its_appeal
            if appeal <= best_appeal:
                break
            scene[added], certain = companions[a], certain - loss[a]
            count -= 1
            companions[a], loss[a] = companions[count], loss[count]
        else:
            best_appeal, best_certain = appeal, certain
            best_scene, scene = scene, best_scene
    return best_scene, best_certain
