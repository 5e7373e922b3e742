"""What `predict`, `surprise` and `associations` return."""

from collections.abc import Sequence
from dataclasses import dataclass, field
from typing import Any, Self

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

    @classmethod
    def from_message(cls, found: pb.PredictResponse) -> Self:
        predictions = tuple(
            Prediction(each.label, each.p, _weights(each.because), each.base_rate)
            for each in found.predictions
        )
        return cls(predictions, *_remarks(found), _weights(found.beliefs))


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

    @classmethod
    def from_message(cls, found: pb.SurpriseResponse) -> Self:
        bits = found.bits if found.HasField("bits") else None
        return cls(_weights(found.labels), bits, *_remarks(found), _weights(found.absent))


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
        size = len(found.labels)
        strengths = tuple(tuple(found.strengths[row * size : (row + 1) * size]) for row in range(size))
        return cls(tuple(found.labels), strengths, tuple(found.unknown), found.graph, found.version)


def _remarks(
    found: pb.PredictResponse | pb.SurpriseResponse,
) -> tuple[tuple[str, ...], str, str, dict[str, str], tuple[str, ...]]:
    taken = dict(sorted(found.taken.items()))
    return tuple(found.unknown), found.graph, found.version, taken, tuple(found.ignored)


def _weights(weighted: Sequence[pb.Weighted]) -> dict[str, float]:
    return {each.label: each.weight for each in weighted}
