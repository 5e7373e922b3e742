"""What `load` says of the corpus that it has read."""

from collections.abc import Iterator
from typing import Any

from reverie.text import counted
from reverie_graph.corpus import Corpus, ReadOptions
from reverie_graph.readers import FORMATS
from reverie_server.cli.output import listed

_PAPERS_PEEKABOOM = {"images": 23_115, "labels": 8_372}
_SHOWN = 8


def report(corpus: Corpus) -> dict[str, Any]:
    graph, summary = corpus.graph, corpus.summary
    return {
        "source": corpus.source,
        "version": graph.version,
        "images": graph.total_images,
        "labels": len(graph.labels),
        "edges": graph.edges,
        "boxes": len(graph.images.boxes.corners) if graph.images and graph.images.boxes else 0,
        "has_images": graph.images is not None,
        **vars(summary),
        **({"papers": _PAPERS_PEEKABOOM} if _is_peekaboom(corpus) else {}),
    }


def _is_peekaboom(corpus: Corpus) -> bool:
    return FORMATS["pkb"].title in corpus.summary.files


def described(corpus: Corpus, options: ReadOptions) -> Iterator[str]:
    graph, summary = corpus.graph, corpus.summary
    for title, files in summary.files.items():
        yield f"Read {counted(files, 'file')} as {title}."
    yield from (f"  {line}" for line in summary.understood[:_SHOWN])
    if len(summary.understood) > _SHOWN:
        yield f"  …and {len(summary.understood) - _SHOWN:,} more, which --json lists."
    yield from (f"  {what}: {number:,}" for what, number in summary.counts.items())

    too_few = f"fewer than {options.min_labels} labels" if options.min_labels > 1 else "no label"
    if graph.images is None:
        yield f"Images: {graph.total_images:,}, none of them known: calls that need images are refused."
    else:
        yield (
            f"Images: {graph.total_images:,} kept of {summary.images_read:,}; {summary.images_dropped:,} "
            f"dropped for having {too_few}."
        )
    commonest = [graph.labels[at] for at in (-graph.label_images).argsort(kind="stable")[:_SHOWN]]
    yield f"Labels: {len(graph.labels):,} kept of {summary.labels_read:,}. Commonest: {listed(commonest)}."
    yield f"Edges:  {graph.edges:,}, directed."
    if graph.images and graph.images.boxes:
        yield f"Boxes:  {len(graph.images.boxes.corners):,}."
    if graph.images is not None:
        first = [graph.labels[at] for at in graph.images.has_label[[0]].indices]
        more = ", …" * (len(first) > _SHOWN)
        yield f"First image: {graph.images.ids[0]!r} has {listed(first[:_SHOWN])}{more}"
    if _is_peekaboom(corpus):
        published = "{images:,} images and {labels:,} labels".format_map(_PAPERS_PEEKABOOM)
        hint = " --papers-filter applies the filter that they seem to have used."
        yield f"For all of Peekaboom, the papers report {published}.{hint * (not options.papers_filter)}"
