"""The flags that say how to read a corpus, for `load` and for every command that takes `--corpus`."""

from __future__ import annotations

import argparse
from functools import partial
from typing import TYPE_CHECKING, Any

from reverie import InvalidArgument

if TYPE_CHECKING:
    from reverie_graph.corpus import ReadOptions

_PATHS = {
    "images": "the images are: a.b for a list, a.b.* for an object's values",
    "id": "an image has its id",
    "size": "an image has its width and height",
    "objects": "an image has its list of objects",
    "label": "an object has its label",
    "box": "an object has its box",
}


class _Once(argparse.Action):
    """Refuses a second value, which would silently replace the first."""

    def __call__(
        self, parser: argparse.ArgumentParser, args: argparse.Namespace, value: Any, *_: Any
    ) -> None:
        if getattr(args, self.dest) not in (self.default, value):
            parser.error(f"{self.option_strings[0]} takes one value, and was given two")
        setattr(args, self.dest, value)


def add_read_options(parser: argparse.ArgumentParser) -> None:
    """Add the flags. This imports nothing, so commands that read no corpus stay quick to start."""
    group = parser.add_argument_group("reading a corpus")
    add = partial(group.add_argument, action=_Once)
    add("--min-labels", type=int, default=1, metavar="N", help="drop images with fewer labels (default: 1)")
    add("--format", metavar="F", help="the files' format, where it is not recognised")
    add("--encoding", metavar="NAME", help="of text that is not Unicode, such as windows-1252")
    add("--drop-labels", metavar="FILE", help="labels to leave out, one a line")
    add("--merge-labels", metavar="FILE", help="synonyms; each line has the label to keep, then the others")
    add("--shared-ids", choices=("merge", "separate"), help="whether one id in two files is one image")
    add("--boxes", metavar="FORM", help="how boxes are written, such as xywh,pixels; none ignores them")
    add("--image-sizes", metavar="WxH|PATH", help="for boxes in pixels: one size, a list, or the pictures")
    add("--class-names", metavar="FILE", help="a list that names class numbers or machine ids")
    add("--labels-as-written", action="store_true", help="keep labels that look like numbers or scores")
    add("--strip-scores", action="store_true", help="the 2 of cat:2 is a score or count, not part of a label")
    add("--header", action=argparse.BooleanOptionalAction, help="whether a table's first row names columns")
    add(
        "--id-column", action="append", metavar="COLUMN", help="the ids' column, or none; several make one id"
    )
    add("--label-column", action="append", metavar="COLUMN", help="a column of labels, or all; may repeat")
    add("--ignore-column", action="append", metavar="COLUMN", help="a column not to read; may repeat")
    add("--box-columns", metavar="A,B,C,D", help="a box's four columns or its one, then perhaps width,height")
    add("--presence-column", metavar="COLUMN", help="the column that says if a row's label is there, or none")
    add("--delimiter", metavar="CHAR", help="what stands between a table's cells (tab, space, or itself)")
    add("--label-separator", metavar="TEXT", help="what stands between the labels in a cell, or none")
    add("--sheet", metavar="NAME", help="the workbook's sheet to read")
    for part, meaning in _PATHS.items():
        add(f"--{part}-path", metavar="PATH", help=f"in nested JSON, where {meaning}")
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
    from reverie_graph.corpus import ReadOptions
    from reverie_graph.readers.labels.label_lists import read_labels_to_drop, read_labels_to_merge

    return ReadOptions(
        min_labels=args.min_labels,
        format=args.format,
        encoding=args.encoding,
        drop_labels=read_labels_to_drop(args.drop_labels, args.encoding) if args.drop_labels else (),
        merge_labels=read_labels_to_merge(args.merge_labels, args.encoding) if args.merge_labels else {},
        shared_ids=args.shared_ids,
        boxes=args.boxes,
        image_sizes=args.image_sizes,
        labels_as_written=args.labels_as_written,
        strip_scores=args.strip_scores,
        header=args.header,
        id_column=args.id_column,
        label_columns=tuple(args.label_column or ()),
        ignore_columns=tuple(args.ignore_column or ()),
        box_columns=tuple(name.strip() for name in args.box_columns.split(",")) if args.box_columns else (),
        presence_column=args.presence_column,
        delimiter=args.delimiter,
        label_separator=args.label_separator,
        sheet=args.sheet,
        class_names=args.class_names,
        total_images=args.total_images,
        papers_filter=args.papers_filter,
        **{f"{part}_path": getattr(args, f"{part}_path") for part in _PATHS},
    )
