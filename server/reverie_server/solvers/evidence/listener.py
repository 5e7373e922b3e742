"""An imagined listener, who hears a scene and tries to guess its cue.

The speaker of Frank and Goodman's (2012) Rational Speech Acts model chooses its words in the same way.
A *rival* is another label that the listener might guess. Only the shortlist's rows are read, because a
rival need not be in the pool, and its own row may not be held.
"""

import math

import numpy as np
from numpy.typing import NDArray

from reverie_server.pairs.rows import Counts, Indices, count_table, taken
from reverie_server.runtime.jit import part
from reverie_server.solvers.evidence.facts import PRIOR_IMAGES, Facts

RIVALS_PER_LABEL = 12  # of the shortlist
MOST_RIVALS = 384
LEAST_IMAGES = 4  # a listener would not think of a rarer label
LONGEST_ROW = 1500  # to read in search of rivals: a label that meets more says little about which they are
UNIT = 32  # margins are whole numbers of 1/32, so that their sums are the same in any order
DOUBT = 40  # a rival that leads by this many units counts as one, and one that trails by as many as none
_POINTS = 251  # the most that one label gives a rival
_NO_GUESS = -85 * UNIT  # the margin of a scene's own label, which can never lead

Margins = NDArray[np.int16]


@part
def find_rivals(facts: Facts, places: Indices) -> Indices:
    """Return the indices of the labels that best explain a shortlist."""
    met, scores = _meet_rivals(facts, places)
    most = min(RIVALS_PER_LABEL * len(places), MOST_RIVALS)
    # Find the lowest cut that leaves few enough. Those that tie at it all go, since nothing but their
    # indices could choose among them.
    cut, too_high = 0, _POINTS * len(places)
    while cut < too_high:
        middle, above = (cut + too_high) // 2, 0
        for score in scores:
            above += score > middle
        cut, too_high = (cut, middle) if above <= most else (middle + 1, too_high)
    kept = 0
    for at in range(len(met)):
        met[kept] = met[at]
        kept += scores[at] > cut
    return met[:kept]


@part
def _meet_rivals(facts: Facts, places: Indices) -> tuple[Indices, Counts]:
    """Return the rivals in the shortlist's rows, and their scores.

    Each label gives a rival some points: half of the most if it goes with the rival as often as with c.
    """
    (starts, ends, targets, shared), images, members = facts.rows, facts.graph_images, facts.members
    scores = np.zeros(len(images), np.int16)  # by index; small, so that they are quick to clear
    for cue in range(len(facts.with_cues)):
        scores[members[cue]] = 1  # as if it had been met already, so that it is left out
    shortest = len(images)
    for place in places:
        shortest = min(shortest, ends[members[place]] - starts[members[place]])
    met, count = np.empty(len(images) + 1, np.int32), np.uint64(0)
    for place in places:
        start, end, rate = (
            starts[members[place]],
            ends[members[place]],
            np.float32(math.exp(facts.rate[place])),
        )
        if end - start > LONGEST_ROW and end - start > shortest:
            continue
        # Unsigned numbers spare the loop its checks for negative indices.
        for at in range(np.uint64(start), np.uint64(end)):
            rival = np.uint32(targets[at])
            met[count] = rival  # always written and sometimes kept, which is quicker than a branch
            count += np.uint64((scores[rival] == 0) & (images[rival] >= LEAST_IMAGES))
            seen, even = np.float32(shared[at]), rate * np.float32(images[rival] + int(PRIOR_IMAGES))
            scores[rival] += 1 + np.int16(np.float32(_POINTS - 1) * seen / (seen + even))
    their_scores = np.empty(count, np.int32)
    for at in range(count):
        their_scores[at] = scores[met[at]]
    return met[:count], their_scores


@part
def rival_margins(facts: Facts, places: Indices, rivals: Indices) -> Margins:
    """Return log(P(label | rival) / P(label | c)), with a row for each label and a column for each rival."""
    labels = taken(facts.members, places)
    both = count_table(facts.rows, labels, rivals)
    margins, images = np.zeros(both.shape, np.int16), taken(facts.graph_images, rivals)
    for b in range(len(facts.with_cues) - 1, len(labels)):  # the other cues are given, so they tell nothing
        label, rate = labels[b], np.float32(math.exp(facts.rate[places[b]]))
        prior = np.float32(PRIOR_IMAGES * facts.images[places[b]] / facts.total)
        for r in range(len(rivals)):
            ratio = (np.float32(both[b, r]) + prior) / (np.float32(images[r] + int(PRIOR_IMAGES)) * rate)
            margin = np.int32(np.float32(UNIT) * _rough_log(ratio))
            margins[b, r] = _NO_GUESS if rivals[r] == label else margin
    return margins


@part
def _rough_log(number: np.float32) -> np.float32:
    """Return a logarithm to within 0.004, from a float's bits. A loop of exact ones is far slower."""
    bits = np.float32(number).view(np.int32)
    exponent, fraction = np.float32((bits >> 23) - 127), np.float32(bits & (2**23 - 1)) / np.float32(2**23)
    bend = np.float32(0.3466) * fraction * (np.float32(1) - fraction)
    return (exponent + fraction + bend) * np.float32(math.log(2))


@part
def count_rivals(leads: Counts, margins: Margins, b: int) -> float:
    """Count the rivals that would lead if label b joined the scene. One that is close counts in part."""
    total = np.int32(0)
    for rival in range(len(leads)):
        lead = np.int32(leads[rival] + margins[b, rival])
        total = np.int32(total + (DOUBT if lead > DOUBT else -DOUBT if lead < -DOUBT else lead))
    return (total / DOUBT + len(leads)) / 2
