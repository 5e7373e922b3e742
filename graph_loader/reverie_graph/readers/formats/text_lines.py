"""Text with an object or an image on each line: YOLO's, KITTI's, and plain lists of tags."""

import re
from collections.abc import Iterator
from contextlib import suppress
from functools import partial
from itertools import dropwhile, islice

from reverie_graph.boxes import BoxForm
from reverie_graph.errors import CorpusError
from reverie_graph.readers import names
from reverie_graph.readers.boxes.shapes import corners
from reverie_graph.readers.files import InputFile, input_file
from reverie_graph.readers.findings import Finding, Terms
from reverie_graph.readers.formats.yolo import Habits
from reverie_graph.readers.labels import class_names, codes
from reverie_graph.readers.labels.class_names import ClassList
from reverie_graph.readers.values import BLANK, UNREADABLE

_NUMBER = r"-?(?:\d++\.?\d*+|\.\d++)(?:[eE][-+]?\d++)?"
_FRACTION = r"-?(?:[01](?:\.\d*+)?|\.\d++|\d\.?\d*+[eE](?:-\d++|\+0++))"
_NAME = r"[^\W\d]\S*+(?: [^\W\d]\S*+)*+"

LINES = {
    "yolo": re.compile(rf"\d++(?:\.0*+|\.\d++e\+0\d)?(?:\s++{_FRACTION}){{4}}(?:\s++{_NUMBER})*+"),
    "yolo-keras": re.compile(rf"(.*?\S)((?:\s++(?:{_NUMBER},){{4}}[^\s,]++)++)"),
    "kitti": re.compile(rf"({_NAME})((?: ++{_NUMBER}){{14,15}})"),
}
# A class, perhaps a score, and a box; or, as DOTA has it, four corners, a class, and whether it is difficult.
_BOX_LINE = re.compile(
    rf"(?P<name>{_NAME}|\d++)(?P<box>(?:\s++{_NUMBER}){{4,5}})"
    rf"|(?P<outline>(?:{_NUMBER}\s++){{8}})(?P<last>{_NAME})(?:\s++\d)?"
)
_NOTES = ("#", "imagesource:", "gsd:")

_PICTURE_FIRST = re.compile(r"([^,;|]+?\.\w{3,4}):?(?: |$)")  # its name may hold spaces
_POINTER = re.compile(r"^\s*([-=]>|[-=:])(\s|$)")  # between an id and its labels
_MARKS = re.compile("[,;|]")
_CAPTION = re.compile(r"(?=.*\.$).*?\b\w++(?: \w++){5}")  # six words in a row, and a full stop
_LONGEST_TRIED = 50_000  # characters
_YOLO_SAMPLE = 100  # files, and lines of each
_YOLO_LEVELS = 3  # from labels/train/a.txt up to the folder that holds the data set's own
_IN_PIXELS = Terms(boxes=BoxForm("xyxy", "pixels", is_certain=True))
_CENTRED, _OUTLINED = (
    Terms(boxes=BoxForm(order, "fractions", is_certain=True)) for order in ("cxcywh", "xyxy")
)


def read(file: InputFile, name: str) -> Iterator[Finding]:
    readers = {"yolo": _yolo, "yolo-keras": _yolo_keras, "kitti": _kitti, "box-lines": _box_lines}
    return (readers | {"tags": _tags, "lists": _lists})[name](file)


def format_of_lines(lines: list[str]) -> str | None:
    """Return the tool whose lines these are. Those for Keras may start with pictures that have no objects."""
    spaced = [line for line in lines if " " in line]  # a tab and five numbers may be a table's row
    for name, pattern in LINES.items():
        tried = spaced if name == "yolo-keras" else lines[:1]
        if any(pattern.fullmatch(line) for line in tried if len(line) < _LONGEST_TRIED):
            return name
    return None


def _yolo(file: InputFile) -> Iterator[Finding]:
    """A line is a class number, then a box's centre and size, or else the points of an outline."""
    classes, terms = _classes(file), None
    yield 0, file.stem, (), None
    for number, line in _lines(file, LINES["yolo"], "a class number and a box, in fractions"):
        label, *numbers = map(float, line[0].split())
        if len(numbers) > 4:
            habits = file.remembered(("yolo", file.path.parent), partial(_habits, file, classes))
            numbers, score = habits.parts(numbers)
            numbers = numbers if 0 <= (score or 0) <= 1 else list(UNREADABLE)  # it may be an angle
        if terms is not (terms := _OUTLINED if len(numbers) > 4 else _CENTRED):
            yield terms
        box = corners(numbers[::2], numbers[1::2]) if len(numbers) > 4 else numbers
        yield number, file.stem, [_name(file, classes, f"{label:.0f}", number)], (*box, BLANK, BLANK)
    if classes:
        yield codes.named_by(classes)


def _habits(file: InputFile, classes: ClassList | None) -> Habits:
    """Judge by the file and by those beside it."""
    texts = [
        next(line for line in file.lines() if len(line.split()) > 5 and LINES["yolo"].fullmatch(line.strip()))
    ]
    for path in sorted(file.path.parent.glob("*.txt"))[:_YOLO_SAMPLE]:
        with suppress(CorpusError):
            texts += islice(input_file(path, file.options).lines(), _YOLO_SAMPLE)
    lines = [list(map(float, text.split()[1:])) for text in texts if LINES["yolo"].fullmatch(text.strip())]
    return Habits.of([line for line in lines if len(line) > 4], bool(classes and classes.has_keypoints))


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
        yield codes.named_by(classes)


