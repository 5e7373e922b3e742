"""The scene that pair counts best show to have occurred, to recur, and to give its cue away.

Ours, not the papers'. docs/evidence.md gives the method in the same words, a section for each module.
Throughout, c is the rarest cue, and a scene is sought among c's images.
"""

from collections.abc import Callable, Iterator
from dataclasses import dataclass

import numpy as np

from reverie_server.pairs.neighbourhood import Neighbourhood
from reverie_server.pairs.rows import Mask
from reverie_server.solvers.base import Step, parameter
from reverie_server.solvers.evidence.choice import Choice, choose
from reverie_server.solvers.evidence.facts import LARGE_POOL, worth_reading
from reverie_server.solvers.evidence.growth import CHANCE
from reverie_server.solvers.evidence.merit import Weights
from reverie_server.solvers.evidence.temperature import draws

PLAUSIBLE = 0.4  # the least chance that some image holds a scene drawn at temperature 1


@dataclass(frozen=True)
class Evidence:
    """A scene that is particular to the cue, among those that pair counts show some image to hold."""

    distinctiveness: float = parameter(
        0.5, "How far to prefer a scene that gives its cue away to a typical one", minimum=0, maximum=1
    )
    caution: float = parameter(
        8.0, "How much the chance that some image holds the scene counts", minimum=0, maximum=100
    )
    shortlist: int = parameter(
        32, "How many labels to build scenes from, and how many witnesses to hear", minimum=1, maximum=128
    )
    temperature: float = parameter(
        0.0, "How freely to draw the scene, so that each seed gives another", minimum=0, maximum=10
    )

    def search(
        self, neighbourhood: Neighbourhood, size: int, rng: np.random.Generator, stride: int
    ) -> Iterator[Step]:
        """Yield the chosen scene as it grew, an imagined label at a time."""
        imagined, history = self._imagine(neighbourhood, size, rng)
        for added in (*range(stride, len(imagined), stride), len(imagined)):
            merit, chance, expected, certain, rivals = history[added - 1].tolist()
            numbers = {"chance": chance, "expected_images": max(expected, certain), "certain_images": certain}
            if self.distinctiveness:
                numbers["rivals"] = rivals
            yield Step(added, imagined[:added], merit=merit, numbers=numbers)

    def _imagine(self, around: Neighbourhood, size: int, rng: np.random.Generator) -> Choice:
        method = self._draw if self.temperature else self._choose
        if len(around) <= LARGE_POOL:
            return method(around, size, rng)
        return _among(worth_reading(around), method, around, size, rng)

    def _draw(self, around: Neighbourhood, size: int, rng: np.random.Generator) -> Choice:
        """Return the best scene of the first draw that leaves a plausible one."""
        plausible, tries = PLAUSIBLE**self.temperature, []
        for at_hand in draws(around, size, self.temperature, rng):
            scene, history = _among(at_hand, self._choose, around, size, rng)
            if history[-1, CHANCE] >= plausible:
                return scene, history
            tries.append((scene, history))
        # Not even the whole sense gave one, so hold the draws to its standard.
        return next(tried for tried in tries if tried[1][-1, CHANCE] >= plausible * history[-1, CHANCE])

    def _choose(self, around: Neighbourhood, size: int, rng: np.random.Generator) -> Choice:
        counts = (
            around.rows,
            around.counts.label_images,
            around.total_images,
            around.members,
            around.with_cues,
        )
        weights = Weights.of(float(self.distinctiveness), float(self.caution), size)
        length = min(max(self.shortlist, 2 * size), len(around) - around.cues)
        return choose(*counts, weights, size, length, rng.random(len(around)))


def _among(
    kept: Mask,
    method: Callable[[Neighbourhood, int, np.random.Generator], Choice],
    around: Neighbourhood,
    size: int,
    rng: np.random.Generator,
) -> Choice:
    """Choose from a part of the pool, and give the scene its places in the whole."""
    scene, history = method(around.keeping(kept), size, rng)
    return (np.flatnonzero(kept)[scene - around.cues] + around.cues).astype(np.int32), history
