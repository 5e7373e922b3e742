"""Call a Reverie service: `Client().imagine("mouse").imagined`."""

from reverie.client import Client
from reverie.errors import (
    Cancelled,
    DeadlineExceeded,
    FailedPrecondition,
    InvalidArgument,
    NotFound,
    ResourceExhausted,
    ReverieError,
    Unauthenticated,
    Unavailable,
)
from reverie.results import (
    GraphInfo,
    Label,
    Neighbour,
    Neighbours,
    Parameter,
    Scene,
    Score,
    Sense,
    SolverInfo,
    Status,
    Step,
)
from reverie.subgraph import Edge, Subgraph

__version__ = "0.1.0"

__all__ = [
    "Cancelled",
    "Client",
    "DeadlineExceeded",
    "Edge",
    "FailedPrecondition",
    "GraphInfo",
    "InvalidArgument",
    "Label",
    "Neighbour",
    "Neighbours",
    "NotFound",
    "Parameter",
    "ResourceExhausted",
    "ReverieError",
    "Scene",
    "Score",
    "Sense",
    "SolverInfo",
    "Status",
    "Step",
    "Subgraph",
    "Unauthenticated",
    "Unavailable",
]
