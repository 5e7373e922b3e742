"""Python arguments to request messages, with a misfit refused by name."""

from collections.abc import Iterable, Mapping, Sequence
from difflib import get_close_matches
from typing import Any, TypeVar

from google.protobuf.message import Message

from reverie.descriptions import Description, Relations, describe
from reverie.errors import InvalidArgument
from reverie.layouts import Box
from reverie.text import quoted
from reverie.values import ParameterValue, plain, write_value
from reverie_protos.v1 import reverie_pb2 as pb

Labels = str | Iterable[str]
Boxes = Mapping[str, Sequence[float] | Sequence[Sequence[float]]]
Request = TypeVar("Request", bound=Message)

MAX_REQUEST_BYTES = 8 * 2**20
WRITTEN_HEADER = "reverie-written-bin"
_MISFITS = (TypeError, ValueError, OverflowError)


def filled(request: Request, **fields: object) -> Request:
    """Set the single-valued fields that are not None."""
    for name, value in fields.items():
        if value is not None:
            try:
                setattr(request, name, plain(value))
            except _MISFITS as error:
                raise InvalidArgument(f"Bad {name}: {error}.", name) from None
    return request


def several(given: Any, name: str) -> Iterable[Any]:
    """Return what was given, as a collection. A string is one label, not its letters."""
    if isinstance(given, str):
        return (given,)
    if isinstance(given, Mapping):
        message = f"Bad {name}: a mapping's values, such as weights, would be ignored. Give a list of labels."
        raise InvalidArgument(message, name)
    if not isinstance(given, Iterable) or hasattr(given, "columns"):  # a table would give its columns' names
        raise InvalidArgument(f"Bad {name}: give a string or a list.", name)
    return given


def add_labels(field: Any, labels: Labels, name: str) -> None:
    """Fill a repeated field."""
    try:
        field.extend(several(labels, name))
    except _MISFITS:
        raise InvalidArgument(f"Bad {name}: give a string, or a list of strings, in Unicode.", name) from None


def add_boxes(field: Any, boxes: Boxes | None, name: str) -> None:
    """Fill a map from each label to its boxes."""
    if boxes is not None and not isinstance(boxes, Mapping):
        raise InvalidArgument(f"Bad {name}: give a mapping from each label to its box.", name)
    for label, given in (boxes or {}).items():
        try:
            each: Any = given if len(given) == 0 or isinstance(given[0], Iterable) else [given]
            for box in each:
                field[label].corners.extend(Box(*map(float, box)))
        except (*_MISFITS, KeyError):
            message = f"Bad {name} for {quoted(str(label))}: a box is (xmin, ymin, xmax, ymax)."
            raise InvalidArgument(message, name) from None


def _steer(
    request: pb.ImagineRequest | pb.PredictRequest, exclude: Labels | None, allow: Labels | None
) -> None:
    if exclude is not None:
        add_labels(request.exclude, exclude, "exclude")
    if allow is not None:
        request.allow.SetInParent()  # an empty list allows nothing
        add_labels(request.allow.labels, allow, "allow")


def no_such_option(name: str, near: Sequence[str]) -> InvalidArgument:
    hint = f" Did you mean {quoted(near[0])}?" if near and near[0] != name else ""
    return InvalidArgument(f"There is no option or parameter {quoted(name)}.{hint}", name[:100], near)


def sendable(request: Request) -> Request:
    """Refuse a request that is too large, which gRPC would report as overload."""
    if request.ByteSize() > MAX_REQUEST_BYTES:
        raise InvalidArgument(f"The request is over the limit of {MAX_REQUEST_BYTES >> 20} MiB.")
    return request


