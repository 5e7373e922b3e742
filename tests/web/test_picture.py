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


CATS = "two cats under a table"


def near(boxes):
    return {id: pytest.approx(list(box), abs=0.002) for id, box in boxes.items()}


def boxes_of(layout):
    return near({each.id: each.box for each in layout.objects})


def shapes_of(svg):
    return [
        [shape.tag.partition("}")[2], shape.attrib, "" if len(shape) else shape.text or ""]
        for shape in ElementTree.fromstring(svg).iter()
    ]


def middle(explorer, selector):
    [box] = explorer.boxes(selector)
    return box["x"] + box["width"] / 2, box["y"] + box["height"] / 2


def pins(explorer):
    parts = [pin.split(",", 4) for pin in explorer.state().get("pin", [])]
    return {label: [float(side) for side in box] for *box, label in parts}


def drag(explorer, start, across, down):
    """Press at a point, and move by shares of the picture's sides, without letting go."""
    [frame], (x, y) = explorer.boxes("#picture"), start
    explorer.page.mouse.move(x, y)
    explorer.page.mouse.down()
    explorer.page.mouse.move(x + across * frame["width"], y + down * frame["height"], steps=2)


def test_the_picture_is_the_command_lines_in_each_style_and_lists_its_relations(explorer, client):
    explorer.open(cue="mouse")
    layout = client.imagine("mouse", seed=1, layout=True).layout
    assert explorer("#canvas svg").evaluate(SHAPES) == shapes_of(layout.to_svg())
    explorer("#boxes").check()
    explorer("#names").uncheck()
    explorer.reload()
    assert explorer("#canvas svg").evaluate(SHAPES) == shapes_of(layout.to_svg("boxes", names=False))
    with explorer.page.expect_download() as saved:
        explorer.click("Save as SVG")
    assert saved.value.suggested_filename == "mouse.svg"
    assert saved.value.path().read_text("utf-8") == layout.to_svg("boxes", names=False)
    verbs = {"larger": "larger than"}
    assert layout.relations
    assert sorted(explorer.texts("#relations li")) == sorted(
        f"{r.label} is {verbs.get(r.relation, r.relation)} {r.other}"
        f"{int(100 * r.share + 0.5)}% of {r.images} image{'s' * (r.images > 1)}"
        for r in layout.relations
    )


def test_dragging_one_of_two_cats_pins_it_and_the_rest_keep_to_the_sentence(explorer, client):
    explorer.open(text="two black cats under a table")
    layout = client.imagine(text="two black cats under a table", seed=1, layout=True).layout
    before = explorer.pictured()
    assert before == boxes_of(layout)
    left, top, right, bottom = before["cat#2"]
    explorer.page.mouse.click(*explorer.spot("cat#2"))
    assert not pins(explorer)

    across = 0.2 if left < 0.5 else -0.2
    drag(explorer, explorer.spot("cat#2"), across, -0.1)
    moved = near({"cat#2": [left + across, top - 0.1, right + across, bottom - 0.1]})
    during = explorer.pictured()
    assert during["cat#2"] == moved["cat#2"]
    assert during["table"] != before["table"]
    explorer.page.mouse.up()
    assert pins(explorer) == moved

    drag(explorer, middle(explorer, ".handle:focus .corner"), -0.06, 0)
    explorer.page.mouse.up()
    xmin, ymin, xmax, ymax = pins(explorer)["cat#2"]
    assert (xmax - xmin) / (right - left) == pytest.approx((ymax - ymin) / (bottom - top), abs=0.02)
    assert xmax - xmin < right - left - 0.01
    explorer.reload()
    again = client.layout(description=layout.description, pinned=pins(explorer))
    assert explorer("#canvas svg").evaluate(SHAPES) == shapes_of(again.to_svg())
    assert explorer.texts("#pins .label") == ("cat#2",)
    expect(explorer(".handle[aria-pressed=true]")).to_have_attribute("aria-label", "Pin cat#2")

    explorer.click("Re-roll")
    assert explorer.pictured()["cat#2"] == near(pins(explorer))["cat#2"]
    assert explorer.texts("#details .label") == (
        "2 \N{MULTIPLICATION SIGN} cat",
        "black cat",
        "cat under table",
    )
    explorer.click("Typical")
    explorer.click("Release cat#2")
    assert explorer.pictured() == before


@pytest.mark.parametrize("style", ["picture", "boxes"])
def test_pressing_a_thing_grabs_it_though_another_box_lies_over_it(explorer, style):
    explorer.open(cue=["cat", "table"], pin=["0.62,0.5,0.78,0.7,cat", "0.1,0.2,0.9,0.95,table"], style=style)
    drawn = list(explorer.pictured())
    assert drawn.index("cat") < drawn.index("table")
    explorer.page.mouse.click(*middle(explorer, ".handle[value=cat]"))
    expect(explorer(".handle[value=cat]")).to_be_focused()


