"""The flags that say how to read a corpus, for `load` and for every command that takes `--corpus`."""

from __future__ import annotations

import argparse
from typing import TYPE_CHECKING

from reverie import InvalidArgument

if TYPE_CHECKING:
    from reverie_graph.readers.options import ReadOptions


def add_read_options(parser: argparse.ArgumentParser) -> None:
    """Add the flags. This imports nothing, so commands that read no corpus stay quick to start."""
    add = parser.add_argument_group("reading a corpus").add_argument
    add("--min-labels", type=int, default=1, metavar="N", help="drop images with fewer labels (default: 1)")
    add("--format", metavar="F", help="the files' format, where it is not recognised")
    add("--encoding", metavar="NAME", help="of text that is not Unicode, such as windows-1252")
    add("--drop-labels", metavar="FILE", help="labels to leave out, one a line")
    add("--merge-labels", metavar="FILE", help="synonyms; each line has the label to keep, then the others")
    add("--shared-ids", choices=("merge", "separate"), help="whether one id in two files is one image")
    add("--boxes", metavar="FORM", help="how boxes are written, such as xywh,pixels; none ignores them")
    add("--header", action=argparse.BooleanOptionalAction, help="whether a table's first row names columns")
    add("--id-column", metavar="COLUMN", help="the name or number of a table's image ids, or none")
    add("--label-column", action="append", metavar="COLUMN", help="a column of labels, or all; may repeat")
    add("--delimiter", metavar="CHAR", help="what stands between a table's cells (tab, space, or itself)")
    add("--label-separator", metavar="TEXT", help="what stands between the labels in a cell, or none")
    add("--sheet", metavar="NAME", help="the workbook's sheet to read")
    add("--class-names", metavar="FILE", help="Open Images' class descriptions")
    add("--total-images", type=int, metavar="N", help="the images behind a matrix of probabilities")
    add("--papers-filter", action="store_true", help="skip Peekaboom rounds with an x, as the papers seem to")


def refuse_read_options(args: argparse.Namespace) -> None:
    """Refuse the flags where no corpus is read, rather than ignore them."""
    parser = argparse.ArgumentParser(add_help=False)
    add_read_options(parser)
    for name, default in vars(parser.parse_args([])).items():
        is_for_cues = name == "encoding" and getattr(args, "each", None)
        if getattr(args, name, default) != default and not is_for_cues:
            flag = name.replace("_", "-")
            raise InvalidArgument(f"--{flag} says how to read a corpus, so it goes with --corpus or `load`.")


def read_options(args: argparse.Namespace) -> ReadOptions:
    """Return what the flags say."""
    from reverie_graph.readers.label_lists import read_labels_to_drop, read_labels_to_merge
    from reverie_graph.readers.options import ReadOptions

    return ReadOptions(
        min_labels=args.min_labels,
        format=args.format,
        encoding=args.encoding,
        drop_labels=read_labels_to_drop(args.drop_labels, args.encoding) if args.drop_labels else (),
        merge_labels=read_labels_to_merge(args.merge_labels, args.encoding) if args.merge_labels else {},
        shared_ids=args.shared_ids,
        boxes=args.boxes,
        header=args.header,
        id_column=args.id_column,
        label_columns=tuple(args.label_column or ()),
        delimiter=args.delimiter,
        label_separator=args.label_separator,
        sheet=args.sheet,
        class_names=args.class_names,
        total_images=args.total_images,
        papers_filter=args.papers_filter,
    )
