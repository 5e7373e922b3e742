"""Layouts are well formed, and follow the corpus where it knows better than the vocabulary."""

from itertools import combinations

import numpy as np
import pytest

from reverie_server import Engine
from tests.support.boxed import area, centre, overlap, shared
from tests.support.corpora import shared_file

SCENE = ["shirt", "sky", "person", "road"]


def street(rng):
    """Return a picture of someone anywhere on the road, in a shirt, under a made-up thing."""
    horizon, height = rng.uniform(0.3, 0.5), rng.uniform(0.25, 0.45)
    x, y, width = rng.uniform(0.05, 0.75), rng.uniform(0.4, 0.5), height * 0.4
    return {
        "sky": (0, 0, 1, horizon),
        "road": (0, horizon, 1, 1),
        "person": (x, y, x + width, y + height),
        "shirt": (x + 0.1 * width, y + 0.15 * height, x + 0.9 * width, y + 0.5 * height),
        "zarg": (0.7, 0.05, 0.8, 0.15),
    }


@pytest.fixture(scope="module")
def streets():
    rng = np.random.default_rng(0)
    with Engine.from_label_sets([street(rng) for _ in range(200)]) as engine:
        yield engine


def shown(layout):
    return {(each.label, each.relation, each.other): (each.share, each.images) for each in layout.relations}


def test_a_layout_says_how_often_the_corpus_agrees(streets):
    usual = shown(streets.layout(SCENE))
    assert usual["sky", "above", "road"] == usual["shirt", "inside", "person"] == (1, 200)
    upside_down = streets.layout(["sky", "road"], pinned={"sky": (0, 0.6, 1, 1), "road": (0, 0, 1, 0.6)})
    assert shown(upside_down)["road", "above", "sky"] == (0, 200)


@pytest.mark.parametrize("person", [(0.1, 0.45, 0.24, 0.8), (0.85, 0.02, 0.95, 0.25), (0.3, 0.05, 0.7, 1)])
def test_clothes_follow_a_pinned_wearer(streets, person):
    assert ("shirt", "inside", "person") in shown(streets.layout(SCENE, pinned={"person": person}))


def test_a_backdrop_makes_way_for_another(streets):
    road = streets.layout(["sky", "road"], pinned={"sky": (0, 0, 1, 0.65)}).boxes["road"]
    assert road.ymin >= 0.65 and road.ymax == 1


def test_a_label_that_the_vocabulary_lacks_lies_as_the_corpus_has_it(streets):
    assert streets.layout([*SCENE, "zarg"]).boxes["zarg"] == pytest.approx((0.7, 0.05, 0.8, 0.15), abs=0.03)


def test_a_missing_object_is_found_where_the_corpus_has_it(streets):
    real = street(np.random.default_rng(1))
    for label in "person", "sky", "zarg":
        found = streets.layout(label, {other: box for other, box in real.items() if other != label})
        assert overlap(found.boxes[label], real[label]) > 0.5


def test_counts_are_learned_from_the_corpus_and_the_company():
    def boxes(count):
        return [(0.1 * at, 0.5, 0.1 * at + 0.09, 0.8) for at in range(count)]

    rooms = [{"table": boxes(1), "chair": boxes(4)}, {"bed": boxes(1), "chair": boxes(1)}] * 60
    with Engine.from_label_sets(rooms) as engine:
        for cue, chairs in ("table", 4), ("bed", 1):
            assert engine.imagine(cue, layout=True).layout.description.counts == {cue: 1, "chair": chairs}
        assert len(engine.layout(["table", "chair"]).objects) == 2


def test_soilie_puts_each_label_at_its_offset_from_the_cue():
    with Engine.from_label_sets(
        [{"table": (0.1, 0.6, 0.5, 0.8), "lamp": (0.45, 0.3, 0.55, 0.5)}] * 3
    ) as engine:
        boxes = engine.layout(["table", "lamp"], method="soilie").boxes
        assert boxes["table"] == pytest.approx((0.3, 0.4, 0.7, 0.6), abs=0.01)
        assert boxes["lamp"] == pytest.approx((0.65, 0.1, 0.75, 0.3), abs=0.05)
        boxes = engine.layout(["lamp", "table"], method="soilie", pinned={"lamp": (0.7, 0, 0.8, 0.2)}).boxes
        assert boxes["table"] == pytest.approx((0.35, 0.3, 0.75, 0.5), abs=0.05)


