"""Peekaboom's raw results. A line is one round of the game; an image's labels are its solved words.

(n)((IMAGE)(word))(timestamp)(width height)(p PLAYER b PLAYER)(EVENT…)
EVENT = ((milliseconds p|b)((kind)(payload)))
"""

import re
from collections.abc import Iterator

from reverie_graph.labels import normalise
from reverie_graph.readers.files import InputFile
from reverie_graph.readers.findings import (
    Counted,
    Finding,
)

# No part of these patterns backtracks, so a damaged line takes no longer than a sound one.
_SETTING = r"\([0-9.]++\)\([-0-9 ]++\)\([^)]*+\)"
_PLAIN_EVENT = r"\(\([0-9]++ [pb]\)\(\([a-z]\)\([^)]*+\)\)\)"
_PLAIN_ROUND = re.compile(rf"\(n\)\(\(([^)]++)\)\(([^)]*+)\)\){_SETTING}\((?:{_PLAIN_EVENT})*+\)")
_PLAIN_GUESS = re.compile(r"g\)\(([^)]*+)")

# Words and guesses were typed, so a few hold brackets. Those take a slower pattern.
_WORD = r"(?:(?!\)\)\([0-9]).)*+"
_TIME = r"\(\(-?[0-9]++ [pb]\)"
_TYPED = rf"(?:(?!\)\)\)(?:{_TIME}|\)$)|{_TIME}).)*+"
_EVENT = rf"{_TIME}\(\((?:[gh]\)\({_TYPED}|[a-z]\)\([^()]*+)\)\)\)"
_ROUND = re.compile(rf"\(n\)\(\(([^()]++)\)\(({_WORD})\)\){_SETTING}\((?:{_EVENT})*+\)")
_GUESS = re.compile(rf"\(\(g\)\(({_TYPED})")

_OTHER_LINE = re.compile(r"\((?!n\))\w+\)")


def read(file: InputFile) -> Iterator[Finding]:
    text = file.decode(file.whole())
    if "\r" in text:
        text = text.replace("\r\n", "\n").replace("\r", "\n")
    papers_filter, unsolved = file.options.papers_filter, 0
    last_image, solved = None, set[str]()
    for number, line in enumerate(text.split("\n"), 1):
        played = _PLAIN_ROUND.fullmatch(line) or _ROUND.fullmatch(line := line.strip())
        if not played:
            yield from _other_line(file, line, number)
            continue
        image, word = played.groups()
        if image != last_image:
            last_image, solved = image, set()
            yield number, image, (), None
        # As a rule, the guess that solves a round is its last event.
        if papers_filter and "x" in line:
            yield Counted("rounds with an x, skipped by the papers' filter")
        elif not (line.endswith(f"((g)({word}))))") or _was_guessed(played)):
            unsolved += 1
        elif word not in solved:
            solved.add(word)
            yield number, image, (word,), None
    yield Counted("unsolved rounds, skipped", unsolved)
    yield Counted("files with no rounds", last_image is None)


def _was_guessed(played: re.Match[str]) -> bool:
    pattern = _PLAIN_GUESS if played.re is _PLAIN_ROUND else _GUESS
    guesses = pattern.findall(played.string, played.end(2) + 2)
    return bool(guesses) and normalise(played[2]) in map(normalise, guesses)


def _other_line(file: InputFile, line: str, number: int) -> Iterator[Counted]:
    if _OTHER_LINE.match(line):
        yield Counted("lines that are not (n) rounds, skipped")
    elif line:
        shown = line if len(line) <= 90 else f"{line[:60]}…{line[-25:]}"
        raise file.error(f"is not a whole Peekaboom round: {shown!r}", number)
