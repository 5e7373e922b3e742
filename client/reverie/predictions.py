"""What `predict`, `surprise` and `associations` return."""

from collections.abc import Sequence
from dataclasses import dataclass, field
from typing import Any, Self

from reverie.messages import read, square
from reverie.result_base import Listing, Result
from reverie_protos.v1 import reverie_pb2 as pb


@dataclass(frozen=True, slots=True)
class Prediction:
    """A label that is probably there too."""

    label: str
    p: float
    because: dict[str, float] = field(hash=False)  # the seen labels that count most, with their shares
    base_rate: float  # its probability before any evidence


@dataclass(frozen=True, repr=False)
class Predictions(Listing[Prediction]):
    """A sequence of predictions, the best first."""

    predictions: tuple[Prediction, ...]
    unknown: tuple[str, ...]
    graph: str
    version: str
    taken: dict[str, str] = field(hash=False)  # the label for each loose name, and each phrase of a text
    ignored: tuple[str, ...]  # the words of a text that were not used
    beliefs: dict[str, float] = field(hash=False)  # each doubtful label's chance, given how well it fits

    def _items(self) -> Sequence[Prediction]:
        return self.predictions


@dataclass(frozen=True, repr=False)
class Surprise(Result):
    """How odd some labels are in each other's company, in bits."""

    labels: dict[str, float] = field(hash=False)  # the oddest first
    bits: float | None  # None where unknown labels leave too little to judge
    unknown: tuple[str, ...]
    graph: str
    version: str
    taken: dict[str, str] = field(hash=False)
    ignored: tuple[str, ...]
    absent: dict[str, float] = field(hash=False)  # the surprise at each absence, the greatest first

    @property
    def oddest(self) -> str | None:
        """The most surprising of the known labels."""
        return next(iter(self.labels), None)


@dataclass(frozen=True, repr=False)
class Associations(Result):
    """How strongly each label calls up each other. numpy takes it as its `matrix`."""

    labels: tuple[str, ...]
    strengths: tuple[tuple[float, ...], ...]  # [source][target]; 0 for an unknown label
    unknown: tuple[str, ...]
    graph: str
    version: str

    @property
    def matrix(self) -> Any:
        """The strengths as a numpy array."""
        return self.__array__()

    def __array__(self, dtype: Any = None, copy: bool | None = None) -> Any:
        import numpy as np  # the light client does not require it

        return np.array(self.strengths, dtype or float).reshape(len(self.labels), len(self.labels))

    @classmethod
    def from_message(cls, found: pb.GetAssociationsResponse) -> Self:
        return read(cls, found, strengths=square(found.strengths, len(found.labels)))
