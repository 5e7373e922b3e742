"""A trace as JSON, cut down to what a page can show."""

import math
from collections import deque
from collections.abc import Collection, Iterable
from typing import Any

import numpy as np
from google.protobuf.wrappers_pb2 import BytesValue

from reverie.results import LONGEST_REPEAT
from reverie_graph.labels import normalise
from reverie_protos.v1 import reverie_pb2 as pb
from reverie_server.pairs.ties import ROUNDING

MAX_STEPS = 600
RIVALS = 8  # labels outside the scene whose figures a step keeps
_THINNING = 3  # odd, so that a search that flips between two states is still seen to

Json = dict[str, Any]


def trimmed_trace(responses: Iterable[pb.TraceResponse], cues: Collection[str]) -> tuple[Json, pb.Scene]:
    """Return evenly spaced steps, with the best and the last, in bounded memory; and the scene."""
    earlier: deque[dict[str, _Vector]] = deque(maxlen=LONGEST_REPEAT)  # the latest first
    kept: list[Json] = []
    total, stride, best = 0, 1, -math.inf
    for response in responses:
        if response.labels:
            labels = _Labels(response.labels[:], cues)
        for step in response.steps:
            vectors = {
                name: earlier[vector.repeats - 1][name] if vector.repeats else _Vector(vector, labels)
                for name, vector in step.vectors.items()
            }
            earlier.appendleft(vectors)
            if total % stride == 0:
                kept.append(_trimmed_step(total, step, vectors))
            if total == 0 or step.coherence > best:
                best, best_step = step.coherence, (total, step, vectors)
            total += 1
            if len(kept) == MAX_STEPS - 1:  # which leaves room for the best and the last
                kept, stride = kept[::_THINNING], stride * _THINNING
    others = _trimmed_step(*best_step), _trimmed_step(total - 1, step, vectors)
    steps = {each["index"]: each for each in (*kept, *others)}
    trace = {"steps": [steps[index] for index in sorted(steps)], "total_steps": total, "stride": stride}
    return trace, response.scene


class _Labels:
    """Those that a vector has figures for: the cues, then their pool."""

    def __init__(self, names: list[str], cues: Collection[str]) -> None:
        self.names = names
        self.positions = {name: position for position, name in enumerate(names)}
        self.cues = len(set(map(normalise, cues)))


class _Vector:
    """A figure for each label. The steps that repeat it share it, and so share the work of trimming it."""

    def __init__(self, message: pb.Step.Vector, labels: _Labels) -> None:
        self._message, self._labels = message, labels
        self._trimmed: dict[tuple[str, ...], Json] = {}

    def trimmed(self, imagined: tuple[str, ...]) -> Json:
        """Return the figures of the imagined labels, and of the highest of the pool's others.

        `tied` counts the labels at the lowest imagined one's figure, if the scene has no room for them all.
        """
        if imagined not in self._trimmed:
            self._trimmed[imagined] = self._trim([self._labels.positions[label] for label in imagined])
        return self._trimmed[imagined]

    def _trim(self, scene: list[int]) -> Json:
        # Packed doubles have the wire form of bytes, and copying those is far quicker than a list.
        values = np.frombuffer(BytesValue.FromString(self._message.SerializeToString()).value, "<f8")
        others = np.delete(np.arange(len(values)), [*range(self._labels.cues), *scene])
        lowest = values[scene].min(initial=np.inf)
        ties = (values >= lowest - ROUNDING) & (values <= lowest + ROUNDING)
        tied_outside = int(ties[others].sum())
        if len(others) > RIVALS:
            others = others[np.argpartition(-values[others], RIVALS)[:RIVALS]]
        shown = scene + others[np.lexsort((others, -values[others]))].tolist()
        return {
            "labels": [self._labels.names[position] for position in shown],
            "values": [_number(value) for value in values[shown].tolist()],
            "tied": tied_outside and tied_outside + int(ties[scene].sum()),
        }


def _trimmed_step(index: int, step: pb.Step, vectors: dict[str, _Vector]) -> Json:
    imagined = tuple(step.imagined[:])
    return {
        "index": index,
        "iteration": step.iteration,
        "imagined": imagined,
        "coherence": step.coherence,
        "numbers": {name: _number(number) for name, number in step.numbers.items()},
        "labels": dict(step.labels),
        "vectors": {name: vector.trimmed(imagined) for name, vector in vectors.items()},
    }


def _number(number: float) -> float | str:
    """JSON has no NaN or infinity, so those go as text."""
    return number if math.isfinite(number) else str(number)
