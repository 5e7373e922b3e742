"""A pictogram for a thing, from the names of emoji.

Only Unicode's own names count. Chat programs' short codes mislead: "wave" is a hand, and "bow" a person.
"""

from functools import cache

from reverie_graph.vocabulary import Entry, senses

_NEWEST_EMOJI = 13  # of 2020; a font that lacks a later one would draw an empty box
_FLAG_LETTERS = range(0x1F1E6, 0x1F200)


@cache
def pictogram(entry: Entry) -> str:
    """Return the emoji that has one of the entry's names in this sense, or ""."""
    names = (name for name in entry.names if senses(name)[:1] == (entry,))
    return next(filter(None, map(_emoji().get, names)), "")


@cache
def _emoji() -> dict[str, str]:
    import emoji  # its tables take 30 ms to load, and most commands draw nothing

    return {
        facts["en"].strip(":").replace("_", " ").lower(): text
        for text, facts in emoji.EMOJI_DATA.items()
        if facts["status"] == emoji.STATUS["fully_qualified"]
        and facts["E"] <= _NEWEST_EMOJI
        and ord(text[0]) not in _FLAG_LETTERS
    }
