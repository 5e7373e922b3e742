"""What holds for any graph and any evidence."""

from concurrent.futures import ThreadPoolExecutor
from dataclasses import replace

import numpy as np
import pytest
from scipy import sparse

from reverie_graph.corpus import Corpus
from reverie_graph.graph import LabelGraph
from reverie_server.engine import Engine
from reverie_server.prediction.chances import SHORTLIST, chances
from reverie_server.prediction.evidence import Evidence, pair_table, regress, total_images
from reverie_server.service.evidence import MOST_LABELS
from tests.support.corpora import demo_graph, graph_of, in_memory, with_shuffled_indices

EVERY_LABEL = 10**6


def engine_of(graph):
    return Engine.over(Corpus(graph, "test"), "test")


@pytest.fixture(scope="module")
def demo():
    with engine_of(demo_graph()) as engine:
        yield engine


def scenes(count=25):
    """Yield parts of the demo's images, some with a stray label, and some with doubts and absences."""
    graph, rng = demo_graph(), np.random.default_rng(0)
    for row in rng.integers(graph.total_images, size=count):
        part = rng.permutation(graph.images.has_label[[row]].indices)[: rng.integers(8)]
        values = [1, 0, 1e-300, 0.2, 0.9][: rng.choice([1, 5])]
        labels = {*part, *rng.integers(len(graph.labels), size=rng.integers(2))}
        yield {graph.labels[at]: rng.choice(values) for at in labels}


def answers(engine, seen):
    """Return the answers in order, with every bit of every number."""
    found = [engine.predict(seen, 150, rank=rank) for rank in ("likely", "telling")]
    found += engine.surprise(seen), engine.associations(sorted(seen))
    return [str(vars(replace(each, version="", unknown=()))) for each in found]


def assert_sound(engine, seen):
    predictions = engine.predict(seen, EVERY_LABEL)
    p = [each.p for each in predictions]
    others = {label.name for label in engine.labels(limit=EVERY_LABEL)} - set(seen)
    assert sorted(each.label for each in predictions) == sorted(others)
    assert p == sorted(p, reverse=True)
    assert all(0 < each < 1 for each in p)
    for each in predictions:
        shares = list(each.because.values())
        assert all(seen[label] > 0 for label in each.because)
        assert shares == sorted(shares, reverse=True)
        assert all(share > 0 for share in shares)
        assert sum(shares) < 1 + 1e-9
    odd = engine.surprise(seen)
    assert all(0 <= bits < np.inf for bits in [odd.bits, *odd.labels.values(), *odd.absent.values()])
    assert np.isfinite(engine.associations(list(seen)).matrix).all()


def test_every_other_label_is_ranked_with_a_probability(demo):
    for seen in scenes():
        assert_sound(demo, seen)


def test_the_order_of_indices_and_of_labels_changes_nothing():
    graph, shuffled = in_memory(demo_graph()), in_memory(with_shuffled_indices(demo_graph()))

    def by_name(graph, seen):
        evidence = Evidence.of(graph.counts(), dict(zip(graph.find(seen), seen.values(), strict=True)))
        return dict(zip(graph.labels, chances(graph.counts(), evidence).p.tolist(), strict=True))

    for seen in scenes():
        assert by_name(graph, seen) == by_name(shuffled, dict(reversed(seen.items())))


def test_threads_change_nothing(demo):
    with ThreadPoolExecutor(4) as threads:
        at_once = list(threads.map(lambda seen: answers(demo, seen), scenes()))
    assert at_once == [answers(demo, seen) for seen in scenes()]


def test_repeats_and_forgotten_labels_change_nothing(demo):
    with engine_of(demo_graph()) as learner:
        learner.forget(learner.observe(["mouse", "aardvark"]).id)
        for seen in scenes(10):
            assert answers(learner, seen) == answers(demo, seen)
            assert learner.predict([*seen, "aardvark", *seen])[:] == demo.predict(list(seen))[:]
        strengths = learner.associations(["mouse", "aardvark", "desk", "mouse"]).matrix
    assert np.array_equal(strengths[0], strengths[3]) and not strengths[1].any()


