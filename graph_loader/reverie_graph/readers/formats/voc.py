"""Pascal VOC and LabelMe: one XML file an image, whose labels are the names of its objects."""

import re
from collections.abc import Iterator
from typing import Any

from defusedxml import ElementTree

from reverie_graph.boxes import BoxForm
from reverie_graph.readers.boxes.shapes import traits_of
from reverie_graph.readers.files import InputFile
from reverie_graph.readers.files.xml_errors import parsing
from reverie_graph.readers.findings import Counted, Finding, Terms
from reverie_graph.readers.nested.things import Thing, with_boxes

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
    things = root.findall("{*}object")  # not the owner's name, nor a VOC object's parts
    kept = [own for own in things if own.findtext("{*}deleted", "").strip().lower() not in ("1", "true")]
    yield Counted("deleted objects, skipped", len(things) - len(kept))
    # The id is not <filename>, which tools leave stale when an annotation is copied.
    yield from with_boxes(_TERMS, [(0, file.stem, map(_thing, kept), size)])


def _thing(element: Any) -> Thing:
    # CVAT writes its attributes as elements for VOC, and as text for LabelMe.
    attributes = dict(re.findall(r"(\w+)=([^,]*)", element.findtext("{*}attributes", "")))
    for own in element.iterfind("{*}attributes/{*}attribute"):
        attributes[own.findtext("{*}name", "")] = own.findtext("{*}value")
    traits = traits_of(_texts(element) | {"attributes": attributes})
    boxes = [
        *element.iterfind("{*}bndbox"),
        *element.iterfind("{*}segm/{*}box"),
        *element.iterfind("{*}robndbox"),
    ]
    shape = {"box": _texts(boxes[0])} if boxes else list(map(_texts, element.iterfind("{*}polygon/{*}pt")))
    return [element.findtext("{*}name", "")], shape, traits


def _texts(element: Any) -> dict[str, Any]:
    return {own.tag.rpartition("}")[2]: own.text for own in element}
