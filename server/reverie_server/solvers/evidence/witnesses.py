"""Scenes that a rare label vouches for: a label on one image, say, reveals that image whole."""

import math

import numpy as np

from reverie_server.pairs.rows import Floats, Indices, count_table
from reverie_server.pairs.ties import highest
from reverie_server.runtime.jit import part
from reverie_server.solvers.evidence.constants import WITNESS_SHARE
from reverie_server.solvers.evidence.facts import Around


@part
def best_witnessed(
    around: Around, appeal: Floats, wanted: int, most: int, priorities: Floats
) -> tuple[Indices, int]:
    """Return the most appealing scene that a rare label vouches for, and its certain images (0 if none).

    Of a witness's images, a label b is missing from n(w) - n(w,b). While those losses leave an image
    over, that image holds the scene, whether or not the witness is part of it.
    """
    members, cues = around.members, around.cues
    images, with_cues = np.empty(len(members), np.int32), np.empty(len(members), np.int32)
    rarity, able = np.empty(len(members)), 0
    for b in range(cues, len(members)):
        images[b] = with_cues[b] = around.label_images[members[b]]
        for cue in range(cues):
            with_cues[b] -= images[b] - around.with_cues[cue, b]  # so at least this many hold every cue
        rarity[b] = (with_cues[b] >= WITNESS_SHARE * images[b]) / images[b]
        able += rarity[b] > 0

    best, scene, best_appeal, best_certain = (
        np.empty(wanted, np.int32),
        np.empty(wanted, np.int32),
        -math.inf,
        0,
    )
    witnesses = highest(rarity, priorities, cues, min(most, able))
    labels = np.empty(len(witnesses), np.int32)
    for row in range(len(witnesses)):
        labels[row] = members[witnesses[row]]
    shared = count_table(around.rows, labels, members)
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
            scene[added], certain, shared[row, a] = a, certain - images[w] + shared[row, a], 0
        else:
            best, scene, best_appeal, best_certain = scene, best, total, certain
    return best, best_certain
