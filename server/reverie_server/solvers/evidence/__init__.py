"""The scene that pair counts best show to have occurred, to recur, and to give its cue away.

Ours, not the papers'. docs/evidence.md gives the method in the same words, a section for each module.
Throughout, c is the rarest cue, and a scene is sought among c's images.
"""

from collections.abc import Iterator
from dataclasses import dataclass

import numpy as np

from reverie_server.pairs.neighbourhood import Neighbourhood
from reverie_server.pairs.ranking import highest
from reverie_server.pairs.rows import Floats, Indices
from reverie_server.solvers.base import Step, parameter
from reverie_server.solvers.evidence.facts import LARGE_POOL, Facts, worth_reading
from reverie_server.solvers.evidence.growing import EXPECTED, MERIT, grow
from reverie_server.solvers.evidence.listener import find_rivals, rival_margins
from reverie_server.solvers.evidence.merit import Terms, Weights
from reverie_server.solvers.evidence.witnesses import best_witnessed

TIE_BREAK = 1e-9  # enough to break ties, and no more
AMPLE_IMAGES = 5  # a scene that is expected on this many needs no witness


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

    def search(
        self, neighbourhood: Neighbourhood, size: int, rng: np.random.Generator, stride: int
    ) -> Iterator[Step]:
        """Yield the chosen scene as it grew, an imagined label at a time."""
        if len(neighbourhood) > LARGE_POOL:
            cues, kept = neighbourhood.cues, worth_reading(neighbourhood)
            imagined, history = self._choose(neighbourhood.keeping(kept), size, rng)
            imagined = (np.flatnonzero(kept)[imagined - cues] + cues).astype(np.int32)
        else:
            imagined, history = self._choose(neighbourhood, size, rng)
        for added in (*range(stride, len(imagined), stride), len(imagined)):
            merit, chance, expected, certain, rivals = history[added - 1].tolist()
            numbers = {"chance": chance, "expected_images": max(expected, certain), "certain_images": certain}
            if self.distinctiveness:
                numbers["rivals"] = rivals
            yield Step(added, imagined[:added], merit=merit, numbers=numbers)

    def _choose(self, around: Neighbourhood, size: int, rng: np.random.Generator) -> tuple[Indices, Floats]:
        """Return the better of the grown scene and the witnessed one, with its history."""
        cues, priorities = around.cues, rng.random(len(around))
        facts = Facts.of(around, float(self.distinctiveness), TIE_BREAK * priorities)
        weights = Weights.of(float(self.distinctiveness), float(self.caution))
        length = min(max(self.shortlist, 2 * size), len(around) - cues)
        shortlist = highest(facts.appeal, priorities[cues:], cues, length)
        rivals = find_rivals(around, facts, shortlist) if weights.rivals else shortlist[:0]
        other_cues = np.array([cue for cue in range(cues) if cue != facts.rarest], np.int32)

        def grown_from(labels: Indices, witnessed: int) -> tuple[Indices, Floats]:
            places = np.concatenate((other_cues, labels))
            terms = Terms.of(around, facts, places, weights)
            margins = rival_margins(around, facts, places, rivals)
            margins[: cues - 1] = 0  # the other cues are given, so they tell nothing
            scene, history = grow(terms, margins, weights, cues, size, witnessed)
            return places[scene[cues - 1 :]], history[cues - 1 :]

        scene, history = grown_from(shortlist, 0)
        # All scenes of a cue on one image are certain already.
        ample = weights.recurrence and history[-1, EXPECTED] >= AMPLE_IMAGES
        if facts.cue_images > 1 and not ample:
            offer, certain = best_witnessed(around, facts, size - cues, length, priorities[cues:])
            if certain:
                offer, its_history = grown_from(offer, certain)
                if its_history[-1, MERIT] > history[-1, MERIT]:
                    return offer, its_history
        return scene, history
