"""Layouts: labels -> their models -> boxes -> message."""

import secrets
from collections.abc import Mapping, Sequence

import numpy as np

from reverie.errors import FailedPrecondition, InvalidArgument
from reverie.text import quoted
from reverie_protos.v1 import reverie_pb2 as pb
from reverie_server.graphs.box_models import models_of
from reverie_server.graphs.graph import Graph
from reverie_server.layout.cells import Box
from reverie_server.layout.layout import METHODS, lay_out
from reverie_server.layout.pictograms import choose_pictograms
from reverie_server.runtime.call import Call
from reverie_server.search.answers import generator
from reverie_server.service import limits
from reverie_server.service.changes import checked_boxes


def requested_layout(graph: Graph, request: pb.LayOutRequest, call: Call) -> pb.Layout:
    method = request.method or METHODS[0]
    if method not in METHODS:
        raise InvalidArgument(
            f"Unknown method {quoted(method)}. Choose from: {', '.join(METHODS)}.", "method", METHODS
        )
    if not 0 <= request.temperature <= limits.MAX_TEMPERATURE:
        raise InvalidArgument(f"temperature must be from 0 to {limits.MAX_TEMPERATURE}.", "temperature")
    limits.counted("labels", request.labels, 0, limits.MAX_SIZE)
    limits.counted("pinned", request.pinned, 0, limits.MAX_SIZE)
    pinned: dict[int, Box] = {}
    for label in sorted(request.pinned):
        corners, [index] = request.pinned[label].corners[:], graph.find([label], "pinned", call)
        if len(checked_boxes(corners, label, "pinned")) != 1 or index in pinned:
            raise InvalidArgument(f"Bad pinned for {quoted(label)}: a label takes one box.", "pinned")
        pinned[index] = tuple(np.clip(corners, 0, 1).tolist())
    labels = list(dict.fromkeys([*graph.find(request.labels, "labels", call), *pinned]))
    limits.counted("labels", labels, 1, limits.MAX_SIZE)
    seed = request.seed if request.HasField("seed") else secrets.randbits(53) if request.temperature else 0
    return layout(graph, labels, request.temperature, seed, call, method, pinned)


def layout(
    graph: Graph,
    labels: Sequence[int],
    temperature: float,
    seed: int,
    call: Call,
    method: str = METHODS[0],
    pinned: Mapping[int, Box] | None = None,
) -> pb.Layout:
    require_geometry(graph)
    names, pins = (
        [graph.labels[label] for label in labels],
        {graph.labels[at]: box for at, box in (pinned or {}).items()},
    )
    models = models_of(graph, labels, call)
    rng = generator(seed, sorted(names)) if temperature else None
    with call.working_on(lay_out, method, len(names), temperature > 0):
        placed = lay_out(names, *models, method=method, pinned=pins, temperature=temperature, rng=rng)
        message = pb.Layout(
            order=placed.order,
            objects=[pb.LayoutObject(id=name, label=name, box=placed.boxes[name]) for name in placed.order],
            aspect=4 / 3,
            method=method,
            temperature=temperature,
            seed=seed if temperature else 0,
            graph=graph.load.graph,
            version=graph.load.version,
        )
        pictograms = choose_pictograms(names)
        for label, box in placed.boxes.items():
            flags = {"pinned": label in pins, "without_boxes": label in placed.without_boxes}
            message.regions.add(label=label, box=box, pictogram=pictograms.get(label), **flags)
        for label, relation, other, share, images in placed.relations:
            message.relations.add(label=label, relation=relation, other=other, share=share, images=images)
    return message


def require_geometry(graph: Graph) -> None:
    if not graph.load.boxes:
        was_dropped = " Release 0.1.0, which loaded it, kept none: load it again with --replace."
        message = f"The graph {quoted(graph.load.graph)} has no geometry: none of its images has a box."
        raise FailedPrecondition(message + was_dropped * (graph.load.format == 1), "layout")
