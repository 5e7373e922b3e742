"""A thing looks as its place requires, and a small subject is seen from near."""

from itertools import pairwise

import pytest

from reverie import Description
from tests.support.boxed import area, centre, shared


def picture(engine, asked, imagined=(), **more):
    layout = engine.layout(description=Description([*asked, *imagined], imagined=imagined, **more))
    return layout, {each.id: each for each in layout.objects}


def height(each):
    return each.box.ymax - each.box.ymin


def test_a_small_subject_is_on_a_table_top_with_the_room_behind(bare):
    layout, found = picture(bare, ["cup"], ["table", "chair", "person"])
    top = layout.backdrop[-1]
    assert (top.drawing, top.box) == ("tabletop", found["table"].box)
    assert found["cup"].box.ymax > top.box.ymin and area(found["cup"].box) > 0.01
    assert found["cup"].depth < top.depth < min(found["chair"].depth, found["person"].depth)


def test_a_cup_on_a_table_that_was_asked_for_is_no_bucket(bare):
    _, found = picture(bare, ["cup", "table"], ["person", "sofa"], relations=[("cup", "on", "table")])
    assert height(found["cup"]) < 0.25 * height(found["table"])


@pytest.mark.parametrize("subject", ["watch", "glasses", "face", "tie"])
def test_a_small_worn_subject_brings_its_wearer_near(bare, subject):
    _, found = picture(bare, [subject], ["person"])
    assert (found["person"].drawing, found["person"].box.ymax) == ("person cropped", pytest.approx(1))
    assert area(found[subject].box) > 0.01


def test_a_crowded_sofa_gets_no_table_for_its_cushions(bare):
    layout, found = picture(
        bare, ["dog", "sofa"], ["cushion"], counts={"cushion": 4}, relations=[("dog", "on", "sofa")]
    )
    assert {each.owner for each in layout.objects if each.label == "cushion"} == {"sofa"}
    assert found["dog"].drawing == "dog lying" and {each.sort for each in layout.backdrop} == {"stuff"}


@pytest.mark.parametrize(("cloth", "furniture"), [("tablecloth", "table"), ("sheet", "bed")])
def test_a_cloth_is_spread(bare, cloth, furniture):
    _, found = picture(bare, [cloth, furniture])
    assert found[cloth].drawing == "cloth"
    assert shared(found[cloth].box, found[furniture].box) > 0.25 * area(found[furniture].box)


@pytest.mark.parametrize(("thing", "vessel"), [("cat", "box"), ("egg", "basket"), ("child", "bathtub")])
def test_what_is_in_a_vessel_looks_out_over_its_rim(bare, thing, vessel):
    layout, found = picture(bare, [thing, vessel], relations=[(thing, "in", vessel)])
    assert found[thing].depth > found[vessel].depth and not layout.unmet


def test_people_sit_at_a_table_and_chairs_hide_nothing_of_it(bare):
    _, found = picture(bare, ["man", "desk"], ["chair"], relations=[("man", "near", "desk")])
    assert found["man"].drawing == "man sitting" and found["chair"].depth > found["desk"].depth


def test_clothes_hang_or_lie_folded_and_an_imagined_outfit_gets_a_wearer(bare):
    layout, found = picture(bare, ["shirt", "shoe", "bedroom"])
    assert found["shirt"].box.ymax < layout.backdrop[0].box.ymax < found["shoe"].box.ymax
    assert picture(bare, ["shirt", "bed"], relations=[("shirt", "on", "bed")])[1]["shirt"].drawing != "shirt"
    layout, found = picture(bare, ["bench"], ["shirt", "jeans"])
    assert found["shirt"].owner == found["jeans"].owner == layout.backdrop[-1].id == "person"


def test_a_car_before_a_house_keeps_to_the_road(bare):
    layout, found = picture(bare, ["car", "house"], ["road"], relations=[("car", "in front of", "house")])
    assert found["road"].box.ymin < found["car"].box.ymax <= found["road"].box.ymax and not layout.unmet


def test_a_road_sign_s_box_is_its_head(bare):
    layout, found = picture(bare, ["stop sign", "car"])
    pole = layout.backdrop[-1]
    assert pole.drawing == "pole" and pole.box.ymin == pytest.approx(found["stop sign"].box.ymax, abs=0.02)
    assert centre(found["stop sign"].box)[1] < centre(found["car"].box)[1]


@pytest.mark.parametrize("fixture", ["door", "window", "fireplace"])
@pytest.mark.parametrize("thing", ["shoe", "cat", "chair", "man"])
@pytest.mark.parametrize("relation", ["beside", "left of", "in front of"])
def test_a_fixture_stays_in_its_wall_and_its_neighbour_on_the_floor(bare, fixture, thing, relation):
    layout, found = picture(bare, [thing, fixture], ["living room"], relations=[(thing, relation, fixture)])
    floor = layout.backdrop[0].box.ymax
    assert found[fixture].box.ymax <= floor + 0.01 < found[thing].box.ymax and not layout.unmet


def test_a_door_in_the_street_has_a_wall(bare):
    layout, _ = picture(bare, ["bicycle", "door"], ["street"], relations=[("bicycle", "beside", "door")])
    assert [each.drawing for each in layout.backdrop] == ["brick", "pavement"]


