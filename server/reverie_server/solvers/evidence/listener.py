"""An imagined listener, who hears a scene and tries to guess its cue.

The speaker of Frank and Goodman's (2012) Rational Speech Acts model chooses its words in the same way.
A *rival* is another label that the listener might guess. Only the shortlist's rows are read, because a
rival need not be in the pool, and its own row may not be held.
"""

import math

import numpy as np
from numpy.typing import NDArray

from reverie_server.pairs.rows import Counts, Floats, Indices, Rows, count_table
from reverie_server.runtime.jit import part
from reverie_server.solvers.evidence.constants import (
    DOUBT,
    LONGEST_ROW,
    MOST_RIVALS,
    PRIOR_IMAGES,
    RIVAL_IMAGES,
    RIVALS_PER_LABEL,
)
from reverie_server.solvers.evidence.facts import Around, Facts

# Sums of whole numbers are the same in any order, so margins and scores are kept in such units.
SURE_LEAD = 40  # units of margin in DOUBT
_POINTS = 250  # the most that one label gives a rival
_NO_GUESS = -68 * SURE_LEAD  # the margin of a scene's own label, which can never lead

Margins = NDArray[np.int16]


@part
def find_rivals(around: Around, shortlist: Facts) -> Indices:
    """Return the indices of the labels that best explain a shortlist."""
    images, first = around.label_images, around.cues - 1
    scores, met = np.zeros(len(images), np.int16), np.empty(len(images) + 1, np.int32)
    for cue in range(around.cues):
        scores[around.members[cue]] = 1  # as if it had been met already, so that it is left out
    count = _meet(around.rows, images, shortlist.labels[first:], shortlist.rate[first:], scores, met)
    room = min(RIVALS_PER_LABEL * (len(shortlist.labels) - first), MOST_RIVALS)
    if count <= room:
        return met[:count]
    with_score = np.zeros((_POINTS + 1) * len(shortlist.labels) + 1, np.int32)
    for at in range(count):
        with_score[scores[met[at]]] += 1
    # Those that tie at the cut all go, since nothing but their indices could choose among them.
    cut, kept = len(with_score) - 1, 0
    while with_score[cut] <= room:
        room, cut = room - with_score[cut], cut - 1
    for at in range(count):
        met[kept] = met[at]
        kept += scores[met[at]] > cut
    return met[:kept]


@part
def _meet(
    rows: Rows, images: Counts, labels: Indices, rates: Floats, scores: NDArray[np.int16], met: Indices
) -> int:
    """List the rivals in these labels' rows, add to their scores, and return how many there are.

    Each label gives a rival some points: half of the most if it goes with the rival as often as with c.
    """
    starts, ends, targets, shared = rows
    shortest, count = len(images), np.uint64(0)
    for label in labels:
        shortest = ends[label] - starts[label] if ends[label] - starts[label] < shortest else shortest
    for b in range(len(labels)):
        start, end, rate = starts[labels[b]], ends[labels[b]], np.float32(rates[b])
        if end - start > LONGEST_ROW and end - start > shortest:
            continue
        # Unsigned numbers spare the loop its checks for negative indices.
        for at in range(np.uint64(start), np.uint64(end)):
            rival = np.uint32(targets[at])
            met[count] = rival  # always written and sometimes kept, which is quicker than a branch
            count += np.uint64((scores[rival] == 0) & (images[rival] >= RIVAL_IMAGES))
            seen, even = np.float32(shared[at]), rate * np.float32(images[rival] + int(PRIOR_IMAGES))
            scores[rival] += 1 + np.int16(np.float32(_POINTS) * seen / (seen + even))
    return int(count)


@part
def rival_margins(around: Around, shortlist: Facts, rivals: Indices) -> Margins:
    """Return log(P(label | rival) / P(label | c)), with a row for each label and a column for each rival."""
    labels, label_images, _, rates, _ = shortlist
    both, margins = count_table(around.rows, labels, rivals), np.zeros((len(labels), len(rivals)), np.int16)
    sizes = np.empty(len(rivals))
    for r in range(len(rivals)):
        sizes[r] = math.log(around.label_images[rivals[r]] + PRIOR_IMAGES)
    for b in range(around.cues - 1, len(labels)):  # the other cues are given, so they tell nothing
        prior = PRIOR_IMAGES * label_images[b] / around.total_images
        unmet = math.log(prior / rates[b])
        for r in range(len(rivals)):
            margin = (math.log((both[b, r] + prior) / rates[b]) if both[b, r] else unmet) - sizes[r]
            margins[b, r] = _NO_GUESS if rivals[r] == labels[b] else int(margin * (SURE_LEAD / DOUBT))
    return margins
