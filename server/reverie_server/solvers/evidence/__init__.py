"""The scene that pair counts best show to have occurred, and to be typical.

Ours, not the papers'. docs/evidence.md gives the method in the same words, a section for each module.
Throughout, c is the rarest cue, and a scene is sought among c's images.
"""

from collections.abc import Iterator
from dataclasses import dataclass

import numpy as np
from numpy.typing import NDArray

from reverie_server.pairs.neighbourhood import Neighbourhood
from reverie_server.pairs.rows import Counts, Floats, Indices, Rows
from reverie_server.runtime.jit import kernel
from reverie_server.solvers.base import Step, parameter
from reverie_server.solvers.evidence.facts import gather, highest
from reverie_server.solvers.evidence.growing import MERIT, grow
from reverie_server.solvers.evidence.witnesses import best_witnessed


@dataclass(frozen=True)
class Evidence:
    """The most typical scene among those that pair counts show some image to hold."""

    distinctiveness: float = parameter(
        0.0, "How far to prefer labels peculiar to the cue over common ones", minimum=0, maximum=1
    )
    caution: float = parameter(
        8.0,
        "How much the chance that some image holds the scene outweighs typicality",
        minimum=0,
        maximum=100,
    )
    shortlist: int = parameter(
        32, "How many labels to build scenes from, and how many witnesses to hear", minimum=1, maximum=128
    )

    def search(
        self, neighbourhood: Neighbourhood, size: int, rng: np.random.Generator, stride: int
    ) -> Iterator[Step]:
        """Yield the chosen scene as it grew, an imagined label at a time."""
        imagined, history = _choose(
            *neighbourhood.rows,  # numba takes four arrays much faster than a named tuple of them
            neighbourhood.graph_label_images,
            neighbourhood.total_images,
            neighbourhood.members,
            neighbourhood.cues,
            size,
            rng.random(len(neighbourhood)),
            float(self.distinctiveness),
            float(self.caution),
            max(self.shortlist, 2 * size),
        )
        for added in (*range(stride, len(imagined), stride), len(imagined)):
            merit, chance, expected, certain = history[added - 1].tolist()
            numbers = {"chance": chance, "expected_images": expected, "certain_images": certain}
            yield Step(added, imagined[:added], merit=merit, numbers=numbers)


@kernel
def _choose(
    starts: NDArray[np.int64],
    ends: NDArray[np.int64],
    targets: Indices,
    shared: Counts,
    label_images: Counts,
    total_images: int,
    members: Indices,
    cues: int,
    size: int,
    priorities: Floats,
    distinctiveness: float,
    caution: float,
    shortlist: int,
) -> tuple[Indices, Floats]:
    """Return the better of the grown scene and the witnessed one, with its history."""
    rows = Rows(starts, ends, targets, shared)
    facts = gather(rows, label_images, total_images, members, cues, priorities, distinctiveness)
    wanted = size - cues
    unwitnessed = int(np.int64(0))  # a bare 0 would have numba compile `grow` twice
    grown, history = grow(facts, highest(facts.appeal, cues, shortlist), wanted, unwitnessed, caution)
    witnessed, certain = best_witnessed(facts, wanted, shortlist, priorities)
    if certain > 0:
        witnessed, its_history = grow(facts, witnessed, wanted, certain, caution)
        if its_history[-1, MERIT] > history[-1, MERIT]:
            return witnessed, its_history
    return grown, history
