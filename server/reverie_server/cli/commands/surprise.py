import argparse

from reverie import NotFound
from reverie_server.cli.connect import add_graph_options, open_api
from reverie_server.cli.output import emit, say, table
from reverie_server.cli.remarks import note_unknown


def configure(parser: argparse.ArgumentParser) -> None:
    parser.add_argument("labels", nargs="+", metavar="LABEL", help="the labels of one scene")
    add_graph_options(parser)


def run(args: argparse.Namespace) -> None:
    with open_api(args) as api:
        surprise = api.surprise(args.labels, graph=args.graph)
        note_unknown(api, surprise.unknown, surprise.graph)
    if args.json:
        emit(surprise)
    elif surprise.bits is None:
        raise NotFound("There is no answer, because the graph knows too few of these labels.", "labels")
    else:
        table(["label", "bits"], surprise.labels.items())
        say(f"\nThe scene: {surprise.bits:.3f} bits. Near 0 is expected, and over 1 is odd.")
