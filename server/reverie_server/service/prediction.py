"""The calls about what an agent knows of a scene. They go on past unknown labels, and list them."""

from collections.abc import Mapping
from functools import lru_cache

import numpy as np

from reverie.errors import InvalidArgument
from reverie.text import quoted
from reverie_graph.labels import normalise
from reverie_graph.vocabulary import Entry, senses
from reverie_protos.v1 import reverie_pb2 as pb
from reverie_server.graphs.graph import Graph
from reverie_server.graphs.names import Names
from reverie_server.pairs.rows import Mask
from reverie_server.prediction.associations import strengths
from reverie_server.prediction.chances import chances
from reverie_server.prediction.evidence import pair_table, total_images
from reverie_server.prediction.predict import predict
from reverie_server.prediction.surprise import surprise
from reverie_server.runtime.call import Call
from reverie_server.service import limits
from reverie_server.service.evidence import MOST_LABELS, read_evidence
from reverie_server.service.steering import Steering

_PREDICTIONS = 10


def predictions(graph: Graph, request: pb.PredictRequest, call: Call) -> pb.PredictResponse:
    limit = limits.within("limit", request.limit, 0) if request.HasField("limit") else _PREDICTIONS
    telling = _choice("rank", request.rank, "likely", "telling") == "telling"
    response = pb.PredictResponse(graph=graph.load.graph, version=graph.load.version)
    evidence = read_evidence(graph, request, response, call)
    permitted, unknown = Steering(request).on(graph, call)
    response.unknown.extend([label for label in unknown if label not in response.unknown])
    if _choice("only", request.only, "place"):
        places = _places(graph.names, len(graph.label_images))
        permitted = places if permitted is None else places & permitted
    with call.working_on(predict, len(evidence.labels).bit_length(), limit.bit_length()):
        counts = graph.counts(call)
        found = chances(counts, evidence)
        for label, p, base_rate, because in predict(counts, found, limit, permitted, telling):
            reasons = _weighted(graph, because)
            response.predictions.add(label=graph.labels[label], p=p, base_rate=base_rate, because=reasons)
    for label, confidence, belief in zip(*evidence, found.believed.values, strict=True):
        if 0 < confidence < 1:
            response.beliefs.add(label=graph.labels[label], weight=belief)
    return response


def surprises(graph: Graph, request: pb.SurpriseRequest, call: Call) -> pb.SurpriseResponse:
    response = pb.SurpriseResponse(graph=graph.load.graph, version=graph.load.version)
    evidence = read_evidence(graph, request, response, call)
    with call.working_on(surprise, len(evidence.labels).bit_length()):
        found = surprise(graph.counts(call), evidence)
    response.labels.extend(_weighted(graph, found.labels))
    response.absent.extend(_weighted(graph, found.absent))
    if len(evidence.labels) > 1 or not (response.unknown or response.ignored):
        response.bits = found.bits
    return response


def associations(graph: Graph, request: pb.GetAssociationsRequest, call: Call) -> pb.GetAssociationsResponse:
    limits.counted("labels", request.labels, 0, MOST_LABELS)
    found = [graph.index(label, "labels") for label in request.labels]
    names, is_known = list(map(normalise, request.labels)), np.array([at is not None for at in found], bool)
    known, repeats = np.unique(
        np.array([at for at in found if at is not None], np.int32), return_inverse=True
    )
    with call.working_on(associations, len(found).bit_length()):
        counts, matrix = graph.counts(call), np.zeros((len(found), len(found)))
        among_known = strengths(pair_table(counts, known), total_images(counts))
        matrix[np.ix_(is_known, is_known)] = among_known[np.ix_(repeats, repeats)]
        return pb.GetAssociationsResponse(
            labels=names,
            strengths=matrix.ravel().tolist(),
            unknown=dict.fromkeys(name for name, at in zip(names, found, strict=True) if at is None),
            graph=graph.load.graph,
            version=graph.load.version,
        )


def _choice(field: str, value: str, *choices: str) -> str:
    if value and value not in choices:
        raise InvalidArgument(f"{field} must be {' or '.join(map(quoted, choices))}.", field, choices)
    return value


def _weighted(graph: Graph, weights: Mapping[int, float]) -> list[pb.Weighted]:
    return [pb.Weighted(label=graph.labels[label], weight=weight) for label, weight in weights.items()]


@lru_cache(maxsize=16)
def _places(names: Names, count: int) -> Mask:
    return np.array([_is_place(senses(label)) for label in names.labels[:count]], bool)


def _is_place(meanings: tuple[Entry, ...]) -> bool:
    """A lake is a place as well as a thing. A plant is not, although a factory may be called one."""
    return bool(meanings) and (
        meanings[0].sort == "place" or any("place" in each.company for each in meanings)
    )