def imagine_request(
    cues: Labels = (),
    *,
    text: str | None = None,
    description: Description | None = None,
    counts: Mapping[str, int] | None = None,
    relations: Relations | None = None,
    colours: Mapping[str, str] | None = None,
    graph: str | None = None,
    solver: str | None = None,
    size: int | None = None,
    seed: int | None = None,
    exclude: Labels | None = None,
    allow: Labels | None = None,
    sense: int | None = None,
    alternatives: int | None = None,
    allow_padding: bool | None = None,
    layout: bool | None = None,
    aspect: float | None = None,
    parameters: Mapping[str, ParameterValue] | None = None,
    **named_parameters: ParameterValue,
) -> pb.ImagineRequest:
    request = pb.ImagineRequest()
    filled(
        request,
        graph=graph,
        solver=solver,
        size=size,
        seed=seed,
        sense=sense,
        alternatives=alternatives,
        text=text,
        allow_padding=allow_padding,
        layout=layout,
        aspect=aspect,
    )
    describe(request.description, description, counts, relations, colours)
    add_labels(request.cues, cues, "cues")
    _steer(request, exclude, allow)
    for name, value in {**(parameters or {}), **named_parameters}.items():
        try:
            write_value(request.parameters[name], value)
        except _MISFITS as error:
            if near := get_close_matches(str(name), list(request.DESCRIPTOR.fields_by_name), 1, 0.7):
                raise no_such_option(name, near) from None
            raise InvalidArgument(f"Bad {name!a}: {error}.", name) from None
    return request


def layout_request(
    labels: Labels = (),
    pinned: Mapping[str, Sequence[float]] | None = None,
    temperature: float = 0,
    seed: int | None = None,
    *,
    text: str | None = None,
    description: Description | None = None,
    counts: Mapping[str, int] | None = None,
    relations: Relations | None = None,
    colours: Mapping[str, str] | None = None,
    aspect: float | None = None,
    method: str | None = None,
    graph: str | None = None,
) -> pb.LayOutRequest:
    request = filled(pb.LayOutRequest(), graph=graph, temperature=temperature, seed=seed, method=method)
    filled(request, text=text, aspect=aspect)
    describe(request.description, description, counts, relations, colours)
    add_labels(request.labels, labels, "labels")
    add_boxes(request.pinned, pinned, "pinned")
    return request


def score_request(labels: Labels, *, graph: str | None = None, images: bool | None = None) -> pb.ScoreRequest:
    request = filled(pb.ScoreRequest(), graph=graph, images=images)
    add_labels(request.labels, labels, "labels")
    return request


def predict_request(
    labels: Labels,
    limit: int | None = None,
    *,
    graph: str | None = None,
    exclude: Labels | None = None,
    allow: Labels | None = None,
) -> pb.PredictRequest:
    request = filled(pb.PredictRequest(), graph=graph, limit=limit)
    add_labels(request.labels, labels, "labels")
    _steer(request, exclude, allow)
    return request


def surprise_request(labels: Labels, *, graph: str | None = None) -> pb.SurpriseRequest:
    request = filled(pb.SurpriseRequest(), graph=graph)
    add_labels(request.labels, labels, "labels")
    return request


def associations_request(labels: Labels, *, graph: str | None = None) -> pb.GetAssociationsRequest:
    request = filled(pb.GetAssociationsRequest(), graph=graph)
    add_labels(request.labels, labels, "labels")
    return request


def resolve_request(text: str, *, graph: str | None = None, limit: int | None = None) -> pb.ResolveRequest:
    return filled(pb.ResolveRequest(), text=text, graph=graph, limit=limit)


def neighbours_request(
    cues: Labels, *, graph: str | None = None, limit: int | None = None, offset: int = 0
) -> pb.GetNeighbourhoodRequest:
    request = filled(pb.GetNeighbourhoodRequest(compact=True), graph=graph, limit=limit, offset=offset)
    add_labels(request.cues, cues, "cues")
    return request


def labels_request(
    query: str = "",
    *,
    graph: str | None = None,
    limit: int | None = None,
    offset: int = 0,
    loose: bool = False,
) -> pb.SearchLabelsRequest:
    return filled(pb.SearchLabelsRequest(), query=query, graph=graph, limit=limit, offset=offset, loose=loose)


def export_request(cues: Labels = (), *, graph: str | None = None) -> pb.ExportRequest:
    request = filled(pb.ExportRequest(), graph=graph)
    add_labels(request.cues, cues, "cues")
    return request
