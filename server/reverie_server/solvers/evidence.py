"""The scene that pair counts best show to have occurred, and to be typical."""

from collections.abc import Iterator
from dataclasses import dataclass

import numpy as np

from reverie_server.solvers.base import Neighbourhood, Step, parameter


@dataclass(frozen=True)
class Evidence:
    """The most typical scene among those that pair counts show some image to hold."""

    distinctiveness: float = parameter(
        0.0, "How far to prefer labels peculiar to the cue over common ones", minimum=0, maximum=1
    )

    def search(
        self, neighbourhood: Neighbourhood, size: int, rng: np.random.Generator, stride: int
    ) -> Iterator[Step]:
        cues = neighbourhood.cues
        common = neighbourhood.label_images / neighbourhood.total_images
        appeal = neighbourhood.given_cues() * (1 - common) ** (8 * self.distinctiveness)
        ranked = cues + np.lexsort((rng.random(len(appeal) - cues), -appeal[cues:]))
        shortlist = ranked[: size + 16].astype(np.int32)
        given = neighbourhood.probabilities(shortlist)
        chosen, fit, merit = [], appeal[shortlist], 0.0
        for added in range(1, size - cues + 1):
            best = int(fit.argmax())
            chosen.append(best)
            merit += float(np.log(fit[best] + 1e-12))
            fit = np.minimum(fit, given[best])
            fit[best] = -1
            if added % stride == 0 or added == size - cues:
                yield Step(added, shortlist[chosen], merit=merit)