@pytest.mark.parametrize("far", ["forest", "mountain", "hill"])
def test_what_is_in_a_distant_landscape_stands_on_the_ground_before_it(bare, far):
    layout, found = picture(bare, ["tent", far], ["sky"], relations=[("tent", "in", far)])
    assert found["tent"].box.ymax > found[far].box.ymax and not layout.unmet


@pytest.mark.parametrize(("thing", "relation"), [("bridge", "above"), ("man", "in"), ("dog", "in")])
def test_what_is_in_a_river_has_it_in_front(bare, thing, relation):
    layout, found = picture(bare, [thing, "river"], ["grass"], relations=[(thing, relation, "river")])
    assert found["river"].box.ymin < found[thing].box.ymax < found["river"].box.ymax == 1
    assert found[thing].drawing.endswith("cropped") == (thing != "bridge") and not layout.unmet


@pytest.mark.parametrize("place", ["shop", "cafe", "school"])
def test_a_place_is_a_building_from_outside_and_a_room_from_inside(bare, place):
    outside = bare.layout(text=f"a man outside a {place}")
    assert outside.backdrop[0].drawing == "sky" and not outside.caption and not outside.unmet
    inside = bare.layout(text=f"a man at a {place}")
    assert inside.backdrop[0].drawing == "wall" and inside.caption == (place,)


def test_a_part_brings_its_owner_and_flowers_go_in_their_vase(bare):
    layout, found = picture(bare, ["bedroom"], ["lampshade", "vase", "flower"])
    assert found["lampshade"].owner == "lamp" in [each.drawing for each in layout.backdrop]
    assert shared(found["flower"].box, found["vase"].box) > 0


@pytest.mark.parametrize("subject", ["shoelace", "watch", "buckle"])
def test_a_cropped_wearer_loses_what_is_low_and_never_the_subject(bare, subject):
    others = [label for label in ("person", "shoe", "shoelace", "belt") if label != subject]
    layout, _ = picture(bare, [subject], others)
    assert subject not in layout.caption and ("shoe" in layout.caption) == ("shoelace" in layout.caption)


@pytest.mark.parametrize(
    ("thing", "holder"),
    [("coat", "hook"), ("dress", "hanger"), ("towel", "towel rack"), ("shirt", "washing line")],
)
def test_a_thing_hangs_from_a_hook_or_a_line(bare, thing, holder):
    layout, found = picture(bare, [thing, holder], relations=[(thing, "on", holder)])
    assert found[holder].box.ymin < found[thing].box.ymin < centre(found[holder].box)[1] + 0.02
    assert found[thing].drawing != "folded clothes" and not layout.unmet


def test_a_bird_perches_on_a_line(bare):
    _, found = picture(bare, ["bird", "washing line"], relations=[("bird", "on", "washing line")])
    assert found["bird"].box.ymin < found["washing line"].box.ymin < found["bird"].box.ymax


def test_a_tree_on_a_beach_is_a_palm_and_a_lamp_on_the_floor_is_tall(bare):
    assert picture(bare, ["tree", "beach"])[1]["tree"].drawing == "palm"
    assert picture(bare, ["tree", "park"])[1]["tree"].drawing == "tree"
    for relation, drawing in ("beside", "floor lamp"), ("on", "lamp"):
        _, found = picture(bare, ["lamp", "desk"], relations=[("lamp", relation, "desk")])
        assert found["lamp"].drawing == drawing


def test_a_cake_has_as_many_candles_as_were_asked_for(bare):
    _, found = picture(bare, ["cake", "candle"], counts={"candle": 5})
    cake, candles = found.pop("cake"), sorted(found.values(), key=lambda each: each.box.xmin)
    assert [each.drawing for each in candles] == ["candle"] * 5
    assert all(left.box.xmax <= right.box.xmin for left, right in pairwise(candles))
    assert all(shared(each.box, cake.box) > 0 and each.box.ymin < cake.box.ymin for each in candles)


def test_a_held_broom_reaches_the_ground(bare):
    _, found = picture(bare, ["man", "broom"], relations=[("man", "holding", "broom")])
    assert found["broom"].box.ymax == pytest.approx(found["man"].box.ymax, abs=0.03)


def test_a_snowman_stands_on_snow_unless_other_ground_is_named(bare):
    assert "snow" in [each.drawing for each in picture(bare, ["snowman", "garden"])[0].backdrop]
    assert "snow" not in [each.drawing for each in picture(bare, ["snowman", "grass"])[0].backdrop]


@pytest.mark.parametrize("relation", ["near", "beside"])
def test_nobody_behind_a_table_seems_to_stand_on_it(bare, relation):
    more = {"counts": {"chair": 4, "person": 2}, "relations": [("chair", relation, "table")]}
    _, found = picture(bare, ["chair", "table"], ["person", "wall"], **more)
    table = found["table"].box
    for person in found["person"].box, found["person#2"].box:
        assert not table.xmin < centre(person)[0] < table.xmax or abs(person.ymax - table.ymin) > 0.04


def test_a_laptop_that_someone_uses_stays_on_its_table(bare):
    _, found = picture(bare, ["woman", "laptop"], ["table"], relations=[("woman", "near", "laptop")])
    assert found["laptop"].box.ymax == pytest.approx(found["table"].box.ymin, abs=0.05)
