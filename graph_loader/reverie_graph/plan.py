"""From what a writer wants to the changes that a graph takes. Neo4j and its twin in memory share this."""

from collections.abc import Collection, Mapping, Sequence
from dataclasses import replace
from itertools import chain, islice
from typing import Protocol

from reverie_graph.changes import Change, Wanted
from reverie_graph.errors import ChangeRefused
from reverie_graph.rules import LabelRules
from reverie_graph.source import Head, Recorded


class Holdings(Protocol):
    """A graph's images, while no other writer can change them."""

    def held(self, ids: Sequence[str]) -> tuple[Mapping[str, Change], Collection[str]]:
        """Return those of these images that the graph holds, and the ids of those that were loaded."""

    def oldest(self, count: int) -> Sequence[str]:
        """Return the ids of so many of its observed images, or of all, from the earliest."""


def planned(head: Head, wanted: Wanted, window: int | None, holdings: Holdings) -> Recorded:
    """Return the changes that are still to be made, and the head that they would leave."""
    window = _checked_window(head, window)
    images = [Change(image, (), forgets=True) if isinstance(image, str) else image for image in wanted]
    held, loaded = holdings.held(list({image.id: None for image in images}))
    if window:
        images = _without_lapsed(images, held.keys() - loaded, loaded, window)
    changes = missing(images, held, head.load.rules)
    unloaded = {change.id for change in changes if change.id in loaded}
    observed = head.observed + sum(change.sign for change in changes) + len(unloaded)
    if window:
        # Remembering the ids of all that a window has let go would take ever more room.
        changes = [replace(c, lapses=True) if c.forgets and c.id not in loaded else c for c in changes]
        changes += _oldest(observed - window, changes, holdings)
        observed = min(observed, window)
    return Recorded(changes, Head(head.load, head.sequence + len(changes), observed, window))


def missing(images: Sequence[Change], held: Mapping[str, Change], rules: LabelRules) -> list[Change]:
    """Return these changes under the graph's rules, less those that are made already."""
    held, changes = dict(held), []
    for image in images:
        if image.forgets:
            if image.id in held:
                changes.append(replace(held.pop(image.id), forgets=True, lapses=image.lapses, synonyms={}))
        elif not (image := image.under(rules)).labels:
            continue
        elif image.id not in held:
            held[image.id] = image
            changes.append(image)
        elif (known := held[image.id].under(rules)) != image:
            what = "boxes" if known.labels == image.labels else "labels"
            raise ChangeRefused(
                f"The image {image.id[:60]!r} is already known, with other {what}. "
                "Give this one another id, or forget that one first."
            )
    return changes


def _checked_window(head: Head, window: int | None) -> int:
    """A window must never take images that were observed, or appended, in the belief that they would stay."""
    if window is None:
        return head.window
    if head.observed > (window if head.window else 0):
        raise ChangeRefused(
            f"Graph {head.load.graph!r} holds {head.observed:,} observed images, which a window of "
            f"{window:,} would let go. Forget them first, or start another graph with that window.",
            "window",
        )
    return window


def _without_lapsed(
    images: list[Change], observed: Collection[str], loaded: Collection[str], window: int
) -> list[Change]:
    """Repeating a batch that is longer than the window must not bring its first images back as the latest."""
    latest = set([image.id for image in images if not image.forgets and image.id not in loaded][-window:])
    if latest.isdisjoint(observed):
        return images
    return [image for image in images if image.forgets or image.id in latest or image.id in loaded]


def _oldest(count: int, changes: Sequence[Change], holdings: Holdings) -> list[Change]:
    """Return the lapsing of so many observed images, the earliest that these changes leave."""
    if count <= 0:
        return []
    latest = {change.id: change for change in changes}
    forgettings = sum(change.forgets for change in changes)
    ids = [id for id in holdings.oldest(count + forgettings) if id not in latest]
    earlier = map(holdings.held(ids)[0].__getitem__, ids)
    going = islice(chain(earlier, (change for change in latest.values() if not change.forgets)), count)
    return [replace(image, forgets=True, lapses=True, synonyms={}) for image in going]
