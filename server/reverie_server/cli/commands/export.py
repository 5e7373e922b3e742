"""`reverie export`: a graph's edges or its images, as a file."""

import io
import sys
from contextlib import nullcontext
from pathlib import Path

from reverie import InvalidArgument
from reverie.files import replacing
from reverie.text import counted
from reverie_server.cli.connect import add_graph_flags, open_api
from reverie_server.cli.flags import Args, Flags
from reverie_server.cli.output import emit, note

_FORMATS = ("csv", "graphml")


def export(flags: Flags) -> None:
    flags.add("cues", nargs="*", metavar="CUE", help="without a cue, the whole graph")
    flags.switch("--images", "write the images, as a corpus, instead of the edges")
    flags.add("--output", "-o", type=Path, metavar="FILE", help=".csv or .graphml; with --images, .jsonl")
    flags.add("--as", dest="written_as", choices=_FORMATS, help="default: by FILE's ending, or csv")
    flags.switch("--force", "replace FILE if it exists")
    add_graph_flags(flags)
    args = flags.parse()
    # --format says how a --corpus is read. Where it cannot mean that, it can only mean --as.
    if args.format in _FORMATS and (args.format == "graphml" or not args.corpus):
        args.written_as, args.format = args.format, None
    if args.output and args.output.is_file() and not args.force:
        raise InvalidArgument(f"{args.output} exists. Replace it with --force.")
    (_export_images if args.images else _export_edges)(args)


def _export_images(args: Args) -> None:
    if args.cues:
        raise InvalidArgument("--images writes the whole graph, so it takes no cues.")
    suffix = args.output.suffix.lower() if args.output else ""
    if args.written_as or suffix not in ("", ".jsonl", ".ndjson", ".json"):
        raise InvalidArgument("--images writes JSON Lines, so name the file .jsonl, and leave out --as.")
    with open_api(args) as api:
        if not args.output:
            sys.stdout.writelines(image.line() for image in api.images(graph=args.graph))
            return
        count = api.export_images(args.output, graph=args.graph)
    emit({"output": str(args.output), "format": "jsonl", "images": count})
    note(f"Wrote {counted(count, 'image')} to {args.output}.")


def _export_edges(args: Args) -> None:
    form = args.written_as or (args.output.suffix[1:].lower() if args.output else "csv")
    if form not in _FORMATS:
        raise InvalidArgument(
            f"Name the file .csv or .graphml, choose with --as, or say --images: {args.output}"
        )
    with open_api(args) as api:
        subgraph = api.export(args.cues, graph=args.graph)
    if args.json and not args.output:
        for edge in subgraph.edges():
            emit(edge._asdict())
        return
    with replacing(args.output) if args.output else nullcontext(sys.stdout.buffer) as file:
        if form == "graphml":
            subgraph.write_graphml(file)
        else:
            text = io.TextIOWrapper(file, "utf-8", newline="")
            subgraph.write_csv(text)
            text.detach()
    if args.output:
        emit({"output": str(args.output), "format": form, "labels": len(subgraph.labels)})
        note(f"Wrote the edges among {len(subgraph.labels):,} labels to {args.output}.")
