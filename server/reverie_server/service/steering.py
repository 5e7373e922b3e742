"""A request's `exclude`, `allow` and `allow_padding`."""

from collections.abc import Sequence
from typing import NamedTuple

import numpy as np

from reverie_graph.labels import normalise
from reverie_protos.v1 import reverie_pb2 as pb
from reverie_server.graphs.graph import Graph
from reverie_server.pairs.neighbourhood import Neighbourhood
from reverie_server.pairs.rows import Mask
from reverie_server.runtime.call import Call
from reverie_server.service import limits
from reverie_server.solvers.registry import avoids_padding

_MOST_LISTED = 1000


class Steered(NamedTuple):
    permitted: Mask | None = None  # over the graph's labels; None for all
    unknown: Sequence[str] = ()


_UNSTEERED = Steered()


class Steering:
    """Looks its labels up once for each content of the graph, however many scenes a batch has."""

    def __init__(self, request: pb.ImagineRequest | pb.PredictRequest) -> None:
        self._exclude = request.exclude
        self._allow = request.allow.labels if request.HasField("allow") else None
        self._unpadded = (
            isinstance(request, pb.ImagineRequest)
            and avoids_padding(request.solver)
            and not request.allow_padding
        )
        self._latest: tuple[Graph, Steered] | None = None

    def narrow(self, graph: Graph, pool: Neighbourhood, size: int, call: Call) -> Neighbourhood:
        """Return the part of a pool that the request leaves to its solver."""
        pool = pool.permitting(self.on(graph, call).permitted)
        return (pool.unpadded(graph.padding, size) if self._unpadded else pool).filling(size)

    def on(self, graph: Graph, call: Call) -> Steered:
        if self._allow is None and not self._exclude:
            return _UNSTEERED
        if self._latest is None or self._latest[0] is not graph:
            self._latest = graph, self._looked_up(graph, call)
        return self._latest[1]

    def _looked_up(self, graph: Graph, call: Call) -> Steered:
        known: dict[str, list[int]] = {"exclude": [], "allow": []}
        unknown: dict[str, None] = {}
        for field, labels in ("exclude", self._exclude), ("allow", self._allow or ()):
            limits.counted(field, labels, 0, limits.MAX_STEERING_LABELS)
            for number, label in enumerate(labels, 1):
                if (index := graph.index(label, field)) is not None:
                    known[field].append(index)
                elif len(unknown) < _MOST_LISTED:
                    unknown[normalise(label)] = None
                if number % 1000 == 0:
                    call.pace()
        permitted = np.full(len(graph.label_images), self._allow is None)
        permitted[known["allow"]], permitted[known["exclude"]] = True, False
        return Steered(permitted, list(unknown))
