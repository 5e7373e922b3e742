"""The words of a graph that a mistyped word may stand for."""

from rapidfuzz import process
from rapidfuzz.distance import OSA

from reverie_server.pairs.rows import Counts
from reverie_server.words.english import noun_forms
from reverie_server.words.tables import Tables

_MOST_CORRECTIONS = 8
_SHORTEST_FOR_ANY_SLIP = 5  # a shorter string is one slip from some word by chance
_SHORTEST_FOR_TWO_SLIPS = 7


def corrections(word: str, tables: Tables, label_images: Counts, *, eager: bool) -> dict[str, int]:
    """Return the nearest words in use, each with its number of slips.

    A slip adds, drops or changes a letter, or swaps two. `eager` allows any one slip in a short word.
    """
    slips = 2 if len(word) >= _SHORTEST_FOR_TWO_SLIPS else 1
    found: dict[str, int] = {}
    # The singular of "keybords" is nearer to "keyboard" than the word is.
    for typed in {word, min(noun_forms(word), key=len)}:
        # A slip in the first letter must be the only one, which spares a search of every word.
        initials = list(tables.words_by_initial)
        others = [initial + rest for initial in initials for rest in (typed, typed[1:])]
        others += [typed[1:], typed[1:2] + typed[0] + typed[2:]]
        alike = tables.words_by_initial.get(typed[0], [])[:]
        for choices, most in (alike, slips), (tables.known(others), 1):
            for near, distance, _ in process.extract(
                typed, choices, scorer=OSA.distance, score_cutoff=most, limit=None
            ):
                if (eager or _is_likely(typed, near, distance)) and tables.uses(near, label_images):
                    found[near] = min(int(distance), found.get(near, slips))
    nearest = sorted(found, key=lambda near: (found[near], near))[:_MOST_CORRECTIONS]
    return {near: max(found[near], 1) for near in nearest}


def _is_likely(typed: str, near: str, slips: float) -> bool:
    if len(typed) < _SHORTEST_FOR_ANY_SLIP:
        return sorted(typed) == sorted(near) or (len(near) == _SHORTEST_FOR_ANY_SLIP and typed[0] == near[0])
    return slips < 2 or len(near) >= _SHORTEST_FOR_TWO_SLIPS
