"""Dividing a text into phrases: the longest run of words that some label fits, from left to right."""

import re
from collections.abc import Iterator
from dataclasses import dataclass
from typing import NamedTuple

from reverie_server.words.matching import GOOD, Found, How, Match, Matcher
from reverie_server.words.text import MINOR_WORDS, WORD, unaccented

_LONGEST_PHRASE = 8  # words
_LONGEST_LOOSE_PHRASE = 4  # words that a label holds in any order
_JOINING_FIT = 0.72
_COMPOUND_COSINE = 0.75

_BREAK = re.compile(r"[,;:.!?&+|/，、。]")
# Nouns that here say where things are, or how many, and are not themselves in the scene.
_FRAME = re.compile(
    r"\b(?:(?:in front|on top|(?:in|at|on|to) the (?:middle|centre|center|top|bottom|edge|side|left|right)"
    r"|lots?|couple|pair|bunch|full) of|(?:next|close) to|in the (?:background|foreground|distance))\b"
    r"|^(?:an? )?(?:picture|photo|photograph|image|scene) (?:of|with)\b"
    r"|\b\d+(?= [^\W\d]+s\b)"
)
_NEGATIONS = frozenset(("no", "not", "without"))
_STILL_NEGATED = _NEGATIONS | {"a", "an", "the", "any", "or", "nor"}


@dataclass(frozen=True)
class Phrase:
    text: str  # normalised
    matches: list[Match]  # the best first; empty if no label fits
    negated: bool = False  # it follows "no" or "without"
    modifier: Match | None = None  # "computer", when "computer mouse" matches "mouse"


class Word(NamedTuple):
    letters: str
    start: int
    end: int
    minor: bool


def split(text: str) -> list[Word]:
    framed = {at for frame in _FRAME.finditer(text) for at in range(*frame.span())}
    found = ((unaccented(word[1]), *word.span()) for word in WORD.finditer(text))
    return [
        Word(letters, start, end, letters in MINOR_WORDS or start in framed)
        for letters, start, end in found
        if letters
    ]


class Phraser:
    """Reads one normalised text. A phrase is the words from `first` up to `stop`."""

    def __init__(self, text: str, words: list[Word], matcher: Matcher, limit: int) -> None:
        self._text, self._words, self._matcher, self._limit = text, words, matcher, limit
        self._letters = [word.letters for word in words]
        self._singles: dict[int, Found] = {}

    def phrases(self) -> Iterator[Phrase]:
        whole = self._matcher.by_reading(self._text, self._letters, correcting=False)
        if any(how == How.EXACT for _, how in whole.values()):
            found = self._matcher.by_words(self._text, self._letters, self._limit)
            found = self._matcher.with_meaning(found, self._letters, self._limit)
            yield Phrase(self._text, self._matcher.ranked(found, self._limit))
            return
        first, negated = 0, False
        while first < len(self._words):
            negated = negated and not (first and self._breaks(first - 1, first + 1))
            stop, found = self._longest(first)
            if stop == first + 1 and self._words[first].minor:
                word = self._letters[first]
                negated = word in _NEGATIONS or (negated and word in _STILL_NEGATED)
            else:
                stop, phrase = self._compound(first, stop, found, negated)
                yield phrase
            first = stop

    def _compound(self, first: int, stop: int, found: Found, negated: bool) -> tuple[int, Phrase]:
        matcher = self._matcher
        modifier = None
        head = first
        while stop == head + 1 and self._runs_on(stop):
            next_stop, following = self._longest(stop)
            if next_stop == stop + 1 and (meant := self._meant_together(head, found, following)):
                own = matcher.ranked(found, 1)
                if own and own[0].fit >= GOOD and matcher.ranked(meant, 1)[0].index in following:
                    modifier = own[0]
                head, stop, found = head, next_stop, meant
                break
            if (
                _fit(found) >= GOOD
                or _fit(following) < _fit(found)
                or not following
                or self._letters[stop].endswith("ing")
            ):
                break
            head, stop, found = stop, next_stop, following
        if head > first:
            found = {
                index: (fit, How.WORDS if how == How.EXACT else how) for index, (fit, how) in found.items()
            }
        return stop, Phrase(self._slice(first, stop), matcher.ranked(found, self._limit), negated, modifier)

    def _meant_together(self, first: int, found: Found, following: Found) -> Found:
        words = self._letters[first : first + 2]
        cosines = self._matcher.cosines(words)
        if cosines is None or cosines.max(initial=0) < _COMPOUND_COSINE:
            return {}
        return self._matcher.with_meaning({}, words, self._limit)

    def _longest(self, first: int) -> tuple[int, Found]:
        for stop in range(min(first + _LONGEST_PHRASE, len(self._words)), first + 1, -1):
            if found := self._together(first, stop):
                return stop, self._matcher.with_meaning(found, self._letters[first:stop], self._limit)
        return first + 1, {} if self._words[first].minor else self._single(first)

    def _single(self, at: int) -> Found:
        if at not in self._singles:
            words = self._letters[at : at + 1]
            found = self._matcher.by_words(self._slice(at, at + 1), words, self._limit)
            if _fit(found) < GOOD and at and self._runs_on(at) and not self._words[at - 1].minor:
                found |= self._matcher.as_action(words[0])
            self._singles[at] = self._matcher.with_meaning(found, words, self._limit)
        return self._singles[at]

    def _together(self, first: int, stop: int) -> Found:
        """Return the matches of several words, if they are one phrase."""
        words, letters, text = self._words[first:stop], self._letters[first:stop], self._slice(first, stop)
        minor = sum(word.minor for word in words)
        breaks = self._breaks(first, stop)
        if minor == len(words):
            return {}
        if not (minor or breaks) and len(words) <= _LONGEST_LOOSE_PHRASE:
            found = self._matcher.by_words(text, letters, self._limit)
            return found if _fit(found) >= _JOINING_FIT else {}
        found = self._matcher.by_reading(text, letters)
        labels = self._matcher.labels
        return {
            index: (fit, how)
            for index, (fit, how) in found.items()
            if fit >= GOOD and all(mark in labels[index] for mark in breaks)
        }

    def _runs_on(self, at: int) -> bool:
        """Say whether a word that names something comes directly after the one before it."""
        return at < len(self._words) and not self._words[at].minor and not self._breaks(at - 1, at + 1)

    def _breaks(self, first: int, stop: int) -> list[str]:
        return _BREAK.findall(self._slice(first, stop))

    def _slice(self, first: int, stop: int) -> str:
        return self._text[self._words[first].start : self._words[stop - 1].end]


def _fit(found: Found) -> float:
    return max((fit for fit, _ in found.values()), default=0.0)
