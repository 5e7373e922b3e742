"""Reverie's own JSON Lines, as `reverie export --images` writes them. Nothing in them is guessed.

{"reverie": 1, "id": "a1", "labels": ["sofa"], "boxes": {"sofa": [[0.1, 0.5, 0.9, 1]]}, "synonyms": {…}}
"""

from collections.abc import Iterable, Iterator, Mapping, Sequence
from typing import Any

import numpy as np

from reverie_graph.boxes import IN_FRACTIONS, BoxForm
from reverie_graph.readers.files import InputFile, json_stream
from reverie_graph.readers.values import NO_SIZE, UNREADABLE, BadValue, Record, text_of

_VERSION = 1
_LISTS = (list, tuple, np.ndarray)


def read(file: InputFile) -> Iterator[Record]:
    images = json_stream.records(file)
    with file.expecting('object with an "id" and a list of "labels"', KeyError, TypeError, AttributeError):
        for file.number, image in images:
            # People write the same keys without "reverie", and then their boxes may be in pixels.
            file.is_exact = "reverie" in image
            if (version := image.get("reverie", _VERSION)) != _VERSION:
                raise BadValue(f"is in version {version!r:.20} of Reverie's format. Upgrade Reverie")
            size = image.get("width", NO_SIZE[0]), image.get("height", NO_SIZE[1])
            yield from _records(file, image["id"], _texts(image["labels"]), _by_label(image, "boxes"), size)
            for label, synonyms in _by_label(image, "synonyms").items():
                file.synonyms.setdefault(label, set()).update(_texts(synonyms))


def of_label_sets(file: InputFile, label_sets: Iterable[Any]) -> Iterator[Record]:
    """Read the same from Python, where a label may lead to its boxes, or to a 0 that says it is absent."""
    file.has_ids = isinstance(label_sets, Mapping)
    images = label_sets.items() if isinstance(label_sets, Mapping) else enumerate(label_sets, 1)
    with file.expecting("label set", TypeError):
        for image, labels in file.each(images):
            if isinstance(labels, str | bytes):
                raise BadValue("is one string, where a list or set of labels should be")
            boxes = labels if isinstance(labels, Mapping) else {}
            absent = [label for label, own in boxes.items() if isinstance(own, int | float) and not own]
            yield from _records(
                file, image, [text_of(own) for own in labels if own not in absent], boxes, NO_SIZE
            )


def _records(
    file: InputFile, image: object, labels: list[str], boxes: Mapping[Any, Any], size: Sequence[Any]
) -> Iterator[Record]:
    name, form = text_of(image), IN_FRACTIONS if file.is_exact else BoxForm("xyxy")
    yield file.number, name, labels, None
    for key, own in boxes.items():
        if isinstance(own, (*_LISTS, dict)) and len(own):
            label = text_of(key) * (text_of(key) in labels)
            listed: Any = own if isinstance(next(iter(own)), _LISTS) else [own]
            for box in listed:
                is_readable = label and isinstance(box, _LISTS) and len(box) == 4
                yield file.number, name, [label], (form, box if is_readable else UNREADABLE, size)


def _texts(values: object) -> list[str]:
    return [text_of(value) for value in (values if isinstance(values, list) else [values])]


def _by_label(image: dict[str, Any], key: str) -> dict[str, Any]:
    return found if isinstance(found := image.get(key), dict) else {}
