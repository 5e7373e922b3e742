import argparse
import os
from collections.abc import Sequence

from reverie import GraphInfo
from reverie.api import Api
from reverie_server.cli.connect import add_service_options, given_address, open_api
from reverie_server.cli.output import emit, say, table


def configure(parser: argparse.ArgumentParser) -> None:
    add_service_options(parser)


def run(args: argparse.Namespace) -> None:
    with _open(args) as api:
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
    table(
        ["graph", "images", "labels", "edges", "version", "source"],
        [
            (g.name + " (default)" * g.is_default, g.images, g.labels, g.edges, g.version, g.source)
            for g in graphs
        ],
    )


def _open(args: argparse.Namespace) -> Api:
    """With only a Neo4j named, list what `load` and `drop` would find there."""
    if os.environ.get("NEO4J_URI") and not given_address(args):
        from reverie_server.engine import Engine

        return Engine.from_neo4j()
    return open_api(args)
