"""Whole counts from a matrix of probabilities.

P(b|a) is n(a,b) / n(a), so n(a) is a multiple of every denominator in its row. Across an edge,
n(a) P(b|a) = n(b) P(a|b), which fixes each connected part of the graph up to one factor. The least is taken.
"""

import math
from fractions import Fraction

import numpy as np
from numpy.typing import NDArray
from scipy import sparse
from scipy.sparse.csgraph import connected_components

from reverie_graph.counting.label_numbers import NO_LABEL, LabelNumbers
from reverie_graph.graph import LabelGraph
from reverie_graph.readers.files import InputFile, Probabilities
from reverie_graph.readers.values import BadValue

MAX_LABEL_IMAGES = 1_000_000  # twelve digits, as Python 2 may print, tell such fractions apart
_TOLERANCE = 1e-11


def recover(file: InputFile, rows: Probabilities) -> LabelGraph:
    """Return the graph with the smallest whole counts that give these probabilities."""
    if file.options.merge_labels:
        raise file.error("holds no images, so its labels cannot be merged.")
    label_numbers = LabelNumbers(file.options)
    try:
        labels, p, stated = _matrices(label_numbers, rows)
        label_images = _stated_label_images(p, stated)
        if label_images is None or _misfit(p, label_images) is not None:
            label_images = _least_label_images(p)
            counts = "the smallest whole counts that fit were recovered"
        else:
            counts = "its counts fit its probabilities, and were kept"
    except BadValue as problem:
        raise file.error(str(problem)) from None
    if (misfit := _misfit(p, label_images)) is not None:
        a, b = (labels[at] for at in misfit)
        raise file.error(f"{_NO_COUNTS} P({b!r} given {a!r}) is one that does not fit.")
    pairs = _pair_images(p, label_images)
    total = _total_images(file, label_images, pairs)
    file.understood(counts)
    file.summary.count("labels dropped by the list", len(label_numbers.dropped))
    file.summary.labels_read = len(labels)
    if file.options.total_images is None:
        estimate = f"The number of images is an estimate: the counts need at least {total:,}."
        file.summary.warnings.append(f"{estimate} Give the true number with --total-images.")
    return LabelGraph(labels, label_images.astype(np.int32), pairs, total, None)


_NO_COUNTS = (
    f"no whole counts of up to {MAX_LABEL_IMAGES:,} images a label give these probabilities: they may have "
    "been rounded or edited."
)


def _matrices(
    label_numbers: LabelNumbers, rows: Probabilities
) -> tuple[list[str], sparse.csr_array, sparse.csr_array]:
    """Return the labels in order, P(b|a), and the stated n(a,b) with NaN for none."""
    spelt: dict[int, str] = {}
    for spelling in rows:
        if (number := label_numbers[spelling]) != NO_LABEL and spelt.setdefault(number, spelling) != spelling:
            raise BadValue(
                f"{spelling!r} and {spelt[number]!r} are one label, and without images cannot be merged."
            )
    entries = [
        (label_numbers[a], label_numbers[b], math.nan if count is None else count, p)
        for a, row in rows.items()
        for b, (count, p) in row.items()
    ]
    labels = sorted(label_numbers.numbers)
    if not labels:
        raise BadValue("holds no labels.")
    position = np.argsort([label_numbers.numbers[label] for label in labels]).astype(np.int32)
    table = np.array(entries, float).reshape(-1, 4)
    table = table[(table[:, :2] != NO_LABEL).all(axis=1) & (table[:, 0] != table[:, 1])]
    ends = position[table[:, 0].astype(int)], position[table[:, 1].astype(int)]
    stated, p = (sparse.csr_array((table[:, at], ends), (len(labels),) * 2) for at in (2, 3))
    one_way = ((p != 0) > (p.T != 0)).tocoo()
    if one_way.nnz:
        a, b = labels[one_way.row[0]], labels[one_way.col[0]]
        raise BadValue(f"has P({b!r} given {a!r}) but not the reverse, so no counts can fit.")
    return labels, p, stated


