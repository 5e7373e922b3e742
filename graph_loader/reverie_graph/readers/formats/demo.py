"""The demo, which is generated and has no file."""

from collections.abc import Iterator
from itertools import repeat

from reverie_graph.boxes import BoxForm
from reverie_graph.demo.images import generate
from reverie_graph.readers.files import InputFile
from reverie_graph.readers.findings import Finding, Terms
from reverie_graph.readers.values import BLANK


def read(file: InputFile) -> Iterator[Finding]:
    images = generate()
    yield Terms(boxes=BoxForm("xyxy", "fractions", is_certain=True), is_exact=True)
    yield from zip(repeat(0), images.ids, images.labels, repeat(None))
    boxes = zip(*images.corners.T.tolist(), repeat(BLANK), repeat(BLANK))
    yield from zip(repeat(0), map(images.ids.__getitem__, images.box_images), zip(images.box_labels), boxes)
