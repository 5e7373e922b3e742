"""The calls of the .proto, from request message to response message, with no transport."""

import time
from collections.abc import Callable, Iterator
from typing import TypeVar

from reverie import errors
from reverie.errors import FailedPrecondition, InvalidArgument, NotFound, Unavailable
from reverie_graph.errors import LoadReplaced, StoreError, StoreUnavailable
from reverie_protos.v1 import reverie_pb2 as pb
from reverie_server.graphs.catalogue import Catalogue
from reverie_server.graphs.graph import Graph
from reverie_server.runtime.pacing import Call
from reverie_server.service import describing, inspecting, limits
from reverie_server.service.plan import Plan
from reverie_server.service.scenes import FLUSH_SECONDS, Imagining, list_senses, prepare

Result = TypeVar("Result")

_SCENES_A_MESSAGE = 100
_ATTEMPTS = 10


class Service:
    """Each method is the call of that name. It fails only with a ReverieError."""

    def __init__(self, catalogue: Catalogue) -> None:
        self.catalogue = catalogue

    def Imagine(self, request: pb.ImagineRequest, call: Call) -> pb.ImagineResponse:
        plan, response = Plan(request), pb.ImagineResponse()
        self._imagining(plan, request.cues[:], call).write_scene(response.scene)
        return response

    def ImagineMany(self, request: pb.ImagineManyRequest, call: Call) -> Iterator[pb.ImagineManyResponse]:
        limits.counted("cues", request.cues, 0, limits.MAX_BATCH)
        limits.counted("options.cues", request.options.cues, 0, 0)
        plan = Plan(request.options)
        self._on(plan.graph, call, lambda graph: plan.permitted(graph, call))  # faults that all would share
        full = _SCENES_A_MESSAGE // (1 + plan.alternatives)
        response, due = pb.ImagineManyResponse(), time.monotonic() + FLUSH_SECONDS
        for cues in request.cues:
            call.pace()
            result = response.results.add()
            try:
                self._imagining(plan, cues.labels[:], call).write_scene(result.scene)
            except (NotFound, InvalidArgument, Unavailable) as error:
                result.error.CopyFrom(errors.to_message(error))
            if len(response.results) == full or time.monotonic() > due:
                yield response
                response, due = pb.ImagineManyResponse(), time.monotonic() + FLUSH_SECONDS
        if response.results:
            yield response

    def Trace(self, request: pb.TraceRequest, call: Call) -> Iterator[pb.TraceResponse]:
        plan = Plan(request.request)
        if plan.alternatives:
            raise InvalidArgument("A trace is of one search, so it has no alternatives.", "alternatives")
        yield from self._imagining(plan, request.request.cues[:], call).trace()

    def ListSenses(self, request: pb.ListSensesRequest, call: Call) -> pb.ListSensesResponse:
        plan = Plan(request.request)
        if plan.sense:
            raise InvalidArgument("This call gives every sense, so it takes none.", "sense")
        return self._on(plan.graph, call, lambda graph: list_senses(graph, plan, request.request.cues, call))

    def Score(self, request: pb.ScoreRequest, call: Call) -> pb.ScoreResponse:
        return self._on(request.graph, call, lambda graph: inspecting.score(graph, request, call))

    def GetNeighbourhood(
        self, request: pb.GetNeighbourhoodRequest, call: Call
    ) -> pb.GetNeighbourhoodResponse:
        return self._on(request.graph, call, lambda graph: inspecting.neighbours(graph, request, call))

    def SearchLabels(self, request: pb.SearchLabelsRequest, call: Call) -> pb.SearchLabelsResponse:
        return self._on(request.graph, call, lambda graph: inspecting.search(graph, request, call))

    def Export(self, request: pb.ExportRequest, call: Call) -> Iterator[pb.ExportResponse]:
        def start(graph: Graph) -> Iterator[pb.ExportResponse]:
            info = describing.graph_message(self.catalogue, graph.load)
            return inspecting.export(graph, info, request.cues, call)

        yield from self._on(request.graph, call, start)

    def ListGraphs(self, request: pb.ListGraphsRequest, call: Call) -> pb.ListGraphsResponse:
        if (outage := self.catalogue.reads.outage) and not self.catalogue.loads:
            raise refusal(outage)  # an empty list would be a guess
        return pb.ListGraphsResponse(graphs=describing.graphs(self.catalogue))

    def ListSolvers(self, request: pb.ListSolversRequest, call: Call) -> pb.ListSolversResponse:
        return pb.ListSolversResponse(solvers=describing.solvers()[0])

    def GetStatus(self, request: pb.GetStatusRequest, call: Call) -> pb.GetStatusResponse:
        return describing.status(self.catalogue)

    def _imagining(self, plan: Plan, cues: list[str], call: Call) -> Imagining:
        return self._on(plan.graph, call, lambda graph: prepare(graph, plan, cues, call))

    def _on(self, name: str, call: Call, work: Callable[[Graph], Result]) -> Result:
        """Do the work on one load of the graph, starting over if that is replaced meanwhile."""
        for attempt in range(_ATTEMPTS):
            try:
                if attempt:
                    self.catalogue.refresh(call)
                return work(self.catalogue.graph(name, call))
            except LoadReplaced:
                continue
            except StoreError as error:
                raise refusal(error) from None
        raise Unavailable("The graph is being replaced faster than it can be read.")


def refusal(error: StoreError) -> Unavailable | FailedPrecondition:
    kind = Unavailable if isinstance(error, StoreUnavailable) else FailedPrecondition
    return kind(str(error))
