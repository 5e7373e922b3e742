"""Text with an object or an image on each line: YOLO's, KITTI's, and plain lists of tags."""

import re
from collections.abc import Callable, Iterable, Iterator
from contextlib import suppress
from functools import partial
from itertools import dropwhile, islice

from reverie_graph.boxes import IN_PIXELS, BoxForm
from reverie_graph.errors import CorpusError
from reverie_graph.readers import names
from reverie_graph.readers.boxes.shapes import Thing, records_of
from reverie_graph.readers.files import InputFile, input_file
from reverie_graph.readers.formats.yolo import Habits
from reverie_graph.readers.labels import class_names
from reverie_graph.readers.labels.codes import in_words
from reverie_graph.readers.values import NO_SIZE, UNREADABLE, BadValue, Record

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


def read(file: InputFile, name: str) -> Iterable[Record]:
    if name in ("tags", "lists"):
        return in_words(file, _tags(file) if name == "tags" else _lists(file))
    if name == "image-names":
        return _image_names(file)
    records = _objects(file, *_OBJECTS[name]) if name in _OBJECTS else _yolo_keras(file)
    return in_words(file, records, must_name=True, levels=_YOLO_LEVELS)


def format_of_lines(lines: list[str]) -> str | None:
    """Return the tool whose lines these are. Those for Keras may start with pictures that have no objects."""
    spaced = [line for line in lines if " " in line]  # a tab and five numbers may be a table's row
    for name, pattern in LINES.items():
        tried = spaced if name == "yolo-keras" else lines[:1]
        if any(pattern.fullmatch(line) for line in tried if len(line) < _LONGEST_TRIED):
            return name
    return None


def _objects(
    file: InputFile, pattern: re.Pattern[str], expected: str, form: BoxForm, thing_of: Callable[..., Thing]
) -> Iterator[Record]:
    """Read a file of one image, with an object on each line."""
    yield 0, (image := file.stem), (), None
    for line in file.each(map(str.strip, file.lines())):
        if found := pattern.fullmatch(line):
            yield from records_of(file, image, [thing_of(file, found)], known=form)
        elif line and not line.startswith(_NOTES):
            raise BadValue(f"is not {expected}: {line[:60]!r}")


def _yolo(file: InputFile, line: re.Match[str]) -> Thing:
    (label, *numbers), score = map(float, line[0].split()), None
    if len(numbers) > 4:
        habits = file.remembered(("yolo", file.path.parent), partial(_habits, file, line[0]))
        numbers, score = habits.parts(numbers)
        if not 0 <= (score or 0) <= 1:  # it may be an angle
            numbers, score = list(UNREADABLE), None
    return [f"{label:.0f}"], numbers, {"score": score}


def _habits(file: InputFile, first: str) -> Habits:
    """Judge by one line and by the files of its folder."""
    texts, classes = [first], class_names.find(file, _YOLO_LEVELS)
    for path in sorted(file.path.parent.glob("*.txt"))[:_YOLO_SAMPLE]:
        with suppress(CorpusError):
            texts += islice(input_file(path, file.options).lines(), _YOLO_SAMPLE)
    lines = [list(map(float, text.split()[1:])) for text in texts if LINES["yolo"].fullmatch(text.strip())]
    return Habits.of([line for line in lines if len(line) > 4], bool(classes and classes.has_keypoints))


def _kitti(_: InputFile, line: re.Match[str]) -> Thing:
    numbers = [*line[2].split(), None]
    return [line[1]], numbers[3:7], {"present": line[1].lower() != "dontcare", "score": numbers[14]}


def _box_line(_: InputFile, line: re.Match[str]) -> Thing:
    numbers, score = (line["box"] or line["outline"]).split(), None
    if len(numbers) == 5:  # the score comes first, unless the last number is too small for a pixel's
        score = numbers.pop(-1 if 0 < float(numbers[-1]) <= 1 < float(numbers[2]) - 1 else 0)
    return [line["name"] or line["last"]], numbers, {"score": score}


