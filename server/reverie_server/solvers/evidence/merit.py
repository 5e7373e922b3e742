"""A scene's merit. Products are kept as sums of logarithms."""

import math
from typing import NamedTuple, Self

import numpy as np

from reverie_server.pairs.rows import Counts, Floats, Indices, count_table, taken
from reverie_server.pairs.trios import trio
from reverie_server.runtime.jit import part
from reverie_server.solvers.evidence.facts import PRIOR_IMAGES, Facts

NEVER = -1000.0  # stands for log 0, so that fewer impossible pairs still beat more
LIFT_TRUST = 0.7  # lifts are estimates, and the search picks the flattering ones
NEW_LIFT_TRUST = 0.8
MOST_IMAGES = 300  # any oddity would recur among all of a common cue's images, so no more than these count

# A scene has three sums, each with a term for every label and a term for every pair: its typicality, and the
# number of images expected to hold it, among those remembered and among those yet to come.
TYPICALITY, REMEMBERED, NEW = range(3)


class Weights(NamedTuple):
    """How much each part of the merit counts, beside typicality's 1."""

    peculiarity: float  # of a label to the cue, within its appeal
    chance: float  # that a remembered image holds the scene
    recurrence: float  # the chance that a new image will
    rivals: float  # labels that the listener would guess before the cue
    discord: float  # pairs that shun each other, which rule out rivals but make a jumble
    new_images: float  # in which the scene may recur, for each image that the cue has

    @classmethod
    def of(cls, distinctiveness: float, caution: float, size: int) -> Self:
        listening = 48 * distinctiveness
        trust = min(1, 4 / (size - 1))  # pair counts say less about a large scene
        return cls(
            peculiarity=distinctiveness,
            chance=caution * (1 + 0.36 * listening * trust),
            recurrence=listening,
            rivals=0.42 * distinctiveness * listening,
            discord=0.15 * listening * trust,
            new_images=1.08 * distinctiveness,
        )


class Terms(NamedTuple):
    """What each label of a shortlist, and each pair, brings to a scene."""

    cue_images: int
    alone: Floats  # [sum], for a scene of c alone
    labels: Floats  # [label, sum]
    pairs: Floats  # [label, label, sum]
    missing: Counts  # [b]: c's images that lack b
    missing_beside: Counts  # [a, b]: the most of c's images that can hold a and lack b


@part
def find_terms(facts: Facts, places: Indices, weights: Weights) -> Terms:
    """Work out the terms of a shortlist."""
    images, rates, appeals, total = facts.images, facts.rate, facts.appeal, facts.total
    c, with_cue = images[facts.rarest], facts.with_cues[facts.rarest]
    indices = taken(facts.members, places)
    counts = count_table(facts.rows, indices, indices)
    count = len(places)
    alone, labels, pairs = np.empty(3), np.empty((count, 3)), np.empty((count, count, 3))
    missing, missing_beside = np.empty(count, np.int32), np.empty((count, count), np.int32)
    alone[TYPICALITY], alone[REMEMBERED] = 0.0, math.log(c)
    new_images = weights.new_images * (min(c, MOST_IMAGES) + PRIOR_IMAGES)
    alone[NEW] = math.log(new_images) if new_images else 0.0
    for i in range(count):
        place = places[i]
        labels[i, TYPICALITY], labels[i, NEW] = appeals[place], rates[place]
        labels[i, REMEMBERED] = math.log(with_cue[place] / c) if with_cue[place] else NEVER
        missing[i], missing_beside[i, i], pairs[i, i] = c - with_cue[place], 0, 0.0
        for j in range(i):
            a, b = (i, j) if images[place] < images[places[j]] else (j, i)  # a is the rarer
            na, nb, ca, cb = images[places[a]], images[places[b]], with_cue[places[a]], with_cue[places[b]]
            ab = counts[a, b]
            least, expected = trio(c, na, nb, ca, cb, ab, total)
            if expected > 0:
                lift = math.log(expected * c / ca / cb)
                # P(b | c, a), smoothed with one image of a from anywhere, over the smoothed P(b | c).
                new_lift = math.log((expected + ab / (na + 1)) / (ca + 1)) - labels[b, NEW]
            else:  # with several cues, one may never meet c: then c's images say nothing of the pair
                lift = new_lift = 0.0 if ab > 0 and (ca == 0 or cb == 0) else NEVER
            typicality = (LIFT_TRUST + weights.discord if lift < 0 else LIFT_TRUST) * lift
            pairs[a, b, TYPICALITY] = pairs[b, a, TYPICALITY] = typicality
            pairs[a, b, REMEMBERED] = pairs[b, a, REMEMBERED] = lift
            pairs[a, b, NEW] = pairs[b, a, NEW] = NEW_LIFT_TRUST * new_lift
            missing_beside[a, b], missing_beside[b, a] = ca - least, cb - least
    return Terms(int(c), alone, labels, pairs, missing, missing_beside)


@part
def log_chance(log_expected: float) -> float:
    """Return log(1 - exp(-expected)), the log of the chance that a Poisson count is not zero."""
    return log_expected if log_expected < -30 else math.log(-math.expm1(-math.exp(log_expected)))
