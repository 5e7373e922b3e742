"""Labels that are not written as plain words: class numbers, rows of 0 and 1, and labels with a score."""

import re
from collections.abc import Callable, Iterable, Iterator, Sequence
from functools import partial
from itertools import chain, islice

from reverie_graph.readers.files import InputFile
from reverie_graph.readers.labels import class_names
from reverie_graph.readers.labels.class_names import ClassList, is_machine_id
from reverie_graph.readers.labels.scores import is_confident
from reverie_graph.readers.values import BadValue, Record, amount

Rewrite = Callable[[Sequence[str]], list[str]]

AS_WRITTEN = "--labels-as-written"

_FRACTION = r"[01]?\.\d+|\d(?:\.\d+)?e-\d+|[\d.]+%"
_SCORE = rf"{_FRACTION}|\d*\.?\d+|true|false"
# The less usual the mark between a label and its number, the more the number must look like a score.
_SCORED = [
    re.compile(pattern, re.IGNORECASE).fullmatch
    for pattern in (
        rf"\((?P<label>[^()]+?)\s*:\s*(?P<score>{_SCORE})\)",
        rf"(?P<label>\S.*?)\s*[:=(\[]\s*(?P<score>{_SCORE})[)\]]?",
        rf"(?P<label>\S.*?)\s*[-_@/| ]\s*(?P<score>{_FRACTION})",
        r"(?P<label>\S.*?) (?P<score>\d\d(?:\.\d+)?)",
        r"(?P<score>[01]?\.\d+)[: ]\s*(?P<label>\S.*)",
    )
]

_BITS = re.compile("[01]{4,}")
_SAMPLE_RECORDS = 300
_LONGEST_SCORED = 200
_LARGEST_COUNT = 100


def in_words(
    file: InputFile,
    records: Iterable[Record],
    classes: ClassList | None = None,
    must_name: bool = False,
    levels: int = 0,
    from_zero: bool = True,
) -> Iterable[Record]:
    """Return the records with plain labels, as the first few hundred show them to be written.

    With `must_name`, whole numbers cannot be the labels themselves, so it is an error to have no names. A
    list of them is looked for so many `levels` above the file. Unless the format counts `from_zero`, a
    list that does is taken only if the numbers show that they do too.
    """
    classes = class_names.find(file) if file.options.class_names else classes
    records, sample, labels = _sampled(records)
    if not classes and (not labels or file.options.labels_as_written):
        return records
    if (
        not must_name
        and len(sample) > 1
        and len(set(map(len, labels))) == 1
        and all(map(_BITS.fullmatch, labels))
    ):
        file.understood("a digit a class")
        records, sample, labels = _sampled(_rewritten(file, records, lambda own: list("".join(own).strip())))
    if file.options.strip_scores or (not classes and _are_scored(file, sample)):
        file.understood("a score follows each label; 0 means absent")
        records, sample, labels = _sampled(_rewritten(file, records, partial(_unscored, file)))
    are_numbers = bool(labels) and all(map(str.isdecimal, labels))
    if _are_vectors(sample, labels):
        classes = classes or class_names.find(file)
        return _rewritten(file, records, _by_position(file, classes, len(sample[0])), classes)
    if not (classes or are_numbers or any(map(is_machine_id, labels))):
        return records
    if not classes and (near := class_names.find(file, levels)):
        # A table's numbers may count from 1, or have nothing to do with a list that happens to be near.
        fits = labels <= near.names.keys() and ("0" in labels or "0" not in near.names)
        classes = (
            near if fits or (must_name and from_zero) or not (are_numbers or "0" in near.names) else None
        )
    if classes:
        return _rewritten(file, records, classes.names_of, classes)
    if must_name and are_numbers:
        raise file.error(
            "gives its classes as numbers, and no list near it is certain to name them. Name the list with "
            f"--class-names (one name a line from class 0, or ids with names), or keep the numbers with "
            f"{AS_WRITTEN}."
        )
    file.summary.warnings.append(
        f"The labels of {file.path.name} are {'numbers' if are_numbers else 'machine ids'}. For words, name "
        "the list of classes with --class-names."
    )
    return records


