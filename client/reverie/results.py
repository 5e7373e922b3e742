"""What calls return. The .proto describes each field."""

from collections import deque
from collections.abc import Sequence
from dataclasses import dataclass, field
from typing import Self

from reverie.descriptions import Description
from reverie.layouts import Layout
from reverie.messages import read, square
from reverie.result_base import Listing, Result
from reverie.values import ParameterValue, read_value
from reverie_protos.v1 import reverie_pb2 as pb

Vectors = dict[str, dict[str, float]]  # by the vector's name, then by label
LONGEST_REPEAT = 4  # how many steps back a compact trace may point


@dataclass(frozen=True, slots=True)
class Match:
    """A label that a phrase may mean. The .proto lists the values of `how`."""

    label: str
    images: int
    how: str


@dataclass(frozen=True, repr=False)
class Phrase(Result):
    """A part of a text, with its matches, best first. It is `negated` as in "no dog"."""

    text: str
    matches: tuple[Match, ...]
    negated: bool


@dataclass(frozen=True, repr=False)
class Phrases(Listing[Phrase]):
    """The sequence of a text's phrases, with the description that the text gives."""

    phrases: tuple[Phrase, ...]
    note: str = field(compare=False)  # why meaning was not used, if it was not
    description: Description
    ignored: tuple[str, ...]  # the words that were not used

    def _items(self) -> Sequence[Phrase]:
        return self.phrases


@dataclass(frozen=True, slots=True)
class RareCue:
    """A cue on very few images, and a much commoner label that may have been meant."""

    cue: str
    cue_images: int
    label: str
    images: int


@dataclass(frozen=True, slots=True, repr=False)
class Scene(Result):
    """The cues, and the labels imagined with them."""

    cues: tuple[str, ...]
    imagined: tuple[str, ...]
    complete: bool
    coherence: float
    proven_images: int
    threshold_met: bool | None
    converged: bool | None
    iterations: int | None
    solver: str
    parameters: dict[str, ParameterValue] = field(hash=False)
    seed: int
    graph: str
    version: str
    alternatives: tuple["Scene", ...]
    cues_apart: tuple[tuple[str, ...], ...] = ()
    unknown: tuple[str, ...] = ()
    phrases: tuple[Phrase, ...] = ()
    rare_cues: tuple[RareCue, ...] = ()
    layout: Layout | None = None
    merit: float | None = None
    ignored: tuple[str, ...] = ()

    @property
    def labels(self) -> tuple[str, ...]:
        """The whole scene, cues first."""
        return self.cues + self.imagined

    def _repr_svg_(self) -> str | None:
        """Have a notebook show the layout, if there is one."""
        return self.layout.to_svg() if self.layout else None


@dataclass(frozen=True, repr=False)
class Step(Result):
    """One step of a search. The last one carries the scene."""

    iteration: int
    imagined: tuple[str, ...]
    coherence: float
    numbers: dict[str, float] = field(hash=False)
    labels: dict[str, str] = field(hash=False)
    vectors: Vectors = field(hash=False)
    scene: Scene | None

    @classmethod
    def from_trace(
        cls, step: pb.Step, members: Sequence[str], earlier: deque[Vectors], scene: Scene | None
    ) -> Self:
        """`earlier` holds the latest steps' vectors, for a step that repeats one, and gains this step's."""
        vectors = {
            name: earlier[-vector.repeats][name]
            if vector.repeats
            else dict(zip(members, vector.values[:], strict=True))
            for name, vector in step.vectors.items()
        }
        earlier.append(vectors)
        return read(cls, step, vectors={name: each.copy() for name, each in vectors.items()}, scene=scene)


@dataclass(frozen=True, repr=False)
class Score(Result):
    """How well some labels go together."""

    labels: tuple[str, ...]
    coherence: float
    probabilities: tuple[tuple[float, ...], ...]  # [row][column] is P(column | row)
    weakest: str
    missing_pairs: tuple[tuple[str, ...], ...]
    proven_images: int
    images: int | None
    image_ids: tuple[str, ...]
    graph: str
    version: str

    @classmethod
    def from_message(cls, score: pb.ScoreResponse) -> Self:
        return read(cls, score, probabilities=square(score.probabilities, len(score.labels)))


@dataclass(frozen=True, repr=False)
class Sense(Result):
    """One context in which the cues occur."""

    number: int
    share: float
    labels: tuple[str, ...]
    scene: Scene
    place: str | None = None  # such as "kitchen", where one stands out

    @classmethod
    def from_message(cls, sense: pb.Sense) -> Self:
        return read(cls, sense, place=sense.place or None)


@dataclass(slots=True, unsafe_hash=True)  # a hub has thousands, and frozen ones take thrice as long to make
class Neighbour:
    """A label that co-occurs with the cues."""

    label: str
    p: float
    reverse_p: float
    images: int


@dataclass(frozen=True, repr=False)
class Neighbours(Listing[Neighbour]):
    """The cues' pool, or a page of it, likeliest first. It is a sequence of its `neighbours`."""

    cues: tuple[str, ...]
    neighbours: tuple[Neighbour, ...]
    total: int
    graph: str
    version: str

    def _items(self) -> Sequence[Neighbour]:
        return self.neighbours

    @classmethod
    def from_message(cls, found: pb.GetNeighbourhoodResponse) -> Self:
        if found.neighbours:  # a server that does not know `compact` sends no columns
            return read(cls, found)
        columns = found.columns
        neighbours = map(Neighbour, columns.label[:], columns.p[:], columns.reverse_p[:], columns.images[:])
        return read(cls, found, neighbours=tuple(neighbours))


@dataclass(frozen=True, slots=True)
class Label:
    """A label, and the number of images that have it."""

    name: str
    images: int


@dataclass(frozen=True)
class GraphInfo(Result):
    """A loaded graph."""

    name: str
    version: str
    images: int
    labels: int
    edges: int
    mean_p: float
    has_images: bool
    source: str
    is_default: bool
    has_boxes: bool = False
    observed: int = 0
    pending: int = 0
    window: int = 0  # the most observed images that it keeps, or 0 for all


@dataclass(frozen=True)
class Parameter:
    """A solver's setting."""

    name: str
    type: str
    default: ParameterValue
    minimum: float | None
    maximum: float | None
    help: str

    @classmethod
    def from_message(cls, parameter: pb.Parameter) -> Self:
        return read(cls, parameter, default=read_value(parameter.default_value))


@dataclass(frozen=True, repr=False)
class SolverInfo(Result):
    """A solver, with its parameters."""

    name: str
    description: str
    parameters: tuple[Parameter, ...]
    is_default: bool


@dataclass(frozen=True, repr=False)
class Status(Result):
    """What a server holds, and what is wrong."""

    release: str
    problems: tuple[str, ...]
    graphs: tuple[GraphInfo, ...]
    cache_bytes: int
    cache_budget_bytes: int
