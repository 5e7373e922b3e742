"""A request to imagine, checked once however many scenes it is for."""

import dataclasses
from difflib import get_close_matches
from functools import lru_cache

from reverie.errors import InvalidArgument
from reverie.requests import no_such_option
from reverie.text import quoted
from reverie.values import ParameterValue, read_value, write_value
from reverie_protos.v1 import reverie_pb2 as pb
from reverie_server.graphs.graph import DEFAULT_SIZE
from reverie_server.service import layouts, limits
from reverie_server.service.steering import Steering
from reverie_server.solvers.base import Solver
from reverie_server.solvers.registry import DEFAULT_SOLVER, make_solver, solver_class

_OPTIONS = list(pb.ImagineRequest.DESCRIPTOR.fields_by_name)


class Plan:
    """All of a request but its cues."""

    def __init__(self, request: pb.ImagineRequest) -> None:
        has = request.HasField
        self.graph = request.graph
        self.text = request.text if has("text") else None
        self.description = request.description if has("description") else None
        self.seed = request.seed if has("seed") else None
        self.sense = limits.within("sense", request.sense, 1) if has("sense") else None
        self.alternatives = 0
        if has("alternatives"):
            self.alternatives = limits.within(
                "alternatives", request.alternatives, 1, limits.MAX_ALTERNATIVES
            )
        self.solver, self.blank_scene = _configured(request.solver, _parameters(request))
        self.layout: layouts.Options | None = None  # None where no layout is wanted
        if request.layout:
            parameters = self.blank_scene.parameters
            temperature = parameters["temperature"].number_value if "temperature" in parameters else 0
            temperature = min(max(temperature, 0), limits.MAX_TEMPERATURE)
            self.layout = layouts.Options(temperature, aspect=layouts.aspect_of(request))
        self.steering = Steering(request)
        self._size = limits.within("size", request.size, 2, limits.MAX_SIZE) if has("size") else None

    def size(self, cues: int) -> int:
        """Return the size of a scene of so many cues."""
        if self._size is not None and cues >= self._size:
            raise InvalidArgument(
                f"size counts the cues, so it must be more than {cues}, not {self._size}.", "size"
            )
        return self._size or max(DEFAULT_SIZE, cues + 1)


def _parameters(request: pb.ImagineRequest) -> tuple[tuple[str, type, ParameterValue], ...]:
    given = request.parameters
    if not given:
        return ()
    limits.counted("parameters", given, 0, limits.MAX_PARAMETERS)
    # The type is part of the cache's key, where True would otherwise equal 1.
    return tuple((name, type(value := read_value(given[name])), value) for name in sorted(given))


@lru_cache(maxsize=128)
def _configured(name: str, given: tuple[tuple[str, type, ParameterValue], ...]) -> tuple[Solver, pb.Scene]:
    parameters = {key: value for key, _, value in given}
    declared = [field.name for field in dataclasses.fields(solver_class(name or DEFAULT_SOLVER))]
    for key in parameters:
        # A client passes on any keyword that it does not know, so a misspelt option arrives here.
        if key not in declared and (near := get_close_matches(key[:100], _OPTIONS + declared, 1, 0.7)):
            raise no_such_option(key, near)
        if not name:
            message = f"{quoted(key)} is not an option. A solver's parameter needs a named solver"
            example = f" Say solver={quoted(DEFAULT_SOLVER)}, or --solver {DEFAULT_SOLVER}." * (
                key in declared
            )
            raise InvalidArgument(f"{message}, because the default may change.{example}", key[:100])
    solver = make_solver(name or DEFAULT_SOLVER, parameters)
    blank = pb.Scene(solver=name or DEFAULT_SOLVER)
    for key in declared:
        write_value(blank.parameters[key], getattr(solver, key))
    return solver, blank
