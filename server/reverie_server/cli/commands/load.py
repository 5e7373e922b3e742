"""`reverie load`: read a corpus, and publish it in Neo4j as a named graph, or add it to one."""

import argparse
import dataclasses
from contextlib import closing, suppress
from typing import Any

from reverie import FailedPrecondition, InvalidArgument, NotFound
from reverie_graph.changes import observation_of, recounted
from reverie_graph.corpus import Corpus, ReadOptions, read_corpus
from reverie_graph.errors import ChangeRefused, GraphBusy, GraphEdited, LoadReplaced
from reverie_graph.graph import LabelGraph
from reverie_graph.readers import FORMATS
from reverie_graph.source import Head
from reverie_graph.store.graph_store import GraphStore
from reverie_graph.store.schema import check_graph_name
from reverie_server.cli.confirmation import add_discard_option, agrees, observed_guard
from reverie_server.cli.connect import neo4j_settings
from reverie_server.cli.corpus_options import add_read_options, read_options
from reverie_server.cli.corpus_report import described, report
from reverie_server.cli.output import counted, emit, note, say
from reverie_server.cli.progress import Progress
from reverie_server.cli.row_ids import chained_ids

_QUICK_RECOUNT_EDGES = 200_000  # a graph of so few is consolidated within seconds

_Outcome = tuple[dict[str, Any], str]  # for --json, and in words


def configure(parser: argparse.ArgumentParser) -> None:
    parser.add_argument("paths", nargs="+", metavar="PATH|demo", help="files and folders, read as one corpus")
    parser.add_argument("--graph", metavar="NAME", help="the graph to load them as")
    existing = parser.add_mutually_exclusive_group()
    existing.add_argument("--replace", action="store_true", help="destroy an existing graph of that name")
    existing.add_argument("--append", action="store_true", help="add the images to an existing graph")
    observed = parser.add_mutually_exclusive_group()
    observed.add_argument(
        "--keep-observed", action="store_true", help="carry its observed images into the new graph"
    )
    add_discard_option(observed)
    parser.add_argument(
        "--dry-run", action="store_true", help="show how the files are understood; write nothing"
    )
    add_read_options(parser)
    parser.epilog = f"Formats: {', '.join(FORMATS)}."


def run(args: argparse.Namespace) -> None:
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


_DRY_RUN: _Outcome = {}, "Dry run: nothing was written."


def _read(args: argparse.Namespace, options: ReadOptions, progress: Progress) -> Corpus:
    corpus = read_corpus(args.paths, options, lambda done, total: progress("reading", done, total))
    progress.close()
    return corpus


def _write(args: argparse.Namespace, options: ReadOptions, progress: Progress) -> tuple[Corpus, _Outcome]:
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
        while True:
            with suppress(LoadReplaced):  # a consolidation replaced the load that was being compared
                written, words = (_append if args.append else _publish)(
                    store, args, corpus, options, progress
                )
                break
    return corpus, ({"database": settings.describe(), **written}, f"{words} in {settings.describe()}.")


