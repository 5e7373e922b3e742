"""What the cues' own rows say of each label, and how much it appeals."""

import math
from typing import NamedTuple

import numpy as np

from reverie_server.pairs.rows import Counts, Floats, Indices, Rows, shared_images
from reverie_server.runtime.jit import kernel

PRIOR_IMAGES = 2.0  # average images added to a cue's own, so that chance meetings count for less


class Facts(NamedTuple):
    """What is known before any scene is tried. The vectors are by place."""

    rows: Rows
    members: Indices
    cues: int
    rarest: int  # c's place
    total_images: int
    images: Counts  # n(b)
    with_cue: Counts  # n(c,b)
    with_all_cues: Counts  # how many of b's images are sure to hold every cue
    appeal: Floats  # a logarithm


@kernel
def gather(
    rows: Rows,
    label_images: Counts,
    total_images: int,
    members: Indices,
    cues: int,
    priorities: Floats,
    distinctiveness: float,
) -> Facts:
    """Read the cues' rows, and give each label its appeal."""
    images, with_cue = np.empty(len(members), np.int32), np.empty(len(members), np.int32)
    with_all_cues, appeal = np.empty(len(members), np.int32), np.empty(len(members), np.float64)
    rarest = 0
    for b in range(len(members)):
        images[b] = with_all_cues[b] = label_images[members[b]]
        appeal[b] = 1e-9 * priorities[b]  # enough to break ties, and no more
        if b < cues and images[b] < images[rarest]:
            rarest = b
    for cue in range(cues):
        at, end = rows.starts[members[cue]], rows.ends[members[cue]]
        for b in range(len(members)):
            if b < cues:
                both = images[b] if b == cue else shared_images(rows, members[cue], members[b])
            else:
                while at < end and rows.targets[at] < members[b]:
                    at += 1
                both = rows.shared[at] if at < end and rows.targets[at] == members[b] else 0
                appeal[b] += _appeal(images[cue], images[b], both, total_images, distinctiveness) / cues
            with_all_cues[b] = max(0, with_all_cues[b] - (images[b] - both))
            if cue == rarest:
                with_cue[b] = both
    return Facts(rows, members, cues, rarest, total_images, images, with_cue, with_all_cues, appeal)


@kernel
def _appeal(cue: int, label: int, both: int, total: int, distinctiveness: float) -> float:
    """Return the logarithm of a label's appeal, from the images of the cue, of the label and of both."""
    appeal = math.log((both + PRIOR_IMAGES * label / total) / (cue + PRIOR_IMAGES))
    if distinctiveness > 0:
        # P(cue | label), but one meeting may be an accident, and a label on one image shows nothing.
        repeats = max(0.0, min(both - 1 + 1 / cue, label - 1))
        appeal += distinctiveness * math.log(repeats / label + cue / total)
    return appeal


@kernel
def highest(values: Floats, cues: int, count: int) -> Indices:
    """Return the places of the pool's highest values, highest first."""
    best = np.empty(min(count, len(values) - cues), np.int32)
    for place in range(cues, len(values)):
        at = min(place - cues, len(best))
        while at > 0 and values[best[at - 1]] < values[place]:
            if at < len(best):
                best[at] = best[at - 1]
            at -= 1
        if at < len(best):
            best[at] = place
    return best
