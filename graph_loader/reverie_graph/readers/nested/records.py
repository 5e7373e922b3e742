"""Where a JSON file's images are: at its top, or at a path within it."""

import re
from collections.abc import Iterator
from typing import Any

from reverie_graph.readers import names
from reverie_graph.readers.files import InputFile, json_stream, without_picture_suffix

Records = Iterator[tuple[int, Any]]

_LIST = re.compile(r"\[\*?\]$")


def images_at(file: InputFile, path: str) -> tuple[InputFile, Records]:
    """Return the file, counting lines or records, and its images. An object's values gain their keys."""
    if not (path := _LIST.sub("", path)):
        file = json_stream.numbered(file)
        return file, json_stream.records(file)
    file = file.counting("record")
    return file, _within(file, path)


def as_rows(file: InputFile) -> tuple[InputFile, Records]:
    """Return the same for a table, where the keys of an object of images become a column of ids."""
    path = file.options.images_path or "*" * _is_map_of_images(json_stream.numbered(file))
    file, records = images_at(file, path)
    return file, _keyed(records) if path.endswith("*") else records


def _is_map_of_images(file: InputFile) -> bool:
    is_object = file.unit != "line" and (start := file.start()).startswith("{")
    keys = next(iter(json_stream.first_records(start)), ()) if is_object else ()
    return bool(keys) and all(names.looks_like_id(key) and not names.is_label_name(key) for key in keys)


def _keyed(records: Records) -> Records:
    are_scores = None  # whether each image is just labels and their scores, as the first with any keys shows
    for number, record in records:
        is_object = isinstance(value := record["_value"], dict)
        if are_scores is None and is_object and value:
            are_scores = all(isinstance(own, float) and 0 <= own <= 1 for own in value.values())
        row = value if is_object and not are_scores else {"labels": value}
        yield number, row | {"image_id": record["_key"]}


def _within(file: InputFile, path: str) -> Records:
    prefix, number = path.replace('"', "").replace("[*]", "[]").replace("[]", ".item").removeprefix("."), 0
    if path.endswith("*"):
        pairs = json_stream.items(file, prefix.removesuffix("*").removesuffix("."), pairs=True)
        for number, (key, value) in enumerate(pairs, 1):
            more = {"_key": key, "_stem": without_picture_suffix(key), "_value": value}
            yield number, value | more if isinstance(value, dict) else more
    else:
        for number, value in enumerate(json_stream.items(file, f"{prefix}.item"), 1):
            yield number, value
    if not number and file.options.images_path:
        raise file.error(f"has no images at {path!r}. For a list say a.b, and for an object's values a.b.*")
