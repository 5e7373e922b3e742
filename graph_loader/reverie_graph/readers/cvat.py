"""CVAT's XML, for images or for video. An image's labels are those of its shapes and tags."""

import re
from collections.abc import Iterator
from typing import Any

from defusedxml import ElementTree

from reverie_graph.boxes import BoxForm
from reverie_graph.readers.files import InputFile
from reverie_graph.readers.findings import Finding, Record, Terms
from reverie_graph.readers.nested.shapes import corners, ellipse, turned
from reverie_graph.readers.values import UNREADABLE
from reverie_graph.readers.xml_files import parsing

_NUMBERS = {
    "box": ("xtl", "ytl", "xbr", "ybr"),
    "ellipse": ("cx", "cy", "rx", "ry"),
    "mask": ("left", "top", "width", "height"),
}


def read(file: InputFile) -> Iterator[Finding]:
    yield Terms("image or track", BoxForm("xyxy", "pixels", is_certain=True))
    frame_sizes: dict[str | None, tuple[Any, Any]] = {}  # by task; a project has several
    for number, element in enumerate(_children(file)):
        if element.tag == "meta":
            for task in element.iterfind(".//original_size/.."):
                size = task.findtext("original_size/width"), task.findtext("original_size/height")
                frame_sizes[task.findtext("id")] = frame_sizes[None] = size
        elif element.tag == "image":
            image, size = (
                element.get("name") or element.get("id", ""),
                (element.get("width"), element.get("height")),
            )
            yield number, image, (), None
            yield from (
                _record(number, image, shape.get("label", ""), shape, size) for shape in _shown(element)
            )
        elif element.tag == "track":
            task = element.get("task_id")
            for shape in _shown(element):
                if frame := shape.get(
                    "frame"
                ):  # a skeleton's points have tracks of their own, within its track
                    image = f"{task}/" * bool(task) + f"frame_{frame:0>6}"
                    yield _record(
                        number, image, element.get("label", ""), shape, frame_sizes.get(task, (None, None))
                    )


def _children(file: InputFile) -> Iterator[Any]:
    """Yield each element just within the root, and then forget it, as a file may hold a whole data set."""
    with file.text() if file.options.encoding else file.binary() as stream, parsing(file):
        depth = 0
        for event, element in ElementTree.iterparse(stream, ("start", "end")):
            depth += 1 if event == "start" else -1
            if event == "end" and depth == 1:
                yield element
                element.clear()


def _shown(element: Any) -> Iterator[Any]:
    return (shape for shape in element if shape.get("outside") != "1")


def _record(number: int, image: str, label: str, shape: Any, size: tuple[Any, Any]) -> Record:
    try:
        box = _box(shape)
    except (TypeError, ValueError):
        box = UNREADABLE
    return number, image, [label], box and (*box, *size)


def _box(shape: Any) -> tuple[float, ...] | None:
    if shape.tag not in _NUMBERS:
        points = re.split("[,;]", shape.get("points", ""))
        return corners(points[::2], points[1::2]) if len(points) > 2 else None
    a, b, c, d = (float(shape.get(name)) for name in _NUMBERS[shape.tag])
    degrees = float(shape.get("rotation", 0))
    if shape.tag == "ellipse":
        return ellipse(a, b, c, d, degrees)
    if shape.tag == "mask":
        return a, b, a + c, b + d
    offsets = [(across * (c - a), down * (d - b)) for across in (-0.5, 0.5) for down in (-0.5, 0.5)]
    return turned((a + c) / 2, (b + d) / 2, offsets, degrees) if degrees else (a, b, c, d)
