"""A request to imagine, checked once however many scenes it is for."""

import dataclasses
from collections.abc import Iterable
from functools import lru_cache

import numpy as np

from reverie.errors import InvalidArgument
from reverie.text import quoted
from reverie.values import ParameterValue, read_value, write_value
from reverie_protos.v1 import reverie_pb2 as pb
from reverie_server.graphs.graph import DEFAULT_SIZE, Graph
from reverie_server.pairs.rows import Mask
from reverie_server.runtime.pacing import Call
from reverie_server.service import limits
from reverie_server.solvers.base import Solver
from reverie_server.solvers.registry import DEFAULT_SOLVER, make_solver


class Plan:
    """All of a request but its cues."""

    def __init__(self, request: pb.ImagineRequest) -> None:
        has = request.HasField
        self.graph = request.graph
        self.size = limits.within("size", request.size, 2, limits.MAX_SIZE) if has("size") else DEFAULT_SIZE
        self.seed = request.seed if has("seed") else None
        self.sense = limits.within("sense", request.sense, 1) if has("sense") else None
        self.alternatives = 0
        if has("alternatives"):
            self.alternatives = limits.within(
                "alternatives", request.alternatives, 1, limits.MAX_ALTERNATIVES
            )
        self.solver, self.blank_scene = _configured(request.solver or DEFAULT_SOLVER, _parameters(request))
        self._exclude = request.exclude
        self._allow = request.allow.labels if has("allow") else None
        self._steered = self._allow is not None or bool(self._exclude)
        if self._steered:
            limits.counted("exclude", self._exclude, 0, limits.MAX_STEERING_LABELS)
            limits.counted("allow", self._allow or (), 0, limits.MAX_STEERING_LABELS)
        self._permitted: tuple[Graph, Mask] | None = None

    def permitted(self, graph: Graph, call: Call) -> Mask | None:
        """Return which of the graph's labels may be imagined, or None for all."""
        if not self._steered:
            return None
        if self._permitted is None or self._permitted[0] is not graph:
            mask = np.full(len(graph.labels), self._allow is None)
            mask[_known(graph, self._allow or (), "allow", call)] = True
            mask[_known(graph, self._exclude, "exclude", call)] = False
            self._permitted = graph, mask
        return self._permitted[1]


def _known(graph: Graph, labels: Iterable[str], field: str, call: Call) -> list[int]:
    known = []
    for number, label in enumerate(labels, 1):
        if (index := graph.index(label, field)) is not None:
            known.append(index)
        if number % 1000 == 0:
            call.pace()
    return known


def _parameters(request: pb.ImagineRequest) -> tuple[tuple[str, type, ParameterValue], ...]:
    given = request.parameters
    if not given:
        return ()
    limits.counted("parameters", given, 0, limits.MAX_PARAMETERS)
    if not request.solver:
        name = min(given)
        message = f"The parameter {quoted(name)} needs a named solver, because the default may change."
        raise InvalidArgument(message, name[:100])
    # The type is part of the cache's key, where True would otherwise equal 1.
    return tuple((name, type(value := read_value(given[name])), value) for name in given)


@lru_cache(maxsize=128)
def _configured(name: str, given: tuple[tuple[str, type, ParameterValue], ...]) -> tuple[Solver, pb.Scene]:
    solver = make_solver(name, {key: value for key, _, value in given})
    blank = pb.Scene(solver=name)
    for field in dataclasses.fields(solver):
        write_value(blank.parameters[field.name], getattr(solver, field.name))
    return solver, blank
