"""The calls that describe the service itself."""

import dataclasses
from contextlib import suppress

import reverie
from reverie.errors import FailedPrecondition, ReverieError
from reverie.values import write_value
from reverie_graph.errors import StoreError
from reverie_protos.v1 import reverie_pb2 as pb
from reverie_server.graphs.cache.row_cache import EDGE_BYTES
from reverie_server.graphs.catalogue import Catalogue
from reverie_server.graphs.catalogue.follower import Follower
from reverie_server.graphs.graph import Graph
from reverie_server.runtime.call import Call
from reverie_server.solvers.registry import DEFAULT_SOLVER, solver_class, solver_names


def graph_message(catalogue: Catalogue, follower: Follower, graph: Graph | None) -> pb.Graph:
    """Describe a content of a graph, or without one its stored load."""
    head = follower.head
    load = graph.load if graph else head.load
    return pb.Graph(
        name=load.graph,
        version=load.version,
        images=load.images,
        labels=load.labels,
        edges=load.edges,
        mean_p=load.mean_p,
        has_images=load.has_images,
        source=load.source,
        is_default=catalogue.chosen(None) is follower,
        has_boxes=load.boxes > 0,
        observed=head.observed,
        pending=head.pending,
        window=head.window,
    )


def graphs(catalogue: Catalogue, call: Call) -> list[pb.Graph]:
    seen = {name: follower.head.sequence for name, follower in catalogue.followers.items()}
    if any(sequence > seen.get(name, -1) for name, sequence in call.written.items()):
        with suppress(StoreError, ReverieError):
            catalogue.refresh(call)
    messages = []
    for _, follower in sorted(catalogue.followers.items()):
        graph = None
        with suppress(StoreError, ReverieError):  # the others are still worth listing, and `status` says why
            if follower.head.pending:
                graph = follower.graph
                graph = follower.content(call, follower.head.sequence, settled=True)
        messages.append(graph_message(catalogue, follower, graph))
    return messages


def solvers() -> tuple[list[pb.Solver], list[str]]:
    """Return the solvers that load, and what is wrong with the others."""
    described, problems = [], []
    for name in solver_names():
        try:
            kind = solver_class(name)
        except FailedPrecondition as error:
            problems.append(str(error))
            continue
        summary = (kind.__doc__ or "").strip().partition("\n")[0]
        solver = pb.Solver(name=name, description=summary, is_default=name == DEFAULT_SOLVER)
        for field in dataclasses.fields(kind):
            details = {key: field.metadata.get(key) for key in ("help", "minimum", "maximum")}
            parameter = solver.parameters.add(name=field.name, type=type(field.default).__name__, **details)
            write_value(parameter.default_value, field.default)
        described.append(solver)
    return described, problems


def status(catalogue: Catalogue, problems: list[str], call: Call) -> pb.GetStatusResponse:
    listed = graphs(catalogue, call)
    problems = problems + solvers()[1]
    problems += (str(follower.damage) for follower in catalogue.followers.values() if follower.damage)
    if outage := catalogue.reads.outage:
        problems.append(f"{outage} Only cached cues are answered.")
    elif catalogue.default_graph and catalogue.default_graph not in catalogue.followers:
        problems.append(f"The default graph, {catalogue.default_graph}, is not loaded.")
    return pb.GetStatusResponse(
        release=reverie.__version__,
        problems=problems,
        graphs=listed,
        cache_bytes=catalogue.cache.edges * EDGE_BYTES,
        cache_budget_bytes=catalogue.cache.budget_edges * EDGE_BYTES,
    )