def test_a_relation_that_a_pin_breaks_is_said_and_a_pin_outlasts_its_object(explorer):
    pinned = ["0.1,0.1,0.2,0.2,cat", "0.5,0.6,0.9,0.9,table", "0.1,0.1,0.3,0.3,cat#3"]
    explorer.open(text=CATS, pin=pinned)
    expect(explorer("#unmet")).to_have_text("Could not be shown: cat under table")
    expect(explorer("#pins")).to_contain_text("not in this picturecat#3")
    explorer.click("Release cat#3")
    explorer.click("Release cat")
    assert list(pins(explorer)) == ["table"]
    expect(explorer("#unmet")).to_be_hidden()


def test_a_layout_that_arrives_in_a_drag_is_shown_though_the_box_has_moved_on(explorer):
    explorer.open(cue="mouse")
    before = explorer("#canvas").inner_html()
    explorer.hold_back("LayOut")
    drag(explorer, middle(explorer, "#canvas [data-name-of=mouse] rect"), 0.1, -0.3)
    explorer.page.evaluate("window.fetch = () => new Promise(() => {}); release()")  # no later one comes
    explorer.page.wait_for_function(
        "(before) => document.querySelector('#canvas').innerHTML !== before", arg=before
    )


def test_a_finger_drags_only_what_it_has_just_tapped_and_otherwise_scrolls(explorer):
    screen = explorer.page.context.new_cdp_session(explorer.page)
    screen.send("Emulation.setTouchEmulationEnabled", {"enabled": True})

    def touch_the_cat(*rises):
        x, y = explorer.spot("cat")
        start, *path = ({"x": x, "y": y - rise} for rise in (0, *rises))
        events = [("touchStart", [start]), *(("touchMove", [point]) for point in path), ("touchEnd", [])]
        for kind, points in events:
            screen.send("Input.dispatchTouchEvent", {"type": kind, "touchPoints": points})

    explorer.open(cue="cat")
    top = explorer.pictured()["cat"][1]
    touch_the_cat()
    touch_the_cat(20, 40, 60)
    dragged = pins(explorer)
    assert dragged["cat"][1] < top - 0.05
    assert explorer.page.evaluate("scrollY") == 0
    touch_the_cat(20, 40, 60)
    explorer.page.wait_for_function("() => scrollY > 0")
    assert pins(explorer) == dragged


def test_the_keyboard_moves_resizes_and_releases_a_box(explorer):
    explorer.open(cue="mouse", alternatives=2, rank=2, pin="0.89,0.5,0.99,0.6,mouse")
    handle = explorer.page.get_by_role("button", name="Pin mouse", exact=True)
    for key in "ArrowRight", "ArrowUp", "ArrowUp", "Shift+ArrowLeft":
        handle.press(key)
    assert pins(explorer) == near({"mouse": [0.9, 0.46, 0.99, 0.55]})
    assert explorer.state()["rank"] == ["2"]
    expect(handle).to_be_focused()
    for key, pinned in ("Delete", False), ("Enter", True), ("Space", False):
        handle.press(key)
        assert bool(pins(explorer)) == pinned


def test_a_graph_without_boxes_has_a_picture_and_says_how_it_was_placed(explorer, client):
    explorer.open(graph=PLAIN, cue="horse")
    assert explorer.pictured() == boxes_of(client.imagine("horse", graph=PLAIN, seed=1, layout=True).layout)
    assert "horse" in explorer.texts("#guessed .label")
    expect(explorer("#relations:visible, [role=alert]:visible")).to_have_count(0)


def test_the_scenes_predictions_and_oddest_label_are_shown(explorer, client):
    explorer.open(cue="mouse", solver="top-n", exclude="screen")
    labels = explorer.scene()
    predictions = client.predict(labels, limit=6, exclude="screen", rank="telling")
    predicted = [prediction.label for prediction in predictions]
    assert list(explorer.texts("#predictions button")) == predicted
    figures = f"{predictions[0].p:.0%}, usually {predictions[0].base_rate:.0%}"
    expect(explorer("#predictions li").first).to_contain_text(figures)
    surprise = client.surprise(labels)
    assert explorer.texts("#oddest .label") == (surprise.oddest,) == ("cheese",)
    assert explorer.texts("#surprise li b") == tuple(f"{bits:.2f}" for bits in surprise.labels.values())
    explorer.click(predicted[0], "#predictions")
    assert explorer.state()["cue"] == ["mouse", predicted[0]]


def test_labels_stay_text_and_can_be_pinned(explorer):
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
    assert explorer("main img, select i").count() == 0
    explorer.page.set_viewport_size({"width": 360, "height": 740})
    explorer.page.wait_for_function("() => document.documentElement.scrollWidth === 360")


def test_only_plain_shapes_are_taken_from_a_drawing(explorer):
    explorer.open()
    drawing = """<svg xmlns="http://www.w3.org/2000/svg" viewBox="0 0 9 9" font-size="14" onsight="a()">
        <script>b()</script><foreignObject/><image href="c"/><rect x="1" onsight="e()"/></svg>"""
    taken = "async (text) => (await import('./markup.js')).pictureFrom(text)"
    shapes = explorer.page.evaluate_handle(taken, drawing).evaluate(SHAPES)
    assert shapes == [["svg", {"viewBox": "0 0 9 9", "font-size": "14"}, ""], ["rect", {"x": "1"}, ""]]
