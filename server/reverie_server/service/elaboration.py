"""Adding to a scene, while what is there stays where it is."""

from functools import partial

import numpy as np

from reverie.errors import InvalidArgument
from reverie.layouts import Box
from reverie.text import quoted
from reverie_protos.v1 import reverie_pb2 as pb
from reverie_server.graphs.graph import Graph, checked_label
from reverie_server.pairs.rows import Mask
from reverie_server.prediction.chances import chances, highest
from reverie_server.prediction.evidence import Evidence
from reverie_server.runtime.call import Call
from reverie_server.service import layouts, limits
from reverie_server.service.changes import checked_boxes
from reverie_server.service.daydreams import is_backdrop, refuse, ruled_out
from reverie_server.service.descriptions import Description, Name
from reverie_server.service.plan import Plan
from reverie_server.service.scenes import prepare
from reverie_server.service.steering import Steering

# The solver chooses among the labels most about an object: so many spare ones, more while it refuses some.
_SPARE = 0, 1, 2, 4, 16, 64


def elaborate(graph: Graph, request: pb.ElaborateRequest, call: Call) -> pb.ElaborateResponse:
    old, given = request.scene, request.options
    refuse(given, "cues", "text", "description", "size", "sense", "alternatives", "graph")
    limits.counted("scene", labels := [*old.cues, *old.imagined], 1, limits.MAX_SIZE - 1)
    members = graph.find(labels, "scene", call)
    add = limits.within(
        "add", request.add if request.HasField("add") else 1, 1, limits.MAX_SIZE - len(members)
    )

    options = pb.ImagineRequest(cues=labels, size=len(members) + add)
    options.MergeFrom(given)
    options.exclude.extend([*ruled_out(graph, old, call), *old.layout.description.absent])
    options.layout = False
    if request.HasField("about"):
        fitting = _about(graph, request.about, members, Steering(options).on(graph, call).permitted, call)
        options.allow.SetInParent()
        for spare in _SPARE:
            options.allow.labels[:] = fitting[: add + spare]
            if (scene := prepare(graph, Plan(options), labels, call).scene()).complete:
                break
    else:
        scene = prepare(graph, Plan(options), labels, call).scene()

    # The solver had the whole of the old scene as cues, but the caller's cues are still the same.
    cues = len(graph.find(old.cues, "scene", call))
    scene.imagined[:], scene.cues[:] = [*scene.cues[cues:], *scene.imagined], scene.cues[:cues]
    apart = [pair for pair in scene.cues_apart if set(pair.labels) <= set(scene.cues)]
    for field in "cues_apart", "rare_cues":
        scene.ClearField(field)
    scene.MergeFrom(pb.Scene(cues_apart=apart, phrases=old.phrases))
    if given.layout or old.HasField("layout"):
        scene.layout.CopyFrom(_layout(graph, scene, old.layout, given, call))
    return pb.ElaborateResponse(scene=scene)


def _about(graph: Graph, about: str, members: list[int], permitted: Mask | None, call: Call) -> list[str]:
    """Rank labels by how likely the scene makes them, times how much this one of its labels lifts them."""
    subject = graph.index(about, "about")
    if subject is None:
        subject = graph.index(about.rpartition("#")[0], "about")  # an object's id
    if subject not in members:
        labels = [graph.labels[label] for label in members]
        message = f"The scene has no {quoted(checked_label(about, 'about'))}."
        raise InvalidArgument(f"{message} Choose from: {', '.join(map(quoted, labels))}"[:1000], "about")
    counts = graph.counts(call)
    in_scene, with_subject, before = (
        chances(counts, Evidence.of(counts, dict.fromkeys(seen, 1))).p for seen in (members, [subject], [])
    )
    lifted = (with_subject > before) & (True if permitted is None else permitted)
    scores = in_scene * np.log(np.divide(with_subject, before, out=np.ones_like(before), where=lifted)) ** 2
    best = highest(scores, counts.name_ranks, limits.MAX_SIZE + _SPARE[-1])
    return sorted((graph.labels[label] for label in best), key=partial(is_backdrop, graph))


def _layout(graph: Graph, scene: pb.Scene, old: pb.Layout, given: pb.ImagineRequest, call: Call) -> pb.Layout:
    """Lay out the larger scene, with each old object pinned where it was."""
    description, pins = Description(graph, call), {}
    description.add(old.description if old.objects else pb.Description(labels=scene.cues))
    limits.counted("scene.layout.objects", old.objects, 0, limits.MAX_OBJECTS)
    for each in old.objects:
        label, number = description.name(each.id, "scene")
        if len(checked_boxes(each.box[:], each.id, "scene")) != 1:
            raise InvalidArgument(f"The object {quoted(each.id)} must have one box.", "scene")
        pins[Name(label, number or 1)] = Box(*each.box)
    description.counts |= description.least_counts(pins)
    aspect = layouts.aspect_of(pb.ImagineRequest(aspect=old.aspect) if old.aspect else given)
    options = layouts.Options(seed=scene.seed, aspect=aspect, pins=pins)
    layout = layouts.layout(description, graph.find(scene.imagined, "scene", call), options)
    # Only the caller's own pins show as pins, and nothing turns round.
    before = {each.id: each for each in old.objects}
    for each in layout.objects:
        if each.id in before:
            each.pinned, each.mirrored = before[each.id].pinned, before[each.id].mirrored
    for region in layout.regions:
        region.pinned = region.label in before and before[region.label].pinned
    return layout
