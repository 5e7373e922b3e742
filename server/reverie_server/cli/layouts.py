"""Showing and saving a layout, for `layout` and `imagine --layout`."""

import argparse
import json
from collections.abc import Callable
from pathlib import Path

from reverie import InvalidArgument, Layout, LayoutObject
from reverie.files import replacing
from reverie.text import quoted
from reverie_server.cli.output import note, say, table

_SHOWN_RELATIONS = 10
_FORMS = {
    "svg": "a drawing",
    "png": "a picture",
    "coco": "COCO annotations",
    "gligen": "phrases and boxes for GLIGEN",
}


def add_layout_options(parser: argparse.ArgumentParser) -> None:
    add = parser.add_argument
    add("--aspect", type=_aspect, metavar="W:H", help="the picture's shape (default 4:3)")
    for form, what in _FORMS.items():
        add(f"--{form}", type=Path, metavar="FILE", help=f"write the layout as {what}")
    add("--style", choices=("picture", "boxes"), default="picture", help="of the drawing (default picture)")
    add("--no-names", dest="names", action="store_false", help="draw no names")
    add("--width", type=int, default=1200, metavar="PIXELS", help="of --png (default 1200)")
    add("--force", action="store_true", help="replace such a file if it exists")


def layout_files(args: argparse.Namespace) -> dict[str, Path]:
    """Return the files to write, by form. A drawing may replace an earlier drawing, and nothing else may."""
    files = {form: path for form in _FORMS if (path := getattr(args, form))}
    for form, path in files.items():
        is_taken = path.is_file() and path.stat().st_size and not (form == "svg" and _is_our_drawing(path))
        if is_taken and not args.force:
            raise InvalidArgument(f"{path} exists. Replace it with --force.")
    return files


def write_layout(layout: Layout, files: dict[str, Path], args: argparse.Namespace) -> None:
    contents: dict[str, Callable[[], bytes]] = {
        "svg": lambda: f"{layout.to_svg(style=args.style, names=args.names)}\n".encode(),
        "png": lambda: layout.to_png(args.width, style=args.style, names=args.names),
        "coco": lambda: f"{json.dumps(layout.to_coco())}\n".encode(),
        "gligen": lambda: f"{json.dumps(layout.to_gligen())}\n".encode(),
    }
    for form, path in files.items():
        with replacing(path) as file:
            file.write(contents[form]())
        note(f"Wrote {_FORMS[form]} to {path}.")


def note_unmet(layout: Layout) -> None:
    for statement in layout.unmet:
        note(f"Could not show {quoted(str(statement))}: it contradicts a pin or another relation.")


def show_layout(layout: Layout) -> None:
    def remarks(each: LayoutObject) -> str:
        if each.label in layout.caption:
            return "in the caption"
        owned = f"with {each.owner}" * bool(each.owner)
        return ", ".join(
            filter(
                None, (each.colour, owned, "pinned" * each.pinned, "by the vocabulary" * each.from_vocabulary)
            )
        )

    say()
    table(
        ["back to front", "xmin", "ymin", "xmax", "ymax", ""],
        [(each.id, *each.box, remarks(each)) for each in layout.objects],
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
    return start.startswith(b"<svg") and (b'class="reverie"' in start or b"<g data-label=" in start)


def _aspect(text: str) -> float:
    width, _, height = text.replace("x", ":").replace("/", ":").partition(":")
    try:
        return float(width) / float(height or 1)
    except (ValueError, ZeroDivisionError):
        raise argparse.ArgumentTypeError("write it as WIDTH:HEIGHT, such as 16:9") from None
