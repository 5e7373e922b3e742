"""From files, or any label sets, to a counted graph."""

import inspect
import warnings
from collections.abc import Callable, Iterable, Mapping, Sequence
from dataclasses import dataclass, field, replace
from os import PathLike
from pathlib import Path
from typing import Any

from reverie_graph.counting.tally import Tally
from reverie_graph.errors import CorpusError, CorpusWarning
from reverie_graph.graph import LabelGraph
from reverie_graph.readers import FORMATS
from reverie_graph.readers.files import ONE_IMAGE_A_FILE, InputFile
from reverie_graph.readers.folders.contents import find_files
from reverie_graph.readers.formats.reverie_lines import of_label_sets
from reverie_graph.readers.labels.scores import check_scores
from reverie_graph.readers.options import ReadOptions
from reverie_graph.readers.summary import Summary

__all__ = ["Corpus", "ReadOptions", "Summary", "count_label_sets", "read_corpus"]

Progress = Callable[[int, int], None]  # the bytes read so far, and in all

_NOT_IMAGES = "If it holds no labelled images, name the other files instead of their folder."


@dataclass(frozen=True)
class Corpus:
    """A counted graph, where it came from, and what was dropped on the way."""

    graph: LabelGraph
    source: str
    summary: Summary = field(default_factory=Summary)
    row_files: Mapping[str, Path] = field(default_factory=dict)  # those without ids, by their rows' prefix


def read_corpus(
    paths: Sequence[str | PathLike[str]], options: ReadOptions | None = None, progress: Progress | None = None
) -> Corpus:
    """Read files and folders as one corpus; "demo" is the packaged one. An empty result is a CorpusError."""
    paths = [paths] if isinstance(paths, str | PathLike) else list(paths)
    options, summary = options or ReadOptions(), Summary()
    if not (files := find_files(paths, options, summary)):
        raise CorpusError("There is no corpus to read: name a file or folder of labelled images.")
    names = [Path(path).resolve().name for path in paths]
    source = ", ".join(names[:3]) + f" and {len(names) - 3} more" * (len(names) > 3)

    tally = Tally(options, summary)
    done, total = 0, sum(file.size for file, _ in files)

    def tick() -> None:
        if progress:
            progress(done + file.position, total)

    for file, kind in files:
        summary.files[kind.title] += 1
        try:
            tally.add(file, kind, kind.read, tick)
        except CorpusError as error:
            if kind.is_table and len(files) > 1 and file.path not in map(Path, paths):
                raise CorpusError(f"{error} {_NOT_IMAGES}") from error
            raise
        if file.matrix is not None:
            if len(files) > 1:
                raise file.error("holds probabilities and no images, so it can only be loaded by itself.")
            from reverie_graph.counting.recovery import recover

            return _announced(Corpus(recover(file, file.matrix), source, summary))
        tick()
        done += file.size

    check_scores(file)
    graph = _finish(tally, options, summary)
    if not graph.total_images:
        understood = "".join(f"\n  {line}" for line in summary.understood[:5])
        raise CorpusError(f"Nothing is left of {source}. {_too_few(summary, options)}{understood}")
    sizes = graph.total_images, len(graph.labels)
    if min(sizes) > 2 and graph.label_images.min() == graph.total_images and not tally.label_numbers.is_exact:
        summary.warnings.append(
            "Every image has every label. If the files also say which labels are absent or unlikely, leave "
            "those out, or name the column that says so with --presence-column."
        )
    return _announced(Corpus(graph, source, summary, tally.ids.row_files))


def count_label_sets(
    label_sets: Iterable[Iterable[str]] | Mapping[Any, Iterable[str]], options: ReadOptions | None = None
) -> Corpus:
    """Count any iterable of label sets, one for each image, or a mapping from image ids to them.

    A label set may be a mapping from each label to its box, a list of its boxes, or None. A box is
    (xmin, ymin, xmax, ymax), as fractions of the image from its top left. An empty result is a CorpusError.
    """
    options, summary = replace(options or ReadOptions(), labels_as_written=True), Summary()
    tally = Tally(options, summary)
    file = _LabelSets(Path("the label sets"), 0, options, summary)
    tally.add(file, FORMATS["jsonl"], lambda file: of_label_sets(file, label_sets), lambda: None)
    graph = _finish(tally, options, summary)
    summary.warnings = [warning.replace("--min-labels", "min_labels") for warning in summary.warnings]
    if not graph.total_images:
        cause = _too_few(summary, options).replace("--min-labels", "min_labels")
        raise CorpusError(f"Nothing is left of the label sets. {cause}")
    return _announced(Corpus(graph, "Python", summary))


class _LabelSets(InputFile):
    """Stands for a file, so that errors name the label set instead."""

    def error(self, message: str, number: int = 0) -> CorpusError:
        return CorpusError(f"Label set {number}: {message}")


def _announced(corpus: Corpus) -> Corpus:
    """Issue the corpus's warnings, as coming from the first caller outside Reverie."""
    frame, level = inspect.currentframe(), 1
    while frame and str(frame.f_globals.get("__name__")).startswith(("reverie_graph.", "reverie_server.")):
        frame, level = frame.f_back, level + 1
    for warning in corpus.summary.warnings:
        warnings.warn(warning, CorpusWarning, level)
    return corpus


def _finish(tally: Tally, options: ReadOptions, summary: Summary) -> LabelGraph:
    if options.total_images is not None:
        raise CorpusError("--total-images is for a matrix of probabilities. This corpus has its own images.")
    graph, label_numbers = tally.graph(), tally.label_numbers
    for action, listed, found in (
        ("dropped", label_numbers.rules.dropped, label_numbers.dropped),
        ("merged", label_numbers.rules.merged, label_numbers.merged),
    ):
        if found:
            summary.counts[f"labels {action} by the list"] = len(found)
        elif listed:
            summary.warnings.append(
                f"None of the labels to be {action}, such as {min(listed)!r}, is in the corpus."
            )
    if summary.images_dropped:
        summary.warnings.append(_too_few(summary, options))
    if graph.total_images and not graph.edges:
        summary.warnings.append(
            "No image has two labels, so there is nothing to imagine. See --label-separator and --id-column."
            + f" {ONE_IMAGE_A_FILE}" * (summary.files.total() > 1)
        )
    return replace(graph, rules=label_numbers.rules)


def _too_few(summary: Summary, options: ReadOptions) -> str:
    if not summary.images_read:
        return "It holds no images."
    if not summary.labels_read:
        scored = (
            "" if options.min_confidence is None else f" with a score of {options.min_confidence:g} or more"
        )
        return f"None of its {summary.images_read:,} images has a label{scored}."
    dropped = f"{summary.images_dropped:,} of {summary.images_read:,} images were dropped for having"
    if options.min_labels == 1:
        return f"{dropped} no labels."
    return f"{dropped} fewer than {options.min_labels} labels. A lower --min-labels keeps more."
