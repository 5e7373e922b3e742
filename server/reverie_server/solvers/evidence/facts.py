"""What the cues' own rows say of each label, and how much it appeals."""

import math
from typing import NamedTuple

import numpy as np

from reverie_server.pairs.rows import Counts, Floats, Indices, Rows
from reverie_server.runtime.jit import part
from reverie_server.solvers.evidence.constants import PRIOR_IMAGES

_TIE_BREAK = 1e-9  # enough to break ties, and no more


class Around(NamedTuple):
    """A Neighbourhood, in the form that compiled loops can read."""

    rows: Rows
    label_images: Counts  # of the whole graph
    total_images: int
    members: Indices
    cues: int
    with_cues: Counts
    rarest: int  # c's position


class Facts(NamedTuple):
    """What is known of some labels before a scene is tried."""

    labels: Indices  # their indices in the whole graph
    images: Counts  # n(b)
    with_cue: Counts  # n(c,b)
    rate: Floats  # a smoothed P(b|c)
    appeal: Floats


@part
def appeals(around: Around, distinctiveness: float, priorities: Floats) -> Floats:
    """Return each member's log rate, raised if it is peculiar to the cue. With several cues, the mean."""
    _, images, total, members, cues, with_cues, _ = around
    appeal = np.empty(len(members))
    for b in range(len(members)):
        n, appeal[b] = images[members[b]], _TIE_BREAK * priorities[b] * (b >= cues)
        for cue in range(cues * (b >= cues)):
            c, both = images[members[cue]], with_cues[cue, b]
            # P(cue | label), but one meeting may be an accident, and a label on one image shows nothing.
            repeats = max(min(both + 1 / c, float(n)), 1.0) - 1.0
            appeal[b] += (
                math.log(_rate(both, n, c, total) * (repeats / n + c / total) ** distinctiveness) / cues
            )
    return appeal


@part
def facts_at(around: Around, appeal: Floats, positions: Indices) -> Facts:
    """Return the facts of the cues other than c, and then of these positions."""
    _, images, total, members, cues, with_cues, rarest = around
    count, c = cues - 1 + len(positions), images[members[rarest]]
    labels, own, with_cue = np.empty(count, np.int32), np.empty(count, np.int32), np.empty(count, np.int32)
    facts = Facts(labels, own, with_cue, np.empty(count), np.empty(count))
    for at in range(count):
        b = positions[at - cues + 1] if at >= cues - 1 else at + (at >= rarest)
        labels[at], own[at], with_cue[at] = members[b], images[members[b]], with_cues[rarest, b]
        facts.rate[at], facts.appeal[at] = _rate(with_cue[at], own[at], c, total), appeal[b]
    return facts


@part
def _rate(both: int, n: int, c: int, total: int) -> float:
    return (both + PRIOR_IMAGES / total * n) / (c + PRIOR_IMAGES)
