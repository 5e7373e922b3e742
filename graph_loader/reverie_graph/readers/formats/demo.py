"""The demo, which is generated and has no file."""

from collections.abc import Iterator

from reverie_graph.boxes import BoxForm
from reverie_graph.demo.images import generate
from reverie_graph.readers.files import InputFile
from reverie_graph.readers.findings import Finding, Terms
from reverie_graph.readers.values import BLANK


def read(file: InputFile) -> Iterator[Finding]:
    images = generate()
    yield Terms(boxes=BoxForm("xyxy", "fractions", is_certain=True), is_exact=True)
    for name, labels in images.labels.items():
        yield 0, name, labels, None
    for (name, label), *corners in zip(images.boxed, *images.corners.T.tolist(), strict=True):
        yield 0, name, (label,), (*corners, BLANK, BLANK)
