"""The one check, for every format, that what was read as labels is not plainly something else."""

import re
from collections import Counter
from collections.abc import Callable
from typing import NamedTuple

from reverie_graph.readers.labels.codes import AS_WRITTEN, scored

SAMPLE_LABELS = 3000

_SHARE = 0.15  # of all labels. Real vocabularies hold a few of any kind, such as "3.14" or "{untitled}".
_EXAMPLES = 3  # so many different ones must be seen
_WHERE = "Say where the labels are, with --label-column for a table or --label-path for JSON."


class _Kind(NamedTuple):
    what: str
    matches: Callable[[str], object]
    share: float = _SHARE
    advice: str = _WHERE


_NUMBER = r"-?\d++(?:\.\d++)?(?:e[-+]?\d++)?"
_KINDS = [
    _Kind("coordinates or scores", re.compile(r"-?\d*\.\d+(e[-+]?\d+)?%?|0,\d+|\de-\d+").fullmatch),
    _Kind(
        "rows of numbers",
        re.compile(rf"(?<![\w.]){_NUMBER}(?:(?:, ?|[ ;]){_NUMBER}){{3}}|^[\d.:]+( -?[\d.:]+)+$").search,
        advice=f"{_WHERE} If each number is a class, say --label-separator space.",
    ),
    _Kind(
        "pieces of JSON or code",
        re.compile(r"""^[{@]\S|}$|["'] ?: |^\[["'\d]|["']\]$|^</?\w+>.""").search,
        0.25,
    ),
    _Kind(
        "words with scores",
        lambda label: re.search(r"[:=(\[|@ ] ?0?\.\d|: ?false$", label) and scored(label),
        advice="Say --strip-scores to read the words alone.",
    ),
    _Kind("names of pictures", re.compile(r"\.(jpe?g|png|gif|tiff?|webp|bmp)\b").search),
    _Kind("times", re.compile(r"\d{4}[-:/]\d\d[-:/]\d\d[t ]\d\d:\d\d").match),
    _Kind("sentences", lambda label: label.count(" ") >= 6, 0.6),
]
_CODE = re.compile(r"[a-z]?\d{2,}(\.\d+)?")
_FLAGS = {"-1", "0", "1", "true", "false", "yes", "no"}


def what_is_wrong(labels: Counter[str]) -> str | None:
    """Return what a sample of normalised labels looks like, if it does not look like labels."""
    if labels.total() >= 6 and len(labels) == 2 and labels.keys() <= _FLAGS:
        return _complaint("answers of yes or no", list(labels))
    # Codes such as Dewey's 741.5 recur, are no fractions, and have no words among them.
    if labels.total() >= 2 * len(labels) and all(map(_CODE.fullmatch, labels)):
        return None
    for kind in _KINDS:
        odd = [label for label in labels if kind.matches(label)]
        if len(odd) >= _EXAMPLES and sum(labels[label] for label in odd) >= kind.share * labels.total():
            return _complaint(kind.what, odd, kind.advice)
    return None


def _complaint(what: str, examples: list[str], advice: str = _WHERE) -> str:
    shown = ", ".join(repr(label[:40]) for label in examples[:_EXAMPLES])
    return (
        f"what was read as labels looks like {what}: {shown}. {advice} If these are labels, say {AS_WRITTEN}."
    )
