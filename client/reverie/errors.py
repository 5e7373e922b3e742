"""What a call can raise, in process or over gRPC.

ReverieError
├── InvalidArgument      a bad argument or solver parameter; `field` names it
├── NotFound             an unknown label or graph; `suggestions` has near spellings
├── FailedPrecondition   the graph or the database cannot serve this call as it stands
├── Unavailable          the service or Neo4j does not answer; try again
├── ResourceExhausted    the service is overloaded; try again later
├── DeadlineExceeded
├── Cancelled
└── Unauthenticated
"""

from collections.abc import Iterable
from typing import Any, Self

from reverie_protos.v1 import reverie_pb2 as pb

ERROR_TRAILER = "reverie-error-bin"


class ReverieError(Exception):
    """A call failed. `code` is the name of its gRPC status code."""

    code = "INTERNAL"

    def __init__(self, message: str, field: str = "", suggestions: Iterable[str] = ()) -> None:
        super().__init__(message)
        self.field = field
        self.suggestions = tuple(suggestions)
        self.cues: tuple[Any, ...] = ()  # in a batch: the cues that got this error
        self.ids: tuple[str, ...] = ()  # from observing: the ids that were sent, for a retry to repeat

    def for_cues(self, cues: Iterable[Any]) -> Self:
        self.cues = tuple(cues)
        return self

    def to_dict(self) -> dict[str, Any]:
        """Return a row for a table of a batch's results, beside `Scene.to_dict`'s."""
        return {"cues": self.cues, "error": str(self), "code": self.code, "suggestions": self.suggestions}


class InvalidArgument(ReverieError):
    code = "INVALID_ARGUMENT"


class NotFound(ReverieError):
    code = "NOT_FOUND"


class FailedPrecondition(ReverieError):
    code = "FAILED_PRECONDITION"


class Unavailable(ReverieError):
    code = "UNAVAILABLE"


class ResourceExhausted(ReverieError):
    code = "RESOURCE_EXHAUSTED"


class DeadlineExceeded(ReverieError):
    code = "DEADLINE_EXCEEDED"


class Cancelled(ReverieError):
    code = "CANCELLED"


class Unauthenticated(ReverieError):
    code = "UNAUTHENTICATED"


_BY_CODE = {kind.code: kind for kind in ReverieError.__subclasses__()}


def to_message(error: ReverieError) -> pb.Error:
    return pb.Error(code=error.code, message=str(error), field=error.field, suggestions=error.suggestions)


def from_message(error: pb.Error) -> ReverieError:
    return _BY_CODE.get(error.code, ReverieError)(error.message, error.field, error.suggestions)
