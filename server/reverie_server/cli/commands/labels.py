import argparse

from reverie_server.cli.connect import add_graph_options, open_api
from reverie_server.cli.output import emit, say, table


def configure(parser: argparse.ArgumentParser) -> None:
    parser.add_argument("query", nargs="?", default="", help="a part of a label; without it, the commonest")
    parser.add_argument("--limit", type=int, help="the most to list (default 20)")
    parser.add_argument("--loose", action="store_true", help="also those that `resolve` would match")
    add_graph_options(parser)


def run(args: argparse.Namespace) -> None:
    with open_api(args) as api:
        labels = api.labels(args.query, graph=args.graph, limit=args.limit, loose=args.loose)
    if args.json:
        for label in labels:
            emit(label)
    elif labels:
        table(["label", "images"], [(label.name, label.images) for label in labels])
    else:
        say("No label matches.")
