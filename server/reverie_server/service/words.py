"""The calls that turn typed text into labels."""

from collections.abc import Sequence
from typing import NamedTuple

from reverie.errors import NotFound
from reverie.text import quoted
from reverie_protos.v1 import reverie_pb2 as pb
from reverie_server.graphs.graph import Graph
from reverie_server.runtime.call import Call
from reverie_server.service import limits
from reverie_server.words.descriptions import Taken, choose, describe
from reverie_server.words.grammar import Sentence
from reverie_server.words.grammar.phrases import Phrase
from reverie_server.words.matches import FEW_IMAGES, Match

_MATCHES = 5


class Understood(NamedTuple):
    """What a text asks of a scene."""

    description: pb.Description = pb.Description()
    phrases: Sequence[pb.Phrase] = ()  # each with the label that was taken for it
    ignored: Sequence[str] = ()
    cues: Sequence[int] = ()  # those of the description's labels that the graph has
    unwanted: Sequence[int] = ()  # its absent labels


def resolve(graph: Graph, request: pb.ResolveRequest, call: Call) -> pb.ResolveResponse:
    limit = limits.within("limit", request.limit, 1, 100) if request.HasField("limit") else _MATCHES
    sentence, _, description = _read(graph, request.text, max(limit, _MATCHES), call)
    return pb.ResolveResponse(
        phrases=[_message(phrase, phrase.matches[:limit]) for phrase in sentence.phrases],
        note=graph.lexicon.meaning_note(graph.label_images),
        description=description,
        ignored=sentence.ignored,
    )


def understand(graph: Graph, text: str, call: Call) -> Understood:
    sentence, taken, description = _read(graph, text, _MATCHES, call)
    phrases = [_message(phrase, [taken[phrase]] if phrase in taken else []) for phrase in sentence.phrases]
    cues = dict.fromkeys(match.index for phrase, match in taken.items() if not phrase.negated)
    unwanted = [graph.names.indices[label] for label in description.absent]
    return Understood(description, phrases, sentence.ignored, list(cues), unwanted)


def label_for(graph: Graph, name: str, call: Call, company: Sequence[str] = ()) -> int | None:
    """Return the index of the best label for one name, such as a detector's. `company` decides its sense."""
    graph.wording.prepare(graph.names, wait=call.is_in_process)
    match = graph.lexicon.label_for(name, graph.label_images, company)
    return match.index if match else None


def nothing_matches(graph: Graph, text: str) -> NotFound:
    """Return the error for a text that gives no cue. It names the unknown words, and labels near them."""
    sentence = graph.lexicon.resolve(text, graph.label_images)
    unknown = list(dict.fromkeys(phrase.text for phrase in sentence.phrases if not phrase.negated))
    if not unknown and sentence.phrases:
        return NotFound(f"{quoted(text)} only rules things out. Name something that is there.", "text")
    unknown = (unknown or sentence.ignored or [text])[:_MATCHES]
    matches = (match for name in unknown for match in graph.lexicon.suggest(name, graph.label_images, 3))
    # Long labels are left out, because gRPC limits the size of errors.
    near = list(dict.fromkeys(match.label for match in matches if len(match.label.encode()) <= 200))[
        :_MATCHES
    ]
    message = f"The graph {quoted(graph.load.graph)} has no label for {' or '.join(map(quoted, unknown))}."
    hint = f"Did you mean {', '.join(map(quoted, near))}?" if near else "`reverie labels` lists what it has."
    return NotFound(f"{message} {hint}", "text", near)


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


def _read(graph: Graph, text: str, limit: int, call: Call) -> tuple[Sentence, Taken, pb.Description]:
    graph.wording.prepare(graph.names, wait=call.is_in_process)
    with call.working_on(_read, len(graph.label_images).bit_length(), len(text).bit_length()):
        sentence = graph.lexicon.resolve(text, graph.label_images, limit, call)
    taken = choose(sentence.phrases, lambda labels: graph.counts(call).between(labels, labels))
    return sentence, taken, describe(sentence, taken)


def _message(phrase: Phrase, matches: Sequence[Match]) -> pb.Phrase:
    found = [pb.Match(label=match.label, images=match.images, how=match.how.value) for match in matches]
    return pb.Phrase(text=phrase.text, matches=found, negated=phrase.negated)
