"""A project of VIA 3. Its regions point into lists of files and of options, which no path can follow."""

from collections.abc import Iterator
from typing import Any

from reverie_graph.boxes import BoxForm
from reverie_graph.readers import names
from reverie_graph.readers.boxes.shapes import corners, ellipse
from reverie_graph.readers.files import InputFile, json_stream
from reverie_graph.readers.findings import Finding, Terms, Understood
from reverie_graph.readers.values import BLANK, UNREADABLE, text_of

_RECTANGLE, _CIRCLE, _ELLIPSE = 2, 3, 4  # the first number of a region says which shape it is
_OUTLINES = (5, 6, 7, 8)


def read(file: InputFile) -> Iterator[Finding]:
    file = file.counting("region")
    yield Terms(file.unit, BoxForm("xyxy", "pixels", is_certain=True))
    with file.expecting("VIA 3 project", LookupError, TypeError, AttributeError):
        attributes, files, views = (
            dict(json_stream.items(file, part, pairs=True)) for part in ("attribute", "file", "view")
        )
        key = _label_attribute(file, attributes)
        options = attributes[key].get("options") or {}
        yield Understood(f"labels in the attribute {attributes[key]['aname'][:40]!r}")
        for number, (_, region) in enumerate(json_stream.items(file, "metadata", pairs=True), 1):
            picture = text_of(files[str(views[str(region["vid"])]["fid_list"][0])]["fname"])
            image = picture + "".join(f"@{time}" for time in region.get("z") or ())  # a moment of a video
            value = text_of(region["av"].get(key))
            labels = [text_of(options.get(own) or own) for own in value.split(",")] if options else [value]
            box = _box(*region["xy"]) if region.get("xy") else None
            yield number, image, labels, box and (*box, BLANK, BLANK)


def _label_attribute(file: InputFile, attributes: dict[str, Any]) -> str:
    keys = {own["aname"]: key for key, own in attributes.items()}
    found = list(file.options.label_columns) or list(filter(names.may_name_labels, keys)) or list(keys)
    if len(found) != 1 or found[0] not in keys:
        raise file.error(
            f"it is not certain which attribute holds the labels: {names.listed(list(keys))}. "
            "Name one with --label-column."
        )
    return keys[found[0]]


def _box(shape: int, *numbers: Any) -> tuple[float, ...] | None:
    try:
        if shape == _RECTANGLE:
            x, y, width, height = map(float, numbers)
            return x, y, x + width, y + height
        if shape in (_CIRCLE, _ELLIPSE):
            return ellipse(*(float(numbers[at]) for at in (0, 1, 2, -1)))
    except (TypeError, ValueError, IndexError):
        return UNREADABLE
    return corners(numbers[::2], numbers[1::2]) if shape in _OUTLINES else None
