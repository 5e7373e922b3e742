"""The box round a shape, whichever way a tool writes it, and the size of an image."""

import base64
import cmath
import math
import operator
import re
import struct
import zlib
from collections.abc import Iterable, Iterator, Sequence
from contextlib import suppress
from functools import cache
from itertools import chain
from typing import Any

import numpy as np

from reverie_graph.boxes import ORDERS, BoxForm
from reverie_graph.readers.boxes.box_names import find_box, find_traits, is_shape_name, may_be_box
from reverie_graph.readers.files import InputFile
from reverie_graph.readers.labels.scores import is_confident
from reverie_graph.readers.values import NO_SIZE, UNREADABLE, Record, amount

Written = tuple[BoxForm, Sequence[Any]]
Traits = dict[str, Any]  # what is said of an object: "present", "score", "crowd", "angle", and CVAT's "turn"
Thing = tuple[Sequence[str], Any, Traits]  # labels, and the shape that they fill

_GEMINI = BoxForm("yxyx", "thousandths")  # a list under the key box_2d
_FORMS = {order: BoxForm(order) for order in (None, "xyxy", "xywh", "cxcywh")}
_CORNERS = BoxForm("xyxy", is_certain=True)  # worked out here, so no option can reorder them
_LABEL_STUDIO = BoxForm("xyxy", "percent", is_certain=True)
_NUMBER = re.compile(r"[-+]?(?:\d+\.?\d*|\.\d+)(?:e[-+]?\d+)?", re.IGNORECASE)


def traits_of(thing: dict[str, Any]) -> Traits:
    traits = {trait: thing[key] for trait, key in find_traits(tuple(thing)).items()}
    if isinstance(attributes := thing.get("attributes"), dict):
        traits |= {"turn" if trait == "angle" else trait: own for trait, own in traits_of(attributes).items()}
    return traits


def records_of(
    file: InputFile,
    image: str,
    things: Iterable[Thing],
    size: Sequence[Any] = NO_SIZE,
    known: BoxForm = _FORMS[None],
) -> Iterator[Record]:
    """Yield an image's records. `known` is what the format says of its boxes, where a shape does not."""
    number, unboxed = file.number, list[str]()
    for labels, shape, traits in things:
        if "present" in traits and (level := amount(str(traits["present"]))) is not None and level <= 0:
            continue
        if "score" in traits and not is_confident(file, traits["score"]):
            continue
        box = _box_of(shape, traits, known) if shape is not None and file.options.keeps_boxes else None
        if box and not _is_set(traits, "crowd"):  # a crowd's box is no one person's
            yield number, image, labels, (*box, size)
        else:
            file.summary.count("boxes round crowds, left out", bool(box))
            unboxed += labels
    yield number, image, unboxed, None


def _is_set(traits: Traits, trait: str) -> bool:
    return trait in traits and amount(str(traits[trait] or 0)) not in (0, -1, None)


def _box_of(shape: Any, traits: Traits, known: BoxForm) -> Written | None:
    if (written := box_round(shape)) is None or written[0] is _LABEL_STUDIO:
        return written
    form, numbers = _completed(written[0], known), written[1]
    if _is_set(traits, "turn"):
        return _completed(_CORNERS, known), _turned_about_centre(form, numbers, traits["turn"])
    return form, UNREADABLE if _is_set(traits, "angle") else numbers


@cache
def _completed(form: BoxForm, known: BoxForm) -> BoxForm:
    order = form.order or known.order or ("xyxy" if known.is_certain else None)
    return BoxForm(order, form.units or known.units, form.is_certain or known.is_certain)


def _turned_about_centre(form: BoxForm, numbers: Sequence[Any], degrees: Any) -> Sequence[Any]:
    """Turn a box as CVAT does. In any unit but pixels, that would need the image's proportions."""
    with suppress(TypeError, ValueError, KeyError):
        a, b, c, d = list(map(float, numbers)) @ ORDERS[form.order or ""]
        if form.units == "pixels" or (not form.units and max(c, d) > 2):
            return _turned((a + c) / 2, (b + d) / 2, (c - a) / 2, (d - b) / 2, float(degrees))
    return UNREADABLE


def box_round(shape: Any) -> Written | None:
    """Return four numbers and what is known of their form, or None for a point or no shape at all."""
    try:
        if isinstance(shape, str):
            shape = _NUMBER.findall(re.sub(r"np\.\w+", "", shape))
        if isinstance(shape, dict):
            return _of_object(shape)
        if not isinstance(shape, list) or not shape:
            return None
        if isinstance(shape[0], list) and (len(shape[0]) >= 4 or isinstance(shape[0][0], list)):
            if len(shape[0]) == 4 and not isinstance(shape[0][0], list):  # boxes, where one should be
                return _FORMS[None], shape[0] if len(shape) == 1 else UNREADABLE
            return box_round(list(chain.from_iterable(shape)))  # an outline in several pieces
        if isinstance(shape[0], list | dict):
            points = [(point["x"], point["y"]) if isinstance(point, dict) else point for point in shape]
            return _outline([point[0] for point in points], [point[1] for point in points])
        if len(shape) == 4:
            return _FORMS[None], shape
        return (_FORMS[None], UNREADABLE) if len(shape) % 2 else _outline(shape[::2], shape[1::2])
    except (TypeError, ValueError, LookupError, ArithmeticError, struct.error, zlib.error):
        return _FORMS[None], UNREADABLE


