"""How much each label raises or lowers the chance of each other one."""

from collections.abc import Sequence

import numpy as np

from reverie_server.pairs.counts import PairCounts
from reverie_server.pairs.rows import Floats
from reverie_server.prediction.scene import Scene


def associations(counts: PairCounts, given: Sequence[int]) -> Floats:
    """Return ACT-R's S_ji, a smoothed ln(P(i|j) / P(i)), as a symmetric matrix in the order given.

    The diagonal follows the same formula, with P(i|i) = 1. A label on no image has strengths of 0.
    """
    scene = Scene.given(counts, given)
    place_of = {label: place for place, label in enumerate(scene.members.tolist())}
    places = np.array([place_of.get(label, scene.size) for label in given], int)
    strengths = np.zeros((scene.size + 1, scene.size + 1))
    strengths[:-1, :-1] = scene.strengths()
    return strengths.take(places, axis=0).take(places, axis=1)
