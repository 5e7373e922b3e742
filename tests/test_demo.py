"""The corpus that ships in the package."""

import os
import subprocess
import sys

import numpy as np
import pytest

from reverie_graph.corpus import ReadOptions, read_corpus
from reverie_graph.demo import habits
from reverie_graph.demo.notation import world
from reverie_graph.labels import normalise
from reverie_graph.vocabulary import senses
from reverie_server import Engine
from tests.support.corpora import demo_graph, packaged_demo
from tests.support.demo import SMALL_DEMO, TWO_SENSES


@pytest.fixture(scope="module")
def engine():
    with Engine.over(packaged_demo(), "demo") as engine:
        yield engine


@pytest.fixture(scope="module")
def images(engine):
    return list(engine.images())


def holding(images, *labels):
    return [image for image in images if set(labels) <= set(image.labels)]


def test_it_is_broad_and_quick_to_store():
    graph = packaged_demo().graph
    assert len({view.place for view in world().views}) >= 250
    assert len(graph.labels) >= 2500
    assert graph.edges < 250_000
    assert not packaged_demo().summary.warnings


def test_it_has_every_label_of_its_source_and_of_the_earlier_demo():
    labels = set(packaged_demo().graph.labels)
    assert labels == set(habits().sights) >= set(demo_graph().labels)
    assert all(label == normalise(label) for label in labels)
    assert [label for label in labels if not senses(label)] == []


def test_every_holder_is_in_its_view():
    for label, sights in habits().sights.items():
        for sight in sights:
            assert sight.things[label].holder in {"", *sight.chances}, (sight.place, label)


def test_another_process_generates_the_same_graph():
    program = "from reverie_graph.corpus import read_corpus; print(read_corpus('demo').graph.version)"
    printed = subprocess.check_output(
        [sys.executable, "-c", program], env=os.environ | {"PYTHONHASHSEED": "1"}
    )
    assert printed.decode().strip() == packaged_demo().graph.version


def test_it_takes_read_options_and_mixes_with_files():
    graph = read_corpus(["demo", SMALL_DEMO], ReadOptions(min_labels=6)).graph
    large = np.diff(packaged_demo().graph.images.has_label.indptr) >= 6
    assert graph.total_images == large.sum() + demo_graph().total_images


@pytest.mark.parametrize("word", TWO_SENSES)
def test_both_senses_are_common_and_a_scene_keeps_to_one(engine, images, word):
    first, second = TWO_SENSES[word]
    assert min(len(holding(images, word, first)), len(holding(images, word, second))) >= 6
    assert not holding(images, word, first, second)
    assert holding(images, word, *engine.imagine(word).imagined)
    assert len(engine.senses(word)) >= 2


def test_a_mouse_is_first_the_computer_kind(engine):
    assert set(engine.imagine("mouse").imagined) == {"keyboard", "monitor", "desk", "screen"}
    assert "cheese" in engine.imagine("mouse", sense=2).imagined


@pytest.mark.parametrize(
    ("label", "place"),
    [("dog", "park"), ("cat", "living room"), ("kettle", "kitchen"), ("towel", "bathroom")],
)
def test_a_thing_is_most_often_in_its_ordinary_place(images, label, place):
    commonest, weight = next(iter(habits().places(label).items()))
    assert commonest == place
    assert len(holding(images, label, place)) == pytest.approx(weight, rel=0.2)


def test_company_settles_how_many_there_are():
    assert habits().count("chair", ["meeting room"]) > habits().count("chair", ["bedroom"]) == 1
    assert (habits().count("unheard of"), habits().places("unheard of")) == (1, {})


@pytest.mark.parametrize(("label", "holder"), [("pillow", "bed"), ("keyboard", "desk"), ("cushion", "sofa")])
def test_things_rest_on_their_holders(images, label, holder):
    assert max(habits().relations[label].items(), key=lambda item: item[1])[0] == ("on", holder)
    rests = [
        any(left <= (box[0] + box[2]) / 2 <= right and box[3] <= bottom for left, _, right, bottom in holders)
        for image in holding(images, label, holder)
        for holders in [image.boxes[holder]]
        for box in image.boxes[label]
    ]
    assert np.mean(rests) > 0.9


def test_a_second_label_for_an_object_lies_where_the_first_does(images):
    pairs = [
        (image.boxes["table"][0], image.boxes["dining table"][0])
        for image in holding(images, "dining table", "dinner")
    ]
    assert np.median([np.abs(np.subtract(*pair)).max() for pair in pairs]) < 0.1
    assert ("as", "table") not in habits().relations.get("dining table", {})


def test_several_things_have_several_boxes_and_a_place_has_none(images):
    rooms = holding(images, "dining room", "chair")
    assert np.median([len(image.boxes["chair"]) for image in rooms]) >= 3
    assert not any("dining room" in image.boxes for image in rooms)


@pytest.mark.parametrize(
    ("text", "labels", "relations"),
    [
        ("a man skiing", ("man", "ski"), [("man", "on", "ski")]),
        ("a man rowing a boat", ("man", "boat"), [("man", "in", "boat")]),
        ("a beach with no people skiing", ("beach",), []),
        ("a woman cooking", ("woman", "kitchen"), []),
        ("a woman cooking in the garden", ("woman", "garden"), []),
        ("a woman ironing", ("woman", "ironing board"), [("woman", "near", "ironing board")]),
        ("a man walking his dog", ("man", "dog"), [("man", "beside", "dog")]),
        ("a birthday party", ("birthday",), []),
        ("a dog meeting a cat", ("dog", "cat"), []),
        ("a car outside a shop", ("car", "shop"), [("car", "in front of", "shop")]),
    ],
)
def test_an_activity_brings_its_gear_or_its_place(engine, text, labels, relations):
    description = engine.resolve(text).description
    assert (description.labels, list(description.relations)) == (labels, relations)


@pytest.mark.parametrize(
    ("text", "relations"),
    [
        ("a cake with candles on a table", {("cake", "on", "table")}),
        ("a basket with eggs on a bench", {("egg", "in", "basket"), ("basket", "on", "bench")}),
        ("a plate with two eggs", {("egg", "on", "plate")}),
        ("a basket with eggs beside it", {("egg", "beside", "basket")}),
        ("a bottle with two glasses", set()),
        ("a desk with a lamp on a shelf", {("lamp", "on", "shelf")}),
    ],
)
def test_a_vessel_with_things_holds_them_and_is_what_the_text_places(engine, text, relations):
    assert set(engine.resolve(text).description.relations) == relations
