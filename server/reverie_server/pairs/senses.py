"""The settings that the cues turn up in, and the labels of each. docs/methods/senses.md gives the method."""

from collections.abc import Iterator
from dataclasses import dataclass
from itertools import combinations
from typing import NamedTuple, Self

import numpy as np

from reverie_server.pairs.neighbourhood import Neighbourhood
from reverie_server.pairs.rows import Counts, Floats, Indices, Mask
from reverie_server.pairs.ties import highest
from reverie_server.pairs.trios import trios

# Chosen with benchmarks/senses_accuracy.py, on its tuning half.
CORE = 60  # how many of the cue's commonest companions are grouped
PRIOR = 0.1  # images added to a pair's count and to chance's, so that rare labels' not meeting says little
LEAST_LABELS = 4  # a group must fill a scene
LEAST_IMAGES = 3  # fewer make an anecdote, not a sense
MOST_GROUPS = 8
MOST_MIXING = 0.74  # ties between two groups must be weaker than this, relative to those within them,
DOUBT = 4  # less this much over the size of the core, since a few labels fall apart by chance
MOST_MEETING = 0.25  # or else two groups' leading labels meet less often than this, relative to chance,
SPARE_MEETINGS = 0.5  # even if each pair met on this many more images
TYPICAL = 8
USUAL = 0.25  # of a sense's images hold each of its usual labels
BELONGING = 0.7  # a label joins a sense in which it is at least this common, relative to any other,
PROMINENT_BELONGING = 4  # or this common, if it is frequent enough to take over the sense's scenes,
EARNED = 0.5  # and if the sense explains this share of its meetings with the cue, the first aside


@dataclass(frozen=True, eq=False)
class Sense:
    """One setting of the cues."""

    share: float  # an estimate of the share of the cues' images
    pool: Mask  # for `Neighbourhood.keeping`; senses may overlap
    typical: Indices  # the positions that best characterise it, best first
    usual: Indices  # those that are on a good part of its images, the commonest first


class CueImages(NamedTuple):
    """The images that hold every cue. The counts are exact for one cue, and estimates for more."""

    around: Neighbourhood
    total: int
    holding: Counts  # how many of them hold each position's label

    @classmethod
    def of(cls, around: Neighbourhood) -> Self:
        images, with_cues, cues = around.label_images, around.with_cues, around.cues
        # In an order that the counts decide, so that the one in which the cues were given does not matter.
        first, *others = sorted(range(cues), key=lambda cue: (images[cue], with_cues[cue, cues:].tobytes()))
        found = cls(around, int(images[first]), with_cues[first])
        for cue in others:
            (both,) = found._meetings(np.array([cue], np.int32))
            found = cls(around, int(found.holding[cue]), np.rint(both).astype(np.int32))
        return found

    def rates(self, positions: Indices) -> Floats:
        """Estimate, by position, P(label | the cues and one of these labels).

        Each of these counts by the share of its images that hold the cues, since one that is common
        everywhere meets the labels of every sense.
        """
        holding = self.holding[positions]
        weights = holding / self.around.label_images[positions]
        rates: Floats = (weights[:, None] * self._meetings(positions)).sum(axis=0) / (weights @ holding or 1)
        return rates

    def _meetings(self, positions: Indices) -> Floats:
        """Estimate how many of these images hold both one of some positions (a row) and each other one."""
        around = self.around
        pairs = around.counts.between(around.members[positions], around.members)
        return trios(self.total, positions, around.label_images, self.holding, pairs, around.total_images)


def find_senses(around: Neighbourhood) -> list[Sense]:
    """Return at least one sense, the largest share first. A lone sense has the whole pool."""
    images, cues = CueImages.of(around), around.cues
    holding, count = images.holding, min(CORE, len(around) - cues)
    commonest = highest(holding.astype(np.float64), around.given_cues()[cues:], cues, count)
    typicals = [group[:TYPICAL] for group in _groups(images, commonest[holding[commonest] > 1])]
    if not typicals:
        usual = commonest[holding[commonest] >= USUAL * images.total]
        return [Sense(1.0, np.ones(len(around) - cues, np.bool_), commonest[:TYPICAL], usual)]
    # A sense has at least the images of its commonest typical label.
    sizes = np.array([holding[typical].max() for typical in typicals])
    rates, senses = np.array([images.rates(typical) for typical in typicals]), []
    for number, typical in enumerate(typicals):
        # Solvers see a label's count with the cue, wherever it was earned. So a label that earned much
        # of it elsewhere would crowd out the sense's own, and leave a scene that does not belong.
        share, elsewhere = sizes[number] / sizes.sum(), np.delete(rates, number, axis=0).max(axis=0)
        belonging = np.where(holding > sizes[number] / 2, PROMINENT_BELONGING, BELONGING)
        earned_here = rates[number] * images.total * share >= EARNED * (holding - 1)
        pool = earned_here & (rates[number] >= belonging * elsewhere)
        pool[np.concatenate(typicals)] = False
        pool[typical] = True
        usual = commonest[pool[commonest] & (holding[commonest] >= USUAL * share * images.total)]
        senses.append(Sense(float(share), pool[cues:], typical, usual))
    return sorted(senses, key=lambda sense: (-sense.share, sense.typical.tolist()))


