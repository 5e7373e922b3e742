"""Split a cue's neighbourhood into its contexts, from pair counts alone. See docs/senses.md."""

from collections.abc import Iterator
from dataclasses import dataclass
from itertools import combinations
from typing import Self

import networkx as nx
import numpy as np
from numpy.typing import NDArray

from reverie_server.pairs.neighbourhood import Neighbourhood
from reverie_server.pairs.rows import Floats, Indices, Rows, shared_images
from reverie_server.runtime.jit import kernel

# Tuned with benchmarks/senses_accuracy.py, on its tuning half.
CORE = 60  # how many of the cue's commonest companions are clustered
LINKS = 5  # how many edges each of them brings to networkx, which holds the GIL
PRIOR = 0.1  # images added to a pair's count and to chance's, so that rare labels' not meeting says little
LEAST_LABELS = 4  # a sense must fill a scene
LEAST_IMAGES = 3  # fewer make an anecdote, not a sense
MOST_MIXING = 0.74  # ties between two senses must be weaker than this, relative to those within them,
DOUBT = 4  # less this much over the size of the core, since a few labels fall apart by chance
BELONGING = 0.5  # a label joins each sense in which it is at least this common, relative to its best
TYPICAL = 8

Group = NDArray[np.intp]  # positions in the core, the most characteristic first


@dataclass(frozen=True, eq=False)
class Sense:
    """One context of the cues."""

    share: float  # an estimate of the share of the cues' images
    pool: NDArray[np.bool_]  # for `Neighbourhood.keeping`; senses may overlap
    typical: Indices  # the places that best characterise it, best first

    def narrow(self, neighbourhood: Neighbourhood) -> Neighbourhood:
        """Return what a solver sees of this sense, given the neighbourhood in which it was found."""
        return neighbourhood.keeping(self.pool)


def find_senses(neighbourhood: Neighbourhood) -> list[Sense]:
    """Return at least one sense, the largest share first. A lone sense has the whole pool."""
    cue = _CueImages.of(neighbourhood)
    pool = neighbourhood.pool
    commonest = pool[np.lexsort((-neighbourhood.given_cues()[pool], -cue.holding[pool]))[:CORE]]
    core = _Core.of(cue, commonest[cue.holding[commonest] > 1])
    for groups in _partitions(core.ties * np.sqrt(np.outer(core.holding, core.holding))):
        if core.are_senses(groups):
            return _describe(cue, [core.places[group] for group in groups])
    return [Sense(1.0, np.ones(len(pool), np.bool_), commonest[:TYPICAL])]


@dataclass(frozen=True)
class _CueImages:
    """The images that hold every cue. The counts are exact for one cue, and estimates for more."""

    neighbourhood: Neighbourhood
    total: float
    holding: Floats  # how many of them hold each place's label

    @classmethod
    def of(cls, neighbourhood: Neighbourhood) -> Self:
        everything = float(neighbourhood.total_images)
        images = cls(neighbourhood, everything, neighbourhood.label_images.astype(np.float64))
        places = np.arange(len(neighbourhood), dtype=np.int32)
        # In name order, so that the order in which the cues were given does not matter.
        for cue in np.argsort(neighbourhood.members[: neighbourhood.cues]):
            holding = np.rint(images.holding_both(places[cue : cue + 1], places)[0])
            images = cls(neighbourhood, images.holding[cue], holding)
        return images

    def holding_both(self, firsts: Indices, seconds: Indices) -> Floats:
        """Estimate how many of these images hold each pair of places."""
        around = self.neighbourhood
        inside = self.holding
        outside = around.label_images - inside
        elsewhere = around.total_images - self.total
        return _pairs_inside(
            around.rows, around.members, firsts, seconds, inside, outside, self.total, elsewhere
        )


@dataclass(frozen=True)
class _Core:
    """The cue's commonest companions, and how they pair off in the whole graph."""

    places: Indices
    holding: Floats  # how many of the cue's images hold each
    voices: Floats  # how much each says about the cue: little, if it is as common everywhere
    ties: Floats  # 0 for labels that shun each other, a half for chance, 1 for inseparable ones

    @classmethod
    def of(cls, cue: _CueImages, places: Indices) -> Self:
        around = cue.neighbourhood
        holding = cue.holding[places]
        rates = around.label_images[places] / around.total_images
        seen = around.pair_images(places) + PRIOR
        by_chance = np.outer(rates, rates) * around.total_images + PRIOR
        # Bounded, or a series of near copies would bind tighter than the sense that it is in.
        ties = seen / (seen + by_chance)
        np.fill_diagonal(ties, 0)
        return cls(places, holding, holding * np.log1p(holding / (rates * cue.total)), ties)

    def are_senses(self, groups: list[Group]) -> bool:
        if any(len(group) < LEAST_LABELS or self.holding[group].max() < LEAST_IMAGES for group in groups):
            return False
        # Any sense has parts, so a finer division must be a cleaner one.
        limit = (MOST_MIXING - DOUBT / len(self.places)) / np.sqrt(len(groups) - 1)
        return all(
            self._mean_tie(a, b) < limit * (self._mean_tie(a, a) + self._mean_tie(b, b)) / 2
            for a, b in combinations(groups, 2)
        )

    def _mean_tie(self, a: Group, b: Group) -> float:
        weights = np.outer(self.voices[a], self.voices[b]) * (a[:, None] != b)
        return float(np.average(self.ties[np.ix_(a, b)], weights=weights))


