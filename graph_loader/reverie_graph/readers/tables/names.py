"""What the names of columns, and the look of cells, say about them."""

import re
import unicodedata
from functools import lru_cache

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
_LABEL_NAME = re.compile(
    rf"{_RANK}?(?:{_IMAGE})?(?P<stem>label|tag|keyword)(?P<many>s|s?list|names|name)?(\d*|[a-j])"
)
_HOW_TO_TYPE = re.compile(r"\([^()]*(separat|delimit)[^()]*\)", re.IGNORECASE)
_LIKELY_LABEL_NAME = re.compile(
    r"(?P<stem>class|categor|object|subject|concept|annotation|word|term)y?(?P<many>s|es|ies|names|name)?\d*"
)
_DETAIL_NAME = re.compile(
    rf"({_IMAGE})?(url|uri|link|width|height|size|split|subset|source|date|time|timestamp|title|name|caption"
    r"|description|notes?|remarks?|comments?|author|licen[cs]e|confidence|score|index|unnamed\d*|indexlevel\d|)"
)
_PICTURE_NAME = re.compile(r"\.(jpe?g|png|gif|tiff?|webp|bmp)\s*$", re.IGNORECASE)
_HAS_ID_LOOK = re.compile(rf"\d|{_PICTURE_NAME.pattern}", re.IGNORECASE)


@lru_cache(4096)
def key(name: str) -> str:
    """Return a name without its letter case, spaces and punctuation, or a hint like "(comma separated)"."""
    name = _HOW_TO_TYPE.sub("", name)
    return re.sub(r"[\W_]+", "", unicodedata.normalize("NFKC", name).casefold())


def id_rank(name: str) -> int | None:
    """Return how good a name for image ids this is, from 0 for the best; None if it is not one."""
    return next((rank for rank, pattern in enumerate(_ID_NAMES) if pattern.fullmatch(key(name))), None)


def is_id_name(name: str) -> bool:
    return id_rank(name) is not None


def is_label_name(name: str) -> bool:
    return label_stem(name) is not None


def label_stem(name: str, *, likely: bool = False) -> str | None:
    """Return "tag" for tags, Tag 2 and so on. `likely` asks instead about looser words, such as class."""
    found = (_LIKELY_LABEL_NAME if likely else _LABEL_NAME).fullmatch(key(name))
    return found["stem"] if found else None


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


def is_picture_name(cell: str) -> bool:
    return bool(_PICTURE_NAME.search(cell))


def is_number(cell: object) -> bool:
    return isinstance(cell, str) and bool(re.fullmatch(r"\s*[-+]?\d+([.,]\d+)?([eE][-+]?\d+)?%?\s*", cell))
