"""The words that give a description its structure.

Commas part the wordings. In one, (a|b) is a choice, and [a|b] a choice that may be left out.
"""

import re
from enum import Enum, auto


class Role(Enum):
    NAME = auto()  # any other word, or several that name one thing
    # Before a noun
    A = auto()
    THE = auto()
    OTHER = auto()
    NUMBER = auto()
    GROUP = auto()  # it multiplies, as in "two pairs of"
    SOME = auto()
    FRAME = auto()  # "a photo of"
    # Between nouns
    RELATION = auto()
    INVERSE = auto()  # the noun after it is the subject, as in "ridden by"
    WITH = auto()
    OF = auto()
    AND = auto()
    COMMA = auto()
    STOP = auto()
    WHO = auto()
    BE = auto()
    POSTURE = auto()  # a verb that only leads to a relation, as in "sitting under"
    VERB = auto()
    LINK = auto()  # a preposition that gives no relation
    NOT = auto()  # of a verb or a relation
    NO = auto()  # of the nouns after it
    IT = auto()
    EACH_OTHER = auto()
    FILLER = auto()


DETERMINERS = Role.A, Role.THE, Role.OTHER, Role.NUMBER, Role.GROUP, Role.SOME
JOINS = Role.AND, Role.COMMA
ACTIONS = "holding", "wearing", "riding"

_ITS = "its|his|her|their"
_PICTURE = "photo|photograph|picture|image|scene|shot|view|snapshot|close up|closeup|portrait"
_SIDE = "[to|on|at] [the] [far] {0} [hand] [side] of, (to|on|at) (the|{1}) [far] {0} [hand] [side]"
_RELATIONS = {
    "on": "on, upon, onto, on to, atop, on [the] top [of], at the top of, "
    f"(in|at) the (middle|centre|center) of, on ({_ITS}) (back|lap|head|shoulder|shoulders)",
    "under": "under, underneath, beneath, in the shade of, (hanging|hangs) from",
    "above": "above, over, overhead",
    "below": "below",
    "in": "in, into, inside [of], within, amid, (riding|rides|ride) in",
    "beside": "beside, besides, next to, by, alongside, [up] against, adjacent to, "
    f"(at|by|to) (the side of|({_ITS}) side)",
    "near": "near [to], nearby, close (to|by), at, around, among, opposite, across from, surrounded by",
    "left of": _SIDE.format("left", _ITS),
    "right of": _SIDE.format("right", _ITS),
    "in front of": "in [the] front [of], ahead of, before, outside [of], in the foreground",
    "behind": "behind, in back of, beyond, in the (background|distance)",
    "between": "[in] between",
    "holding": "holding, holds, hold, carrying, carries, carry, clutching, gripping, (eat|drink|read)ing",
    "wearing": "wearing, wears, wear, wore, dressed in",
    "riding": "(riding|rides|ride|rode) [on], astride",
}
_INVERSES = {
    "on": "(covered|topped|piled|laden|loaded) (with|in)",
    "in": "full of, filled with, containing, contains",
    "holding": f"(held|carried) by, in ({_ITS}) (hand|hands|arms|mouth)",
    "wearing": "worn by",
    "riding": "ridden by",
}
_UNITS = ["one", "two", "three", "four", "five", "six", "seven", "eight", "nine"]
_TEENS = "ten eleven twelve thirteen fourteen fifteen sixteen seventeen eighteen nineteen"
_TENS = "twenty thirty forty fifty sixty seventy eighty ninety"
_NUMBERS = {
    **dict(enumerate([*_UNITS, *_TEENS.split()], 1)),
    **{
        10 * tens + units: f"{ten} {unit}"
        for tens, ten in enumerate(_TENS.split(), 2)
        for units, unit in enumerate(["", *_UNITS])
    },
}
_GROUPS = {
    1: "(slice|slices|piece|pieces|loaf|loaves|kind|kinds|type|types) of, single, lone, solitary",
    2: "(pair|pairs|couple) of",
    3: "trio of",
    6: "half [a] dozen",
    12: "dozen",
    100: "hundred",
    1000: "thousand",
    1_000_000: "million",
}
_SOME = {
    3: "some, few, several, various, assorted, multiple, (handful|number|set|variety|assortment) of",
    5: "many, numerous, (lot|lots|plenty|dozens|hundreds|thousands|group|groups|herd|herds|flock|flocks|"
    "crowd|bunch|bunches|pile|piles|stack|stacks|row|rows|line|pack|swarm|fleet|collection|cluster|"
    "family|team|school|litter) of",
}
_PLAIN = {
    Role.A: "a, an",
    Role.THE: f"the, this, these, those, both, each, every, my, your, our, ({_ITS})",
    Role.OTHER: "another, other, others, second, third, more",
    Role.FRAME: f"({_PICTURE}|drawing|illustration) (of|with|shows|showing)",
    Role.WITH: "with, (together|along) with, has, have, had, having, including, featuring",
    Role.OF: "of",
    Role.AND: "and, or, plus, as well as, then",
    Role.STOP: "but, while, whilst, whereas, where, when, just, only",
    Role.WHO: "that, which, who",
    Role.BE: "is, are, was, were, be, been, being, am, do, does, did, can be, will, should, must",
    Role.POSTURE: "sit, sits, sitting, sat, seated, stand, stands, standing, stood, lie, lies, lying, lay, "
    "lays, laying, rest, rests, resting, hang, hangs, hanging, hung, leans, leaning, perches, perched, "
    "placed, parked, located, positioned, situated",
    Role.LINK: "about, across, along, as, away [from], down, during, for, from, like, off, out [of], "
    "past, through, to, toward, towards, up",
    Role.NOT: "not, never",
    Role.NO: "no, zero, without, neither, nor, except [for], excluding, minus, lacking, lacks, "
    "(free|empty|devoid|instead) of, rather than, apart from",
    Role.IT: "it, he, she, him, they, them",
    Role.EACH_OTHER: "each other, one another",
    Role.FILLER: "any, nothing, all [of], there, here, very, quite, really, also, too, either, right, "
    "directly, together, alone, i, me, we, you, please, imagine, draw, show me, want, would like, [can] see, "
    "got, made of, at all, in sight, on display, close up, closeup, "
    f"(in|of) (the|this) ({_PICTURE}|frame), at the camera, "
    "the (top|bottom|side|back|front|edge|end|corner|base|foot|middle|centre|center|surface) of",
}

