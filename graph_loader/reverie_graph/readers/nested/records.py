"""Where a JSON file's images are: at its top, or at a path within it."""

import re
from collections.abc import Iterator
from itertools import islice
from typing import Any

from reverie_graph.readers.files import InputFile, json_stream, without_picture_suffix

Records = Iterator[tuple[int, Any]]


def first_images(file: InputFile) -> list[Any]:
    """Return the records that show a file's form. A tool's may stand within an object of the user's own."""
    if path := file.options.images_path:
        return [record for _, record in islice(images_at(file, path), 10)]
    return json_stream.first_records(file.start())


def images_at(file: InputFile, path: str) -> Records:
    """Yield each image with its line or record number. An object's values gain their keys."""
    if not (path := re.sub(r"\[\*?\]$", "", path)):
        yield from json_stream.records(file)
        return
    file.unit, number, is_map = "record", 0, path.endswith("*")
    prefix = path.replace('"', "").replace("[*]", "[]").replace("[]", ".item").removeprefix(".")
    prefix = prefix.removesuffix("*").removesuffix(".") if is_map else f"{prefix}.item"
    for number, image in enumerate(json_stream.items(file, prefix, pairs=is_map), 1):
        if is_map:
            key, value = image
            image = {"_key": key, "_stem": without_picture_suffix(key), "_value": value}
            image = value | image if isinstance(value, dict) else image
        yield number, image
    if not number and file.options.images_path:
        raise file.error(f"has no images at {path!r}. For a list say a.b, and for an object's values a.b.*")
