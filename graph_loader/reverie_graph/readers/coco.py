"""COCO and LVIS. An image's labels are its annotations' categories; LVIS's negative lists are not read."""

from collections.abc import Iterator

from reverie_graph.readers import json_stream
from reverie_graph.readers.files import InputFile
from reverie_graph.readers.findings import (
    Finding,
    Synonyms,
    Terms,
)
from reverie_graph.readers.values import text_of


def read(file: InputFile) -> Iterator[Finding]:
    # The three lists come in any order, and the annotations are too many to hold, so each has its own pass.
    file, number = file.counting("category"), 0
    try:
        names = {}
        for number, category in enumerate(json_stream.items(file, "categories.item"), 1):  # noqa: B007
            names[text_of(category["id"])] = (text_of(category["name"]),)
            if isinstance(synonyms := category.get("synonyms"), list):
                yield Synonyms(
                    text_of(category["name"]), [name for name in synonyms if isinstance(name, str)]
                )
        if not names:
            raise file.error('has no "categories", so it is not COCO or LVIS object annotations.')

        file = file.counting("image")
        yield Terms(file.unit)
        for number, image in enumerate(json_stream.items(file, "images.item"), 1):
            yield number, text_of(image["id"]), (), None

        file = file.counting("annotation")
        yield Terms(file.unit)
        for number, annotation in enumerate(json_stream.items(file, "annotations.item"), 1):
            image = text_of(annotation["image_id"])
            for part in annotation.get("segments_info", [annotation]):  # the panoptic form groups them
                if (category := text_of(part["category_id"])) not in names:
                    raise file.error(f'category {category[:40]} is not among the "categories".', number)
                yield number, image, names[category], None
    except KeyError as error:
        raise file.error(f'has no "{error.args[0]}".', number) from error
    except (TypeError, AttributeError) as error:
        raise file.error(f"is not in COCO's form: {error}.", number) from error
