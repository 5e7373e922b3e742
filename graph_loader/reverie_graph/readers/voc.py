"""Pascal VOC and LabelMe: one XML file an image, whose labels are the names of its objects."""

from collections.abc import Iterator
from typing import Any

from defusedxml import ElementTree

from reverie_graph.boxes import BoxForm
from reverie_graph.readers.files import InputFile
from reverie_graph.readers.findings import Counted, Finding, Terms
from reverie_graph.readers.nested.shapes import corners
from reverie_graph.readers.xml_files import parsing

_CORNERS = ("xmin", "ymin", "xmax", "ymax")
_TERMS = Terms(boxes=BoxForm("xyxy"))


def read(file: InputFile) -> Iterator[Finding]:
    content = file.whole()
    with parsing(file):
        root = ElementTree.fromstring((file.decode(content) if file.options.encoding else content).lstrip())
    if root.tag.rpartition("}")[2].lower() != "annotation":
        raise file.error("is neither Pascal VOC nor LabelMe: its root is not <annotation>.")

    size = [
        root.findtext(f"{{*}}size/{{*}}{voc}") or root.findtext(f"{{*}}imagesize/{{*}}{labelme}")
        for voc, labelme in (("width", "ncols"), ("height", "nrows"))
    ]
    image = file.stem  # not <filename>, which tools leave stale when an annotation is copied
    yield _TERMS
    yield 0, image, (), None
    for thing in root.iterfind("{*}object"):  # not the owner's name, nor a VOC object's parts
        if thing.findtext("{*}deleted", "").strip().lower() in ("1", "true"):
            yield Counted("deleted objects, skipped")
        else:
            box = _box(thing) if file.options.keeps_boxes else None
            yield 0, image, [thing.findtext("{*}name", "")], box and (*box, *size)


def _box(thing: Any) -> tuple[Any, ...] | None:
    for path in ("{*}bndbox", "{*}segm/{*}box"):  # VOC's box, and that of a LabelMe mask
        if (box := thing.find(path)) is not None:
            return tuple(box.findtext("{*}" + corner) for corner in _CORNERS)
    points = thing.findall("{*}polygon/{*}pt")
    xs, ys = ([point.findtext(axis) for point in points] for axis in ("{*}x", "{*}y"))
    return corners(xs, ys) if len(points) > 1 else None
