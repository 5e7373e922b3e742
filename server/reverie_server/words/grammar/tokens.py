"""From a text to tokens: at each word, the longest wording or the longest name that starts there."""

import re
from collections.abc import Iterator
from dataclasses import dataclass, field
from itertools import pairwise

from reverie_graph.vocabulary import Entry, entry_for, kinds, senses
from reverie_server.runtime.call import Call
from reverie_server.words.english import is_plural
from reverie_server.words.grammar.small_words import REWORDINGS, WORDINGS, Role
from reverie_server.words.matches import GOOD, Found, Matcher, best_fit
from reverie_server.words.text import MINOR_WORDS, WORD, unaccented, words_of

_LONGEST = 8  # words of a name or a wording
_NOUN_FIT = 0.73  # a word that fits a label less well may be an adjective
_MARKS = (
    (Role.STOP, re.compile(r"[;!?。]|(?<!\b[sm]t)(?<!\b\w)\.")),  # but not the stop in "st. ives"
    (Role.AND, re.compile(r"[&+]")),
    (Role.COMMA, re.compile(r"[,:|/，、]")),
)


@dataclass(eq=False, slots=True)
class Token:
    role: Role
    text: str
    value: str | int = ""  # a relation or a number
    words: list[str] = field(default_factory=list)
    found: Found = field(default_factory=dict)  # a name's labels
    entry: Entry | None = None  # a name's sense in the vocabulary
    colour: str = ""  # the colour that a name may be
    is_plural: bool = False
    owns: bool = False  # as in "a cow's back"

    @property
    def is_thing(self) -> bool:
        return self.entry is not None and self.entry.sort != "quality"

    @property
    def is_noun(self) -> bool:
        return self.is_thing or (self.entry is None and best_fit(self.found) >= _NOUN_FIT)


class Tokens:
    """The tokens of one normalised text. A span is the words from `first` up to `stop`."""

    def __init__(self, text: str, matcher: Matcher, call: Call) -> None:
        # A text that is a label is one name, whatever it holds.
        self.label = text if matcher.has_label(text) else ""
        for pattern, plain in REWORDINGS.items():
            text = re.sub(pattern, plain, text)
        self._text, self._matcher, self._call = text, matcher, call
        self._spans = [word for word in WORD.finditer(text) if unaccented(word[1])]
        self.words = [unaccented(word[1]) for word in self._spans]
        self.company = sorted(set(self.words) - MINOR_WORDS)  # which decides a name's sense
        self._marks = [None, *(_mark(text, a.end(), b.start()) for a, b in pairwise(self._spans))]

    def __iter__(self) -> Iterator[Token]:
        if self.label:
            yield self.named(words_of(self.label), self.label)
            return
        first = 0
        while first < len(self.words):
            if mark := self._marks[first]:
                yield mark
            token = self._longest(first)
            yield token
            first += len(token.words)
            self._call.pace()

    def _longest(self, first: int) -> Token:
        for stop in range(min(first + _LONGEST, len(self.words)), first, -1):
            words, marks = self.words[first:stop], [mark for mark in self._marks[first + 1 : stop] if mark]
            if not marks and (wording := WORDINGS.get(tuple(words))):
                return Token(wording[0], " ".join(words), wording[1], words)
            if len(words) > 1 and (name := self._compound(first, stop, marks)):
                return name
        if words[0].isdecimal() and first + 1 < len(self.words):
            number = int(words[0])
            return Token(Role.NUMBER if number else Role.NO, words[0], number, words)
        return self._name(first, first + 1)

    def _compound(self, first: int, stop: int, marks: list[Token]) -> Token | None:
        """Return the name that these words make together, if they make one."""
        matcher, words = self._matcher, self.words[first:stop]
        if words[0] in MINOR_WORDS or words[-1] in MINOR_WORDS:
            return None
        opener = next((word for word in reversed(self.words[:first]) if word in MINOR_WORDS), "")
        if opener in ("a", "an", "one") and is_plural(words[-1]) and MINOR_WORDS.isdisjoint(words):
            return None  # "a bus stops"
        is_split = len(words) == 2 and not is_plural(words[-1]) and senses("".join(words))
        if not marks and not self._owns(first) and (senses(" ".join(words)) or is_split):
            return self._name(first, stop)
        if marks or any((word,) in WORDINGS for word in words):
            # Such a name must be a label as it is written, as "mother and child" and "boat, fishing" are.
            found = matcher.by_reading(self._slice(first, stop), words, correcting=False)
            is_name = any(
                fit >= GOOD and all(mark.text in matcher.labels[index] for mark in marks)
                for index, (fit, _) in found.items()
            )
        else:
            is_name = matcher.go_together(self._slice(first, stop), words)
        return self._name(first, stop) if is_name else None

    def _owns(self, at: int) -> bool:
        return self._spans[at].end() > self._spans[at].end(1)

    def _name(self, first: int, stop: int) -> Token:
        name = self.named(self.words[first:stop], self._slice(first, stop))
        name.owns = self._owns(stop - 1)
        return name

    def named(self, words: list[str], text: str = "") -> Token:
        """Return some words as a name, with all that is known of it."""
        text = text or " ".join(words)
        name = " ".join(words) if senses(" ".join(words)) else "".join(words)  # "bed room" is a bedroom
        entry = entry_for(name, self.company)
        if entry and entry.sort == "quality":  # the phrase will say whether "orange" is a fruit
            entry = next((sense for sense in senses(name) if sense.sort != "quality"), entry)
        found = self._matcher.by_name(text, words, entry, self.company)
        if entry is None and best_fit(found) >= GOOD:  # as for a misspelling
            entry = entry_for(self._matcher.ranked(found)[0].label, self.company)
        first = words[0] if entry and entry.kind == "colour" else name  # as in "black and white"
        colours = (sense.word for sense in senses(first) if sense.kind == "colour")
        is_many = any(map(is_plural, words[-1:]))
        return Token(Role.NAME, text, "", words, found, entry, next(colours, ""), is_many)

    def _slice(self, first: int, stop: int) -> str:
        return self._text[self._spans[first].start() : self._spans[stop - 1].end(1)]


def is_a(entry: Entry | None, *names: str) -> bool:
    return entry is not None and any(kind.name in names for kind in (entry, *kinds(entry)))


def _mark(text: str, start: int, end: int) -> Token | None:
    """Return the punctuation between two words."""
    for role, marks in _MARKS:
        if mark := marks.search(text, start, end):
            return Token(role, mark[0])
    return None
