"""The ways to say a label, as its punctuation shows them. Each has a *fit*, which is 1 for the whole name."""

import re

from reverie_server.words.text import MINOR_WORDS, words_of

WHOLE = 1.0
SAME_THING = 0.92  # "dog" for "dog - non-specific", "mug" for "cup / mug", "old man" for "man, old"
ONE_OF_TWO = 0.8  # "piano" for "instrument, piano"
ONE_OF_MANY = 0.7  # "warship" for "ship, warship, 'hms victory'"

_HEAD_WEIGHT = 1.5  # a "fire extinguisher" is more an extinguisher than a fire
_QUALIFIER_WEIGHT = 0.3

_QUALIFIER = re.compile(r" [-–—] |(?<=.)[(\[]")
_PARTS = re.compile(r"[,:;>|]")
_STRUCTURE = re.compile(r"[(\[,:;>|/]| [-–—] ")

Reading = tuple[list[str], float]


def read(name: str) -> tuple[list[Reading], dict[str, float]]:
    """Return a label's or synonym's readings, the whole first, and the weight of each of its words."""
    whole = words_of(name)
    readings = [(whole, WHOLE)]
    if not _STRUCTURE.search(name):
        return readings, _weights([whole], whole)
    main, *qualifier = _QUALIFIER.split(name, maxsplit=1)
    parts = [part for part in _PARTS.split(main) if part.strip()]
    pieces = [words for part in parts for piece in _alternatives(part) if (words := words_of(piece))]
    if len(parts) == 1:
        readings += [(words, SAME_THING) for words in pieces]
    else:
        if qualifier:
            readings.append((words_of(main), SAME_THING))
        if len(parts) == len(pieces) == 2:
            readings.append((pieces[1] + pieces[0], SAME_THING))
        readings += [(words, ONE_OF_TWO if len(parts) == 2 else ONE_OF_MANY) for words in pieces]
    return readings, _weights(pieces, whole)


def _alternatives(part: str) -> list[str]:
    """Split "cup / mug" and "cup/mug", but not "hand/hands raised"."""
    return part.split(" / " if " " in part.strip() else "/")


def _weights(pieces: list[list[str]], whole: list[str]) -> dict[str, float]:
    weights = dict.fromkeys(whole, _QUALIFIER_WEIGHT)
    for words in pieces:
        for word in words:
            weights[word] = 1.0
        if words:
            weights[words[-1]] = _HEAD_WEIGHT
    for word in MINOR_WORDS.intersection(whole):
        del weights[word]
    return weights
