"""Reverie's own JSON Lines, as `reverie export --images` writes them. Nothing in them is guessed.

{"reverie": 1, "id": "a1", "labels": ["sofa"], "boxes": {"sofa": [[0.1, 0.5, 0.9, 1]]}, "synonyms": {…}}
"""

from collections.abc import Iterator
from typing import Any

from reverie_graph.boxes import BoxForm
from reverie_graph.readers.files import InputFile, json_stream
from reverie_graph.readers.findings import Finding, Synonyms, Terms
from reverie_graph.readers.values import BLANK, UNREADABLE, boxes_in, text_of

_VERSION = 1


def read(file: InputFile) -> Iterator[Finding]:
    file = json_stream.numbered(file)
    for count, (number, image) in enumerate(json_stream.records(file)):
        try:
            if not count:
                # People write the same keys without "reverie", and then their boxes may be in pixels.
                is_ours = "reverie" in image
                form = BoxForm("xyxy", "fractions" if is_ours else None, is_ours)
                yield Terms(file.unit, form, is_exact=is_ours)
            if (version := image.get("reverie", _VERSION)) != _VERSION:
                raise file.error(
                    f"is in version {version!r:.20} of Reverie's format. Upgrade Reverie.", number
                )
            yield from _findings(number, image)
        except (KeyError, TypeError, AttributeError) as error:
            raise file.error('is not an object with an "id" and a list of "labels".', number) from error


def _findings(number: int, image: dict[str, Any]) -> Iterator[Finding]:
    name, labels = text_of(image["id"]), _texts(image["labels"])
    yield number, name, labels, None
    size = image.get("width", BLANK), image.get("height", BLANK)
    for label, boxes in _by_label(image, "boxes").items():
        for box in boxes_in(boxes):
            yield (
                number,
                name,
                (label,) * (label in labels),
                (*(box if label in labels else UNREADABLE), *size),
            )
    for label, synonyms in _by_label(image, "synonyms").items():
        yield Synonyms(label, _texts(synonyms))


def _texts(values: object) -> list[str]:
    return [text_of(value) for value in (values if isinstance(values, list) else [values])]


def _by_label(image: dict[str, Any], key: str) -> dict[str, Any]:
    return found if isinstance(found := image.get(key), dict) else {}
