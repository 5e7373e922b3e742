"""Both styles of drawing, judged by their markup and by their pixels."""

import io
import random
from dataclasses import fields
from itertools import combinations
from xml.etree import ElementTree

import pytest
from PIL import Image

from reverie import InvalidArgument
from reverie.layouts import Box, Layout, LayoutObject

STYLES = "picture", "boxes"
PERSON = 0.4, 0.1, 0.604, 0.9


def thing(id, box, drawing=None, **more):
    label = id.partition("#")[0]
    return LayoutObject(id, label, Box(*box), drawing=label if drawing is None else drawing, **more)


BACKDROP = thing("sky", (0, 0, 1, 0.5), sort="stuff"), thing("grass", (0, 0.5, 1, 1), sort="stuff")


def laid_out(*objects, **more):
    blank = dict.fromkeys((field.name for field in fields(Layout)), ())
    usual = {"objects": objects, "backdrop": BACKDROP, "aspect": 4 / 3, "night": False, "pictograms": {}}
    return Layout(**blank | usual | more)


def groups(svg, attribute):
    return {group.get(attribute): group for group in ElementTree.fromstring(svg) if group.get(attribute)}


def corners(group):
    x, y, width, height = (float(group.find("{*}rect").get(key)) for key in ("x", "y", "width", "height"))
    return x, y, x + width, y + height


def apart(a, b):
    return min(a[2] - b[0], b[2] - a[0], a[3] - b[1], b[3] - a[1]) < 0.2


def pixels(layout, width=320, names=False):
    return Image.open(io.BytesIO(layout.to_png(width, names=names))).convert("RGB")


def part(image, left, top, right, bottom):
    return image.crop((left * image.width, top * image.height, right * image.width, bottom * image.height))


def mean(image, *box):
    return part(image, *box).resize((1, 1), Image.Resampling.BOX).getpixel((0, 0))


@pytest.mark.parametrize("style", STYLES)
def test_each_object_is_a_group_in_drawing_order_under_the_names(style):
    layout = laid_out(thing("cat#2", (0, 0.5, 0.1, 0.6)), thing("cat", (0.25, 0.5, 0.75, 0.75)))
    svg = layout.to_svg(style)
    assert list(groups(svg, "data-id")) == ["cat#2", "cat"]
    assert corners(groups(svg, "data-id")["cat"]) == (160, 240, 480, 360)
    assert list(groups(svg, "data-name-of")) == (["cat"] if style == "picture" else ["cat#2", "cat"])
    assert svg.rindex("data-id") < svg.index("data-name-of")
    assert "data-name-of" not in layout.to_svg(style, names=False)


def test_the_diagram_shows_pictograms_and_guesses():
    objects = thing("car", (0.25, 0.5, 0.75, 0.75)), thing("mood", (0.1, 0.1, 0.2, 0.2))
    svg = laid_out(*objects, pictograms={"car": "🚗"}, without_boxes=("mood",)).to_svg("boxes")
    assert [group.findtext("{*}text") for group in groups(svg, "data-id").values()] == ["🚗", None]
    assert [name.findtext("{*}text") for name in groups(svg, "data-name-of").values()] == ["car", "mood ?"]


@pytest.mark.parametrize("style", STYLES)
@pytest.mark.parametrize(
    "label",
    ["<script>alert(1)</script>", '" onload="x', "]]>&amp;'", "\x00\x1b\ud800\u202e", "猫" * 300, "\u0301"],
)
def test_any_label_stays_text(label, style):
    each = LayoutObject(label, label, Box(0, 0, 1, 1), drawing=label, colour=label, owner=label)
    layout = laid_out(each, pictograms={label: label}, caption=(label,))
    elements = list(ElementTree.fromstring(layout.to_svg(style).encode()).iter())
    tags = {element.tag.partition("}")[2] for element in elements}
    assert tags <= {"svg", "g", "rect", "text", "title", "path", "circle", "line"}
    assert not {"id", "style", "onload"} & {key for element in elements for key in element.attrib}
    assert not label.isprintable() or label in {element.get("data-label") for element in elements}
    assert layout.to_png(32, style).startswith(b"\x89PNG")


def scattered(seed):
    rng = random.Random(seed)
    starts = [(0.8 * rng.random(), 0.8 * rng.random()) for _ in range(32)]
    return [(x, y, rng.uniform(x, 1), rng.uniform(y, 1)) for x, y in starts]


@pytest.mark.parametrize("style", STYLES)
@pytest.mark.parametrize(
    "boxes",
    [
        [(0.5, 0.5, 0.501, 0.501)] * 16,
        [(0.999, 0.999, 1, 1)] * 8,
        [(0, 0, 1, 1)] * 32,
        *map(scattered, range(3)),
    ],
)
def test_names_stay_in_the_picture_and_off_each_other(boxes, style):
    svg = laid_out(*(thing(f"label {number}", box, "cat") for number, box in enumerate(boxes))).to_svg(style)
    tags = [corners(name) for name in groups(svg, "data-name-of").values()]
    assert len(tags) == len(boxes)
    assert all(min(tag) >= 0 and tag[2] <= 640.1 and tag[3] <= 480.1 for tag in tags)
    assert all(apart(a, b) for a, b in combinations(tags, 2))


def test_names_hide_no_thing_when_there_is_room():
    boxes = {"table": (0.4, 0.5, 0.98, 0.9), "cup": (0.65, 0.44, 0.7, 0.5), "cat": (0.6, 0.7, 0.77, 0.9)}
    svg = laid_out(*(thing(*each) for each in boxes.items())).to_svg()
    things, names = (map(corners, groups(svg, key).values()) for key in ("data-id", "data-name-of"))
    things = list(things)
    assert all(apart(name, box) for name in names for box in things)


