"""Pictures with boxes. A picture is {label: box in fractions, or None}."""

import numpy as np
from scipy import sparse

from reverie_graph.graph import BOX_SCALE, Boxes, Images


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


def area(box):
    return (box[2] - box[0]) * (box[3] - box[1])


def shared(a, b):
    return max(min(a[2], b[2]) - max(a[0], b[0]), 0) * max(min(a[3], b[3]) - max(a[1], b[1]), 0)


def overlap(a, b):
    return shared(a, b) / (area(a) + area(b) - shared(a, b))


def centre(box):
    return (box[0] + box[2]) / 2, (box[1] + box[3]) / 2
