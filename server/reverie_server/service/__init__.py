"""The calls of the .proto, from request message to response message, with no transport."""

import copy
import time
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from functools import partial
from typing import Any, TypeVar

from reverie import errors
from reverie.errors import FailedPrecondition, InvalidArgument, NotFound, ReverieError, Unavailable
from reverie_graph.changes import Change
from reverie_graph.errors import (
    ChangeRefused,
    GraphEdited,
    LoadReplaced,
    NoSuchGraph,
    StoreError,
    StoreUnavailable,
)
from reverie_protos.v1 import reverie_pb2 as pb
from reverie_server.graphs.catalogue import Catalogue
from reverie_server.graphs.catalogue.consolidator import Consolidator
from reverie_server.graphs.catalogue.follower import Follower
from reverie_server.graphs.graph import Graph
from reverie_server.runtime.call import Call
from reverie_server.service import changes, inspection, layouts, limits, status
from reverie_server.service.graph_calls import GRAPH_CALLS, GraphCall
from reverie_server.service.plan import Plan
from reverie_server.service.scenes import FLUSH_SECONDS, list_senses, prepare

Result = TypeVar("Result")

_BYTES_A_MESSAGE = 20_000  # about 100 plain scenes
_ATTEMPTS = 10


class Service:
    """A method for each call of the .proto, `GRAPH_CALLS` included. Each fails only with a ReverieError."""

    def __init__(self, catalogue: Catalogue, writable: bool) -> None:
        self.catalogue = catalogue
        self.consolidator = Consolidator(catalogue)
        self._writable = writable
        for name, answer in GRAPH_CALLS.items():
            setattr(self, name, partial(self._answer, answer))

    def Imagine(self, request: pb.ImagineRequest, call: Call) -> pb.ImagineResponse:
        plan = Plan(request)
        return pb.ImagineResponse(scene=self._scene(plan, request.cues[:], call))

    def ImagineMany(self, request: pb.ImagineManyRequest, call: Call) -> Iterator[pb.ImagineManyResponse]:
        limits.counted("cues", request.cues, 0, limits.MAX_BATCH)
        limits.counted("options.cues", request.options.cues, 0, 0)
        plan = Plan(request.options)
        if plan.text is not None:
            raise InvalidArgument("A batch takes a list of cues for each scene, and no text.", "text")
        self._on(plan.graph, call, lambda graph: plan.steering.on(graph, call))  # faults that all would share
        response, size, due = pb.ImagineManyResponse(), 0, time.monotonic() + FLUSH_SECONDS
        for cues in request.cues:
            call.pace()
            try:
                result = response.results.add(scene=self._scene(plan, cues.labels[:], call))
            except (NotFound, InvalidArgument, Unavailable) as error:
                result = response.results.add(error=errors.to_message(error))
            if (size := size + result.ByteSize()) > _BYTES_A_MESSAGE or time.monotonic() > due:
                yield response
                response, size, due = pb.ImagineManyResponse(), 0, time.monotonic() + FLUSH_SECONDS
        if response.results:
            yield response

    def Trace(self, request: pb.TraceRequest, call: Call) -> Iterator[pb.TraceResponse]:
        plan = Plan(request.request)
        if plan.alternatives:
            raise InvalidArgument("A trace is of one search, so it has no alternatives.", "alternatives")
        if request.request.layout:
            raise InvalidArgument("A trace is of the search for labels, so it has no layout.", "layout")
        yield from self._on(
            plan.graph, call, lambda graph: prepare(graph, plan, request.request.cues, call)
        ).trace(request.compact)

    def ListSenses(self, request: pb.ListSensesRequest, call: Call) -> pb.ListSensesResponse:
        plan = Plan(request.request)
        if plan.sense:
            raise InvalidArgument("This call gives every sense, so it takes none.", "sense")
        return self._on(plan.graph, call, lambda graph: list_senses(graph, plan, request.request.cues, call))

    def LayOut(self, request: pb.LayOutRequest, call: Call) -> pb.LayOutResponse:
        layout = self._on(request.graph, call, lambda graph: layouts.requested_layout(graph, request, call))
        return pb.LayOutResponse(layout=layout)

    def Export(self, request: pb.ExportRequest, call: Call) -> Iterator[pb.ExportResponse]:
        def start(graph: Graph) -> Iterator[pb.ExportResponse]:
            follower = self.catalogue.follower(request.graph, call)
            info = status.graph_message(self.catalogue, follower, graph)
            messages = inspection.export(graph, info, request.cues, call)
            if not request.cues:
                follower.check(call)
            return messages

        yield from self._on(request.graph, call, start)

    def ExportImages(self, request: pb.ExportImagesRequest, call: Call) -> Iterator[pb.ExportImagesResponse]:
        yield from changes.exported(self._on(request.graph, call, lambda graph: graph.whole(call)), call)

    def Observe(self, request: pb.ObserveRequest, call: Call) -> pb.ObserveResponse:
        name = request.graph or self.catalogue.default_graph
        if not (name and request.create):
            name = self._to_write(request.graph, call).head.load.graph
        follower = self.catalogue.chosen(name)
        edges = (follower.graph or follower.head).load.edges if follower else 0
        images = changes.observations(request.images, edges, call)
        change = self._change(name, images, call, request.create, changes.checked_window(request))
        return pb.ObserveResponse(change=change)

    def Forget(self, request: pb.ForgetRequest, call: Call) -> pb.ForgetResponse:
        removals = changes.removals(request)
        name = self._to_write(request.graph, call).head.load.graph
        return pb.ForgetResponse(change=self._change(name, removals, call))

    def ListRows(self, request: pb.ListRowsRequest, call: Call) -> pb.ListRowsResponse:
        def rows(_: Graph) -> pb.ListRowsResponse:
            self.catalogue.refresh(call)
            follower = self.catalogue.follower(request.graph, call)
            head = follower.head
            return changes.rows(follower.content(call, head.sequence), head, call)

        return self._on(request.graph, call, rows)

    def Consolidate(self, request: pb.ConsolidateRequest, call: Call) -> pb.ConsolidateResponse:
        name = self._to_write(request.graph, call).head.load.graph
        with _refusing():
            self.consolidator.now(name, call)

        def describe(_: Graph) -> pb.Graph:
            follower = self.catalogue.follower(name, call)
            return status.graph_message(self.catalogue, follower, follower.content(call, settled=True))

        return pb.ConsolidateResponse(graph=self._on(name, call, describe))

    def ListGraphs(self, request: pb.ListGraphsRequest, call: Call) -> pb.ListGraphsResponse:
        if (outage := self.catalogue.reads.outage) and not self.catalogue.followers:
            raise refusal(outage)  # an empty list would be a guess
        return pb.ListGraphsResponse(graphs=status.graphs(self.catalogue, call))

    def ListSolvers(self, request: pb.ListSolversRequest, call: Call) -> pb.ListSolversResponse:
        return pb.ListSolversResponse(solvers=status.solvers()[0])

    def GetStatus(self, request: pb.GetStatusRequest, call: Call) -> pb.GetStatusResponse:
        return status.status(self.catalogue, self.consolidator.problems(), call)

    def _answer(self, answer: GraphCall, request: Any, call: Call) -> Any:
        return self._on(request.graph, call, lambda graph: answer(graph, request, call))

    def _scene(self, plan: Plan, cues: list[str], call: Call) -> pb.Scene:
        return self._on(plan.graph, call, lambda graph: prepare(graph, plan, cues, call).scene())

    def _to_write(self, name: str, call: Call) -> Follower:
        self._require_writable()
        with _refusing():
            try:
                return self.catalogue.follower(name, call)
            except NotFound as error:
                message = f"{error} To start one by observing, name it and say create=True or --create."
                raise NotFound(message, error.field, error.suggestions) from None

    def _require_writable(self) -> None:
        if not self._writable:
            how = "`reverie serve --writable`, or `Engine.from_neo4j(writable=True)`"
            raise FailedPrecondition(f"This service only reads. To change graphs, start it as {how}.")

    def _change(
        self, name: str, wanted: list[Change], call: Call, create: bool = False, window: int | None = None
    ) -> pb.Change:
        self._require_writable()
        with _refusing():
            made, head = self.catalogue.record(name, wanted, create, window, call)

        def version_after(_: Graph) -> str:
            follower = self.catalogue.follower(name, call)
            return follower.content(call, min(head.sequence, follower.head.sequence)).load.version

        version = self._on(name, call, version_after)
        changed = sum(change.forgets == wanted[0].forgets for change in made)  # not what a window let go
        return pb.Change(changed=changed, graph=name, version=version, sequence=head.sequence)

    def _on(self, name: str, call: Call, work: Callable[[Graph], Result]) -> Result:
        """Do the work on one content of the graph, starting over if its load is replaced meanwhile."""
        for attempt in range(_ATTEMPTS):
            try:
                if attempt:
                    self.catalogue.refresh(call)
                    self.catalogue.follower(name, call).content(call, settled=True)
                return work(self.catalogue.graph(name, call))
            except LoadReplaced:
                continue
            except StoreError as error:
                if isinstance(error, GraphEdited) and (follower := self.catalogue.chosen(name)):
                    follower.damage = copy.copy(error)
                raise refusal(error) from None
        raise Unavailable("The graph is being replaced faster than it can be read.")


def refusal(error: StoreError) -> ReverieError:
    """Return the error that a caller gets for one of the store's."""
    if isinstance(error, ChangeRefused):
        return InvalidArgument(str(error), error.field)
    if isinstance(error, NoSuchGraph):
        return NotFound(str(error), "graph")
    return (Unavailable if isinstance(error, StoreUnavailable) else FailedPrecondition)(str(error))


@contextmanager
def _refusing() -> Iterator[None]:
    try:
        yield
    except StoreError as error:
        raise refusal(error) from None
