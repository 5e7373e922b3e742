"""Layouts, on a made-up street and on random boxes."""

import math

import numpy as np
import pytest

from reverie_server.layout.layout import METHODS
from tests.support.boxed import Placer, random_box, random_pictures

SCENE = ["shirt", "sky", "person", "road"]


def street(rng):
    """Return a picture of someone anywhere on the road, in a shirt."""
    horizon, height = rng.uniform(0.3, 0.5), rng.uniform(0.25, 0.45)
    x, y, width = rng.uniform(0.05, 0.75), rng.uniform(0.4, 0.5), height * 0.4
    return {
        "sky": (0, 0, 1, horizon),
        "road": (0, horizon, 1, 1),
        "person": (x, y, x + width, y + height),
        "shirt": (x + 0.1 * width, y + 0.15 * height, x + 0.9 * width, y + 0.5 * height),
        "mood": None,
    }


@pytest.fixture(scope="module")
def placer():
    rng = np.random.default_rng(0)
    alone = [{"moon": (0.7, 0.05, 0.8, 0.15)}, {"drain": (0.4, 0.85, 0.6, 0.95)}]
    return Placer.of([street(rng) for _ in range(200)] + alone)


def shown(layout):
    return {relation[:3] for relation in layout.relations}


def test_the_typical_layout_shows_what_is_usual(placer):
    layout = placer.layout(SCENE)
    assert list(layout.boxes) == SCENE
    assert layout.order == ["road", "sky", "person", "shirt"]
    assert layout.boxes["sky"] == pytest.approx((0, 0, 1, 0.4), abs=0.05)
    assert {("sky", "above", "road"), ("shirt", "inside", "person")} <= shown(layout)
    assert ("person", "larger", "shirt", 1.0, 200) in layout.relations


def test_a_relation_says_how_seldom_the_corpus_agrees(placer):
    upside_down = placer.layout(["sky", "road"], pinned={"sky": (0, 0.6, 1, 1), "road": (0, 0, 1, 0.6)})
    assert upside_down.relations[0] == ("road", "above", "sky", 0.0, 200)
    level = placer.layout(["sky", "road"], pinned={"sky": (0, 0, 0.5, 1), "road": (0.5, 0, 1, 1)})
    assert level.relations == [("road", "beside", "sky", 0.0, 200)]


@pytest.mark.parametrize("person", [(0.1, 0.45, 0.24, 0.8), (0.85, 0.02, 0.95, 0.25), (0.3, 0.05, 0.7, 1)])
def test_the_others_follow_a_pinned_box_even_to_a_new_place(placer, person):
    layout = placer.layout(SCENE, pinned={"person": person})
    assert {("shirt", "inside", "person"), ("sky", "above", "road")} <= shown(layout)
    assert layout.boxes["sky"][1] < 0.05


def test_a_backdrop_makes_way_for_another(placer):
    road = placer.layout(["sky", "road"], pinned={"sky": (0, 0, 1, 0.8)}).boxes["road"]
    assert road == pytest.approx((0, 0.8, 1, 1), abs=0.1)


def test_labels_that_never_met_keep_their_own_places(placer):
    layout = placer.layout(["drain", "moon"])
    assert layout.boxes["moon"][3] < 0.4 < 0.6 < layout.boxes["drain"][1]
    assert layout.relations == []


def test_labels_without_boxes_are_flagged_and_kept_apart(placer):
    layout = placer.layout(["mood", *SCENE, "air"])
    assert layout.without_boxes == ["mood", "air"]
    assert {label: layout.boxes[label] for label in SCENE} == placer.layout(SCENE).boxes
    assert layout.boxes["mood"] != layout.boxes["air"]
    assert placer.layout(["mood"]).boxes["mood"] == pytest.approx((0.42, 0.42, 0.58, 0.58))


def test_a_label_that_keeps_to_one_side_is_not_mirrored():
    placer = Placer.of([{"port": (0.1, 0.4, 0.3, 0.6), "starboard": (0.7, 0.4, 0.9, 0.6)}] * 30)
    for temperature in (0, 0.5, 1):
        boxes = placer.layout(["port", "starboard"], temperature=temperature, seed=1).boxes
        assert boxes["port"][2] < 0.5 < boxes["starboard"][0]