def _groups(images: CueImages, core: Indices) -> list[Indices]:
    """Return each group's positions, the most characteristic first, or none if the core is of a piece."""
    if len(core) < 2 * LEAST_LABELS:
        return []
    around, holding = images.around, images.holding[core]
    rates = around.label_images[core] / around.total_images
    pairs = around.pair_images(core)
    seen = pairs + PRIOR
    # Bounded, or a series of near copies would bind tighter than the sense that it is in.
    ties = seen / (seen + np.outer(rates, rates) * around.total_images + PRIOR)
    np.fill_diagonal(ties, 0)
    # A label says little about the cue if it is as common everywhere.
    voices = holding * np.log1p(holding / (rates * images.total))
    for membership, pulls in _divisions(ties * np.outer(np.sqrt(holding), np.sqrt(holding))):
        are_large = (
            membership.sum(axis=0).min() >= LEAST_LABELS and ((holding >= LEAST_IMAGES) @ membership).all()
        )
        ranked = np.argsort(-pulls, axis=0, kind="stable").T
        groups = [order[membership[order, group] > 0] for group, order in enumerate(ranked)]
        if are_large and (
            _are_apart(membership * voices[:, None], ties)
            or all(_shun(a, b, pairs, holding, images.total) for a, b in combinations(groups, 2))
        ):
            return [core[group] for group in groups]
    return []


def _divisions(weights: Floats) -> Iterator[tuple[Floats, Floats]]:
    """Yield ever fewer groups, down to two: whether each label is in each, and how hard each pulls it."""
    from scipy.cluster.hierarchy import linkage  # slow to import, and most programs never need it

    degrees, labels = weights.sum(axis=1), len(weights)
    affinity = weights - np.outer(degrees, degrees / degrees.sum())  # the modularity matrix
    np.fill_diagonal(affinity, 0)
    # Scaled, or a label would lead its group merely by being common.
    scaled = affinity / np.sqrt(degrees)[:, None]
    merges = linkage(affinity.max() - affinity[np.triu_indices(labels, 1)], "average")
    groups = dict(enumerate(np.eye(labels)))
    for number, (a, b, _, _) in enumerate(merges[:-1].tolist(), labels):
        groups[number] = groups.pop(a) + groups.pop(b)
        if len(groups) <= min(MOST_GROUPS, labels // LEAST_LABELS):
            membership, choices = np.array([*groups.values()]).T, np.eye(len(groups))
            for _ in range(3):  # each label moves to the group that pulls it most
                membership = choices[(scaled @ membership).argmax(axis=1)]
            yield membership, scaled @ membership


def _shun(a: Indices, b: Indices, pairs: Counts, holding: Counts, total: int) -> bool:
    """Say whether two groups' leading labels avoid each other, however many other labels go with both."""
    a, b = a[:LEAST_LABELS], b[:LEAST_LABELS]
    by_chance = np.outer(holding[a], holding[b] / total)  # among the cue's images
    return bool(
        np.minimum(pairs[a[:, None], b], by_chance).mean() + SPARE_MEETINGS < MOST_MEETING * by_chance.mean()
    )


def _are_apart(voices: Floats, ties: Floats) -> bool:
    """Say whether every two groups are tied weakly enough, given each label's voice in each group."""
    labels, groups = voices.shape
    totals = voices.sum(axis=0)
    mean_ties = (voices.T @ ties @ voices) / (np.outer(totals, totals) - voices.T @ voices)
    within = mean_ties.diagonal().copy()
    np.fill_diagonal(mean_ties, 0)
    # Any sense has parts, so a finer division must be a cleaner one.
    limit = (MOST_MIXING - DOUBT / labels) / np.sqrt(groups - 1)
    return bool((mean_ties < limit * (within + within[:, None]) / 2).all())
