"""The histograms that layouts are made from."""

import numpy as np
import pytest

from reverie_graph import changes
from reverie_graph.changes import Change
from reverie_graph.counting import geometry, grid
from reverie_graph.counting.geometry import count_geometry
from reverie_graph.counting.histograms import EMPTY, total
from reverie_graph.graph import Boxes, Images
from tests.support.boxed import images_of, random_box, random_pictures

LABELS = list("abcdef")


def by_name(pictures, labels=LABELS):
    counted = count_geometry(images_of(pictures, labels), np.argsort(np.argsort(labels)))
    names = [labels[index] for index in counted.labels] + [(labels[a], labels[b]) for a, b in counted.pairs]
    return dict(zip(names, [*counted.of_labels, *counted.of_pairs], strict=True))


def plain(histograms):
    return {
        key: (cells.tolist(), counts.tolist()) for key, (cells, counts) in histograms.items() if len(cells)
    }


@pytest.mark.parametrize("seed", range(3))
def test_learning_and_forgetting_one_at_a_time_gives_a_fresh_count(seed):
    pictures = random_pictures(np.random.default_rng(seed), LABELS, 60)
    held = by_name(pictures[:20])
    for picture in pictures[20:]:
        held |= {key: total([held.get(key, EMPTY), part]) for key, part in by_name([picture]).items()}
    for picture in pictures[:58]:
        held |= {key: total([held[key]], [part]) for key, part in by_name([picture]).items()}
    assert plain(held) == plain(by_name(pictures[58:]))


def test_neither_index_order_nor_batches_matter(monkeypatch):
    pictures = random_pictures(np.random.default_rng(0), LABELS, 80)
    expected = list(plain(by_name(pictures)).items())
    assert list(plain(by_name(pictures, list("dfaceb"))).items()) == expected
    monkeypatch.setattr(geometry, "_SORTED_AT_ONCE", 70)
    monkeypatch.setattr(geometry, "_MEASURED_AT_ONCE", 30)
    assert list(plain(by_name(pictures)).items()) == expected


def test_each_image_counts_once_in_each_view():
    rng = np.random.default_rng(1)
    specks = {"a": (0, 0, 1e-5, 1e-5), "b": (1 - 1e-5, 1 - 1e-5, 1, 1)}
    pictures = [specks, *({"a": random_box(rng), "b": random_box(rng)} for _ in range(999))]
    histograms = by_name(pictures)
    assert histograms["a"].counts.sum() == 6 * 1000
    views = [0, grid.OFFSET_START, *range(grid.BOX_START, grid.PAIR_CELLS, grid.VIEW_CELLS)]
    views += [grid.PAIR_COUNT_START + grid.MOST_COUNTED, grid.PAIR_CELLS]
    cells, counts = histograms["a", "b"]
    assert np.histogram(cells, views, weights=counts)[0].tolist() == [1000] * 9


def test_measures_give_their_box_back():
    rng = np.random.default_rng(2)
    boxes = np.array([random_box(rng) for _ in range(2000)]).T
    assert grid.boxes_of(grid.measures_of(boxes)) == pytest.approx(boxes, abs=1e-9)


def test_a_label_counts_by_its_largest_box():
    images = images_of([{"a": (0.1, 0.1, 0.9, 0.9)}], ["a"])
    corners = np.array([[0, 0, 5, 5], *images.boxes.corners], np.int32)
    with_speck = Images(images.ids, images.has_label, Boxes.gather(np.zeros(2, int), corners, 1))
    cells = [count_geometry(some).of_labels.cells for some in (with_speck, images)]
    assert np.array_equal(*(some[some < grid.LABEL_COUNT_START] for some in cells))


def test_boxes_are_counted_for_each_label_and_for_each_side_of_a_pair():
    def image(**counts):
        return Change.of("", {label: [(0, 0, 9, 9 + n) for n in range(counts[label])] for label in counts})

    def counts(histogram, start):
        cells = zip(histogram.cells.tolist(), histogram.counts.tolist(), strict=True)
        return {cell - start + 1: images for cell, images in cells if 0 <= cell - start < grid.MOST_COUNTED}

    seen = [
        image(chair=4, table=1),
        image(chair=4, table=2),
        image(chair=45, table=1),
        image(chair=2, table=0),
    ]
    counted = count_geometry(changes.images_of(seen, {"chair": 0, "table": 1}))
    assert counts(counted.histogram(0, 0), grid.LABEL_COUNT_START) == {2: 1, 4: 2, 30: 1}
    assert counts(counted.histogram(0, 1), grid.PAIR_COUNT_START) == {4: 2, 30: 1}
    assert counts(counted.histogram(0, 1), grid.PAIR_COUNT_START + grid.MOST_COUNTED) == {1: 2, 2: 1}


@pytest.mark.parametrize("pictures", [[], [{}], [{"a": None, "b": None}]])
def test_no_boxes_give_no_histograms(pictures):
    counted = count_geometry(images_of(pictures, LABELS))
    assert len(counted.of_labels) == len(counted.of_pairs) == 0
