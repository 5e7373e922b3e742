"""Dividing a text into phrases: the longest run of words that some label fits, from left to right."""

import re
from collections.abc import Iterator
from dataclasses import dataclass
from typing import NamedTuple

from reverie_server.runtime.call import Call
from reverie_server.words.english import gerunds
from reverie_server.words.forms import How
from reverie_server.words.matches import FEW_IMAGES, GOOD, Found, Match, Matcher
from reverie_server.words.text import MINOR_WORDS, WORD, unaccented, words_of

_LONGEST_PHRASE = 8  # words
_LONGEST_LOOSE_PHRASE = 4  # words that a label holds in any order
_JOINING_FIT = 0.72  # the least for a label that holds several words among others
_JOINING_BONUS = 0.25  # of score, for such a label over the best for the last word alone
_COMPOUND_FIT = 0.8  # the least for a label that means two words
_NOUN_FIT = 0.79  # once meaning has weighed it, a word that fits this well describes no other
_ACTION, _DESCRIBED = 0.9, 0.9  # what "rides" leaves of the fit of "riding", and "red car" of "car"

_BREAK = re.compile(r"[,;:!?&+|/，、。]|(?<!\b[sm]t)(?<!\b\w)\.")  # but not the stop in "st. ives"
# Nouns that here say where things are, or how many, and are not themselves in the scene.
_FRAME = re.compile(
    r"\b(?:(?:in front|on top|(?:in|at|on|to) the (?:middle|centre|center|top|bottom|edge|side|left|right)"
    r"|lots?|couple|pair|bunch|full) of|(?:next|close) to|in the (?:background|foreground|distance))\b"
    r"|^(?:an? )?(?:picture|photo|photograph|image|scene) (?:of|with)\b"
    r"|\b\d+(?= [^\W\d]+s\b)"
)
_ARTICLES = frozenset(("a", "an", "the"))
_NEGATIONS = frozenset(("no", "not", "without"))
_STILL_NEGATED = _NEGATIONS | _ARTICLES | {"any", "or", "nor"}


