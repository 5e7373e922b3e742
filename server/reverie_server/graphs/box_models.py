"""What a layout needs of a graph: a model for each label and each pair, read on demand and cached."""

from collections import defaultdict
from collections.abc import Sequence
from functools import partial
from itertools import combinations_with_replacement
from typing import Any, NamedTuple

from reverie_graph.changes import Change, images_of
from reverie_graph.counting.geometry import count_geometry
from reverie_graph.counting.histograms import Histogram, total
from reverie_server.graphs.graph import Graph
from reverie_server.layout.models import Models, label_model, pair_model
from reverie_server.runtime.call import Call

_Pair = tuple[int, int]  # two indices, the earlier name first; one index twice stands for that label alone


class _Kept(NamedTuple):
    sequence: int  # of the content whose histogram this is
    histogram: Histogram
    model: Any  # None where there are no boxes

    @property
    def nbytes(self) -> int:
        return 600 + 6 * len(self.histogram.cells) + (self.model.nbytes if self.model else 0)


def models_of(graph: Graph, labels: Sequence[int], call: Call) -> Models:
    """Return the models of these labels and their pairs, by name, less those that have no boxes."""
    if not graph.load.boxes:
        return Models({}, {})
    names, cache, owner = graph.labels, graph.rows.shelf.cache, graph.rows.shelf.token
    pairs = list(combinations_with_replacement(sorted(labels, key=names.__getitem__), 2))
    with cache.models_lock:
        kept = {pair: cache.models.get((owner, pair)) for pair in pairs}
    changed = {label: graph.last_boxed(label) for label in labels}
    stale = {
        (a, b): found
        for (a, b), found in kept.items()
        # A change concerns a pair only if it boxes both labels.
        if not (found and min(changed[a], changed[b]) <= found.sequence <= graph.load.sequence)
    }
    for (a, b), histogram in _histograms(graph, stale, call).items():
        call.pace()
        model = (label_model if a == b else pair_model)(histogram) if len(histogram.cells) else None
        kept[a, b] = _Kept(graph.load.sequence, histogram, model)
        with cache.models_lock:
            cache.models[owner, (a, b)] = kept[a, b]
    models = {pair: found.model for pair, found in kept.items() if found and found.model}
    return Models(
        {names[a]: model for (a, b), model in models.items() if a == b},
        {(names[a], names[b]): model for (a, b), model in models.items() if a != b},
    )


def _histograms(graph: Graph, stale: dict[_Pair, _Kept | None], call: Call) -> dict[_Pair, Histogram]:
    """Start from a cached histogram where the backlog reaches back to it, or else from the stored one."""
    stored = graph.rows.stored
    starts: defaultdict[int, dict[_Pair, Histogram]] = defaultdict(dict)
    unread = []
    for pair, found in stale.items():
        if found and stored.load.sequence <= found.sequence <= graph.load.sequence:
            starts[found.sequence][pair] = found.histogram
        else:
            unread.append(pair)
    if unread:
        read = graph.ask("geometry", partial(stored.read_histograms, unread), call)
        starts[stored.load.sequence].update(zip(unread, read, strict=True))
    histograms: dict[_Pair, Histogram] = {}
    for sequence, some in starts.items():
        call.pace()
        changes = [entry.change for entry in graph.rows.backlog.since(sequence - stored.load.sequence)]
        histograms |= _changed(some, changes, graph.labels)
    return histograms


def _changed(
    histograms: dict[_Pair, Histogram], changes: Sequence[Change], names: Sequence[str]
) -> dict[_Pair, Histogram]:
    wanted = {names[label] for pair in histograms for label in pair}
    changes = [
        change.only(wanted) for change in changes if change.boxes and not wanted.isdisjoint(change.labels)
    ]
    if not changes:
        return histograms
    index = {name: at for at, name in enumerate(sorted(wanted))}
    gained, lost = (
        count_geometry(images_of([change for change in changes if change.forgets == forgets], index))
        for forgets in (False, True)
    )
    changed = {}
    for (a, b), histogram in histograms.items():
        pair = index[names[a]], index[names[b]]
        changed[a, b] = total([histogram, gained.histogram(*pair)], [lost.histogram(*pair)])
    return changed
