"""The demo's boxes, and the pictures that they give."""

from itertools import product

import numpy as np
import pytest

from tests.support.boxed import Placer
from tests.support.demo import IMAGES, TWO_SENSES

PICTURES = [{label: box for label, (box,) in image["boxes"].items()} for image in IMAGES]


@pytest.fixture(scope="module")
def placer():
    return Placer.of(PICTURES)


@pytest.mark.parametrize("word", TWO_SENSES)
def test_a_word_is_placed_by_the_sense_that_its_company_shows(placer, word):
    def shape(box):
        return np.array([box[2] - box[0], box[1], box[3]])

    senses = [[each for each in PICTURES if {word, mark} <= each.keys()] for mark in TWO_SENSES[word]]
    usual = [np.median([shape(picture[word]) for picture in pictures], axis=0) for pictures in senses]
    for sense, pictures in enumerate(senses):
        for picture in pictures[:3]:
            placed = shape(placer.layout(list(picture)).boxes[word])
            assert np.abs(placed - usual).sum(axis=1).argmin() == sense, list(picture)


@pytest.mark.parametrize(
    ("scene", "relation"),
    [
        ("mouse keyboard monitor desk screen", ("screen", "inside", "monitor")),
        ("mouse keyboard monitor desk screen", ("keyboard", "beside", "mouse")),
        ("mouse cheese whiskers tail crumbs", ("mouse", "larger", "cheese")),
        ("bat wing moon castle tower", ("bat", "above", "castle")),
        ("trunk tree bark branch leaf", ("trunk", "inside", "tree")),
        ("dog beach sea sky", ("sky", "above", "beach")),
    ],
)
def test_scenes_look_right(placer, scene, relation):
    assert relation in [shown[:3] for shown in placer.layout(scene.split()).relations]


def test_the_screen_goes_wherever_the_monitor_is_dragged(placer):
    for x, y in product(np.linspace(0, 0.62, 6), np.linspace(0, 0.6, 4)):
        pinned = {"monitor": (x, y, x + 0.38, y + 0.4)}
        layout = placer.layout(["mouse", "keyboard", "monitor", "desk", "screen"], pinned=pinned)
        assert ("screen", "inside", "monitor") in [shown[:3] for shown in layout.relations], pinned