def size_in(value: Any) -> tuple[Any, Any]:
    """Return the width and height from a pair, from an object's keys, or from an object within it."""
    if isinstance(value, list) and len(value) == 2:
        return value[0], value[1]
    if isinstance(value, dict):
        for holder in (value, value.get("size"), value.get("image_size"), value.get("image")):
            if isinstance(holder, dict) and (size := find_box(keys := tuple(holder)).size):
                return holder[keys[size[0]]], holder[keys[size[1]]]
    return NO_SIZE


def _turned(
    x: float, y: float, across: float, down: float, degrees: float, is_round: bool = False
) -> Sequence[float]:
    """Return the box round a rectangle or an ellipse, given its centre and how far it reaches from that."""
    cos, sin = abs(math.cos(math.radians(degrees))), abs(math.sin(math.radians(degrees)))
    reach = math.hypot if is_round else operator.add
    across, down = reach(across * cos, down * sin), reach(across * sin, down * cos)
    return x - across, y - down, x + across, y + down


def _outline(xs: Sequence[Any], ys: Sequence[Any]) -> Written | None:
    """Return the box round two or more points, whose numbers may be text."""
    across, down = list(map(float, xs)), list(map(float, ys))
    return (_CORNERS, (min(across), min(down), max(across), max(down))) if len(xs) > 1 else None


def _of_object(shape: dict[str, Any]) -> Written | None:
    if "original_width" in shape:
        return _of_label_studio(shape)
    found = find_box(keys := tuple(shape))
    if len(found.box) >= 4:
        numbers = [shape[keys[at]] for at in found.box]
        return (_FORMS[found.order], numbers) if len(numbers) == 4 else box_round(numbers)
    if "all_points_x" in shape:
        return _outline(shape["all_points_x"], shape["all_points_y"])
    if isinstance(outline := shape.get("outline"), list):
        return _outline(outline[::2], outline[1::2])
    if "origin" in shape and "data" in shape:
        return _of_bitmap(shape["origin"], base64.b64decode(shape["data"][:2000]))
    if "rim" in shape:
        radius = math.dist(shape["centre"], shape["rim"])
        return _CORNERS, _turned(shape["centre"][0], shape["centre"][1], radius, radius, 0)
    if "cx" in shape and (across := shape.get("r") or shape.get("rx")):
        degrees = math.degrees(shape.get("theta", 0))
        x, y, across, down = map(float, (shape["cx"], shape["cy"], across, shape.get("ry", across)))
        return _CORNERS, _turned(x, y, across, down, degrees, is_round=True)
    key = next((key for key in keys if is_shape_name(key) and shape[key]), None)
    inner = box_round(shape[key]) if key else _under_any_key(shape)
    if inner and key == "coordinates" and inner[0].order == "xywh":  # Create ML's x and y are the centre
        return _FORMS["cxcywh"], inner[1]
    if inner and key == "box_2d" and inner[0].order is None:
        return _GEMINI, inner[1]
    is_turned = inner and key and isinstance(shape[key], dict) and _is_set(traits_of(shape[key]), "angle")
    if is_turned or (inner is None and any(may_be_box(*part) for part in shape.items())):
        return _FORMS[None], UNREADABLE
    return inner


def _under_any_key(shape: dict[str, Any]) -> Written | None:
    """Find a box by its numbers' own names, as in `"at": {"x1": …}` or `"topleft": {"x": …}`."""
    parts = {key: value for key, value in shape.items() if isinstance(value, dict)}
    joined = {key + name: number for key, part in parts.items() for name, number in part.items()}
    boxes = (
        [part for part in (joined, *parts.values()) if len(find_box(tuple(part)).box) == 4] if parts else []
    )
    if len(boxes) == 1:
        return _of_object(boxes[0])
    if not isinstance(outline := shape.get("segmentation"), list):
        return None
    numbers = np.hstack([[], *map(np.ravel, outline)])  # it may be in several pieces
    return _outline(list(numbers[::2]), list(numbers[1::2]))


def _of_bitmap(origin: Sequence[float], start: bytes) -> Written:
    """Supervisely's mask is a PNG cut to its object, as a rule compressed again. Its header has its size."""
    header = start if start.startswith(b"\x89PNG") else zlib.decompressobj().decompress(start, 24)
    return _FORMS["xywh"], (origin[0], origin[1], *struct.unpack_from(">II", header, 16))


def _of_label_studio(shape: dict[str, Any]) -> Written | None:
    """Label Studio writes percentages, but turns a shape in pixels, about its x and y."""
    if outline := box_round(shape.get("points") or shape.get("vertices")):
        return _LABEL_STUDIO, outline[1]
    if "height" not in shape and "radiusX" not in shape:
        return (_LABEL_STUDIO, UNREADABLE) if "sequence" in shape else None  # a box that moves in a video
    degrees = float(shape.get("rotation") or 0)
    aspect = float(shape["original_width"]) / float(shape["original_height"]) if degrees else 1
    x, y = float(shape["x"]) * aspect, float(shape["y"])
    if "radiusX" in shape:
        box = _turned(x, y, float(shape["radiusX"]) * aspect, float(shape["radiusY"]), degrees, is_round=True)
    else:
        half = complex(float(shape["width"]) * aspect, float(shape["height"])) / 2
        centre = complex(x, y) + half * cmath.rect(1, math.radians(degrees))
        box = _turned(centre.real, centre.imag, half.real, half.imag, degrees)
    return _LABEL_STUDIO, (box[0] / aspect, box[1], box[2] / aspect, box[3])
