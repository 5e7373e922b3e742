"""Repainting shapes: in a colour that was asked for, in another skin tone, and by night."""

import re
from collections.abc import Mapping

NAMED = {
    **{"red": "#d63f38", "orange": "#ee8a33", "yellow": "#f6cc3f", "green": "#4c9f55", "blue": "#3a78c9"},
    **{"purple": "#8559b8", "violet": "#9268cc", "pink": "#f29ab5", "brown": "#86583a", "black": "#33353f"},
    **{"white": "#f8f7f3", "grey": "#959ba6", "gray": "#959ba6", "silver": "#c2c8d1", "gold": "#dba83c"},
    **{"golden": "#dba83c", "beige": "#e3d2b0", "tan": "#d2ab7c", "cream": "#f4e9cf", "navy": "#2f4270"},
    **{"teal": "#2f9797", "turquoise": "#40c4c0", "maroon": "#7f2b38", "ginger": "#d9803a"},
}
SKINS = "#eebb94", "#c98e62", "#e2a878", "#9c6644"  # the shapes are drawn in the first
_NIGHT = "#161d45"
_LAMPLIGHT = "#ffe9a3"
# The shapes use these colours only for lamps, for windows seen from outside, and for the view from inside.
_AFTER_DARK = {_LAMPLIGHT: _LAMPLIGHT, "#9fcbe6": "#ffdd85", "#9ed0ef": "#27335f"}
_COLOUR = re.compile("#[0-9a-f]{6}")


def mixed(colour: str, other: str, share: float) -> str:
    pairs = zip(bytes.fromhex(colour[1:]), bytes.fromhex(other[1:]), strict=True)
    return "#" + bytes(round(a * (1 - share) + b * share) for a, b in pairs).hex()


def with_shades(old: str, new: str) -> dict[str, str]:
    """Map a colour, its shadow and its highlight to another's."""
    shades = ("#000000", 0.0), ("#262038", 0.2), ("#ffffff", 0.3)
    return {mixed(old, *shade): mixed(new, *shade) for shade in shades}


def repainted(markup: str, changes: Mapping[str, str], darkness: float) -> str:
    def change(found: re.Match[str]) -> str:
        colour = changes.get(found[0], found[0])
        return _AFTER_DARK.get(colour) or mixed(colour, _NIGHT, darkness) if darkness else colour

    return _COLOUR.sub(change, markup)
