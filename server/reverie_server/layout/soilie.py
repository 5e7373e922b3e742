"""SOILIE's rule: the cue sits in the middle, and each other label at its mean angle and distance from it."""

from collections.abc import Mapping, Sequence

import numpy as np

from reverie_server.layout.cells import Columns, Flags, framed
from reverie_server.layout.models import LabelModel, PairModel


def around_cue(
    labels: Sequence[LabelModel],
    pairs: Mapping[tuple[int, int], PairModel],
    cue: int,
    pins: Columns,
    pinned: Flags,
) -> Columns:
    """Return every label's box. The rule has no sizes, so each label takes its mean size."""
    means = np.array([label.mean for label in labels])
    centres, sizes = (means[:, :2] + means[:, 2:]) / 2, means[:, 2:] - means[:, :2]
    middle = (pins[:2, cue] + pins[2:, cue]) / 2 if pinned[cue] else np.array([0.5, 0.5])
    boxes = pins.copy()
    for place in np.flatnonzero(~pinned).tolist():
        if pair := pairs.get((min(cue, place), max(cue, place))):
            offset = np.array(pair.offset) * (1 if cue < place else -1)
        else:  # the cue itself, or a label never boxed with it
            offset = centres[place] - centres[cue]
        boxes[:, place] = framed(*(middle + offset), *sizes[place])
    return boxes
