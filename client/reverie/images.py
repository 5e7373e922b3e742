"""Whole images, as they are observed and exported."""

import json
import os
import uuid
from collections.abc import Iterable, Iterator, Mapping
from dataclasses import dataclass, field
from typing import Any, Self

from reverie.errors import InvalidArgument
from reverie.layouts import Box
from reverie.requests import MAX_REQUEST_BYTES, Boxes, Labels, add_boxes, add_labels, filled, several
from reverie.result_base import Result
from reverie_protos.v1 import reverie_pb2 as pb

Id = str | int | uuid.UUID

IMAGES_A_CALL = 10_000
_FIELDS = {"labels", "id", "boxes", "synonyms", "reverie"}  # as exported


@dataclass(frozen=True, repr=False)
class Image(Result):
    """One remembered image. `boxes` and `synonyms` go by label."""

    id: str
    labels: tuple[str, ...]
    boxes: dict[str, tuple[Box, ...]] = field(default_factory=dict, hash=False)
    synonyms: dict[str, tuple[str, ...]] = field(default_factory=dict, hash=False)

    @classmethod
    def from_message(cls, image: pb.Image) -> Self:
        corners = {label: image.boxes[label].corners[:] for label in sorted(image.boxes)}
        boxes = {label: tuple(map(Box, *(flat[at::4] for at in range(4)))) for label, flat in corners.items()}
        synonyms = {label: tuple(image.synonyms[label].labels) for label in sorted(image.synonyms)}
        return cls(image.id, tuple(image.labels[:]), boxes, synonyms)

    def line(self) -> str:
        """Return the image as a line of Reverie's own corpus format."""
        return json.dumps({"reverie": 1} | {key: value for key, value in vars(self).items() if value}) + "\n"


@dataclass(frozen=True, repr=False)
class Receipt(Result):
    """What a change did. It is durable by now."""

    ids: tuple[str, ...]  # of the images that it named, in order
    changed: int  # how many of them were added or removed; the others were so already
    graph: str
    version: str

    @property
    def id(self) -> str:
        """The id of the first image, or the only one. It is empty if there was none."""
        return self.ids[0] if self.ids else ""


Images = Iterable[Iterable[str] | Image | Mapping[str, Any]] | Mapping[Any, Iterable[str]]


def observe_requests(images: Images, **options: object) -> Iterator[pb.ObserveRequest]:
    """Yield at least one request, each as full as the limits allow."""
    if isinstance(images, Mapping):
        if "labels" in images and images.keys() <= _FIELDS:
            raise InvalidArgument(
                "Bad images: that is one image. Put it in a list, or use observe.", "images"
            )
        images = ({"id": id, "labels": labels} for id, labels in images.items())
    part: list[pb.Image] = []
    size = 0
    for number, given in enumerate(several(images, "images"), 1):
        image = _numbered_image(given, number)
        if part and (len(part) == IMAGES_A_CALL or size + image.ByteSize() > MAX_REQUEST_BYTES // 2):
            yield filled(pb.ObserveRequest(images=part), **options)
            part, size = [], 0
        part.append(image)
        size += image.ByteSize()
    yield filled(pb.ObserveRequest(images=part), **options)


def id_texts(id: Id | Iterable[Id]) -> Iterable[str]:
    return map(_text, id if isinstance(id, Iterable) and not isinstance(id, str | bytes) else [id])


def _numbered_image(given: Any, number: int) -> pb.Image:
    try:
        fields = vars(given) if isinstance(given, Image) else given
        if isinstance(given, str):
            raise InvalidArgument("It is one string, where a list of labels should be.", "labels")
        if not isinstance(fields, Mapping):
            return image_message(given, None, None)
        if "labels" not in fields or fields.keys() - _FIELDS:
            raise InvalidArgument('A dict has the key "labels", and may have "id" and "boxes".', "images")
        image = image_message(fields["labels"], fields.get("id"), fields.get("boxes"))
        _add_synonyms(image, fields.get("synonyms") or {})
        return image
    except InvalidArgument as error:
        raise InvalidArgument(f"Image {number:,}: {error}", error.field) from None


def image_message(labels: Labels, id: Id | None, boxes: Boxes | None) -> pb.Image:
    # The id is drawn here, not by the server, so that gRPC's own retries cannot count an image twice.
    image = filled(pb.Image(), id=uuid.uuid4().hex if id is None else _text(id))
    add_labels(image.labels, labels, "labels")
    add_boxes(image.boxes, boxes, "boxes")
    return image


def _add_synonyms(image: pb.Image, synonyms: Any) -> None:
    try:
        for label, names in synonyms.items():
            add_labels(image.synonyms[label].labels, names, "synonyms")
    except (AttributeError, TypeError, ValueError):
        raise InvalidArgument("Bad synonyms: give a mapping from labels to lists.", "synonyms") from None


def _text(id: Any) -> Any:
    """Let a whole number, a UUID or a path stand for its text."""
    is_number = hasattr(id, "__index__") and not isinstance(id, bool)
    return str(id) if is_number or isinstance(id, uuid.UUID | os.PathLike) else id
