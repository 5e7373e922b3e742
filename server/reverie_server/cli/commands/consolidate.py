import argparse

from reverie_server.cli.changes import add_change_options, changing
from reverie_server.cli.output import counted, emit, say


def configure(parser: argparse.ArgumentParser) -> None:
    add_change_options(parser)


def run(args: argparse.Namespace) -> None:
    with changing(args) as api:
        graph = api.consolidate(graph=args.graph)
    if args.json:
        emit(graph)
    else:
        say(f"Consolidated {graph.name!r}: {counted(graph.images, 'image')}, version {graph.version}.")
