"""Writing a corpus to Neo4j, as a graph or as part of one, without losing what the graph has learnt."""

import argparse
import dataclasses
from collections.abc import Callable, Mapping, Sequence
from contextlib import closing, suppress
from dataclasses import dataclass, replace
from pathlib import Path
from typing import Any

from reverie import FailedPrecondition, InvalidArgument, NotFound
from reverie.text import counted
from reverie_graph.additions import Successor, fresh_history, split, successor
from reverie_graph.changes import observation_of, recounted
from reverie_graph.corpus import Corpus, ReadOptions
from reverie_graph.errors import GraphBusy, GraphEdited, LoadReplaced
from reverie_graph.graph import LabelGraph
from reverie_graph.history import History
from reverie_graph.row_ids import Row, earlier_rows, matches
from reverie_graph.rules import LabelRules
from reverie_graph.source import Head
from reverie_graph.store.graph_store import GraphStore
from reverie_graph.store.schema import check_graph_name
from reverie_server.cli.confirmation import agrees, observed_guard
from reverie_server.cli.output import note
from reverie_server.cli.progress import Progress
from reverie_server.cli.row_files import report_matches
from reverie_server.home import neo4j_settings

_QUICK_RECOUNT_EDGES = 200_000  # a graph of so few is consolidated within seconds

Outcome = tuple[dict[str, Any], str]  # for --json, and in words


def write(
    args: argparse.Namespace, options: ReadOptions, read: Callable[[], Corpus]
) -> tuple[Corpus, dict[str, Any], str]:
    """Read the corpus and write it. Return it with the outcome."""
    if args.graph is None:
        raise InvalidArgument("Name the graph with --graph NAME, or say --dry-run.")
    check_graph_name(args.graph)
    settings = neo4j_settings()
    with GraphStore(settings) as store, closing(Progress()) as progress:
        # A wrong address, password or name should not cost a long read.
        if args.graph not in store.heads() and args.append:
            raise NotFound(f"There is no graph {args.graph!r} to append to. Leave out --append to create it.")
        note(f"Loading {args.graph!r} into {settings.describe()}.")
        written, words = _Loader(store, args, corpus := read(), options, progress).write()
    return corpus, {"database": settings.describe(), **written}, f"{words} in {settings.describe()}."


