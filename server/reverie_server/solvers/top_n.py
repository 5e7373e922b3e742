"""SOILIE's first model, whose fault paper 1 shows in its Table 1. docs/methods/models.md names the papers."""

from collections.abc import Iterator
from dataclasses import dataclass

import numpy as np

from reverie_server.pairs.neighbourhood import Neighbourhood
from reverie_server.pairs.ties import highest
from reverie_server.solvers.base import Step


@dataclass(frozen=True)
class TopN:
    """The labels that are most probable given the cues, whether or not they belong together."""

    def search(
        self, neighbourhood: Neighbourhood, size: int, rng: np.random.Generator, stride: int
    ) -> Iterator[Step]:
        cues = neighbourhood.cues
        priorities = rng.random(len(neighbourhood) - cues)
        yield Step(None, highest(neighbourhood.given_cues(), priorities, cues, size - cues))
