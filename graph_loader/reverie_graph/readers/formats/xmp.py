"""XMP sidecars, in which photo libraries keep a picture's keywords."""

from collections.abc import Iterator

from reverie_graph.limits import MAX_DOCUMENT_BYTES
from reverie_graph.readers.files import InputFile, xml_stream
from reverie_graph.readers.values import Record


def read(file: InputFile) -> Iterator[Record]:
    for element in xml_stream.children(file, MAX_DOCUMENT_BYTES):
        yield 0, file.stem, [keyword.text or "" for keyword in element.iterfind(".//subject/*/li")], None
