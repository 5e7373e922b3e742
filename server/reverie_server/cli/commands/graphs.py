import argparse
from collections.abc import Sequence

from reverie import GraphInfo
from reverie_server.cli.connect import add_service_options, open_service_or_neo4j
from reverie_server.cli.output import emit, say, table


def configure(parser: argparse.ArgumentParser) -> None:
    add_service_options(parser)


def run(args: argparse.Namespace) -> None:
    with open_service_or_neo4j(args) as api:
        graphs = api.graphs()
    if args.json:
        for graph in graphs:
            emit(graph)
    else:
        show_graphs(graphs)


def show_graphs(graphs: Sequence[GraphInfo]) -> None:
    if not graphs:
        say("No graph is loaded. Load one with `reverie load PATH --graph NAME`.")
        return
    learning = any(graph.observed or graph.pending for graph in graphs)
    columns = ["images", "labels", "edges", *["observed", "pending"] * learning]
    columns += [*["window"] * any(graph.window for graph in graphs), "version", "source"]
    rows = [
        [g.name + " (default)" * g.is_default, *(getattr(g, column) for column in columns)] for g in graphs
    ]
    table(["graph", *columns], rows)
