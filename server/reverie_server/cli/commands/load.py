"""`reverie load`: read a corpus, and publish it in Neo4j as a named graph."""

import argparse
import dataclasses
import sys
from collections.abc import Iterator
from contextlib import closing
from typing import Any

from reverie import InvalidArgument
from reverie_graph.corpus import Corpus, ReadOptions, read_corpus
from reverie_graph.readers import FORMATS
from reverie_server.cli.corpus_options import add_read_options, read_options
from reverie_server.cli.output import emit, listed, note, say

_PAPERS_PEEKABOOM = {"images": 23_115, "labels": 8_372}
_SHOWN = 8

_PHASES = {
    "reading": "Reading",
    "clearing": "Clearing an unfinished load",
    "labels": "Writing labels",
    "edges": "Writing edges",
    "images": "Writing images",
    "publishing": "Publishing",
    "deleting": "Deleting the old graph",
}


def configure(parser: argparse.ArgumentParser) -> None:
    parser.add_argument("paths", nargs="+", metavar="PATH|demo", help="files and folders, read as one corpus")
    parser.add_argument("--graph", metavar="NAME", help="the graph to create or replace")
    parser.add_argument(
        "--dry-run", action="store_true", help="show how the files are understood; write nothing"
    )
    add_read_options(parser)
    parser.epilog = f"Formats: {', '.join(FORMATS)}."


def run(args: argparse.Namespace) -> None:
    options = read_options(args)
    written: dict[str, str] = {}
    with closing(_Progress()) as progress:
        if args.dry_run:
            corpus = _read(args, options, progress)
        else:
            corpus, written = _load(args, options, progress)
    for warning in corpus.summary.warnings:
        note(f"Warning: {warning}")
    if args.json:
        emit({"graph": args.graph, "dry_run": args.dry_run, **written, **_report(corpus)})
        return
    for line in _described(corpus, options):
        say(line)
    say(f"Loaded as {args.graph!r} in {written['database']}." if written else "Dry run: nothing was written.")


def _read(args: argparse.Namespace, options: ReadOptions, progress: "_Progress") -> Corpus:
    return read_corpus(args.paths, options, lambda done, total: progress("reading", done, total))


def _load(
    args: argparse.Namespace, options: ReadOptions, progress: "_Progress"
) -> tuple[Corpus, dict[str, str]]:
    from reverie_graph.store.graph_store import GraphStore
    from reverie_graph.store.schema import check_graph_name
    from reverie_server.cli.connect import neo4j_settings

    if args.graph is None:
        raise InvalidArgument("Name the graph to create or replace with --graph NAME, or say --dry-run.")
    check_graph_name(args.graph)
    settings = neo4j_settings()
    with GraphStore(settings) as store:
        store.query("RETURN 1")  # a wrong address or password should not cost a long read
        note(f"Loading {args.graph!r} into {settings.describe()}.")
        corpus = _read(args, options, progress)
        load = store.publish(
            args.graph, corpus.graph, source=corpus.source, options=_stored(options), progress=progress
        )
    return corpus, {"database": settings.describe(), "load": load.id}


def _stored(options: ReadOptions) -> dict[str, Any]:
    """Return the options that the graph's record keeps: min_labels, and any that were changed."""
    plain = dataclasses.asdict(ReadOptions())
    changed = {name: value for name, value in dataclasses.asdict(options).items() if value != plain[name]}
    return {"min_labels": options.min_labels, **changed}


def _report(corpus: Corpus) -> dict[str, Any]:
    graph, summary = corpus.graph, corpus.summary
    return {
        "source": corpus.source,
        "version": graph.version,
        "images": graph.total_images,
        "labels": len(graph.labels),
        "edges": graph.edges,
        "has_images": graph.images is not None,
        **vars(summary),
        **({"papers": _PAPERS_PEEKABOOM} if _is_peekaboom(corpus) else {}),
    }


def _is_peekaboom(corpus: Corpus) -> bool:
    return FORMATS["pkb"].title in corpus.summary.files


def _described(corpus: Corpus, options: ReadOptions) -> Iterator[str]:
    graph, summary = corpus.graph, corpus.summary
    for title, files in summary.files.items():
        yield f"Read {_counted(files, 'file')} as {title}."
    yield from (f"  {line}" for line in summary.understood[:_SHOWN])
    if len(summary.understood) > _SHOWN:
        yield f"  …and {len(summary.understood) - _SHOWN:,} more, which --json lists."
    yield from (f"  {what}: {number:,}" for what, number in summary.counts.items())

    if graph.images is None:
        yield f"Images: {graph.total_images:,}, none of them known: calls that need images are refused."
    else:
        yield (
            f"Images: {graph.total_images:,} kept of {summary.images_read:,}; {summary.images_dropped:,} "
            f"dropped for having fewer than {_counted(options.min_labels, 'label')}."
        )
    commonest = [graph.labels[at] for at in (-graph.label_images).argsort(kind="stable")[:_SHOWN]]
    yield f"Labels: {len(graph.labels):,} kept of {summary.labels_read:,}. Commonest: {listed(commonest)}."
    yield f"Edges:  {graph.edges:,}, directed."
    if graph.images is not None:
        first = [graph.labels[at] for at in graph.images.has_label[[0]].indices]
        more = ", …" * (len(first) > _SHOWN)
        yield f"First image: {graph.images.ids[0]!r} has {listed(first[:_SHOWN])}{more}"
    if _is_peekaboom(corpus):
        hint = (
            ""
            if options.papers_filter
            else " --papers-filter applies the filter that they seem to have used."
        )
        yield "For all of Peekaboom, the papers report {images:,} images and {labels:,} labels.{}".format(
            hint, **_PAPERS_PEEKABOOM
        )


def _counted(number: int, noun: str) -> str:
    return f"{number:,} {noun}{'s' * (number != 1)}"


class _Progress:
    """A bar for each phase on a terminal; elsewhere, a line as each begins."""

    def __init__(self) -> None:
        self._phase = ""
        self._bar: Any = None

    def __call__(self, phase: str, done: int, total: int) -> None:
        if phase != self._phase:
            self.close()
            self._phase, title = phase, _PHASES.get(phase, phase)
            if sys.stderr.isatty():
                from tqdm import tqdm

                shape = "{desc}: {percentage:3.0f}%|{bar}| {elapsed}<{remaining}"
                self._bar = tqdm(desc=title, total=total, leave=False, bar_format=shape)
            else:
                note(f"{title}…")
        if self._bar is not None:
            self._bar.total = max(total, done)
            self._bar.update(done - self._bar.n)

    def close(self) -> None:
        if self._bar is not None:
            self._bar.close()
            self._bar = None
