"""SOILIE's rule: the cue sits in the middle, and each other label at its mean angle and distance from it."""

from collections.abc import Mapping, Sequence

import numpy as np

from reverie.layouts import Box
from reverie_server.layout.models import Models, framed


def around_cue(labels: Sequence[str], pins: Mapping[str, Box], models: Models) -> dict[str, Box]:
    """Return a box for each label that has a model. The rule has no sizes, so each takes its mean size."""
    known = [label for label in labels if label in models.labels]
    if not known:
        return {}
    means = {label: models.labels[label].examples.mean(axis=1, dtype=float).reshape(2, 2) for label in known}
    cue, boxes = known[0], {}
    middle = np.reshape(pins.get(cue, (0, 0, 1, 1)), (2, 2)).mean(axis=0)
    for label, corners in means.items():
        if pair := models.pair(cue, label):
            offset = np.array(pair.offset) * (1 if cue < label else -1)
        else:  # the cue itself, or a label never boxed with it
            offset = corners.mean(axis=0) - means[cue].mean(axis=0)
        boxes[label] = framed(*(middle + offset).tolist(), *(corners[1] - corners[0]).tolist())
    return boxes
