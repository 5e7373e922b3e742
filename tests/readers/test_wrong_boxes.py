"""A box is right, or it is left out and the summary says so."""

import json

import numpy as np
import pytest

from tests.support.samples import as_csv, boxes_of, images_of, read, saved
from tests.support.tool_files import CLASSES, COCO, SCENE, studio

SIZE = {"width": 200, "height": 100}
CAT = {"cat": SCENE["cat"]}


def coco(**cat):
    return {"t.json": COCO | {"annotations": [COCO["annotations"][0] | cat]}}


def own_json(**cat):
    return {"t.json": [{"image": "a.jpg", **SIZE, "objects": [{"label": "cat"} | cat]}]}


def table(**cells):
    return {"t.csv": as_csv([["image", "label", *SIZE, *cells], ["a", "cat", 200, 100, *cells.values()]])}


def datumaro(**cat):
    item = {"id": "a", "annotations": [{"label_id": 0} | cat], "image": {"size": [100, 200]}}
    return {"t.json": {"categories": {"label": {"labels": [{"name": "cat"}]}}, "items": [item]}}


def cvat(shape):
    return {"t.xml": f'<annotations><image name="a" width="200" height="100">{shape}</image></annotations>'}


def voc(**parts):
    def xml(content):
        return (
            "".join(f"<{k}>{xml(v)}</{k}>" for k, v in content.items()) if type(content) is dict else content
        )

    return {"a.xml": xml({"annotation": {"size": SIZE, "object": {"name": "cat"} | parts}})}


def label_studio(**value):
    return {"t.json": [{"id": 1, "data": {"image": "a.jpg"}, "annotations": [{"result": [studio(**value)]}]}]}


def supervisely(**cat):
    return {"a.json": {"size": SIZE, "objects": [{"classTitle": "cat"} | cat]}}


UPRIGHT = {"xmin": 20, "ymin": 20, "xmax": 100, "ymax": 60}
ON_END = {"xmin": 40, "ymin": 0, "xmax": 80, "ymax": 80}  # the same box, once it is turned by 90 degrees
DIAMOND = {"x1": 20, "y1": 40, "x2": 60, "y2": 20, "x3": 100, "y3": 40, "x4": 60, "y4": 60}
CUBOID = 'xtl1="20" ytl1="30" xbr1="70" ybr1="60" xtl2="50" ytl2="20" xbr2="100" ybr2="50"'

RIGHT = {
    "coco's box as an object": coco(bbox={"x": 20, "y": 20, "width": 80, "height": 40}),
    "coco's corners as an object": coco(bbox=UPRIGHT),
    "datumaro, turned": datumaro(type="bbox", bbox=[40, 0, 40, 80], attributes={"rotation": 90}),
    "cvat's voc, turned": voc(bndbox=ON_END, attributes={"attribute": {"name": "rotation", "value": 270}}),
    "cvat's cuboid": cvat(f'<cuboid label="cat" {CUBOID}/>'),
    "four corners in an object": own_json(box=DIAMOND),
    "four corners in a table": table(**DIAMOND),
    "gemini in a table": table(box_2d="[200, 100, 600, 500]"),
    "label studio's vector": label_studio(
        vertices=[{"x": 10, "y": 60}, {"x": 50, "y": 20}], vectorlabels=["cat"]
    ),
    "a score after the box": {f"{name}.txt": "cat 20 20 100 60 0.9" for name in "ab"}
    | {"sizes.csv": "file,width,height\na,200,100\nb,200,100"},
}
UNREAD = {
    "coco's box under unknown names": coco(bbox={"l": 20, "t": 20, "r": 100, "b": 60}),
    "a column of an unknown name": table(box_coord="20 20 100 60"),
    "a list of four in a column": table(where="[20, 20, 100, 60]"),
    "a key of an unknown name": own_json(box_coord=[20, 20, 100, 60]),
    "an angle in a table": table(**ON_END, angle=1.57),
    "an angle beside a box": own_json(bbox=[40, 0, 80, 80], rotation=90),
    "an angle within a box": own_json(bbox=ON_END | {"angle": 90}),
    "an angle in voc": voc(robndbox={"cx": 60, "cy": 40, "w": 40, "h": 80, "angle": 1.57}),
    "an angle in yolo": CLASSES | {"a.txt": "0 0.3 0.4 0.2 0.8 1.57"},
    "supervisely's oriented box": supervisely(
        geometryType="oriented_bbox", points=[[40, 0], [80, 80]], angle=1.57
    ),
    "supervisely's cuboid": supervisely(geometryType="cuboid_2d", vertices={"a": {"loc": [1, 2]}}),
    "datumaro's cuboid": datumaro(type="cuboid_3d", position=[1, 2, 3], scale=[1, 1, 1]),
    "a box for a label that is not listed": {
        "t.jsonl": {"id": "a", "labels": ["cat"], "boxes": {"cats": [0, 0, 1, 1]}}
    },
}
CROWDS = {
    "coco": coco(iscrowd=1),
    "open images": table(**UPRIGHT, IsGroupOf=1),
    "an object": own_json(bbox=UPRIGHT, iscrowd=True),
    "lists side by side": own_json(label=["cat"], bbox=[list(UPRIGHT.values())], iscrowd=[1]),
    "datumaro": datumaro(type="bbox", bbox=[20, 20, 80, 40], attributes={"is_crowd": True}),
    "cvat": cvat(
        '<box label="cat" xtl="1" ytl="1" xbr="9" ybr="9"><attribute name="iscrowd">true</attribute></box>'
    ),
}


