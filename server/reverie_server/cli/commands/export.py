import argparse
import io
import sys
from contextlib import nullcontext
from pathlib import Path

from reverie import InvalidArgument
from reverie.files import replacing
from reverie_server.cli.connect import add_graph_options, open_api
from reverie_server.cli.output import counted, emit, note

_FORMATS = ("csv", "graphml")


def configure(parser: argparse.ArgumentParser) -> None:
    parser.add_argument("cues", nargs="*", metavar="CUE", help="without a cue, the whole graph")
    parser.add_argument(
        "--images", action="store_true", help="write the images, as a corpus, instead of the edges"
    )
    parser.add_argument(
        "--output", "-o", type=Path, metavar="FILE", help=".csv or .graphml; with --images, .jsonl"
    )
    parser.add_argument("--as", dest="written_as", choices=_FORMATS, help="default: by FILE's ending, or csv")
    parser.add_argument("--force", action="store_true", help="replace FILE if it exists")
    add_graph_options(parser)


def run(args: argparse.Namespace) -> None:
    # --format says how a --corpus is read. Where it cannot mean that, it can only mean --as.
    if args.format in _FORMATS and (args.format == "graphml" or not args.corpus):
        args.written_as, args.format = args.format, None
    if args.output and args.output.is_file() and not args.force:
        raise InvalidArgument(f"{args.output} exists. Replace it with --force.")
    (_export_images if args.images else _export_edges)(args)


def _export_images(args: argparse.Namespace) -> None:
    if args.cues:
        raise InvalidArgument("--images writes the whole graph, so it takes no cues.")
    if args.written_as or (
        args.output and args.output.suffix.lower() not in ("", ".jsonl", ".ndjson", ".json")
    ):
        raise InvalidArgument("--images writes JSON Lines, so name the file .jsonl, and leave out --as.")
    with open_api(args) as api:
        if not args.output:
            sys.stdout.writelines(image.line() for image in api.images(graph=args.graph))
            return
        count = api.export_images(args.output, graph=args.graph)
    if args.json:
        emit({"output": str(args.output), "format": "jsonl", "images": count})
    else:
        note(f"Wrote {counted(count, 'image')} to {args.output}.")


def _export_edges(args: argparse.Namespace) -> None:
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
    if args.json:
        emit({"output": str(args.output), "format": form, "labels": len(subgraph.labels)})
    elif args.output:
        note(f"Wrote the edges among {len(subgraph.labels):,} labels to {args.output}.")
