"""A picture's names. A thing's name stands clear of it and points at it, and a stuff's name lies on it."""

from collections.abc import Iterable, Iterator, Mapping, Sequence
from itertools import chain, product
from typing import NamedTuple

from reverie.drawing import svg
from reverie.drawing.svg import Rectangle
from reverie.layouts import LayoutObject

FONT_SIZE = 12
_HEIGHT, _PADDING, _MARGIN = 16, 5, 6
_GAPS = 5, 24, 46, 70, 110, 160  # between a thing and its name
_INK = "#2b2e3a"
# What each fault of a name's spot costs, in pixels of pointer.
_ON_A_NAME = 20_000
_HIDING_A_THING = 1500  # all of it
_CROSSING = 150  # a pointer and a name
_ON_A_THING = 50
_POINTING_BEHIND = 60  # at a spot that something nearer may hide

Point = tuple[float, float]
_Taken = list[tuple[Rectangle, Rectangle]]  # each name, and its pointer


class Target(NamedTuple):
    """Something to name."""

    object: LayoutObject
    region: Rectangle  # its name stays outside this
    # What a name above, to the left, to the right or below would point at. Stuff has no points.
    points: tuple[Point | None, ...] = ()
    solid: bool = False  # names should not hide it


class Spot(NamedTuple):
    cost: float
    tag: Rectangle
    point: Point | None

    def pointer(self) -> Rectangle:
        """Return the bounds of the line from the tag to the point."""
        x1, y1 = self.point or self.tag.middle()
        x2, y2 = self.tag.nearest_to(x1, y1)
        return Rectangle(min(x1, x2) - 1, min(y1, y2) - 1, abs(x2 - x1) + 2, abs(y2 - y1) + 2)


def draw_names(targets: Sequence[Target], caption: Sequence[str], frame: Rectangle) -> Iterator[str]:
    """Yield the caption, and a name for each label. The targets are in drawing order."""
    taken = []
    if caption:
        text = svg.shortened(" · ".join(caption), int(frame.width / FONT_SIZE) - 2)
        tag = Rectangle(_MARGIN, frame.height - _HEIGHT - _MARGIN, _width(text), _HEIGHT)
        taken.append((tag, tag))
        paper = tag.markup(f'rx="3" fill="{_INK}" opacity="0.65"')
        yield f'<g pointer-events="none">{paper}{svg.fitted_text(text, tag, FONT_SIZE, "#fff")}</g>'
    chosen: dict[str, int] = {}  # of several of a kind, the first is named, since it is the largest
    for index, (each, *_) in enumerate(targets):
        if each.sort not in svg.CAPTION_SORTS and (each.id == each.label or each.label not in chosen):
            chosen[each.label] = index
    names = {index: svg.shortened(targets[index].object.label) for index in chosen.values()}
    for index, spot in place_names(targets, names, frame, taken):
        yield svg.name_group(targets[index].object, _draw_name(names[index], spot))


def place_names(
    targets: Sequence[Target], names: Mapping[int, str], frame: Rectangle, taken: _Taken
) -> Iterator[tuple[int, Spot]]:
    """Yield a spot for each name, by its target's index. The frontmost have fewest choices, and go first."""
    things = [target.region for target in targets if target.solid]
    for index in sorted(names, key=lambda index: (not targets[index].points, -index)):
        target, width = targets[index], _width(names[index])
        nearer = [other.region for other in targets[index + 1 :] if other.solid]
        near = _beside(target, width, nearer) if target.points else _upon(target.region, width)
        spots = chain(sorted(near, key=lambda spot: spot.cost), _anywhere(target, width, frame))
        spot = _best(spots, taken, things, frame)
        taken.append((spot.tag, spot.pointer()))
        yield index, spot


def _width(name: str) -> float:
    return FONT_SIZE * svg.ems(name) + 2 * _PADDING


def _best(spots: Iterable[Spot], taken: _Taken, things: list[Rectangle], frame: Rectangle) -> Spot:
    """Return the spot with the fewest faults. They come with the cheapest first."""
    least = float("inf")
    for cost, wanted, point in spots:
        if cost >= least:
            break
        spot = Spot(cost, wanted.within(frame), point)
        tag, pointer = spot.tag, spot.pointer()
        if point and tag.holds(*point):  # the frame has pushed it there
            cost += _CROSSING
        for other, other_pointer in taken:
            if share := tag.covered_by(other):
                cost += _ON_A_NAME * (1 + share)
            elif tag.covered_by(other_pointer) or pointer.covered_by(other):
                cost += _CROSSING
        for thing in things:
            if share := tag.covered_by(thing):
                cost += _ON_A_THING * share + _HIDING_A_THING * thing.covered_by(tag)
        if cost < least:
            least, best = cost, spot
    return best


def _beside(target: Target, width: float, nearer: list[Rectangle]) -> Iterator[Spot]:
    left, top, across, down = target.region
    for side, point in enumerate(target.points):
        if not point:
            continue
        x, y = point
        reach = (y - top, x - left, left + across - x, top + down - y)[side]
        cost = reach + 3 * side + _POINTING_BEHIND * any(other.holds(x, y) for other in nearer)
        for gap in _GAPS:
            if side in (0, 3):
                corner = x - width / 2, top + down + gap if side else top - gap - _HEIGHT
            else:
                corner = left - gap - width if side == 1 else left + across + gap, y - _HEIGHT / 2
            yield Spot(cost + gap, Rectangle(*corner, width, _HEIGHT), point)


def _upon(region: Rectangle, width: float) -> Iterator[Spot]:
    """Yield the spots for a stuff's name, away from the edges that it shares with other stuff."""
    for cost, (down, across) in enumerate(product((0.5, 0.2, 0.8), (0.98, 0.02, 0.75, 0.25, 0.5))):
        x = region.x + _MARGIN + across * (region.width - width - 2 * _MARGIN)
        yield Spot(cost, Rectangle(x, region.y + down * (region.height - _HEIGHT), width, _HEIGHT), None)


def _anywhere(target: Target, width: float, frame: Rectangle) -> Iterator[Spot]:
    """Yield the last resorts, which are better only than lying on another name."""
    point = next(filter(None, target.points), target.region.middle())
    for y, x in product(range(0, int(frame.height), _HEIGHT), range(0, int(frame.width), 80)):
        yield Spot(_ON_A_NAME / 2, Rectangle(x, y, width, _HEIGHT), point)


def _draw_name(name: str, spot: Spot) -> str:
    tag, text = spot.tag, svg.fitted_text(name, spot.tag, FONT_SIZE, _INK)
    if not spot.point:
        return tag.markup('rx="8" fill="#fff" opacity="0.75"') + f'<g font-style="italic">{text}</g>'
    (x, y), (x0, y0) = spot.point, tag.nearest_to(*spot.point)
    line = f'd="M{x0:.1f} {y0:.1f}L{x:.1f} {y:.1f}"'
    pointer = (
        f'<path {line} stroke="#fff" stroke-width="2.2" opacity="0.6"/>'
        f'<path {line} stroke="{_INK}" stroke-width="0.8"/>'
        f'<circle cx="{x:.1f}" cy="{y:.1f}" r="1.7" fill="{_INK}" stroke="#fff" stroke-width="0.7"/>'
    )
    paper = tag.markup('rx="4" fill="#fff" stroke="#bfc0c4" stroke-width="0.6"')
    return f'<g pointer-events="none">{pointer}</g>{paper}{text}'
