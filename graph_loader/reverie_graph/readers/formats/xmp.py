"""XMP sidecars, in which photo libraries keep a picture's keywords."""

from collections.abc import Iterator

from reverie_graph.readers.files import InputFile, xml_elements
from reverie_graph.readers.values import Record


def read(file: InputFile) -> Iterator[Record]:
    keywords = xml_elements.root(file).iterfind(".//subject/*/li")
    yield 0, file.stem, [keyword.text or "" for keyword in keywords], None
