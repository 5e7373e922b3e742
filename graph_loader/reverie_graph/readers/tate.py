"""Tate's artwork records. The id is `acno`, and the labels are the third level of `subjects`."""

from collections.abc import Iterator

from reverie_graph.readers import json_stream
from reverie_graph.readers.files import InputFile
from reverie_graph.readers.findings import (
    Finding,
    Terms,
)
from reverie_graph.readers.values import text_of


def read(file: InputFile) -> Iterator[Finding]:
    file = json_stream.numbered(file)
    yield Terms(file.unit)
    for number, artwork in json_stream.records(file):
        try:
            subjects = [artwork.get("subjects") or {}]
            for _ in range(3):
                subjects = [child for subject in subjects for child in subject.get("children") or ()]
            record = (
                number,
                text_of(artwork["acno"]),
                [text_of(subject["name"]) for subject in subjects],
                None,
            )
        except (KeyError, TypeError, AttributeError) as error:
            raise file.error(
                'is not a Tate artwork, with "acno" and a tree of "subjects".', number
            ) from error
        yield record