_OBJECTS = {
    "yolo": (
        LINES["yolo"],
        "a class number and a box, in fractions",
        BoxForm("cxcywh", "fractions", True),
        _yolo,
    ),
    "kitti": (LINES["kitti"], "a KITTI label and its 14 numbers", IN_PIXELS, _kitti),
    "box-lines": (_BOX_LINE, "a class and a box", BoxForm(), _box_line),
}


def _yolo_keras(file: InputFile) -> Iterator[Record]:
    """A line is a picture, then xmin,ymin,xmax,ymax,class for each of its objects."""
    for line in file.each(map(str.strip, file.lines())):
        if found := LINES["yolo-keras"].fullmatch(line):
            for *box, label in (thing.split(",") for thing in found[2].split()):
                yield file.number, found[1], [label], (IN_PIXELS, box, NO_SIZE)
        elif re.search(r"\d,\d", line):
            raise BadValue(f"is not a picture, then xmin,ymin,xmax,ymax,class: {line[:60]!r}")
        elif line:
            yield file.number, line, (), None


def _image_names(file: InputFile) -> Iterator[Record]:
    """SOILIE's lines of `id:label,label,…`, with repeats."""
    for line in file.each(file.lines()):
        image, colon, labels = line.partition(":")
        if colon:
            yield file.number, image, labels.split(","), None
        elif line.strip():
            raise BadValue(f"is not of the form id:label,label: {line.strip()[:60]!r}")


def are_box_lines(file: InputFile) -> bool:
    lines = (line for line in map(str.strip, file.start().splitlines()) if not line.startswith(_NOTES))
    return bool(_BOX_LINE.fullmatch(next(lines, "")))


def _tags(file: InputFile) -> Iterator[Record]:
    """One tag a line, or a single line of them."""
    lines = [line.strip() for line in file.lines() if line.strip() and not line.startswith("# ")]
    separator = file.options.label_separator
    # A caption is left whole, so that it is refused as a sentence.
    if separator is None and len(lines) == 1 and not _CAPTION.match(lines[0]):
        separator = next((mark for mark in "\t|;," if mark in lines[0]), None)
    if separator not in (None, "none"):
        lines = [tag for line in lines for tag in line.split(separator)]
    yield 0, file.stem, lines, None


def are_ids_then_lists(lines: list[str]) -> bool:
    """Whether lines such as "a1.jpg cat,sofa" start with an id and a space, not with a longer id."""
    ids, rests = zip(*map(_id_and_list, lines[len(lines) > 1 and _is_header(lines[0]) :]), strict=True)
    labels = [[label.strip() for label in _MARKS.split(own)] for own in rests]
    later = {label for own in labels for label in own[1:]}
    are_ids = all(names.looks_like_id(own) and not _MARKS.search(own) for own in ids)
    if not (are_ids and later) or "\t" in "".join(lines) or not all(own[0] for own in labels if own[1:]):
        return False
    if all(map(names.is_picture_name, ids)) or all(re.match(r"\S+(:| [-=]>?)( |$)", own) for own in lines):
        return True
    return sum(own[0] in later and not names.is_number(own[0]) for own in labels) >= len(lines) / 4


def _lists(file: InputFile) -> Iterator[Record]:
    """An id and a space, then its labels."""
    separator = file.options.label_separator or max(",;|", key=file.start().count)
    separator = "\n" if separator == "none" else separator
    body = dropwhile(lambda own: _is_header(own[1]) or own[1][:2] in ("# ", "\n"), enumerate(file.lines(), 1))
    lines = ((number, _id_and_list(line)) for number, line in body if line[:2] != "# ")
    return ((number, image, labels.split(separator), None) for number, (image, labels) in lines if image)


def _is_header(line: str) -> bool:
    image, labels = _id_and_list(line)
    return names.is_id_name(image) and names.is_label_name(labels) and names.is_plural(labels)


def _id_and_list(line: str) -> tuple[str, str]:
    image, _, labels = (line := line.strip()).partition(" ")
    if (spaced := _PICTURE_FIRST.match(line)) and names.is_picture_name(spaced[1]):
        image, labels = spaced[1], line[spaced.end() :]
    return image.removesuffix(":"), _POINTER.sub("", labels)
