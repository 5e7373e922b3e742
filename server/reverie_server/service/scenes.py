"""Scenes, senses and traces: cues -> pool -> neighbourhood -> solver -> message."""

import secrets
import time
from collections import deque
from collections.abc import Iterator, Sequence
from itertools import combinations
from typing import NamedTuple

import numpy as np
from google.protobuf.wrappers_pb2 import BytesValue

from reverie.results import LONGEST_REPEAT
from reverie_graph.vocabulary import entry_for
from reverie_protos.v1 import reverie_pb2 as pb
from reverie_server.graphs.graph import DEFAULT_SIZE, Graph
from reverie_server.pairs.neighbourhood import Neighbourhood
from reverie_server.pairs.rows import Indices
from reverie_server.pairs.senses import Sense, find_senses
from reverie_server.runtime.call import Call
from reverie_server.search import answers
from reverie_server.search.alternatives import alternatives
from reverie_server.service import layouts, limits, words
from reverie_server.service.descriptions import Description
from reverie_server.service.plan import Plan
from reverie_server.solvers.base import Step

FLUSH_SECONDS = 0.05  # a stream's next message waits no longer for more to carry
_TRACE_VALUES_A_MESSAGE = 30_000


class _Asked(NamedTuple):
    """A request's cues, on one content of the graph."""

    graph: Graph
    plan: Plan
    cues: list[int]
    description: Description
    understood: words.Understood
    call: Call


class Imagining:
    """One scene in the making. It has all its rows, so its search needs nothing more from Neo4j."""

    def __init__(self, asked: _Asked, neighbourhood: Neighbourhood) -> None:
        self._asked, self._neighbourhood = asked, neighbourhood
        self._graph, self._plan, self._call = asked.graph, asked.plan, asked.call
        self._size = asked.plan.size(len(asked.cues))
        self._cues = [asked.graph.labels[cue] for cue in asked.cues]
        self._seed = secrets.randbits(53) if asked.plan.seed is None else asked.plan.seed
        self._rng = answers.generator(self._seed, self._cues)

    def scene(self) -> pb.Scene:
        scene, search = pb.Scene(), (self._neighbourhood, self._plan.solver, self._size)
        step = answers.answer(*search, self._rng, self._call)
        self._write(scene, step)
        self._write_remarks(scene)
        if count := self._plan.alternatives:
            for other in alternatives(*search, step, count, self._rng, self._call):
                self._write(scene.alternatives.add(), other)
        return scene

    def trace(self, compact: bool) -> Iterator[pb.TraceResponse]:
        search = self._neighbourhood, self._plan.solver, self._size
        response = pb.TraceResponse(labels=_names(self._graph, self._neighbourhood.members))
        values, due, last = 0, time.monotonic() + FLUSH_SECONDS, None
        earlier: deque[Step] = deque(maxlen=LONGEST_REPEAT if compact else 0)
        for last in answers.steps(*search, self._rng, 1):
            # Sent only once there is a next step, so that the scene travels with the last one.
            if response.steps and (values > _TRACE_VALUES_A_MESSAGE or time.monotonic() > due):
                yield response
                response, values, due = pb.TraceResponse(), 0, time.monotonic() + FLUSH_SECONDS
            message = response.steps.add()
            self._write_step(message, last, earlier)
            earlier.appendleft(last)
            values += 10 * self._size + sum(len(vector.values) for vector in message.vectors.values())
            self._call.pace()
        self._write(response.scene, answers.checked(last, *search))
        self._write_remarks(response.scene)
        yield response

    def _write(self, scene: pb.Scene, step: Step) -> None:
        indices = self._neighbourhood.members.take(step.imagined)
        imagined = _names(self._graph, indices)
        scene.CopyFrom(self._plan.blank_scene)
        scene.cues.extend(self._cues)
        scene.imagined.extend(imagined)
        scene.complete = len(self._cues) + len(imagined) == self._size
        _, scene.coherence, scene.proven_images = answers.judged(self._neighbourhood, step.imagined)
        if step.threshold_met is not None:
            scene.threshold_met = bool(step.threshold_met)
        if step.converged is not None:
            scene.converged = bool(step.converged)
        if step.iteration is not None:
            scene.iterations = step.iteration
        if step.merit is not None:
            scene.merit = step.merit
        for a, b in combinations(range(len(self._cues)), 2):
            if not self._neighbourhood.with_cues[a, b]:
                scene.cues_apart.add(labels=(self._cues[a], self._cues[b]))
        if options := self._plan.layout:
            options = options._replace(seed=self._seed)
            scene.layout.CopyFrom(layouts.layout(self._asked.description, indices.tolist(), options))
        scene.seed = self._seed
        scene.graph, scene.version = self._graph.load.graph, self._graph.load.version

    def _write_remarks(self, scene: pb.Scene) -> None:
        """Add what concerns the request, and so is not repeated in each alternative."""
        if unknown := self._plan.steering.on(self._graph, self._call).unknown:
            scene.unknown.extend(unknown)
        if phrases := self._asked.understood.phrases:
            scene.phrases.extend(phrases)
        scene.ignored.extend(self._asked.understood.ignored)
        if rare := words.rare_cues(self._graph, self._asked.cues):
            scene.rare_cues.extend(rare)

    def _write_step(self, message: pb.Step, step: Step, earlier: Sequence[Step]) -> None:
        members, imagined = self._neighbourhood.members, np.ascontiguousarray(step.imagined, np.int32)
        message.iteration = step.iteration or 0
        message.imagined.extend(_names(self._graph, members[imagined]))
        message.coherence = answers.judged(self._neighbourhood, imagined).coherence
        message.numbers.update(step.numbers)
        for name, position in step.places.items():
            message.labels[name] = self._graph.labels[members[position]]
        for name, vector in step.vectors.items():
            same = (
                ago for ago, old in enumerate(earlier, 1) if np.array_equal(old.vectors.get(name, ()), vector)
            )
            if ago := next(same, 0):
                message.vectors[name].repeats = ago
            else:
                # Packed doubles have the wire form of bytes, and copying those is far quicker than a list.
                packed = BytesValue(value=np.asarray(vector, "<f8").tobytes())
                message.vectors[name].MergeFromString(packed.SerializeToString())


