import argparse

from reverie_server.cli.connect import add_graph_options, open_api
from reverie_server.cli.output import emit, table
from reverie_server.cli.remarks import note_unknown


def configure(parser: argparse.ArgumentParser) -> None:
    parser.add_argument("labels", nargs="+", metavar="LABEL")
    add_graph_options(parser)


def run(args: argparse.Namespace) -> None:
    with open_api(args) as api:
        found = api.associations(args.labels, graph=args.graph)
        note_unknown(api, found.unknown, found.graph)
    if args.json:
        emit(found)
    else:
        rows = [[label, *row] for label, row in zip(found.labels, found.strengths, strict=True)]
        table(["from row to column", *found.labels], rows)
