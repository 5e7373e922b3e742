"""The one ranking: which labels a phrase may mean, and how well each fits. A fit runs from 0 to 1."""

import math
from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from itertools import islice, product

import numpy as np
from numpy.typing import NDArray

from reverie_graph.vocabulary import Entry, entry_for, kinds, senses
from reverie_server.pairs.rows import Counts, Floats
from reverie_server.words.english import gerunds, is_english
from reverie_server.words.forms import Form, How, corrections, right_forms
from reverie_server.words.meaning import LabelVectors
from reverie_server.words.readings import SAME_THING, WHOLE
from reverie_server.words.tables import Tables
from reverie_server.words.text import MINOR_WORDS, words_of

FEW_IMAGES = 25
GOOD = 0.85  # a fit that leaves little doubt
_COMMONNESS = 0.025  # what a label's score gains for each factor of e in its images
_LEAST_FIT = 0.58
_LEAST_LIKENESS = 0.65
_LEAST_LIKENESS_IF_SPELT_ALIKE = 0.8

_PUNCTUATED, _SYNONYM, _MEANT, _ACTION = 0.99, 0.98, 0.95, 0.9  # what each leaves of a fit
OTHER_NAME, _KIND = 0.93, 0.75  # what the vocabulary's synonyms and kinds leave
_AS_LAST_WORD = 0.68  # the fit of "boats" for a label of two words that ends in "boat"
_JOINING_FIT = 0.72  # the least for a label that holds several words among others
_JOINING_BONUS = 0.25  # of score, for such a label over the best for the last word alone
_MOST_LOOSE_WORDS = 4
_NO_SHARE, _ALL_SHARES = 0.45, 0.9  # the fit of words that cover none of a name, and all of it in any order

_MOST_RESPELLINGS = 32
_SHORTLIST = 12  # labels kept from each way of matching, unless more are asked for


@dataclass(frozen=True, slots=True)
class Match:
    index: int
    label: str
    images: int
    how: How
    fit: float

    @property
    def score(self) -> float:
        return self.fit + _COMMONNESS * math.log(self.images)


Found = dict[int, tuple[float, How]]  # each label's fit, by index


