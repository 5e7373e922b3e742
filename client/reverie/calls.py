"""Every call of Client, AsyncClient and Engine: which message it sends, and what it makes of the reply."""

import os
from collections import deque
from collections.abc import Iterable, Mapping, Sequence
from itertools import islice
from typing import Any, Self, TypeVar

from google.protobuf.message import Message

from reverie import errors
from reverie.daydreams import Daydream, scene_message
from reverie.descriptions import Description, Relations
from reverie.errors import DeadlineExceeded, InvalidArgument, ReverieError, Unavailable
from reverie.exchange import Blocking, Send, Stream, Talk, listed, single, streamed
from reverie.files import replacing
from reverie.images import Id, Image, Images, Receipt, id_texts, image_message, observe_requests
from reverie.layouts import Layout
from reverie.predictions import Associations, Predictions, Surprise
from reverie.requests import Boxes, Labels, Seen, add_labels, filled, seen, several
from reverie.results import (
    LONGEST_REPEAT,
    GraphInfo,
    Label,
    Neighbours,
    Phrases,
    Scene,
    Score,
    Sense,
    SolverInfo,
    Status,
    Step,
    Vectors,
)
from reverie.subgraph import Subgraph
from reverie.values import ParameterValue
from reverie_protos.v1 import reverie_pb2 as pb

Request = TypeVar("Request", bound=Message)

_SCENES_A_CALL = 1000


