"""Senses planted in a real corpus, by spelling two unrelated labels as one."""

import zlib

import numpy as np
from scipy import sparse
from tqdm import tqdm

from reverie_graph.graph import LabelGraph
from reverie_server.evaluation.holders import ImageIndex
from reverie_server.pairs.counts import PairCounts
from reverie_server.pairs.neighbourhood import Neighbourhood
from reverie_server.pairs.rows import Rows
from reverie_server.pairs.senses import find_senses
from reverie_server.search.answers import answer
from reverie_server.solvers.registry import DEFAULT_SOLVER, make_solver

LEAST_IMAGES = 10
GREATEST_RATIO = 4  # so the rarer of a pair has a fifth of the merged word's images
COMPANIONS = 10
COMMON_COMPANIONS = 2  # the most that unrelated labels share; every room has a wall and a floor
PURITY = 0.75


def sampled_labels(graph, half):
    """Return the common labels of one half. Their names decide, so the halves never mix."""
    parity = ["tuning", "fresh"].index(half)
    common = np.flatnonzero(graph.label_images >= LEAST_IMAGES)
    return [label for label in common if zlib.crc32(graph.labels[label].encode()) % 2 == parity]


def shared_with(graph, label):
    return graph.pair_images[[label]].toarray()[0]


def unrelated_pairs(graph, labels, count, rng, common_companions=COMMON_COMPANIONS):
    """Draw distinct pairs that share no image and few companions; fewer if the corpus lacks them."""
    companions = {
        label: set(np.argsort(-shared_with(graph, label), kind="stable")[:COMPANIONS]) for label in labels
    }
    pairs = {}
    for a, b in np.sort(rng.choice(labels, (200 * count, 2))):
        fewer, more = sorted(graph.label_images[[a, b]])
        alike = len(companions[a] & companions[b]) > common_companions
        if a != b and more <= GREATEST_RATIO * fewer and not alike and not graph.pair_images[a, b]:
            pairs[a, b] = None
        if len(pairs) == count:
            break
    return list(pairs)


def merged(graph, a, b):
    """Return the graph as it would be counted had b been spelt as a. They must share no image."""
    size = len(graph.labels)
    spelt = np.arange(size, dtype=np.int32)
    spelt[b] = a
    respell = sparse.csr_array(
        (np.ones(size, np.int32), spelt, np.arange(size + 1, dtype=np.int32)), (size, size)
    )
    pairs = (respell.T @ graph.pair_images @ respell).tocsr()
    pairs.sort_indices()
    return LabelGraph(graph.labels, respell.T @ graph.label_images, pairs, graph.total_images, None)


def neighbourhood_of(graph, label):
    """Return a view straight onto the graph's arrays; serving each merged graph would cost far more."""
    rows, ranks = Rows.of(graph.pair_images), np.arange(len(graph.labels), dtype=np.int32)
    return Neighbourhood.of(
        PairCounts(graph.label_images, graph.total_images, ranks, lambda _: rows), [label]
    )


def sense_of_each(graph, a, b, neighbourhood, senses):
    """Return a's sense and b's if they are the two largest, else None."""
    if len(senses) < 2:
        return None
    lean = shared_with(graph, a) / graph.label_images[a] - shared_with(graph, b) / graph.label_images[b]
    lean = lean[neighbourhood.members]
    for of_a, of_b in (senses[0], senses[1]), (senses[1], senses[0]):
        if np.mean(lean[of_a.typical] > 0) >= PURITY and np.mean(lean[of_b.typical] < 0) >= PURITY:
            return of_a, of_b
    return None


def scene_of(sense, neighbourhood):
    """Return the indices of the default solver's imagined labels in a sense."""
    narrowed = neighbourhood.keeping(sense.pool)
    return narrowed.members[
        answer(narrowed, make_solver(DEFAULT_SOLVER), 5, np.random.default_rng(0)).imagined
    ]


def measure_pairs(graph, pairs):
    back, exactly_two, share_errors, kept, strays, own_scenes, others_scenes = [], [], [], [], [], [], []
    images = ImageIndex(graph.images.has_label)
    for a, b in tqdm(pairs, leave=False, disable=None):
        neighbourhood = neighbourhood_of(merged(graph, a, b), a)
        senses = find_senses(neighbourhood)
        found = sense_of_each(graph, a, b, neighbourhood, senses)
        back.append(found is not None)
        exactly_two.append(found is not None and len(senses) == 2)
        for label, sense in zip((a, b), found, strict=True) if found else ():
            own = shared_with(graph, label)[neighbourhood.members[1:]]
            other = shared_with(graph, a + b - label)[neighbourhood.members[1:]] * (own == 0)
            share_errors.append(abs(sense.share - graph.label_images[label] / neighbourhood.label_images[0]))
            kept.append(own[sense.pool].sum() / own.sum())
            strays.append(other[sense.pool].sum() / max(other.sum(), 1))
            scene = scene_of(sense, neighbourhood)
            with_own, with_other = images.holding(
                np.array([[label, *scene], [a + b - label, *scene]], np.int32)
            )
            own_scenes.append(with_own > 0)
            others_scenes.append(with_other > 0 and with_own == 0)
    return {
        "both senses back": back,
        "  and no third sense": exactly_two,
        "  error in a share": share_errors,
        "  own company kept in a sense's pool": kept,
        "  the other's company let in": strays,
        "  a sense's scene in its own images": own_scenes,
        "  only in the other's images": others_scenes,
    }


def measure(graph, half, samples, seed):
    """Return, for each figure, the values whose mean it is."""
    rng = np.random.default_rng(seed)
    labels = sampled_labels(graph, half)
    if not labels:
        return {}
    figures = measure_pairs(graph, unrelated_pairs(graph, labels, samples, rng))
    alike_too = unrelated_pairs(graph, labels, samples, rng, common_companions=COMPANIONS)
    figures["back, whatever companions they share"] = measure_pairs(graph, alike_too)["both senses back"]
    unmerged = (neighbourhood_of(graph, label) for label in rng.permutation(labels)[:samples])
    figures["unmerged labels split"] = [len(find_senses(neighbourhood)) > 1 for neighbourhood in unmerged]
    return figures
