"""What each stated relation means, as linear inequalities on two boxes."""

from collections.abc import Mapping, Sequence
from typing import NamedTuple

import numpy as np

from reverie.layouts import Box
from reverie_server.layout.models import Floats
from reverie_server.layout.things import Stated, Thing

RELATIONS = (
    *("on", "under", "above", "below", "in", "beside", "near", "left of", "right of"),
    *("in front of", "behind", "between", "holding", "wearing", "riding"),
)
SLACK = 1e-6  # by which rounding may miss an inequality

_MARGIN = 0.002  # by which a strict inequality holds
_GAP = 0.2  # the most between two things that are beside or near each other
_TURNED = {
    "right of": "left of",
    "below": "above",
    "behind": "in front of",
    "holding": "held",
    "wearing": "worn",
}


class Rule(NamedTuple):
    """Inequalities between two things: each row, times (the first's box, the second's, 1), is 0 or more."""

    first: Thing
    second: Thing
    rows: Floats


Demand = list[list[Rule]]  # ways to meet it, of which any will do


def shortfall(way: Sequence[Rule], boxes: Mapping[Thing, Box]) -> float:
    """Return how far the boxes are from obeying some rules."""
    values = ((rows @ (*boxes[first], *boxes[second], 1)).tolist() for first, second, rows in way)
    return -sum(min(value, 0) for each in values for value in each)


def demands(stated: Stated) -> list[Demand]:
    """Return all that a relation demands of the boxes."""

    def rule(meaning: str, first: Thing, second: Thing) -> Rule:
        return Rule(first, second, _MEANINGS[meaning])

    relation, found = stated.relation, []
    if relation == "between":
        orders = (stated.others[0], stated.others[-1]), (stated.others[-1], stated.others[0])
        for subject in stated.subjects:
            found.append([[rule("before", a, subject), rule("before", subject, b)] for a, b in orders])
        return found
    for subject, other in stated.pairs():
        if relation == "beside":
            meaning = "close left of" if len(stated.subjects) <= 2 else "left of"  # a crowd cannot be close
            found.append([[rule(meaning, subject, other)], [rule(meaning, other, subject)]])
        elif stated.stands_before(other):
            found.append([[rule("in line", subject, other)]])
        elif relation == "on" and subject.grip(other):
            found.append([[rule("hanging", subject, other)]])
        elif relation in _TURNED:
            found.append([[rule(_TURNED[relation], other, subject)]])
        elif stated.stands_in(subject, other):
            found.append([[rule("amid", subject, other)]])
        else:
            found.append([[rule("on" if relation == "riding" else relation, subject, other)]])
    return found


class _Edges:
    """One box's measures, each as a row of coefficients."""

    def __init__(self, rows: Floats) -> None:
        self.left, self.top, self.right, self.bottom = rows
        self.x, self.y = (self.left + self.right) / 2, (self.top + self.bottom) / 2
        self.width, self.height = self.right - self.left, self.bottom - self.top


def _meanings() -> dict[str, Floats]:
    unit = np.eye(9)
    a, b, margin, gap = _Edges(unit[:4]), _Edges(unit[4:8]), _MARGIN * unit[8], _GAP * unit[8]
    across, down = b.x - a.x, b.y - a.y
    # Left of and above go by the line between the centres, so no two of the four directions hold at once.
    leftwards = [across - down - margin, across + down - margin]
    upwards = [down - across - margin, down + across - margin]
    in_line = [a.x - b.left, b.right - a.x]
    overlapping = [a.right - b.left - margin, b.right - a.left - margin]
    level = [a.bottom - b.top, b.bottom - a.top]
    rows = {
        "left of": leftwards,
        "close left of": [*leftwards, a.right - b.left + gap],
        "before": [across - margin],
        "above": [*upwards, b.top - a.bottom],
        "on": [*in_line, down - margin, a.bottom - b.top],
        "under": [*in_line, -down - margin, a.top - b.top - margin],
        "in": [*in_line, a.y - b.top, b.bottom - a.bottom, b.width - a.width - margin],
        "in line": in_line,
        "hanging": [*in_line, *level],
        "amid": [*in_line, a.bottom - b.top, b.bottom - a.bottom],
        "near": [*(each + margin + gap for each in overlapping), *(each + gap for each in level)],
        "in front of": [*overlapping, a.bottom - b.bottom - margin, b.bottom - a.top + gap],
        "held": [*overlapping, *level],
        "worn": [*in_line, a.bottom - b.top, b.bottom - a.y, b.height - a.height - margin],
    }
    return {name: np.array(each) for name, each in rows.items()}


_MEANINGS = _meanings()
