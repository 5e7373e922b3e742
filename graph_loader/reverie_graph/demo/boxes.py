"""Plausible boxes for the demo's images, from the vocabulary's sizes and one horizon an image.

The arithmetic is plain and the random bits are raw, so every platform and NumPy gives the same boxes.
"""

from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from reverie_graph.demo.contents import Contents
from reverie_graph.demo.notation import ALSO, FAR, Thing
from reverie_graph.vocabulary import Entry

Floats = NDArray[np.float64]
Integers = NDArray[np.intp]

_ASPECT = 4 / 3  # of an image. Lengths below are in image heights unless they are said to be metres.
_EYE_METRES = 1.5  # above the ground, or less where everything in sight is smaller
_LARGEST = 0.8  # a thing that would look larger stands further off
_SMALLEST = 0.01
_DEEPEST_STACK = 4  # cheese on a pizza on a plate on a table

# Where stuff begins and ends, by its support, measured down from the horizon.
_BANDS = {"air": (-1, 0), "ceiling": (-1, -0.3), "wall": (-0.35, 0.2), "water": (0, 0.35)}
_GROUND_BAND = 0.12, 1
# How far above the horizon the middle of a thing is, if it has left the ground.
_ALOFT = {"air": 0.2, "ceiling": 0.33, "wall": 0.05}
# By relation: how far a thing strays across its holder, how far up the holder it is, and the share of
# itself that is below that point.
_ITS_TOP = -1
_SPOTS = {
    "on": (0.8, _ITS_TOP, 0),
    "in": (0.5, 0.6, 0.5),
    "under": (0.4, 0, 0.2),
    "above": (0.3, 1.2, 0),
    "beside": (0, 0, 0),
    ALSO: (0, 0, 0),
}
_UP_A_WEARER = {"top": 0.9, "head": 0.95, "eyes": 0.92, "neck": 0.8, "legs": 0.3, "bottom": 0.1, "feet": 0.03}
_TABLES = ("desk", "worktop", "table", "workbench", "counter", "coffee table", "stall", "shelf")


class Body(NamedTuple):
    """The numbers that place a thing in one view."""

    number: int
    height: float  # metres, or 0 for stuff
    width: float
    top: float
    band_top: float
    band_bottom: float
    aloft: float
    is_far: bool
    is_beside: bool
    stray: float
    up: float
    below: float


def rested(thing: Thing, entry: Entry, image: Contents) -> Thing:
    """Return the thing with a holder that is in the image, if it names one or is of a sort that needs one."""
    if thing.holder in image:
        return thing
    if entry.sort == "worn" and "person" in image:
        return Thing(thing.label, thing.number, "worn by", "person")
    if entry.support == "surface":
        for table in _TABLES:
            if table in image:
                return Thing(thing.label, thing.number, "on", table)
    return thing


def body_of(thing: Thing, entry: Entry) -> Body:
    """Return the numbers for a thing, which the vocabulary knows as that entry."""
    worn = 0.5, _UP_A_WEARER.get(entry.at.rpartition(":")[2], 0.55), 0.5
    is_stuff = entry.sort == "stuff"
    return Body(
        1 if is_stuff else thing.number,
        0 if is_stuff else entry.height,
        0 if is_stuff else entry.width,
        entry.top or 1,
        *_BANDS.get(entry.support, _GROUND_BAND),
        _ALOFT.get(entry.support, 0),
        thing.relation == FAR,
        thing.relation == "beside",
        *_SPOTS.get(thing.relation, worn),
    )


def boxes_for(bodies: Floats, images: Integers, holders: Integers) -> tuple[Integers, Floats]:
    """Return some objects for each thing: the thing's index, and the corners as fractions of the image.

    Each thing has a row of `Body`'s numbers, its image's index, and its holder's index or -1.
    """
    bits = np.random.PCG64(0)

    def uniform(low: float, high: float, size: int) -> Floats:
        return low + (high - low) * (bits.random_raw(size) >> np.uint64(11)) / 2.0**53

    usual = bodies[:, 0]
    numbers = np.where(usual > 2, np.rint(usual * uniform(0.6, 1.25, len(usual))), usual).astype(np.intp)
    things = np.repeat(np.arange(len(usual)), numbers)
    _, height, width, top, band_top, band_bottom, aloft, is_far, is_beside, stray, up, below = bodies[
        things
    ].T
    image, holder, total = images[things], holders[things], len(things)
    firsts = np.cumsum(numbers) - numbers
    nth = np.arange(total) - firsts[things]
    slot = (nth + uniform(0.1, 0.9, total)) / numbers[things]  # from 0 to 1, so that like things keep apart
    is_stuff = height == 0
    size = np.maximum(height, width / _ASPECT)

    horizon = uniform(0.38, 0.5, image[-1] + 1)[image]
    largest = np.full(image[-1] + 1, _SMALLEST)
    np.maximum.at(largest, image, size)
    eye = np.minimum(largest, _EYE_METRES)[image]
    nearness = uniform(0.2, 0.48, total) * np.where(is_far, 0.25, 1)
    scale = np.minimum(nearness / eye, _LARGEST * uniform(0.5, 1, total) / np.maximum(size, _SMALLEST))
    x = (0.05 + 0.9 * slot) * _ASPECT
    floating = horizon - aloft * uniform(0.7, 1.1, total) + height * scale / 2
    bottom = np.where(aloft > 0, floating, horizon + scale * eye)

    holder = np.where(holder < 0, -1, firsts[holder] + nth % numbers[holder])
    held = np.flatnonzero((holder >= 0) & ~is_stuff[holder])
    by, across = holder[held], slot[held] - 0.5
    sideways = np.sign(across) * is_beside[held] * (width[by] + width[held]) * (0.4 + np.abs(across) / 2)
    sideways += across * stray[held] * width[by]
    rise = np.where(up[held] == _ITS_TOP, top[by], up[held]) * height[by] - below[held] * height[held]
    for _ in range(_DEEPEST_STACK):
        scale[held] = scale[by]
        x[held] = x[by] + sideways * scale[held]
        bottom[held] = bottom[by] - rise * scale[held]

    half, tall = np.maximum(width * scale / _ASPECT, _SMALLEST) / 2, np.maximum(height * scale, _SMALLEST)
    x, bottom = (x / _ASPECT).clip(_SMALLEST, 1 - _SMALLEST), bottom.clip(_SMALLEST, 1)
    corners = np.where(
        is_stuff,
        [np.zeros(total), horizon + band_top, np.ones(total), horizon + band_bottom],
        [x - half, bottom - tall, x + half, bottom],
    )
    return things, corners.T.clip(0, 1)
