import argparse

from reverie_server.cli.connect import open_api
from reverie_server.cli.output import emit, listed, say
from reverie_server.cli.scene_options import add_scene_options, scene_line, scene_options


def configure(parser: argparse.ArgumentParser) -> None:
    parser.add_argument("cues", nargs="+", metavar="CUE")
    add_scene_options(parser)


def run(args: argparse.Namespace) -> None:
    with open_api(args) as api:
        senses = api.senses(args.cues, **scene_options(args))
    for sense in senses:
        if args.json:
            emit(sense)
        else:
            say(f"Sense {sense.number} ({sense.share:.0%}): {listed(sense.labels)}")
            say(f"  {scene_line(sense.scene)}")
