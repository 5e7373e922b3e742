"""`reverie load`: read a corpus, and publish it in Neo4j as a named graph, or add it to one."""

import argparse
from contextlib import closing
from functools import partial
from pathlib import Path

from reverie_graph.corpus import Corpus, ReadOptions, read_corpus
from reverie_graph.readers import FORMATS
from reverie_server.cli.corpus_options import add_read_options, read_options
from reverie_server.cli.corpus_report import described, report
from reverie_server.cli.flags import Args, Flags, add_discard_flag
from reverie_server.cli.output import emit, say
from reverie_server.cli.progress import Progress
from reverie_server.cli.row_files import add_row_flags
from reverie_server.home import neo4j_settings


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
        from reverie_graph.store.graph_store import GraphStore
        from reverie_server.cli.demo_offer import offer_demo

        with GraphStore(neo4j_settings()) as store:
            offer_demo(store, args.offer)
        return
    options = read_options(args)
    if args.dry_run:
        corpus, written, words = _read(args, options), dict[str, object](), "Dry run: nothing was written."
    else:
        from reverie_server.cli.loader import write  # with Neo4j's driver, which is slow to import

        corpus, written, words = write(args, options, partial(_read, args, options))
    emit({"graph": args.graph, "dry_run": args.dry_run, **written, **report(corpus)})
    say("\n".join((*described(corpus, options), words)))


def _read(args: Args, options: ReadOptions) -> Corpus:
    with closing(Progress()) as progress:
        return read_corpus(args.paths, options, partial(progress, "reading"))
