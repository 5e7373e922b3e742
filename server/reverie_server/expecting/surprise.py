"""How odd each label of a scene is in the others' company."""

from collections.abc import Sequence
from typing import NamedTuple

import numpy as np

from reverie_server.expecting.scene import Scene
from reverie_server.pairs.counts import PairCounts


class Surprise(NamedTuple):
    labels: dict[int, float]  # bits by index, the oddest first; labels on no image are left out
    bits: float  # the scene's


def surprise(counts: PairCounts, given: Sequence[int]) -> Surprise:
    """Return each label's surprise and the scene's. Below 0 is expected, and above 0 is odd."""
    scene = Scene.of(counts, given)
    by_chance = np.outer(scene.images, scene.images / max(counts.total_images, 1))
    pairs = np.log2((by_chance + 0.5) / (scene.shared + 0.5))
    np.fill_diagonal(pairs, 0)
    bits = pairs.sum(axis=1) / max(len(pairs) - 1, 1)
    order = np.argsort(-bits, kind="stable")
    labels = dict(zip(scene.members[order].tolist(), bits[order].tolist(), strict=True))
    return Surprise(labels, max(labels.values(), default=0.0))
