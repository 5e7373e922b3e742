"""Whole images between messages and the graph: those to observe, and those to export."""

import unicodedata
from collections.abc import Iterator, Sequence
from dataclasses import replace
from functools import partial

import numpy as np

from reverie.errors import InvalidArgument
from reverie.text import quoted
from reverie_graph import limits as corpus_limits
from reverie_graph.boxes import whole_corners
from reverie_graph.changes import Change
from reverie_graph.graph import BOX_SCALE, LabelGraph
from reverie_graph.labels import MAX_NAME_BYTES
from reverie_graph.row_ids import earlier_rows
from reverie_graph.source import Head
from reverie_protos.v1 import reverie_pb2 as pb
from reverie_server.graphs.graph import Graph, checked_label
from reverie_server.runtime.call import Call
from reverie_server.service import limits

_BOX_OVERHANG = (
    0.5  # a box may reach this far outside its image, and is clipped; further, it must be in pixels
)
_EXPORT_BYTES_A_MESSAGE = 2**19


def observations(images: Sequence[pb.Image], edges: int, call: Call) -> list[Change]:
    """Check images for a graph that has so many edges already."""
    limits.counted("images", images, 0, limits.MAX_BATCH)
    changes = checked_images(images, call)
    pairs = sum(len(change.labels) * (len(change.labels) - 1) for change in changes)
    if pairs > limits.MAX_PAIRS_A_CHANGE:
        message = (
            f"These images hold {pairs:,} pairs of labels; a call may add {limits.MAX_PAIRS_A_CHANGE:,}."
        )
        raise InvalidArgument(message, "images")
    if edges + pairs > corpus_limits.MAX_EDGES:
        raise InvalidArgument(
            f"The graph could pass the limit of {corpus_limits.MAX_EDGES:,} edges.", "images"
        )
    return changes


def checked_images(images: Sequence[pb.Image], call: Call) -> list[Change]:
    changes = []
    for number, image in enumerate(images, 1):
        call.pace()
        try:
            changes.append(_observation(image))
        except InvalidArgument as error:
            which = f"Image {number:,}, {quoted(image.id)}: " * (len(images) > 1)
            raise InvalidArgument(f"{which}{error}", error.field) from None
    return changes


def checked_window(request: pb.ObserveRequest) -> int | None:
    if request.HasField("window") and request.window < 1:
        raise InvalidArgument(f"window must be at least 1, not {request.window}.", "window")
    return request.window or None


def removals(request: pb.ForgetRequest) -> list[Change]:
    limits.counted("ids", request.ids, 0, limits.MAX_BATCH)
    return [Change(checked_id(id), (), forgets=True, lapses=request.replaced) for id in request.ids]


def rows(graph: Graph, head: Head, call: Call) -> pb.ListRowsResponse:
    history = graph.ask("whole", partial(graph.rows.stored.source.read_history, head), call, patient=True)
    found = earlier_rows(graph.whole(call), history, rules := head.load.rules)
    listed = [pb.Row(**row._asdict()) for row in found]
    return pb.ListRowsResponse(rows=listed, rules=rules.to_json({}), window=head.window)


def checked_id(id: str) -> str:
    normal = unicodedata.normalize("NFC", id.strip())  # as a corpus's ids are
    if not normal or len(normal.encode()) > MAX_NAME_BYTES or "\0" in normal:
        raise InvalidArgument(f"An image's id must be 1 to {MAX_NAME_BYTES:,} bytes of text.", "id")
    return normal


def checked_boxes(corners: Sequence[float], label: str, field: str) -> list[list[int]]:
    """Return boxes in whole units, clipped to their image."""
    fractions = np.array(corners)
    if len(fractions) % 4 or not (np.abs(fractions - 0.5) <= 0.5 + _BOX_OVERHANG).all():
        message = f"Bad {field} for {quoted(label)}: give xmin, ymin, xmax and ymax, as fractions of 1."
        raise InvalidArgument(message, field)
    whole, is_empty = whole_corners(fractions)
    if is_empty.any():
        message = (
            f"Bad {field} for {quoted(label)}: a box is empty. It is xmin, ymin, xmax, ymax, not a size."
        )
        raise InvalidArgument(message, field)
    boxes: list[list[int]] = whole.tolist()
    return boxes


def _observation(image: pb.Image) -> Change:
    boxes: dict[str, list[list[int]]] = {checked_label(label, "labels"): [] for label in set(image.labels)}
    limits.counted("labels", boxes, 1, corpus_limits.MAX_LABELS_PER_IMAGE)
    if "" in boxes or any("\0" in label for label in boxes):
        raise InvalidArgument("A label in labels is empty, or holds a NUL character.", "labels")
    for spelling, given in image.boxes.items():
        if (label := checked_label(spelling, "boxes")) not in boxes:
            raise InvalidArgument(f"boxes has {quoted(label)}, which is not among the labels.", "boxes")
        boxes[label] += checked_boxes(given.corners[:], label, "boxes")
    synonyms = {}
    for spelling, names in image.synonyms.items():
        if (label := checked_label(spelling, "synonyms")) not in boxes:
            raise InvalidArgument(f"synonyms has {quoted(label)}, which is not among the labels.", "synonyms")
        limits.counted("synonyms", names.labels, 0, corpus_limits.MAX_LABELS_PER_IMAGE)
        synonyms[label] = sorted({checked_label(name, "synonyms") for name in names.labels} - {label, ""})
    return replace(Change.of(checked_id(image.id), boxes), synonyms=synonyms)


def exported(graph: LabelGraph, call: Call) -> Iterator[pb.ExportImagesResponse]:
    assert graph.images is not None
    has_label, boxes, synonyms = graph.images.has_label, graph.images.boxes, dict(graph.synonyms)
    response, size = pb.ExportImagesResponse(), 0
    for number, id in enumerate(graph.images.ids):
        first, end = has_label.indptr[number : number + 2].tolist()
        labels = [graph.labels[index] for index in has_label.indices[first:end].tolist()]
        image = response.images.add(id=id, labels=labels)
        for link, label in enumerate(labels, first):
            if boxes and len(corners := boxes.corners[boxes.bounds[link] : boxes.bounds[link + 1]]):
                image.boxes[label].corners.extend((corners.ravel() / BOX_SCALE).tolist())
            if label in synonyms:
                image.synonyms[label].labels.extend(synonyms.pop(label))
        if (size := size + image.ByteSize()) > _EXPORT_BYTES_A_MESSAGE:
            yield response
            call.pace()
            response, size = pb.ExportImagesResponse(), 0
    yield response
