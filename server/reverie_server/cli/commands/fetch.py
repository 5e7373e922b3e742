"""`reverie fetch`: download a public corpus, and perhaps load it."""

import argparse
import dataclasses
import shlex
import sys
from pathlib import Path

from reverie import FailedPrecondition, ReverieError
from reverie_graph.downloads.fetch import DATASETS, default_folder, fetch
from reverie_graph.errors import GraphError
from reverie_server.cli.connect import neo4j_settings
from reverie_server.cli.output import emit, note, say
from reverie_server.cli.progress import announce_compiling
from reverie_server.cli.scene_options import scene_line


def configure(parser: argparse.ArgumentParser) -> None:
    parser.add_argument("name", type=str.lower, choices=DATASETS, help="the corpus")
    parser.add_argument("--load", action="store_true", help="also load it as a graph, and show a first scene")
    parser.add_argument("--to", type=Path, metavar="FOLDER", help="where to put it (default: the user cache)")
    parser.add_argument("--repository", metavar="URL|PATH", help="a mirror to fetch from instead")
    parser.add_argument("--commit", metavar="HASH", help="another commit than the one Reverie was built for")


def run(args: argparse.Namespace) -> None:
    dataset = DATASETS[args.name]
    dataset = dataclasses.replace(
        dataset, repository=args.repository or dataset.repository, commit=args.commit or dataset.commit
    )
    note(f"{dataset.credit}\nTerms: {dataset.terms}")
    note(f"Getting {dataset.path} at commit {dataset.commit[:10]}…")
    path = fetch(dataset, (args.to or default_folder()) / args.name, show_progress=sys.stderr.isatty())
    if args.json:
        about = {"commit": dataset.commit, "credit": dataset.credit, "terms": dataset.terms}
        emit({"name": args.name, "path": str(path), **about})
    command = f"reverie load {shlex.quote(str(path))} --graph {args.name}"
    if args.load:
        _load(args, path, command)
        _show_scene(args, dataset.cue)
    elif not args.json:
        say(f"It is ready. Load it with:\n  {command}")


def _load(args: argparse.Namespace, path: Path, command: str) -> None:
    from reverie_server.cli.commands import load

    load.configure(parser := argparse.ArgumentParser())
    try:
        load.run(parser.parse_args([str(path), "--graph", args.name], argparse.Namespace(json=args.json)))
    except (ReverieError, GraphError) as error:
        raise FailedPrecondition(f"{error}\nThe corpus is fetched. Go on with:\n  {command}") from error


def _show_scene(args: argparse.Namespace, cue: str) -> None:
    """Ask the Neo4j that was just written, since a running service may have another."""
    from reverie_server.engine import Engine

    announce_compiling()
    with Engine.from_neo4j(neo4j_settings(), warm=False) as engine:
        scene = engine.imagine(cue, graph=args.name)
    if args.json:
        emit(scene)
    else:
        say(f"\n$ reverie imagine {cue} --graph {args.name}\n{scene_line(scene)}")
