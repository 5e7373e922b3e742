"""Coherencer: paper 1's "Implementation", and paper 2's Figure 1. docs/methods/models.md names the papers.

Numbered lines and equations are paper 2's. The papers' query is a cue here, and there may be several.
"""

from collections.abc import Iterator
from dataclasses import dataclass

import numpy as np

from reverie_server.pairs.measures import coherence, exceeds, weakest
from reverie_server.pairs.neighbourhood import Neighbourhood
from reverie_server.pairs.rows import Counts, Floats, Indices, Rows, shared_images
from reverie_server.pairs.ties import highest
from reverie_server.runtime.jit import kernel
from reverie_server.solvers.base import Step, parameter, work_per_step

# Paper 1's "memory buffer": the scene, its P(column | row), each position's priority, and the number of cues.
Buffer = tuple[Indices, Floats, Floats, int]
Pairs = tuple[Rows, Counts, Indices]  # a neighbourhood's rows, the graph's n(a), and its members


@dataclass(frozen=True)
class Coherencer:
    """Local hill search: from top-n, swap the weakest label for a random one until the scene coheres."""

    threshold: float = parameter(0.23, "λ: the coherence that a scene must exceed", minimum=0, maximum=1)

    def meets_threshold(self, probabilities: Floats) -> bool:
        return exceeds(coherence(probabilities), float(self.threshold))

    def search(
        self, neighbourhood: Neighbourhood, size: int, rng: np.random.Generator, stride: int
    ) -> Iterator[Step]:
        # Line 1: the buffer starts with the labels that are most probable given the query.
        cues = neighbourhood.cues
        priorities = rng.random(len(neighbourhood) - cues)
        top_n = highest(neighbourhood.given_cues(), priorities, cues, size - cues)
        scene = np.concatenate((np.arange(cues, dtype=np.int32), top_n))
        probabilities = neighbourhood.probabilities(scene)
        # The rest of the pool is shuffled once, so taking its next label is drawing one at random.
        pool = np.delete(np.arange(len(neighbourhood), dtype=np.int32), scene)
        _shuffle(pool, rng.random(len(pool)))
        best, best_coherence, swaps = scene.copy(), -1.0, 0
        pairs = neighbourhood.rows, neighbourhood.counts.label_images, neighbourhood.members
        buffer = scene, probabilities, np.concatenate((np.zeros(cues), priorities)), cues

        # The search is `_climb`. The rest only pauses it, for a trace or so that the call can be cancelled.
        batch = work_per_step(stride, nanoseconds_each=120 * size)
        first = 0 if stride == 1 else batch  # a trace begins with the top-n scene
        for until in range(first, len(pool) + batch, batch):
            made, discarded, best_coherence = _climb(
                buffer, pairs, pool[swaps:until], float(self.threshold), best, best_coherence
            )
            swaps += made
            met = self.meets_threshold(probabilities)
            numbers = {"coherence": coherence(probabilities), "best_coherence": best_coherence}
            swapped = {"discarded": discarded, "drawn": pool.item(swaps - 1)} if made else {}
            if met or swaps == until:
                yield Step(swaps, scene[cues:].copy(), met, numbers=numbers, places=swapped)
            if met:  # line 13
                return
        # Line 21: the pool is empty. Paper 1 fails here, and paper 2 returns the best scene seen.
        yield Step(swaps, best[cues:], False, numbers={"coherence": best_coherence})


@kernel
def _climb(
    buffer: Buffer, pairs: Pairs, pool: Indices, threshold: float, best: Indices, best_coherence: float
) -> tuple[int, int, float]:
    """Lines 2 to 20: swap until the scene passes the threshold, or these labels of the pool are used up.

    Keep the best scene in `best`. Return the swaps made, the label last discarded and the best coherence.
    """
    (scene, probabilities, priorities, cues), (rows, images, members) = buffer, pairs
    swaps, discarded, in_scene = 0, -1, priorities[scene]
    while True:
        # Paper 1: the mean of P(l_m | l_n) over the scene's matrix, without its diagonal.
        mean = coherence(probabilities)
        # Equation 8: remember the most coherent scene.
        if exceeds(mean, best_coherence):
            best_coherence = mean
            for slot, position in enumerate(scene):
                best[slot] = position
        # Equation 6 and line 5: a scene above λ is accepted. Line 17: otherwise the pool must have a label.
        if exceeds(mean, threshold) or swaps == len(pool):
            return swaps, discarded, best_coherence
        # Equations 5 and 7, lines 8 to 11: discard the label with the lowest row sum plus column sum.
        # Only one goes, even in a tie. Unlike the authors' program, this never discards the query.
        slot = weakest(probabilities, in_scene, cues)
        discarded = scene[slot]
        # Line 18: a random label from the pool replaces it. The discarded one never returns to the pool.
        scene[slot], in_scene[slot] = pool[swaps], priorities[pool[swaps]]
        for other in range(len(scene)):
            a, b = members[scene[slot]], members[scene[other]]
            both = shared_images(rows, a, b)
            probabilities[slot, other], probabilities[other, slot] = both / images[a], both / images[b]
        swaps += 1


@kernel
def _shuffle(labels: Indices, chance: Floats) -> None:
    """Fisher and Yates's shuffle. numpy's own would give each seed another scene than it has always had."""
    for at in range(len(labels)):
        other = int(chance[at] * (at + 1))
        labels[at], labels[other] = labels[other], labels[at]
