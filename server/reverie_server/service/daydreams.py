"""A train of thought: scenes that each start from one telling label of the last."""

import secrets
from collections.abc import Collection
from itertools import chain

import numpy as np

from reverie.errors import InvalidArgument
from reverie_graph.vocabulary import entry_for
from reverie_protos.v1 import reverie_pb2 as pb
from reverie_server.graphs.graph import Graph
from reverie_server.pairs.rows import Floats
from reverie_server.runtime.call import Call
from reverie_server.search.answers import generator
from reverie_server.service import limits, words
from reverie_server.service.plan import Plan
from reverie_server.service.scenes import prepare

_STEPS, _MOST_STEPS = 5, 100
_MOST_PHRASES = 100  # as many as a text has words
_RECENT = 6  # scenes whose telling labels may not come back yet
_ATTEMPTS = 6  # at a scene that leads on
# A label is a mere backdrop if it is on more than this share of the images, and on more than so many.
_EVERYWHERE, _FEW_IMAGES = 0.1, 10


def wander(graph: Graph, request: pb.WanderRequest, call: Call) -> pb.WanderResponse:
    """No link is used twice, nor imagined after it was used, so no scene can return."""
    steps = limits.within("steps", request.steps, 1, _MOST_STEPS) if request.HasField("steps") else _STEPS
    refuse(request.options, "alternatives", "graph")
    first = pb.ImagineRequest(seed=secrets.randbits(53))
    first.MergeFrom(request.options)
    scenes = [_leading_on(graph, first, (), call)]
    rng, tried = generator(first.seed, scenes[0].cues), set(scenes[0].cues)
    later = pb.ImagineRequest(exclude=ruled_out(graph, scenes[0], call) + first.description.absent[:])
    later.MergeFrom(first)
    for field in "cues", "text", "description", "sense":
        later.ClearField(field)

    longest = scenes[:]
    while scenes and len(scenes) < steps and len(tried) < _ATTEMPTS * (steps + len(first.cues)):
        if not (links := _links(graph, scenes[-1], tried)):
            scenes.pop()  # a dead end, so go on from the scene before
            continue
        used = [label for scene in scenes for label in scene.cues]
        visited = [[label for label in scene.imagined if not is_backdrop(graph, label)] for scene in scenes]
        odds = _freshness(graph, links, [*scenes[-1].cues, *chain(*visited)], call)
        tried.add(link := links[rng.choice(len(links), p=odds / odds.sum())])
        following = pb.ImagineRequest(cues=[link], exclude=[*used, *chain(*visited[-_RECENT:])])
        following.MergeFrom(later)
        if (scene := _leading_on(graph, following, tried, call)).imagined:
            scenes.append(scene)
            longest = max(scenes[:], longest, key=len)
    return pb.WanderResponse(scenes=longest, complete=len(longest) == steps)


def refuse(options: pb.ImagineRequest, *fields: str) -> None:
    for field, _ in options.ListFields():
        if field.name in fields:
            raise InvalidArgument(f"The options of this call may not include {field.name}.", field.name)


def ruled_out(graph: Graph, scene: pb.Scene, call: Call) -> list[str]:
    """Return the labels that a scene's text said were not there."""
    limits.counted("scene.phrases", scene.phrases, 0, _MOST_PHRASES)
    texts = (f"no {phrase.text}" for phrase in scene.phrases if phrase.negated)
    return [label for text in texts for label in words.understand(graph, text, call).description.absent]


def _leading_on(graph: Graph, request: pb.ImagineRequest, tried: Collection[str], call: Call) -> pb.Scene:
    """Imagine a scene. While it offers no link, imagine it again without its weaker labels."""
    attempts: list[pb.Scene] = []
    while len(attempts) < _ATTEMPTS:
        call.pace()
        attempts.append(scene := prepare(graph, Plan(request), request.cues, call).scene())
        if _links(graph, scene, tried):
            return scene
        if not scene.complete:
            break
        request = pb.ImagineRequest.FromString(request.SerializeToString())
        request.exclude.extend(scene.imagined[len(scene.imagined) // 2 :])
    return attempts[0]


def _links(graph: Graph, scene: pb.Scene, tried: Collection[str]) -> list[str]:
    return [
        label
        for label in scene.imagined
        if label not in tried and not is_backdrop(graph, label) and _sort(label) != "place"
    ]


def is_backdrop(graph: Graph, label: str) -> bool:
    images = graph.label_images.item(graph.names.indices[label])
    return images > max(_EVERYWHERE * graph.load.images, _FEW_IMAGES) or _sort(label) in ("stuff", "quality")


def _sort(label: str) -> str:
    return entry.sort if (entry := entry_for(label)) else ""


def _freshness(graph: Graph, links: list[str], visited: list[str], call: Call) -> Floats:
    """Favour a link whose images mostly lack the labels so far, since it leads somewhere else."""
    rows, columns = (
        np.array([graph.names.indices[label] for label in each], np.int32) for each in (links, visited)
    )
    stays = graph.counts(call).between(rows, columns).max(axis=1) / (graph.label_images[rows] + 1)
    odds: Floats = (1 - stays) ** 4
    return odds
