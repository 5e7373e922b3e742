import argparse
import json
import sys
from pathlib import Path

from reverie import InvalidArgument, ReverieError, Scene
from reverie_server.cli.connect import open_api
from reverie_server.cli.output import emit, note, say
from reverie_server.cli.scene_options import (
    add_scene_options,
    scene_line,
    scene_options,
    scene_origin,
    scene_remarks,
)


def configure(parser: argparse.ArgumentParser) -> None:
    parser.add_argument("cues", nargs="*", metavar="CUE", help="several cues make one scene")
    parser.add_argument("--each", metavar="FILE", help="a scene for each line (- for standard input)")
    parser.add_argument("--sense", type=int, metavar="N", help="stay within a sense from `reverie senses`")
    parser.add_argument("--alternatives", type=int, metavar="K", help="up to K distinct scenes, ranked")
    add_scene_options(parser)


def run(args: argparse.Namespace) -> int:
    if bool(args.cues) == bool(args.each):
        raise InvalidArgument("Give either cues or --each FILE, as in `reverie imagine mouse`.")
    if args.cues:
        with open_api(args) as api:
            _show(api.imagine(args.cues, **scene_options(args)), args)
        return 0
    cues, failures = _read_cues(args.each, args.encoding), 0
    with open_api(args) as api:
        for cue, result in zip(cues, api.imagine_each(cues, **scene_options(args)), strict=True):
            if isinstance(result, ReverieError):
                failures += 1
                _show_error(cue, result, args)
            else:
                _show(result, args)
    if failures:
        note(f"reverie: {failures:,} of {len(cues):,} cues gave no scene.")
    return int(failures > 0)


def _read_cues(name: str, encoding: str | None) -> list[str]:
    data = sys.stdin.buffer.read() if name == "-" else Path(name).read_bytes()
    try:
        text = data.decode(encoding or json.detect_encoding(data))  # which goes by the byte-order mark
    except (UnicodeError, LookupError) as error:
        raise InvalidArgument(f"{name}: {error}. Save it as UTF-8, or name its --encoding.") from None
    return [line for line in text.splitlines() if line.strip()]


def _show(first: Scene, args: argparse.Namespace) -> None:
    for scene in first.alternatives or [first]:
        if args.json:
            emit(scene)
        elif args.each:
            say(scene_line(scene))
        else:
            say(f"{scene_line(scene)}\n  {scene_remarks(scene)}; {scene_origin(scene)}")


def _show_error(cue: str, error: ReverieError, args: argparse.Namespace) -> None:
    if args.json:
        emit({"cues": [cue], "error": str(error), "code": error.code, "suggestions": error.suggestions})
    else:
        say(f"{cue}: (error) {error}")
