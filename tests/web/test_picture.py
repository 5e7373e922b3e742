"""The picture, its pins, and what the page says about the scene."""

from xml.etree import ElementTree

import pytest
from playwright.sync_api import expect

from tests.support.explorer import shown
from tests.support.page_graphs import ODD, ODD_LABELS, PLAIN

SHAPES = """(svg) => [svg, ...svg.querySelectorAll("*")].map((shape) => [
    shape.localName,
    Object.fromEntries([...shape.attributes].map(({ name, value }) => [name, value])),
    shape.children.length ? "" : shape.textContent,
])"""


def near(boxes):
    return {label: pytest.approx(list(box), abs=0.002) for label, box in boxes.items()}


def pins(explorer):
    parts = [pin.split(",", 4) for pin in explorer.state().get("pin", [])]
    return {label: [float(side) for side in box] for *box, label in parts}


def drag(explorer, selector, across, down):
    """Press in the middle of something, and move by shares of the picture's sides, without letting go."""
    [frame], [box] = explorer.boxes("#picture"), explorer.boxes(selector)
    x, y = box["x"] + box["width"] / 2, box["y"] + box["height"] / 2
    explorer.page.mouse.move(x, y)
    explorer.page.mouse.down()
    explorer.page.mouse.move(x + across * frame["width"], y + down * frame["height"], steps=4)


def test_the_picture_is_the_command_lines_and_lists_its_relations(explorer, client):
    explorer.open(cue="mouse")
    layout = client.imagine("mouse", seed=1, layout=True).layout
    assert explorer("#canvas svg").evaluate(SHAPES) == [
        [shape.tag.partition("}")[2], shape.attrib, "" if len(shape) else shape.text or ""]
        for shape in ElementTree.fromstring(layout.to_svg("boxes")).iter()
    ]
    verbs = {"larger": "larger than"}
    assert layout.relations
    assert sorted(explorer.texts("#relations li")) == sorted(
        f"{r.label} is {verbs.get(r.relation, r.relation)} {r.other}"
        f"{int(100 * r.share + 0.5)}% of {r.images} image{'s' * (r.images > 1)}"
        for r in layout.relations
    )


def test_dragging_a_box_pins_it_and_the_others_follow(explorer, client):
    explorer.open(cue="mouse")
    labels, before = explorer.scene(), explorer.pictured()
    left, top, right, bottom = before["mouse"]
    explorer("#canvas [data-name-of=mouse] rect").click(force=True)
    assert not pins(explorer)

    drag(explorer, "#canvas [data-name-of=mouse] rect", 0.1, -0.3)
    moved = {"mouse": [left + 0.1, top - 0.3, right + 0.1, bottom - 0.3]}
    during = explorer.pictured()
    assert during["mouse"] == near(moved)["mouse"]
    assert sum(during[label] != before[label] for label in labels) > 1
    explorer.page.mouse.up()
    assert pins(explorer) == near(moved)

    drag(explorer, ".handle:focus .corner", 0.1, 0.05)
    explorer.page.mouse.up()
    assert pins(explorer) == near({"mouse": [left + 0.1, top - 0.3, right + 0.2, bottom - 0.25]})
    explorer.reload()
    assert explorer.pictured() == near(client.layout(labels, pinned=pins(explorer)).boxes)
    assert explorer.texts("#pins .label") == ("mouse",)
    expect(explorer(".handle[aria-pressed=true]")).to_have_attribute("aria-label", "Pin mouse")

    explorer.click("Re-roll")
    assert explorer.pictured()["mouse"] == near(pins(explorer))["mouse"]
    explorer.click("Typical")
    explorer.click("Release mouse")
    assert explorer.pictured() == before


def test_a_layout_that_arrives_in_a_drag_is_shown_though_the_box_has_moved_on(explorer):
    explorer.open(cue="mouse")
    before = explorer("#canvas").inner_html()
    explorer.hold_back("LayOut")
    drag(explorer, "#canvas [data-name-of=mouse] rect", 0.1, -0.3)
    explorer.page.evaluate("window.fetch = () => new Promise(() => {}); release()")  # no later one comes
    explorer.page.wait_for_function(
        "(before) => document.querySelector('#canvas').innerHTML !== before", arg=before
    )


