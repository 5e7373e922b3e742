"""The groups that a cue's commonest companions fall into. docs/senses.md gives the method."""

from collections.abc import Iterator

import numpy as np
from numpy.typing import NDArray

from reverie_server.pairs.neighbourhood import Neighbourhood
from reverie_server.pairs.rows import Counts, Floats, Indices
from reverie_server.runtime.jit import kernel

# Tuned with benchmarks/senses_accuracy.py, on its tuning half.
PRIOR = 0.1  # images added to a pair's count and to chance's, so that rare labels' not meeting says little
LEAST_LABELS = 4  # a group must fill a scene
LEAST_IMAGES = 3  # fewer make an anecdote, not a sense
MOST_GROUPS = 8
MOST_MIXING = 0.74  # ties between two groups must be weaker than this, relative to those within them,
DOUBT = 4  # less this much over the size of the core, since a few labels fall apart by chance

Membership = NDArray[np.float64]  # 1 where the row's label is in the column's group, and 0 elsewhere


def group_companions(around: Neighbourhood, core: Indices, holding: Counts, cue_images: int) -> list[Indices]:
    """Return the places of each group, the most characteristic first, or none if the core is of a piece.

    `holding` says how many of the cue's images hold each label of the core.
    """
    if len(core) < 2 * LEAST_LABELS:
        return []
    rates = around.counts.label_images[around.members[core]] / around.total_images
    seen = around.pair_images(core) + PRIOR
    by_chance = np.outer(rates, rates) * around.total_images + PRIOR
    # Bounded, or a series of near copies would bind tighter than the sense that it is in.
    ties = seen / (seen + by_chance)
    np.fill_diagonal(ties, 0)
    # A label says little about the cue if it is as common everywhere.
    voices = holding * np.log1p(holding / (rates * cue_images))
    for membership, pulls in _divisions(ties * np.outer(np.sqrt(holding), np.sqrt(holding))):
        if _are_large(membership, holding) and _are_apart(membership * voices[:, None], ties):
            ranked = np.argsort(-pulls, axis=0, kind="stable").T
            return [core[order[membership[order, group] > 0]] for group, order in enumerate(ranked)]
    return []


def _divisions(weights: Floats) -> Iterator[tuple[Membership, Floats]]:
    """Yield ever fewer groups, down to two, with how hard each group pulls each label."""
    degrees = weights.sum(axis=1)
    affinity = weights - np.outer(degrees, degrees / degrees.sum())  # the modularity matrix
    np.fill_diagonal(affinity, 0)
    # Scaled, or a label would lead its group merely by being common.
    scaled = affinity / np.sqrt(degrees)[:, None]
    groups = np.arange(len(weights), dtype=np.int32)
    for count in range(min(MOST_GROUPS, len(weights) // LEAST_LABELS), 1, -1):
        _merge_closest(affinity, groups, count)
        choices = np.eye(count)
        membership = choices[groups]
        for _ in range(3):  # each label moves to the group that pulls it most
            membership = choices[(scaled @ membership).argmax(axis=1)]
        yield membership, scaled @ membership


@kernel
def _merge_closest(between: Floats, groups: Indices, wanted: int) -> None:
    """Merge the two groups of highest mean affinity, until `wanted` are left, numbered from 0.

    `groups` has each label's group, and `between` the sum of the affinities between each two groups.
    """
    sizes, count = np.zeros(len(groups)), 0
    for group in groups:
        count += sizes[group] == 0
        sizes[group] += 1
    for last in range(count - 1, wanted - 1, -1):
        kept, absorbed, closest = 0, 1, -np.inf
        for b in range(last + 1):
            for a in range(b):
                if between[b, a] > closest * sizes[a] * sizes[b]:
                    kept, absorbed, closest = a, b, between[b, a] / (sizes[a] * sizes[b])
        # The last group takes the number that has come free.
        for other in range(last + 1):
            between[kept, other] = between[other, kept] = between[kept, other] + between[absorbed, other]
        for other in range(last):
            between[absorbed, other] = between[other, absorbed] = between[last, other]
        sizes[kept], sizes[absorbed] = sizes[kept] + sizes[absorbed], sizes[last]
        for label in range(len(groups)):
            if groups[label] == absorbed or groups[label] == last:
                groups[label] = kept if groups[label] == absorbed else absorbed


def _are_large(membership: Membership, holding: Counts) -> bool:
    return bool(
        membership.sum(axis=0).min() >= LEAST_LABELS and ((holding >= LEAST_IMAGES) @ membership).all()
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
