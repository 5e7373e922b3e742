"""Layouts: a description -> objects and their models -> boxes -> message."""

import secrets
from collections import Counter
from collections.abc import Mapping, Sequence
from typing import Any, NamedTuple

from reverie.errors import InvalidArgument
from reverie.layouts import Box
from reverie.text import quoted
from reverie_graph.vocabulary import entry_for, exterior
from reverie_protos.v1 import reverie_pb2 as pb
from reverie_server.graphs.box_models import models_of
from reverie_server.graphs.graph import Graph
from reverie_server.layout.counts import usual_counts
from reverie_server.layout.layout import Picture, lay_out
from reverie_server.layout.missing_object import likeliest_box
from reverie_server.layout.models import ENOUGH_IMAGES, Models
from reverie_server.layout.pictograms import pictogram
from reverie_server.layout.relations import name_relations
from reverie_server.layout.soilie import around_cue
from reverie_server.layout.things import CAPTIONED, Stated, Thing, entry_of, make_thing
from reverie_server.runtime.call import Call
from reverie_server.search.answers import generator
from reverie_server.service import limits, words
from reverie_server.service.changes import checked_boxes
from reverie_server.service.descriptions import Description, Name

METHODS = ("relations", "soilie")  # the first is the default

_DARK = ("night", "space")
_OWNING = ("on", "in", "worn", "part", "fixed", "held")


class Options(NamedTuple):
    """How to lay a description out."""

    temperature: float = 0
    seed: int = 0
    aspect: float = 4 / 3
    method: str = METHODS[0]
    pins: Mapping[Name, Box] = {}


def aspect_of(request: pb.LayOutRequest | pb.ImagineRequest) -> float:
    if request.HasField("aspect") and not 1 / limits.MAX_ASPECT <= request.aspect <= limits.MAX_ASPECT:
        raise InvalidArgument(
            f"aspect must be from {1 / limits.MAX_ASPECT} to {limits.MAX_ASPECT}.", "aspect"
        )
    return request.aspect or Options().aspect


def requested_layout(graph: Graph, request: pb.LayOutRequest, call: Call) -> pb.Layout:
    method = request.method or METHODS[0]
    if method not in METHODS:
        raise InvalidArgument(
            f"Unknown method {quoted(method)}. Choose from: {', '.join(METHODS)}.", "method", METHODS
        )
    if not 0 <= request.temperature <= limits.MAX_TEMPERATURE:
        raise InvalidArgument(f"temperature must be from 0 to {limits.MAX_TEMPERATURE}.", "temperature")
    limits.counted("labels", request.labels, 0, limits.MAX_OBJECTS)
    limits.counted("pinned", request.pinned, 0, limits.MAX_OBJECTS)
    description, understood = Description(graph, call), words.Understood()
    if request.HasField("text"):
        understood = words.understand(graph, request.text, call)
        if not (understood.description.labels or request.labels):
            raise words.nothing_matches(graph, request.text)
        description.add(understood.description)
    for label, count in Counter(description.label(label, "labels") for label in request.labels).items():
        description.counts[label] = max(count, description.counts.get(label, 1))
    description.add(request.description, closed=True)
    pins: dict[Name, Box] = {}
    for id in sorted(request.pinned):
        corners, (label, number) = request.pinned[id].corners[:], description.name(id, "pinned")
        if len(checked_boxes(corners, id, "pinned")) != 1 or Name(label, number or 1) in pins:
            raise InvalidArgument(f"Bad pinned for {quoted(id)}: an object takes one box.", "pinned")
        pins[Name(label, number or 1)] = Box(*(min(max(corner, 0.0), 1.0) for corner in corners))
    limits.counted("labels", description.labels, 1, limits.MAX_OBJECTS)
    description.counts = dict.fromkeys(description.labels, 1) | description.least_counts(pins)
    seed = request.seed if request.HasField("seed") else secrets.randbits(53) if request.temperature else 0
    is_plain = not (request.HasField("text") or request.description.ListFields())
    message = layout(
        description, (), Options(request.temperature, seed, aspect_of(request), method, pins), is_plain
    )
    message.ignored.extend(understood.ignored)
    return message


def layout(
    description: Description, imagined: Sequence[int], options: Options, is_plain: bool = False
) -> pb.Layout:
    """Lay out a description, and some imagined labels with it. `is_plain` says that it is labels alone."""
    graph, call, (temperature, seed, aspect, method, pins) = description.graph, description.call, options
    labels = description.labels | {graph.labels[index]: index for index in imagined}
    models = models_of(graph, [index for index in labels.values() if index is not None], call)
    with call.working_on(lay_out, len(labels).bit_length(), sum(description.counts.values()).bit_length()):
        objects = _objects(description, list(labels), models, options)
        things = [thing for each in objects.values() for thing in each]
        statements = [_stated(objects, *statement) for statement in description.relations]
        luck = generator(seed, sorted(labels)) if temperature else None
        loose = [thing for thing in things if not thing.pin]
        if method == "soilie":
            fixed = around_cue(
                list(labels), {name.label: box for name, box in pins.items() if name.number == 1}, models
            )
        elif is_plain and len(loose) == 1 < len(pins) and loose[0].model and not temperature:
            seen = {thing.label: thing.pin for thing in things if thing.pin and not thing.first}
            fixed = (
                {loose[0].label: likeliest_box(loose[0].label, seen, models)} if not loose[0].first else {}
            )
        else:
            fixed = {}
        for label, box in fixed.items():
            objects[label][0].pin = objects[label][0].pin or box
        picture = lay_out(things, statements, models, description.absent, aspect, temperature, luck)
        message = _message(picture, objects, set(loose), models)
    for stated, (subject, relation, others) in zip(statements, description.relations, strict=True):
        statement = message.description.relations.add(
            subject=str(subject), relation=relation, others=map(str, others)
        )
        if any(stated is other for other in picture.unmet):
            message.unmet.append(statement)
    message.description.colours.update({str(name): colour for name, colour in description.colours.items()})
    message.description.kinds.update({str(name): kind for name, kind in description.kinds.items()})
    message.description.absent.extend(description.absent)
    message.method, message.temperature, message.seed = method, temperature, seed if temperature else 0
    message.aspect, message.graph, message.version = aspect, graph.load.graph, graph.load.version
    return message


