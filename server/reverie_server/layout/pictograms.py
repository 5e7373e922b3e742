"""A pictogram for a label, from the names of emoji: the right one, or none.

Only Unicode's own names count. Chat programs' short codes mislead: "wave" is a hand, and "bow" a person.
"""

from collections.abc import Collection
from functools import cache

_NEWEST_EMOJI = 13  # of 2020; a font that lacks a later one would draw an empty box
_FLAG_LETTERS = range(0x1F1E6, 0x1F200)  # "china", "jersey" and "turkey" are rarely flags

# Everyday words for things that Unicode calls otherwise.
_ALSO_CALLED = {
    "airplane": "aeroplane",
    "automobile": "car",
    "bathtub": "bath",
    "beer mug": "beer",
    "bicycle": "bike",
    "billed cap": "baseball cap",
    "birthday cake": "cake",
    "blossom": "flower",
    "cheese wedge": "cheese",
    "cookie": "biscuit",
    "couch and lamp": "couch, sofa",
    "crescent moon": "moon",
    "deciduous tree": "tree",
    "delivery truck": "lorry, truck",
    "desktop computer": "computer, computer monitor",
    "doughnut": "donut",
    "evergreen tree": "fir, pine",
    "ewe": "sheep",
    "file cabinet": "filing cabinet",
    "fishing pole": "fishing rod",
    "gem stone": "gem",
    "hamburger": "burger",
    "honeybee": "bee",
    "hot beverage": "coffee",
    "kitchen knife": "knife",
    "luggage": "suitcase",
    "man standing": "man",  # Unicode's "man", "person" and "woman" are heads
    "mantelpiece clock": "clock",
    "mobile phone": "cell phone, smartphone",
    "money bag": "money",
    "motorcycle": "motorbike",
    "necktie": "tie",
    "office building": "building, skyscraper",
    "open book": "book",
    "person standing": "pedestrian, person",
    "potted plant": "houseplant",
    "red apple": "apple",
    "running shoe": "shoe, sneaker",
    "sailboat": "boat, yacht",
    "spider web": "cobweb",
    "sunrise": "sunset",  # Unicode's "sunset" is a city's skyline
    "t-shirt": "shirt",
    "television": "tv",
    "vertical traffic light": "traffic light",
    "water wave": "wave",
    "woman standing": "woman",
    "wrapped gift": "gift, present",
}

_OFFICE = "cable, computer, desk, keyboard, laptop, monitor, mouse, mouse pad, screen, tv"
# Words of several meanings. Each gets a pictogram only in company that shows which is meant.
_MEANINGS = {
    "bank": {"bank": "cash machine, cashier, cheque, coin, money, vault"},
    "bat": {"bat": "cave, fang, moon, night sky, wing"},
    "bow": {"bow and arrow": "archer, arrow, quiver", "ribbon": "gift, present, ribbon"},
    "bulb": {"light bulb": "filament, lamp, lampshade, socket, switch"},
    "crane": {"building construction": "building, container, hard hat, scaffolding"},
    "keyboard": {"keyboard": _OFFICE, "musical keyboard": "drum, guitar, piano, singer, stage"},
    "mouse": {"computer mouse": _OFFICE, "mouse": "cheese, mousetrap, rat, tail, whiskers"},
    "orange": {"tangerine": "apple, banana, bowl, fruit, juice, lemon"},
    "plane": {"airplane": "airport, cloud, pilot, runway, sky, wing"},
    "ring": {"ring": "bracelet, bride, diamond, finger, necklace"},
    "seal": {"seal": "beach, flipper, ice, sea, wave, whiskers"},
    "turkey": {"turkey": "barn, bird, farm, feather"},
    **{
        part: {part: "boy, child, girl, man, person, woman"}
        for part in ("ear", "eye", "foot", "leg", "mouth", "nose")
    },
}
# Words whose emoji is often not what a label means.
_DOUBTFUL = """
    aquarius aries cancer capricorn gemini leo libra ophiuchus pisces sagittarius scorpio taurus virgo
    england scotland wales chains clamp collision compass copyright cricket divide fly gear hole information
    joker knot link mate minus multiply pick plus ram registered sake seat station warning
"""


def choose_pictograms(labels: Collection[str]) -> dict[str, str]:
    """Return an emoji for each of a scene's labels that has one."""
    by_name, by_word = _emoji()
    chosen = {}
    for label in labels:
        # Only a plural falls back on its singular: a glass is not glasses.
        word = label if label in by_word or label in _MEANINGS else label.removesuffix("s")
        if word in _MEANINGS:
            company = set(labels) - {label}
            shown = [name for name, signs in _MEANINGS[word].items() if company & set(signs.split(", "))]
            if len(shown) == 1:
                chosen[label] = by_name[shown[0]]
        elif word in by_word:
            chosen[label] = by_word[word]
    return chosen


@cache
def _emoji() -> tuple[dict[str, str], dict[str, str]]:
    """Return the emoji by Unicode's names, and by the words that surely mean them."""
    import emoji  # its tables take 30 ms to load, and most commands draw nothing

    by_name = {
        facts["en"].strip(":").replace("_", " ").lower(): text
        for text, facts in emoji.EMOJI_DATA.items()
        if facts["status"] == emoji.STATUS["fully_qualified"]
        and facts["E"] <= _NEWEST_EMOJI
        and ord(text[0]) not in _FLAG_LETTERS
    }
    by_word = by_name | {
        word: by_name[name] for name, words in _ALSO_CALLED.items() for word in words.split(", ")
    }
    for word in _DOUBTFUL.split():
        del by_word[word]
    return by_name, by_word
