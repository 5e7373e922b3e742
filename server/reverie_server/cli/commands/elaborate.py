import argparse
import json
import sys
from pathlib import Path

from reverie import Description, InvalidArgument, Layout, LayoutObject, Match, Phrase, Scene
from reverie.daydreams import scene_message
from reverie_server.cli.connect import add_graph_options, open_api
from reverie_server.cli.layouts import add_layout_options, layout_files, show_layout, write_layout
from reverie_server.cli.output import emit, note, say
from reverie_server.cli.remarks import note_unknown
from reverie_server.cli.scene_options import add_steering_options, scene_line


def configure(parser: argparse.ArgumentParser) -> None:
    parser.add_argument("labels", nargs="*", metavar="LABEL", help="the labels of a scene")
    parser.add_argument("--scene", metavar="FILE", help="or a scene that --json wrote (- for standard input)")
    parser.add_argument("--add", type=int, help="how many labels to add (default 1)")
    parser.add_argument("--about", metavar="LABEL", help="add what goes with this label of the scene")
    parser.add_argument("--seed", type=int, help="repeats an answer")
    parser.add_argument("--layout", action="store_true", help="place the labels, if the scene has no layout")
    add_layout_options(parser)
    add_steering_options(parser)
    add_graph_options(parser)


def run(args: argparse.Namespace) -> None:
    if bool(args.labels) == bool(args.scene):
        raise InvalidArgument("Give a scene's labels, or else --scene FILE from `reverie imagine --json`.")
    files, old = layout_files(args), _read(args.scene) if args.scene else args.labels
    options = {name: getattr(args, name) for name in ("seed", "aspect", "exclude", "allow", "graph")}
    with open_api(args) as api:
        scene = api.elaborate(old, args.add, args.about, layout=args.layout or bool(files), **options)
        note_unknown(api, scene.unknown, scene.graph)
    if not scene.complete:
        note("Fewer labels were added than you asked for, because no others go with the scene.")
    if args.json:
        emit(scene)
    else:
        say(scene_line(scene))
    if scene.layout:
        if not args.json:
            show_layout(scene.layout)
        write_layout(scene.layout, files, args)


def _read(path: str) -> Scene:
    content = sys.stdin.buffer.read() if path == "-" else Path(path).read_bytes()
    try:
        fields = json.loads(content)
        fields["phrases"] = [
            Phrase(each["text"], tuple(Match(**match) for match in each["matches"]), each["negated"])
            for each in fields["phrases"]
        ]
        if layout := fields["layout"]:
            layout["objects"] = [LayoutObject(**each) for each in layout["objects"]]
            layout["description"] = Description(**layout["description"])
            fields["layout"] = Layout(**layout)
        scene_message(scene := Scene(**fields))  # which finds a value of the wrong type
    except (ValueError, TypeError, KeyError, RecursionError):
        raise InvalidArgument(
            f"{path} does not hold one scene, as `reverie imagine --json` writes it."
        ) from None
    return scene
