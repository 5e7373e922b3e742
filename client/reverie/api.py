"""The calls that Client and the in-process Engine share."""

from abc import ABC, abstractmethod
from collections.abc import Generator, Iterable, Iterator, Mapping
from contextlib import closing
from itertools import islice
from typing import Any, Self

from google.protobuf.message import Message

from reverie import errors
from reverie.errors import DeadlineExceeded, InvalidArgument, ReverieError, Unavailable
from reverie.requests import Labels, add_labels, filled, imagine_request
from reverie.results import GraphInfo, Label, Neighbours, Scene, Score, Sense, SolverInfo, Status, Step
from reverie.subgraph import Subgraph
from reverie.values import ParameterValue
from reverie_protos.v1 import reverie_pb2 as pb

_SCENES_A_CALL = 1000


class Api(ABC):
    """Every call. Wherever labels are wanted, a string is one label. Safe to share among threads."""

    @abstractmethod
    def _call(self, method: str, request: Message) -> Any: ...

    @abstractmethod
    def _stream(self, method: str, request: Message) -> Generator[Any, None, None]: ...

    @abstractmethod
    def close(self) -> None:
        """Release connections."""

    def __enter__(self) -> Self:
        return self

    def __exit__(self, *_: object) -> None:
        self.close()

    def imagine(
        self,
        cues: Labels,
        *,
        graph: str | None = None,
        solver: str | None = None,
        size: int | None = None,
        seed: int | None = None,
        exclude: Labels | None = None,
        allow: Labels | None = None,
        sense: int | None = None,
        alternatives: int | None = None,
        parameters: Mapping[str, ParameterValue] | None = None,
        **named_parameters: ParameterValue,
    ) -> Scene:
        """Imagine a scene of `size` labels (5 by default), cues included.

        It never imagines a label in `exclude`, nor one outside `allow` or the numbered `sense`.
        `alternatives=k` fills `Scene.alternatives`. Other keywords are parameters of the named solver.
        """
        request = imagine_request(
            cues,
            graph,
            solver,
            size,
            seed,
            exclude,
            allow,
            sense,
            alternatives,
            parameters,
            **named_parameters,
        )
        return Scene.from_message(self._call("Imagine", request).scene)

    def imagine_many(self, cues: Iterable[Labels], **options: Any) -> list[Scene | ReverieError]:
        """Return, in order, a scene or an error for each cue or list of cues. Options are `imagine`'s."""
        return list(self.imagine_each(cues, **options))

    def imagine_each(self, cues: Iterable[Labels], **options: Any) -> Iterator[Scene | ReverieError]:
        """Yield the results of `imagine_many` as they arrive."""
        shared = imagine_request((), **options)
        waiting = iter([cues] if isinstance(cues, str) else cues)
        while part := list(islice(waiting, _SCENES_A_CALL)):
            request = pb.ImagineManyRequest(options=shared)
            misfits = {}
            for place, labels in enumerate(part):
                try:
                    add_labels(request.cues.add().labels, labels, "cues")
                except InvalidArgument as error:
                    misfits[place] = error
            for place, result in enumerate(self._results(request)):
                yield misfits.get(place, result)

    def _results(self, request: pb.ImagineManyRequest) -> Iterator[Scene | ReverieError]:
        while request.cues:
            answered = 0
            try:
                with closing(self._stream("ImagineMany", request)) as responses:
                    for response in responses:
                        for result in response.results:
                            answered += 1
                            if result.HasField("scene"):
                                yield Scene.from_message(result.scene)
                            else:
                                yield errors.from_message(result.error)
                return
            except (Unavailable, DeadlineExceeded):
                if not answered:
                    raise
                # A lost replica, slow scenes or a slow reader need not cost the rest.
                del request.cues[:answered]

    def trace(self, cues: Labels, **options: Any) -> Iterator[Step]:
        """Yield a solver's steps. The last one's `scene` is what `imagine` gives for the same options."""
        request = pb.TraceRequest(request=imagine_request(cues, **options))
        members: list[str] = []
        with closing(self._stream("Trace", request)) as responses:
            for response in responses:
                members += response.labels
                scene = Scene.from_message(response.scene) if response.HasField("scene") else None
                for number, step in enumerate(response.steps, 1):
                    yield Step.from_message(step, members, scene if number == len(response.steps) else None)

    def senses(self, cues: Labels, **options: Any) -> list[Sense]:
        """Return the contexts of the cues, largest first, each with a scene. Options are `imagine`'s."""
        request = pb.ListSensesRequest(request=imagine_request(cues, **options))
        return [Sense.from_message(sense) for sense in self._call("ListSenses", request).senses]

    def score(self, labels: Labels, *, graph: str | None = None, images: bool | None = None) -> Score:
        """Judge labels as one scene. `images=False` skips looking up the images that hold them all."""
        request = filled(pb.ScoreRequest(), graph=graph, images=images)
        add_labels(request.labels, labels, "labels")
        return Score.from_message(self._call("Score", request))

    def neighbours(
        self, cues: Labels, *, graph: str | None = None, limit: int | None = None, offset: int = 0
    ) -> Neighbours:
        """Return the labels that co-occur with the cues, likeliest first."""
        request = filled(pb.GetNeighbourhoodRequest(), graph=graph, limit=limit, offset=offset)
        add_labels(request.cues, cues, "cues")
        return Neighbours.from_message(self._call("GetNeighbourhood", request))

    def labels(
        self, query: str = "", *, graph: str | None = None, limit: int | None = None, offset: int = 0
    ) -> list[Label]:
        """Return labels that hold the query (20 by default), best match first."""
        request = filled(pb.SearchLabelsRequest(), query=query, graph=graph, limit=limit, offset=offset)
        return [Label(label.name, label.images) for label in self._call("SearchLabels", request).labels]

    def export(self, cues: Labels = (), *, graph: str | None = None) -> Subgraph:
        """Return the cues' neighbourhood, or without cues the whole graph."""
        request = filled(pb.ExportRequest(), graph=graph)
        add_labels(request.cues, cues, "cues")
        return Subgraph(self._stream("Export", request))

    def graphs(self) -> list[GraphInfo]:
        """Return the loaded graphs, by name."""
        return list(map(GraphInfo.from_message, self._call("ListGraphs", pb.ListGraphsRequest()).graphs))

    def solvers(self) -> list[SolverInfo]:
        """Return the solvers, with their parameters."""
        return list(map(SolverInfo.from_message, self._call("ListSolvers", pb.ListSolversRequest()).solvers))

    def status(self) -> Status:
        """Return what the service holds, and what is wrong."""
        return Status.from_message(self._call("GetStatus", pb.GetStatusRequest()))
