"""The flags that say how to read a corpus, for `load` and for every command that takes `--corpus`."""

from __future__ import annotations

import argparse
from dataclasses import fields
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
    repeat = partial(group.add_argument, action="append", metavar="COLUMN")
    add("--min-labels", type=int, default=1, metavar="N", help="drop images with fewer labels (default: 1)")
    add("--min-confidence", type=float, metavar="SCORE", help="leave out what a detector scored lower")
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
    repeat("--id-column", help="the ids' column, or none; several make one id")
    repeat("--label-column", dest="label_columns", help="a column of labels, or all; may repeat")
    repeat("--ignore-column", dest="ignore_columns", help="a column not to read; may repeat")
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
    for flag in parser._actions:
        is_for_cues = flag.dest == "encoding" and getattr(args, "each", None)
        if getattr(args, flag.dest, flag.default) != flag.default and not is_for_cues:
            raise InvalidArgument(
                f"{flag.option_strings[0]} says how to read a corpus, so it goes with --corpus or `load`."
            )


def read_options(args: argparse.Namespace) -> ReadOptions:
    """Return what the flags say."""
    from reverie_graph.corpus import ReadOptions
    from reverie_graph.readers.labels.label_lists import read_labels_to_drop, read_labels_to_merge

    given = {own.name: getattr(args, own.name) for own in fields(ReadOptions)}
    for name, read in {"drop_labels": read_labels_to_drop, "merge_labels": read_labels_to_merge}.items():
        given[name] = given[name] and read(given[name], args.encoding)
    given["box_columns"] = args.box_columns and tuple(map(str.strip, args.box_columns.split(",")))
    return ReadOptions(**{name: value for name, value in given.items() if value is not None})
