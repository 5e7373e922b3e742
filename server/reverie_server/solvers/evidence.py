"""The scene that pair counts best show to have occurred, and to be typical.

Ours, not the papers'. docs/evidence.md gives the method in the same order and the same words.
Throughout, c is the rarest cue, and a scene is sought among c's images.
"""

import math
from collections.abc import Iterator
from dataclasses import dataclass
from typing import NamedTuple

import numpy as np

from numpy.typing import NDArray

from reverie_server.jit import kernel
from reverie_server.rows import Counts, Floats, Indices, Rows, shared_images
from reverie_server.solvers.base import Neighbourhood, Step, parameter

PRIOR_IMAGES = 2.0  # average images added to a cue's own, so that chance meetings count for less
LIFT_TRUST = 0.7  # lifts are estimates, and the search picks the flattering ones
NEARLY_SURE = 0.99  # a chance at which further starts are not worth their time

_NEVER = -1000.0  # stands for log 0, so that fewer impossible pairs still beat more
_MERIT, _CHANCE, _EXPECTED, _CERTAIN = range(4)  # the columns of a scene's history


@dataclass(frozen=True)
class Evidence:
    """The most typical scene among those that pair counts show some image to hold."""

    distinctiveness: float = parameter(
        0.0, "How far to prefer labels peculiar to the cue over common ones", minimum=0, maximum=1
    )
    caution: float = parameter(
        8.0,
        "How much the chance that some image holds the scene outweighs typicality",
        minimum=0,
        maximum=100,
    )
    shortlist: int = parameter(
        32, "How many labels to build scenes from, and how many witnesses to hear", minimum=1, maximum=128
    )

    def search(
        self, neighbourhood: Neighbourhood, size: int, rng: np.random.Generator, stride: int
    ) -> Iterator[Step]:
        """Yield the chosen scene as it grew, an imagined label at a time."""
        imagined, history = _choose(
            *neighbourhood.rows,  # numba takes four arrays much faster than a named tuple of them
            neighbourhood.graph_label_images,
            neighbourhood.total_images,
            neighbourhood.members,
            neighbourhood.cues,
            size,
            rng.random(len(neighbourhood)),
            float(self.distinctiveness),
            float(self.caution),
            max(self.shortlist, 2 * size),
        )
        for added in (*range(stride, len(imagined), stride), len(imagined)):
            merit, chance, expected, certain = history[added - 1].tolist()
            numbers = {"chance": chance, "expected_images": expected, "certain_images": certain}
            yield Step(added, imagined[:added], merit=merit, numbers=numbers)


class _Facts(NamedTuple):
    """What is known before any scene is tried. The vectors are by place."""

    rows: Rows
    members: Indices
    cues: int
    rarest: int  # c's place
    total_images: int
    images: Counts  # n(b)
    with_cue: Counts  # n(c,b)
    with_all_cues: Counts  # how many of b's images are sure to hold every cue
    appeal: Floats  # a logarithm


@kernel
def _choose(
    starts: NDArray[np.int64],
    ends: NDArray[np.int64],
    targets: Indices,
    shared: Counts,
    label_images: Counts,
    total_images: int,
    members: Indices,
    cues: int,
    size: int,
    priorities: Floats,
    distinctiveness: float,
    caution: float,
    shortlist: int,
) -> tuple[Indices, Floats]:
    """Return the better of the grown scene and the witnessed one, with its history."""
    rows = Rows(starts, ends, targets, shared)
    facts = _gather(rows, label_images, total_images, members, cues, priorities, distinctiveness)
    wanted = size - cues
    grown, history = _grow(facts, _highest(facts.appeal, cues, shortlist), wanted, np.int64(0), caution)
    witnessed, certain = _best_witnessed(facts, wanted, shortlist, priorities)
    if certain > 0:
        witnessed, its_history = _grow(facts, witnessed, wanted, certain, caution)
        if its_history[-1, _MERIT] > history[-1, _MERIT]:
            return witnessed, its_history
    return grown, history


@kernel
def _gather(
    rows: Rows,
    label_images: Counts,
    total_images: int,
    members: Indices,
    cues: int,
    priorities: Floats,
    distinctiveness: float,
) -> _Facts:
    """Read the cues' rows, and give each label its appeal."""
    images, with_cue = np.empty(len(members), np.int32), np.empty(len(members), np.int32)
    with_all_cues, appeal = np.empty(len(members), np.int32), np.empty(len(members), np.float64)
    rarest = 0
    for b in range(len(members)):
        images[b] = with_all_cues[b] = label_images[members[b]]
        appeal[b] = 1e-9 * priorities[b]  # enough to break ties, and no more
        if b < cues and images[b] < images[rarest]:
            rarest = b
    for cue in range(cues):
        at, end = rows.starts[members[cue]], rows.ends[members[cue]]
        for b in range(len(members)):
            if b < cues:
                both = images[b] if b == cue else shared_images(rows, members[cue], members[b])
            else:
                while at < end and rows.targets[at] < members[b]:
                    at += 1
                both = rows.shared[at] if at < end and rows.targets[at] == members[b] else 0
                appeal[b] += _appeal(images[cue], images[b], both, total_images, distinctiveness) / cues
            with_all_cues[b] = max(0, with_all_cues[b] - (images[b] - both))
            if cue == rarest:
                with_cue[b] = both
    return _Facts(rows, members, cues, rarest, total_images, images, with_cue, with_all_cues, appeal)


