"""A picture's names. A thing's name stands clear of it and points at it, and a stuff's name lies on it."""

from collections.abc import Iterable, Iterator, Sequence
from itertools import chain, product
from typing import NamedTuple

from reverie.drawing import svg
from reverie.drawing.svg import Rectangle
from reverie.layouts import LayoutObject

_HEIGHT, _PADDING, _MARGIN = 16, 5, 6
_GAPS = 5, 24, 46, 70, 110, 160  # between a thing and its name
_INK = "#2b2e3a"
# What a name's place costs, in pixels of pointer: to lie on a name, to lie on a thing, and to point at a
# spot that something nearer may hide.
_ON_A_NAME, _ON_A_THING, _HIDDEN = 20_000, 120, 60

_Point = tuple[float, float]
_Spot = tuple[float, Rectangle, _Point | None]  # a cost, a place for a name, and what it points at


class Target(NamedTuple):
    """Something to name."""

    object: LayoutObject
    region: Rectangle  # its name stays outside this
    points: tuple[_Point, ...]  # for a name above, to the left, to the right and below; stuff has none
    solid: bool  # names must not hide it


def draw_names(
    targets: Sequence[Target], caption: Sequence[str], frame: Rectangle, size: int
) -> Iterator[str]:
    """Yield the caption, and a name for each label. The targets are in drawing order."""
    tags = []
    if caption:
        text = svg.shortened(" · ".join(caption), int(frame.width / size) - 2)
        width = size * svg.ems(text) + 2 * _PADDING
        tags.append(Rectangle(_MARGIN, frame.height - _HEIGHT - _MARGIN, width, _HEIGHT))
        paper = tags[0].markup(f'rx="3" fill="{_INK}" opacity="0.6"')
        words = svg.fitted_text(text, tags[0], size, "#fff")
        yield f'<g data-caption="" pointer-events="none">{paper}{words}</g>'
    things = [target.region for target in targets if target.solid]
    chosen: dict[str, int] = {}  # of several of a kind, the first is named, since it is the largest
    for index, (each, *_) in enumerate(targets):
        if each.sort not in svg.CAPTION_SORTS and (each.id == each.label or each.label not in chosen):
            chosen[each.label] = index
    for index in sorted(chosen.values(), key=lambda index: (not targets[index].points, -index)):
        target, name = targets[index], svg.shortened(targets[index].object.label)
        width = size * svg.ems(name) + 2 * _PADDING
        nearer = [other.region for other in targets[index + 1 :] if other.solid]
        near = _beside(target, width, nearer) if target.points else _upon(target.region, width)
        spots = chain(sorted(near, key=lambda spot: spot[0]), _anywhere(target, width, frame))
        tag, point = _best(spots, tags, things, frame)
        tags.append(tag)
        yield svg.name_group(target.object, _draw_tag(name, tag, point, size))


def _best(
    spots: Iterable[_Spot], tags: list[Rectangle], things: list[Rectangle], frame: Rectangle
) -> tuple[Rectangle, _Point | None]:
    least = float("inf")
    for cost, spot, point in spots:
        if cost >= least:
            break
        tag = spot.within(frame)
        cost += sum(_ON_A_NAME * (1 + share) for other in tags if (share := tag.covered_by(other)))
        for thing in things:
            if share := tag.covered_by(thing):
                cost += _ON_A_THING * (share + 5 * thing.covered_by(tag))
        if cost < least:
            least, best = cost, (tag, point)
    return best


def _beside(target: Target, width: float, nearer: list[Rectangle]) -> list[_Spot]:
    x, y, across, down = target.region
    spots: list[_Spot] = []
    for side, point in enumerate(target.points):
        reach = (point[1] - y, point[0] - x, x + across - point[0], y + down - point[1])[side]
        cost = reach + 3 * side + _HIDDEN * any(other.holds(*point) for other in nearer)
        for gap in _GAPS:
            left = (point[0] - width / 2, x - gap - width, x + across + gap, point[0] - width / 2)[side]
            top = (y - gap - _HEIGHT, point[1] - _HEIGHT / 2, point[1] - _HEIGHT / 2, y + down + gap)[side]
            spots.append((cost + gap, Rectangle(left, top, width, _HEIGHT), point))
    return spots


def _upon(region: Rectangle, width: float) -> list[_Spot]:
    """List the places for a stuff's name, away from the edges that it shares with other stuff."""
    x, y, across, down = region
    return [
        (
            column + 8 * row,
            Rectangle(
                x + _MARGIN + a * (across - width - 2 * _MARGIN), y + d * (down - _HEIGHT), width, _HEIGHT
            ),
            None,
        )
        for column, a in enumerate((0.98, 0.02, 0.75, 0.25, 0.5))
        for row, d in enumerate((0.5, 0.2, 0.8))
    ]


def _anywhere(target: Target, width: float, frame: Rectangle) -> Iterator[_Spot]:
    """Yield the last resorts, which are better only than lying on another name."""
    point = target.points[0] if target.points else target.region.middle()
    for y, x in product(range(0, int(frame.height), _HEIGHT), range(0, int(frame.width), 80)):
        yield _ON_A_NAME / 2, Rectangle(x, y, width, _HEIGHT), point


def _draw_tag(name: str, tag: Rectangle, point: _Point | None, size: int) -> str:
    if not point:
        paper = tag.markup('rx="8" fill="#fff" opacity="0.7"')
        return f'{paper}<g font-style="italic">{svg.fitted_text(name, tag, size, _INK)}</g>'
    line = 'd="M{:.1f} {:.1f}L{:.1f} {:.1f}"'.format(*tag.nearest_to(*point), *point)
    return (
        f'<g pointer-events="none"><path {line} stroke="#fff" stroke-width="2.2" opacity="0.6"/>'
        f'<path {line} stroke="{_INK}" stroke-width="0.8"/>'
        f'<circle cx="{point[0]:.1f}" cy="{point[1]:.1f}" r="1.7" fill="{_INK}" '
        'stroke="#fff" stroke-width="0.7"/></g>'
        + tag.markup(
            f'rx="4" fill="#fff" fill-opacity="0.94" stroke="{_INK}" stroke-opacity="0.3" stroke-width="0.6"'
        )
        + svg.fitted_text(name, tag, size, _INK)
    )
