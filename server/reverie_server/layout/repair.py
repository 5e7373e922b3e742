"""Making boxes obey the stated relations, by a linear program, where the search has left one unmet."""

from collections.abc import Sequence

import numpy as np

from reverie.layouts import Box
from reverie_server.layout.statements import SLACK, Demand, Rule, demands, shortfall
from reverie_server.layout.things import Stated, Thing

_COSTS = 1, 1, 4, 4, 2  # of moving right, left, down and up, and of shrinking to nothing
_LIMITS = 2, 2, 2, 2, 0.98
_BACKDROP_COST = 10  # times as much
_MOST_PROGRAMS = 300  # for one layout, which bounds the time that contradictions can take

Boxes = dict[Thing, Box]


def obey(statements: Sequence[Stated], things: Sequence[Thing]) -> list[Stated]:
    """Move the things as little as it takes for the relations to hold, and return those that cannot.

    Each thing follows its parent in `things`. Of relations that contradict each other, the earlier are kept.
    """
    wanted = [demands(stated) for stated in statements]
    every, now = [demand for each in wanted for demand in each], {thing: thing.box for thing in things}
    if not _first_unmet(every, now):
        return []
    program, unmet = _Program(things), []
    kept: list[Demand] = []
    if not (boxes := program.meeting(every)):
        boxes = now
        for stated, each in zip(statements, wanted, strict=True):
            if found := program.meeting(kept + each) if _first_unmet(each, boxes) else boxes:
                boxes, kept = found, kept + each
            else:
                unmet.append(stated)
    for thing, box in boxes.items():
        thing.box = box
    return unmet


def _first_unmet(wanted: Sequence[Demand], boxes: Boxes) -> Demand | None:
    return next((ways for ways in wanted if all(shortfall(way, boxes) > SLACK for way in ways)), None)


class _Program:
    """Moves and shrinks boxes, and keeps their shapes. Each thing has an unknown for each of `_COSTS`."""

    def __init__(self, things: Sequence[Thing]) -> None:
        self._programs = 0
        self._index = {thing: at for at, thing in enumerate(things)}
        self._boxes = np.array([thing.box for thing in things])
        self._costs = np.outer([1 if thing.is_solid else _BACKDROP_COST for thing in things], _COSTS).ravel()
        changes = np.zeros((len(things), 4, len(things), len(_COSTS)))  # in each corner, with each unknown
        for thing, at in self._index.items():
            if not thing.pin:
                left, top, right, bottom = thing.box
                if thing.parent:  # it goes where its parent goes
                    changes[at, :, :, :4] = changes[self._index[thing.parent], :, :, :4]
                changes[at, :, at, :4] = [(1, -1, 0, 0), (0, 0, 1, -1)] * 2
                changes[at, :, at, 4] = (right - left) / 2, bottom - top, (left - right) / 2, 0
        self._changes = changes.reshape(len(things), 4, -1)

        # An inequality is its slope times the unknowns, plus its value now, which must be 0 or more.
        self._slopes = [row for at, sign in enumerate((1, 1, -1, -1)) for row in sign * self._changes[:, at]]
        self._values = [*self._boxes[:, :2].T.ravel(), *1 - self._boxes[:, 2:].T.ravel()]
        sides = np.sqrt((self._boxes[:, 2:] - self._boxes[:, :2]).prod(axis=1))
        for thing, at in self._index.items():
            if thing.first and not (thing.pin or thing.first.pin):  # a label's first object stays its largest
                slope, first = np.zeros(changes.shape[2:]), self._index[thing.first]
                slope[[at, first], 4] = sides[at], -sides[first]
                self._slopes.append(slope.ravel())
                self._values.append(0.9999 * sides[first] - sides[at])

    def meeting(self, wanted: Sequence[Demand]) -> Boxes | None:
        """Return boxes that meet every demand, if there are any."""
        return self._branch([rule for ways in wanted if len(ways) == 1 for rule in ways[0]], wanted)

    def _branch(self, rules: list[Rule], wanted: Sequence[Demand]) -> Boxes | None:
        boxes = self._solve(rules)
        if not boxes or not (ways := _first_unmet(wanted, boxes)):
            return boxes
        rest = [other for other in wanted if other is not ways]
        nearest_first = sorted(ways, key=lambda way: shortfall(way, boxes))
        return next(filter(None, (self._branch(rules + way, rest) for way in nearest_first)), None)

    def _solve(self, rules: Sequence[Rule]) -> Boxes | None:
        from scipy.optimize import linprog  # it is slow to import, and few layouts need it

        self._programs += 1
        if self._programs > _MOST_PROGRAMS:
            return None
        slopes, values = list(self._slopes), list(self._values)
        for first, second, rows in rules:
            both = [self._index[first], self._index[second]]
            slopes += list(rows[:, :8] @ self._changes[both].reshape(8, -1))
            values += list(rows @ (*self._boxes[both].ravel(), 1))
        bounds = [(0, limit) for limit in _LIMITS] * len(self._index)
        result = linprog(self._costs, -np.array(slopes), values, bounds=bounds)
        if not result.success:
            return None
        moved = (self._boxes + self._changes @ result.x).clip(0, 1).tolist()
        return {thing: Box(*moved[at]) for thing, at in self._index.items()}
