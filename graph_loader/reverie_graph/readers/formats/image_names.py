"""SOILIE's image_names.txt: lines of `id:label,label,…`, with repeats."""

from collections.abc import Iterator

from reverie_graph.readers.files import InputFile
from reverie_graph.readers.findings import Record


def read(file: InputFile) -> Iterator[Record]:
    for number, line in enumerate(file.lines(), 1):
        image, colon, labels = line.partition(":")
        if colon:
            yield number, image, labels.split(","), None
        elif line.strip():
            raise file.error(f"is not of the form id:label,label: {line.strip()[:60]!r}", number)