class Matcher:
    """One query's view of a graph's words. `eager` corrects even a word that is right as it stands."""

    def __init__(
        self,
        tables: Tables,
        label_images: Counts,
        vectors: LabelVectors | None = None,
        limit: int = 1,
        eager: bool = False,
    ) -> None:
        self.labels, self.label_images, self.vectors = tables.labels, label_images, vectors
        self._tables, self._limit, self._eager = tables, limit, eager
        self._corrected: dict[str, list[Form]] = {}
        self._spelt: dict[tuple[str, bool, bool], list[Form]] = {}

    def ranked(self, found: Found) -> list[Match]:
        """Return the best matches: an exact one first, then by score, and equal ones by name."""
        matches = [
            Match(index, self.labels[index], int(self.label_images[index]), how, fit)
            for index, (fit, how) in found.items()
        ]
        matches.sort(key=lambda match: (match.how != How.EXACT, -match.score, match.label))
        return matches[: self._limit]

    def has_label(self, text: str) -> bool:
        found = self._tables.read_as(words_of(text), self.label_images)
        return any(self.labels[index] == text for index, _, _ in found)

    def by_reading(self, text: str, words: Sequence[str], correcting: bool = True) -> Found:
        """Find the labels that the words are one way to say."""
        found: Found = {}
        for spelt, kept, change in self._respellings(words, correcting):
            for index, by_synonym, fit in self._tables.read_as(spelt, self.label_images):
                how = change
                if change != How.SPELLING and (fit < WHOLE or by_synonym):
                    how = How.WORDS if fit < WHOLE else How.SYNONYM
                elif change == How.EXACT and self.labels[index] != text:
                    fit, how = _PUNCTUATED, How.SPELLING
                _offer(found, index, fit * kept * (_SYNONYM if by_synonym else 1), how)
        return found

    def by_name(self, text: str, words: Sequence[str], entry: Entry | None, company: Sequence[str]) -> Found:
        """Find the labels for a thing's name: the graph's own words first, and then the vocabulary's."""
        found = self.by_reading(text, words, correcting=entry is None)
        # A label that only holds the words may name another thing, as "hot dog" and "fog horn" do.
        for index, (fit, how) in self._holding(words).items():
            if (fit >= _AS_LAST_WORD or not entry) and (len(words) > 1 or not senses(self.labels[index])):
                _offer(found, index, fit, how)
        if entry is None:
            return found
        for index, (_, how) in list(found.items()):
            if how == How.INFLECTION and entry not in (senses(self.labels[index]) or [entry]):
                del found[index]  # "glasses" are not more than one glass
        for index, fit in self._tables.naming(entry, self.label_images):
            _offer(found, index, fit * OTHER_NAME, How.SYNONYM)
        # The label "dog, poodle" is a poodle, but "lamb, caroline" leaves room for a broader "sheep".
        held = {word for index in found for word in words_of(self.labels[index])}
        if best_fit(found) >= GOOD or any(kind.word.split()[-1] in held for kind in kinds(entry)):
            return found
        return self._broader(entry) | self._kinds_of(entry, company) | found

    def by_action(self, verb: str) -> Found:
        """Find the labels that name what a verb does, as "riding" does for "rides", or else where."""
        places = (
            self._broader(each) for each in senses(verb) if each.sort == "place" and verb.endswith("ing")
        )
        return {
            index: (fit * _ACTION, how if gerund == verb else How.INFLECTION)
            for gerund in ([verb] if verb.endswith("ing") else gerunds(verb))
            for index, (fit, how) in self.by_reading(gerund, [gerund], correcting=False).items()
            if fit >= GOOD and all(sense.sort in ("quality", "place") for sense in senses(gerund))
        } or next(places, {})

    def ruled_out(self, entry: Entry, company: Sequence[str]) -> list[str]:
        """Return every label for this thing or for a kind of it."""
        names = (index for index, _ in self._tables.naming(entry, self.label_images))
        return sorted(self.labels[index] for index in {*names, *self._kinds_of(entry, company)})

    def _broader(self, entry: Entry) -> Found:
        """Find the labels for the nearest thing that this is a kind of."""
        named = (self._tables.naming(kind, self.label_images) for kind in kinds(entry))
        found = ({at: (fit * _KIND, How.KIND) for at, fit in each if fit >= SAME_THING} for each in named)
        return next(filter(None, found), {})

    def _kinds_of(self, entry: Entry, company: Sequence[str]) -> Found:
        """Find the labels that are a kind of this thing. Beside a desk, a mouse is no animal."""
        return {
            index: (fit * _KIND, How.KIND)
            for index, fit in self._tables.kinds_of(entry, self.label_images)
            if (sense := entry_for(self.labels[index], company)) is None or entry in kinds(sense)
        }

    def go_together(self, text: str, words: Sequence[str]) -> bool:
        """Say whether some label has all these words, and is no rare rival of one for the last alone."""
        if len(words) > _MOST_LOOSE_WORDS:
            return best_fit(self.by_reading(text, words, correcting=False)) >= GOOD
        found = self.by_words(text, words)
        if _JOINING_FIT <= best_fit(found) < GOOD:
            rivals = self.ranked(self.by_reading(words[-1], words[-1:]))
            return not rivals or rivals[0].score <= self.ranked(found)[0].score + _JOINING_BONUS
        return best_fit(found) >= GOOD

    def by_words(self, text: str, words: Sequence[str]) -> Found:
        """Find the labels by reading, and those that hold all the words in any order, or among others."""
        found = self.by_reading(text, words)
        for index, (fit, how) in self._holding(words).items():
            _offer(found, index, fit, how)
        return found

    def with_meaning(self, found: Found, words: Sequence[str]) -> Found:
        """Add the labels that mean much the same, unless a common label already fits well."""
        if (
            self.vectors is None
            or any(fit >= GOOD and self.label_images[index] > FEW_IMAGES for index, (fit, _) in found.items())
            or not words
            or not all(map(is_english, words))  # the model gives nonsense some meaning too
        ):
            return found
        likeness = self.vectors.likeness(words, self.label_images)
        near, found = np.flatnonzero(likeness >= _LEAST_LIKENESS), dict(found)
        for index, fit in self._shortlist(near, _MEANT * likeness[near]):
            is_sure = likeness[index] >= _LEAST_LIKENESS_IF_SPELT_ALIKE
            if is_sure or not self.vectors.spelt_alike(words, self.labels[index]):
                found.setdefault(index, (fit, How.MEANING))
        return found

    def _holding(self, words: Sequence[str]) -> Found:
        forms = [self._forms_in_use(word) for word in dict.fromkeys(words) if word not in MINOR_WORDS]
        if not forms or not all(forms):
            return {}
        spelt = [[form.word for form in each] for each in forms]
        indices, by_synonym, shares = self._tables.holding(spelt, self.label_images)
        if not len(indices):
            return {}
        kept = math.prod(each[0].kept for each in forms) * np.where(by_synonym, _SYNONYM, 1)
        fits = kept * (_NO_SHARE + (_ALL_SHARES - _NO_SHARE) * shares)
        how = How.SPELLING if any(each[0].how == How.SPELLING for each in forms) else How.WORDS
        close = fits >= _LEAST_FIT
        return {index: (fit, how) for index, fit in self._shortlist(indices[close], fits[close])}

    def _shortlist(self, indices: NDArray[np.integer], fits: Floats) -> Iterator[tuple[int, float]]:
        chosen = best(indices, fits, self.labels, self.label_images, max(self._limit, _SHORTLIST))
        return zip(indices[chosen].tolist(), fits[chosen].tolist(), strict=True)

    def _respellings(self, words: Sequence[str], correcting: bool) -> Iterator[tuple[list[str], float, How]]:
        """Yield the words in each of their forms, with what that leaves of a fit, and the greatest change."""
        choices = [self._spellings(word, correcting, at == len(words)) for at, word in enumerate(words, 1)]
        for chosen in islice(product(*choices), _MOST_RESPELLINGS):
            change = min(chosen).how if chosen else How.EXACT
            yield [form.word for form in chosen], math.prod([form.kept for form in chosen]), change

    def _spellings(self, word: str, correcting: bool, last: bool) -> list[Form]:
        if (word, correcting, last) not in self._spelt:
            # Only the last word is inflected, or "red car" would be filed with "red scar".
            forms = [form for form in right_forms(word) if last or form.how != How.INFLECTION]
            if correcting:
                forms += self._corrections(word)
            self._spelt[word, correcting, last] = forms
        return self._spelt[word, correcting, last]

    def _forms_in_use(self, word: str) -> list[Form]:
        """Return the forms that some label has, the nearest first."""
        forms = [form for form in right_forms(word) if self._tables.uses(form.word, self.label_images)]
        return forms or self._corrections(word)

    def _corrections(self, word: str) -> list[Form]:
        """An English word, such as "moose", has none. "Castel" has some, though a few rare labels hold it."""
        if word not in self._corrected:
            doubtful = self._eager or not (
                word in MINOR_WORDS
                or not word.isalpha()
                or any(
                    self._tables.uses(form.word, self.label_images, FEW_IMAGES) for form in right_forms(word)
                )
                or senses(word)
                or is_english(word)
            )
            self._corrected[word] = (
                corrections(word, self._tables, self.label_images, eager=self._eager) if doubtful else []
            )
        return self._corrected[word]


def best(
    indices: NDArray[np.integer], fits: Floats, labels: Sequence[str], label_images: Counts, limit: int
) -> list[int]:
    """Return where the `limit` highest scores are, the highest first, and equal ones by name."""
    losses = -(fits + _COMMONNESS * np.log(label_images[indices]))
    kept = np.arange(len(losses))
    if 0 < limit < len(losses):
        kept = np.flatnonzero(losses <= np.partition(losses, limit - 1)[limit - 1])
    names = [labels[index] for index in indices[kept].tolist()]
    return [at for _, _, at in sorted(zip(losses[kept].tolist(), names, kept.tolist(), strict=True))[:limit]]


def best_fit(found: Found) -> float:
    return max((fit for fit, _ in found.values()), default=0.0)


def _offer(found: Found, index: int, fit: float, how: How) -> None:
    if index not in found or fit > found[index][0]:
        found[index] = fit, how