def _kitti(file: InputFile) -> Iterator[Finding]:
    yield _IN_PIXELS
    yield 0, file.stem, (), None
    for number, line in _lines(file, LINES["kitti"], "a KITTI label and its 14 numbers"):
        if line[1].lower() != "dontcare":
            yield number, file.stem, [line[1]], (*line[2].split()[3:7], BLANK, BLANK)


def are_box_lines(file: InputFile) -> bool:
    lines = (line for line in map(str.strip, file.start().splitlines()) if not line.startswith(_NOTES))
    return bool(_BOX_LINE.fullmatch(next(lines, "")))


def _box_lines(file: InputFile) -> Iterator[Finding]:
    """A line is a class and its box, whose order and units the numbers must show."""
    yield 0, file.stem, (), None
    for number, line in _lines(file, _BOX_LINE, "a class and a box"):
        label, numbers = line["name"] or line["last"], (line["box"] or line["outline"]).split()
        classes = _classes(file) if label.isdecimal() else None
        if len(numbers) == 5:  # the score comes first, unless the last number is too small for a pixel's
            numbers.pop(-1 if 0 < float(numbers[-1]) <= 1 < float(numbers[2]) - 1 else 0)
        box = numbers if line["box"] else corners(numbers[::2], numbers[1::2])
        yield Terms() if line["box"] else _IN_PIXELS
        yield number, file.stem, [_name(file, classes, label, number)], (*box, BLANK, BLANK)


def _tags(file: InputFile) -> Iterator[Finding]:
    """One tag a line, or a single line of them."""
    lines = [line.strip() for line in file.lines() if line.strip() and not line.startswith("# ")]
    separator = file.options.label_separator
    # A caption is left whole, so that it is refused as a sentence.
    if separator is None and len(lines) == 1 and not _CAPTION.match(lines[0]):
        separator = next((mark for mark in "\t|;," if mark in lines[0]), None)
    if separator not in (None, "none"):
        lines = [tag for line in lines for tag in line.split(separator)]
    yield from codes.in_words(file, [(0, file.stem, lines, None)])


def are_ids_then_lists(lines: list[str]) -> bool:
    """Whether lines such as "a1.jpg cat,sofa" start with an id and a space, not with a longer id."""
    ids, rests = zip(*map(_id_and_list, lines[len(lines) > 1 and _is_header(lines[0]) :]), strict=True)
    if any("\t" in line for line in lines) or not all(
        names.looks_like_id(own) and not _MARKS.search(own) for own in ids
    ):
        return False
    labels = [[label.strip() for label in _MARKS.split(own)] for own in rests]
    if not (later := {label for own in labels for label in own[1:]}) or not all(
        own[0] for own in labels if own[1:]
    ):
        return False
    are_marked = all(map(names.is_picture_name, ids)) or all(
        re.match(r"\S+(:| [-=]>?)( |$)", own) for own in lines
    )
    return (
        are_marked or sum(own[0] in later and not names.is_number(own[0]) for own in labels) >= len(lines) / 4
    )


def _lists(file: InputFile) -> Iterator[Finding]:
    """An id and a space, then its labels."""
    separator = file.options.label_separator or max(",;|", key=file.start().count)
    separator = "\n" if separator == "none" else separator
    body = dropwhile(lambda own: _is_header(own[1]) or own[1][:2] in ("# ", "\n"), enumerate(file.lines(), 1))
    lines = ((number, _id_and_list(line)) for number, line in body if line[:2] != "# ")
    records = ((number, image, labels.split(separator), None) for number, (image, labels) in lines if image)
    yield from codes.in_words(file, records)


def _is_header(line: str) -> bool:
    image, labels = _id_and_list(line)
    return names.is_id_name(image) and names.is_label_name(labels) and names.is_plural(labels)


def _id_and_list(line: str) -> tuple[str, str]:
    image, _, labels = (line := line.strip()).partition(" ")
    if (spaced := _PICTURE_FIRST.match(line)) and names.is_picture_name(spaced[1]):
        image, labels = spaced[1], line[spaced.end() :]
    return image.removesuffix(":"), _POINTER.sub("", labels)


def _lines(file: InputFile, pattern: re.Pattern[str], expected: str) -> Iterator[tuple[int, re.Match[str]]]:
    for number, line in enumerate(map(str.strip, file.lines()), 1):
        if found := pattern.fullmatch(line):
            yield number, found
        elif line and not line.startswith(_NOTES):
            raise file.error(f"is not {expected}: {line[:60]!r}", number)


def _classes(file: InputFile) -> ClassList | None:
    if file.options.labels_as_written and not file.options.class_names:
        return None
    if (classes := class_names.find(file, _YOLO_LEVELS)) is None:
        raise codes.unnamed(file)
    return classes


def _name(file: InputFile, classes: ClassList | None, label: str, number: int) -> str:
    try:
        return codes.name_of(classes, label) if classes else label
    except LookupError as error:
        raise file.error(f"{error.args[0]}.", number) from None