class Calls:
    """Wherever labels are wanted, a string is one label.

    A call's arguments are named after its request's fields, so `locals()` is all that it takes to send them.
    """

    graph: str | None = None  # for calls that name none

    @single
    def imagine(
        self,
        /,
        cues: Labels = (),
        *,
        text: str | None = None,
        description: Description | None = None,
        counts: Mapping[str, int] | None = None,
        relations: Relations | None = None,
        colours: Mapping[str, str] | None = None,
        graph: str | None = None,
        solver: str | None = None,
        size: int | None = None,
        seed: int | None = None,
        exclude: Labels | None = None,
        allow: Labels | None = None,
        sense: int | None = None,
        alternatives: int | None = None,
        allow_padding: bool | None = None,
        layout: bool | None = None,
        aspect: float | None = None,
        parameters: Mapping[str, ParameterValue] | None = None,
        **options: ParameterValue,
    ) -> Talk[Scene]:
        """Imagine a scene of `size` labels (5 by default), cues included.

        The cues are exact labels; `text` is words of your own, whose best matches become cues.
        It never imagines a label in `exclude`, nor one outside `allow` or the numbered `sense`.
        `alternatives=k` fills `Scene.alternatives`, and `layout=True` fills `Scene.layout`. Other keywords
        are parameters of the named solver.
        """
        yield Scene.from_message((yield self._send("Imagine", locals())).scene)

    @listed
    def imagine_many(self, /, cues: Iterable[Labels], **options: Any) -> Talk[Scene | ReverieError]:
        """Return, in order, a scene or an error for each cue or list of cues. Options are `imagine`'s."""
        return self._scenes(cues, options)

    @streamed
    def imagine_each(self, /, cues: Iterable[Labels], **options: Any) -> Talk[Scene | ReverieError]:
        """Yield the results of `imagine_many` as they arrive. It takes up to 1,000 cues ahead."""
        return self._scenes(cues, options)

    @streamed
    def trace(self, /, cues: Labels = (), **options: Any) -> Talk[Step]:
        """Yield a solver's steps. The last one's `scene` is what `imagine` gives for the same options."""
        return _steps(pb.TraceRequest(request=self._request(pb.ImagineRequest, locals()), compact=True))

    @listed
    def senses(self, /, cues: Labels = (), **options: Any) -> Talk[Sense]:
        """Return the contexts of the cues, largest first, each with a scene. Options are `imagine`'s."""
        request = pb.ListSensesRequest(request=self._request(pb.ImagineRequest, locals()))
        for sense in (yield Send("ListSenses", request)).senses:
            yield Sense.from_message(sense)

    @single
    def elaborate(
        self,
        /,
        scene: Scene | Labels,
        add: int | None = 1,
        about: str | None = None,
        *,
        graph: str | None = None,
        **options: Any,
    ) -> Talk[Scene]:
        """Add labels to a scene, and leave what is there where it is. Other options are `imagine`'s.

        With `about`, one of the scene's labels or ids, it adds what goes with that object in this scene.
        """
        request = pb.ElaborateRequest(
            scene=scene_message(scene), options=filled(pb.ImagineRequest(), **options)
        )
        filled(request, add=add, about=about, graph=graph or request.scene.graph)
        yield Scene.from_message((yield Send("Elaborate", self._on_graph(request))).scene)

    @single
    def wander(
        self,
        /,
        cue: Labels = (),
        steps: int | None = 5,
        seed: int | None = None,
        *,
        graph: str | None = None,
        **options: Any,
    ) -> Talk[Daydream]:
        """Return scenes that each share one telling label with the last. Other options are `imagine`'s."""
        request = pb.WanderRequest(
            options=filled(pb.ImagineRequest(), **{"cues": cue, "seed": seed} | options)
        )
        filled(request, steps=steps, graph=graph)
        yield Daydream.from_message((yield Send("Wander", self._on_graph(request))))

    @single
    def layout(
        self,
        labels: Labels = (),
        pinned: Mapping[str, Sequence[float]] | None = None,
        temperature: float = 0,
        seed: int | None = None,
        *,
        text: str | None = None,
        description: Description | None = None,
        counts: Mapping[str, int] | None = None,
        relations: Relations | None = None,
        colours: Mapping[str, str] | None = None,
        aspect: float | None = None,
        method: str | None = None,
        graph: str | None = None,
    ) -> Talk[Layout]:
        """Place what is named and nothing else, around the `pinned` objects. Temperature 1 varies it."""
        yield Layout.from_message((yield self._send("LayOut", locals())).layout)

    @single
    def score(self, labels: Labels, *, graph: str | None = None, images: bool | None = None) -> Talk[Score]:
        """Judge labels as one scene. `images=False` skips looking up the images that hold them all."""
        yield Score.from_message((yield self._send("Score", locals())))

    @single
    def predict(
        self,
        labels: Seen = (),
        limit: int | None = None,
        *,
        absent: Labels | None = None,
        text: str | None = None,
        loose: bool = False,
        rank: str | None = None,
        only: str | None = None,
        exclude: Labels | None = None,
        allow: Labels | None = None,
        graph: str | None = None,
    ) -> Talk[Predictions]:
        """Return what else is probably there (10 labels by default), likeliest first.

        `labels` may map each label to a confidence from 0 to 1, and `absent` lists what is not there.
        `loose=True` takes the graph's best match for each. `rank="telling"` orders the labels by how much
        the evidence raised them, and `only="place"` keeps places alone.
        """
        yield Predictions.from_message((yield self._send("Predict", locals() | seen(labels))))

    @single
    def surprise(
        self,
        labels: Seen = (),
        *,
        absent: Labels | None = None,
        text: str | None = None,
        loose: bool = False,
        graph: str | None = None,
    ) -> Talk[Surprise]:
        """Return each label's surprise in the others' company, and the scene's, in bits.

        The evidence is given as for `predict`.
        """
        yield Surprise.from_message((yield self._send("Surprise", locals() | seen(labels))))

    @single
    def associations(self, labels: Labels, *, graph: str | None = None) -> Talk[Associations]:
        """Return the strengths of association among labels, for ACT-R. `.matrix` is a numpy array."""
        yield Associations.from_message((yield self._send("GetAssociations", locals())))

    @single
    def resolve(self, text: str, *, graph: str | None = None, limit: int | None = None) -> Talk[Phrases]:
        """Return the phrases of a text, each with the labels that it may mean, best first."""
        yield Phrases.from_message((yield self._send("Resolve", locals())))

    @single
    def neighbours(
        self, cues: Labels, *, graph: str | None = None, limit: int | None = None, offset: int = 0
    ) -> Talk[Neighbours]:
        """Return the labels that co-occur with the cues, likeliest first."""
        yield Neighbours.from_message((yield self._send("GetNeighbourhood", locals() | {"compact": True})))

    @listed
    def labels(
        self,
        query: str = "",
        *,
        graph: str | None = None,
        limit: int | None = None,
        offset: int = 0,
        loose: bool = False,
    ) -> Talk[Label]:
        """Return labels that hold the query (20 by default), best match first. `loose` adds other matches."""
        for label in (yield self._send("SearchLabels", locals())).labels:
            yield Label(label.name, label.images)

    @single
    def observe(
        self,
        labels: Labels,
        id: Id | None = None,
        boxes: Boxes | None = None,
        *,
        graph: str | None = None,
        create: bool = False,
        window: int | None = None,
    ) -> Talk[Receipt]:
        """Remember one image. Repeating its `id` changes nothing. `create=True` starts an absent graph.

        `boxes` gives a label a box, or a list of them: (xmin, ymin, xmax, ymax), from 0 to 1.
        With `window=N`, the graph keeps only its latest N observed images from now on.
        """
        request = pb.ObserveRequest(images=[image_message(labels, id, boxes)])
        return self._observe([filled(request, graph=graph, create=create, window=window)])

    @single
    def observe_many(
        self, images: Images, *, graph: str | None = None, create: bool = False, window: int | None = None
    ) -> Talk[Receipt]:
        """Remember many images, up to 10,000 at a time.

        Each is a list of labels, an `Image`, or a dict of `observe`'s labels, id and boxes. A mapping from
        ids to labels serves too.
        """
        return self._observe(observe_requests(images, graph=graph, create=create, window=window))

    @single
    def forget(self, id: Id | Iterable[Id], *, graph: str | None = None) -> Talk[Receipt]:
        """Remove an observed or loaded image, or several. `Receipt.changed` says how many were there."""
        request = self._request(pb.ForgetRequest, {"graph": graph})
        add_labels(request.ids, id_texts(id), "id")
        change = (yield Send("Forget", request)).change
        self._wrote(change.graph, change.sequence)
        yield Receipt(tuple(request.ids), change.changed, change.graph, change.version)

    @single
    def consolidate(self, *, graph: str | None = None) -> Talk[GraphInfo]:
        """Count what was observed into the stored graph now. No answer changes. It has no deadline."""
        request = self._request(pb.ConsolidateRequest, {"graph": graph})
        yield GraphInfo.from_message((yield Send("Consolidate", request, patient=True)).graph)

    @single
    def export(self, cues: Labels = (), *, graph: str | None = None) -> Talk[Subgraph]:
        """Return the cues' neighbourhood, or without cues the whole graph."""
        stream, subgraph = Stream("Export", self._request(pb.ExportRequest, locals())), Subgraph()
        while response := (yield stream):
            subgraph.add(response)
        yield subgraph

    @streamed
    def images(self, *, graph: str | None = None) -> Talk[Image]:
        """Yield every image of the graph, in order of id. It has no deadline."""
        stream = self._image_stream(graph)
        while response := (yield stream):
            for image in response.images:
                yield Image.from_message(image)

    @single
    def export_images(self, path: str | os.PathLike[str], *, graph: str | None = None) -> Talk[int]:
        """Write every image to a corpus that loads to the same graph, and return how many there are."""
        stream, count = self._image_stream(graph), 0
        with replacing(path) as file:
            while response := (yield stream):
                count += len(response.images)
                file.writelines(Image.from_message(image).line().encode() for image in response.images)
        yield count

    @listed
    def graphs(self) -> Talk[GraphInfo]:
        """Return the loaded graphs, by name."""
        for graph in (yield Send("ListGraphs", pb.ListGraphsRequest())).graphs:
            yield GraphInfo.from_message(graph)

    @listed
    def solvers(self) -> Talk[SolverInfo]:
        """Return the solvers, with their parameters."""
        for solver in (yield Send("ListSolvers", pb.ListSolversRequest())).solvers:
            yield SolverInfo.from_message(solver)

    @single
    def status(self) -> Talk[Status]:
        """Return what the service holds, and what is wrong."""
        yield Status.from_message((yield Send("GetStatus", pb.GetStatusRequest())))

    def _send(self, method: str, arguments: Mapping[str, Any]) -> Send:
        return Send(method, self._request(getattr(pb, f"{method}Request"), arguments))

    def _request(self, kind: type[Request], arguments: Mapping[str, Any]) -> Request:
        """Fill a request from a call's arguments, with those that it gathered as `**options`."""
        named = {name: value for name, value in arguments.items() if value is not None and value is not self}
        options = named.pop("options", {})
        return self._on_graph(filled(kind(), **named | options))

    def _on_graph(self, request: Request) -> Request:
        named: Any = request
        return filled(named, graph=self.graph) if self.graph and not named.graph else request

    def _wrote(self, graph: str, sequence: int) -> None:
        """Note a change that this caller's later calls must see. In process, they always do."""

    def _observe(self, parts: Iterable[pb.ObserveRequest]) -> Talk[Receipt]:
        ids: list[str] = []
        stored = changed = 0
        try:
            for request in parts:
                ids += (image.id for image in request.images)
                change = (yield Send("Observe", self._on_graph(request))).change
                self._wrote(change.graph, change.sequence)
                stored, changed = len(ids), changed + change.changed
        except ReverieError as error:
            error.ids = tuple(ids)
            if len(ids) == 1 and isinstance(error, Unavailable | DeadlineExceeded):
                error.args = (
                    f"{error} The image may have been stored, so repeat it with the id {ids[0]!r}.",
                )
            if stored:
                error.args = (f"{error} The first {stored:,} images were stored.",)
            raise
        yield Receipt(tuple(ids), changed, change.graph, change.version)

    def _image_stream(self, graph: str | None) -> Stream:
        request = self._request(pb.ExportImagesRequest, {"graph": graph})
        return Stream("ExportImages", request, patient=True)

    def _scenes(self, cues: Iterable[Labels], options: dict[str, Any]) -> Talk[Scene | ReverieError]:
        shared = self._request(pb.ImagineRequest, {"options": options})
        waiting = iter(several(cues, "cues"))
        while part := list(islice(waiting, _SCENES_A_CALL)):
            request = pb.ImagineManyRequest(options=shared)
            misfits = {}
            for number, labels in enumerate(part):
                try:
                    add_labels(request.cues.add().labels, labels, "cues")
                except InvalidArgument as error:
                    misfits[number] = error.for_cues([labels])
            yield from _scenes_of(request, misfits)


