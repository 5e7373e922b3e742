"""The views that solvers read, beside plain indexing of the graph's matrix."""

import numpy as np
import pytest

from tests.support.corpora import graph_of, in_memory


@pytest.fixture(scope="module")
def counts():
    """Return a graph with a hub, whose row is searched, and short rows, which are scanned."""
    rng = np.random.default_rng(0)
    images = [["hub", f"rare {n}", *map(str, rng.choice(60, 3))] for n in range(1500)]
    return graph_of([*images, ["alone"]])


@pytest.mark.parametrize("cues", [["alone"], ["rare 7"], ["7"], ["hub"], ["9", "hub", "12"], ["9", "alone"]])
@pytest.mark.parametrize("share", [1, 0.3])
@pytest.mark.parametrize("warm", [True, False])
def test_each_view_matches_the_graph(counts, cues, share, warm):
    graph = in_memory(counts, warm)
    whole = graph.neighbourhood(graph.find(cues))
    view = whole.keeping(np.random.default_rng(0).random(len(whole.pool)) < share)
    expected = counts.pair_images[view.members][:, view.members].toarray()
    probabilities = expected / counts.label_images[view.members, None]

    places = np.arange(len(view), dtype=np.int32)[::-7]
    assert np.array_equal(view.pair_images(places), expected[np.ix_(places, places)])
    assert np.array_equal(view.probabilities(places), probabilities[np.ix_(places, places)])
    assert np.allclose(view.given_cues(), probabilities[: len(cues)].mean(axis=0))
    rows = view.sparse_pairs()
    for row, start, end in zip(expected, rows.starts, rows.ends, strict=True):
        assert np.array_equal(rows.targets[start:end], np.flatnonzero(row))
        assert np.array_equal(rows.shared[start:end], row[row > 0])