REWORDINGS = {
    r"\b(can['’]?t|cannot|won['’]t)\b": "not",
    r"\b(do|does|did|is|are|was|were|has|have|had|should|must)n['’]?t\b": r"\1 not",
    r"\b(it|he|she|that|there|here|who)['’]s\b": r"\1 is",
    r"['’](re|m|d|ve|ll)\b": " be",
    r"\b(side by side|in a (row|line))\b": "beside each other",
    r"\b(nobody|no[ -]one)\b": "no people",
    r"\bround(?= (an?|the|it|them)\b)": "around",
    r"\bdriving(?= (an?|the|his|her) )": "in",
    r"\bwalking(?= (an?|the|his|her|their|two) (\w+ )?(dogs?|puppy)\b)": "beside",
    r"\bclimbing( up)?(?= (an?|the) )": "on",
    rf"\b(\d+|{'|'.join(_UNITS)}) glasses\b": r"\1 drinking glasses",  # spectacles come in pairs
    r"(?<!wine )(?<!drinking )\bglasses of\b": "drinking glasses of",
    r"\b(\w+)-free (\w+)": r"\2 without \1",
}
# Without a noun after them, as in "a dog walking by", these give no relation.
NEED_A_NOUN = frozenset(("on", "in", "by", "at", "over", "around", "outside", "before"))
# Beside another noun these only describe it, as in "a baby elephant" and "a horse statue".
DESCRIBING = frozenset(("baby", "adult", "male", "female", "giant", "pet", "toy", "model", "statue", "light"))
WEATHER = {
    **{"sunny": "sun", "cloudy": "clouds", "starry": "stars", "foggy": "fog", "misty": "mist"},
    **{"rainy": "rain", "snowy": "snow", "stormy": "storm", "grassy": "grass", "sandy": "sand"},
}
# Verbs that cannot be done without a thing, with how the doer relates to it.
GEAR = {
    **{"skiing": ("on", "skis"), "snowboarding": ("on", "snowboard"), "surfing": ("on", "surfboard")},
    **{"skateboarding": ("on", "skateboard"), "cycling": ("on", "bicycle"), "rowing": ("in", "boat")},
    **{"kayaking": ("in", "kayak"), "swimming": ("in", "water"), "fishing": ("holding", "fishing rod")},
    **{"ironing": ("near", "ironing board"), "sweeping": ("holding", "broom")},
}
PEOPLE = {"couple": 2, "family": 4, "crowd": 5, "team": 5}


def _spelt_out(wordings: str) -> list[tuple[str, ...]]:
    """Return each run of words that the wordings allow."""
    if choice := re.search(r"[(\[]([^()\[\]]*)[)\]]", wordings):
        options = choice[1].split("|") + [""] * choice[0].startswith("[")
        before, after = wordings[: choice.start()], wordings[choice.end() :]
        return [words for option in options for words in _spelt_out(before + option + after)]
    return [tuple(wordings.split())]


_ROWS: list[tuple[Role, str | int, str]] = [
    *((role, "", wordings) for role, wordings in _PLAIN.items()),
    *((Role.RELATION, *row) for row in _RELATIONS.items()),
    *((Role.INVERSE, *row) for row in _INVERSES.items()),
    *((Role.NUMBER, *row) for row in _NUMBERS.items()),
    *((Role.GROUP, *row) for row in _GROUPS.items()),
    *((Role.SOME, *row) for row in _SOME.items()),
]
WORDINGS = {
    words: (role, value)
    for role, value, wordings in _ROWS
    for wording in wordings.split(", ")
    for words in _spelt_out(wording)
}
"""Each wording's role, and its relation or number."""
