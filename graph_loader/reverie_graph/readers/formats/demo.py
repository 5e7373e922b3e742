"""The demo, which is generated and has no file."""

from collections.abc import Iterator
from itertools import repeat

from reverie_graph.boxes import IN_FRACTIONS
from reverie_graph.demo.images import generate
from reverie_graph.readers.files import InputFile
from reverie_graph.readers.values import NO_SIZE, Record


def read(file: InputFile) -> Iterator[Record]:
    images = generate()
    file.is_exact = True
    yield from zip(repeat(0), images.ids, images.labels, repeat(None))
    corners = zip(*images.corners.T.tolist(), strict=True)  # a list for each box would slow the collector
    boxes = zip(repeat(IN_FRACTIONS), corners, repeat(NO_SIZE))
    yield from zip(repeat(0), map(images.ids.__getitem__, images.box_images), zip(images.box_labels), boxes)
