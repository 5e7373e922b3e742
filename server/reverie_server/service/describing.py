"""The calls that describe the service itself."""

import dataclasses

import reverie
from reverie.errors import FailedPrecondition
from reverie.values import write_value
from reverie_graph.source import Load
from reverie_protos.v1 import reverie_pb2 as pb
from reverie_server.graphs.catalogue import Catalogue
from reverie_server.graphs.row_cache import EDGE_BYTES
from reverie_server.solvers.registry import DEFAULT_SOLVER, solver_class, solver_names


def graph_message(catalogue: Catalogue, load: Load) -> pb.Graph:
    return pb.Graph(
        name=load.graph,
        version=load.version,
        images=load.images,
        labels=load.labels,
        edges=load.edges,
        mean_p=load.mean_p,
        has_images=load.has_images,
        source=load.source,
        is_default=catalogue.chosen(None) == load,
    )


def graphs(catalogue: Catalogue) -> list[pb.Graph]:
    return [graph_message(catalogue, load) for _, load in sorted(catalogue.loads.items())]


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


def status(catalogue: Catalogue) -> pb.GetStatusResponse:
    problems = solvers()[1]
    if outage := catalogue.reads.outage:
        problems.append(f"{outage} Only cached cues are answered.")
    elif catalogue.default_graph and catalogue.default_graph not in catalogue.loads:
        problems.append(f"The default graph, {catalogue.default_graph}, is not loaded.")
    return pb.GetStatusResponse(
        release=reverie.__version__,
        problems=problems,
        graphs=graphs(catalogue),
        cache_bytes=catalogue.cache.edges * EDGE_BYTES,
        cache_budget_bytes=catalogue.cache.budget_edges * EDGE_BYTES,
    )
