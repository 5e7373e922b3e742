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
    """Each image's id and labels. Then each box's image, label and corners."""

    ids: list[str]
    labels: list[list[str]]
    box_images: list[int]
    box_labels: list[str]
    corners: Floats  # xmin, ymin, xmax and ymax, as fractions of the image


def generate() -> Images:
    """Return the same images on every call and every platform."""
    labels: list[list[str]] = []
    bodies: list[Body] = []
    boxed: list[str] = []  # every image's labels that have boxes
    links: list[int] = []  # three for each of those: its body, its image and its holder
    for view in world().views:
        images = contents_of(view)
        company = set().union(*images)
        entries = {label: entry_for(label, company) for label in company}
        visible = {label: entry for label, entry in entries.items() if entry and entry.sort not in _UNBOXED}
        known: dict[Thing, int] = {}
        for image in images:
            shown = {label: at for at, label in enumerate(filter(visible.get, image), len(boxed))}
            for label in shown:
                thing = rested(image[label], visible[label], image)
                if thing not in known:
                    known[thing] = len(bodies)
                    bodies.append(body_of(thing, visible[label]))
                links += known[thing], len(labels), shown.get(thing.holder, -1)
            boxed += shown
            labels.append(list(image))
    body_at, image_at, holders = np.array(links, np.intp).reshape(-1, 3).T
    things, corners = boxes_for(np.array(bodies, float)[body_at], image_at, holders)
    ids = [f"{ID_PREFIX}{number:05}" for number in range(1, len(labels) + 1)]
    return Images(ids, labels, image_at[things].tolist(), [boxed[at] for at in things.tolist()], corners)