@pytest.mark.parametrize(("colour", "channel"), [("red", 0), ("green", 1), ("blue", 2)])
def test_a_car_has_the_colour_that_was_asked_for(colour, channel):
    door = mean(pixels(laid_out(thing("car", (0.1, 0.4, 0.9, 0.8), colour=colour))), 0.4, 0.6, 0.6, 0.66)
    assert door[channel] > 1.3 * sorted(door)[1]


def test_stuff_that_the_backdrop_lacks_is_painted_as_a_rounded_patch():
    bare, wet = pixels(laid_out()), pixels(laid_out(thing("water", (0.2, 0.6, 0.8, 0.9), sort="stuff")))
    red, green, blue = mean(wet, 0.4, 0.7, 0.6, 0.8)
    assert blue > green > red
    assert part(wet, 0.2, 0.6, 0.23, 0.63) == part(bare, 0.2, 0.6, 0.23, 0.63)


def test_night_is_dark_and_day_is_not():
    day, night = (pixels(laid_out(night=night)) for night in (False, True))
    assert max(mean(night, 0, 0, 1, 0.5)) < 110 < min(mean(day, 0, 0, 1, 0.5))
    assert sum(mean(night, 0, 0.5, 1, 1)) < 0.7 * sum(mean(day, 0, 0.5, 1, 1))


@pytest.mark.parametrize("mirrored", [False, True])
@pytest.mark.parametrize("pose", ["man", "girl", "woman sitting", "child sitting"])
@pytest.mark.parametrize("garment", ["shirt", "jacket", "coat", "dress", "trousers", "tie"])
def test_clothes_are_on_their_wearer_and_never_over_the_face(garment, pose, mirrored):
    wearer = thing("wearer", PERSON, pose, mirrored=mirrored)
    worn = thing(garment, PERSON, sort="worn", owner="wearer", colour="purple")
    plain, dressed = pixels(laid_out(wearer), 120), pixels(laid_out(wearer, worn), 120)
    face = 0, 0, 1, 0.33 if "sitting" in pose else 0.2
    assert part(plain, *face) == part(dressed, *face)
    assert part(plain, *PERSON) != part(dressed, *PERSON)


def test_a_stop_sign_reads_the_same_when_it_faces_left():
    box = 0.4, 0.2, 0.6, 0.9
    assert pixels(laid_out(thing("stop sign", box, mirrored=True))) == pixels(
        laid_out(thing("stop sign", box))
    )


def test_a_part_that_its_owner_shows_is_only_named():
    car, wheel = (
        thing("car", (0.1, 0.4, 0.9, 0.8)),
        thing("wheel", (0.2, 0.6, 0.3, 0.8), sort="part", owner="car"),
    )
    assert pixels(laid_out(car, wheel)) == pixels(laid_out(car))
    assert "wheel" in groups(laid_out(car, wheel).to_svg(), "data-name-of")


def test_a_png_has_the_chosen_size_and_its_names():
    layout = laid_out(thing("cat", (0.3, 0.5, 0.5, 0.9)), aspect=2)
    assert pixels(layout, 500).size == (500, 250)
    assert min(part(pixels(layout, 1000, names=True), 0, 0, 1, 0.495).convert("L").tobytes()) < 90


def test_a_png_needs_no_font_for_emoji():
    car = thing("car", (0.25, 0.5, 0.75, 0.75))
    assert laid_out(car, pictograms={"car": "🚗"}).to_png(64, "boxes") == laid_out(car).to_png(64, "boxes")


@pytest.mark.parametrize("options", [{"width": 0}, {"width": 2049}, {"width": 1.5}, {"style": "oil"}])
def test_a_bad_option_is_refused(options):
    with pytest.raises(InvalidArgument, match=next(iter(options))):
        laid_out(aspect=1 / 4).to_png(**options)


def test_a_cropped_thing_and_its_clothes_end_at_its_box():
    bust = thing("man", (0.4, 0.1, 0.6, 0.45), "man cropped")
    bare = pixels(laid_out())
    shown = pixels(laid_out(bust, thing("trousers", bust.box, sort="worn", owner="man")))
    assert part(shown, 0, 0.46, 1, 1) == part(bare, 0, 0.46, 1, 1)
    assert mean(shown, 0.47, 0.3, 0.53, 0.4) != mean(bare, 0.47, 0.3, 0.53, 0.4)


@pytest.mark.parametrize(("depth", "is_hidden"), [(3, True), (0.5, False)])
def test_a_table_top_hides_only_what_is_behind_it(depth, is_hidden):
    backdrop = *BACKDROP, thing("", (0, 0.6, 1, 1), "tabletop", sort="stuff", depth=1)
    both = (laid_out(*each, backdrop=backdrop) for each in ([], [thing("man", PERSON, depth=depth)]))
    bare, shown = (part(pixels(layout), 0, 0.62, 1, 1) for layout in both)
    assert (bare == shown) == is_hidden


def test_a_held_kite_has_a_string_to_the_hand():
    between = 0.65, 0.3, 0.75, 0.5
    kites = (thing("kite", (0.8, 0.05, 0.95, 0.3), owner=owner) for owner in ("", "man"))
    loose, held = (part(pixels(laid_out(thing("man", PERSON), kite)), *between) for kite in kites)
    assert loose != held
