import argparse
import json
import sys
from typing import Any

from reverie import InvalidArgument, Receipt
from reverie_server.cli.changing import add_change_options, box_setting, changing
from reverie_server.cli.lines import arriving_lines
from reverie_server.cli.output import counted, emit, say


def configure(parser: argparse.ArgumentParser) -> None:
    parser.epilog = "To add a corpus of any format, use `reverie load --append`."
    add = parser.add_argument
    add("labels", nargs="*", metavar="LABEL", help="the labels of one image")
    add("--id", help="its id, which makes a repeat harmless (default: a random one)")
    add(
        "--box",
        action="append",
        default=[],
        type=box_setting,
        metavar="LABEL=X,Y,X,Y",
        help="from 0 to 1; may repeat",
    )
    add(
        "--each",
        metavar="FILE",
        help="an image a line, as `export --images` writes them (- for standard input)",
    )
    add("--create", action="store_true", help="start the --graph if it does not exist")
    add_change_options(parser)


def run(args: argparse.Namespace) -> None:
    if bool(args.labels) == bool(args.each) or (args.each and (args.id or args.box)):
        raise InvalidArgument(
            "Give one image's labels, as in `reverie observe cat sofa`, or else only --each FILE."
        )
    where = {"graph": args.graph, "create": args.create}
    with changing(args) as api:
        if args.labels:
            boxes = {label: [box for other, box in args.box if other == label] for label, _ in args.box}
            _show(api.observe(args.labels, args.id, boxes, **where), args)
            return
        with arriving_lines(args.each, None) as batches:
            for lines in batches:
                _show(api.observe_many(map(_image, lines), **where), args)


def _image(line: str) -> Any:
    try:
        return json.loads(line)
    except ValueError:
        message = f"The line {line[:60]!r} is not JSON. For other formats, use `reverie load --append`."
        raise InvalidArgument(message) from None


def _show(receipt: Receipt, args: argparse.Namespace) -> None:
    known = len(receipt.ids) - receipt.changed
    if args.json:
        emit({"id": receipt.id, **receipt.to_dict()})
    elif args.each:
        say(
            f"Observed {counted(receipt.changed, 'image')} in {receipt.graph!r}"
            + f"; {known:,} were known" * bool(known)
            + "."
        )
    else:
        say(f"{'Already knew' if known else 'Observed'} image {receipt.id!r} in {receipt.graph!r}.")
    sys.stdout.flush()
