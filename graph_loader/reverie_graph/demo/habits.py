"""What the demo's source says of each label, without generating any image."""

from collections import defaultdict
from collections.abc import Iterable, Iterator, Mapping, Sequence
from dataclasses import dataclass
from functools import cache
from typing import NamedTuple

from reverie_graph.demo.notation import ALSO, COMPANION_CHANCE, ONE_OF, TOGETHER, Line, Thing, world


class Sight(NamedTuple):
    """What one view of a place holds."""

    place: str
    images: int
    chances: Mapping[str, float]
    things: Mapping[str, Thing]


@dataclass(frozen=True)
class Habits:
    """How many of a label there usually are, in which places, and on or beside what.

    A weight is the number of the demo's images that are expected to show it.
    """

    sights: Mapping[str, Sequence[Sight]]  # by each label that they may hold
    relations: Mapping[str, Mapping[tuple[str, str], float]]  # "cat": {("on", "sofa"): weight}

    def count(self, label: str, company: Iterable[str] = ()) -> int:
        """Return the label's commonest number, in the views that hold most of the company."""
        others = set(company) - {label}
        weights: defaultdict[int, float] = defaultdict(float)
        for sight in self.sights.get(label, ()):
            weight = sight.images * sight.chances[label]
            for other in others:
                weight *= max(sight.chances.get(other, 0), _STRAY_CHANCE)
            weights[sight.things[label].number] += weight
        return max(weights, key=weights.__getitem__, default=1)

    def places(self, label: str) -> dict[str, float]:
        """Return the weight of each place that holds the label, the commonest first."""
        weights: defaultdict[str, float] = defaultdict(float)
        for sight in self.sights.get(label, ()):
            weights[sight.place] += sight.images * sight.chances[label]
        return dict(sorted(weights.items(), key=lambda item: -item[1]))


_STRAY_CHANCE = 0.01  # of a label in a view that does not list it


@cache
def habits() -> Habits:
    """Return the habits of the demo's labels."""
    sights = defaultdict(list)
    relations: defaultdict[str, defaultdict[tuple[str, str], float]] = defaultdict(lambda: defaultdict(float))
    for view in world().views:
        chances: dict[str, float] = {}
        things: dict[str, Thing] = {}
        for thing, chance in _mentions(view.lines, 1, chances):
            things[thing.label] = thing.refining(things.get(thing.label))
            if thing.relation not in ("", ALSO):
                relations[thing.label][thing.relation, thing.holder] += view.images * chance
        chances[view.place] = 1
        things.setdefault(view.place, Thing(view.place))
        sight = Sight(view.place, view.images, chances, things)
        for label in chances:
            sights[label].append(sight)
    return Habits(dict(sights), {label: dict(weights) for label, weights in relations.items()})


def _mentions(
    lines: Iterable[Line], share: float, chances: dict[str, float]
) -> Iterator[tuple[Thing, float]]:
    """Yield each thing with its chance in a share of a view's images, and add that to its label's."""
    for line in lines:
        usual = line.chance * min(share, chances.get(line.needs, 0) if line.needs else 1)
        for nth, thing in enumerate(line.things):
            chance = usual / len(line.things) if line.manner == ONE_OF else usual
            if line.manner == TOGETHER and nth:
                chance *= COMPANION_CHANCE
            if group := world().groups.get(thing.label):
                yield from _mentions(group, chance, chances)
            else:
                chances[thing.label] = 1 - (1 - chances.get(thing.label, 0)) * (1 - chance)
                yield thing, chance
