import argparse

from reverie_server.cli.connect import add_graph_options, open_api
from reverie_server.cli.output import emit, say, table

_SHOWN = 20


def configure(parser: argparse.ArgumentParser) -> None:
    parser.add_argument("cues", nargs="+", metavar="CUE")
    parser.add_argument("--limit", type=int, help=f"the most to list (default {_SHOWN}; with --json, all)")
    add_graph_options(parser)


def run(args: argparse.Namespace) -> None:
    limit = _SHOWN if args.limit is None and not args.json else args.limit
    with open_api(args) as api:
        found = api.neighbours(args.cues, graph=args.graph, limit=limit)
    if args.json:
        for neighbour in found.neighbours:
            emit(neighbour)
        return
    rows = [(n.label, n.p, n.reverse_p, n.images) for n in found.neighbours]
    table(["label", "P(label | cue)", "P(cue | label)", "images"], rows)
    if found.total > len(rows):
        say(f"{len(rows):,} of {found.total:,}. See more with --limit.")
