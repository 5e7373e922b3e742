"""`reverie load`: read a corpus, and publish it in Neo4j as a named graph, or add it to one."""

import argparse
from contextlib import closing
from pathlib import Path

from reverie import InvalidArgument, NotFound
from reverie_graph.corpus import Corpus, ReadOptions, read_corpus
from reverie_graph.readers import FORMATS
from reverie_graph.store.graph_store import GraphStore
from reverie_graph.store.schema import check_graph_name
from reverie_server.cli.confirmation import add_discard_option
from reverie_server.cli.connect import neo4j_settings
from reverie_server.cli.corpus_options import add_read_options, read_options
from reverie_server.cli.corpus_report import described, report
from reverie_server.cli.demo_offer import offer_demo
from reverie_server.cli.loader import Loader, Outcome
from reverie_server.cli.output import emit, note, say
from reverie_server.cli.progress import Progress
from reverie_server.cli.row_files import add_row_options


def configure(parser: argparse.ArgumentParser) -> None:
    parser.add_argument("paths", nargs="+", metavar="PATH|demo", help="files and folders, read as one corpus")
    parser.add_argument("--graph", metavar="NAME", help="the graph to load them as")
    existing = parser.add_mutually_exclusive_group()
    existing.add_argument("--replace", action="store_true", help="destroy an existing graph of that name")
    existing.add_argument("--append", action="store_true", help="add the images to an existing graph")
    observed = parser.add_mutually_exclusive_group()
    observed.add_argument(
        "--keep-observed", action="store_true", help="keep what it has observed and forgotten"
    )
    add_discard_option(observed)
    parser.add_argument(
        "--dry-run", action="store_true", help="show how the files are understood; write nothing"
    )
    add_row_options(parser)
    parser.add_argument(
        "--offer", type=Path, help=argparse.SUPPRESS
    )  # the compose stack's marker of its demo
    add_read_options(parser)
    parser.epilog = f"Formats: {', '.join(FORMATS)}."


def run(args: argparse.Namespace) -> None:
    if args.offer:
        with GraphStore(neo4j_settings()) as store:
            offer_demo(store, args.offer)
        return
    options = read_options(args)
    with closing(Progress()) as progress:
        if args.dry_run:
            corpus, (written, words) = _read(args, options, progress), _DRY_RUN
        else:
            corpus, (written, words) = _write(args, options, progress)
    if args.json:
        emit({"graph": args.graph, "dry_run": args.dry_run, **written, **report(corpus)})
    else:
        say("\n".join((*described(corpus, options), words)))


_DRY_RUN: Outcome = {}, "Dry run: nothing was written."


def _read(args: argparse.Namespace, options: ReadOptions, progress: Progress) -> Corpus:
    corpus = read_corpus(args.paths, options, lambda done, total: progress("reading", done, total))
    progress.close()
    return corpus


def _write(args: argparse.Namespace, options: ReadOptions, progress: Progress) -> tuple[Corpus, Outcome]:
    if args.graph is None:
        raise InvalidArgument("Name the graph with --graph NAME, or say --dry-run.")
    check_graph_name(args.graph)
    settings = neo4j_settings()
    with GraphStore(settings) as store:
        # A wrong address, password or name should not cost a long read.
        if args.graph not in store.heads() and args.append:
            raise NotFound(f"There is no graph {args.graph!r} to append to. Leave out --append to create it.")
        note(f"Loading {args.graph!r} into {settings.describe()}.")
        corpus = _read(args, options, progress)
        written, words = Loader(store, args, corpus, options, progress).write()
    return corpus, ({"database": settings.describe(), **written}, f"{words} in {settings.describe()}.")