def _partitions(weights: Floats) -> Iterator[list[Group]]:
    """Yield Louvain's communities, then the same with the closest two merged, down to two groups."""
    degrees = weights.sum(axis=1)
    affinity = weights - np.outer(degrees, degrees / (degrees.sum() or 1))  # the modularity matrix
    np.fill_diagonal(affinity, 0)
    graph = nx.Graph()
    for label, closest in enumerate(np.argsort(-affinity, kind="stable")[:, :LINKS].tolist()):
        ties = ((label, other, float(affinity[label, other])) for other in closest)
        graph.add_weighted_edges_from(tie for tie in ties if tie[2] > 0)
    communities = nx.community.louvain_communities(graph, seed=0)
    membership = np.zeros((len(affinity), len(communities)))
    for number, community in enumerate(communities):
        membership[list(community), number] = 1
    while membership.shape[1] > 1:
        # Scaled, or a label would lead its group merely by being common.
        yield _settled(affinity / np.sqrt(degrees)[:, None], membership)
        between = membership.T @ affinity @ membership
        np.fill_diagonal(between, -np.inf)
        kept, absorbed = divmod(between.argmax(), len(between))
        membership[:, kept] += membership[:, absorbed]
        membership = np.delete(membership, absorbed, axis=1)


def _settled(affinity: Floats, membership: Floats) -> list[Group]:
    """Let each label move to the group that pulls it most, now that every pair counts."""
    for _ in range(3):
        membership = np.eye(membership.shape[1])[(affinity @ membership).argmax(axis=1)]
    ranked = np.argsort(-(affinity @ membership), axis=0, kind="stable").T
    return [order[membership[order, number] > 0] for number, order in enumerate(ranked)]


def _describe(cue: _CueImages, groups: list[Indices]) -> list[Sense]:
    """Extend groups of core places to the whole pool, and estimate their shares."""
    pool = cue.neighbourhood.pool
    typicals = [group[:TYPICAL] for group in groups]
    # P(label | cues, sense), judged from the images of the sense's core labels.
    rates = np.array(
        [cue.holding_both(group, pool).sum(axis=0) / cue.holding[group].sum() for group in groups]
    )
    # A label that meets no core label cannot be placed, so every sense keeps it.
    masks = rates >= BELONGING * rates.max(axis=0)
    for mask, typical in zip(masks, typicals, strict=True):
        masks[:, typical - pool[0]] = False
        mask[typical - pool[0]] = True
    # A sense has at least as many images as its commonest typical label.
    sizes = np.array([cue.holding[typical].max() for typical in typicals])
    senses = map(Sense, (sizes / sizes.sum()).tolist(), masks, typicals)
    return sorted(senses, key=lambda sense: (-sense.share, sense.typical[0]))


@kernel
def _pairs_inside(
    rows: Rows,
    members: Indices,
    firsts: Indices,
    seconds: Indices,
    inside: Floats,
    outside: Floats,
    inside_total: float,
    outside_total: float,
) -> Floats:
    """Estimate how much of each n(a,b) falls inside a set of images, given each label's count on both sides.

    The estimate of greatest entropy gives a and b the same odds ratio inside and outside.
    """
    estimates = np.zeros((len(firsts), len(seconds)))
    for i, a in enumerate(firsts):
        for j, b in enumerate(seconds):
            both = shared_images(rows, members[a], members[b])
            neither_inside = inside_total - inside[a] - inside[b]
            neither_outside = outside_total - outside[a] - outside[b]
            high = min(both, inside[a], inside[b], both + neither_outside)
            low = max(0.0, -neither_inside, both - min(outside[a], outside[b]))
            while high - low > 1e-3:
                here = (low + high) / 2
                there = both - here
                for_inside = here * (neither_inside + here) * (outside[a] - there) * (outside[b] - there)
                for_outside = there * (neither_outside + there) * (inside[a] - here) * (inside[b] - here)
                low, high = (here, high) if for_inside < for_outside else (low, here)
            estimates[i, j] = max(0.0, high)
    return estimates