def _publish(
    store: GraphStore, args: argparse.Namespace, corpus: Corpus, options: ReadOptions, progress: Progress
) -> _Outcome:
    name, graph = args.graph, corpus.graph
    head = store.heads().get(name)
    kept = store.read_observed(head) if head and args.keep_observed else []
    if kept and graph.images is None:
        raise InvalidArgument("A matrix of probabilities has no images, so observed ones cannot join it.")
    graph = recounted(graph, kept)
    if head and _holds_the_same(store, head, graph):
        if _brings_synonyms(store, head, graph):
            store.consolidate_here(name, graph.synonyms, progress)
            return {"load": store.heads()[name].load.id, "changed": True}, f"Added its synonyms to {name!r}"
        return {
            "load": head.load.id,
            "changed": False,
        }, f"Nothing to change: it is already loaded as {name!r}"

    def clash(old: Head) -> str:
        pending = f" and {counted(old.pending, 'change')} since" * bool(old.pending)
        observed = f" ({counted(old.observed, 'image')} observed)" * bool(old.observed)
        return (
            f"Graph {name!r} exists, with other content: {counted(old.load.images, 'image')} and "
            f"{counted(old.load.labels, 'label')}{pending}{observed}, where this corpus has "
            f"{counted(graph.total_images, 'image')} and {counted(len(graph.labels), 'label')}."
        )

    replace = args.replace or bool(head and agrees(f"{clash(head)} Replace it?"))

    def keep_existing(now: Head | None) -> None:
        if now and not replace:
            advice = "Say --replace to destroy it, --append to add to it, or choose another --graph."
            raise FailedPrecondition(f"{clash(now)} Nothing was changed. {advice}")

    def guard(now: Head | None) -> None:
        keep_existing(now)
        if not args.keep_observed:
            keep_observed(now)
        elif now and now.sequence != (head.sequence if head else 0):
            raise FailedPrecondition(
                f"Graph {name!r} learnt during the load, so nothing was changed. Try again."
            )

    keep_existing(head)
    keep_observed = observed_guard(None if args.keep_observed else head, args)
    load = store.publish(
        name,
        graph,
        source=corpus.source,
        options=_stored(options),
        progress=progress,
        guard=guard,
        observed={image.id for image in kept},
    )
    return {
        "load": load.id,
        "changed": True,
    }, "Loaded" + f", with {counted(len(kept), 'observed image')}," * bool(kept) + f" as {name!r}"


def _append(
    store: GraphStore, args: argparse.Namespace, corpus: Corpus, options: ReadOptions, progress: Progress
) -> _Outcome:
    name, graph = args.graph, corpus.graph
    if graph.images is None:
        raise InvalidArgument("A matrix of probabilities has no images to append.")
    images = [observation_of(graph, number) for number in range(graph.total_images)]
    try:
        if options.shared_ids != "separate":
            added = store.append(name, images, progress)
    except ChangeRefused:
        if not corpus.row_files:
            raise
        options = dataclasses.replace(
            options, shared_ids="separate"
        )  # the graph's row numbers are another file's
    if options.shared_ids == "separate":
        images.sort(key=lambda image: (len(image.id), image.id))  # row numbers in their own order
        ids = chained_ids(corpus.source, map(repr, images))
        added = store.append(name, [dataclasses.replace(image, id=next(ids)) for image in images], progress)
    head = store.heads()[name]
    synonyms = graph.synonyms if _brings_synonyms(store, head, graph) else {}
    if synonyms or head.is_overdue or head.load.edges < _QUICK_RECOUNT_EDGES:
        try:
            store.consolidate_here(name, synonyms, progress)
        except GraphBusy as busy:
            if synonyms:
                raise GraphBusy(f"The images were appended, but not yet their synonyms. {busy}") from None
        head = store.heads()[name]
    if head.pending:
        note("They are served now. Cypher's edges show them after the next consolidation.")
    known = f" ({len(images) - added:,} were there already)" * (added < len(images))
    written = {"load": head.load.id, "changed": bool(added), "appended": added}
    return written, f"Appended {counted(added, 'image')}{known} to {name!r}"


def _holds_the_same(store: GraphStore, head: Head, graph: LabelGraph) -> bool:
    """Read the stored graph back, since loading again is also the cure for one that was edited."""
    with suppress(GraphEdited):
        return (head.pending > 0 or head.load.version == graph.version) and store.read_head(
            head
        ).version == graph.version
    return False


def _brings_synonyms(store: GraphStore, head: Head, graph: LabelGraph) -> bool:
    stored = store.read_synonyms(head.load) if graph.synonyms else {}
    return any(set(names) - set(stored.get(label, ())) for label, names in graph.synonyms.items())


def _stored(options: ReadOptions) -> dict[str, Any]:
    """Return the options that the graph's record keeps: min_labels, and any that were changed."""
    plain = dataclasses.asdict(ReadOptions())
    changed = {name: value for name, value in dataclasses.asdict(options).items() if value != plain[name]}
    return {"min_labels": options.min_labels, **changed}
