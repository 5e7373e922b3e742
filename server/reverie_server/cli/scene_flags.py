"""The flags that say what a scene should hold."""

import argparse
import csv
from typing import Any

from reverie import Description, Statement
from reverie_server.cli.connect import add_graph_flags
from reverie_server.cli.flags import Args, Flags, chosen, parameter_setting


def add_scene_flags(flags: Flags) -> None:
    flags.add("cues", nargs="*", metavar="CUE", help="exact labels; several make one scene")
    add_description_flags(flags)
    flags.add("--solver", help="see `reverie solvers`")
    flags.repeat("--param", "NAME=VALUE", "a parameter of the named solver", parameter_setting)
    flags.add("--size", type=int, help="labels in the scene, cues included: 2 to 32 (default 5)")
    flags.add("--seed", type=int, help="repeats a scene")
    add_steering_flags(flags)
    flags.switch("--allow-padding", "allow colours, and two names for one thing")
    add_graph_flags(flags)


def add_description_flags(flags: Flags) -> None:
    flags.add("--text", help="words of your own, such as 'two cats under a table'")
    flags.by_label("--count", "LABEL=N", "exactly so many", "cat=2", int)
    flags.repeat("--relation", "A,RELATION,B", "where something is, as in cat,under,table", _relation)
    flags.by_label("--colour", "LABEL=COLOUR", "for the drawing", "car=red", str)
    flags.by_label("--kind", "LABEL=KIND", "what to draw it as", "person#2=woman", str)


def add_steering_flags(flags: Flags) -> None:
    flags.repeat("--exclude", "LABEL", "never give this")
    flags.repeat("--allow", "LABEL", "give only these")


def scene_options(args: Args, is_drawn: bool = False) -> dict[str, Any]:
    options = chosen(args, "graph", "solver", "size", "seed", "exclude", "allow", "allow_padding")
    options |= chosen(args, "sense", "alternatives", "layout", "aspect")
    options["layout"] = is_drawn or options["layout"]
    return options | description_options(args) | {"parameters": dict(args.param or ())}


def description_options(args: Args) -> dict[str, Any]:
    given = Description((), dict(args.count), tuple(args.relation or ()), dict(args.colour), dict(args.kind))
    return {"text": args.text} | ({"description": given} if given != Description() else {})


def _relation(text: str) -> Statement:
    parts = next(csv.reader(text.splitlines(), skipinitialspace=True), [])  # a label with a comma is quoted
    if len(parts) not in (3, 4):
        raise argparse.ArgumentTypeError("write it as cat,under,table, or as cat,between,dog,horse")
    subject, relation, *others = parts
    return Statement(subject, relation, others[0] if len(others) == 1 else tuple(others))
