"""The demo's images, with their boxes."""

from typing import NamedTuple

import numpy as np

from reverie_graph.demo.boxes import Body, Floats, body_of, boxes_for, rested
from reverie_graph.demo.contents import contents_of
from reverie_graph.demo.notation import Thing, world
from reverie_graph.vocabulary import entry_for

ID_PREFIX = "demo-"
_UNBOXED = ("place", "quality")


class Images(NamedTuple):
    """Each image's labels by its id, and each box with its image's id and its label."""

    labels: dict[str, list[str]]
    boxed: list[tuple[str, str]]
    corners: Floats  # xmin, ymin, xmax and ymax, as fractions of the image


def generate() -> Images:
    """Return the same images on every call and every platform."""
    labels: dict[str, list[str]] = {}
    bodies: list[Body] = []
    named: list[tuple[str, str]] = []
    links: list[int] = []  # three for each boxed label of each image: its body, its image and its holder
    for view in world().views:
        images = contents_of(view)
        company = {label for image in images for label in image}
        entries = {label: entry_for(label, company) for label in company}
        visible = {label: entry for label, entry in entries.items() if entry and entry.sort not in _UNBOXED}
        known: dict[Thing, int] = {}
        for image in images:
            name = f"{ID_PREFIX}{len(labels) + 1:05}"
            shown = {label: at for at, label in enumerate(filter(visible.get, image), len(named))}
            for label in shown:
                thing = rested(image[label], visible[label], image)
                if thing not in known:
                    known[thing] = len(bodies)
                    bodies.append(body_of(thing, visible[label]))
                links += known[thing], len(labels), shown.get(thing.holder, -1)
                named.append((name, label))
            labels[name] = list(image)
    body_at, image_at, holders = np.array(links, np.intp).reshape(-1, 3).T
    things, corners = boxes_for(np.array(bodies, float)[body_at], image_at, holders)
    return Images(labels, [named[at] for at in things.tolist()], corners)
