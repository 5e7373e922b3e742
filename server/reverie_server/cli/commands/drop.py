import argparse

from reverie import InvalidArgument, NotFound
from reverie.text import quoted
from reverie_graph.store.graph_store import GraphStore
from reverie_server.cli.confirmation import add_discard_option, observed_guard
from reverie_server.cli.connect import neo4j_settings
from reverie_server.cli.output import emit, say


def configure(parser: argparse.ArgumentParser) -> None:
    parser.add_argument("name", nargs="?", metavar="NAME", help="the graph to delete")
    parser.add_argument("--graph", metavar="NAME", help="the same, as `load` spells it")
    add_discard_option(parser)


def run(args: argparse.Namespace) -> None:
    if (args.name is None) == (args.graph is None):
        raise InvalidArgument("Name one graph, as in `reverie drop demo`.")
    name = args.graph if args.name is None else args.name
    settings = neo4j_settings()
    with GraphStore(settings) as store:
        if not store.drop(name, observed_guard(store.heads().get(name), args)):
            raise NotFound(f"There is no graph {quoted(name)} in {settings.describe()}.")
    if args.json:
        emit({"dropped": name, "database": settings.describe()})
    else:
        say(f"Dropped {quoted(name)} from {settings.describe()}.")
