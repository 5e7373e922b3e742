"""Reading graphs before any call needs them."""

import threading
from collections.abc import Iterator
from contextlib import contextmanager

import numpy as np

from reverie_graph.errors import GraphEdited
from reverie_server.graphs.catalogue.follower import Follower
from reverie_server.runtime.call import IN_PROCESS

_EDGES_A_READ = 50_000  # short reads, so that a caller who needs one of their rows waits little


def warm(followers: list[Follower], room: int, stop: threading.Event) -> None:
    """Read the graphs that fit in so many edges, the smallest first. Then check each against its version."""
    followers = sorted(followers, key=lambda follower: follower.head.load.edges)
    totals = np.cumsum([follower.head.load.edges for follower in followers])
    fitting = [follower for follower, total in zip(followers, totals, strict=True) if total <= room]
    for follower in fitting:
        with _noting_damage(follower):
            read_all(follower, stop)
    for follower in fitting:
        with _noting_damage(follower):
            graph = follower.content(IN_PROCESS)
            graph.meanings.padding(graph.names)
            graph.wording.prepare(graph.names, wait=False)
            follower.check()


def read_all(follower: Follower, stop: threading.Event) -> None:
    """Fill the cache with a whole graph. Hubs come first, because nearly every pool holds them."""
    graph = follower.content(IN_PROCESS)
    missing = graph.rows.table.lacking(np.arange(len(graph.label_images), dtype=np.int32))
    missing = missing[np.argsort(-graph.label_images[missing], kind="stable")]
    done, count = 0, 1
    while done < len(missing) and not stop.is_set():
        indices, newest = missing[done : done + count], graph.rows.shelf.newest
        rows = newest.holding(indices, IN_PROCESS)
        done += count
        length = rows.lengths(indices).mean()
        count = max(1, min(2 * count, int(_EDGES_A_READ / (1 + length))))


@contextmanager
def _noting_damage(follower: Follower) -> Iterator[None]:
    try:
        yield
    except GraphEdited as damage:
        follower.damage = damage
    except Exception:  # warming only saves time: a call meets the same fault, and reports it
        pass