def find_cues(graph: Graph, labels: Sequence[str], call: Call) -> list[int]:
    limits.counted("cues", labels, 1, limits.MAX_SIZE - 1)
    return graph.find(labels, "cues", call)


def prepare(graph: Graph, plan: Plan, labels: Sequence[str], call: Call) -> Imagining:
    """Read all that a scene of these cues needs."""
    asked = _asked(graph, plan, labels, call)
    pool = graph.pool(asked.cues, call)
    if plan.sense:
        senses = _senses(pool, call)
        pool = senses[limits.within("sense", plan.sense, 1, len(senses)) - 1][2]
    return _steered(asked, pool)


def list_senses(graph: Graph, plan: Plan, labels: Sequence[str], call: Call) -> pb.ListSensesResponse:
    asked, response = _asked(graph, plan, labels, call), pb.ListSensesResponse()
    for number, (sense, members, pool) in enumerate(_senses(graph.pool(asked.cues, call), call), 1):
        typical, scene = _names(graph, members[sense.typical]), _steered(asked, pool).scene()
        usual = _names(graph, members[sense.usual])
        places = (label for label in usual if (entry := entry_for(label, usual)) and entry.sort == "place")
        response.senses.add(
            number=number, share=sense.share, labels=typical, scene=scene, place=next(places, "")
        )
    return response


def _asked(graph: Graph, plan: Plan, labels: Sequence[str], call: Call) -> _Asked:
    description, understood = Description(graph, call), words.Understood()
    if labels or (plan.text is None and plan.description is None):
        description.labels.update({graph.labels[cue]: cue for cue in find_cues(graph, labels, call)})
    if plan.text is not None:
        understood = words.understand(graph, plan.text, call)
        description.add(understood.description)
    if plan.description is not None:
        description.add(plan.description)
        description.least_counts()
    cues = [index for index in description.labels.values() if index is not None]
    if not cues and plan.text is not None:
        raise words.nothing_matches(graph, plan.text)
    limits.counted("cues", cues or graph.find(description.labels, "cues", call), 1, limits.MAX_SIZE - 1)
    return _Asked(graph, plan, cues, description, understood, call)


def _steered(asked: _Asked, pool: Neighbourhood) -> Imagining:
    graph, plan, cues, description, _, call = asked
    if description.absent:
        absent = [graph.index(label, "absent") for label in description.absent]
        pool = pool.keeping(~np.isin(pool.members[pool.cues :], [at for at in absent if at is not None]))
    pool = plan.steering.narrow(graph, pool, plan.size(len(cues)), call)
    return Imagining(asked, pool.read())


def _senses(pool: Neighbourhood, call: Call) -> list[tuple[Sense, Indices, Neighbourhood]]:
    """Return each sense, with the members that its positions refer to, and the pool of its scenes."""
    # Neither the size nor the steering is heeded, so that a sense keeps its number.
    around = pool.filling(pool.cues + DEFAULT_SIZE - 1).read()
    with call.working_on(find_senses, len(around).bit_length()):
        senses = find_senses(around)
    return [
        (sense, around.members, around.keeping(sense.pool) if len(senses) > 1 else pool) for sense in senses
    ]


def _names(graph: Graph, indices: Indices) -> list[str]:
    labels = graph.labels
    return [labels[index] for index in indices.tolist()]
