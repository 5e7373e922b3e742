"""One search. It is compiled as a whole, since most pools are so small that each call would cost as much."""

import math

from reverie_server.pairs.rows import Floats, Indices, count_table
from reverie_server.pairs.ties import highest
from reverie_server.runtime.jit import kernel, part
from reverie_server.solvers.evidence.constants import AMPLE_IMAGES
from reverie_server.solvers.evidence.facts import Around, appeals, facts_at
from reverie_server.solvers.evidence.growth import EXPECTED, LABEL, MERIT, Weights, grow, pair_terms
from reverie_server.solvers.evidence.listener import find_rivals, rival_margins
from reverie_server.solvers.evidence.witnesses import best_witnessed


@kernel
def choose(around: Around, weights: Weights, size: int, length: int, priorities: Floats) -> Floats:
    """Return the history of the scene grown from the shortlist, or of a better one that a witness offers."""
    cues, c = around.cues, around.label_images[around.members[around.rarest]]
    appeal = appeals(around, weights.distinctiveness, priorities)
    shortlist = highest(appeal, priorities[cues:], cues, length)
    rivals = find_rivals(around, facts_at(around, appeal, shortlist)) if weights.rivals else shortlist[:0]
    grown = _grown(around, appeal, shortlist, rivals, weights, size, 0)
    # A witness could add nothing for a cue on one image, whose scenes are all certain.
    if c == 1 or (weights.recurrence and grown[-1, EXPECTED] >= math.log(AMPLE_IMAGES)):
        return grown
    offer, certain = best_witnessed(around, appeal, size - cues, length, priorities[cues:])
    witnessed = _grown(around, appeal, offer, rivals, weights, size, certain) if certain else grown
    return witnessed if witnessed[-1, MERIT] > grown[-1, MERIT] else grown


@part
def _grown(
    around: Around,
    appeal: Floats,
    positions: Indices,
    rivals: Indices,
    weights: Weights,
    size: int,
    sure: int,
) -> Floats:
    """Return the history of the best scene of these positions, all of which `sure` images hold."""
    listed, other_cues = facts_at(around, appeal, positions), around.cues - 1
    c = around.label_images[around.members[around.rarest]]
    counts = count_table(around.rows, listed.labels, listed.labels)
    lifts, missing = pair_terms(listed, counts, c, around.total_images, weights.trust)
    history = grow(
        listed, lifts, missing, rival_margins(around, listed, rivals), weights, c, other_cues, size, sure
    )
    for joined in range(other_cues, len(history)):
        history[joined, LABEL] = positions[int(history[joined, LABEL]) - other_cues]
    return history[other_cues:]
