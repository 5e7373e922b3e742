"""Peekaboom's raw results. A line is one round of the game; an image's labels are its solved words.

(n)((IMAGE)(word))(timestamp)(width height)(p PLAYER b PLAYER)(EVENT…)
EVENT = ((milliseconds p|b)((kind)(payload)))
"""

import re
from collections.abc import Iterator

from reverie_graph.labels import normalise
from reverie_graph.readers import Record
from reverie_graph.readers.files import InputFile

# Possessive throughout, so that the time is linear whatever the line holds.
_HEAD = r"\(n\)\(\(([^()]++)\)\(((?:[^)]++|\)(?!\)\([0-9]))*+)\)\)\([0-9.]++\)\([-0-9 ]++\)\([^()]*+\)\("
_TIME = r"\(\([-0-9]++ [pb]\)"
_ROUND = re.compile(rf"{_HEAD}(?:{_TIME}\(\([a-z]\)\([^)]*+\)\)\))*+\)")
_GUESS = re.compile(r"g\)\(([^)]*+)")

# Players type the guesses, so one may hold brackets. That takes a slower pattern.
_TYPED = rf"(?:(?!\)\)\)(?:{_TIME}|\)$)|{_TIME}).)*+"
_TYPED_ROUND = re.compile(rf"{_HEAD}(?:{_TIME}\(\((?:[gh]\)\({_TYPED}|[a-z]\)\([^()]*+)\)\)\))*+\)")
_TYPED_GUESS = re.compile(rf"\(\(g\)\(({_TYPED})")

_OTHER_LINE = re.compile(r"\((?!n\))\w+\)")


def read(file: InputFile) -> Iterator[Record]:
    text = file.decode(file.whole())
    if "\r" in text:
        text = text.replace("\r\n", "\n").replace("\r", "\n")
    images = set()
    for number, line in enumerate(text.split("\n"), 1):
        line = line.strip()
        if played := _ROUND.fullmatch(line):
            guesses = _GUESS.findall(line, played.end(2) + 2)
        elif played := _TYPED_ROUND.fullmatch(line):
            guesses = _TYPED_GUESS.findall(line, played.end(2) + 2)
        elif _OTHER_LINE.match(line):
            file.count("lines that are not (n) rounds, skipped")
            continue
        elif line:
            raise file.error(f"is not a whole Peekaboom round: {_ends(line)!r}", number)
        else:
            continue

        image, word = played.groups()
        if image not in images:
            images.add(image)
            yield number, image, ()
        if file.options.papers_filter and "x" in line:
            file.count("rounds with an x, skipped by the papers' filter")
        elif word in guesses or normalise(word) in map(normalise, guesses):
            yield number, image, (word,)
        else:
            file.count("unsolved rounds, skipped")
    if not images:
        file.count("files with no rounds")


def _ends(line: str) -> str:
    return line if len(line) <= 90 else f"{line[:60]}…{line[-25:]}"
