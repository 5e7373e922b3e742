"""Peekaboom's raw results. A line is one round of the game; an image's labels are its solved words.

(n)((IMAGE)(word))(timestamp)(width height)(p PLAYER b PLAYER)(EVENT…)
EVENT = ((milliseconds p|b)((kind)(payload)))

One player reveals (b) the parts of the image that show the word, and may point at it with pings (p).
"""

import re
from collections.abc import Iterator

import numpy as np

from reverie_graph.boxes import IN_PIXELS
from reverie_graph.labels import normalise
from reverie_graph.readers.files import InputFile
from reverie_graph.readers.values import BadValue, Box, Record

# No part of these patterns backtracks, so a damaged line takes no longer than a sound one.
_SETTING = r"\([0-9.]++\)\(([-0-9 ]++)\)\([^)]*+\)"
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

_POINT = re.compile(r"\)\(\([bp]\)\((-?[0-9]{1,9}+ -?[0-9]{1,9}+)\)")
_RADIUS = 20  # pixels, for the circle that the game uncovers round a point; the files do not record it

_OTHER_LINE = re.compile(r"\((?!n\))\w+\)")


def read(file: InputFile) -> Iterator[Record]:
    last_image, outlined, count = None, set[str](), file.summary.count
    for line in file.each(map(str.strip, file.whole_text().split("\n"))):
        if not (played := _PLAIN_ROUND.fullmatch(line) or _ROUND.fullmatch(line)):
            if line and not _OTHER_LINE.match(line):
                shown = line if len(line) <= 90 else f"{line[:60]}…{line[-25:]}"
                raise BadValue(f"is not a whole Peekaboom round: {shown!r}")
            count("lines that are not (n) rounds, skipped", bool(line))
            continue
        image, word, size = played.groups()
        if image != last_image:
            last_image, outlined = image, set()
            yield file.number, image, (), None
        if file.options.papers_filter and "x" in line:
            count("rounds with an x, skipped by the papers' filter")
        # As a rule, the guess that solves a round is its last event.
        elif not (line.endswith(f"((g)({word}))))") or _was_guessed(played)):
            count("unsolved rounds, skipped")
        elif word not in outlined:
            if box := _box(line, size) if file.options.keeps_boxes else None:
                outlined.add(word)
            yield file.number, image, (word,), box
    count("files with no rounds", last_image is None)


def _box(line: str, size: str) -> Box | None:
    numbers = np.fromstring(" ".join(_POINT.findall(line)), sep=" ", dtype=int).tolist()
    if not numbers:
        return None
    xs, ys = numbers[::2], numbers[1::2]
    corners = min(xs) - _RADIUS, min(ys) - _RADIUS, max(xs) + _RADIUS, max(ys) + _RADIUS
    return IN_PIXELS, corners, size.partition(" ")[::2]


def _was_guessed(played: re.Match[str]) -> bool:
    pattern = _PLAIN_GUESS if played.re is _PLAIN_ROUND else _GUESS
    return normalise(played[2]) in map(normalise, pattern.findall(played.string, played.end(2) + 2))
