"""CVAT's XML, for images or for video. An image's labels are those of its shapes and tags."""

import math
from collections.abc import Iterator
from typing import Any

from defusedxml import ElementTree

from reverie_graph.boxes import BoxForm
from reverie_graph.readers.boxes.shapes import traits_of
from reverie_graph.readers.files import InputFile
from reverie_graph.readers.files.xml_errors import parsing
from reverie_graph.readers.findings import Finding, Terms
from reverie_graph.readers.nested.things import Image, Thing, with_boxes
from reverie_graph.readers.values import amount


def read(file: InputFile) -> Iterator[Finding]:
    return with_boxes(Terms("image or track", BoxForm("xyxy", "pixels", is_certain=True)), _images(file))


def _images(file: InputFile) -> Iterator[Image]:
    frame_sizes: dict[str | None, tuple[Any, Any]] = {}  # by task; a project has several
    for number, element in enumerate(_children(file)):
        shapes = [shape for shape in element if shape.get("outside") != "1"]
        if element.tag == "meta":
            for task in element.iterfind(".//original_size/.."):
                size = task.findtext("original_size/width"), task.findtext("original_size/height")
                frame_sizes[task.findtext("id")] = frame_sizes[None] = size
        elif element.tag == "image":
            image, size = (
                element.get("name") or element.get("id", ""),
                (element.get("width"), element.get("height")),
            )
            yield number, image, [_thing(shape, shape) for shape in shapes], size
        elif element.tag == "track":
            task = element.get("task_id")
            # A skeleton's points have tracks of their own within its track, and those have no frame.
            for shape in (shape for shape in shapes if shape.get("frame")):
                image = f"{task}/" * bool(task) + f"frame_{shape.get('frame'):0>6}"
                yield number, image, [_thing(element, shape)], frame_sizes.get(task, (None, None))


def _children(file: InputFile) -> Iterator[Any]:
    """Yield each element just within the root, and then forget it, as a file may hold a whole data set."""
    with file.text() if file.options.encoding else file.binary() as stream, parsing(file):
        depth = 0
        for event, element in ElementTree.iterparse(stream, ("start", "end")):
            depth += 1 if event == "start" else -1
            if event == "end" and depth == 1:
                yield element
                element.clear()


def _thing(owner: Any, element: Any) -> Thing:
    shape, turn = element.attrib, element.get("rotation")
    if element.tag == "ellipse":
        shape, turn = shape | {"theta": math.radians(amount(turn) or 0)}, None
    elif element.tag == "cuboid":  # eight corners, from xtl1 and ytl1 on
        shape = {f"all_points_{axis}": [own for key, own in shape.items() if key[0] == axis] for axis in "xy"}
    elif "points" in shape:
        shape = {"outline": shape["points"].replace(";", ",").split(",")}
    attributes = {own.get("name", ""): own.text for own in element.iterfind("attribute")} | {"rotation": turn}
    return [owner.get("label", "")], shape, traits_of({"attributes": attributes})
