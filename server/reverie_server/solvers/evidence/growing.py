"""A scene's merit, and the search for the highest. Products are kept as sums of logarithms."""

import math

import numpy as np

from reverie_server.pairs.rows import Floats, Indices
from reverie_server.runtime.jit import kernel
from reverie_server.solvers.evidence.facts import Facts
from reverie_server.solvers.evidence.trios import NEVER, pair_up

LIFT_TRUST = 0.7  # lifts are estimates, and the search picks the flattering ones
NEARLY_SURE = 0.99  # a chance at which further starts are not worth their time

MERIT, CHANCE, EXPECTED, CERTAIN = range(4)  # the columns of a scene's history


@kernel
def grow(
    facts: Facts, shortlist: Indices, wanted: int, witnessed: int, caution: float
) -> tuple[Indices, Floats]:
    """Start from each shortlisted label in turn, and keep adding whichever label leaves the highest merit.

    `witnessed` images are already known to hold the whole shortlist. Return the best scene's `wanted`
    places, and its history: a row for each label added. The search is greedy, so a better scene may exist.
    """
    other_cues = facts.cues - 1  # they join first, and cannot be refused
    count, cue_images = other_cues + len(shortlist), int(facts.images[facts.rarest])
    places, log_share = np.empty(count, np.int32), np.empty(count, np.float64)
    for b in range(count):
        places[b] = b + (b >= facts.rarest) if b < other_cues else shortlist[b - other_cues]
        both = facts.with_cue[places[b]]
        log_share[b] = math.log(both / cue_images) if both else NEVER

    paired = np.zeros(count, np.bool_)  # a label's pairs are worked out when it first joins a scene
    least, log_lift = np.empty((count, count), np.int32), np.empty((count, count), np.float64)
    outside = np.empty(count, np.bool_)
    lifts_with = np.empty(count, np.float64)  # the sum of a label's log lifts with the scene so far
    loss = np.empty(count, np.int32)  # the certain images that it would cost
    scene, history = np.empty(wanted, np.int32), np.empty((wanted, 4), np.float64)
    best_scene, best_history = np.empty(wanted, np.int32), np.empty((wanted, 4), np.float64)
    best_merit = -math.inf

    for start in range(other_cues, count):
        for b in range(count):
            outside[b], lifts_with[b], loss[b] = True, 0.0, cue_images - facts.with_cue[places[b]]
        appeal, lifts, if_independent, certain = 0.0, 0.0, math.log(cue_images), cue_images

        for joined in range(other_cues + wanted):
            # Choose the next label, a. The other cues and the start have no rivals.
            a = joined if joined < other_cues else start
            rivals = range(count) if joined > other_cues else range(a, a + 1)
            tree_share = 2 / (joined + 1)  # the share of spanning trees that use any one pair
            merit, log_chance, log_expected = -math.inf, 0.0, 0.0
            for b in rivals:
                togetherness = tree_share * (lifts + lifts_with[b])
                typicality = appeal + facts.appeal[places[b]] + LIFT_TRUST * togetherness
                if outside[b] and typicality > merit:
                    its_expected = if_independent + log_share[b] + togetherness
                    its_chance = 0.0 if witnessed or certain > loss[b] else _log_chance(its_expected)
                    if typicality + caution * its_chance > merit:
                        a, merit = b, typicality + caution * its_chance
                        log_chance, log_expected = its_chance, its_expected
            if merit <= best_merit:  # more labels seldom raise it
                break

            # Add it to the scene.
            outside[a] = False
            appeal += facts.appeal[places[a]]
            lifts += lifts_with[a]
            if_independent += log_share[a]
            certain = max(certain - loss[a], witnessed)
            added = joined - other_cues
            if added >= 0:
                scene[added] = places[a]
                history[added, MERIT], history[added, CHANCE] = merit, math.exp(log_chance)
                history[added, EXPECTED] = max(math.exp(log_expected), certain)
                history[added, CERTAIN] = certain
            if added == wanted - 1:
                best_merit = merit
                best_scene, scene, best_history, history = scene, best_scene, history, best_history
                break

            # Note how each label that is still outside goes with it.
            if not paired[a]:
                pair_up(facts, places, a, paired, least, log_lift)
            for b in range(count):
                if outside[b]:
                    lifts_with[b] += log_lift[a, b]
                    loss[b] = min(loss[b], facts.with_cue[places[a]] - least[a, b])

        if best_history[-1, CHANCE] >= NEARLY_SURE:
            break
    return best_scene, best_history


@kernel
def _log_chance(log_expected: float) -> float:
    """Return log(1 - exp(-expected)), the log of the chance that a Poisson count is not zero."""
    return log_expected if log_expected < -30 else math.log(-math.expm1(-math.exp(log_expected)))
