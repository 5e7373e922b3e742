"""What holds for any graph and any labels."""

from concurrent.futures import ThreadPoolExecutor

import numpy as np
import pytest
from scipy import sparse

from reverie_graph.graph import LabelGraph
from reverie_server.pairs.counts import PairCounts
from reverie_server.prediction.associations import associations
from reverie_server.prediction.predict import predict
from reverie_server.prediction.regression import LEAST_RIDGE, Regression
from reverie_server.prediction.scene import MOST_LABELS, Scene
from reverie_server.prediction.shortlist import SHORTLIST
from reverie_server.prediction.surprise import surprise
from tests.support.corpora import demo_graph, graph_of, in_memory, with_shuffled_indices

EVERY_LABEL = 10**6


def scenes(count=25):
    """Yield the names of parts of the demo's images, some with a stray label."""
    graph, rng = demo_graph(), np.random.default_rng(0)
    for row in rng.integers(graph.total_images, size=count):
        part = rng.permutation(graph.images.has_label[[row]].indices)[: rng.integers(8)]
        yield [graph.labels[at] for at in {*part, *rng.integers(len(graph.labels), size=rng.integers(2))}]


def answers(graph, names):
    """Return all three answers, by name and in order, with every bit of every number."""
    counts, given, name = graph.counts(), graph.find(names), graph.labels.__getitem__
    odd, in_name_order = surprise(counts, given), np.argsort(names)
    return (
        [
            (name(label), p, list(map(name, because)), list(because.values()))
            for label, p, because in predict(counts, given, 150, None)
        ],
        (list(map(name, odd.labels)), list(odd.labels.values()), odd.bits),
        associations(counts, given)[in_name_order][:, in_name_order].tolist(),
    )


def assert_sound(counts, given):
    predictions = predict(counts, given, EVERY_LABEL, None)
    p = [each.p for each in predictions]
    others = set(np.flatnonzero(counts.label_images)) - set(given)
    assert sorted(each.label for each in predictions) == sorted(others)
    assert p == sorted(p, reverse=True)
    assert all(0 < each < 1 for each in p)
    for _, _, because in predictions:
        shares = list(because.values())
        assert set(because) <= set(given)
        assert shares == sorted(shares, reverse=True)
        assert all(share > 0 for share in shares)
        assert sum(shares) < 1 + 1e-9
    odd = surprise(counts, given)
    assert all(0 <= bits < np.inf for bits in [odd.bits, *odd.labels.values()])
    assert np.isfinite(associations(counts, given)).all()


def test_every_other_label_is_ranked_with_a_probability():
    graph = in_memory(demo_graph())
    for names in scenes():
        assert_sound(graph.counts(), graph.find(names))


def test_the_order_of_indices_and_of_labels_changes_nothing():
    graph, shuffled = in_memory(demo_graph()), in_memory(with_shuffled_indices(demo_graph()))
    for names in scenes():
        assert answers(graph, names) == answers(shuffled, names[::-1])


def test_threads_change_nothing():
    graph = in_memory(demo_graph())
    with ThreadPoolExecutor(4) as threads:
        at_once = list(threads.map(lambda names: answers(graph, names), scenes()))
    assert at_once == [answers(graph, names) for names in scenes()]


def test_repeats_and_labels_on_no_image_change_nothing():
    graph = in_memory(demo_graph())
    counts = graph.counts()
    rows = counts.rows_of(np.arange(len(graph.labels), dtype=np.int32))
    rows = rows._replace(starts=np.pad(rows.starts, (0, 200)), ends=np.pad(rows.ends, (0, 200)))
    images, name_ranks = np.pad(counts.label_images, (0, 200)), np.arange(len(rows.starts), dtype=np.int32)
    padded = PairCounts(images, counts.total_images, name_ranks, lambda labels: rows)
    for names in scenes():
        given = graph.find(names)
        untidy = [*given, len(images) - 1, *given]
        assert predict(padded, untidy, EVERY_LABEL, None) == predict(counts, given, EVERY_LABEL, None)
        assert surprise(padded, untidy) == surprise(counts, given)
        strengths = associations(padded, untidy)
        assert np.array_equal(strengths[: len(given), len(given) + 1 :], associations(counts, given))
        assert not strengths[len(given)].any()


