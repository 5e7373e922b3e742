"""An imagined listener, who hears a scene and tries to guess its cue.

The speaker of Frank and Goodman's (2012) Rational Speech Acts model chooses its words in the same way.
A *rival* is another label that the listener might guess. Only the shortlist's rows are read, because a
rival need not be in the pool, and its own row may not be held.
"""

import math

import numpy as np
from numpy.typing import NDArray

from reverie_server.pairs.neighbourhood import Neighbourhood
from reverie_server.pairs.rows import Counts, Floats, Indices, Rows
from reverie_server.pairs.tables import UNREAD, count_table
from reverie_server.runtime.jit import kernel
from reverie_server.solvers.evidence.facts import PRIOR_IMAGES, Facts

RIVALS_PER_LABEL = 12  # of the shortlist
MOST_RIVALS = 384
LEAST_IMAGES = 4  # a listener would not think of a rarer label
LONGEST_ROW = 1500  # to read in search of rivals: a label that meets more says little about which they are
COMMONPLACE = 20_000  # a label that meets more others than this is taken to go with every rival as with c
UNIT = 32  # margins are whole numbers of 1/32, so that their sums are the same in any order
DOUBT = 40  # a rival that leads by this many units counts as one, and one that trails by as many as none

Margins = NDArray[np.int16]
Scores = NDArray[np.int16]  # by index; small, so that they are quick to clear
Singles = NDArray[np.float32]


def find_rivals(around: Neighbourhood, facts: Facts, places: Indices) -> Indices:
    """Return the indices of the labels that best explain a shortlist."""
    scores = np.zeros(len(around.graph_label_images), np.int16)
    scores[around.members[: around.cues]] = 1  # as if they had been met already, so that they are left out
    met = _score(around.rows, around.graph_label_images, around.members[places], facts.rate[places], scores)
    most = min(RIVALS_PER_LABEL * len(places), MOST_RIVALS)
    if len(met) <= most:
        return met
    # Those that tie at the cut all go, since nothing but their indices could choose among them.
    scores = scores.take(met)
    return met.compress(scores > np.partition(scores, -most - 1)[-most - 1])


@kernel
def _score(rows: Rows, label_images: Counts, labels: Indices, rates: Floats, scores: Scores) -> Indices:
    """Score the rivals in the shortlist's rows, and return those that were met.

    Each label gives a rival up to 250 points: half of them if it goes with the rival as often as with c.
    """
    starts, ends, targets, shared = rows
    shortest = len(scores)
    for label in labels:
        shortest = min(shortest, ends[label] - starts[label])
    met, count = np.empty(len(scores) + 1, np.int32), np.uint64(0)
    for b in range(len(labels)):
        start, end, rate = starts[labels[b]], ends[labels[b]], np.float32(math.exp(rates[b]))
        if end - start > LONGEST_ROW and end - start > shortest:
            continue
        # Unsigned numbers spare the loop its checks for negative indices.
        for at in range(np.uint64(start), np.uint64(end)):
            rival = np.uint32(targets[at])
            met[count] = rival  # always written and sometimes kept, which is quicker than a branch
            count += np.uint64((scores[rival] == 0) & (label_images[rival] >= LEAST_IMAGES))
            seen, even = np.float32(shared[at]), rate * np.float32(label_images[rival] + int(PRIOR_IMAGES))
            scores[rival] += 1 + np.int16(np.float32(250) * seen / (seen + even))
    return met[:count]


def rival_margins(around: Neighbourhood, facts: Facts, places: Indices, rivals: Indices) -> Margins:
    """Return log(P(label | rival) / P(label | c)), with a row for each label and a column for each rival."""
    labels = around.members[places]
    both = count_table(around.rows, labels, rivals, COMMONPLACE)
    ratios = _divide(both, around.graph_label_images, around.total_images, labels, facts.rate[places], rivals)
    np.log(ratios, out=ratios)  # numpy's is many times faster than numba's
    ratios *= UNIT
    return ratios.astype(np.int16)


@kernel
def _divide(
    both: Counts, label_images: Counts, total: int, labels: Indices, rates: Floats, rivals: Indices
) -> Singles:
    """Return P(label | rival) / P(label | c), from each label's count with each rival."""
    ratios, images = np.empty(both.shape, np.float32), np.empty(len(rivals))
    for r in range(len(rivals)):
        images[r] = label_images[rivals[r]] + PRIOR_IMAGES
    for b in range(len(labels)):
        label, prior, rate = labels[b], PRIOR_IMAGES * label_images[labels[b]] / total, math.exp(rates[b])
        for r in range(len(rivals)):
            ratio = 1.0 if both[b, r] == UNREAD else (both[b, r] + prior) / (images[r] * rate)
            ratios[b, r] = 1e-37 if rivals[r] == label else ratio  # the scene's own labels are no guesses
    return ratios


@kernel
def count_rivals(leads: Counts, margins: Margins, b: int) -> float:
    """Count the rivals that would lead if label b joined the scene. One that is close counts in part."""
    total = np.int32(0)
    for rival in range(len(leads)):
        lead = np.int32(leads[rival] + margins[b, rival])
        total = np.int32(total + (DOUBT if lead > DOUBT else -DOUBT if lead < -DOUBT else lead))
    return (total / DOUBT + len(leads)) / 2
