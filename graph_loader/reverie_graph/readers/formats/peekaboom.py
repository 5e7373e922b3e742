"""Peekaboom's raw results. A line is one round of the game; an image's labels are its solved words.

(n)((IMAGE)(word))(timestamp)(width height)(p PLAYER b PLAYER)(EVENT…)
EVENT = ((milliseconds p|b)((kind)(payload)))

One player reveals (b) the parts of the image that show the word, and may point at it with pings (p).
"""

import re
from collections.abc import Iterator
from itertools import accumulate

import numpy as np

from reverie_graph.boxes import BoxForm
from reverie_graph.labels import normalise
from reverie_graph.readers.files import InputFile
from reverie_graph.readers.findings import Counted, Finding, Record, Terms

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
_TERMS = Terms(boxes=BoxForm("xyxy", "pixels", is_certain=True))

_OTHER_LINE = re.compile(r"\((?!n\))\w+\)")


def read(file: InputFile) -> Iterator[Finding]:
    text = file.decode(file.whole())
    if "\r" in text:
        text = text.replace("\r\n", "\n").replace("\r", "\n")
    papers_filter, keeps_boxes, unsolved = file.options.papers_filter, file.options.keeps_boxes, 0
    last_image, settled = None, set[str]()
    outlined: list[tuple[int, re.Match[str], list[str]]] = []
    yield _TERMS
    for number, line in enumerate(text.split("\n"), 1):
        played = _PLAIN_ROUND.fullmatch(line) or _ROUND.fullmatch(line := line.strip())
        if not played:
            yield from _other_line(file, line, number)
            continue
        image, word, _ = played.groups()
        if image != last_image:
            last_image, settled = image, set()
            yield number, image, (), None
        # As a rule, the guess that solves a round is its last event.
        if papers_filter and "x" in line:
            yield Counted("rounds with an x, skipped by the papers' filter")
        elif not (line.endswith(f"((g)({word}))))") or _was_guessed(played)):
            unsolved += 1
        elif word not in settled:
            if keeps_boxes and (points := _POINT.findall(line)):
                outlined.append((number, played, points))
            else:
                yield number, image, (word,), None
                if keeps_boxes:  # a later round may yet outline the word
                    continue
            settled.add(word)
    yield from _with_boxes(outlined) if outlined else ()
    yield Counted("unsolved rounds, skipped", unsolved)
    if last_image is None:
        yield Counted("files with no rounds")


def _with_boxes(rounds: list[tuple[int, re.Match[str], list[str]]]) -> Iterator[Record]:
    """Yield each round's word in the box round its points. They are converted together, which is quicker."""
    points = np.fromstring(" ".join([" ".join(own) for _, _, own in rounds]), np.int64, sep=" ").reshape(
        -1, 2
    )
    starts = list(accumulate((len(own) for _, _, own in rounds[:-1]), initial=0))
    least, most = (ends.reduceat(points, starts).tolist() for ends in (np.minimum, np.maximum))
    for (number, played, _), (left, top), (right, bottom) in zip(rounds, least, most, strict=True):
        image, word, size = played.groups()
        width, _space, height = size.partition(" ")
        yield (
            number,
            image,
            (word,),
            (left - _RADIUS, top - _RADIUS, right + _RADIUS, bottom + _RADIUS, width, height),
        )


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