@pytest.mark.parametrize("name", RIGHT)
def test_a_box_that_can_be_read_is_right(tmp_path, name):
    corpus = read(saved(tmp_path, RIGHT[name]), boxes="xyxy" if "score" in name else None)
    assert next(iter(boxes_of(corpus).values())) == CAT
    assert not [warning for warning in corpus.summary.warnings if "box" in warning.lower()]


@pytest.mark.parametrize("name", UNREAD)
def test_any_other_is_left_out_with_a_warning(tmp_path, name):
    corpus = read(saved(tmp_path, UNREAD[name]))
    assert (corpus.graph.labels, boxes_of(corpus)) == (["cat"], {})
    assert any("--boxes none" in warning for warning in corpus.summary.warnings)
    assert not [warning for warning in read(tmp_path, boxes="none").summary.warnings if "box" in warning]


@pytest.mark.parametrize("name", CROWDS)
def test_a_crowd_keeps_its_label_and_loses_its_box(tmp_path, name):
    corpus = read(saved(tmp_path, CROWDS[name]))
    assert (corpus.graph.labels, boxes_of(corpus)) == (["cat"], {})
    assert corpus.summary.counts["boxes round crowds, left out"] == 1


@pytest.mark.parametrize("kind", ["vectorlabels", "bitmasklabels", "somedaylabels"])
def test_label_studio_keeps_the_label_of_any_kind_of_region(tmp_path, kind):
    assert images_of(read(saved(tmp_path, label_studio(**{kind: ["cat"]})))) == {"a.jpg": {"cat"}}


def drawn(kind, rng):
    """Return the numbers of a YOLO line after its class, and the corners of its box."""
    size = rng.uniform(0.05, 0.5, 2)
    low = rng.uniform(0, 1 - size)
    box, inner = [*(low + size / 2), *size], low + size * rng.random((17, 2))
    across, down = rng.random(2) * size
    outline = low + np.array([[across, 0], [size[0], down], size - [across, 0], [0, size[1] - down]])
    numbers = {
        "box": box,
        "turned box": outline.ravel(),
        "outline": np.vstack([outline, inner[: rng.integers(12)]]).ravel(),
        "two key points": [*box, *inner[:2].ravel()],
        "key points": [*box, *inner.ravel()],
        "scored key points": [*box, *np.column_stack([inner, rng.random(17)]).ravel()],
        "seen key points": [*box, *np.column_stack([inner, rng.integers(3, size=17)]).ravel()],
    }
    return list(numbers[kind]), [*low, *(low + size)]


@pytest.mark.parametrize("tail", ["", "score", "track", "score and track"])
@pytest.mark.parametrize(
    "kind",
    ["box", "turned box", "outline", "two key points", "key points", "scored key points", "seen key points"],
)
def test_whatever_ultralytics_writes_gives_its_boxes(tmp_path, kind, tail):
    rng, files, expected = np.random.default_rng(0), dict(CLASSES), []
    for at in range(12):
        numbers, box = drawn(kind, rng)
        numbers += [rng.uniform(0.3, 1)] * ("score" in tail) + [at % 3 + 1] * ("track" in tail)
        files[f"{at:02}.txt"] = " ".join(f"{number:g}" for number in [0, *numbers])
        expected.append(box)
    found = [own["cat"][0] for own in boxes_of(read(saved(tmp_path, files))).values()]
    assert np.allclose(found, expected, atol=1e-4), json.dumps(files)
