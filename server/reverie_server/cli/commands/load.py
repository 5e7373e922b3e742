"""`reverie load`: read a corpus, and publish it in Neo4j as a named graph, or add it to one."""

import argparse
from contextlib import closing
from pathlib import Path

from reverie import InvalidArgument, NotFound
from reverie_graph.corpus import Corpus, ReadOptions, read_corpus
from reverie_graph.readers import FORMATS
from reverie_graph.store.graph_store import GraphStore
from reverie_graph.store.schema import check_graph_name
from reverie_server.cli.confirmation import add_discard_flag
from reverie_server.cli.corpus_options import add_read_options, read_options
from reverie_server.cli.corpus_report import described, report
from reverie_server.cli.demo_offer import offer_demo
from reverie_server.cli.flags import Args, Flags
from reverie_server.cli.loader import Loader, Outcome
from reverie_server.cli.output import emit, note, say
from reverie_server.cli.progress import Progress
from reverie_server.cli.row_files import add_row_flags
from reverie_server.home import neo4j_settings

_DRY_RUN: Outcome = {}, "Dry run: nothing was written."


def load(flags: Flags) -> None:
    flags.add("paths", nargs="+", metavar="PATH|demo", help="files and folders, read as one corpus")
    flags.add("--graph", metavar="NAME", help="the graph to load them as")
    existing = flags.add_mutually_exclusive_group()
    existing.add_argument("--replace", action="store_true", help="destroy an existing graph of that name")
    existing.add_argument("--append", action="store_true", help="add the images to an existing graph")
    observed = flags.add_mutually_exclusive_group()
    observed.add_argument(
        "--keep-observed", action="store_true", help="keep what it has observed and forgotten"
    )
    add_discard_flag(observed)
    flags.switch("--dry-run", "show how the files are understood; write nothing")
    add_row_flags(flags)
    flags.add("--offer", type=Path, help=argparse.SUPPRESS)  # the compose stack's marker of its demo
    add_read_options(flags)
    flags.epilog = f"Formats: {', '.join(FORMATS)}."
    args = flags.parse()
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
    emit({"graph": args.graph, "dry_run": args.dry_run, **written, **report(corpus)})
    say("\n".join((*described(corpus, options), words)))


def _read(args: Args, options: ReadOptions, progress: Progress) -> Corpus:
    corpus = read_corpus(args.paths, options, lambda done, total: progress("reading", done, total))
    progress.close()
    return corpus


def _write(args: Args, options: ReadOptions, progress: Progress) -> tuple[Corpus, Outcome]:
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
