"""A cue's contexts as callers know them: ranked, each with its share and its part of the pool."""

from dataclasses import dataclass

from reverie_server.pairs.contexts import Contexts
from reverie_server.pairs.neighbourhood import Neighbourhood
from reverie_server.pairs.rows import Indices, Mask


@dataclass(frozen=True, eq=False)
class Sense:
    """One context of the cues."""

    share: float  # an estimate of the share of the cues' images
    pool: Mask  # for `Neighbourhood.keeping`; senses may overlap
    typical: Indices  # the places that best characterise it, best first

    def narrow(self, neighbourhood: Neighbourhood) -> Neighbourhood:
        """Return what a solver sees of this sense, given the neighbourhood in which it was found."""
        return neighbourhood.keeping(self.pool)


def find_senses(neighbourhood: Neighbourhood) -> list[Sense]:
    """Return at least one sense, the largest share first. A lone sense has the whole pool."""
    contexts = Contexts.of(neighbourhood)
    sizes = contexts.sizes()
    senses = map(Sense, (sizes / sizes.sum()).tolist(), contexts.pools(), contexts.typicals)
    return sorted(senses, key=lambda sense: (-sense.share, sense.typical.tolist()))
