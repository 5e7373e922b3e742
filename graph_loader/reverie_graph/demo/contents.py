"""Dealing things to the images of a view."""

from collections.abc import Iterable, Sequence
from random import Random

from reverie_graph.demo.notation import COMPANION_CHANCE, ONE_OF, TOGETHER, Line, Thing, View, world

Contents = dict[str, Thing]  # of one image, by label

FEWEST_IMAGES = 3  # that show each thing which a view lists itself, so that no label is lost to chance


def contents_of(view: View) -> list[Contents]:
    """Return what each of the view's images holds.

    Each view has its own seed, so an edit changes no other. Only `random()` is called, since Python
    keeps no other method's results the same between versions.
    """
    images = [{view.place: Thing(view.place)} for _ in range(view.images)]
    seed = f"{view.place} {view.lines[0].things[0].label} {view.images}"
    _deal(view.lines, images, FEWEST_IMAGES, Random(seed))
    return images


def _deal(lines: Iterable[Line], images: Sequence[Contents], fewest: int, rng: Random) -> None:
    for line in lines:
        able = [image for image in images if line.needs in image] if line.needs else images
        if line.manner:
            able = _share(able, line.chance, fewest * (len(line.things) if line.manner == ONE_OF else 1), rng)
        for nth, thing in enumerate(line.things):
            if line.manner == ONE_OF:
                chosen = able[nth :: len(line.things)]
            elif line.manner == TOGETHER:
                chosen = _share(able, COMPANION_CHANCE if nth else 1, fewest, rng)
            else:
                chosen = _share(able, line.chance, fewest, rng)
            if group := world().groups.get(thing.label):
                _deal(group, chosen, 0, rng)
                continue
            for image in chosen:
                image[thing.label] = thing.refining(image[thing.label]) if thing.label in image else thing


def _share(images: Sequence[Contents], chance: float, fewest: int, rng: Random) -> list[Contents]:
    """Return that share of the images, shuffled. It is rounded at random, so a small view keeps its rates."""
    left = list(images)
    wanted = min(max(int(chance * len(left) + rng.random()), fewest), len(left))
    return [left.pop(int(rng.random() * len(left))) for _ in range(wanted)]
