"""From a label to the entries that it may name."""

from collections.abc import Iterable, Iterator
from functools import cache, lru_cache

from reverie_graph.labels import normalise
from reverie_graph.vocabulary.table import Entry, entries

# A plural's ending and its singular's, in the order in which they are tried.
_ENDINGS = (
    ("s", ""),
    ("ies", "y"),
    ("ses", "s"),
    ("xes", "x"),
    ("ches", "ch"),
    ("shes", "sh"),
    ("oes", "o"),
    ("ves", "f"),
    ("ves", "fe"),
    ("men", "man"),
    ("children", "child"),
    ("people", "person"),
    ("feet", "foot"),
    ("teeth", "tooth"),
    ("geese", "goose"),
    ("mice", "mouse"),
    ("oxen", "ox"),
    ("cacti", "cactus"),
    ("fungi", "fungus"),
    ("ae", "a"),
)


@lru_cache(maxsize=4096)
def senses(label: str) -> tuple[Entry, ...]:
    """Return the entries that have the label as a name, the default first.

    A label is read as a plural only if it is no name as it stands, so "glasses" are not a glass.
    """
    index, spelling = _index(), normalise(label.replace("-", " ").replace("_", " "))
    return next((index[form] for form in singulars(spelling) if form in index), ())


def entry_for(label: str, company: Iterable[str] = ()) -> Entry | None:
    """Return the sense of the label that most of the company signals, or else the default."""
    found = senses(label)
    if len(found) < 2:
        return found[0] if found else None
    signals = [_signals(other) for other in company if senses(other) != found]
    return max(found, key=lambda sense: sum(not words.isdisjoint(sense.company) for words in signals))


def kinds(entry: Entry) -> tuple[Entry, ...]:
    """Return what the entry is a kind of, nearest first."""
    if not entry.kind:
        return ()
    kind = entries()[entry.kind]
    return (kind, *kinds(kind))


@cache
def exterior(entry: Entry, relation: str) -> Entry | None:
    """Return the building that an indoor place is, to whatever has this relation to it from outside."""
    if entry.sort != "place" or not entry.at.startswith("indoors") or relation in ("in", "on", "near"):
        return None
    building = entries()["building"]
    drawn = (each for each in entries().values() if entry.drawing and each.drawing == entry.drawing)
    return next((each for each in drawn if building in (each, *kinds(each))), None)


def _signals(label: str) -> set[str]:
    """Return the words that a label answers to as company: "couches" is a sofa, and so a seat."""
    found = senses(label)
    broader = kinds(found[0]) if found else ()
    return {entry.word for entry in (*found, *broader)}


def singulars(label: str) -> Iterator[str]:
    """Yield the label, then each word that it could be the plural of."""
    yield label
    for plural, singular in _ENDINGS:
        if label.endswith(plural) and not label.endswith("ss"):
            yield label.removesuffix(plural) + singular


@cache
def _index() -> dict[str, tuple[Entry, ...]]:
    table = entries().values()
    # A word's own row is its default, then rows that have it as a synonym, then rows with a bracket.
    named = [(entry.name, entry) for entry in table]
    named += [(name, entry) for entry in table for name in entry.names[1:]]
    named += [(entry.word, entry) for entry in table if entry.word != entry.name]
    index: dict[str, tuple[Entry, ...]] = {}
    for name, entry in named:
        spelling = name.replace("-", " ")
        index[spelling] = (*index.get(spelling, ()), entry)
    # People also write a compound as one word: "gasmask".
    return {spelling.replace(" ", ""): found for spelling, found in index.items()} | index
