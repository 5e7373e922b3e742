"""Visual Genome's objects.json. An image's labels are all the names of its objects."""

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
    for number, image in json_stream.records(file):
        try:
            labels: list[str] = []
            for thing in image["objects"]:
                names = thing["names"] if "names" in thing else thing["name"]
                labels += map(text_of, names if isinstance(names, list) else [names])
            image_id = text_of(image["image_id"] if "image_id" in image else image["id"])
        except (KeyError, TypeError) as error:
            raise file.error('is not an "image_id" with "objects" that have "names".', number) from error
        yield number, image_id, labels, None
