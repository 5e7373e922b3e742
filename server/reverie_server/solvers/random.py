"""The chance baseline."""

from collections.abc import Iterator
from dataclasses import dataclass

import numpy as np

from reverie_server.pairs.neighbourhood import Neighbourhood
from reverie_server.solvers.base import Step


@dataclass(frozen=True)
class Random:
    """Labels drawn uniformly from those that co-occur with the cues."""

    def search(
        self, neighbourhood: Neighbourhood, size: int, rng: np.random.Generator, stride: int
    ) -> Iterator[Step]:
        yield Step(None, rng.permutation(neighbourhood.pool)[: size - neighbourhood.cues])
