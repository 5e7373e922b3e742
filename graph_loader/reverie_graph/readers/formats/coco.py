"""COCO and LVIS. An image's labels are its annotations' categories; LVIS's negative lists are not read."""

from collections.abc import Iterator
from typing import Any

from reverie_graph.boxes import BoxForm
from reverie_graph.readers.boxes.shapes import traits_of
from reverie_graph.readers.files import InputFile, json_stream
from reverie_graph.readers.findings import Finding, Pictures, Synonyms, Terms
from reverie_graph.readers.nested.paths import getter
from reverie_graph.readers.nested.things import Image, Thing, with_boxes
from reverie_graph.readers.values import BLANK, text_of

_NO_SIZE = (BLANK, BLANK)
_picture = getter("file_name || filename || coco_url")


def read(file: InputFile) -> Iterator[Finding]:
    # The three lists come in any order, and the annotations are too many to hold, so each has its own pass.
    names: dict[str, str] = {}
    pictures: dict[str, str] = {}
    sizes: dict[str, tuple[Any, Any]] = {}
    file, number = file.counting("category"), 0
    try:
        for number, category in enumerate(json_stream.items(file, "categories.item"), 1):
            key, name = text_of(category["id"]), text_of(category["name"])
            if names.setdefault(key, name) != name:
                raise file.error(_twice("category", key, "names", names[key], name), number)
            if isinstance(synonyms := category.get("synonyms"), list):
                yield Synonyms(name, [synonym for synonym in synonyms if isinstance(synonym, str)])
        if not names:
            raise file.error(
                'has no "categories", so it is not COCO or LVIS object annotations. '
                "If each image holds its own labels, say --images-path images."
            )

        file = file.counting("image")
        yield Terms(file.unit)
        for number, image in enumerate(json_stream.items(file, "images.item"), 1):
            key, picture = text_of(image["id"]), str(_picture(image) or "")
            if pictures.setdefault(key, picture) != picture:
                raise file.error(_twice("image", key, "file names", pictures[key], picture), number)
            sizes[key] = image.get("width", BLANK), image.get("height", BLANK)
            yield number, key, (), None
        yield Pictures(pictures)

        file = file.counting("annotation")

        def annotations() -> Iterator[Image]:
            nonlocal number
            for number, annotation in enumerate(json_stream.items(file, "annotations.item"), 1):
                key, things = text_of(annotation["image_id"]), list[Thing]()
                if sizes and key not in sizes:
                    raise file.error(f'its image_id, {key[:40]}, is not among the "images".', number)
                for part in annotation.get("segments_info", [annotation]):  # the panoptic form groups them
                    if (category := text_of(part["category_id"])) not in names:
                        raise file.error(f'category {category[:40]} is not among the "categories".', number)
                    box = part.get("bbox")
                    things.append(
                        ([names[category]], box if box and type(box) is list else part, traits_of(part))
                    )
                yield number, key, things, sizes.get(key, _NO_SIZE)

        yield from with_boxes(Terms(file.unit, BoxForm("xywh")), annotations())
    except KeyError as error:
        raise file.error(f'has no "{error.args[0]}".', number) from error
    except (TypeError, AttributeError) as error:
        raise file.error(f"is not in COCO's form: {error}.", number) from error


def _twice(kind: str, key: str, what: str, first: str, second: str) -> str:
    return (
        f"the {kind} id {key[:40]} has two {what}, {first[:60]!r} and {second[:60]!r}. "
        "If this file was joined from several, load those instead."
    )
