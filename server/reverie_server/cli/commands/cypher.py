import argparse
import json
import sys

from reverie_graph.store.graph_store import GraphStore
from reverie_server.cli.connect import neo4j_settings
from reverie_server.cli.output import emit, say, table


def configure(parser: argparse.ArgumentParser) -> None:
    parser.add_argument(
        "query", metavar="QUERY", help="- reads it from standard input, where it needs no quoting"
    )
    parser.add_argument(
        "--param",
        action="append",
        default=[],
        type=_parameter,
        metavar="NAME=TEXT",
        help="the text of $NAME, which then needs no quoting; may repeat",
    )


def run(args: argparse.Namespace) -> None:
    with GraphStore(neo4j_settings()) as store:
        columns, rows = store.query(sys.stdin.read() if args.query == "-" else args.query, dict(args.param))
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
