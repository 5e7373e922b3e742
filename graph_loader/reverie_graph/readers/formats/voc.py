"""Pascal VOC and LabelMe: one XML file an image, whose labels are the names of its objects."""

import re
from collections.abc import Iterator
from typing import Any

from reverie_graph.boxes import BoxForm
from reverie_graph.readers.boxes.shapes import Thing, records_of, traits_of
from reverie_graph.readers.files import InputFile, xml_elements
from reverie_graph.readers.values import Record, amount


def read(file: InputFile) -> Iterator[Record]:
    things, size = [], dict[str, Any]()
    for element in xml_elements.root(file):
        if element.tag in ("size", "imagesize"):
            size |= _texts(element)
        elif element.tag == "object" and amount(element.findtext("deleted")):
            file.summary.count("deleted objects, skipped")
        elif element.tag == "object":
            things.append(_thing(element))
    sides = size.get("width") or size.get("ncols"), size.get("height") or size.get("nrows")
    # The id is not <filename>, which tools leave stale when an annotation is copied.
    return records_of(file, file.stem, things, sides, BoxForm("xyxy"))


def _thing(element: Any) -> Thing:
    # CVAT writes its attributes as elements for VOC, and as text for LabelMe.
    texts = _texts(element)
    for part in element.findall("attributes"):
        texts["attributes"] = dict(re.findall(r"(\w+)=([^,]*)", part.text or ""))
        texts["attributes"] |= {own.findtext("name", ""): own.findtext("value") for own in part}
    boxes = element.findall("bndbox") or element.findall("segm/box") or element.findall("robndbox")
    shape = {"box": _texts(boxes[0])} if boxes else list(map(_texts, element.iterfind("polygon/pt")))
    return [element.findtext("name", "")], shape, traits_of(texts)


def _texts(element: Any) -> dict[str, Any]:
    return {own.tag: own.text for own in element}
