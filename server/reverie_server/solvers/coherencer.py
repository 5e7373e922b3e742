"""Coherencer, from Vertolli and Davies (2014), "Coherence in the visual imagination"."""

from collections.abc import Iterator
from dataclasses import dataclass

import numpy as np

from reverie_server.jit import kernel
from reverie_server.neighbourhood import Neighbourhood
from reverie_server.rows import Counts, Floats, Indices, Rows, shared_images
from reverie_server.solvers.base import Step, iterations_per_step, parameter
from reverie_server.solvers.coherence import coherence, exceeds
from reverie_server.solvers.ranking import ROUNDING, highest, outranks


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
        spare = len(members) - size
        priorities, draws = rng.random(len(members) - cues), rng.random(spare)
        best = highest(neighbourhood.given_cues(), priorities, cues, size - cues)
        places = np.empty(len(members), np.int32)
        batch = iterations_per_step(stride, 50 * size)
        swaps, best_coherence = 0, -1.0
        until = 0 if stride == 1 else batch  # a trace begins with the top-n scene
        while True:
            swaps, drawn, current, best_coherence = _swap(
                neighbourhood.rows, neighbourhood.graph_label_images, members, priorities, draws,
                places, best, best_coherence, swaps, min(until, spare), float(self.threshold),
            )  # fmt: skip
            met = exceeds(current, self.threshold)
            if met or swaps < spare or swaps == until:
                numbers = {"coherence": current, "best_coherence": best_coherence}
                if swaps:
                    numbers.update(discarded_place=places.item(size + swaps - 1), drawn_place=drawn)
                yield Step(swaps, places[cues:size].copy(), threshold_met=met, numbers=numbers)
            if met:
                return
            if swaps == spare:
                numbers = {"coherence": best_coherence, "best_coherence": best_coherence}
                yield Step(swaps, best, threshold_met=False, numbers=numbers)
                return
            until += batch


@kernel
def _swap(
    rows: Rows,
    label_images: Counts,
    members: Indices,
    priorities: Floats,
    draws: Floats,
    places: Indices,
    best: Indices,
    best_coherence: float,
    swaps: int,
    until: int,
    threshold: float,
) -> tuple[int, int, float, float]:
    """Go on until the threshold is exceeded or `until` swaps are made, updating `places` and `best`.

    `places` holds the scene, then the discarded labels, then those still to be drawn.
    Return the swaps made, the place last drawn, the scene's coherence and the best coherence.
    """
    cues = len(members) - len(priorities)
    size = cues + len(best)
    if swaps == 0:
        _lay_out(places, cues, best)
    probabilities = np.zeros((size, size))
    slot, drawn = 0, -1
    while True:
        a = members[places[slot]]
        for other in range(slot if drawn < 0 else size):
            b = members[places[other]]
            both = shared_images(rows, a, b) if other != slot else 0
            probabilities[slot, other] = both / label_images[a]
            probabilities[other, slot] = both / label_images[b]
        if drawn < 0 and slot < size - 1:
            slot += 1
            continue

        current = coherence(probabilities)
        if current > best_coherence + ROUNDING:
            best_coherence = current
            for at in range(cues, size):
                best[at - cues] = places[at]
        if current > threshold + ROUNDING or swaps == until:
            return swaps, drawn, current, best_coherence

        slot = _weakest(probabilities, places, priorities, cues)
        undrawn = size + swaps
        pick = undrawn + int(draws[swaps] * (len(places) - undrawn))
        drawn = places[pick]
        places[pick] = places[undrawn]
        places[undrawn], places[slot] = places[slot], drawn
        swaps += 1


@kernel
def _lay_out(places: Indices, cues: int, imagined: Indices) -> None:
    """Fill `places` with the cues, the imagined labels, and then the rest of the pool."""
    taken = np.zeros(len(places), np.bool_)
    for at in range(cues + len(imagined)):
        places[at] = at if at < cues else imagined[at - cues]
        taken[places[at]] = True
    at = cues + len(imagined)
    for place in range(len(places)):
        if not taken[place]:
            places[at] = place
            at += 1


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
