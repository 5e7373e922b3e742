"""The flags and the wording that the commands which imagine share."""

import argparse
from contextlib import suppress
from typing import Any

from reverie import Scene
from reverie.text import quoted
from reverie.values import ParameterValue
from reverie_server.cli.connect import add_graph_options
from reverie_server.cli.descriptions import add_description_options, description_options
from reverie_server.cli.output import counted, listed


def add_scene_options(parser: argparse.ArgumentParser) -> None:
    parser.add_argument("cues", nargs="*", metavar="CUE", help="exact labels; several make one scene")
    parser.add_argument("--text", help="words of your own, such as 'two cats under a table'")
    add_description_options(parser)
    parser.add_argument("--solver", help="see `reverie solvers`")
    parser.add_argument(
        "--param",
        action="append",
        default=[],
        type=parameter_setting,
        metavar="NAME=VALUE",
        help="a parameter of the named solver; may repeat",
    )
    parser.add_argument("--size", type=int, help="labels in the scene, cues included: 2 to 32 (default 5)")
    parser.add_argument("--seed", type=int, help="repeats a scene")
    add_steering_options(parser)
    parser.add_argument(
        "--allow-padding", action="store_true", help="allow colours, and two names for one thing"
    )
    add_graph_options(parser)


def add_steering_options(parser: argparse.ArgumentParser) -> None:
    parser.add_argument("--exclude", action="append", metavar="LABEL", help="never give this; may repeat")
    parser.add_argument("--allow", action="append", metavar="LABEL", help="give only these; may repeat")


def scene_options(args: argparse.Namespace) -> dict[str, Any]:
    names = "text", "graph", "solver", "size", "seed", "exclude", "allow", "sense", "alternatives", "layout"
    options = {name: getattr(args, name, None) for name in (*names, "aspect", "allow_padding")}
    return options | description_options(args) | {"parameters": dict(args.param)}


def parameter_setting(text: str) -> tuple[str, ParameterValue]:
    name, equals, value = (part.strip() for part in text.partition("="))
    if not (name and equals):
        raise argparse.ArgumentTypeError("write it as NAME=VALUE, such as threshold=0.3")
    with suppress(ValueError):
        return name, float(value)
    return name, {"true": True, "false": False}.get(value.lower(), value)


def scene_line(scene: Scene) -> str:
    return f"{listed(scene.cues)}: {listed(scene.imagined) or '(nothing)'}"


def scene_report(scene: Scene, args: argparse.Namespace) -> str:
    """Return the scene's line, and under it how the search went."""
    remarks = [f"coherence {scene.coherence:.3f}"]
    if scene.merit is not None and getattr(args, "alternatives", None):
        remarks.append(f"merit {scene.merit:.2f}")
    if scene.proven_images:
        remarks.append(f"provably in {counted(scene.proven_images, 'image')}")
    if not scene.complete:
        which = (
            "known labels in --allow"
            if args.allow
            else "labels outside --exclude"
            if args.exclude
            else "labels"
        )
        remarks.append(f"short: too few {which} co-occur")
    remarks += (f"{quoted(a)} and {quoted(b)} never share an image" for a, b in scene.cues_apart)
    if scene.threshold_met is False:
        remarks.append("below the threshold")
    if scene.converged is False:
        remarks.append(f"unsettled after {scene.iterations} steps")
    return f"{scene_line(scene)}\n  {', '.join(remarks)}; {scene_origin(scene)}"


def scene_origin(scene: Scene) -> str:
    return f"{scene.solver} on {scene.graph}, seed {scene.seed}"
