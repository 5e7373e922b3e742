"""A first estimate of every label's chance: an average of the given labels' rows and the base rates."""

from typing import NamedTuple, Self

import numpy as np

from reverie_server.pairs.rows import Counts, Floats, Indices, Rows, count_table
from reverie_server.prediction.regression import Regression
from reverie_server.prediction.scene import Scene
from reverie_server.runtime.jit import kernel

RESEMBLANCE_SHARE = 0.35  # of the vote; the regression has the rest
LEAST_BASE_SHARE = 0.05  # for the base rates, in a large scene


class Votes(NamedTuple):
    """Each image of the given label a casts `weights[a]` votes for all its labels."""

    scene: Scene
    weights: Floats
    resemblances: Floats  # the part of the weights that trusts labels whose images are like the scene

    @classmethod
    def of(cls, scene: Scene) -> Self:
        if not scene.size:
            return cls(scene, np.zeros(0), np.zeros(0))
        # The regression keeps labels that always come together from voting twice.
        regressed = np.maximum(Regression.of(scene, scene.size).weights, 0)
        resemblances = _resemblances(scene)
        weights = (1 - RESEMBLANCE_SHARE) * regressed + RESEMBLANCE_SHARE * resemblances
        cast = (weights * scene.images).sum() + LEAST_BASE_SHARE * (1 - 1 / scene.size)
        return cls(scene, weights / max(cast, 1), resemblances)

    def chances(self, label_images: Counts) -> Floats:
        """Return the estimate for each label of the graph: below 1, and 0 for given or imageless labels."""
        scene = self.scene
        uncast = 1 - (self.weights * scene.images).sum()
        chances: Floats = label_images * (uncast / scene.total)
        _add_rows(chances, scene.rows, scene.members, self.weights)
        chances[scene.members] = 0
        return chances

    def support(self, labels: Indices, label_images: Counts) -> Floats:
        """Return the votes beyond chance for each of these labels (a row) from each given one."""
        scene = self.scene
        by_chance = np.outer(label_images[labels], scene.base_rates)
        return (count_table(scene.rows, scene.members, labels).T - by_chance) * self.weights


def _resemblances(scene: Scene) -> Floats:
    """Favour a rare label whose images hold the rest of the scene and little else, as a near copy does."""
    lifts = np.log((scene.shared / scene.base_rates + 1) / (scene.images[:, None] + 1))
    np.fill_diagonal(lifts, 0)
    outside = scene.companions() + 1 - scene.shared.sum(axis=1) / scene.images
    merits = np.exp(2.4 * lifts.mean(axis=1)) / (1 + outside) ** 5.5 / scene.images**0.55
    resemblances: Floats = merits / merits.sum() / (scene.images + 0.4)
    return resemblances


@kernel
def _add_rows(totals: Floats, rows: Rows, labels: Indices, weights: Floats) -> None:
    starts, ends, targets, shared = rows
    for place, label in enumerate(labels):
        weight = weights[place]
        # Unsigned numbers spare the loop a check for negative indices.
        for at in range(np.uint64(starts[label]), np.uint64(ends[label])):
            totals[np.uint32(targets[at])] += weight * shared[at]
