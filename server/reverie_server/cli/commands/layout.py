"""`reverie layout`, and how every command shows and saves a layout."""

import argparse
import json
from collections.abc import Callable
from pathlib import Path

from reverie import InvalidArgument, Layout
from reverie.files import replacing
from reverie.text import quoted
from reverie_server.cli.connect import add_graph_flags, open_api
from reverie_server.cli.flags import Args, Flags, chosen, corners
from reverie_server.cli.output import emit, note, say, table
from reverie_server.cli.remarks import note_ignored
from reverie_server.cli.scene_flags import add_description_flags, description_options

_SHOWN_RELATIONS = 10
_FORMS = {
    "svg": "a drawing",
    "png": "a picture",
    "coco": "COCO annotations",
    "gligen": "phrases and boxes for GLIGEN",
}


def layout(flags: Flags) -> None:
    flags.add("labels", nargs="*", metavar="LABEL", help="a repeated one is another object")
    add_description_flags(flags)
    flags.by_label("--pin", "ID=XMIN,YMIN,XMAX,YMAX", "fix a box", "bed=0.1,0.5,0.9,1", corners)
    flags.add("--temperature", type=float, default=0, help="0 is the typical layout (default); 1 varies it")
    flags.add("--seed", type=int, help="repeats a varied layout")
    flags.add("--method", help="relations (the default), or soilie for SOILIE's rule")
    add_layout_flags(flags)
    add_graph_flags(flags)
    files = layout_files(args := flags.parse())
    options = chosen(args, "temperature", "seed", "aspect", "method", "graph") | description_options(args)
    with open_api(args) as api:
        found = api.layout(args.labels, dict(args.pin), **options)
    note_ignored(found.ignored)
    note_unmet(found)
    emit(found)
    say(f"{found.method} on {found.graph}" + f", seed {found.seed}" * bool(found.temperature))
    show_layout(found)
    write_layout(found, files, args)


def add_layout_flags(flags: Flags) -> None:
    flags.add("--aspect", type=_aspect, metavar="W:H", help="the picture's shape (default 4:3)")
    for form, what in _FORMS.items():
        flags.add(f"--{form}", type=Path, metavar="FILE", help=f"write the layout as {what}")
    flags.add("--style", choices=("picture", "boxes"), default="picture", help="(default picture)")
    flags.add("--no-names", dest="names", action="store_false", help="draw no names")
    flags.add("--width", type=int, default=1200, metavar="PIXELS", help="of --png (default 1200)")
    flags.switch("--force", "replace such a file if it exists")


def layout_files(args: Args) -> dict[str, Path]:
    """Return the files to write, by form. A drawing may replace an earlier drawing, and nothing else may."""
    files = {form: path for form in _FORMS if (path := getattr(args, form))}
    for form, path in files.items():
        is_taken = path.is_file() and path.stat().st_size and not (form == "svg" and _is_our_drawing(path))
        if is_taken and not args.force:
            raise InvalidArgument(f"{path} exists. Replace it with --force.")
    return files


def write_layout(layout: Layout, files: dict[str, Path], args: Args) -> None:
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
    say()
    objects = []
    for each in layout.objects:
        owned = f"with {each.owner}" * bool(each.owner)
        remarks = each.colour, owned, "pinned" * each.pinned, "by the vocabulary" * each.from_vocabulary
        said = "in the caption" if each.label in layout.caption else ", ".join(filter(None, remarks))
        objects.append((each.id, *each.box, said))
    table(["back to front", "xmin", "ymin", "xmax", "ymax", ""], objects)
    placed = [relation for relation in layout.relations if relation.relation != "larger"]
    placed.sort(key=lambda each: -each.share * each.images / (each.images + 2))
    if surest := placed[:_SHOWN_RELATIONS]:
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
