"""From a request's labels, confidences, absences and text to one vector of evidence."""

from reverie.errors import InvalidArgument
from reverie.text import quoted
from reverie_protos.v1 import reverie_pb2 as pb
from reverie_server.graphs.graph import Graph, checked_label
from reverie_server.prediction.evidence import Evidence
from reverie_server.runtime.call import Call
from reverie_server.service import limits, words
from reverie_server.words.matches import FEW_IMAGES

MOST_LABELS = 1_000
_COMPANY = 20  # names enough to decide the sense of a loose one


def read_evidence(
    graph: Graph,
    request: pb.PredictRequest | pb.SurpriseRequest,
    response: pb.PredictResponse | pb.SurpriseResponse,
    call: Call,
) -> Evidence:
    """Return what the request knows, and note in the response what was taken and what was not."""
    named, confidences = _named(request), dict[int, float]()
    company = sorted(filter(named.get, named), key=lambda name: (-named[name], name))[:_COMPANY]
    for name, confidence in named.items():
        call.pace()
        label = graph.index(name, "labels")
        if request.loose and (label is None or graph.label_images[label] <= FEW_IMAGES):
            label = words.label_for(graph, name, call, company)
        if label is None:
            response.unknown.append(name)
            continue
        if request.loose:
            response.taken[name] = graph.labels[label]
        confidences[label] = max(confidence, confidences.get(label, 0))  # several names may mean one label
    if request.HasField("text"):
        understood = words.understand(graph, request.text, call)
        # What the other fields say is more exact than a text.
        confidences = (
            dict.fromkeys(understood.unwanted, 0.0) | dict.fromkeys(understood.cues, 1.0) | confidences
        )
        response.ignored.extend(understood.ignored)
        for phrase in understood.phrases:
            if phrase.matches:
                response.taken[phrase.text] = phrase.matches[0].label
            elif phrase.text not in response.unknown:
                response.unknown.append(phrase.text)
    return Evidence.of(graph.counts(call), confidences)


def _named(request: pb.PredictRequest | pb.SurpriseRequest) -> dict[str, float]:
    """Return the confidence in each name that the request gives, with 0 for an absent one."""
    for field in "labels", "confidences", "absent":
        limits.counted(field, getattr(request, field), 0, MOST_LABELS)
    unsure: dict[str, float] = {}
    for label, confidence in sorted(request.confidences.items()):
        name = checked_label(label, "confidences")
        if not 0 <= confidence <= 1:
            message = f"The confidence in {quoted(name)} must be from 0 to 1, not {confidence:g}."
            raise InvalidArgument(message, "confidences")
        unsure[name] = max(confidence, unsure.get(name, 0))
    named = {checked_label(label, "labels"): 1.0 for label in request.labels} | unsure
    for label in request.absent:
        if named.setdefault(name := checked_label(label, "absent"), 0.0):
            raise InvalidArgument(f"{quoted(name)} cannot be both there and absent.", "absent")
    limits.counted("labels and absent together", named, 0, MOST_LABELS)
    return named
