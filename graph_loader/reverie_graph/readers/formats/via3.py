"""A project of VIA 3. Its regions point into lists of files and of options, which no path can follow."""

from collections.abc import Iterator
from typing import Any

from reverie_graph.boxes import IN_PIXELS
from reverie_graph.readers import names
from reverie_graph.readers.boxes.shapes import records_of
from reverie_graph.readers.files import InputFile, json_stream
from reverie_graph.readers.values import Record, text_of

# A region's first number says which shape it is. The others than these are points or outlines.
_SHAPES = {2: ("x", "y", "w", "h"), 3: ("cx", "cy", "r"), 4: ("cx", "cy", "rx", "ry")}


def read(file: InputFile) -> Iterator[Record]:
    with file.expecting("VIA 3 project", LookupError, TypeError, AttributeError):
        attributes, files, views = (
            dict(json_stream.items(file, part, pairs=True)) for part in ("attribute", "file", "view")
        )
        key = _label_attribute(file, attributes)
        options = attributes[key].get("options") or {}
        file.understood(f"labels in the attribute {attributes[key]['aname'][:40]!r}")
        for _, region in file.each(json_stream.items(file, "metadata", pairs=True), "region"):
            picture = text_of(files[str(views[str(region["vid"])]["fid_list"][0])]["fname"])
            image = picture + "".join(f"@{time}" for time in region.get("z") or ())  # a moment of a video
            value = text_of(region["av"].get(key))
            labels = [text_of(options.get(own) or own) for own in value.split(",")] if options else [value]
            kind, *numbers = region.get("xy") or [None]
            shape = (
                dict(zip(_SHAPES[kind], numbers, strict=False)) if kind in _SHAPES else {"outline": numbers}
            )
            yield from records_of(file, image, [(labels, shape, {})], known=IN_PIXELS)


def _label_attribute(file: InputFile, attributes: dict[str, Any]) -> str:
    keys = {own["aname"]: key for key, own in attributes.items()}
    found = list(file.options.label_columns) or list(filter(names.may_name_labels, keys)) or list(keys)
    if len(found) != 1 or found[0] not in keys:
        raise file.error(
            f"it is not certain which attribute holds the labels: {names.listed(list(keys))}. "
            "Name one with --label-column."
        )
    return keys[found[0]]
