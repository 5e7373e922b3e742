"""`reverie fetch`: download a public corpus."""

import argparse
import dataclasses
import shlex
import sys
from pathlib import Path

from reverie_graph.downloads.fetch import DATASETS, default_folder, fetch
from reverie_server.cli.output import emit, note, say


def configure(parser: argparse.ArgumentParser) -> None:
    parser.add_argument("name", type=str.lower, choices=DATASETS, help="the corpus")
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
    else:
        say(f"It is ready. Load it with:\n  reverie load {shlex.quote(str(path))} --graph {args.name}")
