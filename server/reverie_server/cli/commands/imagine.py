import argparse
import sys
from dataclasses import replace

from reverie import InvalidArgument, ReverieError, Scene
from reverie.calls import Api
from reverie_server.cli.connect import open_api
from reverie_server.cli.layouts import add_layout_options, layout_files, note_unmet, show_layout, write_layout
from reverie_server.cli.lines import arriving_lines
from reverie_server.cli.output import emit, note, say
from reverie_server.cli.remarks import note_cues, note_unknown
from reverie_server.cli.scene_options import add_scene_options, scene_line, scene_options, scene_report


def configure(parser: argparse.ArgumentParser) -> None:
    parser.add_argument("--each", metavar="FILE", help="a scene for each line (- for standard input)")
    parser.add_argument("--sense", type=int, metavar="N", help="stay within a sense from `reverie senses`")
    parser.add_argument("--alternatives", type=int, metavar="K", help="up to K distinct scenes, ranked")
    parser.add_argument("--layout", action="store_true", help="also place the labels in a picture")
    add_layout_options(parser)
    add_scene_options(parser)


def run(args: argparse.Namespace) -> int:
    if bool(args.cues or args.text is not None or ((args.count or args.relation) and not args.each)) == bool(
        args.each
    ):
        raise InvalidArgument("Give cues or --text, or else --each FILE, as in `reverie imagine mouse`.")
    files = layout_files(args)
    if files and args.each:
        raise InvalidArgument("A file holds one layout. With --each, use --layout --json.")
    args.shows_layout, args.layout = args.layout, args.layout or bool(files)
    if args.each:
        return _imagine_each(args)
    with open_api(args) as api:
        scene = api.imagine(args.cues, **scene_options(args))
        _show(api, scene, args, is_first=True)
    if scene.layout:
        write_layout(scene.layout, files, args)
    return 0


def _imagine_each(args: argparse.Namespace) -> int:
    total = failures = 0
    with arriving_lines(args.each, args.encoding) as batches, open_api(args) as api:
        for cues in batches:
            for cue, result in zip(cues, api.imagine_each(cues, **scene_options(args)), strict=True):
                if isinstance(result, Scene):
                    _show(api, result, args, is_first=total == failures)
                else:
                    failures += 1
                    _show_error(cue, result, args)
                total += 1
            sys.stdout.flush()  # whoever writes the cues may be waiting for these scenes
    if failures:
        note(f"reverie: {failures:,} of {total:,} cues gave no scene.")
    return int(failures > 0)


def _show(api: Api, first: Scene, args: argparse.Namespace, is_first: bool) -> None:
    if is_first:
        note_unknown(api, first.unknown, first.graph)
    note_cues(first)
    if first.layout:
        note_unmet(first.layout)
    scenes = [replace(first, alternatives=()), *first.alternatives[1:]]
    for scene in scenes:
        if args.json:
            emit(scene)
        elif args.each:
            say(scene_line(scene))
        else:
            say(scene_report(scene, args))
        if scene.layout and args.shows_layout and not args.json:
            show_layout(scene.layout)


def _show_error(cue: str, error: ReverieError, args: argparse.Namespace) -> None:
    if args.json:
        emit(error.to_dict())
    else:
        say(f"{cue}: (error) {error}")
