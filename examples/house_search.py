"""A robot looks for a toothbrush in simulated houses, with a noisy detector and Reverie's expectations.

python examples/house_search.py [OBJECT] [HOUSES]

From each doorway it glimpses a few things. It then searches the rooms, the most promising first.
Reverie knows half of the demo's images, and the rooms are drawn from the other half. It needs the full
Reverie, for its Engine.
"""

import random
import sys
from statistics import mean

from reverie_server import Engine

ROOMS = [
    "kitchen",
    "living room",
    "dining room",
    "bedroom",
    "bedroom",
    "bathroom",
    "study",
    "hallway",
    "garage",
]
GLIMPSED = 3  # things that the detector really sees from a doorway; it reports as many that are not there

Room = tuple[str, ...]


def glimpse(room: Room, target: str, elsewhere: list[str], rng: random.Random) -> dict[str, float]:
    """Return a detector's confidences, which tend to be higher for what is there. The target is hidden."""
    things = [label for label in room if label != target and label not in ROOMS]
    false = {label: 1 - rng.random() ** 0.5 for label in rng.sample(elsewhere, GLIMPSED) if label not in room}
    return false | {label: rng.random() ** 0.5 for label in rng.sample(things, min(GLIMPSED, len(things)))}


def looks(memory: Engine, target: str, house: list[Room], glimpses: list[dict[str, float]]) -> int:
    """Return how many rooms are searched, the likeliest first, until the target is found."""
    chances = [memory.predict(seen, allow=target)[0].p for seen in glimpses]
    order = sorted(range(len(house)), key=lambda at: -chances[at])
    return next(count for count, at in enumerate(order, 1) if target in house[at])


def main(target: str = "toothbrush", houses: str = "200") -> None:
    with Engine.from_corpus("demo") as world:
        images = [image.labels for image in world.images()]
    known, unseen = images[::2], images[1::2]
    rooms = {kind: [room for room in unseen if kind in room] for kind in ROOMS}
    indoors = [room for each in rooms.values() for room in each]
    if target in ROOMS or not (
        any(target in room for room in indoors) and any(target in room for room in known)
    ):
        sys.exit(f"The demo's houses have no such object as {target!r}.")
    elsewhere = [label for room in indoors for label in room if label != target and label not in ROOMS]

    rng, results = random.Random(0), []
    with Engine.from_label_sets(known) as memory:
        place = memory.predict(target, 1, only="place")[0]
        print(f"The likeliest place for the {target} is the {place.label} ({place.p:.0%}).")
        while len(results) < int(houses):
            house = [rng.choice(rooms[kind]) for kind in rng.sample(ROOMS, len(ROOMS))]
            if any(target in room for room in house):
                detected = [glimpse(room, target, elsewhere, rng) for room in house]
                # With no evidence, every room has the target's base rate.
                ways = [{}] * len(house), [dict.fromkeys(seen, 1.0) for seen in detected], detected
                results.append([looks(memory, target, house, glimpses) for glimpses in ways])
    print(f"Mean looks until it is found, in {houses} houses of {len(ROOMS)} rooms:")
    ways = "by base rates", "trusting every detection", "with the detector's confidences"
    for way, counts in zip(ways, zip(*results, strict=True), strict=True):
        print(f"  {way}: {mean(counts):.2f}")


if __name__ == "__main__":
    main(*sys.argv[1:3])
