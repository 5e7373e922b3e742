"""The settings that the cues turn up in, and which labels belong to each. docs/senses.md gives the method."""

from dataclasses import dataclass
from typing import Self

import numpy as np

from reverie_server.pairs.companions import group_companions
from reverie_server.pairs.neighbourhood import Neighbourhood
from reverie_server.pairs.rows import Counts, Floats, Indices, Mask
from reverie_server.pairs.ties import highest
from reverie_server.pairs.trios import trio
from reverie_server.runtime.jit import kernel

# Tuned with benchmarks/senses_accuracy.py, on its tuning half.
CORE = 60  # how many of the cue's commonest companions are grouped
TYPICAL = 8
BELONGING = 0.7  # a label joins a context in which it is at least this common, relative to any other,
PROMINENT_BELONGING = 4  # or this common, if it is frequent enough to take over the context's scenes,
EARNED = 0.5  # and if the context explains this share of its meetings with the cue, the first aside


@dataclass(frozen=True, eq=False)
class Contexts:
    """The images that hold every cue, divided. The counts are exact for one cue, and estimates for more."""

    around: Neighbourhood
    cue_images: int
    holding: Counts  # how many of those images hold each place's label
    typicals: list[Indices]  # for each context, the places that best characterise it, best first

    @classmethod
    def of(cls, around: Neighbourhood) -> Self:
        """Find at least one context."""
        cue_images, holding = _with_all_cues(around)
        cues, count = around.cues, min(CORE, len(around) - around.cues)
        commonest = highest(holding.astype(np.float64), around.given_cues()[cues:], cues, count)
        core = commonest[holding[commonest] > 1]
        groups = group_companions(around, core, holding[core], cue_images) or [commonest]
        return cls(around, cue_images, holding, [group[:TYPICAL] for group in groups])

    def sizes(self) -> Counts:
        """Return how many images each context has at the least: those of its commonest typical label."""
        return np.array([self.holding[typical].max(initial=1) for typical in self.typicals])

    def pools(self) -> Mask:
        """Return a mask over the pool for each context. A lone context has the whole pool."""
        cues = self.around.cues
        if len(self.typicals) == 1:
            return np.ones((1, len(self.around) - cues), np.bool_)
        holding, sizes = self.holding[cues:], self.sizes()
        rates = np.array([self.rates(typical)[cues:] for typical in self.typicals])
        pools = np.empty(rates.shape, np.bool_)
        for number, size in enumerate(sizes):
            # Solvers see a label's count with the cue, wherever it was earned. So a label that earned much
            # of it elsewhere would crowd out the context's own, and leave a scene that does not belong.
            belonging = np.where(holding > size / 2, PROMINENT_BELONGING, BELONGING)
            elsewhere = np.delete(rates, number, axis=0).max(axis=0)
            earned_here = rates[number] * (self.cue_images * size / sizes.sum()) >= EARNED * (holding - 1)
            pools[number] = earned_here & (rates[number] >= belonging * elsewhere)
        for number, typical in enumerate(self.typicals):
            pools[:, typical - cues] = False
            pools[number, typical - cues] = True
        return pools

    def rates(self, places: Indices) -> Floats:
        """Estimate, by place, P(label | the cues and one of these labels).

        Each of these counts by the share of its images that hold the cues, since one that is common
        everywhere meets the labels of every context.
        """
        around, holding, images = self.around, self.holding, self.around.label_images
        pairs = around.counts.between(around.members[places], around.members)
        meetings = _meetings(places, pairs, self.cue_images, holding, images, around.total_images)
        weights = holding[places] / images[places]
        rates: Floats = (weights[:, None] * meetings).sum(axis=0) / (weights @ holding[places] or 1)
        return rates


def _with_all_cues(around: Neighbourhood) -> tuple[int, Counts]:
    """Estimate how many images hold every cue, and how many of those hold each place's label."""
    images, with_cues = around.label_images, around.with_cues
    # In an order that the counts decide, so that the one in which the cues were given does not matter.
    first, *others = sorted(
        range(around.cues), key=lambda c: (images[c], with_cues[c, around.cues :].tobytes())
    )
    total, holding = int(images[first]), with_cues[first]
    for cue in others:
        both = _meetings(
            np.array([cue], np.int32), with_cues[cue, None], total, holding, images, around.total_images
        )
        total, holding = int(holding[cue]), np.rint(both[0]).astype(np.int32)
    return total, holding


@kernel
def _meetings(
    places: Indices, pairs: Counts, inside: int, holding: Counts, images: Counts, total: int
) -> Floats:
    """Estimate how often each of some places meets every place, within a set of `inside` images.

    `pairs` has the same counts for the whole graph, and `holding` each label's count within the set.
    """
    meetings = np.zeros(pairs.shape)
    for row, a in enumerate(places):
        for b in range(len(images)):
            most = min(pairs[row, b], holding[a], holding[b])
            if most:
                expected = trio(inside, images[a], images[b], holding[a], holding[b], pairs[row, b], total)[1]
                meetings[row, b] = min(expected, most)  # estimated counts may conflict
    return meetings