def test_a_graph_without_boxes_gets_a_picture_and_a_caption(bare):
    layout = bare.layout(["cat", "table", "kitchen", "turner, joseph"])
    assert layout.caption == ("kitchen", "turner, joseph")
    assert all(each.from_vocabulary for each in layout.objects) and layout.backdrop[0].drawing == "wall"
    assert [band.drawing for band in bare.layout(["cat", "beach"]).backdrop] == ["sky", "sea", "sand"]
    assert bare.layout(["cat", "street", "night"]).night


@pytest.mark.parametrize("temperature", [0, 1])
def test_things_rest_on_their_holders_and_each_has_its_own(engine, temperature):
    labels = ["bed", "pillow", "table", "cup", "person", "person", "shirt", "shirt"]
    found = {each.id: each for each in engine.layout(labels, temperature=temperature, seed=1).objects}
    assert (found["pillow"].owner, found["cup"].owner) == ("bed", "table")
    assert found["cup"].box.ymax == pytest.approx(found["table"].box.ymin, abs=0.02)
    assert {found["shirt"].owner, found["shirt#2"].owner} == {"person", "person#2"}
    for shirt in found["shirt"], found["shirt#2"]:
        wearer = found[shirt.owner].box
        assert shirt.box.ymin > wearer.ymin + 0.14 * (wearer.ymax - wearer.ymin)
        assert shared(shirt.box, wearer) > 0.9 * area(shirt.box) and shirt.depth < found[shirt.owner].depth


def test_a_wheel_is_low_on_one_of_two_cars(engine):
    found = {each.id: each for each in engine.layout(["car", "car", "wheel"]).objects}
    wheel, car = found["wheel"].box, found[found["wheel"].owner].box
    assert shared(wheel, car) > 0.9 * area(wheel) and centre(wheel)[1] > centre(car)[1]


def test_what_is_further_away_is_smaller_and_higher(bare):
    people = bare.layout(["person"] * 12 + ["park"]).objects[-12:]
    feet, heights = zip(*((each.box.ymax, each.box.ymax - each.box.ymin) for each in people), strict=True)
    assert list(feet) == sorted(feet) and np.corrcoef(feet, heights)[0, 1] > 0.8


def test_re_rolls_differ_and_stay_well_formed(engine):
    layouts = [engine.layout(["dog", "cow", "tractor"], temperature=1, seed=seed) for seed in range(12)]
    assert np.mean([overlap(a.boxes["dog"], b.boxes["dog"]) for a, b in combinations(layouts, 2)]) < 0.5
    for layout in layouts:
        for behind, before in combinations(layout.objects, 2):
            assert shared(behind.box, before.box) < 0.3 * area(behind.box)


def test_layouts_are_like_vrd_s_unseen_pictures():
    """The floors allow for a small sample. benchmarks/layout.py measures closely."""
    with Engine.from_corpus(shared_file("boxes/vrd.csv")) as engine:
        pictures = [{label: boxes[0] for label, boxes in image.boxes.items()} for image in engine.images()]
    above, larger, missing = [], [], []
    with Engine.from_label_sets(pictures[300:]) as engine:
        for real in (picture for picture in pictures[:300] if 3 <= len(picture) <= 8):
            boxes = engine.layout(list(real)).boxes
            for a, b in combinations(real, 2):
                above.append(
                    (centre(boxes[a])[1] < centre(boxes[b])[1]) == (centre(real[a])[1] < centre(real[b])[1])
                )
                larger.append((area(boxes[a]) > area(boxes[b])) == (area(real[a]) > area(real[b])))
            label = list(real)[len(missing) % len(real)]
            found = engine.layout(label, {other: box for other, box in real.items() if other != label})
            missing.append(overlap(found.boxes[label], real[label]))
    assert np.mean(above) > 0.75 and np.mean(larger) > 0.78 and np.mean(missing) > 0.23


def test_a_small_thing_that_nobody_asked_for_gets_no_close_up():
    with Engine.from_label_sets([["bathroom", "sink", "mirror", "towel", "hairbrush"]]) as engine:
        boxes = engine.imagine("bathroom", layout=True).layout.boxes
    assert area(boxes["hairbrush"]) < area(boxes["sink"]) / 2
