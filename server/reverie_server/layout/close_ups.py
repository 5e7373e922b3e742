"""Going near to a small thing that was asked for, so that it need not be drawn larger than life."""

from collections.abc import Sequence

from reverie_server.layout.things import Thing

_SMALL_METRES = 0.33
_PORTRAIT = 0.7  # the share of a figure that shows, which takes in its hands
_CARRIED = "worn", "part", "held"
_TABLES = {"table", "counter"}


def look_at_table(things: Sequence[Thing]) -> bool:
    """Return whether the subject is small things on a table. Its top then fills the foreground."""
    solid = [thing for thing in things if thing.is_solid]
    others = [one for one in solid if not (one.support == "ceiling" or one.kinds & _TABLES)]
    bases = [_base(thing) for thing in [thing for thing in solid if thing.asked] or others]
    tables = [thing for thing in solid if thing.kinds & _TABLES and not thing.parent]
    table = max(tables, key=lambda table: sum(base.parent is table for base in bases), default=None)
    is_elsewhere = any(one.asked and one.support == "backdrop" for one in things)
    is_elsewhere |= any(one.drawing in ("toilet", "rug") and one.support == "ground" for one in solid)
    is_elsewhere |= len(tables) > 1 and not any(thing.asked for thing in solid)
    is_whole = table and table.pin and table.pin.ymax < 1
    if is_elsewhere or is_whole or not bases or not all(map(_is_for_table, bases)):
        return False
    for thing in *bases, *(table.children if table else ()):
        if thing.is_fitted:
            thing.leave_to_caption()
        thing.detach()
    if table:
        table.support, table.sort, table.drawing = "backdrop", "stuff", "tabletop"
    return True


def look_at_wearer(things: Sequence[Thing]) -> None:
    """Bring a person near, if all that was asked for is a small thing that they wear or hold."""
    asked = [thing for thing in things if thing.asked and thing.is_solid and not thing.first]
    if len(asked) != 1 or asked[0].size > _SMALL_METRES or asked[0].tie not in _CARRIED or _is_low(asked[0]):
        return
    wearer = asked[0].root
    if "person" in wearer.kinds and (wearer.pin.ymax == 1 if wearer.pin else not asked[0].pin):
        wearer.support, wearer.shown = "foreground", _PORTRAIT
        for unseen in list(filter(_is_low, wearer.children)):
            unseen.leave_to_caption()


def _is_low(thing: Thing) -> bool:
    is_on_low = thing.parent is not None and _is_low(thing.parent)
    return is_on_low or thing.entry.at == "feet" or not thing.kinds.isdisjoint(("foot", "leg"))


def _base(thing: Thing) -> Thing:
    """Return the lowest thing that must be in view with this one, as a plate must with its pizza."""
    on = thing.parent
    return _base(on) if on and (thing.stated or on.asked or on.support == "surface") else thing


def _is_for_table(thing: Thing) -> bool:
    is_movable = not thing.parent or (thing.tie == "on" and not thing.parent.kinds & {"bed", "seat", "sink"})
    return is_movable and thing.support == "surface" and thing.size < _SMALL_METRES and not thing.within
