"""The calls that describe a graph, and run no solver."""

from collections.abc import Iterator, Sequence

import numpy as np

from reverie.errors import InvalidArgument
from reverie_protos.v1 import reverie_pb2 as pb
from reverie_server.graphs.graph import DEFAULT_SIZE, Graph, checked_label
from reverie_server.pairs.measures import judge, weakest
from reverie_server.pairs.rows import Indices
from reverie_server.runtime.call import Call
from reverie_server.service import limits
from reverie_server.service.scenes import find_cues

_IMAGE_IDS = 10
_SEARCH_RESULTS = 20
_EXPORT_LABELS_A_MESSAGE = 2000
_EXPORT_EDGES_A_MESSAGE = 100_000


def score(graph: Graph, request: pb.ScoreRequest, call: Call) -> pb.ScoreResponse:
    limits.counted("labels", request.labels, 2, limits.MAX_SIZE)
    indices = graph.find(request.labels, "labels", call)
    if len(indices) < 2:
        raise InvalidArgument("labels must hold at least 2 different labels.", "labels")
    names = [graph.labels[index] for index in indices]
    probabilities, coherence, proven_images = judge(graph.counts(call), np.array(indices, np.int32))
    last_loses = -np.arange(len(names), dtype=np.float64)
    response = pb.ScoreResponse(
        labels=names,
        probabilities=probabilities.ravel().tolist(),
        coherence=coherence,
        proven_images=proven_images,
        weakest=names[weakest(probabilities, last_loses, 0)],
        graph=graph.load.graph,
        version=graph.load.version,
    )
    for a, b in np.argwhere(np.triu(probabilities == 0, 1)):
        response.missing_pairs.add(labels=(names[a], names[b]))
    if request.images if request.HasField("images") else graph.load.has_images:
        response.images, ids = graph.images_holding(indices, _IMAGE_IDS, call)
        response.image_ids.extend(ids)
    return response


def neighbours(graph: Graph, request: pb.GetNeighbourhoodRequest, call: Call) -> pb.GetNeighbourhoodResponse:
    page = _page(request, graph.load.labels)
    cues = find_cues(graph, request.cues, call)
    around = graph.pool(cues, call).filling(max(DEFAULT_SIZE, len(cues) + 1))
    pool, shared = around.members[len(cues) :], around.with_cues[:, len(cues) :]
    p = around.given_cues()[len(cues) :]
    shown = np.argsort(-p, kind="stable")[page]
    columns = pool, p, shared.mean(axis=0) / graph.label_images[pool], shared.min(axis=0)
    response = pb.GetNeighbourhoodResponse(
        cues=[graph.labels[cue] for cue in cues],
        total=len(pool),
        graph=graph.load.graph,
        version=graph.load.version,
    )
    with call.working_on(neighbours, request.compact, len(shown).bit_length()):
        indices, given, reverse, images = (column[shown].tolist() for column in columns)
        names = list(map(graph.labels.__getitem__, indices))
        if request.compact:
            response.columns.MergeFrom(
                response.Columns(label=names, p=given, reverse_p=reverse, images=images)
            )
        else:
            for row in zip(names, given, reverse, images, strict=True):
                response.neighbours.add(label=row[0], p=row[1], reverse_p=row[2], images=row[3])
    return response


def search(graph: Graph, request: pb.SearchLabelsRequest, call: Call) -> pb.SearchLabelsResponse:
    page = _page(request, _SEARCH_RESULTS)
    query = checked_label(request.query, "query")
    if request.loose:
        graph.wording.prepare(graph.names, wait=call.is_in_process)
    find = graph.lexicon.complete if request.loose else graph.lexicon.search
    with call.working_on(search, request.loose, len(graph.label_images).bit_length()):
        best = find(query, graph.label_images, min(page.stop, graph.load.labels))[page]
        return pb.SearchLabelsResponse(labels=_labels(graph, np.array(best, np.int32)))


def export(graph: Graph, info: pb.Graph, labels: Sequence[str], call: Call) -> Iterator[pb.ExportResponse]:
    """Read all that is needed at once, so that the stream is of one load, and return the stream."""
    if labels:
        members = graph.pool(find_cues(graph, labels, call), call).filling(DEFAULT_SIZE).members
    elif graph.load.edges > limits.MAX_EXPORT_EDGES:
        message = (
            f"A graph of over {limits.MAX_EXPORT_EDGES:,} edges is too large to export whole: give cues."
        )
        raise InvalidArgument(message, "cues")
    else:
        members = graph.existing
    rows = graph.rows.holding(members, call)

    def messages() -> Iterator[pb.ExportResponse]:
        yield pb.ExportResponse(graph=info)
        for start in range(0, len(members), _EXPORT_LABELS_A_MESSAGE):
            call.pace()
            yield pb.ExportResponse(labels=_labels(graph, members[start:][:_EXPORT_LABELS_A_MESSAGE]))
        by_name = np.argsort(graph.names.ranks[members])
        bounds = np.flatnonzero(np.diff(np.cumsum(rows.lengths(members)) // _EXPORT_EDGES_A_MESSAGE)) + 1
        for sources in np.split(np.arange(len(members)), bounds):
            call.pace()
            edges = rows.matrix(members[sources])[:, members[by_name]].sorted_indices().tocoo()
            yield pb.ExportResponse(
                sources=sources[edges.row].tolist(),
                targets=by_name[edges.col].tolist(),
                images=edges.data.tolist(),
            )

    return messages()


def _labels(graph: Graph, indices: Indices) -> list[pb.Label]:
    pairs = zip(indices.tolist(), graph.label_images[indices].tolist(), strict=True)
    return [pb.Label(name=graph.labels[index], images=images) for index, images in pairs]


def _page(request: pb.GetNeighbourhoodRequest | pb.SearchLabelsRequest, default: int) -> slice:
    offset = limits.within("offset", request.offset, 0)
    limit = limits.within("limit", request.limit, 0) if request.HasField("limit") else default
    return slice(offset, offset + limit)
