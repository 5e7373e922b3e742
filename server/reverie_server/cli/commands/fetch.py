"""`reverie fetch`: download a public corpus, and perhaps load it."""

import dataclasses
import shlex
import sys
from pathlib import Path

from reverie import FailedPrecondition, ReverieError
from reverie_graph.downloads import fetch as corpora
from reverie_graph.downloads.cache import cache_folder
from reverie_graph.errors import GraphError
from reverie_server.cli.commands.scenes import scene_line
from reverie_server.cli.flags import Flags
from reverie_server.cli.output import emit, note, say
from reverie_server.cli.progress import announce_compiling


def fetch(flags: Flags) -> None:
    flags.add("name", type=str.lower, choices=corpora.DATASETS, help="the corpus")
    flags.switch("--load", "also load it as a graph, and show a first scene")
    flags.add("--to", type=Path, metavar="FOLDER", help="where to put it (default: the user cache)")
    flags.add("--repository", metavar="URL|PATH", help="a mirror to fetch from instead")
    flags.add("--commit", metavar="HASH", help="another commit than the one Reverie was built for")
    args = flags.parse()
    dataset = corpora.DATASETS[args.name]
    dataset = dataclasses.replace(
        dataset, repository=args.repository or dataset.repository, commit=args.commit or dataset.commit
    )
    note(f"{dataset.credit}\nTerms: {dataset.terms}")
    note(f"Getting {dataset.path} at commit {dataset.commit[:10]}…")
    checkout = (args.to or cache_folder() / "corpora") / args.name
    path = corpora.fetch(dataset, checkout, show_progress=sys.stderr.isatty())
    about = {"commit": dataset.commit, "credit": dataset.credit, "terms": dataset.terms}
    emit({"name": args.name, "path": str(path), **about})
    arguments = [str(path), "--graph", args.name]
    if not args.load:
        say(f"It is ready. Load it with:\n  reverie load {shlex.join(arguments)}")
        return
    from reverie_server.cli.commands.load import load
    from reverie_server.engine import Engine

    try:
        load(Flags("reverie load", arguments=arguments + ["--json"] * args.json))
    except (ReverieError, GraphError) as error:
        advice = f"The corpus is fetched. Go on with:\n  reverie load {shlex.join(arguments)}"
        raise FailedPrecondition(f"{error}\n{advice}") from error
    announce_compiling()
    with Engine.from_neo4j() as engine:  # a running service may have another Neo4j than was just written
        scene = engine.imagine(dataset.cue, graph=args.name)
    emit(scene)
    say(f"\n$ reverie imagine {dataset.cue} --graph {args.name}\n{scene_line(scene)}")
