"""How odd each label of a scene is in the others' company."""

from collections.abc import Sequence
from typing import NamedTuple

import numpy as np

from reverie_server.pairs.counts import PairCounts
from reverie_server.pairs.rows import Floats
from reverie_server.prediction.odds import expit
from reverie_server.prediction.regression import Regression
from reverie_server.prediction.scene import Scene


class Surprise(NamedTuple):
    labels: dict[int, float]  # bits by index, the oddest first; labels on no image are left out
    bits: float  # the scene's: the root mean square of its labels', so that one odd label counts


def surprise(counts: PairCounts, given: Sequence[int]) -> Surprise:
    """Return -log2 of the chance that each label belongs with the others, and did not stray in.

    Before the counts are seen that chance is a half, so over 1 bit is odd. A lone label has nothing to
    clash with, and gets 0.
    """
    scene = Scene.given(counts, given)
    if scene.size < 2:
        return Surprise(dict.fromkeys(scene.members.tolist(), 0.0), 0.0)
    bits = np.logaddexp(0, -_log_odds_of_belonging(scene)) / np.log(2)
    order = np.argsort(-bits, kind="stable")
    labels = dict(zip(scene.members[order].tolist(), bits[order].tolist(), strict=True))
    return Surprise(labels, float(np.sqrt(np.square(bits).mean())))


def _log_odds_of_belonging(scene: Scene) -> Floats:
    base_rates, strengths, others = scene.base_rates, scene.strengths(), 1 - np.eye(scene.size)
    lift = np.log(np.maximum(Regression.of(scene, scene.size).estimates(), 0) / base_rates + 0.3)
    # Nothing can make a very common label much likelier, so its lift understates how well it fits.
    commonness = 2.2 * base_rates + 0.09 * np.log(base_rates)
    # A label of crowded images meets every other more often, so its lift overstates it.
    crowding = np.log1p(scene.companions())
    but_for_pairs = 0.42 * lift + commonness - 1.4 * (crowding - crowding.mean()) - 0.35

    def heeding(weights: Floats) -> Floats:
        log_odds: Floats = 1.7 * np.average(strengths, axis=1, weights=others * weights) + but_for_pairs
        return log_odds

    # A second look heeds an odd label less, so that it does not make the others look odd too.
    return heeding(expit(heeding(np.ones(scene.size)) + 1.5))
