"""Counting where labels are: a histogram for each label and each pair, on the grids of `grid.py`.

Each image adds its own counts and nothing else, so a graph that learns and forgets holds exactly the
histograms of a fresh load. A label counts once an image, by its largest box and its number of boxes.
"""

from bisect import bisect_left
from collections.abc import Iterator
from dataclasses import dataclass
from itertools import pairwise

import numpy as np
from numpy.typing import NDArray
from scipy import sparse

from reverie_graph.counting import grid
from reverie_graph.counting.histograms import EMPTY, Histogram, Histograms, run_bounds
from reverie_graph.graph import BOX_SCALE, Boxes, Images

_SORTED_AT_ONCE = 1 << 21  # pairs of boxes; this bounds the working memory
_MEASURED_AT_ONCE = 1 << 14  # and this keeps it in the processor's cache
_VIEW_STARTS = np.array(
    [
        0,
        grid.OFFSET_START,
        *range(grid.BOX_START, grid.PAIR_COUNT_START, grid.VIEW_CELLS),
        *range(grid.PAIR_COUNT_START, grid.PAIR_CELLS, grid.MOST_COUNTED),
    ],
    np.float64,
)[:, None]
# For each cell of the relations' view, whether each relation holds there.
HOLDS = np.arange(grid.RELATION_CELLS, dtype=np.int32)[:, None] >> np.arange(len(grid.RELATIONS)) & 1


@dataclass(frozen=True, eq=False)
class Geometry:
    """The histograms of some images. Only labels with a box, and pairs boxed together, have one."""

    labels: NDArray[np.int32]  # indices, in name order
    of_labels: Histograms
    pairs: NDArray[np.int32]  # two indices a row, the earlier name first; the rows are in name order
    of_pairs: Histograms

    def histogram(self, a: int, b: int) -> Histogram:
        """Return a pair's histogram, or for one label twice its own. Indices must follow name order."""
        if a == b:
            rows, histograms = range(*self.labels.searchsorted([a, a + 1])), self.of_labels
        else:
            first, end = bisect_left(self.pairs[:, 0], a), bisect_left(self.pairs[:, 0], a + 1)
            rows, histograms = (
                range(*first + self.pairs[first:end, 1].searchsorted([b, b + 1])),
                self.of_pairs,
            )
        return histograms[rows[0]] if rows else EMPTY


def count_geometry(images: Images, name_ranks: NDArray[np.integer] | None = None) -> Geometry:
    """Count the images' boxes. `name_ranks` is needed where the labels' indices do not follow name order."""
    indices, image_ends, corners, counts = _largest_boxes(images, name_ranks)
    count_cells = np.minimum(counts, grid.MOST_COUNTED) - 1
    ranks = (indices if name_ranks is None else name_ranks[indices]).astype(np.int64)
    by_label = ranks.argsort()
    label_bounds = run_bounds(ranks[by_label])
    labels = indices[by_label[label_bounds[:-1]]].astype(np.int32)
    fractions = corners / BOX_SCALE
    of_labels = [
        _count_runs(bounds, grid.label_cells(fractions.take(batch, axis=1), count_cells[batch]))
        for batch, bounds in _in_batches(by_label, label_bounds)
    ]

    box_cells = grid.box_cell(fractions)
    pairs, of_pairs = [], []
    for first, second, bounds in _meetings(ranks, image_ends, by_label, label_bounds):
        a, b = fractions.take(first, axis=1), fractions.take(second, axis=1)
        relations = grid.relation_cell(corners.take(first, axis=1), corners.take(second, axis=1))
        cells = [relations, grid.offset_cell(a, b), box_cells[first], box_cells[second]]
        cells += [*grid.joint_cells(a, b), count_cells[first], count_cells[second]]
        of_pairs.append(_count_runs(bounds, np.array(cells) + _VIEW_STARTS))
        pairs.append(indices[np.array([first[bounds[:-1]], second[bounds[:-1]]]).T])
    return Geometry(
        labels, Histograms.join(of_labels), np.concatenate(pairs, dtype=np.int32), Histograms.join(of_pairs)
    )