def _sampled(records: Iterable[Record]) -> tuple[Iterable[Record], list[Sequence[str]], set[str]]:
    """Return all the records, the labels of each of the first, and all of those together."""
    start = list(islice(records := iter(records), _SAMPLE_RECORDS))
    sample = [labels for _, _, labels, _ in start if labels]
    return chain(start, records), sample, {label.strip() for own in sample for label in own} - {""}


def _are_vectors(sample: list[Sequence[str]], labels: set[str]) -> bool:
    """Whether each image has a cell for every class, which is mostly 0 or false."""
    if len(labels) > _LARGEST_COUNT or len(set(map(len, sample))) != 1 or len(sample[0]) < 2:
        return False
    if any(amount(label) is None or (amount(label) or 0) % 1 for label in labels):
        return False
    zeros = sum((amount(label) or 0) <= 0 for own in sample for label in own)
    are_flags = all((amount(label) or 0) <= 1 for label in labels)
    return (are_flags and zeros > 0 and len(sample) * len(sample[0]) > 3) or zeros > 1.5 * len(sample)


def _by_position(file: InputFile, classes: ClassList | None, length: int) -> Rewrite:
    if classes is None or len(classes.names) != length:
        raise file.error(
            f"its labels are rows of 0 and 1, or of counts, with no class names for their {length} cells. "
            f"Name a list of those {length} classes, one a line and in order, with --class-names."
        )
    names = list(classes.names.values())

    def present(cells: Sequence[str]) -> list[str]:
        if cells and (len(cells) != length or None in map(amount, cells)):
            raise BadValue(f"is not a row of {length} numbers, as the first rows are")
        return [name for name, cell in zip(names, cells, strict=False) if (amount(cell) or 0) > 0]

    return present


def _are_scored(file: InputFile, sample: list[Sequence[str]]) -> bool:
    """Whether a score follows each label, as in "cat:0.9". In "python:3.9" the number is no score."""
    uses = [label for own in sample for label in own if label.strip()]
    found = list(filter(None, map(scored, set(uses))))
    words = {word for word, _ in found}
    # Times and ratios have no letters.
    if len(found) < len(set(uses)) or sum(any(map(str.isalpha, word)) for word in words) <= len(words) / 2:
        return False
    scores = {score for _, score in found}
    if len(words) < 2 or max(scores) > _LARGEST_COUNT:  # as in "floor:1" and "iso:400"
        return False
    if max(scores) <= 1:
        return True
    # Scores vary from image to image, and counts are much the same few for every word. Versions are neither.
    if len(uses) > 2 * len(found) and len(found) < 1.5 * len(words) < 3 * len(scores):
        return False
    raise file.error(
        f"a number follows each label, as in {uses[0].strip()[:40]!r}. Say --strip-scores if it is a score "
        f"or a count, or {AS_WRITTEN} if it is part of the label."
    )


def scored(label: str) -> tuple[str, float] | None:
    """Return a label without its score, and the score. A percentage becomes a fraction."""
    matches = (form(label.strip()) for form in _SCORED if len(label) < _LONGEST_SCORED)
    if not (match := next(filter(None, matches), None)):
        return None
    score = match["score"]
    return match["label"], (amount(score.removesuffix("%")) or 0) / (100 if "%" in score else 1)


def _unscored(file: InputFile, labels: Sequence[str]) -> list[str]:
    pairs = (scored(label) or (label, True) for label in labels)
    return [word for word, score in pairs if score and is_confident(file, score)]


def _rewritten(
    file: InputFile, records: Iterable[Record], rewrite: Rewrite, classes: ClassList | None = None
) -> Iterator[Record]:
    if classes and classes.source:
        file.summary.count(f"files whose classes are named by {classes.source}")
    for file.number, image, labels, box in records:
        yield file.number, image, rewrite(labels), box
