"""Showing and saving a layout, for `layout` and `imagine --layout`."""

import argparse
import json
from collections.abc import Callable
from pathlib import Path

from reverie import InvalidArgument, Layout
from reverie.files import replacing
from reverie_server.cli.output import note, say, table

_SHOWN_RELATIONS = 10
_FORMS: dict[str, tuple[str, Callable[[Layout], str]]] = {
    "svg": ("a drawing", Layout.to_svg),
    "coco": ("COCO annotations", lambda layout: json.dumps(layout.to_coco())),
    "gligen": ("phrases and boxes for GLIGEN", lambda layout: json.dumps(layout.to_gligen())),
}


def add_layout_files(parser: argparse.ArgumentParser) -> None:
    for form, (what, _) in _FORMS.items():
        parser.add_argument(f"--{form}", type=Path, metavar="FILE", help=f"write the layout as {what}")
    parser.add_argument("--force", action="store_true", help="replace such a file if it exists")


def layout_files(args: argparse.Namespace) -> dict[str, Path]:
    """Return the files to write, by form. A drawing may replace an earlier drawing, and nothing else may."""
    files = {form: path for form in _FORMS if (path := getattr(args, form))}
    for form, path in files.items():
        if (
            path.is_file()
            and path.stat().st_size
            and not args.force
            and not (form == "svg" and _is_our_drawing(path))
        ):
            raise InvalidArgument(f"{path} exists. Replace it with --force.")
    return files


def write_layout(layout: Layout, files: dict[str, Path]) -> None:
    for form, path in files.items():
        what, text = _FORMS[form]
        with replacing(path) as file:
            file.write(f"{text(layout)}\n".encode())
        note(f"Wrote {what} to {path}.")


def show_layout(layout: Layout) -> None:
    marks = dict.fromkeys(layout.without_boxes, "a guess: the corpus has no box for it") | dict.fromkeys(
        layout.pinned, "pinned"
    )
    say()
    table(
        ["back to front", "xmin", "ymin", "xmax", "ymax", ""],
        [(label, *layout.boxes[label], marks.get(label)) for label in layout.order],
    )
    placed = [relation for relation in layout.relations if relation.relation != "larger"]
    if surest := sorted(placed, key=lambda each: -each.share * each.images / (each.images + 2))[
        :_SHOWN_RELATIONS
    ]:
        say()
        rows = [(f"{each.label} {each.relation} {each.other}", each.share, each.images) for each in surest]
        table(["it shows", "share that agree", "of images"], rows)


def _is_our_drawing(path: Path) -> bool:
    with path.open("rb") as file:
        start = file.read(2000)
    return start.startswith(b"<svg") and b"<g data-label=" in start
