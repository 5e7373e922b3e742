"""The page at a phone's width and at a desk's, in light and dark, and on the real corpora."""

from itertools import combinations

import pytest
from playwright.sync_api import expect

from tests.support.explorer import overlap
from tests.support.page_graphs import PLAIN

PHONE = {"width": 360, "height": 740}


def assert_apart_and_within(explorer, selector, frame):
    [outer], boxes = explorer.boxes(frame), explorer.boxes(selector)
    for box in boxes:
        assert outer["left"] - 1 <= box["left"] < box["right"] <= outer["right"] + 1
        assert outer["top"] - 1 <= box["top"] < box["bottom"] <= outer["bottom"] + 1
    assert not any(overlap(a, b) for a, b in combinations(boxes, 2))


def assert_legible_links(explorer):
    assert_apart_and_within(explorer, ".figure, .node rect", "#drawing svg")
    assert explorer(".figure").count() == explorer(".arrow").count()


@pytest.mark.parametrize("width", [360, 1280])
def test_scenes_of_every_size_fit_and_their_labels_keep_apart(explorer, width):
    explorer.page.set_viewport_size(PHONE | {"width": width})
    for size in (2, 6, 8, 9, 32):
        explorer.open(cue="mouse", solver="top-n", size=size, **{"coherence-net.max_iterations": 1})
        assert len(explorer.drawn()) == size <= len(explorer.pictured())
        assert explorer.page.evaluate("document.documentElement.scrollWidth") == width
        assert_apart_and_within(explorer, ".node :is(circle, rect:not(.target))", "#drawing svg")


def test_on_a_phone_no_figure_or_name_covers_another(explorer):
    explorer.page.set_viewport_size(PHONE)
    for size in 3, 4, 5:
        explorer.open(graph=PLAIN, cue="castle", size=size)
        assert_legible_links(explorer)
    for cue in "mouse", "beach", "bow":
        explorer.open(cue=cue)
        assert_legible_links(explorer)
        assert_apart_and_within(explorer, "#canvas [data-name-of] rect", "#canvas svg")
        assert min(box["height"] for box in explorer.boxes("#canvas [data-name-of] rect")) >= 14


def test_on_a_phone_every_control_is_large_enough_for_a_finger(explorer):
    explorer.page.set_viewport_size(PHONE)
    explorer.open(text="two mice", exclude=["keybord", "mouse"], pin="0.1,0.1,0.3,0.3,mouse", temperature=1)
    explorer("#steering summary").click()
    controls = (
        ":is(a, button:not(.handle), select, summary, input:not([type=radio], [type=checkbox])):visible"
    )
    assert min(min(box["width"], box["height"]) for box in explorer.boxes(controls)) >= 44


def test_the_page_follows_the_colour_scheme(explorer):
    explorer.open()
    for scheme, colour in [("dark", "rgb(20, 19, 27)"), ("light", "rgb(246, 245, 241)")]:
        explorer.page.emulate_media(color_scheme=scheme)
        expect(explorer("body")).to_have_css("background-color", colour)


@pytest.mark.long
@pytest.mark.parametrize(
    ("graph", "cue"), [("ade20k", "mouse"), ("ade20k", "wall"), ("tate", "man"), ("tate", "castle")]
)
def test_real_corpora_and_their_hubs(graph, cue, explorer, client, real_loads):
    explorer.page.set_viewport_size(PHONE)
    explorer.open(graph=graph, cue=cue)
    assert_legible_links(explorer)
    scene = client.imagine(cue, graph=graph, solver="thagard", seed=1)
    explorer.open(graph=graph, cue=cue, solver="thagard")
    assert explorer.scene() == scene.labels
    assert explorer.texts("#step-view .imagined") == scene.imagined
    assert max(explorer(".sense").count(), 1) == len(client.senses(cue, graph=graph))
    assert explorer(".solver .coherence").count() == len(client.solvers())