@dataclass(frozen=True)
class _Loader:
    store: GraphStore
    args: argparse.Namespace
    corpus: Corpus
    options: ReadOptions
    progress: Progress

    def write(self) -> Outcome:
        while True:
            with suppress(LoadReplaced):  # a consolidation replaced the load that was being compared
                head = self.store.heads().get(self.args.graph)
                return self._append(head) if head and self.args.append else self._publish(head)

    def _publish(self, head: Head | None) -> Outcome:
        args, name = self.args, self.args.graph
        history = self.store.read_history(head) if head else History()
        new = Successor(self.corpus.graph, fresh_history(self.corpus))
        if head and args.keep_observed:
            new = self._successor(head, history)
        if head and self._holds_the_same(head, new.graph):
            return self._amend(head, new.graph)

        may_replace = args.replace or bool(head and agrees(f"{_clash(head, new.graph)} Replace it?"))

        def keep_existing(now: Head | None) -> None:
            if now and not may_replace:
                advice = "Say --replace to destroy it, --append to add to it, or choose another --graph."
                raise FailedPrecondition(f"{_clash(now, new.graph)} Nothing was changed. {advice}")

        def guard(now: Head | None) -> None:
            keep_existing(now)
            if not (head and args.keep_observed):
                keep_observed(now)

        keep_existing(head)
        keep_observed = observed_guard(None if args.keep_observed else head, args)
        if head and history.forgotten and not args.keep_observed:
            self._check_none_returns(head, history)
        if new.left_out:
            note(f"Leaving out {counted(new.left_out, 'forgotten image')}.")
        if new.overruled:
            note(f"Keeping {counted(new.overruled, 'observed image')} where the corpus has the same id.")
        load = self.store.publish(
            name,
            new.graph,
            source=self.corpus.source,
            options=_stored(self.options),
            progress=self.progress,
            guard=guard,
            history=new.history,
            continues=head if args.keep_observed else None,
        )
        kept = len(new.history.observed)
        words = "Loaded" + f", with {counted(kept, 'observed image')}," * bool(kept) + f" as {name!r}"
        return {"load": load.id, "changed": True}, words

    def _successor(self, head: Head, history: History) -> Successor:
        corpus, observed = self.corpus, self.store.read_observed(head)
        if corpus.graph.images is None and observed:
            raise InvalidArgument("A matrix of probabilities has no images, so observed ones cannot join it.")
        if corpus.graph.images is None or not (observed or history.forgotten):
            return Successor(corpus.graph, fresh_history(corpus))
        earlier = self._earlier_rows(head, history, corpus.graph.rules)
        new = successor(corpus, observed, history, earlier, self.args.rows_are)
        synonyms: Mapping[str, Sequence[str]] = {}
        with suppress(GraphEdited):
            synonyms = self.store.read_synonyms(head.load)
        labels = {label for image in observed for label in image.labels}
        return new._replace(
            graph=new.graph.with_synonyms({label: synonyms[label] for label in labels & synonyms.keys()})
        )

    def _check_none_returns(self, head: Head, history: History) -> None:
        if self.corpus.graph.images is None:
            return
        earlier = self._earlier_rows(head, history, self.corpus.graph.rules)
        if count := successor(self.corpus, [], history, earlier, self.args.rows_are or "corrected").left_out:
            images = f"{counted(count, 'forgotten image')} of graph {head.load.graph!r}"
            if self.args.discard_observed:
                note(f"Bringing back {images}.")
            elif not agrees(f"This brings back {images}. Go on?"):
                raise FailedPrecondition(
                    f"This would bring back {images}, so nothing was changed. Say --keep-observed to keep "
                    "what the graph has observed and forgotten, or --discard-observed to start afresh."
                )

    def _earlier_rows(self, head: Head, history: History, rules: LabelRules) -> list[Row]:
        graph = LabelGraph.empty()
        if self.corpus.row_files or (self.args.append and self.options.shared_ids == "separate"):
            try:
                graph = self.store.read_head(head)
            except GraphEdited:  # replacing it is the cure
                if self.args.append:
                    raise
                graph = recounted(graph, self.store.read_observed(head))
        return earlier_rows(graph, history, rules)

    def _holds_the_same(self, head: Head, graph: LabelGraph) -> bool:
        """Read the stored graph back, since loading again is also the cure for one that was edited."""
        with suppress(GraphEdited):
            may_be = head.pending > 0 or head.load.version == graph.version
            return may_be and self.store.read_head(head).version == graph.version
        return False

    def _amend(self, head: Head, graph: LabelGraph) -> Outcome:
        """Give a graph that has the corpus's images its synonyms and rules too."""
        name = head.load.graph
        rules = graph.rules if self.args.replace or graph.rules != LabelRules() else head.load.rules
        if rules == head.load.rules and not self._brings_synonyms(head):
            words = f"Nothing to change: it is already loaded as {name!r}"
            return {"load": head.load.id, "changed": False}, words
        self._consolidate(rules)
        load = self.store.heads()[name].load
        return {"load": load.id, "changed": True}, f"Added its synonyms and label rules to {name!r}"

    def _append(self, head: Head) -> Outcome:
        name, graph = head.load.graph, self.corpus.graph
        if graph.images is None:
            raise InvalidArgument("A matrix of probabilities has no images to append.")
        if head.window:
            raise FailedPrecondition(
                f"Graph {name!r} has a window, which would let appended images go. To keep them, load the "
                "whole corpus with --replace --keep-observed."
            )
        named, files = split(self.corpus)
        images, choice, stale = [observation_of(graph, at) for at in named.values()], self.args.rows_are, []
        if self.options.shared_ids == "separate":  # ids that only look like the graph's own count as none
            choice = choice or "new"
            if images:
                images += [row for rows in files.values() for row in rows.values()]
                images.sort(key=lambda image: (len(image.id), image.id))  # numbers in their own order
                images, files = [], {Path(self.args.paths[0]): dict(enumerate(images, 1))}
        if files:
            earlier = self._earlier_rows(head, self.store.read_history(head), head.load.rules)
            found = matches(files, earlier, head.load.rules, choice, has_window=False)
            report_matches(found)
            for path, match in found.items():
                images += match.added(files[path])
                stale += match.stale
        added = self.store.append(name, images, stale, self.progress)
        head = self._settle(self.store.heads()[name])
        if head.pending:
            note("They are served now. Cypher's edges show them after the next consolidation.")
        known = f" ({graph.total_images - added:,} were there already)" * (added < graph.total_images)
        written = {"load": head.load.id, "changed": bool(added or stale), "appended": added}
        return written, f"Appended {counted(added, 'image')}{known} to {name!r}"

    def _settle(self, head: Head) -> Head:
        """Consolidate what was appended, if that is cheap or due, or the only way to store its synonyms."""
        rules, merged = head.load.rules, self.corpus.graph.rules.merged
        if merged:  # the graph takes over the merging of labels that it does not use itself
            used = {*self.store.read_labels(head.load)[0], *rules.merged.values()}
            more = {synonym: label for synonym, label in merged.items() if synonym not in used}
            rules = LabelRules.of({**more, **rules.merged}, rules.dropped)
        if rules != head.load.rules or self._brings_synonyms(head):
            try:
                self._consolidate(rules)
            except GraphBusy as busy:
                raise GraphBusy(f"The images were appended, but not yet their synonyms. {busy}") from None
        elif head.is_overdue or head.load.edges < _QUICK_RECOUNT_EDGES:
            with suppress(GraphBusy):
                self.store.consolidate_here(head.load.graph, None, self.progress)
        return self.store.heads()[head.load.graph]

    def _consolidate(self, rules: LabelRules) -> None:
        def amended(graph: LabelGraph) -> LabelGraph:
            return replace(graph, rules=rules).with_synonyms(self.corpus.graph.synonyms)

        self.store.consolidate_here(self.args.graph, amended, self.progress)

    def _brings_synonyms(self, head: Head) -> bool:
        synonyms = self.corpus.graph.synonyms
        stored = self.store.read_synonyms(head.load) if synonyms else {}
        return any(set(names) - set(stored.get(label, ())) for label, names in synonyms.items())


def _clash(old: Head, graph: LabelGraph) -> str:
    pending = f" and {counted(old.pending, 'change')} since" * bool(old.pending)
    observed = f" ({counted(old.observed, 'image')} observed)" * bool(old.observed)
    return (
        f"Graph {old.load.graph!r} exists, with other content: {counted(old.load.images, 'image')} and "
        f"{counted(old.load.labels, 'label')}{pending}{observed}, where this corpus has "
        f"{counted(graph.total_images, 'image')} and {counted(len(graph.labels), 'label')}."
    )


def _stored(options: ReadOptions) -> dict[str, Any]:
    """Return the options that the graph's record keeps: min_labels, and any that were changed."""
    plain = dataclasses.asdict(ReadOptions())
    changed = {name: value for name, value in dataclasses.asdict(options).items() if value != plain[name]}
    return {"min_labels": options.min_labels, **changed}