@pytest.mark.parametrize("rank", ["likely", "telling"])
def test_a_limit_or_a_list_only_selects(demo, rank):
    rng = np.random.default_rng(1)
    for seen in scenes(10):
        everything = demo.predict(seen, EVERY_LABEL, rank=rank)
        assert set(everything) == set(demo.predict(seen, EVERY_LABEL))
        for limit in 0, 1, 10, SHORTLIST + 5:
            assert demo.predict(seen, limit, rank=rank)[:] == everything[:limit]
            share = rng.choice([0, 0.005, 0.5, 0.99])
            selected = tuple(each for each in everything if rng.random() < share)
            allowed = [each.label for each in selected]
            assert demo.predict(seen, limit, rank=rank, allow=allowed)[:] == selected[:limit]


def test_presence_and_absence_are_the_ends_of_confidence(demo):
    def p(*labels, **options):
        return {each.label: each.p for each in demo.predict(*labels, limit=5, **options)}

    sure = p(["mouse", "desk"], absent=["cheese"])
    assert p({"mouse": 1, "desk": 1, "cheese": 0}) == sure
    assert p({"mouse": 0.9999, "desk": 0.9999, "cheese": 0.0001}) == pytest.approx(sure, abs=0.01)


@pytest.mark.parametrize("names", [["mouse"], ["mouse", "keyboard", "desk"]])
def test_few_rows_are_read(names):
    graph, read = in_memory(demo_graph()), set()

    def rows_of(labels):
        read.update(labels.tolist())
        return in_memory(demo_graph(), warm=False).counts().rows_of(labels)  # these rows and no others

    evidence = Evidence.of(graph.counts(), dict.fromkeys(graph.find(names), 1))
    p = chances(graph.counts()._replace(rows_of=rows_of), evidence).p
    assert np.array_equal(p, chances(graph.counts(), evidence).p)
    assert len(read) == (1 if len(names) == 1 else 3 + SHORTLIST)


def test_the_most_labels_that_a_call_may_give():
    rng = np.random.default_rng(0)
    graph = graph_of(map(str, rng.integers(1_200, size=size)) for size in [5] * 2_000 + [1_000] * 3)
    assert_sound(engine_of(graph), dict.fromkeys(graph.labels[:MOST_LABELS], 1))


@pytest.mark.filterwarnings("ignore:No image has two labels")
@pytest.mark.parametrize(
    "images", [[["a"]], [["a", "b", "c"]], [["a", "b", "c"]] * 5_000, [["a"], ["b"], ["c"]]], ids=len
)
def test_graphs_in_which_nothing_varies(images):
    graph = graph_of(images)
    for size in range(len(graph.labels) + 1):
        for confidence in 0, 0.5, 1:
            assert_sound(engine_of(graph), dict.fromkeys(graph.labels[:size], confidence))


def test_counts_that_no_images_could_give():
    """A matrix of probabilities may have been written by hand."""
    rng, size = np.random.default_rng(0), 150
    upper = np.triu(rng.choice([0, 100, 1_000], (size, size)), 1).astype(np.int32)
    labels, images = [f"{at:03}" for at in range(size)], np.full(size, 1_000, np.int32)
    engine = engine_of(LabelGraph(labels, images, sparse.csr_array(upper + upper.T), 2_000, None))
    for given in 1, 2, 5, 60:
        assert_sound(engine, dict.fromkeys(labels[:given], 1))


def test_the_regression_on_counts_is_the_regression_on_images():
    graph, ridge = in_memory(demo_graph()), 8
    members = np.array(graph.find(["mouse", "desk", "chair", "keyboard", "cheese", "lamp"]), np.int32)
    has_label = np.pad(demo_graph().images.has_label[:, members].toarray(), ((0, 1), (0, 0)))
    means, image = has_label.mean(axis=0), np.array([1, 1, 0.7, 0, 0, 0])
    _, estimates = regress(pair_table(graph.counts(), members), total_images(graph.counts()), image, ridge)
    for at in range(len(members)):
        others = np.delete(has_label - means, at, axis=1)
        slopes = np.linalg.solve(others.T @ others + ridge * np.eye(5), others.T @ has_label[:, at])
        assert estimates[at] == pytest.approx(means[at] + np.delete(image - means, at) @ slopes)
