import argparse
import json
import sys
from contextlib import suppress
from pathlib import Path
from typing import Any

from reverie import InvalidArgument, Receipt
from reverie_server.cli.changes import add_change_options, box_setting, changing
from reverie_server.cli.lines import arriving_lines
from reverie_server.cli.output import counted, emit, note, say
from reverie_server.cli.row_ids import chained_ids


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
            if len(args.labels) == 1 and "," in args.labels[0]:
                note("That is one label: a comma does not part labels, since a label may hold one.")
            boxes = {label: [box for other, box in args.box if other == label] for label, _ in args.box}
            _show(api.observe(args.labels, args.id, boxes, **where), args)
            return
        with arriving_lines(args.each, None) as batches:
            if args.each == "-":
                for lines in batches:
                    _show(api.observe_many(list(map(_image, lines)), **where), args)
            else:
                lines = [line for batch in batches for line in batch]
                ids = chained_ids(Path(args.each).name, lines)
                images = [{"id": id} | _image(line) for id, line in zip(ids, lines, strict=True)]
                _show(api.observe_many(images, **where), args)


def _image(line: str) -> dict[str, Any]:
    with suppress(ValueError):
        if isinstance(image := json.loads(line), dict | list):
            return image if isinstance(image, dict) else {"labels": image}
    raise InvalidArgument(
        f"The line {line[:60]!r} is not an image in JSON. For a corpus, use `reverie load --append`."
    )


def _show(receipt: Receipt, args: argparse.Namespace) -> None:
    known = len(receipt.ids) - receipt.changed
    if args.json:
        emit(receipt.to_dict() | ({} if args.each else {"id": receipt.id}))
    elif args.each:
        say(
            f"Observed {counted(receipt.changed, 'image')} in {receipt.graph!r}"
            + f"; {known:,} were known" * bool(known)
            + "."
        )
    else:
        say(f"{'Already knew' if known else 'Observed'} image {receipt.id!r} in {receipt.graph!r}.")
    sys.stdout.flush()
