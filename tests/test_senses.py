"""Splitting a cue's neighbourhood into its contexts."""

import numpy as np
import pytest

from reverie_server import Engine
from reverie_server.pairs.senses import find_senses
from rigs import merged_words
from tests.support.corpora import demo_graph, graph_of, in_memory, real_graph, with_shuffled_indices
from tests.support.demo import SCENES, TWO_SENSES
from tests.support.generated import generated_graph
from tests.support.planted import topic_scenes, topics_in


@pytest.fixture(scope="module")
def demo():
    return in_memory(demo_graph())


def named_senses(graph, *cues):
    """Return each sense as its share, its typical labels and its part of the pool."""
    neighbourhood = graph.neighbourhood(graph.find(cues))
    names = np.array(graph.labels, object)[neighbourhood.members]
    return [
        (sense.share, list(names[sense.typical]), set(names[neighbourhood.pool[sense.pool]]))
        for sense in find_senses(neighbourhood)
    ]


@pytest.mark.parametrize("word", TWO_SENSES)
def test_each_demo_word_has_its_two_senses(demo, word):
    senses = named_senses(demo, word)
    marks = [set(TWO_SENSES[word]) & pool for _, _, pool in senses]
    assert sorted(map(sorted, marks)) == sorted([mark] for mark in TWO_SENSES[word])
    for (_, typical, pool), mark in zip(senses, marks, strict=True):
        assert mark <= set(typical)
        assert len(pool) >= 10


def test_mouse_is_mostly_the_computer_kind(demo):
    (share, computer, _), (_, animal, _) = named_senses(demo, "mouse")
    assert share == pytest.approx(20 / 34, abs=0.05)
    assert set(computer[:4]) == {"keyboard", "desk", "monitor", "screen"}
    assert animal[0] == "cheese"


@pytest.mark.parametrize("word", ["keyboard", "bed", "stove", "elephant", "beach", "archer"])
def test_a_word_of_one_sense_stays_whole(demo, word):
    assert len(named_senses(demo, word)) == 1


@pytest.mark.parametrize("sizes", [(70, 30), (100, 60, 40)])
def test_planted_senses_come_back_with_their_shares(sizes):
    rng = np.random.default_rng(0)
    scenes = [
        scene for topic, size in zip("xyz", sizes, strict=False) for scene in topic_scenes(rng, topic, size)
    ]
    senses = named_senses(in_memory(graph_of(scenes)), "cue")
    assert [topics_in(pool) for _, _, pool in senses] == [{topic} for topic in "xyz"[: len(sizes)]]
    assert [share for share, _, _ in senses] == pytest.approx(np.divide(sizes, sum(sizes)), abs=0.08)


def test_a_sense_reaches_its_rarest_labels_and_shares_the_common_ones():
    rng = np.random.default_rng(0)
    scenes = topic_scenes(rng, "x", 150, 200) + topic_scenes(rng, "y", 150, 200)
    for scene in scenes[::10]:
        scene.append("sky")
    graph = in_memory(graph_of(scenes))
    pools = sorted((pool for _, _, pool in named_senses(graph, "cue")), key=lambda pool: "y 0" in pool)
    for topic, pool in zip("xy", pools, strict=True):
        own = {"sky", *(label for label in graph.labels if label.startswith(topic))}
        assert len(own) > 100
        assert "sky" in pool
        assert len(own & pool) > 0.95 * len(own)
        assert len(pool - own) <= 5  # those that meet none of the commonest labels


@pytest.mark.parametrize(("vocabulary", "images"), [(20, 100), (300, 100), (1000, 300), (300, 2000)])
def test_chance_alone_makes_no_senses(vocabulary, images):
    rng = np.random.default_rng(0)
    scenes = [["cue", *map(str, rng.choice(vocabulary, 6, replace=False))] for _ in range(images)]
    assert len(named_senses(in_memory(graph_of(scenes)), "cue")) == 1


@pytest.mark.parametrize("seed", range(6))
@pytest.mark.parametrize("elsewhere", [0, 5000])
def test_one_thinly_sampled_topic_stays_whole(seed, elsewhere):
    scenes = topic_scenes(np.random.default_rng(seed), "x", 60, 200) + [["p", "q"]] * elsewhere
    assert len(named_senses(in_memory(graph_of(scenes)), "cue")) == 1


def test_a_second_cue_can_settle_the_sense(demo):
    [(_, typical, _)] = named_senses(demo, "mouse", "cheese")
    assert {"tail", "whiskers"} <= set(typical)


def test_two_cues_can_share_two_senses_in_either_order():
    rng = np.random.default_rng(0)
    scenes = topic_scenes(rng, "x", 60, always="ab") + topic_scenes(rng, "y", 30, always="ab")
    graph = in_memory(graph_of(scenes + topic_scenes(rng, "z", 200, always="a")))
    senses = named_senses(graph, "a", "b")
    assert [topics_in(pool) for _, _, pool in senses] == [{"x"}, {"y"}]
    assert named_senses(graph, "b", "a") == senses


def test_cues_that_never_meet_have_one_sense(demo):
    assert len(named_senses(demo, "elephant", "keyboard")) == 1


