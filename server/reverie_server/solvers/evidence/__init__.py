"""The scene that pair counts best show to have occurred, to recur, and to give its cue away.

Ours, not the papers'. docs/methods/evidence.md gives the method.
Throughout, c is the rarest cue, and a scene is sought among c's images.
"""

import math
from collections.abc import Callable, Iterator
from dataclasses import dataclass
from typing import ClassVar

import numpy as np

from reverie_server.pairs.neighbourhood import Neighbourhood
from reverie_server.pairs.rows import Floats, Indices, Mask
from reverie_server.solvers.base import Step, parameter
from reverie_server.solvers.evidence import constants
from reverie_server.solvers.evidence.choice import choose
from reverie_server.solvers.evidence.facts import Around
from reverie_server.solvers.evidence.growth import CHANCE, LABEL, Weights
from reverie_server.solvers.evidence.temperature import draws

Choice = tuple[Indices, Floats]  # the imagined positions, and their history


@dataclass(frozen=True)
class Evidence:
    """A scene that is particular to the cue, among those that pair counts show some image to hold."""

    fitted: ClassVar[constants.Fitted] = constants.Fitted()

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
            _, merit, chance, expected, certain, rivals = history[added - 1].tolist()
            images = {"expected_images": max(math.exp(expected), certain), "certain_images": certain}
            numbers = {"chance": math.exp(chance), **images}
            if self.distinctiveness:
                numbers["rivals"] = rivals
            yield Step(added, imagined[:added], merit=merit, numbers=numbers)

    def _imagine(self, around: Neighbourhood, size: int, rng: np.random.Generator) -> Choice:
        method = self._draw if self.temperature else self._choose
        if len(around) <= constants.LARGE_POOL:
            return method(around, size, rng)
        # Scenes come from the labels that meet the cues most often. An even sample supplies witnesses.
        meetings = around.with_cues[:, around.cues :].min(axis=0)
        kept = meetings >= np.partition(meetings, -constants.KEPT)[-constants.KEPT]
        kept[:: len(kept) // constants.KEPT] = True
        return _among(kept, method, around, size, rng)

    def _draw(self, around: Neighbourhood, size: int, rng: np.random.Generator) -> Choice:
        """Return the best scene of the first draw that leaves a plausible one."""
        plausible, tries = self.temperature * math.log(constants.PLAUSIBLE), []
        for at_hand in draws(around, size, self.temperature, rng):
            scene, history = _among(at_hand, self._choose, around, size, rng)
            if history[-1, CHANCE] >= plausible:
                return scene, history
            tries.append((scene, history))
        # Not even the whole sense gave one, so hold the draws to its standard.
        return next(tried for tried in tries if tried[1][-1, CHANCE] >= plausible + history[-1, CHANCE])

    def _choose(self, around: Neighbourhood, size: int, rng: np.random.Generator) -> Choice:
        members, cues, images = around.members, around.cues, around.counts.label_images
        c, rarest = min((images.item(members[cue]), cue) for cue in range(cues))
        arrays = Around(around.rows, images, around.total_images, members, cues, around.with_cues, rarest)
        length = min(max(self.shortlist, 2 * size), len(members) - cues)
        history = choose(arrays, self._weights(c, size), size, length, rng.random(len(members)))
        return history[:, LABEL].astype(np.int32), history

    def _weights(self, c: int, size: int) -> Weights:
        d, fitted = float(self.distinctiveness), self.fitted
        listening, trusted = fitted.listening * d, min(1, constants.TRUSTED_LABELS / (size - 1))
        new_images = fitted.new_images * d * (min(c, constants.MOST_IMAGES) + constants.PRIOR_IMAGES)
        chance = self.caution * (1 + fitted.chance * listening * trusted)
        return Weights(
            d, chance, listening, fitted.rivals * d * listening, math.log(new_images or 1), fitted.trust
        )


def _among(
    kept: Mask,
    method: Callable[[Neighbourhood, int, np.random.Generator], Choice],
    around: Neighbourhood,
    size: int,
    rng: np.random.Generator,
) -> Choice:
    """Choose from a part of the pool, and give the scene its positions in the whole."""
    scene, history = method(around.keeping(kept), size, rng)
    return (np.flatnonzero(kept)[scene - around.cues] + around.cues).astype(np.int32), history
