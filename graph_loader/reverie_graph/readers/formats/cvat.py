"""CVAT's XML, for images or for video. An image's labels are those of its shapes and tags."""

import math
from collections.abc import Iterator
from typing import Any

from reverie_graph.boxes import IN_PIXELS
from reverie_graph.readers.boxes.shapes import Thing, records_of, traits_of
from reverie_graph.readers.files import InputFile, xml_elements
from reverie_graph.readers.values import NO_SIZE, Record, amount


def read(file: InputFile) -> Iterator[Record]:
    frame_sizes: dict[str | None, tuple[Any, Any]] = {}  # by task; a project has several
    for element in file.each(xml_elements.children(file), "element"):
        shapes = [shape for shape in element if shape.get("outside") != "1"]
        if element.tag == "meta":
            for task in element.iterfind(".//original_size/.."):
                size = task.findtext("original_size/width"), task.findtext("original_size/height")
                frame_sizes[task.findtext("id")] = frame_sizes[None] = size
        elif element.tag == "image":
            image = element.get("name") or element.get("id", "")
            size = element.get("width"), element.get("height")
            yield from records_of(file, image, map(_thing, shapes, shapes), size, IN_PIXELS)
        elif element.tag == "track":
            size = frame_sizes.get(task := element.get("task_id"), NO_SIZE)
            # A skeleton's points have tracks of their own within its track, and those have no frame.
            for shape in (shape for shape in shapes if shape.get("frame")):
                image = f"{task}/" * bool(task) + f"frame_{shape.get('frame'):0>6}"
                yield from records_of(file, image, [_thing(element, shape)], size, IN_PIXELS)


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
