"""What the cues' own rows say of each label, and how much it appeals."""

from typing import NamedTuple, Self

import numpy as np

from reverie_server.pairs.neighbourhood import Neighbourhood
from reverie_server.pairs.rows import Counts, Floats, Indices
from reverie_server.solvers.evidence.constants import PRIOR_IMAGES

_TIE_BREAK = 1e-9  # enough to break ties, and no more


class Facts(NamedTuple):
    """What is known of some labels before a scene is tried."""

    labels: Indices  # their indices in the whole graph
    images: Counts  # n(b)
    with_cue: Counts  # n(c,b)
    rate: Floats  # a smoothed P(b|c)
    appeal: Floats  # the logarithm of that rate, raised for a label that is peculiar to the cue

    @classmethod
    def of(cls, around: Neighbourhood, rarest: int, distinctiveness: float, priorities: Floats) -> Self:
        """Weigh every member. With several cues, a label's appeal is the mean over them."""
        images, total, appeal = around.label_images, around.total_images, _TIE_BREAK * priorities
        n, rates = images.astype(np.float64), []
        for cue in range(around.cues):
            c, both = images.item(cue), around.with_cues[cue].astype(np.float64)
            rates.append((both + PRIOR_IMAGES / total * n) / (c + PRIOR_IMAGES))
            # P(cue | label), but one meeting may be an accident, and a label on one image shows nothing.
            repeats = np.maximum(np.minimum(both + 1 / c, n), 1.0) - 1.0
            appeal += np.log(rates[cue] * (repeats / n + c / total) ** distinctiveness) / around.cues
        appeal[: around.cues] = 0
        return cls(around.members, images, around.with_cues[rarest], rates[rarest], appeal)

    def at(self, positions: Indices) -> "Facts":
        return Facts._make([column.take(positions) for column in self])
