"""Python arguments to request messages, with a misfit refused by name."""

from collections.abc import Iterable, Mapping, MutableSequence, Sequence
from difflib import get_close_matches
from typing import Any, TypeVar

from google.protobuf.message import Message

from reverie.descriptions import DESCRIBING, describe
from reverie.errors import InvalidArgument
from reverie.layouts import Box
from reverie.text import quoted
from reverie.values import plain, write_value
from reverie_protos.v1 import reverie_pb2 as pb

Labels = str | Iterable[str]
Seen = Labels | Mapping[str, float]
Boxes = Mapping[str, Sequence[float] | Sequence[Sequence[float]]]
Request = TypeVar("Request", bound=Message)

MAX_REQUEST_BYTES = 8 * 2**20
WRITTEN_HEADER = "reverie-written-bin"
_MISFITS = (TypeError, ValueError, OverflowError)


def filled(request: Request, /, **arguments: Any) -> Request:
    """Set each argument that is not None as the field of its name, in the form that the .proto gives it."""
    for name, value in arguments.items():
        is_parameter = name not in request.DESCRIPTOR.fields_by_name and name not in DESCRIBING
        if value is not None or is_parameter:  # a solver's parameter may not be None
            _set(request, value, name)
    return request


def _set(request: Any, value: Any, name: str) -> None:
    fields = request.DESCRIPTOR.fields_by_name
    if "description" in fields and name in DESCRIBING:
        describe(request.description, value, name)
    elif name not in fields:
        _set_parameter(request, value, name)
    elif name == "parameters":
        for parameter, setting in dict(value).items():
            _set_parameter(request, setting, parameter)
    elif name == "allow":
        request.allow.SetInParent()  # an empty list allows nothing
        add_labels(request.allow.labels, value, name)
    elif name == "confidences":
        _set_confidences(request, value, name)
    elif name == "pinned":
        add_boxes(request.pinned, value, name)
    elif isinstance(field := getattr(request, name), MutableSequence):
        add_labels(field, value, name)
    else:
        try:
            setattr(request, name, plain(value))
        except _MISFITS as error:
            raise InvalidArgument(f"Bad {name}: {error}.", name) from None


def _set_parameter(request: pb.ImagineRequest, value: object, name: str) -> None:
    try:
        write_value(request.parameters[name], value)
    except _MISFITS as error:
        if near := get_close_matches(str(name), [*request.DESCRIPTOR.fields_by_name, *DESCRIBING], 1, 0.7):
            raise no_such_option(name, near) from None
        raise InvalidArgument(f"Bad {name!a}: {error}.", name) from None


def _set_confidences(request: pb.PredictRequest | pb.SurpriseRequest, given: Any, name: str) -> None:
    try:
        request.confidences.update({label: plain(value) for label, value in given.items()})
    except _MISFITS:
        raise InvalidArgument("Bad labels: a mapping gives each label a number from 0 to 1.", name) from None


def seen(labels: Seen) -> dict[str, Any]:
    """Return the fields for labels that may come with confidences."""
    if isinstance(labels, Mapping):
        return {"labels": list(labels), "confidences": labels}
    return {"labels": several(labels, "labels")}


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


def no_such_option(name: str, near: Sequence[str]) -> InvalidArgument:
    hint = f" Did you mean {quoted(near[0])}?" if near and near[0] != name else ""
    return InvalidArgument(f"There is no option or parameter {quoted(name)}.{hint}", name[:100], near)


def sendable(request: Request) -> Request:
    """Refuse a request that is too large, which gRPC would report as overload."""
    if request.ByteSize() > MAX_REQUEST_BYTES:
        raise InvalidArgument(f"The request is over the limit of {MAX_REQUEST_BYTES >> 20} MiB.")
    return request
