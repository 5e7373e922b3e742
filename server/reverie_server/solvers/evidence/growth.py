"""A scene's merit, and the search for the scene that has most. Products are kept as sums of logarithms."""

import math
from typing import NamedTuple

import numpy as np

from reverie_server.pairs.rows import Counts, Floats
from reverie_server.pairs.ties import ROUNDING
from reverie_server.pairs.trios import trio
from reverie_server.runtime.jit import part
from reverie_server.solvers.evidence.facts import Facts
from reverie_server.solvers.evidence.listener import SURE_LEAD, Margins

NEVER = -1000.0  # stands for log 0, so that fewer impossible pairs still beat more

# The images expected to hold a scene, among those remembered and among those yet to come, are two sums.
REMEMBERED, NEW = range(2)
# The columns of a scene's history, which has a row for each label as it joined.
# CHANCE and EXPECTED are logarithms.
LABEL, MERIT, CHANCE, EXPECTED, CERTAIN, RIVALS = range(6)


class Weights(NamedTuple):
    """How much each part of the merit counts, beside appeal's 1."""

    distinctiveness: float  # within appeal
    chance: float  # that a remembered image holds the scene
    recurrence: float  # the chance that a new image will
    rivals: float  # labels that the listener would guess before the cue
    new_images: float  # the logarithm of the number in which the scene may recur
    trust: float  # in a pair's lift among those


@part
def pair_terms(shortlist: Facts, counts: Counts, c: int, total: int, trust: float) -> tuple[Floats, Counts]:
    """Return each pair's two log lifts, and the most of c's images that can hold a but not b."""
    _, images, with_cue, rate, _ = shortlist
    lifts, missing = np.zeros((len(images), len(images), 2)), counts  # each count is used once
    for i in range(len(images)):
        for j in range(i):
            a, b = (i, j) if images[i] < images[j] else (j, i)  # a is the rarer
            ca, cb, ab = with_cue[a], with_cue[b], counts[a, b]
            least, expected = trio(c, images[a], images[b], ca, cb, ab, total)
            if expected > 0:
                lift = math.log(expected * c / ca / cb)
                # P(b | c, a), smoothed with one image of a from anywhere, over the smoothed P(b | c).
                new_lift = math.log((expected + ab / (images[a] + 1)) / (ca + 1) / rate[b])
            else:  # with several cues, one may never meet c: then c's images say nothing of the pair
                lift = new_lift = 0.0 if ab > 0 and (ca == 0 or cb == 0) else NEVER
            lifts[a, b, REMEMBERED] = lifts[b, a, REMEMBERED] = lift
            lifts[a, b, NEW] = lifts[b, a, NEW] = trust * new_lift
            missing[a, b], missing[b, a] = ca - least, cb - least
    return lifts, missing


@part
def grow(
    shortlist: Facts,
    lifts: Floats,
    missing: Counts,
    margins: Margins,
    weights: Weights,
    c: int,
    other_cues: int,
    size: int,
    witnessed: int,
) -> Floats:
    """Start from each shortlisted label in turn, and keep adding whichever label leaves the highest merit.

    The shortlist opens with the cues other than c, and `witnessed` images are known to hold all of it.
    Return the best scene's history. The search is greedy, so a better scene may exist.
    """
    _, _, with_cue, rate, appeal = shortlist
    count, last, best_merit = len(appeal), size - 2, -math.inf
    alone = np.empty((count, 2))  # what each label adds to the two sums by itself
    beside = np.empty((count, 2))  # and the lifts of its pairs with the scene so far
    loss = np.empty(count, np.int32)  # the certain images that a label would cost; negative once it is in
    leads = np.empty(margins.shape[1], np.int32)  # each rival's lead over c
    history, best = np.empty((size - 1, 6)), np.empty((size - 1, 6))
    for b in range(count):
        alone[b, REMEMBERED] = math.log(with_cue[b] / c) if with_cue[b] else NEVER
        alone[b, NEW] = math.log(rate[b])

    for start in range(other_cues, count):
        appeals, remembered, new, remembered_lifts, new_lifts = 0.0, math.log(c), weights.new_images, 0.0, 0.0
        certain = c
        for b in range(count):
            loss[b], beside[b, REMEMBERED], beside[b, NEW] = c - with_cue[b], 0, 0
        for rival in range(len(leads)):
            leads[rival] = 0

        for joined in range(size - 1):
            # Choose the next label, a. The other cues and the start are not open to choice.
            a = joined if joined < other_cues else start
            share = 2 / (joined + 1)  # of the spanning trees use any one pair
            merit = -math.inf
            for b in range(count) if joined > other_cues else range(a, a + 1):
                # Each further part lowers the merit, so a label is dropped as soon as it is under the bar.
                # So is a scene that is already worse than the best, since more labels seldom raise it.
                bar, its_merit = merit if merit > best_merit else best_merit, appeals + appeal[b]
                its_new = new + alone[b, NEW] + share * (new_lifts + beside[b, NEW])
                if loss[b] < 0 or its_merit + weights.recurrence * (its_new if its_new < 0 else 0.0) <= bar:
                    continue
                expected = (
                    remembered + alone[b, REMEMBERED] + share * (remembered_lifts + beside[b, REMEMBERED])
                )
                chance = 0.0 if witnessed or certain > loss[b] else _log_chance(expected)
                its_merit += weights.recurrence * _log_chance(its_new) + weights.chance * chance
                if its_merit <= bar:
                    continue
                # A rival that is close counts in part.
                total = np.int32(0)
                for rival in range(len(leads)):
                    lead = np.int32(leads[rival] + margins[b, rival])
                    bounded = SURE_LEAD if lead > SURE_LEAD else -SURE_LEAD if lead < -SURE_LEAD else lead
                    total = np.int32(total + bounded)
                rivals = (total / SURE_LEAD + len(leads)) / 2
                its_merit -= weights.rivals * math.log(1 + rivals / 2)
                if its_merit > merit:
                    a, merit = b, its_merit
                    history[joined, CHANCE], history[joined, EXPECTED] = chance, expected
                    history[joined, RIVALS] = rivals
            if merit <= (best_merit + ROUNDING if joined == last else -math.inf):
                break

            # Add it to the scene.
            certain, loss[a] = certain - loss[a] if certain - loss[a] > witnessed else witnessed, -1
            history[joined, LABEL], history[joined, MERIT], history[joined, CERTAIN] = a, merit, certain
            if joined == last:
                best_merit, best, history = merit, history, best
                break
            appeals, remembered, new = (
                appeals + appeal[a],
                remembered + alone[a, REMEMBERED],
                new + alone[a, NEW],
            )
            remembered_lifts, new_lifts = remembered_lifts + beside[a, REMEMBERED], new_lifts + beside[a, NEW]
            for b in range(count):
                loss[b] = missing[a, b] if missing[a, b] < loss[b] else loss[b]
                beside[b, REMEMBERED] += lifts[a, b, REMEMBERED]
                beside[b, NEW] += lifts[a, b, NEW]
            for rival in range(len(leads)):
                leads[rival] += margins[a, rival]
    return best


@part
def _log_chance(log_expected: float) -> float:
    """Return log(1 - exp(-expected)), the log of the chance that a Poisson count is not zero."""
    return log_expected if log_expected < -30 else math.log(-math.expm1(-math.exp(log_expected)))
