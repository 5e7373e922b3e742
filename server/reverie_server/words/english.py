"""What libraries know of English: plurals, verbs, and which words exist."""

from functools import lru_cache

from pluralizer import Pluralizer

_LONGEST_WORD = 40
_NOUNS = Pluralizer()  # type: ignore[no-untyped-call]


@lru_cache(maxsize=2**15)
def noun_forms(word: str) -> tuple[str, ...]:
    """Return the word, then its singular or plural."""
    if not (2 <= len(word) <= _LONGEST_WORD and word.isascii() and word.isalpha()):
        return (word,)
    singular = _NOUNS.singular(word)
    other = _NOUNS.plural(word) if singular == word else singular
    return (word,) if other == word or len(other) < 2 else (word, other)


def is_english(word: str) -> bool:
    import simplemma  # with its dictionary it takes 0.2 s to load, and most words never need it

    return simplemma.is_known(word, "en")


def gerunds(verb: str) -> list[str]:
    """Return "riding" for "rides" or "rode": the form in which labels name an action."""
    import simplemma

    stem = simplemma.lemmatize(verb, "en")
    spellings = stem + "ing", stem[:-1] + "ing", stem + stem[-1:] + "ing"
    return [word for word in spellings if is_english(word) and simplemma.lemmatize(word, "en") == stem]
