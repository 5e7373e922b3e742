"""Coherencer, from Vertolli and Davies (2014), "Coherence in the visual imagination"."""

from collections.abc import Iterator
from dataclasses import dataclass

import numpy as np
from numpy.typing import NDArray

from reverie_server.pairs.measures import coherence, exceeds
from reverie_server.pairs.neighbourhood import Neighbourhood
from reverie_server.pairs.ranking import ROUNDING, highest, outranks
from reverie_server.pairs.rows import Counts, Floats, Indices, Rows, shared_images
from reverie_server.runtime.jit import kernel
from reverie_server.solvers.base import Step, parameter, work_per_step


@dataclass(frozen=True)
class Coherencer:
    """Local hill search: from top-n, swap the weakest label for a random one until the scene coheres."""

    threshold: float = parameter(0.23, "λ: the coherence that a scene must exceed", minimum=0, maximum=1)

    def meets_threshold(self, probabilities: Floats) -> bool:
        return exceeds(coherence(probabilities), self.threshold)

    def search(
        self, neighbourhood: Neighbourhood, size: int, rng: np.random.Generator, stride: int
    ) -> Iterator[Step]:
        members, cues = neighbourhood.members, neighbourhood.cues
        starts, ends, targets, shared = neighbourhood.rows
        spare = len(members) - size
        chance = rng.random(len(members) - cues + spare)
        places = np.empty(len(members) + size - cues, np.int32)
        batch = work_per_step(stride, 120 * size)
        swaps, best = 0, -1.0
        until = 0 if stride == 1 else batch  # a trace begins with the top-n scene
        while True:
            swaps, drawn, current, best, met = _search(
                starts, ends, targets, shared, neighbourhood.graph_label_images, members, cues,
                neighbourhood.given_cues(), float(self.threshold), chance, places, swaps,
                until if until < spare else spare, best,
            )  # fmt: skip
            if met or swaps == until:
                numbers = {"coherence": current, "best_coherence": best}
                if swaps:
                    numbers["discarded_place"], numbers["drawn_place"] = places.item(size + swaps - 1), drawn
                imagined = places[cues:size] if met else places[cues:size].copy()
                yield Step(swaps, imagined, met, numbers=numbers)
            if met:
                return
            if swaps == spare:
                yield Step(swaps, places[len(members) :], False, numbers={"coherence": best})
                return
            until += batch


@kernel
def _search(
    starts: NDArray[np.int64],
    ends: NDArray[np.int64],
    targets: Indices,
    shared: Counts,
    label_images: Counts,
    members: Indices,
    cues: int,
    given: Floats,
    threshold: float,
    chance: Floats,
    places: Indices,
    swaps: int,
    until: int,
    best: float,
) -> tuple[int, int, float, float, bool]:
    """Swap until the threshold is exceeded or `until` swaps are made.

    Most searches take less time than a call from Python, hence one kernel with few, plain arrays:
    `chance` holds the pool's priorities, then a number for each draw; `places` holds the scene, the labels
    discarded, those still to be drawn, and then the imagined labels of the best scene.
    Return the swaps made, the place last drawn, the coherence, the best coherence, and if the scene passes.
    """
    rows, pool = Rows(starts, ends, targets, shared), len(members) - cues
    size = len(places) - pool
    if swaps == 0:
        top_n = highest(given, chance, cues, size - cues)
        _lay_out(places, len(members), cues, top_n)
    probabilities = np.zeros((size, size))
    for slot in range(size):
        _look_up(rows, label_images, members, places, probabilities, slot, slot)

    drawn = -1
    while True:
        current = coherence(probabilities)
        if current > best + ROUNDING:
            best = current
            for slot in range(cues, size):
                places[pool + slot] = places[slot]
        met = current > threshold + ROUNDING
        if met or swaps == until:
            return swaps, drawn, current, best, met

        slot = _weakest(probabilities, places, chance, cues)
        undrawn = size + swaps
        pick = undrawn + int(chance[pool + swaps] * (len(members) - undrawn))
        drawn = places[pick]
        places[pick] = places[undrawn]
        places[undrawn], places[slot] = places[slot], drawn
        _look_up(rows, label_images, members, places, probabilities, slot, size)
        swaps += 1


@kernel
def _lay_out(places: Indices, members: int, cues: int, imagined: Indices) -> None:
    """Put the cues in `places`, then the imagined labels, then the rest of the pool."""
    taken = np.zeros(members, np.int32)
    for at in range(cues + len(imagined)):
        places[at] = at if at < cues else imagined[at - cues]
        taken[places[at]] = 1
    at = cues + len(imagined)
    for place in range(members):
        if not taken[place]:
            places[at] = place
            at += 1


@kernel
def _look_up(
    rows: Rows, label_images: Counts, members: Indices, places: Indices, matrix: Floats, slot: int, end: int
) -> None:
    """Fill in a slot's row and column of the scene's probabilities, as far as `end`."""
    a = members[places[slot]]
    for other in range(end):
        if other != slot:
            b = members[places[other]]
            both = shared_images(rows, a, b)
            matrix[slot, other], matrix[other, slot] = both / label_images[a], both / label_images[b]


@kernel
def _weakest(probabilities: Floats, places: Indices, priorities: Floats, cues: int) -> int:
    """Return the slot of the imagined label with the lowest row sum plus column sum."""
    weakest, least, least_priority = cues, np.inf, 0.0
    for slot in range(cues, len(probabilities)):
        total, priority = 0.0, priorities[places[slot] - cues]
        for other in range(len(probabilities)):
            total += probabilities[slot, other] + probabilities[other, slot]
        if outranks(least, least_priority, total, priority):
            weakest, least, least_priority = slot, total, priority
    return weakest
