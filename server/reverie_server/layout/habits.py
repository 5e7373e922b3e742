"""What the demo knows of a thing's habits, for any label that the vocabulary can name."""

from collections import Counter
from collections.abc import Iterable
from functools import cache

from reverie_graph.demo import habits
from reverie_graph.vocabulary import Entry, entry_for, kinds, senses

_STRAY = 0.01  # the share of a thing's images that any other place is taken to have


def usual_count(entry: Entry, company: Iterable[Entry]) -> int:
    return habits().count(_demo_label(entry), map(_demo_label, company))


@cache
def usual_ties(entry: Entry) -> list[tuple[str, str]]:
    """Return how it lies to which other entries, by their names, the commonest first."""
    weights = habits().relations.get(_demo_label(entry), {})
    ties = sorted(weights, key=lambda key: -weights[key])
    found = ((tie, entry_for(other, [entry.word])) for tie, other in ties if other)
    return [(tie, other.name) for tie, other in found if other]


def usual_place(entries: Iterable[Entry]) -> Entry | None:
    """Return the place where these things are likeliest to be together."""
    votes: Counter[str] = Counter()
    for entry in entries:
        votes.update(_places(entry))
    places = (sense for name, _ in votes.most_common() for sense in senses(name) if sense.sort == "place")
    return next(places, None)


@cache
def _places(entry: Entry) -> dict[str, float]:
    """Return a vote for each of a thing's commonest places. Roots let two weak votes beat a strong one."""
    weights = habits().places(_demo_label(entry))
    total = sum(weights.values())
    return {place: (weight / total) ** 0.35 for place, weight in weights.items() if weight > _STRAY * total}


@cache
def _demo_label(entry: Entry) -> str:
    """Return the demo's word for an entry, or else for the nearest thing that it is a kind of."""
    names = (name for each in (entry, *kinds(entry)) for name in each.names)
    return next((name for name in names if name in habits().sights), "")