def test_a_finger_scrolls_past_the_picture_and_drags_a_box_that_is_selected(explorer):
    screen = explorer.page.context.new_cdp_session(explorer.page)
    screen.send("Emulation.setTouchEmulationEnabled", {"enabled": True})

    def swipe_the_mouse_up():
        [box] = explorer.boxes("#canvas [data-name-of=mouse] rect")
        start, *path = ({"x": box["x"] + 9, "y": box["y"] + 9 - rise} for rise in (0, 20, 40, 60))
        explorer.page.screenshot()  # the last painted frame decides whether a touch may scroll
        events = [("touchStart", [start]), *(("touchMove", [point]) for point in path), ("touchEnd", [])]
        for kind, points in events:
            screen.send("Input.dispatchTouchEvent", {"type": kind, "touchPoints": points})

    explorer.open(cue="mouse")
    explorer("#canvas [data-name-of=mouse] rect").click(force=True)
    swipe_the_mouse_up()
    expect(explorer("#pins .label")).to_have_text(["mouse"])
    explorer.open(cue="mouse")
    explorer("#cues").focus()
    swipe_the_mouse_up()
    explorer.page.wait_for_function("() => scrollY > 0")
    assert not pins(explorer)


def test_the_keyboard_moves_resizes_and_releases_a_box(explorer):
    explorer.open(cue="mouse", alternatives=2, rank=2, pin="0.9,0.5,0.99,0.6,mouse")
    handle = explorer.page.get_by_role("button", name="Pin mouse")
    for key in "ArrowRight", "ArrowUp", "ArrowUp", "Shift+ArrowDown":
        handle.press(key)
    assert pins(explorer) == near({"mouse": [0.91, 0.46, 1, 0.58]})
    assert explorer.state()["rank"] == ["2"]
    expect(handle).to_be_focused()
    for key, pinned in ("Delete", False), ("Enter", True), ("Space", False):
        handle.press(key)
        assert bool(pins(explorer)) == pinned


def test_a_graph_without_boxes_says_so_and_shows_the_links_instead(explorer, client):
    explorer.open(graph=PLAIN, cue="horse")
    expect(explorer("#no-picture")).to_contain_text("no boxes")
    expect(explorer("#scene #drawing svg")).to_be_in_viewport(ratio=0.9)
    assert explorer.drawn() == client.imagine("horse", graph=PLAIN, seed=1).labels
    expect(explorer("#picture:visible, #relations:visible, [role=alert]:visible")).to_have_count(0)


def test_the_scenes_predictions_and_oddest_label_are_shown(explorer, client):
    explorer.open(cue="mouse", solver="top-n", exclude="screen")
    labels = explorer.scene()
    predicted = [prediction.label for prediction in client.predict(labels, limit=6, exclude="screen")]
    assert list(explorer.texts("#predictions button")) == predicted
    surprise = client.surprise(labels)
    assert explorer.texts("#oddest .label") == (surprise.oddest,) == ("cheese",)
    assert explorer.texts("#surprise li b") == tuple(f"{bits:.2f}" for bits in surprise.labels.values())
    explorer.click(predicted[0], "#predictions")
    assert explorer.state()["cue"] == ["mouse", predicted[0]]


def test_labels_stay_text_and_one_without_boxes_is_flagged(explorer):
    explorer.open()
    explorer("#graph").select_option(ODD)
    assert explorer.state() == {"graph": [ODD]}
    explorer.open(graph=ODD, cue=ODD_LABELS[3:7])
    for label in ODD_LABELS[:3]:
        explorer("#cues").fill(label[:9])
        explorer.settle()
        explorer("#cues-options li").first.click()
    explorer.enter("#size", "11")
    for handle in explorer(".handle").all()[:5]:
        handle.press("Enter")
    pinned = explorer.texts("#pins .label")
    explorer.reload()
    assert explorer.scene()[:7] == shown(ODD_LABELS[3:7] + ODD_LABELS[:3])
    assert sorted(explorer.scene()) == sorted(explorer.drawn()) == sorted(shown(ODD_LABELS))
    assert explorer.texts("#pins .label") == pinned == explorer.scene()[:5]
    assert explorer("#canvas [data-label]").count() == 11
    assert explorer.texts("#guessed .label") == (ODD_LABELS[-1],)
    assert explorer("main img, select i").count() == 0
    explorer.page.set_viewport_size({"width": 360, "height": 740})
    explorer.page.wait_for_function("() => document.documentElement.scrollWidth === 360")


def test_only_plain_shapes_are_taken_from_a_drawing(explorer):
    explorer.open()
    drawing = """<svg xmlns="http://www.w3.org/2000/svg" viewBox="0 0 9 9" font-size="14" onsight="a()">
        <script>b()</script><foreignObject/><image href="c"/><rect x="1" onsight="e()"/></svg>"""
    taken = "async (text) => (await import('./markup.js')).pictureFrom(text, 640)"
    shapes = explorer.page.evaluate_handle(taken, drawing).evaluate(SHAPES)
    assert shapes == [["svg", {"viewBox": "0 0 9 9", "font-size": "14"}, ""], ["rect", {"x": "1"}, ""]]
