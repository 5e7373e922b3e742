"""How often two labels meet among the cue's images, which pair counts only hint at."""

import math

import numpy as np
from numpy.typing import NDArray

from reverie_server.pairs.rows import Counts, Floats, Indices, shared_images
from reverie_server.runtime.jit import kernel
from reverie_server.solvers.evidence.facts import Facts

NEVER = -1000.0  # stands for log 0, so that fewer impossible pairs still beat more


@kernel
def pair_up(
    facts: Facts, places: Indices, i: int, paired: NDArray[np.bool_], least: Counts, log_lift: Floats
) -> None:
    """Fill in label i's pairs: how many of c's images must hold both, and their log lift there."""
    rows, members, images, with_cue = facts.rows, facts.members, facts.images, facts.with_cue
    c = images[facts.rarest]
    paired[i] = True
    for j in range(len(places)):
        if paired[j]:
            continue
        a, b = places[i], places[j]
        ca, cb = with_cue[a], with_cue[b]
        if max(ca, cb) == c and min(ca, cb) > 0:  # one is on all of c's images: no need to look further
            sure, its_lift = min(ca, cb), 0.0
        else:
            ab = shared_images(rows, members[a], members[b])
            sure, expected = _trio(c, images[a], images[b], ca, cb, ab, facts.total_images)
            if expected > 0:
                its_lift = math.log(expected * c / ca / cb)
            else:  # with several cues, one may never meet c: then c's images say nothing of the pair
                its_lift = 0.0 if ab > 0 and min(ca, cb) == 0 else NEVER
        least[i, j] = least[j, i] = sure
        log_lift[i, j] = log_lift[j, i] = its_lift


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

    # The weights rise to one peak. Where there are many choices, those near it stand in for all.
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
