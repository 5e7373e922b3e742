"""The corpus that ships in the package."""

from collections import Counter

import pytest

from reverie_graph.labels import normalise
from reverie_server import Engine
from tests.support.corpora import demo_graph
from tests.support.demo import ROWS, SCENES, TWO_SENSES


def scenes_holding(*labels):
    return sum(scene.issuperset(labels) for scene in SCENES)


@pytest.fixture(scope="module")
def engine():
    with Engine.from_label_sets(SCENES) as engine:
        yield engine


def test_scenes_are_many_and_all_different():
    assert len({frozenset(scene) for scene in SCENES}) == len(ROWS) >= 450
    assert [row[0] for row in ROWS] == [f"demo-{number:03}" for number in range(1, len(ROWS) + 1)]


def test_each_scene_has_six_to_ten_clean_labels():
    for image, *labels in ROWS:
        assert 6 <= len(set(labels)) == len(labels) <= 10, image
        assert all(label and label == normalise(label) for label in labels), image


def test_the_reader_keeps_every_scene():
    graph = demo_graph()
    counted = Counter(label for scene in SCENES for label in scene)
    assert graph.total_images == len(SCENES)
    assert dict(zip(graph.labels, graph.label_images, strict=True)) == counted


@pytest.mark.parametrize("word", TWO_SENSES)
def test_both_senses_are_common_and_never_meet(word):
    first, second = TWO_SENSES[word]
    assert scenes_holding(word, first) >= 6
    assert scenes_holding(word, second) >= 6
    assert scenes_holding(word, first, second) == 0


@pytest.mark.parametrize("word", ["mouse", "bank", "bat", "bow", "crane", "nail", "seal", "tank", "trunk"])
def test_top_n_mixes_the_senses(engine, word):
    assert set(TWO_SENSES[word]) <= set(engine.imagine(word, solver="top-n", seed=0).imagined)


def test_a_search_keeps_mouse_to_one_sense(engine):
    for seed in range(5):
        assert scenes_holding("mouse", *engine.imagine("mouse", solver="evidence", seed=seed).imagined)
