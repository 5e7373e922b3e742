"""When a writable server consolidates: soon after writes pause, when a backlog grows, and on request."""

import threading
import time
from collections import defaultdict
from dataclasses import dataclass, field
from functools import partial

from reverie_graph.errors import GraphBusy, StoreError, StoreUnavailable
from reverie_graph.source import FORMAT, Head, Load
from reverie_server.graphs.catalogue import Catalogue
from reverie_server.runtime.call import Call
from reverie_server.runtime.logs import log

_PAUSE_SECONDS = 2.0
_RETRY_SECONDS = 10.0
# After a consolidation, a pause starts no other for several times as long as one takes.
_LEAST_REST_SECONDS = 10.0
_REST_SECONDS_AN_EDGE = 1e-4


@dataclass
class _Activity:
    lock: threading.Lock = field(default_factory=threading.Lock)
    sequence: int = -1
    last_write: float = 0.0
    rests_until: float = 0.0
    next_try: float = 0.0
    failure: str = ""


class Consolidator:
    def __init__(self, catalogue: Catalogue) -> None:
        self._catalogue = catalogue
        self._activities: defaultdict[str, _Activity] = defaultdict(_Activity)

    def start(self) -> None:
        threading.Thread(target=self._watch, name="consolidate", daemon=True).start()

    def now(self, name: str, call: Call) -> None:
        """Return when all that was pending has been consolidated."""
        catalogue = self._catalogue
        call.wait(
            catalogue.reads.start("consolidations", partial(self._run, name, insist=True)), patient=True
        )
        catalogue.refresh(call)

    def catch_up(self) -> None:
        """Consolidate the graphs that are overdue. For a process that ends before it would get to them."""
        for follower in self._catalogue.followers.values():
            if follower.head.is_overdue:
                self._run_unasked(follower.head)

    def problems(self) -> list[str]:
        return [
            f"Graph {name!r} serves its observations, but could not consolidate them. {failure}"
            for name, follower in self._catalogue.followers.items()
            if follower.head.needs_recount and (failure := self._activities[name].failure)
        ]

    def _watch(self) -> None:
        catalogue = self._catalogue
        while not catalogue.closed.wait(0.25):
            for name, follower in catalogue.followers.items():
                activity = self._activities[name]
                if self._is_due(follower.head, activity) and not catalogue.reads.outage:
                    threading.Thread(target=self._run_unasked, args=[follower.head], daemon=True).start()

    def _is_due(self, head: Head, activity: _Activity) -> bool:
        now = time.monotonic()
        if head.sequence != activity.sequence:
            activity.sequence, activity.last_write = head.sequence, now
        if not head.needs_recount or activity.lock.locked():
            return False
        has_paused = now > max(activity.rests_until, activity.last_write + _PAUSE_SECONDS)
        return now > activity.next_try and (head.is_overdue or has_paused)

    def _run_unasked(self, head: Head) -> None:
        name = head.load.graph
        activity = self._activities[name]
        try:
            self._run(name, insist=False)
        except (GraphBusy, StoreUnavailable):  # another has the graph, or Neo4j is away: try again soon
            activity.next_try = time.monotonic() + _RETRY_SECONDS
        except (StoreError, OSError) as error:
            activity.failure, activity.next_try = str(error), time.monotonic() + _rest(head)
            log.error("consolidation_failed", graph=name, reason=str(error))

    def _run(self, name: str, insist: bool) -> None:
        activity, source = self._activities[name], self._catalogue.source
        with activity.lock:
            first = head = source.heads().get(name)
            takes_over = insist
            while first and head and _lacks(head.load, first):
                try:
                    source.consolidate(name, insist=takes_over)
                    activity.rests_until = time.monotonic() + _rest(head)
                except GraphBusy:  # whoever has the graph may do the work for us
                    if not insist or self._catalogue.closed.wait(_PAUSE_SECONDS):
                        raise
                head, takes_over = source.heads().get(name), False
            activity.failure = ""


def _lacks(load: Load, head: Head) -> bool:
    """Whether a load lacks what a consolidation of this head gives: its changes, or the latest format."""
    is_outdated = load.has_images and 0 < load.format < FORMAT
    return load.sequence < head.sequence or not load.has_counts or is_outdated


def _rest(head: Head) -> float:
    return max(_LEAST_REST_SECONDS, _REST_SECONDS_AN_EDGE * head.load.edges)