def test_an_empty_pool_is_one_sense():
    assert named_senses(in_memory(graph_of([["alone"], ["a", "b"]])), "alone") == [(1.0, [], set())]


def test_the_order_of_the_images_does_not_matter(demo):
    backwards = in_memory(graph_of(SCENES[::-1]))
    for word in TWO_SENSES:
        assert named_senses(backwards, word) == named_senses(demo, word)


@pytest.mark.parametrize("counted", [demo_graph, generated_graph])
def test_the_order_of_indices_does_not_matter(counted):
    label_graph, rng = counted(), np.random.default_rng(0)
    graph, shuffled, divided = in_memory(label_graph), in_memory(with_shuffled_indices(label_graph)), 0
    for image in rng.choice(label_graph.total_images, 150):
        labels = rng.permutation(label_graph.images.has_label[[image]].indices)[: rng.choice([1, 1, 2, 3])]
        cues = [label_graph.labels[label] for label in labels]
        senses = named_senses(graph, *cues)
        assert named_senses(shuffled, *cues) == senses == named_senses(shuffled, *cues[::-1])
        divided += len(senses) > 1
    assert divided


def test_labels_that_every_sense_has_do_not_take_over_a_senses_scene():
    rng, everywhere = np.random.default_rng(0), ("cue", "a", "b", "c", "d")
    scenes = topic_scenes(rng, "x", 70, always=everywhere) + topic_scenes(rng, "y", 30, always=everywhere)
    scenes += topic_scenes(rng, "z", 400, always=everywhere[1:])
    _, smaller = Engine.from_label_sets(scenes).senses("cue", solver="top-n")
    assert topics_in(smaller.scene.imagined) == {"y"}


@pytest.mark.parametrize(
    ("corpus", "cue", "marks"),
    [
        ("tate", "mouse", {"potter, beatrix, 'the tailor of gloucester'"}),
        ("tate", "moonlight", {"canal", "river", "castle"}),
        ("ade20k", "briefcase", {"sidewalk", "road"}),
        ("ade20k", "newspaper", {"sidewalk", "road"}),
    ],
)
def test_a_second_senses_scene_is_of_that_sense(corpus, cue, marks):
    graph = in_memory(real_graph(corpus))
    neighbourhood = graph.neighbourhood(graph.find([cue]))
    _, second = find_senses(neighbourhood)
    assert marks & {graph.labels[label] for label in merged_words.scene_of(second, neighbourhood)}


def test_senses_are_well_formed_for_any_cues(demo):
    rng = np.random.default_rng(0)
    common = np.flatnonzero(demo.label_images >= 8)
    requests = [[label] for label in range(0, len(demo.labels), 5)]
    requests += [rng.choice(common, count, replace=False) for count in (1, 2, 3) * 50]
    for cues in requests:
        neighbourhood = demo.neighbourhood(cues)
        senses = find_senses(neighbourhood)
        shares = [sense.share for sense in senses]
        assert shares == sorted(shares, reverse=True)
        assert sum(shares) == pytest.approx(1)
        assert len(senses) > 1 or senses[0].pool.all()
        for sense in senses:
            assert min(4, len(sense.pool)) <= len(set(sense.typical)) == len(sense.typical) <= 8
            assert set(sense.typical) <= set(neighbourhood.pool[sense.pool])


def test_merging_two_labels_equals_respelling_one():
    graph = demo_graph()
    a, b = graph.labels.index("bed"), graph.labels.index("beach")
    merged = merged_words.merged(graph, a, b)
    respelt = graph_of([["bed" if label == "beach" else label for label in scene] for scene in SCENES])
    others = np.delete(np.arange(len(graph.labels)), b)
    assert np.array_equal(merged.label_images[others], respelt.label_images)
    assert (merged.pair_images[others][:, others] != respelt.pair_images).nnz == 0


@pytest.mark.long
@pytest.mark.parametrize(("corpus", "back", "split"), [("ade20k", 0.88, 0.18), ("tate", 0.73, 0.14)])
def test_accuracy_is_as_documented(corpus, back, split):
    figures = merged_words.measure(real_graph(corpus), "fresh", samples=300, seed=1)
    assert np.mean(figures["both senses back"]) == pytest.approx(back, abs=0.02)
    assert np.mean(figures["  only in the other's images"]) < 0.02
    assert np.mean(figures["unmerged labels split"]) == pytest.approx(split, abs=0.02)


def test_labels_that_both_senses_have_do_not_hide_them():
    kitchen, bathroom = named_senses(in_memory(real_graph("ade20k")), "sink")
    assert "stove" in kitchen[1]
    assert "toilet" in bathroom[1]
    assert "toilet" not in kitchen[2]


def test_a_sense_is_named_by_its_place_if_it_has_one():
    rng = np.random.default_rng(0)
    scenes = topic_scenes(rng, "x", 70, always=("cue", "kitchen")) + topic_scenes(rng, "y", 30)
    engine = Engine.from_label_sets([*scenes, [*scenes[-1], "beach"]])
    assert [sense.place for sense in engine.senses("cue")] == ["kitchen", None]