@kernel
def _appeal(cue: int, label: int, both: int, total: int, distinctiveness: float) -> float:
    """Return the logarithm of a label's appeal, from the images of the cue, of the label and of both."""
    appeal = math.log((both + PRIOR_IMAGES * label / total) / (cue + PRIOR_IMAGES))
    if distinctiveness > 0:
        # P(cue | label), but one meeting may be an accident, and a label on one image shows nothing.
        repeats = max(0.0, min(both - 1 + 1 / cue, label - 1))
        appeal += distinctiveness * math.log(repeats / label + cue / total)
    return appeal


@kernel
def _trio(c: int, a: int, b: int, ca: int, cb: int, ab: int, total: int) -> tuple[int, float]:
    """Return the least and the expected n(c,a,b), from the counts of three labels and of their pairs.

    Those counts fix all eight cells of the 2 × 2 × 2 table once n(c,a,b) is chosen. Each choice is
    weighted by the number of ways to deal the images into its cells.
    """
    only_c, only_a, only_b = c - ca - cb, a - ca - ab, b - cb - ab  # each cell when n(c,a,b) = 0
    none = total - c - a - b + ca + cb + ab
    least, most = max(0, -only_c, -only_a, -only_b), min(ca, cb, ab, none)
    if least >= most:
        return least, float(least)

    def odds_of_one_more(n: int) -> float:
        shrinking = float(ca - n) * (cb - n) * (ab - n) * (none - n)
        return shrinking / (float(n + 1) * (only_c + n + 1) * (only_a + n + 1) * (only_b + n + 1))

    # The weights rise to one peak. Where there are many choices, those around it give the mean.
    low, high = least, most
    while high - low > 12:
        middle = (low + high) // 2
        low, high = (middle - 3, high) if odds_of_one_more(middle) > 1 else (low, middle + 3)
    ways, all_ways, weighted = 1.0, 1.0, float(low)
    for n in range(low, high):
        ways *= odds_of_one_more(n)
        all_ways += ways
        weighted += ways * (n + 1)
    return least, weighted / all_ways


@kernel
def _pair_up(
    facts: _Facts, places: Indices, i: int, known: NDArray[np.bool_], least: Counts, lift: Floats
) -> None:
    """For one label with each other: how many of c's images must hold both, and their log lift there."""
    rows, members, images, with_cue = facts.rows, facts.members, facts.images, facts.with_cue
    c = images[facts.rarest]
    known[i] = True
    for j in range(len(places)):
        if known[j]:
            continue
        a, b = places[i], places[j]
        ca, cb = with_cue[a], with_cue[b]
        if max(ca, cb) == c and min(ca, cb) > 0:  # one is on all of c's images: no need to look further
            sure, log_lift = min(ca, cb), 0.0
        else:
            ab = shared_images(rows, members[a], members[b])
            sure, expected = _trio(c, images[a], images[b], ca, cb, ab, facts.total_images)
            if expected > 0:
                log_lift = math.log(expected * c / ca / cb)
            else:  # with several cues, one may never meet c: then c's images say nothing of the pair
                log_lift = 0.0 if ab > 0 and min(ca, cb) == 0 else _NEVER
        least[i, j] = least[j, i] = sure
        lift[i, j] = lift[j, i] = log_lift


@kernel
def _log_chance(log_expected: float, certain: int) -> float:
    """Return the logarithm of the chance that some image holds a scene."""
    if certain > 0:
        return 0.0
    return log_expected if log_expected < -30 else math.log(-math.expm1(-math.exp(log_expected)))


