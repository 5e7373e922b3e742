import argparse

from reverie_server.cli.connect import add_graph_options, open_api
from reverie_server.cli.output import emit, listed, table
from reverie_server.cli.remarks import note_unknown
from reverie_server.cli.scene_options import add_steering_options


def configure(parser: argparse.ArgumentParser) -> None:
    parser.add_argument("labels", nargs="+", metavar="LABEL", help="what is known to be there")
    parser.add_argument("--limit", type=int, help="the most to list (default 10)")
    add_steering_options(parser)
    add_graph_options(parser)


def run(args: argparse.Namespace) -> None:
    with open_api(args) as api:
        found = api.predict(args.labels, args.limit, graph=args.graph, exclude=args.exclude, allow=args.allow)
        note_unknown(api, found.unknown, found.graph)
    if args.json:
        emit(found)
    else:
        table(
            ["label", "p", "mostly because of"],
            [(each.label, each.p, listed(each.because)) for each in found],
        )
