"""The commands that go straight to Neo4j: `drop` and `cypher`."""

import argparse
import json
import sys

from reverie import InvalidArgument, NotFound
from reverie.text import quoted
from reverie_graph.store.graph_store import GraphStore
from reverie_server.cli.confirmation import observed_guard
from reverie_server.cli.flags import Flags, add_discard_flag
from reverie_server.cli.output import emit, say, table
from reverie_server.home import neo4j_settings


def drop(flags: Flags) -> None:
    flags.add("name", nargs="?", metavar="NAME", help="the graph to delete")
    flags.add("--graph", metavar="NAME", help="the same, as `load` spells it")
    add_discard_flag(flags)
    args = flags.parse()
    if (args.name is None) == (args.graph is None):
        raise InvalidArgument("Name one graph, as in `reverie drop demo`.")
    name = args.graph if args.name is None else args.name
    settings = neo4j_settings()
    with GraphStore(settings) as store:
        if not store.drop(name, observed_guard(store.heads().get(name), args)):
            raise NotFound(f"There is no graph {quoted(name)} in {settings.describe()}.")
    emit({"dropped": name, "database": settings.describe()})
    say(f"Dropped {quoted(name)} from {settings.describe()}.")


def cypher(flags: Flags) -> None:
    flags.add("query", metavar="QUERY", help="- reads it from standard input, where it needs no quoting")
    flags.repeat("--param", "NAME=TEXT", "the text of $NAME, which then needs no quoting", _parameter)
    args = flags.parse()
    with GraphStore(neo4j_settings()) as store:
        query = sys.stdin.read() if args.query == "-" else args.query
        columns, rows = store.query(query, dict(args.param or ()))
        if args.json:
            for row in rows:
                emit(dict(zip(columns, row, strict=True)))
            return
        cells = [[_cell(value) for value in row] for row in rows]
    if cells:
        table(columns, cells)
    else:
        say("No rows.")


def _parameter(setting: str) -> tuple[str, str]:
    name, equals, text = setting.partition("=")
    if not equals:
        raise argparse.ArgumentTypeError("write it as NAME=TEXT, such as cue=mouse")
    return name, text


def _cell(value: object) -> object:
    if isinstance(value, float):
        return f"{value:.6g}"  # three decimals would hide a small probability
    return value if isinstance(value, str) or type(value) is int else json.dumps(value, ensure_ascii=False)
