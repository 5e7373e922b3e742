"""What the names of columns and keys, and the look of their values, say about them."""

import re
import unicodedata
from collections.abc import Callable
from functools import lru_cache

from reverie_graph.readers.files import PICTURE_SUFFIX
from reverie_graph.readers.values import amount

_IMAGE = "(image|img|photo|picture|pic|scene|artwork|file)s?"

# Best first: beside image_id, a plain id numbers the rows.
_ID_NAMES = [
    re.compile(pattern)
    for pattern in (
        "(image|img)s?id",
        "(image|img)s?(name|file|filename|path|key|no|number)?",
        f"{_IMAGE}(id|name|path|no|number)",
        "ids?|identifier|uuid",
        f"{_IMAGE}|path",
    )
]
_RANK = "(?:first|second|third|fourth|fifth|main|primary|secondary|other|extra|additional)"
_LABEL_NAME = re.compile(rf"{_RANK}?(?:{_IMAGE})?(?:label|tag|keyword)(?:s|s?list|names|name)?(\d*|[a-j])")
_HOW_TO_TYPE = re.compile(r"\([^()]*(separat|delimit)[^()]*\)", re.IGNORECASE)
_LIKELY_LABEL_NAME = re.compile(
    r"(?:class|categor|object|subject|concept|annotation|word|term)y?(?:s|es|ies|names|name)?\d*"
)
_DETAIL_NAME = re.compile(
    rf"({_IMAGE})?(url|uri|link|width|height|size|split|subset|k?fold|source|date|time|timestamp|title|name|caption"
    r"|description|notes?|remarks?|comments?|author|licen[cs]e|confidence|score|index|unnamed\d*|indexlevel\d|)"
)
_HAS_ID_LOOK = re.compile(rf"\d|{PICTURE_SUFFIX.pattern}", re.IGNORECASE)


@lru_cache(4096)
def key(name: str) -> str:
    """Return a name without its letter case, spaces and punctuation, or a hint like "(comma separated)"."""
    name = _HOW_TO_TYPE.sub("", name)
    return re.sub(r"[\W_]+", "", unicodedata.normalize("NFKC", name).casefold())


def id_rank(name: str) -> int:
    """Return how good a name for image ids this is, from 0 for the best."""
    return next(
        (rank for rank, pattern in enumerate(_ID_NAMES) if pattern.fullmatch(key(name))), len(_ID_NAMES)
    )


def is_id_name(name: str) -> bool:
    return id_rank(name) < len(_ID_NAMES)


def is_label_name(name: str) -> bool:
    return bool(_LABEL_NAME.fullmatch(key(name))) or name == "region_attributes"  # in VIA's CSV


def is_likely_label_name(name: str) -> bool:
    """Whether this is a looser word for labels, such as class, which counts where there is no better."""
    return bool(_LIKELY_LABEL_NAME.fullmatch(key(name)))


def may_name_labels(name: str) -> bool:
    return is_label_name(name) or is_likely_label_name(name)


def family(name: str) -> str:
    """Return what Tag 1, Tag B and Third tag have in common."""
    return re.sub(rf"^{_RANK}|\d+$|(?:(?<=label)|(?<=tag)|(?<=keyword))[a-j]$", "", key(name))


def is_plural(name: str) -> bool:
    return key(name).endswith(("s", "list")) and not key(name).endswith("class")


def is_detail_name(name: str) -> bool:
    """Whether this names something about an image that is not a label."""
    return bool(_DETAIL_NAME.fullmatch(key(name))) or is_id_name(name)


def looks_like_id(cell: object) -> bool:
    return isinstance(cell, str) and bool(_HAS_ID_LOOK.search(cell))


def is_picture_name(cell: object) -> bool:
    return isinstance(cell, str) and bool(PICTURE_SUFFIX.search(cell))


def is_flag(cell: str) -> bool:
    return amount(cell) in (-1, 0, 1)


def is_number(cell: object) -> bool:
    return isinstance(cell, str) and bool(
        re.fullmatch(r"\s*[-+]?(\d+([.,]\d+)?|\.\d+)([eE][-+]?\d+)?%?\s*", cell)
    )


def listed(names: list[str]) -> str:
    return ", ".join(repr(name[:40]) for name in names[:15]) + ", …" * (len(names) > 15)


def _named(pattern: str) -> Callable[[object], bool]:
    return lambda name: bool(re.fullmatch(pattern, key(str(name))))


_SCORE = "conf|confidence|score|prob|probability|count"
_ABSENCE = "(is)?(absent|negative|missing|negated)"
_CLASS = "(class|cls|category|label|object|tag)"

# Each of these says whether a name is of its kind. A verdict says whether a row's label is in its image, in
# any table. A presence does in a table of pairs, and so does an answer that holds yes and no. A trait
# never does.
is_row_id_name = _named("ids?|identifier|uuid")
is_picture_word = _named("(photo|picture|pic|artwork|file)(id|name|path|no|number)?")
is_class_number_name = _named(f"{_CLASS}(id|idx|index|no|num|number|code)?")
is_name_of_names = _named(
    f"({_CLASS}|display|text)?(name|text|title|label)s?|class(es)?|categor(y|ies)|tags?"
)
is_score_name = _named(_SCORE)
is_presence_name = _named(f"{_SCORE}|(is)?(present|positive)|presence|exists|\\w*yesno")
is_verdict_name = _named("confidence|present")
is_answer_name = _named(
    rf"value|answer|response|target|flag|gt|(ground)?truth|applies|(is)?relevant|has({_CLASS}|it)?|inimage|{_ABSENCE}"
)
is_absence_name = _named(_ABSENCE)
is_split = _named("train(ing)?|val|valid|validate|validation|test|unassigned")
is_split_name = _named(
    "(is|in|for)(train(ing)?|test)|(is|in|for)?(val|valid|validation|holdout)|split(train|test|val\\w*)"
)
is_trait_name = _named(r"(is)?(difficult|truncated|occluded|crowd|groupof|depiction|inside)|\w*(id|valid)")
