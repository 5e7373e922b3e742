"""The choice between the grown scene and the witnessed one."""

import numpy as np

from reverie_server.pairs.rows import Counts, Floats, Indices, Rows, taken
from reverie_server.pairs.ties import highest
from reverie_server.runtime.jit import kernel
from reverie_server.solvers.evidence.facts import weigh
from reverie_server.solvers.evidence.growth import EXPECTED, MERIT, grow
from reverie_server.solvers.evidence.listener import find_rivals, rival_margins
from reverie_server.solvers.evidence.merit import Weights, find_terms
from reverie_server.solvers.evidence.witnesses import best_witnessed

AMPLE_IMAGES = 5

Choice = tuple[Indices, Floats]  # the imagined places, and their history


@kernel
def choose(
    rows: Rows,
    graph_images: Counts,
    total: int,
    members: Indices,
    with_cues: Counts,
    weights: Weights,
    size: int,
    length: int,
    priorities: Floats,
) -> Choice:
    """Return the better scene, with its history. `length` is the shortlist's. `priorities` are by place."""
    facts = weigh(rows, graph_images, total, members, with_cues, weights.peculiarity, priorities)
    cues = len(with_cues)
    shortlist = highest(facts.appeal, priorities[cues:], cues, length)
    rivals = find_rivals(facts, shortlist) if weights.rivals else shortlist[:0]

    def grown_from(labels: Indices, witnessed: int) -> Choice:
        places = np.empty(cues - 1 + len(labels), np.int32)  # the cues other than c, then the labels
        for at in range(len(places)):
            places[at] = at + (at >= facts.rarest) if at < cues - 1 else labels[at - cues + 1]
        terms, margins = find_terms(facts, places, weights), rival_margins(facts, places, rivals)
        scene, history = grow(terms, margins, weights, cues, size, int(np.int64(witnessed)))
        return taken(places, scene[cues - 1 :]), history[cues - 1 :]

    scene, history = grown_from(shortlist, 0)
    # A witness could add nothing for a cue on one image, whose scenes are all certain. And it chooses
    # without a listener, so it seldom beats a scene that suits one and has ample images.
    ample = weights.recurrence > 0 and history[-1, EXPECTED] >= AMPLE_IMAGES
    if facts.images[facts.rarest] > 1 and not ample:
        offer, certain = best_witnessed(facts, size - cues, length, priorities[cues:])
        if certain:
            offer, its_history = grown_from(offer, certain)
            if its_history[-1, MERIT] > history[-1, MERIT]:
                return offer, its_history
    return scene, history
