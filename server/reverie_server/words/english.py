"""What is known of English: plurals, verbs, British and American endings, and which words exist."""

from functools import lru_cache

from pluralizer import Pluralizer

from reverie_graph.vocabulary import senses

_LONGEST_WORD = 40
_SHORTEST_STEM = 3  # "tor" is no "tour"
_ENDINGS = {"our": "or", "or": "our", "re": "er", "er": "re"}
_NOUNS = Pluralizer()  # type: ignore[no-untyped-call]


def noun_forms(word: str) -> tuple[str, ...]:
    """Return the word, then its singular or plural."""
    if 2 <= len(word) <= _LONGEST_WORD and word.isascii() and word.isalpha():
        other, regular = _other_number(word), word.removesuffix("s")  # people also write "knifes" and "buss"
        if word.endswith("ss") and (senses(word) or not senses(regular)):  # but a "lass" is no "las"
            regular = word
        return tuple(dict.fromkeys(form for form in (word, other, regular) if len(form) >= 2))
    return (word,)


def is_plural(word: str) -> bool:
    """A word such as "sheep", which has one form for both numbers, is not."""
    return len(word) <= _LONGEST_WORD and _singular(word) != word


@lru_cache(maxsize=2**15)
def _singular(word: str) -> str:
    return _NOUNS.singular(word)


@lru_cache(maxsize=2**15)
def _other_number(word: str) -> str:
    singular = _singular(word)
    return _NOUNS.plural(word) if singular == word else singular


def other_spelling(word: str) -> str:
    """Return "harbour" for "harbor" and "theater" for "theatre", or "" for a word with no such ending."""
    for ending, other in _ENDINGS.items():
        if word.endswith(ending) and len(word) - len(ending) >= _SHORTEST_STEM:
            return word.removesuffix(ending) + other
    return ""


def is_english(word: str) -> bool:
    import simplemma  # with its dictionary it takes 0.2 s to load, and most words never need it

    return simplemma.is_known(word, "en")


def is_inflected_verb(word: str) -> bool:
    return bool(gerunds(word)) or (word.endswith("ing") and len(word) > _SHORTEST_STEM + 2)


@lru_cache(maxsize=2**12)
def gerunds(word: str) -> list[str]:
    """Return "riding", as labels name an action, for "rides" or "rode". A bare "ride" may be a noun."""
    import simplemma

    stem = simplemma.lemmatize(word, "en")
    spellings = (stem + "ing", stem[:-1] + "ing", stem + stem[-1:] + "ing") if stem != word else ()
    return [
        gerund for gerund in spellings if is_english(gerund) and simplemma.lemmatize(gerund, "en") == stem
    ]
