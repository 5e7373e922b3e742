"""What the cues' own rows say of each label, and how much it appeals."""

import math
from typing import NamedTuple

import numpy as np

from reverie_server.pairs.neighbourhood import Neighbourhood
from reverie_server.pairs.rows import Counts, Floats, Indices, Mask, Rows, taken
from reverie_server.runtime.jit import part

PRIOR_IMAGES = 2.0  # average images added to a label's own, so that chance meetings count for less
TIE_BREAK = 1e-9  # enough to break ties, and no more
LARGE_POOL = 1024
KEPT = 256  # of a large pool's commonest labels, and about as many others


class Facts(NamedTuple):
    """A neighbourhood as compiled code takes it, and what is known of its labels before a scene is tried."""

    rows: Rows
    graph_images: Counts  # n(b), by index in the whole graph. The other vectors are by place.
    total: int  # N
    members: Indices
    with_cues: Counts  # n(cue, b), with a row for each cue
    rarest: int  # c's place
    images: Counts  # n(b)
    rate: Floats  # the logarithm of a smoothed P(b|c)
    appeal: Floats  # the logarithm of that rate, raised for a label that is peculiar to the cue


@part
def weigh(
    rows: Rows,
    graph_images: Counts,
    total: int,
    members: Indices,
    with_cues: Counts,
    distinctiveness: float,
    priorities: Floats,
) -> Facts:
    """Find each label's rate and appeal. With several cues, its appeal is the mean over them."""
    cues, images, rarest = len(with_cues), taken(graph_images, members), 0
    for cue in range(cues):
        rarest = cue if images[cue] < images[rarest] else rarest
    rates, appeals = np.empty(len(images)), np.empty(len(images))
    for b in range(len(images)):
        appeal = 0.0
        for cue in range(cues):
            both = with_cues[cue, b]
            rate = math.log((both + PRIOR_IMAGES * images[b] / total) / (images[cue] + PRIOR_IMAGES))
            # P(cue | label), but one meeting may be an accident, and a label on one image shows nothing.
            repeats = both - 1 + 1 / images[cue] if 0 < both < images[b] else max(0, both - 1)
            appeal += rate + distinctiveness * math.log(repeats / images[b] + images[cue] / total)
            if cue == rarest:
                rates[b] = rate
        appeals[b] = appeal / cues + TIE_BREAK * priorities[b] if b >= cues else 0.0
    return Facts(rows, graph_images, total, members, with_cues, rarest, images, rates, appeals)


def worth_reading(around: Neighbourhood) -> Mask:
    """Return which labels matter in a large pool, so that a hub takes little longer than another cue.

    Scenes come from the labels that meet the cues most often. An even sample of the rest supplies witnesses.
    """
    meetings = around.with_cues[:, around.cues :].min(axis=0)
    kept: Mask = meetings >= np.partition(meetings, -KEPT)[-KEPT]
    kept[:: len(kept) // KEPT] = True
    return kept