def _objects(
    description: Description, labels: Sequence[str], models: Models, options: Options
) -> dict[str, list[Thing]]:
    """Return each label's objects, with what the description says of them."""
    company = sorted(labels)
    related = {name.label for subject, _, others in description.relations for name in (subject, *others)}
    # What the caller related to something else keeps the sense that the caller's own words give it.
    senses = {
        label: entry_of(label, sorted(description.labels) if label in related else company)
        for label in labels
    }
    for subject, relation, others in description.relations:
        for name in subject, *others:
            senses[name.label] = (sense := senses[name.label]) and (exterior(sense, relation) or sense)
    stated = description.least_counts()
    counts = usual_counts(senses, stated, description.labels, models)
    if (total := sum(counts.values())) > limits.MAX_OBJECTS:
        raise InvalidArgument(
            f"A layout holds at most {limits.MAX_OBJECTS} objects, not {total}. Ask for a smaller size.",
            "size",
        )
    objects: dict[str, list[Thing]] = {label: [] for label in labels}
    for label, each in objects.items():
        for number in range(1, counts[label] + 1):
            name, id = Name(label, number), label if number == 1 else f"{label}#{number}"
            kind = description.kinds.get(name) or description.kinds.get(Name(label))
            entry = entry_for(kind, company) if kind else senses[label]
            thing = make_thing(id, label, entry, models.labels.get(label), options.aspect)
            thing.asked = label in description.labels and label not in description.imagined
            thing.colour = description.colours.get(name) or description.colours.get(Name(label), "")
            thing.pin, thing.first = options.pins.get(name), each[0] if each else None
            if thing.sort == "quality" and not entry and (label in related or counts[label] > 1 or thing.pin):
                thing.sort = "thing"  # since the caller treats it as one
            each.append(thing)
    return objects


def _stated(
    objects: Mapping[str, list[Thing]], subject: Name, relation: str, others: Sequence[Name]
) -> Stated:
    def named(name: Name) -> list[Thing]:
        return objects[name.label][name.number - 1 : name.number] if name.number else objects[name.label]

    subjects, rest = named(subject), [thing for name in others for thing in named(name)]
    if subjects == rest and len(rest) > 1:  # "a cat beside a cat"
        subjects = subjects[:1]
    return Stated(subjects, relation, [thing for thing in rest if thing not in subjects] or rest)


def _look(thing: Thing) -> dict[str, Any]:
    drawing = thing.drawing + " cropped" * bool(thing.drawing and thing.shown < 1)
    return {name: getattr(thing, name) for name in ("id", "box", "depth", "sort", "mirrored")} | {
        "drawing": drawing
    }


def _message(
    picture: Picture, objects: Mapping[str, list[Thing]], loose: set[Thing], models: Models
) -> pb.Layout:
    skies = picture.setting.bands[0].drawing, *(thing.entry.drawing for thing in picture.things)
    message = pb.Layout(night=any(drawing in _DARK for drawing in skies))
    for _, drawing, top, bottom, depth in picture.setting.bands:
        message.backdrop.add(box=(0, top, 1, bottom), drawing=drawing, sort="stuff", depth=depth)
    for prop in picture.props:
        message.backdrop.add(**_look(prop))
    for thing in picture.things:
        message.objects.add(
            **_look(thing),
            label=thing.label,
            colour=thing.colour,
            owner=thing.parent.id if thing.parent and thing.tie in _OWNING else "",
            pinned=thing not in loose,
            asked=thing.asked,
            from_vocabulary=thing.support != "corpus"
            and not (thing.model and thing.model.images >= ENOUGH_IMAGES),
        )
    message.order.extend(thing.label for thing in picture.things if not thing.first)
    for label, (first, *rest) in objects.items():
        flags = {"pinned": first not in loose, "without_boxes": not first.model}
        message.regions.add(label=label, box=first.box, pictogram=pictogram(first.entry), **flags)
        message.description.labels.append(label)
        message.description.counts[label] = 1 + len(rest)
        if not first.asked:
            message.description.imagined.append(label)
        if all(thing.sort in CAPTIONED for thing in (first, *rest)):
            message.caption.append(label)
    for each in name_relations({label: things[0].box for label, things in objects.items()}, models):
        message.relations.add(
            label=each.label, relation=each.relation, other=each.other, share=each.share, images=each.images
        )
    return message
