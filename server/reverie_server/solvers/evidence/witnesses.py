"""Scenes that a rare label vouches for: a label on one image, say, reveals that image whole."""

import math

import numpy as np

from reverie_server.pairs.rows import Counts, Floats, Indices
from reverie_server.pairs.ties import highest
from reverie_server.runtime.jit import part
from reverie_server.solvers.evidence.facts import Facts

WITNESS_SHARE = 0.1  # of its images must hold the cues: commoner labels are slow to read, and prove little


@part
def best_witnessed(facts: Facts, wanted: int, most_witnesses: int, priorities: Floats) -> tuple[Indices, int]:
    """Return the most appealing scene that a rare label vouches for, and its certain images (0 if none).

    Of a witness's images, a label b is missing from n(w) - n(w,b). While those losses leave an image
    over, that image holds the scene, whether or not the witness is part of it.
    """
    (starts, ends, targets, shared), members = facts.rows, facts.members
    images, appeals = facts.images, facts.appeal
    witnesses, with_all_cues = _witnesses(facts, most_witnesses, priorities)
    places = np.zeros(len(starts), np.int32)  # 0 for a label outside the pool
    for place in range(len(facts.with_cues), len(members)):
        places[members[place]] = place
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


@part
def _witnesses(facts: Facts, most: int, priorities: Floats) -> tuple[Indices, Counts]:
    """Return the rarest labels that keep close to the cues, and each place's certain images with them."""
    images, cues = facts.images, len(facts.with_cues)
    with_all_cues, rarity, close = np.zeros(len(images), np.int32), np.zeros(len(images)), 0
    for w in range(cues, len(images)):
        with_all_cues[w] = images[w]
        for cue in range(cues):
            with_all_cues[w] -= images[w] - facts.with_cues[cue, w]
        if with_all_cues[w] >= WITNESS_SHARE * images[w]:
            rarity[w], close = 1 / images[w], close + 1
    return highest(rarity, priorities, cues, min(most, close)), with_all_cues