@kernel
def _grow(
    facts: _Facts, shortlist: Indices, wanted: int, witnessed: int, caution: float
) -> tuple[Indices, Floats]:
    """Start from each shortlisted label in turn, and add whichever label leaves the highest merit.

    `witnessed` images are known to hold the whole shortlist. Return the best scene and its history.
    """
    given = facts.cues - 1  # the other cues join first, as labels that cannot be refused
    count, cue_images = given + len(shortlist), facts.images[facts.rarest]
    places, log_share = np.empty(count, np.int32), np.empty(count, np.float64)
    for b in range(count):
        places[b] = b + (b >= facts.rarest) if b < given else shortlist[b - given]
        both = facts.with_cue[places[b]]
        log_share[b] = math.log(both / cue_images) if both else _NEVER
    # A label's pairs are worked out when it first joins a scene.
    known = np.zeros(count, np.bool_)
    least, lift = np.empty((count, count), np.int32), np.empty((count, count), np.float64)
    # For each label: is it out of the scene, its lifts with the scene, and the certain images it would cost.
    free, lifts_with, loss = np.empty(count, np.bool_), np.empty(count, np.float64), np.empty(count, np.int32)
    scene, history = np.empty(wanted, np.int32), np.empty((wanted, 4), np.float64)
    best_scene, best_history = np.empty(wanted, np.int32), np.empty((wanted, 4), np.float64)
    best_merit = -math.inf

    for start in range(given, count):
        for b in range(count):
            free[b], lifts_with[b], loss[b] = True, 0.0, cue_images - facts.with_cue[places[b]]
        appeal, lifts, independent, certain = 0.0, 0.0, math.log(cue_images), np.int64(cue_images)
        for joined in range(given + wanted):
            tree_share = 2 / (joined + 1)  # the share of spanning trees that use any one pair
            a = joined if joined < given else start
            merit, log_chance, log_expected = -math.inf, 0.0, 0.0
            for b in range(count) if joined > given else range(a, a + 1):
                together = tree_share * (lifts + lifts_with[b])
                typicality = appeal + facts.appeal[places[b]] + LIFT_TRUST * together
                if free[b] and typicality > merit:
                    its_expected = independent + log_share[b] + together
                    its_chance = _log_chance(its_expected, max(certain - loss[b], witnessed))
                    if typicality + caution * its_chance > merit:
                        a, merit = b, typicality + caution * its_chance
                        log_chance, log_expected = its_chance, its_expected
            if merit <= best_merit:  # more labels seldom raise it
                break
            free[a] = False
            appeal, lifts = appeal + facts.appeal[places[a]], lifts + lifts_with[a]
            independent, certain = independent + log_share[a], max(certain - loss[a], witnessed)
            added = joined - given
            if added >= 0:
                scene[added] = places[a]
                history[added, _MERIT], history[added, _CHANCE] = merit, math.exp(log_chance)
                history[added, _EXPECTED] = max(math.exp(log_expected), certain)
                history[added, _CERTAIN] = certain
            if added == wanted - 1:
                best_merit = merit
                best_scene, scene, best_history, history = scene, best_scene, history, best_history
                break
            if not known[a]:
                _pair_up(facts, places, a, known, least, lift)
            for b in range(count):
                if free[b]:
                    lifts_with[b] += lift[a, b]
                    loss[b] = min(loss[b], facts.with_cue[places[a]] - least[a, b])
        if best_history[-1, _CHANCE] >= NEARLY_SURE:
            break
    return best_scene, best_history


@kernel
def _best_witnessed(facts: _Facts, wanted: int, witnesses: int, priorities: Floats) -> tuple[Indices, int]:
    """Return the most appealing scene that a rare label vouches for, and its certain images (0 if none).

    Of a witness's images, a label b is missing from n(w) - n(w,b). While those losses leave an image
    over, that image holds the scene, whether or not the witness is part of it.
    """
    rarity = np.empty(len(priorities), np.float64)
    for w in range(len(rarity)):
        rarity[w] = priorities[w] - facts.images[w] if facts.with_all_cues[w] else -math.inf
    companions, loss = np.empty(len(rarity), np.int32), np.empty(len(rarity), np.int32)
    scene, best_scene = np.empty(wanted, np.int32), np.empty(wanted, np.int32)
    best_appeal, best_certain = -math.inf, 0
    for w in _highest(rarity, facts.cues, witnesses):
        count = _companions(facts, w, companions, loss)
        appeal, certain = 0.0, np.int64(facts.with_all_cues[w])
        for added in range(wanted):
            # No label may lose more than its share of the images that are left.
            a, its_appeal = -1, -math.inf
            for b in range(count):
                if loss[b] * (wanted - added) < certain and facts.appeal[companions[b]] > its_appeal:
                    a, its_appeal = b, facts.appeal[companions[b]]
            appeal += its_appeal
            if appeal <= best_appeal:
                break
            scene[added], certain = companions[a], certain - loss[a]
            count -= 1
            companions[a], loss[a] = companions[count], loss[count]
        else:
            best_appeal, best_certain = appeal, certain
            best_scene, scene = scene, best_scene
    return best_scene, best_certain


@kernel
def _companions(facts: _Facts, w: int, companions: Indices, loss: Counts) -> int:
    """Write out the pool labels that a witness could vouch for, itself first, and return how many."""
    rows, members = facts.rows, facts.members
    companions[0], loss[0], count = w, 0, 1
    for at in range(rows.starts[members[w]], rows.ends[members[w]]):
        missing = facts.images[w] - rows.shared[at]
        if missing < facts.with_all_cues[w]:
            b, length = facts.cues, len(members) - facts.cues
            while length > 1:
                b += length // 2 * (members[b + length // 2] <= rows.targets[at])
                length -= length // 2
            if members[b] == rows.targets[at]:
                companions[count], loss[count] = b, missing
                count += 1
    return count


@kernel
def _highest(values: Floats, cues: int, count: int) -> Indices:
    """Return the places of the pool's highest values, highest first."""
    best = np.empty(min(count, len(values) - cues), np.int32)
    for place in range(cues, len(values)):
        at = min(place - cues, len(best))
        while at > 0 and values[best[at - 1]] < values[place]:
            if at < len(best):
                best[at] = best[at - 1]
            at -= 1
        if at < len(best):
            best[at] = place
    return best
