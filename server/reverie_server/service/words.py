"""The calls that turn typed text into labels."""

from collections.abc import Sequence
from typing import NamedTuple

from reverie.errors import NotFound
from reverie.text import quoted
from reverie_protos.v1 import reverie_pb2 as pb
from reverie_server.graphs.graph import Graph
from reverie_server.runtime.call import Call
from reverie_server.service import limits
from reverie_server.words.cues import choose
from reverie_server.words.matches import FEW_IMAGES, Match
from reverie_server.words.phrases import Phrase

_MATCHES = 5


class Understood(NamedTuple):
    """What a text asks of a scene."""

    cues: Sequence[int] = ()
    unwanted: Sequence[int] = ()  # as in "without a dog"
    phrases: Sequence[pb.Phrase] = ()


def resolve(graph: Graph, request: pb.ResolveRequest, call: Call) -> pb.ResolveResponse:
    limit = limits.within("limit", request.limit, 1, 100) if request.HasField("limit") else _MATCHES
    phrases = _phrases(graph, request.text, limit, call)
    return pb.ResolveResponse(
        phrases=[_message(phrase.text, phrase.matches, phrase.negated) for phrase in phrases],
        note=graph.lexicon.meaning_note(graph.label_images),
    )


def understand(graph: Graph, text: str, call: Call) -> Understood:
    phrases = _phrases(graph, text, _MATCHES, call)
    choices = choose(phrases, lambda labels: graph.counts(call).between(labels, labels))
    messages = []
    for phrase in phrases:
        taken = [choice.match for choice in choices if choice.phrase == phrase.text]
        repeats_another = [
            match for match in phrase.matches if any(match == choice.match for choice in choices)
        ]
        matches = phrase.matches[:1] if phrase.negated else taken or repeats_another[:1]
        messages.append(_message(phrase.text, matches, phrase.negated))
    unwanted = [phrase.matches[0].index for phrase in phrases if phrase.negated and phrase.matches]
    return Understood([choice.match.index for choice in choices], unwanted, messages)


def nothing_matches(graph: Graph, text: str) -> NotFound:
    message = f"The graph {quoted(graph.load.graph)} has no label for what {quoted(text)} asks for."
    return NotFound(f"{message} {graph.lexicon.meaning_note(graph.label_images)}".strip(), "text")


def rare_cues(graph: Graph, cues: Sequence[int]) -> list[pb.RareCue]:
    """Return the cues that are on very few images, where a much commoner label may have been meant."""
    return [
        pb.RareCue(
            cue=graph.labels[cue], cue_images=graph.label_images[cue], label=match.label, images=match.images
        )
        for cue in cues
        if graph.label_images.item(cue) <= FEW_IMAGES
        and (match := graph.lexicon.commoner(cue, graph.label_images))
    ]


def _phrases(graph: Graph, text: str, limit: int, call: Call) -> list[Phrase]:
    graph.wording.prepare(graph.names, wait=call.is_in_process)
    with call.working_on(_phrases, len(graph.label_images).bit_length(), len(text).bit_length()):
        return graph.lexicon.resolve(text, graph.label_images, limit, call)


def _message(text: str, matches: Sequence[Match], negated: bool) -> pb.Phrase:
    found = [pb.Match(label=match.label, images=match.images, how=match.how.value) for match in matches]
    return pb.Phrase(text=text, matches=found, negated=negated)
