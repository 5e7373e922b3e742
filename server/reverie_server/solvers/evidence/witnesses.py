"""Scenes that a rare label vouches for: a label on one image, say, reveals that image whole."""

import math

import numpy as np

from reverie_server.pairs.rows import Counts, Floats, Indices
from reverie_server.runtime.jit import kernel
from reverie_server.solvers.evidence.facts import Facts, highest

WITNESS_SHARE = 0.1  # of its images must hold the cues: commoner labels are slow to read, and prove little


@kernel
def best_witnessed(facts: Facts, wanted: int, witnesses: int, priorities: Floats) -> tuple[Indices, int]:
    """Return the most appealing scene that a rare label vouches for, and its certain images (0 if none).

    Of a witness's images, a label b is missing from n(w) - n(w,b). While those losses leave an image
    over, that image holds the scene, whether or not the witness is part of it.
    """
    rarity = np.empty(len(priorities), np.float64)
    for w in range(len(rarity)):
        close = facts.with_all_cues[w] >= WITNESS_SHARE * facts.images[w]
        rarity[w] = priorities[w] - facts.images[w] if close else -math.inf
    companions, loss = np.empty(len(rarity), np.int32), np.empty(len(rarity), np.int32)
    scene, best_scene = np.empty(wanted, np.int32), np.empty(wanted, np.int32)
    best_appeal, best_certain = -math.inf, 0
    for w in highest(rarity, facts.cues, witnesses):
        if rarity[w] == -math.inf:
            break
        count = _companions(facts, w, companions, loss)
        appeal, certain = 0.0, int(facts.with_all_cues[w])
        for added in range(wanted):
            # No label may lose more than its share of the images that are left.
            a, its_appeal = -1, -math.inf
            for b in range(count):
                if loss[b] * (wanted - added) < certain and facts.appeal[companions[b]] > its_appeal:
                    a, its_appeal = b, facts.appeal[companions[b]]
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


@kernel
def _companions(facts: Facts, w: int, companions: Indices, loss: Counts) -> int:
    """Write out the pool labels that a witness could vouch for, itself first, and return how many."""
    rows, members = facts.rows, facts.members
    companions[0], loss[0], count = w, 0, 1
    for at in range(rows.starts[members[w]], rows.ends[members[w]]):
        missing = facts.images[w] - rows.shared[at]
        if missing < facts.with_all_cues[w]:
            # Find its place, if it is in the pool.
            b, length = facts.cues, len(members) - facts.cues
            while length > 1:
                b += length // 2 * (members[b + length // 2] <= rows.targets[at])
                length -= length // 2
            if members[b] == rows.targets[at]:
                companions[count], loss[count] = b, missing
                count += 1
    return count
