"""A graph's labels, as people might type them."""

import re
import threading
from collections.abc import Callable, Iterable, Mapping, Sequence
from functools import lru_cache
from itertools import product

import numpy as np

from reverie.errors import InvalidArgument
from reverie_graph.labels import normalise
from reverie_graph.vocabulary import entry_for
from reverie_server.pairs.rows import Counts
from reverie_server.runtime.call import IN_PROCESS, Call
from reverie_server.words import completion
from reverie_server.words.english import is_english
from reverie_server.words.forms import right_forms
from reverie_server.words.grammar import Sentence, read
from reverie_server.words.matches import FEW_IMAGES, Found, Match, Matcher
from reverie_server.words.meaning import Meaning
from reverie_server.words.readings import ONE_OF_MANY
from reverie_server.words.tables import Tables
from reverie_server.words.text import key_of, words_of

MAX_TEXT_CHARACTERS = 1000
MAX_TEXT_WORDS = 100
_MUCH_COMMONER = 10  # times the images
_is_plain = re.compile(r"[^\W\d_]+([ -][^\W\d_]+){0,2}").fullmatch  # whoever types more has chosen the label


class Lexicon:
    """Every method is safe on any thread.

    Each query takes the labels' image counts by index. It sees only the labels that have a count above 0.
    """

    def __init__(self, labels: Iterable[str], synonyms: Mapping[str, Sequence[str]] | None = None) -> None:
        self._tables = Tables()
        self._synonyms: dict[str, Sequence[str]] = {}
        self._meaning = Meaning()
        self._extending = threading.Lock()
        self.extend(labels, synonyms)

    def __len__(self) -> int:
        return len(self._tables.labels)

    def extend(self, labels: Iterable[str], synonyms: Mapping[str, Sequence[str]] | None = None) -> None:
        """Give new, normalised labels the next indices. They match by meaning after the next `prepare`."""
        with self._extending:
            for label in labels:
                others = synonyms.get(label, ()) if synonyms else ()
                if others:
                    self._synonyms[label] = others
                self._tables.add(label, others)

    def prepare(self, progress: Callable[[int, int], object] = lambda done, total: None) -> None:
        """Load the dictionary and the model, and give vectors to the labels that lack them.

        This can take minutes. A model that cannot be had is no error: `meaning_note` gives the reason.
        `progress` hears how many labels are done, several times a second, and may raise to stop the work.
        """
        is_english("word")
        self._meaning.prepare(self._tables.labels, self._synonyms, progress)

    def meaning_note(self, label_images: Counts) -> str:
        """Say why some labels cannot now be matched by meaning, or return "" if all can."""
        return self._meaning.note(len(label_images))

    def resolve(self, text: str, label_images: Counts, limit: int = 5, call: Call = IN_PROCESS) -> Sentence:
        """Read a text. Each of its phrases gets up to `limit` matches."""
        if len(text) > MAX_TEXT_CHARACTERS:
            raise InvalidArgument(f"text is over the limit of {MAX_TEXT_CHARACTERS:,} characters.", "text")
        text = normalise(text)
        if not text:
            raise InvalidArgument("text is empty.", "text")
        if len(words_of(text)) > MAX_TEXT_WORDS:
            raise InvalidArgument(f"text is over the limit of {MAX_TEXT_WORDS} words.", "text")
        return read(text, self._matcher(label_images, limit), call)

    def label_for(self, name: str, label_images: Counts, company: Sequence[str] = ()) -> Match | None:
        """Return the best label for one name, such as a detector's. It is not read as a sentence."""
        text = normalise(name[:MAX_TEXT_CHARACTERS])
        matcher, words = self._matcher(label_images), words_of(text)[:MAX_TEXT_WORDS]
        entry = entry_for(" ".join(words), company)
        found = matcher.by_name(text, words, entry, company)
        return next(iter(matcher.ranked(found if entry else matcher.with_meaning(found, words))), None)

    def suggest(
        self, label: str, label_images: Counts, limit: int = 5, call: Call = IN_PROCESS
    ) -> list[Match]:
        """Return what may have been meant by a label that the graph lacks."""
        text = normalise(label[:MAX_TEXT_CHARACTERS])
        words = words_of(text)
        if len(words) > MAX_TEXT_WORDS:
            return []
        matcher = self._matcher(label_images, limit)
        phrases = [phrase.matches for phrase in read(text, matcher, call).phrases]
        in_turn = [each[rank] for rank in range(limit) for each in phrases if rank < len(each)]
        if not in_turn and len(text) > 3:
            eager = Matcher(self._tables, label_images, limit=limit, eager=True)
            return eager.ranked(eager.by_words(text, words))
        firsts: dict[int, Match] = {}
        for match in in_turn:
            firsts.setdefault(match.index, match)
        return list(firsts.values())[:limit]

    def search(self, query: str, label_images: Counts, limit: int) -> list[int]:
        """Return the indices of the best labels that hold the query, an exact match first."""
        query = normalise(query)
        fits = completion.holding(query, self._tables, len(label_images))
        found = Matcher(self._tables, label_images).by_reading(query, words_of(query), correcting=False)
        found = {index: match for index, match in found.items() if fits[index]}
        return completion.ranked(fits, found, self._tables.labels, label_images, limit)

    def complete(self, query: str, label_images: Counts, limit: int) -> list[int]:
        """Search, and also find the labels that match in any other way, as "mouse" does "mice"."""
        query = normalise(query)
        fits, words = completion.holding(query, self._tables, len(label_images)), words_of(query)
        found: Found = {}
        if 0 < len(words) <= MAX_TEXT_WORDS:
            matcher = self._matcher(label_images)
            found = matcher.with_meaning(matcher.by_words(query, words), words)
            if len(words) > 1 and max(map(len, words)) > 2:
                fits = np.where(fits, fits, completion.starting_with(words, self._tables, len(label_images)))
        return completion.ranked(fits, found, self._tables.labels, label_images, limit)

    def commoner(self, index: int, label_images: Counts) -> Match | None:
        """For a label on very few images, return a much commoner one that its name is a way to say."""
        images = int(label_images[index])
        label = self._tables.labels[index]
        if not (0 < images <= FEW_IMAGES and _is_plain(label)):
            return None
        # Every scene of a rare cue asks this, so the usual answer must not cost a full match.
        if not self._tables.read_by_another(_ways_to_say(label), index):
            return None
        matcher = Matcher(self._tables, label_images)
        found = {
            other: (fit, how)
            for other, (fit, how) in matcher.by_reading(label, words_of(label), correcting=False).items()
            if fit > ONE_OF_MANY and label_images[other] >= _MUCH_COMMONER * images
        }
        return matcher.ranked(found)[0] if found else None

    def _matcher(self, label_images: Counts, limit: int = 1) -> Matcher:
        return Matcher(self._tables, label_images, self._meaning.ready, limit)


@lru_cache(maxsize=2**14)
def _ways_to_say(label: str) -> tuple[str, ...]:
    forms = ([form.word for form in right_forms(word)] for word in words_of(label))
    return tuple(map(key_of, product(*forms)))
