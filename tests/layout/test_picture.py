"""The SVG drawing, and its pictograms."""

from itertools import combinations
from xml.etree import ElementTree

import numpy as np
import pytest

from reverie.picture import HEIGHT, WIDTH, draw
from reverie_server.layout.pictograms import choose_pictograms
from tests.support.boxed import random_box

BOXES = {"sky": (0, 0, 1, 0.5), "car": (0.25, 0.5, 0.75, 0.75), "mood": (0.1, 0.1, 0.2, 0.2)}


def groups(svg, attribute):
    return {group.get(attribute): group for group in ElementTree.fromstring(svg) if group.get(attribute)}


def corners(group):
    x, y, width, height = (float(group.find("{*}rect").get(key)) for key in ("x", "y", "width", "height"))
    return x, y, x + width, y + height


def test_regions_are_drawn_in_order_with_their_pictograms_and_flags():
    svg = draw(BOXES, {"car": "🚗"}, ["mood"])
    regions, names = groups(svg, "data-label"), groups(svg, "data-name-of")
    assert list(regions) == list(BOXES)
    assert corners(regions["car"]) == (160, 240, 480, 360)
    assert [region.findtext("{*}text") for region in regions.values()] == [None, "🚗", None]
    assert [name.findtext("{*}text") for name in names.values()] == ["sky", "car", "mood ?"]
    assert svg.rindex("data-label") < svg.index("data-name-of")


@pytest.mark.parametrize(
    "label",
    ["<script>alert(1)</script>", '" onload="x', "]]>&amp;'", "\x00\x1b\ud800\u202e", "猫" * 300, "\u0301"],
)
def test_any_label_stays_text(label):
    root = ElementTree.fromstring(draw({label: (0, 0, 1, 1)}, {label: label}, [label]).encode())
    assert {element.tag.partition("}")[2] for element in root.iter()} == {"svg", "g", "rect", "text", "title"}
    assert not {"id", "style", "onload"} & {key for element in root.iter() for key in element.attrib}
    assert not label.isprintable() or root[1].get("data-label") == label


@pytest.mark.parametrize(
    "boxes",
    [
        [(0.5, 0.5, 0.501, 0.501)] * 16,
        [(0.999, 0.999, 1, 1)] * 8,
        [(0, 0, 1, 1)] * 32,
        *([random_box(rng) for _ in range(32)] for rng in map(np.random.default_rng, range(3))),
    ],
)
def test_names_stay_in_the_picture_and_off_each_other(boxes):
    svg = draw({f"label {number}": box for number, box in enumerate(boxes)})
    tags = [corners(name) for name in groups(svg, "data-name-of").values()]
    assert all(
        left >= 0 and top >= 0 and right <= WIDTH + 0.1 and bottom <= HEIGHT + 0.1
        for left, top, right, bottom in tags
    )
    for a, b in combinations(tags, 2):
        assert min(a[2] - b[0], b[2] - a[0], a[3] - b[1], b[3] - a[1]) < 0.1


@pytest.mark.parametrize(
    ("scene", "expected"),
    [
        (["dog", "cars", "teddy bear", "sky"], {"dog": "🐕", "cars": "🚗", "teddy bear": "🧸"}),
        (["glass", "china", "jersey", "bow", "metal", "cancer", "seat", "bats", ""], {}),
        (["mouse"], {}),
        (["mouse", "whiskers"], {"mouse": "🐁"}),
        (["mouse", "desk"], {"mouse": "🖱️"}),
        (["mouse", "desk", "whiskers"], {}),
        (["bank", "river"], {}),
        (["ear", "elephant"], {"elephant": "🐘"}),
    ],
)
def test_a_pictogram_is_right_or_absent(scene, expected):
    assert choose_pictograms(scene) == expected