def _steps(request: pb.TraceRequest) -> Talk[Step]:
    stream = Stream("Trace", request)
    members: list[str] = []
    earlier: deque[Vectors] = deque(maxlen=LONGEST_REPEAT)
    while response := (yield stream):
        members += response.labels
        scene = Scene.from_message(response.scene) if response.HasField("scene") else None
        for number, step in enumerate(response.steps, 1):
            yield Step.from_trace(step, members, earlier, scene if number == len(response.steps) else None)


def _scenes_of(
    request: pb.ImagineManyRequest, misfits: dict[int, InvalidArgument]
) -> Talk[Scene | ReverieError]:
    done = 0
    while request.cues:
        stream, answered = Stream("ImagineMany", request), 0
        try:
            while response := (yield stream):
                for result in response.results:
                    if result.HasField("scene"):
                        outcome: Scene | ReverieError = Scene.from_message(result.scene)
                    else:
                        outcome = errors.from_message(result.error).for_cues(request.cues[answered].labels)
                    yield misfits.get(done + answered, outcome)
                    answered += 1
            return
        except (Unavailable, DeadlineExceeded):
            if not answered:
                raise
            # A lost replica, slow scenes or a slow reader need not cost the rest.
            del request.cues[:answered]
            done += answered


class Api(Calls, Blocking):
    """The calls, each waiting for its answer. Safe to share among threads."""

    def close(self) -> None:
        """Release connections."""

    def __enter__(self) -> Self:
        return self

    def __exit__(self, *_: object) -> None:
        self.close()
