import argparse

from reverie_server.cli.changes import add_change_options, changing
from reverie_server.cli.output import counted, emit, note, say


def configure(parser: argparse.ArgumentParser) -> None:
    parser.add_argument("ids", nargs="+", metavar="ID", help="images that were observed or loaded")
    add_change_options(parser)


def run(args: argparse.Namespace) -> int:
    with changing(args) as api:
        receipt = api.forget(args.ids, graph=args.graph)
    if args.json:
        emit(receipt)
    elif receipt.changed:
        say(f"Forgot {counted(receipt.changed, 'image')} of {receipt.graph!r}.")
    if absent := len(set(receipt.ids)) - receipt.changed:
        note(f"reverie: {counted(absent, 'id')} named no image of {receipt.graph!r}.")
    return int(absent > 0)
