import argparse

from reverie_server.cli.connect import open_api
from reverie_server.cli.output import emit, listed, say
from reverie_server.cli.remarks import note_cues, note_unknown
from reverie_server.cli.scene_options import add_scene_options, scene_line, scene_options


def configure(parser: argparse.ArgumentParser) -> None:
    add_scene_options(parser)


def run(args: argparse.Namespace) -> None:
    with open_api(args) as api:
        senses = api.senses(args.cues, **scene_options(args))
        note_unknown(api, senses[0].scene.unknown, senses[0].scene.graph)
    note_cues(senses[0].scene)
    for sense in senses:
        if args.json:
            emit(sense)
        else:
            place = f", {sense.place}" if sense.place else ""
            say(f"Sense {sense.number}{place} ({sense.share:.0%}): {listed(sense.labels)}")
            say(f"  {scene_line(sense.scene)}")
