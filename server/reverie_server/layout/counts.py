"""How many objects of each label a scene has, where the caller has not said."""

import math
from collections.abc import Collection, Mapping

import numpy as np

from reverie_graph.vocabulary import Entry
from reverie_server.layout.habits import usual_count
from reverie_server.layout.models import ENOUGH_IMAGES, Models
from reverie_server.layout.things import kind_names

MOST_IMAGINED = 30  # objects in a scene, unless more are stated

_MOST_UNASKED = 4  # of one label; a crowd would hide what was asked for
_VAST = 12  # times the size of what was asked for; two such things would leave it a speck
_FEW_IMAGES = 20  # a pair on this many is trusted as much as its label's own counts
_DAMPING = 0.3  # pairs repeat one another, so n of them count as n ** (1 - this)


def usual_counts(
    senses: Mapping[str, Entry | None], stated: Mapping[str, int], asked: Collection[str], models: Models
) -> dict[str, int]:
    """Return a count for each label, whose sense is given."""
    counts = {label: stated.get(label) or _usual(label, senses, models) for label in senses}
    free = [label for label in sorted(counts) if label not in stated]
    wearers = sum(counts[label] for label, entry in senses.items() if entry and "person" in kind_names(entry))
    largest_asked = max((_size(senses[label]) for label in asked), default=0)
    for label in free:
        if label not in asked:
            is_vast = 0 < _VAST * largest_asked < _size(senses[label])
            counts[label] = min(counts[label], 1 if is_vast else _MOST_UNASKED)
        if (entry := senses[label]) and entry.sort == "worn":
            counts[label] = min(counts[label], max(wearers, 1))
    for _ in range(sum(counts.values()) - MOST_IMAGINED if free else 0):
        most = max(free, key=counts.__getitem__)
        counts[most] = max(counts[most] - 1, 1)
    return counts


def _size(entry: Entry | None) -> float:
    return math.sqrt(entry.width * entry.height) if entry else 0


def _usual(label: str, senses: Mapping[str, Entry | None], models: Models) -> int:
    entry, model = senses[label], models.labels.get(label)
    if entry and entry.sort in ("stuff", "place", "quality"):
        return 1
    if model is None or model.counts is None or (entry and model.images < ENOUGH_IMAGES):
        return usual_count(entry, filter(None, senses.values())) if entry else 1
    usual = model.counts / model.images
    pairs = [(pair, int(label > other)) for other in sorted(senses) if (pair := models.pair(label, other))]
    met = [(pair.counts[side] / np.maximum(usual, 1e-9), pair.images) for pair, side in pairs]
    lifts = [np.log((ratios + _FEW_IMAGES) / (images + _FEW_IMAGES)) for ratios, images in met]
    chances = (usual * np.exp(sum(lifts) / max(len(lifts), 1) ** _DAMPING)).cumsum()
    return int(chances.searchsorted(chances[-1] / 2)) + 1
