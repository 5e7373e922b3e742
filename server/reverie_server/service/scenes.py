"""Scenes, senses and traces: cues -> neighbourhood -> solver -> message."""

import secrets
import time
from collections.abc import Iterator, Sequence

import numpy as np

from reverie.errors import InvalidArgument
from reverie_protos.v1 import reverie_pb2 as pb
from reverie_server.graphs.graph import DEFAULT_SIZE, Graph
from reverie_server.imagining import searching
from reverie_server.imagining.alternatives import alternatives
from reverie_server.imagining.senses import Sense, find_senses
from reverie_server.pairs.neighbourhood import Neighbourhood
from reverie_server.pairs.pool import Pool
from reverie_server.pairs.rows import Indices
from reverie_server.runtime.pacing import Call
from reverie_server.service import limits
from reverie_server.service.plan import Plan
from reverie_server.solvers.base import Step

FLUSH_SECONDS = 0.05  # a stream's next message waits no longer for more to carry
_TRACE_VALUES_A_MESSAGE = 30_000


class Imagining:
    """One scene in the making. It has all its rows, so it needs nothing more from Neo4j."""

    def __init__(self, graph: Graph, plan: Plan, pool: Neighbourhood, call: Call) -> None:
        self._graph, self._plan, self._neighbourhood, self._call = graph, plan, pool, call
        self._cues = _names(graph, pool.members[: pool.cues])
        self._seed = secrets.randbits(53) if plan.seed is None else plan.seed
        self._rng = searching.generator(self._seed, self._cues)

    def write_scene(self, scene: pb.Scene) -> None:
        plan = self._plan
        search = self._neighbourhood, plan.solver, plan.size
        step = searching.answer(*search, self._rng, self._call)
        self._write(scene, step)
        if plan.alternatives:
            for other in alternatives(*search, step, plan.alternatives, self._rng, self._call):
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
        message.numbers.update(step.numbers)
        for name, place in step.places.items():
            message.labels[name] = self._graph.labels[members[place]]
        for name, vector in step.vectors.items():
            message.vectors[name].values.extend(vector.tolist())


def find_cues(graph: Graph, labels: Sequence[str], call: Call) -> list[int]:
    limits.counted("cues", labels, 1, limits.MAX_SIZE - 1)
    return graph.find(labels, "cues", call)


def prepare(graph: Graph, plan: Plan, labels: Sequence[str], call: Call) -> Imagining:
    """Read all that a scene of these cues needs."""
    pool = graph.pool(find_cues(graph, labels, call), call)
    if plan.sense:
        pools = [sense_pool for _, _, sense_pool in _senses(graph, pool, call)]
        pool = pools[limits.within("sense", plan.sense, 1, len(pools)) - 1]
    return _steered(graph, plan, pool, call)


def list_senses(graph: Graph, plan: Plan, labels: Sequence[str], call: Call) -> pb.ListSensesResponse:
    response = pb.ListSensesResponse()
    senses = _senses(graph, graph.pool(find_cues(graph, labels, call), call), call)
    for number, (sense, typical, pool) in enumerate(senses, 1):
        message = response.senses.add(number=number, share=sense.share, labels=_names(graph, typical))
        _steered(graph, plan, pool, call).write_scene(message.scene)
    return response


def _steered(graph: Graph, plan: Plan, pool: Pool, call: Call) -> Imagining:
    if pool.cues >= plan.size:
        message = f"size counts the cues, so it must be more than {pool.cues}, not {plan.size}."
        raise InvalidArgument(message, "size")
    pool = pool.permitting(plan.permitted(graph, call)).filling(plan.size)
    return Imagining(
        graph, plan, pool if isinstance(pool, Neighbourhood) else graph.with_rows(pool, call), call
    )


def _senses(graph: Graph, pool: Pool, call: Call) -> list[tuple[Sense, Indices, Pool]]:
    """Return each sense, with its typical labels and the pool of its scenes."""
    # Neither the size nor the steering is heeded, so that a sense keeps its number.
    around = graph.with_rows(pool.filling(pool.cues + DEFAULT_SIZE - 1), call)
    with call.working_on(find_senses, len(around).bit_length()):
        senses = find_senses(around)
    return [
        (sense, around.members[sense.typical], sense.narrow(around) if len(senses) > 1 else pool)
        for sense in senses
    ]


def _names(graph: Graph, indices: Indices) -> list[str]:
    labels = graph.labels
    return [labels[index] for index in indices.tolist()]
