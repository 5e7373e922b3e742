"""Which labels would waste room in a scene, by index alone."""

from typing import NamedTuple

from reverie_server.pairs.rows import Mask, Rows

CONFLICTS, IS_VAGUER = 1, 2


class Padding(NamedTuple):
    qualities: Mask  # labels that name no thing, such as a colour
    conflicts: Rows  # the pairs that no scene should hold: IS_VAGUER where the row's label is, or CONFLICTS
