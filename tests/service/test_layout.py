"""Layouts through the service. The model itself is tested in tests/layout."""

import json
from xml.etree import ElementTree

import pytest

from reverie import InvalidArgument, NotFound
from reverie_server import Engine

ROOM = ["bed", "lamp", "window", "pillow"]


@pytest.mark.parametrize("options", [{}, {"temperature": 1, "seed": 4}, {"method": "soilie"}])
def test_a_layout_is_the_same_in_process_and_from_neo4j(engine, client, options):
    layout = client.layout(ROOM, graph="demo", **options)
    assert layout == engine.layout(ROOM, **options)
    assert list(layout.boxes) == ROOM and sorted(layout.order) == sorted(ROOM) and layout.relations


@pytest.mark.parametrize("temperature", [0, 1])
def test_imagining_lays_out_as_a_second_call_would(api, temperature):
    scene = api.imagine(
        "bed", graph="demo", solver="evidence", temperature=temperature, layout=True, alternatives=2
    )
    for each in scene, *scene.alternatives:
        options = {"temperature": temperature, "seed": scene.seed, "graph": "demo"}
        assert each.layout == api.layout(description=each.layout.description, **options)
    assert api.imagine("bed", graph="demo").layout is None


def test_a_missing_object_is_placed_beside_what_is_pinned(api):
    for bed in (0, 0.5, 0.5, 0.9), (0.5, 0.5, 1, 0.9):
        layout = api.layout("pillow", {"Bed": bed}, graph="demo")
        assert (layout.boxes["bed"], layout.pinned) == (bed, ("bed",))
        assert bed[0] < (layout.boxes["pillow"].xmin + layout.boxes["pillow"].xmax) / 2 < bed[2]


@pytest.mark.parametrize(
    ("options", "error", "field"),
    [
        ({"labels": ["bde"]}, NotFound, "labels"),
        ({"labels": []}, InvalidArgument, "labels"),
        ({"pinned": {"bed": (100, 200, 400, 300)}}, InvalidArgument, "pinned"),
        ({"pinned": {"bed": (0.5, 0.5, 0.2, 0.2)}}, InvalidArgument, "pinned"),
        ({"pinned": {"bed": [(0, 0, 1, 1)] * 2}}, InvalidArgument, "pinned"),
        ({"pinned": [(0, 0, 1, 1)]}, InvalidArgument, "pinned"),
        ({"temperature": float("nan")}, InvalidArgument, "temperature"),
        ({"temperature": -1}, InvalidArgument, "temperature"),
        ({"method": "magic"}, InvalidArgument, "method"),
    ],
)
def test_a_bad_argument_is_named(engine, options, error, field):
    with pytest.raises(error) as caught:
        engine.layout(**{"labels": ROOM} | options)
    assert caught.value.field == field


def test_a_graph_without_boxes_is_laid_out_and_takes_up_those_that_it_observes():
    with Engine.from_label_sets([["cup", "zarg"]]) as engine:
        layout = engine.imagine("cup", layout=True).layout
        assert (layout.without_boxes, layout.caption) == (("cup", "zarg"), ("zarg",))
        engine.observe(["cup", "zarg"], boxes={"zarg": (0.1, 0.6, 0.3, 0.9)})
        layout = engine.imagine("cup", layout=True).layout
        assert (layout.without_boxes, layout.caption) == (("cup",), ())


def test_a_text_is_laid_out_with_nothing_added(api):
    layout = api.layout(text="two fluffy cats under a red table", graph="demo")
    assert [(each.id, each.colour) for each in layout.objects if each.id != "cat#2"] == [
        ("table", "red"),
        ("cat", ""),
    ]
    assert (len(layout.objects), layout.ignored, layout.unmet) == (3, ("fluffy",), ())


def test_the_exports_hold_every_object_and_no_caption(engine):
    layout = engine.layout(["cat", "cat", "kitchen"])
    assert (
        layout.to_gligen()["gligen_phrases"] == ["cat", "cat"] and "kitchen" in layout.to_gligen()["prompt"]
    )
    assert [each["segmentation"] for each in layout.to_coco()["annotations"]] == [[], []]
    with pytest.raises(InvalidArgument, match="GLIGEN takes 30 boxes"):
        engine.layout(["cat"] * 31).to_gligen()


def test_a_layout_converts_for_other_tools(engine, tmp_path):
    layout = engine.layout(ROOM)
    regions = ElementTree.fromstring(layout._repr_svg_()).findall(".//*[@data-label]")
    assert tuple(region.get("data-label") for region in regions) == layout.order
    gligen = layout.to_gligen()
    assert (
        dict(zip(gligen["gligen_phrases"], map(tuple, gligen["gligen_boxes"]), strict=True)) == layout.boxes
    )
    (tmp_path / "coco.json").write_text(json.dumps(layout.to_coco(800, 600)))
    with Engine.from_corpus(tmp_path / "coco.json") as reread:
        [image] = reread.images()
    assert all(image.boxes[label][0] == pytest.approx(box, abs=1e-4) for label, box in layout.boxes.items())
