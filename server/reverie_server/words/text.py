"""How labels and typed text alike divide into words."""

import re
import unicodedata
from collections.abc import Sequence

# Words are what lies between punctuation and spaces. `\w` would cut Hindi and Thai words at their vowels.
_LETTER = r"[^\x00-/:-@\[-`{-\xbf\u2000-\u206f\u3000-\u3003\uff0c]"
WORD = re.compile(rf"({_LETTER}+)(?:['’]s\b)?")
_ACCENT = re.compile(r"[\u0300-\u036f]")

_MINOR = """
    a an the this that these those some any each every another other several many much few both all no not
    one two three four five six seven eight nine ten very
    i me my you your he him his she her it its we our they them their who which where while there here
    and or nor but as is are was were be been being has have had
    about above across against along amid among around at atop behind below beneath beside between beyond by
    down during for from in inside into near of off on onto out outside over through to toward towards
    under underneath up upon with within without
"""
MINOR_WORDS = frozenset(_MINOR.split())
"""Words that name nothing by themselves, though a label may hold them."""


def unaccented(text: str) -> str:
    return text if text.isascii() else _ACCENT.sub("", unicodedata.normalize("NFD", text))


def words_of(normalised: str) -> list[str]:
    return WORD.findall(unaccented(normalised))


def key_of(words: Sequence[str]) -> str:
    """Return what these words are filed under: one key for "tea pot" and "teapot", but not for "cart on"."""
    if len(words) == 2 and MINOR_WORDS.isdisjoint(words) and not words[0].isdigit():
        return words[0] + words[1]
    return " ".join(words)