def test_a_limit_or_a_mask_only_selects():
    graph, rng = in_memory(demo_graph()), np.random.default_rng(1)
    for names in scenes():
        counts, given = graph.counts(), graph.find(names)
        everything = predict(counts, given, EVERY_LABEL, None)
        for limit in 0, 1, 10, SHORTLIST + 5:
            assert predict(counts, given, limit, None) == everything[:limit]
            permitted = rng.random(len(graph.labels)) < rng.choice([0, 0.005, 0.5, 0.99])
            selected = [each for each in everything if permitted[each.label]]
            assert predict(counts, given, limit, permitted) == selected[:limit]


@pytest.mark.parametrize("names", [["mouse"], ["mouse", "keyboard", "desk"]])
def test_few_rows_are_read(names):
    graph, reads = in_memory(demo_graph()), []

    def rows_of(labels):
        reads.append(len(labels))
        return in_memory(demo_graph(), warm=False).counts().rows_of(labels)  # these rows and no others

    counts, given = graph.counts()._replace(rows_of=rows_of), graph.find(names)
    assert predict(counts, given, 500, None) == predict(graph.counts(), given, 500, None)
    assert reads == ([1] if len(names) == 1 else [3, 3 + SHORTLIST])
    reads.clear()
    assert surprise(counts, given) == surprise(graph.counts(), given)
    assert reads == [len(names)]


def test_the_most_labels_that_a_call_may_give():
    rng = np.random.default_rng(0)
    graph = in_memory(
        graph_of(map(str, rng.integers(1_200, size=size)) for size in [5] * 2_000 + [1_000] * 3)
    )
    assert_sound(graph.counts(), list(range(MOST_LABELS)))


@pytest.mark.filterwarnings("ignore:No image has two labels")
@pytest.mark.parametrize(
    "images", [[["a"]], [["a", "b", "c"]], [["a", "b", "c"]] * 5_000, [["a"], ["b"], ["c"]]], ids=len
)
def test_graphs_in_which_nothing_varies(images):
    graph = in_memory(graph_of(images))
    for size in range(len(graph.labels) + 1):
        assert_sound(graph.counts(), list(range(size)))


def test_counts_that_no_images_could_give():
    """A matrix of probabilities may have been written by hand."""
    rng, size = np.random.default_rng(0), 150
    upper = np.triu(rng.choice([0, 100, 1_000], (size, size)), 1).astype(np.int32)
    labels, images = [f"{at:03}" for at in range(size)], np.full(size, 1_000, np.int32)
    graph = in_memory(LabelGraph(labels, images, sparse.csr_array(upper + upper.T), 2_000, None))
    for given in 1, 2, 5, 60:
        assert_sound(graph.counts(), list(range(given)))


def test_the_regression_on_counts_is_the_regression_on_images():
    graph = in_memory(demo_graph())
    members = np.array(graph.find(["mouse", "desk", "chair", "keyboard", "cheese", "lamp"]), np.int32)
    has_label = np.pad(demo_graph().images.has_label[:, members].toarray(), ((0, 1), (0, 0)))
    means, image = has_label.mean(axis=0), np.array([1, 1, 1, 0, 0, 0])
    regression = Regression.of(Scene.of(graph.counts(), members), present=3)
    for place in range(len(members)):
        others = np.delete(has_label - means, place, axis=1)
        slopes = np.linalg.solve(others.T @ others + LEAST_RIDGE * np.eye(5), others.T @ has_label[:, place])
        estimate = means[place] + np.delete(image - means, place) @ slopes
        assert regression.estimates()[place] == pytest.approx(estimate)
        if place >= 3:
            assert regression.coefficients()[place - 3] == pytest.approx(slopes[:3])