def test_a_label_that_always_fills_the_width_leaves_no_sliver_beside_it():
    placer = Placer.of([{"sky": (0, 0, 1, 0.3 + number / 100)} for number in range(20)])
    for seed in range(30):
        assert placer.layout(["sky"], temperature=1, seed=seed).boxes["sky"][:3] == (0, 0, 1)


def test_temperature_takes_layouts_further_from_the_typical_one(placer):
    def spread(temperature):
        fresh = [placer.layout(SCENE, temperature=temperature, seed=seed).boxes for seed in range(40)]
        assert len({boxes["shirt"] for boxes in fresh}) == (40 if temperature else 1)
        return np.abs([np.subtract(boxes["sky"], typical["sky"]) for boxes in fresh]).mean()

    typical = placer.layout(SCENE).boxes
    assert 0 == spread(0) < spread(0.1) < spread(0.5) < spread(1) < spread(4)


def test_fresh_layouts_are_plausible(placer):
    fresh = [shown(placer.layout(SCENE, temperature=1, seed=seed)) for seed in range(50)]
    assert sum({("sky", "above", "road"), ("shirt", "inside", "person")} <= each for each in fresh) >= 45


def test_soilie_puts_each_label_at_its_offset_from_the_cue():
    placer = Placer.of([{"table": (0.1, 0.6, 0.5, 0.8), "lamp": (0.45, 0.3, 0.55, 0.5)}] * 3)
    boxes = placer.layout(["table", "lamp"], method="soilie").boxes
    assert boxes["table"] == pytest.approx((0.3, 0.4, 0.7, 0.6), abs=0.01)
    assert boxes["lamp"] == pytest.approx((0.65, 0.1, 0.75, 0.3), abs=0.05)
    boxes = placer.layout(["lamp", "table"], method="soilie", pinned={"lamp": (0.7, 0, 0.8, 0.2)}).boxes
    assert boxes["table"] == pytest.approx((0.35, 0.3, 0.75, 0.5), abs=0.05)


@pytest.mark.parametrize("seed", range(4))
def test_any_layout_is_sound_and_repeatable(seed):
    rng, names = np.random.default_rng(seed), list("abcdefg")
    placer = Placer.of(random_pictures(rng, names, 4**seed))
    for _ in range(40):
        labels = rng.permutation(names)[: rng.integers(8)].tolist()
        speck = 0.0, 0.0, 1e-200, 1e-200
        pinned = {
            name: random_box(rng) if rng.random() < 0.9 else speck for name in labels if rng.random() < 0.3
        }
        temperature, method = rng.choice([0, 0.3, 1, 5, math.inf]), rng.choice(METHODS)
        options = {"pinned": pinned, "temperature": temperature, "method": method, "seed": 1}
        layout = placer.layout(labels, **options)
        assert layout.boxes.items() >= pinned.items()
        assert sorted(layout.order) == sorted(layout.boxes) == sorted(labels)
        assert all(0 <= x0 < x1 <= 1 and 0 <= y0 < y1 <= 1 for x0, y0, x1, y1 in layout.boxes.values())
        again = placer.layout(labels if method == "soilie" else labels[::-1], **options)
        assert (again.boxes, again.order, again.relations) == (layout.boxes, layout.order, layout.relations)


@pytest.mark.parametrize(
    ("options", "cause"),
    [
        ({"method": "best"}, "relations or soilie"),
        ({"temperature": -1}, "0 or more"),
        ({"temperature": math.nan}, "0 or more"),
        ({"pinned": {"moon": (0, 0, 1, 1)}}, "label of the layout"),
        ({"pinned": {"sky": (0, 0, 640, 200)}}, "from 0 to 1"),
        ({"pinned": {"sky": (0.5, 0, 0.5, 1)}}, "not empty"),
        ({"pinned": {"sky": (0, math.nan, 1, 1)}}, "from 0 to 1"),
    ],
)
def test_bad_options_are_refused(placer, options, cause):
    with pytest.raises(ValueError, match=cause):
        placer.layout(SCENE, **options)