@dataclass(frozen=True)
class Phrase:
    text: str  # normalised
    matches: list[Match]  # the best first; empty if no label fits
    negated: bool = False  # it follows "no" or "without"
    modifier: Match | None = None  # the other word's label: "computer", when "computer mouse" is "mouse"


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

    def __init__(self, text: str, words: list[Word], matcher: Matcher) -> None:
        self._text, self._words, self._matcher = text, words, matcher
        self._letters = [word.letters for word in words]
        self._minor = [word.minor for word in words]
        self._longest: dict[int, tuple[int, Found]] = {}

    def phrases(self, call: Call) -> Iterator[Phrase]:
        matcher, whole = self._matcher, words_of(self._text)
        if any(
            how == How.EXACT for _, how in matcher.by_reading(self._text, whole, correcting=False).values()
        ):
            found = matcher.with_meaning(matcher.by_words(self._text, whole), whole)
            yield Phrase(self._text, matcher.ranked(found))
            return
        first, negated = 0, False
        while first < len(self._words):
            negated = negated and not self._breaks(first - 1, first + 1)
            stop, _ = self._longest_from(first)
            if stop == first + 1 and self._minor[first]:
                word = self._letters[first]
                negated = word in _NEGATIONS or (negated and word in _STILL_NEGATED)
            else:
                stop, matches, modifier = self._noun_from(first)
                yield Phrase(self._slice(first, stop), matches, negated, modifier)
                call.pace()
            first = stop

    def _noun_from(self, first: int) -> tuple[int, list[Match], Match | None]:
        """Pass over words that only describe the next, as "red" does "car". Return where the phrase stops."""
        noun = first
        stop, found = self._longest_from(first)
        while stop == noun + 1 and self._runs_on(stop):
            next_stop, following = self._longest_from(stop)
            if next_stop == stop + 1 and (compound := self._compound(noun, found, following)):
                return next_stop, *compound
            is_noun = _fit(found) >= (_NOUN_FIT if self._matcher.vectors else GOOD)
            if (
                is_noun
                or not following
                or _fit(following) < _fit(found)
                or (found and self._is_verb(stop, next_stop))
            ):
                break
            noun, stop, found = stop, next_stop, following
        if noun > first:
            kinds = How.SPELLING, How.MEANING
            found = {
                index: (fit * _DESCRIBED, how if how in kinds else How.WORDS)
                for index, (fit, how) in found.items()
            }
        matches = self._matcher.ranked(found)
        if len(matches) > 1 and _outdone(matches[0], matches[1]):
            matches[:2] = matches[1], matches[0]
        return stop, matches, None

    def _compound(self, first: int, *apart: Found) -> tuple[list[Match], Match | None] | None:
        """Return the matches of two words that mean one label, and the label of a word left out."""
        matcher = self._matcher
        if matcher.vectors is None or self._is_verb(first, first + 1):
            return None
        matches = matcher.ranked(matcher.with_meaning({}, self._letters[first : first + 2]))
        if not matches or matches[0].fit < _COMPOUND_FIT:
            return None
        left_out = [found for found in apart if matches[0].index not in found]
        if len(left_out) == 1 and _fit(left_out[0]) >= _NOUN_FIT:
            return matches, matcher.ranked(left_out[0])[0]
        return matches, None

    def _longest_from(self, first: int) -> tuple[int, Found]:
        if first not in self._longest:
            for stop in range(min(first + _LONGEST_PHRASE, len(self._words)), first + 1, -1):
                if found := self._together(first, stop):
                    self._longest[first] = stop, self._matcher.with_meaning(found, self._letters[first:stop])
                    break
            else:
                self._longest[first] = first + 1, {} if self._minor[first] else self._alone(first)
        return self._longest[first]

    def _alone(self, at: int) -> Found:
        matcher, word = self._matcher, self._letters[at]
        found = matcher.by_words(self._slice(at, at + 1), [word])
        if _fit(found) >= GOOD or not self._is_verb(at, at + 1):
            return matcher.with_meaning(found, [word])
        # A verb is matched only as an action: a car that is "parked" is in no park.
        return {
            index: (fit * _ACTION, How.INFLECTION)
            for gerund in gerunds(word)
            for index, (fit, _) in matcher.by_reading(gerund, [gerund], correcting=False).items()
            if fit >= GOOD
        }

    def _together(self, first: int, stop: int) -> Found:
        """Return the matches of several words, if they are one phrase."""
        matcher, letters, text = self._matcher, self._letters[first:stop], self._slice(first, stop)
        minor = sum(self._minor[first:stop])
        if minor == len(letters):
            return {}
        if minor or len(letters) > _LONGEST_LOOSE_PHRASE or self._breaks(first, stop):
            return self._as_written(first, stop)
        found = matcher.by_words(text, letters)
        if _JOINING_FIT <= _fit(found) < GOOD:
            rivals = matcher.ranked(matcher.by_reading(letters[-1], letters[-1:]))
            if rivals and rivals[0].score > matcher.ranked(found)[0].score + _JOINING_BONUS:
                return {}
        return found if _fit(found) >= _JOINING_FIT else {}

    def _as_written(self, first: int, stop: int) -> Found:
        """Return the labels that these words say in order, with any comma that they hold."""
        matcher = self._matcher
        found = {
            index: (fit, how)
            for index, (fit, how) in matcher.by_reading(
                self._slice(first, stop), self._letters[first:stop]
            ).items()
            if fit >= GOOD and all(mark in matcher.labels[index] for mark in self._breaks(first, stop))
        }
        if found and self._letters[first] in _ARTICLES:  # "the beach" is a beach before it is a title
            bare_stop, bare = self._longest_from(first + 1)
            if bare_stop >= stop and _fit(bare) >= GOOD:
                return {}
        return found

    def _is_verb(self, first: int, stop: int) -> bool:
        """Say whether this is one word, an inflected verb, after a word that could be its subject."""
        word = self._letters[first]
        if stop > first + 1 or first == 0 or self._minor[first - 1] or not self._runs_on(first):
            return False
        goes_on = stop < len(self._words)  # as "a dog runs on the beach" does, but not "kitchen taps"
        if word.endswith("s"):
            return goes_on and bool(gerunds(word))
        # The dictionary has "sitting" as a noun, as it has "building": a label for it tells them apart.
        is_action = (
            goes_on and word.endswith("ing") and not self._matcher.by_reading(word, [word], correcting=False)
        )
        return is_action or bool(gerunds(word))

    def _runs_on(self, at: int) -> bool:
        """Say whether a word that names something comes directly after the one before it."""
        return at < len(self._words) and not self._minor[at] and not self._breaks(at - 1, at + 1)

    def _breaks(self, first: int, stop: int) -> list[str]:
        return _BREAK.findall(self._slice(first, stop))

    def _slice(self, first: int, stop: int) -> str:
        return self._text[self._words[first].start : self._words[stop - 1].end]


def _outdone(exact: Match, rival: Match) -> bool:
    """In a sentence, "pillows" is more likely a plural than the name of a rare label."""
    is_same_word = rival.how in (How.INFLECTION, How.WORDS)
    return is_same_word and exact.images <= FEW_IMAGES and rival.score > exact.score


def _fit(found: Found) -> float:
    return max((fit for fit, _ in found.values()), default=0.0)