def _sources(p: sparse.csr_array) -> NDArray[np.intp]:
    return np.repeat(np.arange(p.shape[0]), np.diff(p.indptr))


def _stated_label_images(p: sparse.csr_array, stated: sparse.csr_array) -> NDArray[np.int64] | None:
    implied = stated.data / p.data
    if not p.nnz or not (implied < 2**31).all():  # a NaN, for a count that is not stated, fails this too
        return None
    label_images = np.ones(p.shape[0], np.int64)
    label_images[_sources(p)] = np.rint(implied).clip(1)
    return label_images


def _least_label_images(p: sparse.csr_array) -> NDArray[np.int64]:
    values, value_of = np.unique(p.data, return_inverse=True)
    fractions = [Fraction(value).limit_denominator(MAX_LABEL_IMAGES) for value in values.tolist()]
    if 0 in fractions:
        raise BadValue(_NO_COUNTS)
    # Both directions exist, so the transpose lists each edge's reverse in the same position.
    reverse_of = sparse.csr_array((np.arange(p.nnz), p.indices, p.indptr), p.shape).T.tocsr().data
    denominators = np.array([fraction.denominator for fraction in fractions], np.int64)[value_of]

    label_images = np.zeros(p.shape[0], np.int64)
    reached = np.zeros(p.shape[0], bool)
    for root in np.unique(connected_components(p)[1], return_index=True)[1].tolist():
        ratios, scale = {root: Fraction(1)}, 1  # n(a) / n(root), and the least n(root) so far
        reached[root] = True
        queue = [root]
        for a in queue:
            edges = np.arange(p.indptr[a], p.indptr[a + 1])
            for denominator in set(denominators[edges].tolist()):
                scale = math.lcm(scale, (ratios[a] / denominator).denominator)
                if not 1 <= scale * ratios[a] <= MAX_LABEL_IMAGES:
                    raise BadValue(_NO_COUNTS)
            for edge in edges[~reached[p.indices[edges]]].tolist():
                b = int(p.indices[edge])
                ratios[b] = ratios[a] * fractions[value_of[edge]] / fractions[value_of[reverse_of[edge]]]
                reached[b] = True
                queue.append(b)
        if scale * max(ratios.values()) > MAX_LABEL_IMAGES:
            raise BadValue(_NO_COUNTS)
        label_images[queue] = [int(scale * ratios[a]) for a in queue]
    return label_images


def _pair_images(p: sparse.csr_array, label_images: NDArray[np.int64]) -> sparse.csr_array:
    shared = np.rint(p.data * label_images[_sources(p)]).astype(np.int32)
    return sparse.csr_array((shared, p.indices, p.indptr), p.shape)


def _misfit(p: sparse.csr_array, label_images: NDArray[np.int64]) -> tuple[int, int] | None:
    """Return an edge whose count is not whole, or differs from its reverse's."""
    pairs, sources = _pair_images(p, label_images), _sources(p)
    wrong = np.abs(pairs.data / label_images[sources] - p.data) > _TOLERANCE
    wrong |= (pairs.data != pairs.T.tocsr().data) | (pairs.data == 0)
    return (int(sources[wrong.argmax()]), int(p.indices[wrong.argmax()])) if wrong.any() else None


def _total_images(file: InputFile, label_images: NDArray[np.int64], pairs: sparse.csr_array) -> int:
    # With k labels on an image, the n(a) add up to Σk and the n(a,b) to Σk² − Σk; and (Σk)² ≤ N Σk².
    occurrences = int(label_images.sum())
    by_sizes = -(-(occurrences**2) // (occurrences + int(pairs.sum(dtype=np.int64))))
    either = label_images[_sources(pairs)] + label_images[pairs.indices] - pairs.data
    least = max(by_sizes, int(either.max(initial=0)), int(label_images.max()))
    given = file.options.total_images
    if given is not None and given < least:
        raise file.error(f"its counts need at least {least:,} images, but --total-images is {given:,}.")
    return given or least
