"""Call a Reverie service: `Client().imagine("mouse").imagined`."""

from reverie.client import AsyncClient, Client
from reverie.daydreams import Daydream
from reverie.descriptions import Description, Statement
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
from reverie.images import Image, Receipt
from reverie.layouts import Box, Layout, LayoutObject, Relation
from reverie.predictions import Associations, Prediction, Predictions, Surprise
from reverie.results import (
    GraphInfo,
    Label,
    Match,
    Neighbour,
    Neighbours,
    Parameter,
    Phrase,
    Phrases,
    RareCue,
    Scene,
    Score,
    Sense,
    SolverInfo,
    Status,
    Step,
)
from reverie.subgraph import Edge, Subgraph

__version__ = "0.3.0"

__all__ = [
    "Associations",
    "AsyncClient",
    "Box",
    "Cancelled",
    "Client",
    "Daydream",
    "DeadlineExceeded",
    "Description",
    "Edge",
    "FailedPrecondition",
    "GraphInfo",
    "Image",
    "InvalidArgument",
    "Label",
    "Layout",
    "LayoutObject",
    "Match",
    "Neighbour",
    "Neighbours",
    "NotFound",
    "Parameter",
    "Phrase",
    "Phrases",
    "Prediction",
    "Predictions",
    "RareCue",
    "Receipt",
    "Relation",
    "ResourceExhausted",
    "ReverieError",
    "Scene",
    "Score",
    "Sense",
    "SolverInfo",
    "Statement",
    "Status",
    "Step",
    "Subgraph",
    "Surprise",
    "Unauthenticated",
    "Unavailable",
]
