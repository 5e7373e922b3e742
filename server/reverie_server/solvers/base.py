"""What a solver is."""

from collections.abc import Iterator, Mapping
from dataclasses import dataclass, field
from typing import Any, ClassVar, Protocol, TypeVar, runtime_checkable

import numpy as np

from reverie_server.pairs.neighbourhood import Neighbourhood
from reverie_server.pairs.rows import Floats, Indices

Value = TypeVar("Value", bool, int, float, str)

_NANOSECONDS_PER_STEP = 25_000_000


def parameter(
    default: Value, help: str, *, minimum: float | None = None, maximum: float | None = None
) -> Value:
    """Declare a solver's parameter. Its type is its default's, and the bounds are inclusive."""
    return field(default=default, metadata={"help": help, "minimum": minimum, "maximum": maximum})


@dataclass(slots=True)
class Step:
    """Where a search stands. A solver must not change a step's arrays after yielding it."""

    iteration: int | None  # None for a solver that does not iterate
    imagined: Indices  # distinct positions in the pool, in the order to show them
    threshold_met: bool | None = None
    converged: bool | None = None
    merit: float | None = None  # ranks alternatives, higher first; without it, coherence does
    numbers: Mapping[str, float] = field(default_factory=dict)
    vectors: Mapping[str, Floats] = field(default_factory=dict)  # a value for each position
    places: Mapping[str, int] = field(
        default_factory=dict
    )  # positions that the step acted on, shown as labels


class Solver(Protocol):
    """A frozen dataclass whose fields, made with `parameter`, are its parameters.

    The first line of its docstring describes it to users.
    """

    __dataclass_fields__: ClassVar[dict[str, Any]]

    def search(
        self, neighbourhood: Neighbourhood, size: int, rng: np.random.Generator, stride: int
    ) -> Iterator[Step]:
        """Yield a step at least every `stride` iterations. The last step is the answer.

        `size` counts the cues. There is at least one label to imagine, and the pool has labels to
        spare. The answer never depends on `stride`. A search is cancelled between steps.
        """


@runtime_checkable
class Thresholded(Protocol):
    """What a solver with a threshold adds."""

    def meets_threshold(self, probabilities: Floats) -> bool:
        """Judge a scene that needed no search, because its pool had no label to spare."""


def work_per_step(most: int, nanoseconds_each: int) -> int:
    """Return how many pieces of work to do before yielding, so that a search can soon be cancelled.

    The cost is a rough estimate, not a clock's, so that the same request always gives the same steps.
    """
    fitting = _NANOSECONDS_PER_STEP // nanoseconds_each or 1
    return fitting if fitting < most else most
