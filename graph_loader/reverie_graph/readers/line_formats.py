"""Text with an object or an image on each line: YOLO's, KITTI's, and plain lists of tags."""

import re
from collections.abc import Iterator

from reverie_graph.boxes import BoxForm
from reverie_graph.readers import class_names, names, rewriting
from reverie_graph.readers.class_names import ClassList
from reverie_graph.readers.files import InputFile
from reverie_graph.readers.findings import Finding, Terms
from reverie_graph.readers.nested.shapes import corners
from reverie_graph.readers.tables import lists
from reverie_graph.readers.values import BLANK

_NUMBER = r"-?(?:\d++\.?\d*+|\.\d++)(?:[eE][-+]?\d++)?"
_FRACTION = r"-?(?:[01](?:\.\d*+)?|\.\d++|\d\.?\d*+[eE]-\d++)"

LINES = {
    "yolo": re.compile(rf"\d++(?:\.0*+)?(?:\s++{_FRACTION}){{4}}(?:\s++{_NUMBER})*+"),
    "yolo-keras": re.compile(rf"(.*?\S)((?: ++(?:{_NUMBER},){{4}}[^\s,]++)++)"),
    "kitti": re.compile(rf"[^\W\d]\S*+(?: ++{_NUMBER}){{14,15}}"),
}

_MARKS = re.compile("[,;|]")
_YOLO_LEVELS = 3  # from labels/train/a.txt up to the folder that holds the data set's own
_IN_PIXELS = Terms(boxes=BoxForm("xyxy", "pixels", is_certain=True))
_CENTRED, _OUTLINED = (
    Terms(boxes=BoxForm(order, "fractions", is_certain=True)) for order in ("cxcywh", "xyxy")
)


def read(file: InputFile, name: str) -> Iterator[Finding]:
    return {"yolo": _yolo, "yolo-keras": _yolo_keras, "kitti": _kitti, "tags": _tags, "lists": _lists}[name](
        file
    )


def _yolo(file: InputFile) -> Iterator[Finding]:
    """A line is a class number, then a box's centre and size, or else the points of an outline."""
    classes, terms = _classes(file), None
    yield 0, file.stem, (), None
    for number, line in _lines(file, "yolo", "a class number and a box, in fractions"):
        label, *numbers = line.split()
        is_outline = len(numbers) > 5 and not len(numbers) % 2 and not (classes and classes.has_keypoints)
        # A key point is followed by how well it is seen, from 0 to 2.
        is_outline = is_outline and max(map(float, numbers)) < 2
        if terms is not (terms := _OUTLINED if is_outline else _CENTRED):
            yield terms
        box = corners(numbers[::2], numbers[1::2]) if is_outline else numbers[:4]
        yield number, file.stem, [_name(file, classes, label.partition(".")[0], number)], (*box, BLANK, BLANK)
    if classes:
        yield rewriting.named_by(classes)


def _yolo_keras(file: InputFile) -> Iterator[Finding]:
    """A line is a picture, then xmin,ymin,xmax,ymax,class for each of its objects."""
    classes = _classes(file) if re.search(r",\d+\s", file.start() + "\n") else None
    yield _IN_PIXELS
    for number, line in enumerate(map(str.strip, file.lines()), 1):
        if found := LINES["yolo-keras"].fullmatch(line):
            for *box, label in (thing.split(",") for thing in found[2].split()):
                yield number, found[1], [_name(file, classes, label, number)], (*box, BLANK, BLANK)
        elif re.search(r"\d,\d", line):
            raise file.error(f"is not a picture, then xmin,ymin,xmax,ymax,class: {line[:60]!r}", number)
        elif line:
            yield number, line, (), None
    if classes:
        yield rewriting.named_by(classes)


def _kitti(file: InputFile) -> Iterator[Finding]:
    yield _IN_PIXELS
    yield 0, file.stem, (), None
    for number, line in _lines(file, "kitti", "a KITTI label and its 14 numbers"):
        label, *numbers = line.split()
        if label.lower() != "dontcare":
            yield number, file.stem, [label], (*numbers[3:7], BLANK, BLANK)


def _tags(file: InputFile) -> Iterator[Finding]:
    """One tag a line, or a single line of them."""
    lines = [line.strip() for line in file.lines() if line.strip() and not line.startswith("# ")]
    separator = file.options.label_separator
    if separator is None and len(lines) == 1:
        separator = next((mark for mark in "\t|;," if mark in lines[0]), None)
    if separator not in (None, "none"):
        lines = [tag for line in lines for tag in line.split(lists.character(separator))]
    yield from rewriting.in_words(file, [(0, file.stem, lines, None)])


def are_ids_then_lists(lines: list[str]) -> bool:
    """Whether lines such as "a1.jpg cat,sofa" start with an id and a space, not with a longer id."""
    ids, _, rests = zip(*(line.partition(" ") for line in lines), strict=True)
    if any("\t" in line for line in lines) or not all(
        names.looks_like_id(own) and not _MARKS.search(own) for own in ids
    ):
        return False
    labels = [[label.strip() for label in _MARKS.split(own)] for own in rests]
    if not (later := {label for own in labels for label in own[1:]}) or not all(
        own[0] for own in labels if own[1:]
    ):
        return False
    are_marked = all(names.is_picture_name(own) or own.endswith(":") for own in ids)
    return (
        are_marked or sum(own[0] in later and not names.is_number(own[0]) for own in labels) >= len(lines) / 4
    )


def _lists(file: InputFile) -> Iterator[Finding]:
    """An id and a space, then its labels."""
    separator = file.options.label_separator or max(",;|", key=file.start().count)
    separator = "\n" if separator == "none" else lists.character(separator)
    lines = ((number, line.strip().partition(" ")) for number, line in enumerate(file.lines(), 1))
    records = (
        (number, image.removesuffix(":"), labels.split(separator), None)
        for number, (image, _, labels) in lines
        if image not in ("", "#")
    )
    yield from rewriting.in_words(file, records)


def _lines(file: InputFile, name: str, expected: str) -> Iterator[tuple[int, str]]:
    for number, line in enumerate(map(str.strip, file.lines()), 1):
        if LINES[name].fullmatch(line):
            yield number, line
        elif line and not line.startswith("#"):
            raise file.error(f"is not {expected}: {line[:60]!r}", number)


def _classes(file: InputFile) -> ClassList | None:
    if file.options.labels_as_written and not file.options.class_names:
        return None
    if (classes := class_names.find(file, _YOLO_LEVELS)) is None:
        raise rewriting.unnamed(file)
    return classes


def _name(file: InputFile, classes: ClassList | None, label: str, number: int) -> str:
    try:
        return rewriting.name_of(classes, label) if classes else label
    except LookupError as error:
        raise file.error(f"{error.args[0]}.", number) from None
