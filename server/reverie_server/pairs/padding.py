"""Which labels would waste room in a scene, by index alone."""

from typing import NamedTuple

import numpy as np

from reverie_server.pairs.rows import Counts, Indices, Mask, Rows, shared_images
from reverie_server.runtime.jit import kernel

CONFLICTS, IS_VAGUER, IS_QUALITY = 1, 2, 3


class Padding(NamedTuple):
    qualities: Mask  # labels that name no thing, such as a colour
    conflicts: Rows  # the pairs that no scene should hold: IS_VAGUER where the row's label is, or CONFLICTS


@kernel
def wasted_beside_cues(padding: Padding, members: Indices, cues: int) -> tuple[Counts, int]:
    """Return, for each label after the cues, CONFLICTS, IS_QUALITY or 0; and how many are not 0."""
    wasted, count = np.empty(len(members) - cues, np.int32), 0
    for at, label in enumerate(members[cues:]):
        wasted[at] = IS_QUALITY * padding.qualities[label]
        for cue in members[:cues]:
            if shared_images(padding.conflicts, cue, label):
                wasted[at] = CONFLICTS
        count += wasted[at] > 0
    return wasted, count
