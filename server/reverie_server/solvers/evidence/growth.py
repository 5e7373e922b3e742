"""The search for the scene of highest merit."""

import math

import numpy as np

from reverie_server.pairs.rows import Floats, Indices
from reverie_server.pairs.ties import ROUNDING
from reverie_server.runtime.jit import part
from reverie_server.solvers.evidence.listener import Margins, count_rivals
from reverie_server.solvers.evidence.merit import NEW, REMEMBERED, TYPICALITY, Terms, Weights, log_chance

NEARLY_SURE = 0.99  # a chance at which further starts are not worth their time, if there is no listener

MERIT, CHANCE, EXPECTED, CERTAIN, RIVALS = range(5)  # the columns of a scene's history


@part
def grow(
    terms: Terms, margins: Margins, weights: Weights, cues: int, size: int, witnessed: int
) -> tuple[Indices, Floats]:
    """Start from each shortlisted label in turn, and keep adding whichever label leaves the highest merit.

    The shortlist opens with the cues other than c, and `witnessed` images are known to hold all of it.
    Return the best scene's positions in the shortlist, and its history: a row for each label as it joined.
    The search is greedy, so a better scene may exist.
    """
    cue_images, alone, label_terms, pair_terms, missing, missing_beside = terms
    count, other_cues, last = len(missing), cues - 1, size - 2
    label_sums, pair_sums = np.empty(3), np.empty(3)
    pairs_with = np.empty((count, 3))  # the terms of each label's pairs with the scene so far
    loss = np.empty(count, np.int32)  # the certain images that a label would cost; negative once it is in
    leads = np.empty(margins.shape[1], np.int32)  # each rival's lead over c
    scene, history = np.empty(size - 1, np.int32), np.empty((size - 1, 5))
    best_scene, best_history = np.empty(size - 1, np.int32), np.empty((size - 1, 5))
    best_merit = -math.inf

    def sum_with(b: int, kind: int, joined: int) -> float:
        tree_share = 2 / (joined + 1)  # the share of spanning trees that use any one pair
        labels = alone[kind] + label_sums[kind] + label_terms[b, kind]
        return float(labels + tree_share * (pair_sums[kind] + pairs_with[b, kind]))

    for start in range(other_cues, count):
        label_sums[:], pair_sums[:], pairs_with[:], leads[:], certain = 0, 0, 0, 0, cue_images
        for b in range(count):
            loss[b] = missing[b]

        for joined in range(size - 1):
            # Choose the next label, a. `chance` and `expected` are logarithms here.
            # The other cues and the start are not open to choice.
            a = joined if joined < other_cues else start
            merit, chance, expected, rivals = -math.inf, 0.0, 0.0, 0.0
            for b in range(count) if joined > other_cues else range(a, a + 1):
                # Each further part lowers the merit, so a label is dropped as soon as it is under the bar.
                # So is a scene that is already worse than the best, since more labels seldom raise it.
                bar = merit if merit > best_merit else best_merit
                its_merit, new = sum_with(b, TYPICALITY, joined), sum_with(b, NEW, joined)
                if loss[b] < 0 or its_merit + weights.recurrence * (new if new < 0 else 0.0) <= bar:
                    continue
                its_merit += weights.recurrence * log_chance(new)
                if its_merit <= bar:
                    continue
                remembered = sum_with(b, REMEMBERED, joined)
                its_chance = 0.0 if witnessed or certain > loss[b] else log_chance(remembered)
                its_merit += weights.chance * its_chance
                if its_merit <= bar:
                    continue
                its_rivals = count_rivals(leads, margins, b)
                its_merit -= weights.rivals * math.log(1 + its_rivals / 2)
                if its_merit > merit:
                    a, merit, chance, expected, rivals = b, its_merit, its_chance, remembered, its_rivals
            if merit <= (best_merit + ROUNDING if joined == last else -math.inf):
                break

            # Add it to the scene.
            certain = certain - loss[a] if certain - loss[a] > witnessed else witnessed
            scene[joined], loss[a] = a, -1
            history[joined, MERIT], history[joined, CHANCE] = merit, math.exp(chance)
            history[joined, EXPECTED], history[joined, CERTAIN] = math.exp(expected), certain
            history[joined, RIVALS] = rivals
            if joined == last:
                best_merit = merit
                best_scene, scene, best_history, history = scene, best_scene, history, best_history
                break

            # Bring the sums up to date.
            for kind in range(3):
                label_sums[kind] += label_terms[a, kind]
                pair_sums[kind] += pairs_with[a, kind]
            for b in range(count):
                loss[b] = missing_beside[a, b] if missing_beside[a, b] < loss[b] else loss[b]
                for kind in range(3):
                    pairs_with[b, kind] += pair_terms[a, b, kind]
            for rival in range(len(leads)):
                leads[rival] += margins[a, rival]

        if not weights.rivals and best_history[last, CHANCE] >= NEARLY_SURE:
            break
    return best_scene, best_history
