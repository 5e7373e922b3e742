"""The commands that change a served graph."""

import json
import sys
import time
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from dataclasses import replace
from pathlib import Path
from typing import Any, cast

from reverie import Client, InvalidArgument, Receipt
from reverie.calls import Api
from reverie.exchange import Send
from reverie.images import IMAGES_A_CALL, observe_requests
from reverie.text import counted
from reverie_protos.v1 import reverie_pb2 as pb
from reverie_server.cli.connect import add_graph_flags, open_service_or_neo4j
from reverie_server.cli.flags import Args, Flags, corners
from reverie_server.cli.lines import arriving_lines
from reverie_server.cli.output import emit, note, say
from reverie_server.cli.row_files import add_row_flags, report_matches


def observe(flags: Flags) -> None:
    flags.epilog = "To add a corpus of any format, use `reverie load --append`."
    flags.add("labels", nargs="*", metavar="LABEL", help="the labels of one image")
    flags.add("--id", help="its id, which makes a repeat harmless (default: a random one)")
    flags.by_label("--box", "LABEL=XMIN,YMIN,XMAX,YMAX", "from 0 to 1", "bed=0.1,0.5,0.9,1", corners)
    flags.add("--each", metavar="FILE", help="lines as `export --images` writes them (- for standard input)")
    flags.switch("--create", "start the --graph if it does not exist")
    flags.add("--window", type=int, metavar="N", help="from now on, keep only the latest N observed images")
    add_row_flags(flags)
    add_graph_flags(flags, in_process=False)
    args = flags.parse()
    if bool(args.labels) == bool(args.each) or (args.each and (args.id or args.box)):
        raise InvalidArgument(
            "Give one image's labels, as in `reverie observe cat sofa`, or else only --each FILE."
        )
    where = {"graph": args.graph, "create": args.create, "window": args.window}
    with _changing(args) as api:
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


def _observe_rows(api: Api, args: Args, images: list[dict[str, Any]]) -> Receipt:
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


def _show(receipt: Receipt, args: Args) -> None:
    known = len(receipt.ids) - receipt.changed
    emit(receipt.to_dict() | ({} if args.each else {"id": receipt.id}))
    if args.each:
        repeats = f"; {known:,} were known" * bool(known)
        say(f"Observed {counted(receipt.changed, 'image')} in {receipt.graph!r}{repeats}.")
    else:
        is_dropped = known and args.id is None  # a drawn id cannot be known
        done = "Dropped every label of" if is_dropped else "Already knew" if known else "Observed"
        say(f"{done} image {receipt.id!r} in {receipt.graph!r}.")
    sys.stdout.flush()


def forget(flags: Flags) -> int:
    flags.add("ids", nargs="+", metavar="ID", help="images that were observed or loaded")
    add_graph_flags(flags, in_process=False)
    with _changing(args := flags.parse()) as api:
        receipt = api.forget(args.ids, graph=args.graph)
    emit(receipt)
    if receipt.changed:
        say(f"Forgot {counted(receipt.changed, 'image')} of {receipt.graph!r}.")
    if absent := len(set(receipt.ids)) - receipt.changed:
        note(f"reverie: {counted(absent, 'id')} named no image of {receipt.graph!r}.")
    return int(absent > 0)


def consolidate(flags: Flags) -> None:
    add_graph_flags(flags, in_process=False)
    with _changing(args := flags.parse()) as api:
        graph = api.consolidate(graph=args.graph)
    emit(graph)
    say(f"Consolidated {graph.name!r}: {counted(graph.images, 'image')}, version {graph.version}.")


@contextmanager
def _changing(args: Args) -> Iterator[Api]:
    """Yield where to make a change. Unless one server took it, wait until they all serve it."""
    with open_service_or_neo4j(args, writable=True) as api:
        yield api
        if not isinstance(api, Client):  # no server may be there to consolidate what commands leave
            cast(Any, api).service.consolidator.catch_up()
    if not isinstance(api, Client) or "," in api.address:
        from reverie_graph.source import CHANGE_SERVED_SECONDS

        time.sleep(CHANGE_SERVED_SECONDS)
