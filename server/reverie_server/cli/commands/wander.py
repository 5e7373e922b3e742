import argparse
from pathlib import Path

from reverie import InvalidArgument
from reverie_server.cli.connect import open_api
from reverie_server.cli.layouts import show_layout
from reverie_server.cli.output import counted, emit, note, say
from reverie_server.cli.remarks import note_cues, note_unknown
from reverie_server.cli.scene_options import add_scene_options, scene_line, scene_options, scene_origin


def configure(parser: argparse.ArgumentParser) -> None:
    parser.add_argument("--steps", type=int, help="how many scenes: 1 to 100 (default 5)")
    parser.add_argument("--layout", action="store_true", help="also place each scene's labels in a picture")
    parser.add_argument("--pictures", type=Path, metavar="FOLDER", help="draw the scenes, in a new folder")
    add_scene_options(parser)


def run(args: argparse.Namespace) -> None:
    if not args.cues and args.text is None:
        raise InvalidArgument("Give a cue or --text, as in `reverie wander mouse`.")
    with open_api(args) as api:
        options = scene_options(args)
        options["layout"] |= bool(args.pictures)
        daydream = api.wander(args.cues, args.steps, **options)
        note_unknown(api, daydream[0].unknown, daydream[0].graph)
    note_cues(daydream[0])
    if args.pictures:
        args.pictures.mkdir(parents=True)
    for number, scene in enumerate(daydream, 1):
        if args.json:
            emit(scene)
        else:
            say(scene_line(scene))
            if args.layout and scene.layout:
                show_layout(scene.layout)
        if args.pictures and scene.layout:
            (args.pictures / f"{number:03}.svg").write_text(scene.layout.to_svg(), encoding="utf-8")
    if not args.json:
        say(f"  each scene's cue is its link to the last; {scene_origin(daydream[0])}")
    if not daydream.complete:
        note(f"It ended after {counted(len(daydream), 'scene')}, because no telling label led any further.")
