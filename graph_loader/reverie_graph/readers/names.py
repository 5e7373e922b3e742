"""What the names of columns and keys, and the look of their values, say about them."""

import re
import unicodedata
from collections.abc import Callable, Sequence
from functools import lru_cache

from reverie_graph.readers.files import PICTURE_SUFFIX

_IMAGE = "(image|img|photo|picture|pic|scene|artwork|file)s?"
_ROW_ID = "ids?|identifier|uuid"
# Best first: beside image_id, a plain id numbers the rows.
_IDS = ["(image|img)s?id", "(image|img)s?(name|file|filename|path|key|no|number)?"]
_IDS += [f"{_IMAGE}(id|name|path|no|number)", _ROW_ID, f"{_IMAGE}|path|sourcefile"]
_RANK = "(first|second|third|fourth|fifth|main|primary|secondary|other|extra|additional)"
_LABEL = rf"{_RANK}?({_IMAGE})?(label|tag|keyword)(s|s?list|names?)?(\d*|[a-j])|regionattributes"
_LIKELY_LABEL = r"(class|categor|object|subject|concept|annotation|word|term)y?(s|es|ies|names?)?\d*"
_LIKELY_LABEL += "|(class|category|object|pred|predicted|detected)(label|class|object)s?"
_DETAIL = (
    rf"({_IMAGE})?(url|uri|link|width|height|size|split|subset|k?fold|source|date|time|timestamp|title|name|caption"
    r"|description|notes?|remarks?|comments?|author|licen[cs]e|confidence|score|index|unnamed\d*|indexlevel\d|)"
    f"|{'|'.join(_IDS)}"
)
_CLASS = "(class|cls|category|label|object|tag)"
_THINGS = "((object|label|tag|class|instance|box|annotation)e?s?)"
_CONFIDENCE = "(det|detection|class|label|pred|confidence)?(conf|confidence|score|prob|probability)"
CONFIDENCE = f"{_CONFIDENCE}s?|probabilities"
_SCORE = f"{_CONFIDENCE}|count|qty|quantity|abundance"
_ABSENCE = "(is)?(absent|negative|missing|negated|deleted|rejected|wrong|not(present|seen|visible|found))"
_ANSWER = (
    f"value|answer|response|target|flag|gt|(ground)?truth|applies|(is)?relevant|has({_CLASS}|it)?|inimage"
)
_PART = "(train(ing)?|test(ing)?|val|valid|validation|holdout|eval|dev)"
_SPLIT = f"(is|in|(used?)?for){_PART}(set)?|{_PART}(split|flag|fold)|(val(id(ation)?)?|holdout)(set)?"
_TRAIT = r"difficult|trunc\w*|occlu\w*|crowd|groupof|depiction|inside|primary|main|rank|order|position"
_HOW_TO_TYPE = re.compile(r"\([^()]*(separat|delimit)[^()]*\)", re.IGNORECASE)


@lru_cache(4096)
def key(name: str) -> str:
    """Return a name without its letter case, spaces and punctuation, or a hint like "(comma separated)"."""
    return re.sub(r"[\W_]+", "", unicodedata.normalize("NFKC", _HOW_TO_TYPE.sub("", name)).casefold())


def id_rank(name: str) -> int:
    """Return how good a name for image ids this is, from 0 for the best."""
    return next((rank for rank, pattern in enumerate(_IDS) if re.fullmatch(pattern, key(name))), len(_IDS))


def family(name: str) -> str:
    """Return what Tag 1, Tag B and Third tag have in common."""
    return re.sub(rf"^{_RANK}|\d+$|(?:(?<=label)|(?<=tag)|(?<=keyword))[a-j]$", "", key(name))


def listed(things: Sequence[object]) -> str:
    shown = (repr(own[:40]) if isinstance(own, str) else str(own) for own in things[:15])
    return ", ".join(shown) + ", …" * (len(things) > 15)


def _named(*patterns: str) -> Callable[[object], bool]:
    matches = re.compile("|".join(patterns)).fullmatch
    return lambda name: bool(matches(key(str(name))))


def _holding(pattern: str) -> Callable[[object], bool]:
    search = re.compile(pattern, re.IGNORECASE).search
    return lambda cell: isinstance(cell, str) and bool(search(cell))


looks_like_id = _holding(rf"\d|{PICTURE_SUFFIX.pattern}")
is_picture_name = _holding(PICTURE_SUFFIX.pattern)
is_absent = _holding("^absent$")
is_number = _holding(r"^\s*[-+]?(\d+([.,]\d+)?|\.\d+)(e[-+]?\d+)?%?\s*$")

is_id_name = _named(*_IDS)
is_row_id_name = _named(_ROW_ID)
is_picture_word = _named("(photo|picture|pic|artwork|file)(id|name|path|no|number)?")
is_label_name = _named(_LABEL)
is_likely_label_name = _named(_LIKELY_LABEL)  # a looser word, which counts where there is no better
may_name_labels = _named(_LABEL, _LIKELY_LABEL)
is_plural = _named(r"\w*(s(?<!class)|list)")
is_detail_name = _named(_DETAIL)  # something about an image that is not a label
may_name_images = _named(r"\w*(url|uri|link|name|title)", rf"(?!({_DETAIL})$)\w+")
is_class_number_name = _named(f"{_CLASS}(id|idx|index|no|num|number|code)?s?")
is_name_of_names = _named(
    f"({_CLASS}|display|text)?(name|text|title|label)s?|class(es)?|categor(y|ies)|(tag|object)s?"
)
is_split = _named("train(ing)?|val|valid|validate|validation|test|unassigned")
is_split_name = _named(_SPLIT, f"split{_PART}|kfold")
may_name_split = _named("split|fold|partition|subset|test(ing)?|training")  # each is also a word for a label
is_total_name = _named(f"(grand)?total|all|sum|(n|num|total|(num|number)of){_THINGS}|{_THINGS}?count")
is_findings_name = _named("detections|predictions|instances|shapes|regions|choices?")

# A verdict says whether a row's label is in its image, in any table. A presence does in a table of pairs,
# and so does an answer that holds yes and no. A trait never does.
is_verdict_name = _named("confidence|present")
is_presence_name = _named(_SCORE, r"(is)?(present|positive)|presence|exists|\w*yesno")
is_answer_name = _named(_ANSWER, _ABSENCE)
is_trait_name = _named(rf"(is)?({_TRAIT})|\w*id|k?fold|index|(class|cls|category)(idx|index)?", _SPLIT)
is_score_name = _named(_SCORE)
may_name_counts = _named(
    r"n|(n|num|number)(of)?[a-z]+s|num(ber)?|\w*counts?|freq\w*|amount|tally|total|instances"
)
is_absence_name = _named(_ABSENCE)
