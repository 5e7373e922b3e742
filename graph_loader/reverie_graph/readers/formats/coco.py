"""COCO and LVIS. An image's labels are its annotations' categories; LVIS's negative lists are not read."""

from collections.abc import Iterator
from typing import Any

from reverie_graph.boxes import BoxForm
from reverie_graph.readers.boxes.shapes import records_of, traits_of
from reverie_graph.readers.files import InputFile, json_stream
from reverie_graph.readers.nested.paths import getter
from reverie_graph.readers.values import NO_SIZE, BadValue, Record, text_of

_BOXES = BoxForm("xywh")
_picture = getter("file_name || filename || coco_url")


def read(file: InputFile) -> Iterator[Record]:
    # The three lists come in any order, and the annotations are too many to hold, so each has its own pass.
    names: dict[str, str] = {}
    sizes: dict[str, tuple[Any, Any]] = {}
    with file.expecting("COCO file", KeyError, TypeError, AttributeError):
        for category in file.each(json_stream.items(file, "categories.item"), "category"):
            _enter(names, text_of(category["id"]), name := text_of(category["name"]), "category", "names")
            if isinstance(synonyms := category.get("synonyms"), list):
                file.synonyms[name] = {synonym for synonym in synonyms if isinstance(synonym, str)}
        if not names:
            raise file.error(
                'has no "categories", so it is not COCO or LVIS object annotations. '
                + "If each image holds its own labels, say --images-path images." * file.contains('"images"')
            )
        for image in file.each(json_stream.items(file, "images.item"), "image"):
            _enter(
                file.pictures, key := text_of(image["id"]), str(_picture(image) or ""), "image", "file names"
            )
            sizes[key] = image.get("width"), image.get("height")
            yield file.number, key, (), None
        for annotation in file.each(json_stream.items(file, "annotations.item"), "annotation"):
            if (key := text_of(annotation["image_id"])) not in sizes and sizes:
                raise BadValue(f'its image_id, {key[:40]}, is not among the "images"')
            for part in annotation.get("segments_info", [annotation]):  # the panoptic form groups them
                if (category := text_of(part["category_id"])) not in names:
                    raise BadValue(f'category {category[:40]} is not among the "categories"')
                shape = box if type(box := part.get("bbox")) is list and box else part
                thing = [names[category]], shape, traits_of(part)
                yield from records_of(file, key, [thing], sizes.get(key, NO_SIZE), _BOXES)


def _enter(by_id: dict[str, str], key: str, name: str, kind: str, what: str) -> None:
    if by_id.setdefault(key, name) != name:
        raise BadValue(
            f"the {kind} id {key[:40]} has two {what}, {by_id[key][:60]!r} and {name[:60]!r}. "
            "If this file was joined from several, load those instead"
        )