def relation_images(of_pairs: Histograms) -> tuple[NDArray[np.int64], NDArray[np.int64]]:
    """Return each pair's boxed images, and a row for each of `grid.RELATIONS`: those in which it holds."""
    found = np.flatnonzero(of_pairs.cells < grid.RELATION_CELLS)
    cells = sparse.csr_array(
        (of_pairs.counts[found], of_pairs.cells[found], found.searchsorted(of_pairs.bounds)),
        (len(of_pairs), grid.RELATION_CELLS),
    )
    return cells.sum(axis=1, dtype=np.int64), (cells @ HOLDS).T


def _largest_boxes(
    images: Images, name_ranks: NDArray[np.integer] | None
) -> tuple[NDArray[np.int32], NDArray[np.int64], NDArray[np.float64], NDArray[np.int32]]:
    """Return, for each boxed link by image and name: its label, image's end, corners and count."""
    boxes = images.boxes or Boxes(np.zeros(1, np.int32), np.zeros((0, 4), np.int32))
    links = (boxes.bounds[1:] > boxes.bounds[:-1]).nonzero()[0]
    image_bounds = links.searchsorted(images.has_label.indptr)
    image_ends = image_bounds[1:].repeat(image_bounds[1:] - image_bounds[:-1])
    indices = images.has_label.indices
    if name_ranks is not None:
        links = links[np.lexsort((name_ranks[indices[links]], image_ends))]
    corners = boxes.corners[boxes.bounds[links]].T.astype(np.float64, order="C")
    return indices[links], image_ends, corners, boxes.bounds[links + 1] - boxes.bounds[links]


def _meetings(
    ranks: NDArray[np.int64],
    image_ends: NDArray[np.int64],
    by_label: NDArray[np.int64],
    label_bounds: NDArray[np.int64],
) -> Iterator[tuple[NDArray[np.int64], NDArray[np.int64], NDArray[np.int64]]]:
    """Yield every two links that share an image, in batches of whole pairs, with each pair's bounds."""
    partners = image_ends[by_label] - by_label - 1  # the later links of the same image
    before = np.concatenate([[0], partners.cumsum()])
    for low, high in _ranges(before[label_bounds], _SORTED_AT_ONCE):
        span = slice(label_bounds[low], label_bounds[high])
        first = by_label[span].repeat(partners[span])
        earlier_partners = np.arange(before[span.start], before[span.stop]) - before[span].repeat(
            partners[span]
        )
        second = first + 1 + earlier_partners
        keys = ranks[first] << 32 | ranks[second]
        order = keys.argsort()
        for batch, bounds in _in_batches(order, run_bounds(keys[order])):
            yield first[batch], second[batch], bounds


def _in_batches(
    items: NDArray[np.int64], bounds: NDArray[np.int64]
) -> Iterator[tuple[NDArray[np.int64], NDArray[np.int64]]]:
    """Yield the items in batches of whole runs, with the runs' bounds in each."""
    for low, high in _ranges(bounds, _MEASURED_AT_ONCE):
        yield items[bounds[low] : bounds[high]], bounds[low : high + 1] - bounds[low]


def _ranges(bounds: NDArray[np.int64], size: int) -> list[tuple[int, int]]:
    """Divide runs into one or more ranges of runs, with about `size` items in each."""
    runs = len(bounds) - 1
    if bounds[-1] <= size:
        return [(0, runs)]
    return list(pairwise(sorted({*bounds.searchsorted(np.arange(0, bounds[-1], size)).tolist(), runs})))


def _count_runs(bounds: NDArray[np.int64], cells: NDArray[np.float64]) -> Histograms:
    runs = len(bounds) - 1
    return Histograms.count(np.arange(runs).repeat(bounds[1:] - bounds[:-1]), cells, runs)
