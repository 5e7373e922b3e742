import argparse
import json
import sys
from contextlib import suppress
from dataclasses import replace
from pathlib import Path
from typing import Any

from reverie import InvalidArgument, Receipt
from reverie.calls import Api
from reverie.exchange import Send
from reverie.images import IMAGES_A_CALL, observe_requests
from reverie_protos.v1 import reverie_pb2 as pb
from reverie_server.cli.changes import add_change_options, box_setting, changing
from reverie_server.cli.lines import arriving_lines
from reverie_server.cli.output import counted, emit, note, say
from reverie_server.cli.row_files import add_row_options, report_matches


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
    add("--window", type=int, metavar="N", help="from now on, keep only the latest N observed images")
    add_row_options(parser)
    add_change_options(parser)


def run(args: argparse.Namespace) -> None:
    if bool(args.labels) == bool(args.each) or (args.each and (args.id or args.box)):
        raise InvalidArgument(
            "Give one image's labels, as in `reverie observe cat sofa`, or else only --each FILE."
        )
    where = {"graph": args.graph, "create": args.create, "window": args.window}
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
                images = [_image(line) for batch in batches for line in batch]
                if any(image.get("id") is None for image in images):
                    _show(_observe_rows(api, args, images), args)
                else:
                    _show(api.observe_many(images, **where), args)


def _observe_rows(api: Api, args: argparse.Namespace, images: list[dict[str, Any]]) -> Receipt:
    """Observe a file that has lines without ids, less those that the graph has had from it before."""
    from reverie_graph.row_ids import Row, matches
    from reverie_graph.rules import LabelRules
    from reverie_server.runtime.call import IN_PROCESS
    from reverie_server.service.changes import checked_images

    messages = [image for request in observe_requests(images) for image in request.images]
    numbered = enumerate(checked_images(messages, IN_PROCESS), 1)
    rows = {number: row for number, row in numbered if images[number - 1].get("id") is None}
    # This also creates the graph, or finds that it cannot be written to.
    graph = api.observe_many([], graph=args.graph, create=args.create, window=args.window).graph
    known = api._call(Send("ListRows", pb.ListRowsRequest(graph=graph), patient=True))
    earlier = (Row(row.prefix, row.number, row.id, row.fingerprint) for row in known.rows)
    rules, path = LabelRules.from_json(known.rules), Path(args.each)
    found = matches({path: rows}, earlier, rules, args.rows_are, known.window > 0)
    report_matches(found)
    prefix, repeats, stale, _ = found[path]
    for start in range(0, len(stale), IMAGES_A_CALL):
        request = pb.ForgetRequest(ids=stale[start : start + IMAGES_A_CALL], graph=graph, replaced=True)
        api._call(Send("Forget", request))
    ids = {number: f"{prefix}{number}" for number in rows} | {
        n: row.id for n, row in repeats.items() if row.id
    }
    named = [image | {"id": ids[n]} if n in rows else image for n, image in enumerate(images, 1)]
    receipt = api.observe_many([image for n, image in enumerate(named, 1) if n not in repeats], graph=graph)
    return replace(receipt, ids=tuple(str(image["id"]) for image in named))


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
        is_dropped = known and args.id is None  # a drawn id cannot be known
        done = "Dropped every label of" if is_dropped else "Already knew" if known else "Observed"
        say(f"{done} image {receipt.id!r} in {receipt.graph!r}.")
    sys.stdout.flush()
