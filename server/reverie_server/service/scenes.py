"""Scenes, senses and traces: cues -> neighbourhood -> solver -> message."""

import secrets
import time
from collections.abc import Iterator, Sequence

import numpy as np

from reverie.errors import InvalidArgument
from reverie_protos.v1 import reverie_pb2 as pb
from reverie_server import searching
from reverie_server.graph import DEFAULT_SIZE, Graph, Mask
from reverie_server.neighbourhood import Neighbourhood
from reverie_server.pacing import Call
from reverie_server.rows import Indices
from reverie_server.senses import Sense, find_senses
from reverie_server.service import limits
from reverie_server.service.plan import Plan
from reverie_server.solvers.base import Step

FLUSH_SECONDS = 0.05  # a stream's next message waits no longer for more to carry
_TRACE_VALUES_A_MESSAGE = 30_000


class Imagining:
    """One scene in the making. Once made, it needs nothing more from Neo4j."""

    def __init__(
        self, graph: Graph, plan: Plan, labels: Sequence[str], call: Call, sense: Mask | None = None
    ) -> None:
        self._graph, self._plan, self._call = graph, plan, call
        cues = find_cues(graph, labels, call)
        if len(cues) >= plan.size:
            message = f"size counts the cues, so it must be more than {len(cues)}, not {plan.size}."
            raise InvalidArgument(message, "size")
        permitted = plan.permitted(graph, call)
        if plan.sense:
            sense = _numbered_sense(graph, cues, plan.sense, call)
        if sense is not None:
            permitted = sense if permitted is None else sense & permitted
        self._neighbourhood = graph.neighbourhood(cues, plan.size, permitted, call)
        self._cues = [graph.labels[cue] for cue in cues]
        self._seed = secrets.randbits(53) if plan.seed is None else plan.seed
        self._rng = searching.generator(self._seed, self._cues)

    def write_scene(self, scene: pb.Scene) -> None:
        plan = self._plan
        search = self._neighbourhood, plan.solver, plan.size
        step = searching.answer(*search, self._rng, self._call)
        self._write(scene, step)
        if plan.alternatives:
            for other in searching.alternatives(*search, step, plan.alternatives, self._rng, self._call):
                self._write(scene.alternatives.add(), other)

    def trace(self) -> Iterator[pb.TraceResponse]:
        search = self._neighbourhood, self._plan.solver, self._plan.size
        response = pb.TraceResponse(labels=_names(self._graph, self._neighbourhood.members))
        values, due, last = 0, time.monotonic() + FLUSH_SECONDS, None
        for last in searching.steps(*search, self._rng, 1):
            # Sent only once there is a next step, so that the scene travels with the last one.
            if response.steps and (values > _TRACE_VALUES_A_MESSAGE or time.monotonic() > due):
                yield response
                response, values, due = pb.TraceResponse(), 0, time.monotonic() + FLUSH_SECONDS
            self._write_step(response.steps.add(), last)
            values += 10 * self._plan.size + len(last.vectors) * len(self._neighbourhood)
            self._call.pace()
        self._write(response.scene, searching.checked(last, *search))
        yield response

    def _write(self, scene: pb.Scene, step: Step) -> None:
        imagined = _names(self._graph, self._neighbourhood.members.take(step.imagined))
        scene.CopyFrom(self._plan.blank_scene)
        scene.cues.extend(self._cues)
        scene.imagined.extend(imagined)
        scene.complete = len(self._cues) + len(imagined) == self._plan.size
        scene.coherence, scene.proven_images = searching.judge(self._neighbourhood, step.imagined)
        if step.threshold_met is not None:
            scene.threshold_met = bool(step.threshold_met)
        if step.converged is not None:
            scene.converged = bool(step.converged)
        if step.iteration is not None:
            scene.iterations = step.iteration
        scene.seed = self._seed
        scene.graph, scene.version = self._graph.load.graph, self._graph.load.version

    def _write_step(self, message: pb.Step, step: Step) -> None:
        members, imagined = self._neighbourhood.members, np.ascontiguousarray(step.imagined, np.int32)
        message.iteration = step.iteration or 0
        message.imagined.extend(_names(self._graph, members[imagined]))
        message.coherence = searching.judge(self._neighbourhood, imagined)[0]
        for name, number in step.numbers.items():
            if name.endswith("_place"):
                message.labels[name.removesuffix("_place")] = self._graph.labels[members[int(number)]]
            else:
                message.numbers[name] = number
        for name, vector in step.vectors.items():
            message.vectors[name].values.extend(vector.tolist())


def find_cues(graph: Graph, labels: Sequence[str], call: Call) -> list[int]:
    limits.counted("cues", labels, 1, limits.MAX_SIZE - 1)
    return graph.find(labels, "cues", call)


def list_senses(graph: Graph, plan: Plan, labels: Sequence[str], call: Call) -> pb.ListSensesResponse:
    response = pb.ListSensesResponse()
    neighbourhood, senses = _senses(graph, find_cues(graph, labels, call), call)
    for number, sense in enumerate(senses, 1):
        typical = _names(graph, neighbourhood.members[sense.typical])
        message = response.senses.add(number=number, share=sense.share, labels=typical)
        mask = _mask(graph, neighbourhood, senses, number)
        Imagining(graph, plan, labels, call, mask).write_scene(message.scene)
    return response


def _senses(graph: Graph, cues: list[int], call: Call) -> tuple[Neighbourhood, list[Sense]]:
    # Neither the size nor the steering is heeded, so that a sense keeps its number.
    neighbourhood = graph.neighbourhood(cues, len(cues) + DEFAULT_SIZE - 1, None, call)
    call.expect((find_senses, len(neighbourhood).bit_length()))
    senses = find_senses(neighbourhood)
    call.learn()
    return neighbourhood, senses


def _numbered_sense(graph: Graph, cues: list[int], number: int, call: Call) -> Mask | None:
    neighbourhood, senses = _senses(graph, cues, call)
    return _mask(graph, neighbourhood, senses, limits.within("sense", number, 1, len(senses)))


def _mask(graph: Graph, neighbourhood: Neighbourhood, senses: list[Sense], number: int) -> Mask | None:
    if len(senses) == 1:
        return None
    mask = np.zeros(len(graph.labels), bool)
    mask[neighbourhood.members[neighbourhood.cues :]] = senses[number - 1].pool
    return mask


def _names(graph: Graph, indices: Indices) -> list[str]:
    labels = graph.labels
    return [labels[index] for index in indices.tolist()]
