"""The calls about labels that an agent has seen. They go on past unknown labels, and list them."""

from collections.abc import Sequence

import numpy as np

from reverie_graph.labels import normalise
from reverie_protos.v1 import reverie_pb2 as pb
from reverie_server.graphs.graph import Graph
from reverie_server.prediction.associations import associations
from reverie_server.prediction.predict import predict
from reverie_server.prediction.scene import MOST_LABELS
from reverie_server.prediction.surprise import surprise
from reverie_server.runtime.call import Call
from reverie_server.service import limits
from reverie_server.service.steering import Steering

_PREDICTIONS = 10


def predictions(graph: Graph, request: pb.PredictRequest, call: Call) -> pb.PredictResponse:
    limit = limits.within("limit", request.limit, 0) if request.HasField("limit") else _PREDICTIONS
    found, unknown = _sorted_out(graph, request.labels)
    steered = Steering(request).on(graph, call)
    response = pb.PredictResponse(
        unknown=dict.fromkeys([*unknown, *steered.unknown]),
        graph=graph.load.graph,
        version=graph.load.version,
    )
    with call.working_on(predict, len(found).bit_length(), limit.bit_length()):
        for label, p, because in predict(graph.counts(call), _known(found), limit, steered.permitted):
            reasons = [
                pb.Weighted(label=graph.labels[index], weight=share) for index, share in because.items()
            ]
            response.predictions.add(label=graph.labels[label], p=p, because=reasons)
    return response


def surprises(graph: Graph, request: pb.SurpriseRequest, call: Call) -> pb.SurpriseResponse:
    found, unknown = _sorted_out(graph, request.labels)
    with call.working_on(surprise, len(found).bit_length()):
        result = surprise(graph.counts(call), _known(found))
    return pb.SurpriseResponse(
        labels=[pb.Weighted(label=graph.labels[index], weight=bits) for index, bits in result.labels.items()],
        bits=None if unknown and len(result.labels) < 2 else result.bits,
        unknown=unknown,
        graph=graph.load.graph,
        version=graph.load.version,
    )


def strengths(graph: Graph, request: pb.GetAssociationsRequest, call: Call) -> pb.GetAssociationsResponse:
    found, unknown = _sorted_out(graph, request.labels)
    matrix, is_known = np.zeros((len(found), len(found))), np.array([at is not None for at in found], bool)
    with call.working_on(associations, len(found).bit_length()):
        matrix[np.ix_(is_known, is_known)] = associations(graph.counts(call), _known(found))
        return pb.GetAssociationsResponse(
            labels=map(normalise, request.labels),
            strengths=matrix.ravel().tolist(),
            unknown=unknown,
            graph=graph.load.graph,
            version=graph.load.version,
        )


def _sorted_out(graph: Graph, labels: Sequence[str]) -> tuple[list[int | None], list[str]]:
    """Return each label's index or None, and the distinct names of the unknown ones."""
    limits.counted("labels", labels, 0, MOST_LABELS)
    found = [graph.index(label, "labels") for label in labels]
    unknown = (normalise(label) for label, index in zip(labels, found, strict=True) if index is None)
    return found, list(dict.fromkeys(unknown))


def _known(found: list[int | None]) -> list[int]:
    return [index for index in found if index is not None]
