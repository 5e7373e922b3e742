"""Pictures with boxes, and layouts from them. A picture is {label: box in fractions, or None}."""

from itertools import combinations

import numpy as np
from scipy import sparse

from reverie_graph.counting.geometry import count_geometry
from reverie_graph.graph import BOX_SCALE, Boxes, Images
from reverie_server.layout.layout import lay_out
from reverie_server.layout.models import prepare_label, prepare_pair


class Placer:
    """Lays scenes out from some images, with no service around it."""

    def __init__(self, images, names):
        counted = count_geometry(images, np.argsort(np.argsort(names)))
        self.labels = {
            names[index]: prepare_label(counted.of_labels[row]) for row, index in enumerate(counted.labels)
        }
        self._histograms = {
            (names[a], names[b]): counted.of_pairs[row] for row, (a, b) in enumerate(counted.pairs)
        }
        self._pairs = {}

    @classmethod
    def of(cls, pictures):
        names = sorted({label for picture in pictures for label in picture})
        return cls(images_of(pictures, names), names)

    def layout(self, labels, seed=None, **options):
        for pair in combinations(sorted(labels), 2):
            if pair not in self._pairs and pair in self._histograms:
                self._pairs[pair] = prepare_pair(self._histograms[pair])
        rng = np.random.default_rng(seed) if options.get("temperature") else None
        return lay_out(labels, self.labels, self._pairs, rng=rng, **options)


def images_of(pictures, labels):
    """Return the pictures as `Images`, with the labels indexed in the order given."""
    indices = {name: index for index, name in enumerate(labels)}
    rows = [sorted((indices[name], box) for name, box in picture.items()) for picture in pictures]
    links = [link for row in rows for link in row]
    has_label = sparse.csr_array(
        (np.ones(len(links), np.int32), [index for index, _ in links], np.cumsum([0, *map(len, rows)])),
        (len(pictures), len(labels)),
    )
    boxed = np.array([link for link, (_, box) in enumerate(links) if box], int)
    corners = np.rint(np.reshape([box for _, box in links if box], (-1, 4)) * BOX_SCALE).astype(np.int32)
    boxes = Boxes.gather(boxed, corners, len(links)) if len(boxed) else None
    return Images([f"{number:06}" for number in range(len(pictures))], has_label, boxes)


def random_box(rng):
    """Return a box that is often tiny, or on an edge, or the whole picture."""
    while True:
        ends = np.where(
            rng.random((2, 2)) < 0.3, rng.choice([0, 1e-5, 0.5, 1 - 1e-5, 1], (2, 2)), rng.random((2, 2))
        )
        low, high = np.sort(ends.round(5), axis=0)
        if (low < high).all():
            return (*low.tolist(), *high.tolist())


def random_pictures(rng, labels, count):
    return [
        {name: random_box(rng) if rng.random() < 0.8 else None for name in labels if rng.random() < 0.6}
        for _ in range(count)
    ]
