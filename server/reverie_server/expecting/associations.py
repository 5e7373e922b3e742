"""How much each label raises or lowers the chance of each other one."""

from collections.abc import Sequence

import numpy as np

from reverie_server.expecting.scene import Scene
from reverie_server.pairs.counts import PairCounts
from reverie_server.pairs.rows import Floats


def associations(counts: PairCounts, given: Sequence[int]) -> Floats:
    """Return ACT-R's S_ji, a smoothed ln(P(i|j) / P(i)), at [j, i] in the order given.

    A label on no image has strengths of 0.
    """
    scene = Scene.of(counts, given)
    by_chance = np.outer(scene.images, scene.images / max(counts.total_images, 1))
    strengths: Floats = np.pad(np.log((scene.shared + 0.5) / (by_chance + 0.5)), (0, 1))
    place_of = {label: place for place, label in enumerate(scene.members.tolist())}
    places = np.array([place_of.get(label, -1) for label in given], int)
    return strengths.take(places, axis=0).take(places, axis=1)
