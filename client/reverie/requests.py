"""Python arguments to request messages, with a misfit refused by name."""

from collections.abc import Iterable, Mapping
from typing import Any, TypeVar

from google.protobuf.message import Message

from reverie.errors import InvalidArgument
from reverie.values import ParameterValue, write_value
from reverie_protos.v1 import reverie_pb2 as pb

Labels = str | Iterable[str]
Request = TypeVar("Request", bound=Message)

MAX_REQUEST_BYTES = 8 * 2**20
_MISFITS = (TypeError, ValueError, OverflowError)


def filled(request: Request, **fields: object) -> Request:
    """Set the single-valued fields that are not None."""
    for name, value in fields.items():
        if value is not None:
            try:
                setattr(request, name, value)
            except _MISFITS as error:
                raise InvalidArgument(f"Bad {name}: {error}.", name) from None
    return request


def add_labels(field: Any, labels: Labels, name: str) -> None:
    """Fill a repeated field. A string is one label, not its letters."""
    try:
        field.extend((labels,) if isinstance(labels, str) else labels)
    except _MISFITS:
        raise InvalidArgument(f"Bad {name}: give a string, or a list of strings, in Unicode.", name) from None


def sendable(request: Request) -> Request:
    """Refuse a request that is too large, which gRPC would report as overload."""
    if request.ByteSize() > MAX_REQUEST_BYTES:
        raise InvalidArgument(f"The request is over the limit of {MAX_REQUEST_BYTES >> 20} MiB.")
    return request


def imagine_request(
    cues: Labels,
    graph: str | None = None,
    solver: str | None = None,
    size: int | None = None,
    seed: int | None = None,
    exclude: Labels | None = None,
    allow: Labels | None = None,
    sense: int | None = None,
    alternatives: int | None = None,
    parameters: Mapping[str, ParameterValue] | None = None,
    **named_parameters: ParameterValue,
) -> pb.ImagineRequest:
    request = pb.ImagineRequest()
    filled(request, graph=graph, solver=solver, size=size, seed=seed, sense=sense, alternatives=alternatives)
    add_labels(request.cues, cues, "cues")
    if exclude is not None:
        add_labels(request.exclude, exclude, "exclude")
    if allow is not None:
        request.allow.SetInParent()  # an empty list allows nothing
        add_labels(request.allow.labels, allow, "allow")
    for name, value in {**(parameters or {}), **named_parameters}.items():
        try:
            write_value(request.parameters[name], value)
        except _MISFITS as error:
            raise InvalidArgument(f"Bad {name!a}: {error}.", name) from None
    return request
