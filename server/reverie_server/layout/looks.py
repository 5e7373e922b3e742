"""How a thing's place changes its look: a bird in the air spreads its wings, and a cat on a bed lies down."""

from collections.abc import Sequence

from reverie_server.layout.things import ROOM_METRES, Thing
from reverie_server.layout.ties import SIDEWAYS

# For a drawing in a circumstance: the drawing to use, and its width and height against the usual height.
_LOOKS = {
    ("bird", "aloft"): ("seagull", 1.9, 1),
    ("cat", "lounging"): ("cat lying", 1.4, 0.72),
    ("dog", "lounging"): ("dog lying", 1.55, 0.6),
    ("plant", "indoors"): ("potted plant", 0.75, 1.15),
    ("chair", "outdoors"): ("folding chair", 0.58, 1),
    ("towel", "outdoors"): ("beach towel", 2.5, 0.5),
    ("tree", "sand"): ("palm", 0.66, 1),
    ("lamp", "on the floor"): ("floor lamp", 0.8, 3),
    ("box", "filled"): ("open box", 1.5, 1),
    ("boat", "filled"): ("canoe", 2.1, 0.6),
    ("umbrella", "held"): ("canopy", 1.15, 0.52),
}
_FOLDED = "folded clothes", 0.6, 0.25
_SEATED = 0.44, 0.74  # a figure's width and height, against its height when standing
_WADING = 0.55  # the share of a body that shows above the water
_BEDS = {"bed", "seat", "cushion", "basket"}
_SEATS = {"animal", "furniture", "vehicle", "toilet", "bathtub", "swing", "slide", "log", "stairs"}


def adapt(thing: Thing, backdrop: Sequence[str], aspect: float) -> None:
    """Give a thing the look that suits its tie. An unasked shirt that nobody wears is left to the caption."""
    on, indoors = thing.parent, backdrop[0] == "indoors"
    looks = (_LOOKS.get((thing.drawing, each)) for each in (_circumstance(thing, indoors), *backdrop[1:]))
    look = next(filter(None, looks), None)
    is_stray = thing.sort in ("worn", "part") and thing.entry.at not in ("back", "feet")
    is_stray |= (
        thing.drawing == "umbrella"
        or "tablecloth" in thing.kinds
        or ("stairs" in thing.kinds and not indoors)
    )
    is_stray |= indoors and thing.height > ROOM_METRES
    if is_stray and not (on or thing.children or thing.pin or thing.asked):
        thing.sort = "quality"
    elif thing.is_garment and thing.tie != "worn" and thing.support != "wall" and not (on and thing.grip(on)):
        look = _FOLDED
    elif on and thing.tie in ("on", "in", "at") and "person" in thing.kinds and thing.height > 0.8:
        is_board = on.entry.at == "ridden" and on.entry.height < 0.7  # its rider stands, as on skis
        if thing.tie == "at" or ((on.kinds & _SEATS or on.entry.at == "ridden") and not is_board):
            thing.drawing, thing.is_seated = thing.drawing and f"{thing.drawing} sitting", True
            thing.width, thing.height = (share * thing.height for share in _SEATED)
        if thing.is_seated and "vehicle" in on.kinds and on.entry.at == "ridden":
            on.resize(min(1, thing.entry.height / 1.6))  # a child's bicycle is small
    elif thing.is_in_water and thing.support == "ground" and thing.kinds & {"person", "mammal"}:
        thing.shown = _WADING
    elif thing.tie == "in" and "drink" in thing.kinds:  # only its cup shows
        thing.tie, thing.sort, thing.drawing = "part", "part", ""
    elif (
        on
        and thing.tie == "part"
        and thing.support == "wall"
        and ("vehicle" in on.kinds or "window" in thing.kinds)
    ):
        thing.sort = "part"  # a bus has its own doors, and a building its own windows
    if look:
        thing.drawing, thing.width, thing.height = look[0], look[1] * thing.height, look[2] * thing.height
        thing.keep_shape(aspect)


def _circumstance(thing: Thing, indoors: bool) -> str:
    if thing.tie == "above" or (thing.within and thing.within.entry.at == "sky"):
        return "aloft"
    if any(child.tie == "in" or (child.tie == "on" and "boat" in thing.kinds) for child in thing.children):
        return "filled"
    if thing.parent and thing.tie in ("on", "in") and thing.parent.kinds & _BEDS:
        return "lounging"
    if thing.support == "surface" and thing.tie in SIDEWAYS and thing.root.support == "ground":
        return "on the floor"
    return thing.tie if thing.tie in ("held", "in", "at") else "indoors" if indoors else "outdoors"
