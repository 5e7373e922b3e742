"""The words of a graph that one typed word may stand for: itself, inflected or corrected."""

from enum import StrEnum
from functools import lru_cache
from string import ascii_lowercase
from typing import NamedTuple

from reverie_server.pairs.rows import Counts
from reverie_server.words.english import noun_forms, other_spelling
from reverie_server.words.tables import Tables
from reverie_server.words.text import MINOR_WORDS

# What each change to a word leaves of a fit.
_INFLECTED, _OVERSEAS, SLIP = 0.97, 0.96, 0.9

_MOST_CORRECTIONS = 8
_SHORTEST_FOR_ANY_SLIP = 5  # a shorter string is one slip from some word by chance
_SHORTEST_FOR_TWO_SLIPS = 7


class How(StrEnum):
    EXACT = "exact"
    SYNONYM = "synonym"
    KIND = "kind"
    INFLECTION = "inflection"
    WORDS = "words"
    SPELLING = "spelling"
    MEANING = "meaning"


class Form(NamedTuple):
    kept: float  # of the fit
    how: How
    word: str


@lru_cache(maxsize=2**12)
def right_forms(word: str) -> list[Form]:
    """Return the word, then its other number and its spelling overseas, whether or not a label has them."""
    if word in MINOR_WORDS:
        return [Form(1.0, How.EXACT, word)]
    words = noun_forms(word)
    return [
        Form(1.0, How.EXACT, word),
        *(Form(_INFLECTED, How.INFLECTION, other) for other in words[1:]),
        *(Form(_OVERSEAS, How.SPELLING, other) for other in map(other_spelling, words) if other),
    ]


def corrections(word: str, tables: Tables, label_images: Counts, *, eager: bool) -> list[Form]:
    """Return the words in use that are a slip or two away, the nearest first.

    A slip adds, drops or changes a letter, or swaps two. `eager` allows any one slip in a short word.
    """
    from rapidfuzz import distance, process  # only a mistake needs it

    allowed = 2 if len(word) >= _SHORTEST_FOR_TWO_SLIPS else 1
    found: dict[str, int] = {}
    # The singular of "keybords" is nearer to "keyboard" than the word is.
    for typed in {word, min(noun_forms(word), key=len)}:
        # A slip in the first letter must be the only one, which spares a search of every word.
        others = [initial + rest for initial in ascii_lowercase for rest in (typed, typed[1:])]
        others += [typed[1:], typed[1:2] + typed[0] + typed[2:]]
        choices = tables.words_by_initial.get(typed[0], []) + others
        close = process.extract(
            typed, choices, scorer=distance.OSA.distance, score_cutoff=allowed, limit=None
        )
        for near, slips, _ in close:
            if slips and (eager or _is_likely(typed, near, slips)) and tables.uses(near, label_images):
                found[near] = min(int(slips), found.get(near, allowed))
    nearest = sorted(found, key=lambda near: (found[near], near))[:_MOST_CORRECTIONS]
    return [Form(SLIP ** found[near], How.SPELLING, near) for near in nearest]


def _is_likely(typed: str, near: str, slips: float) -> bool:
    if len(typed) < _SHORTEST_FOR_ANY_SLIP:
        swapped = sorted(typed) == sorted(near)
        return swapped or (len(near) == _SHORTEST_FOR_ANY_SLIP and typed[0] == near[0])
    return slips < 2 or len(near) >= _SHORTEST_FOR_TWO_SLIPS
