"""A call's deadline and cancellation, and the turns that keep slow calls from starving quick ones."""

import math
import threading
import time
from collections.abc import Callable, Hashable, Iterator, Mapping
from concurrent import futures
from contextlib import contextmanager
from typing import TypeVar

from reverie.errors import Cancelled, DeadlineExceeded, ResourceExhausted, Unavailable
from reverie_server.runtime.quotas import Quota, Turns

Result = TypeVar("Result")

QUICK_SECONDS = 0.001  # of processor time
_ACCIDENTS = 2  # slow runs in a row that quick work may have on a busy machine
_TURN_SECONDS = 0.02
_NOTICE_SECONDS = 0.1  # how soon a waiting call notices that its caller has gone
_LONGEST_READ_SECONDS = 60
_MOST_KINDS = 10_000
_TOO_SLOW = "Neo4j did not answer in time. If a large graph has just been loaded or served, try again soon."


class SlowLane:
    """Where slow calls go. `width` of them work at once, in turns, and up to `room` are let in."""

    def __init__(self, width: int, room: int) -> None:
        self.turns = Turns(width)
        self.quota = Quota(room, "slow calls")
        self.slow_runs: dict[Hashable, int] = {}  # for each kind of work, its slow runs in a row

    def note_run(self, kind: Hashable, seconds: float) -> None:
        if seconds <= QUICK_SECONDS:
            self.slow_runs.pop(kind, None)
            return
        if len(self.slow_runs) > _MOST_KINDS:
            self.slow_runs.clear()
        self.slow_runs[kind] = self.slow_runs.get(kind, 0) + 1


class Call:
    """One call's limits. In process there are none, and one Call can serve for all."""

    def __init__(
        self,
        seconds: float = math.inf,
        is_active: Callable[[], bool] = lambda: True,
        lane: SlowLane | None = None,
        caller: str = "",
        written: Mapping[str, int] | None = None,
    ) -> None:
        self.caller = caller
        self.written = written or {}  # by graph: the sequence of the caller's own latest change
        self.is_in_process = lane is None
        self._deadline = time.monotonic() + seconds
        self._is_active = is_active
        self._lane = lane
        self._slow = False
        self._turn: threading.Event | None = None
        self._turn_ends = 0.0
        self._started = time.thread_time() if lane else 0.0

    @contextmanager
    def working_on(self, *kind: Hashable) -> Iterator[None]:
        """Time a piece of work that cannot pause. If its kind has been slow lately, it waits for a turn."""
        lane = self._lane
        if lane is None:
            yield
            return
        if lane.slow_runs.get(kind, 0) > _ACCIDENTS:
            try:
                self._take_turn(lane)
            except ResourceExhausted:
                # Let the next one run and be timed, in case this kind of work has become quick.
                lane.slow_runs[kind] = _ACCIDENTS
                raise
        started = time.thread_time()
        yield
        lane.note_run(kind, time.thread_time() - started)

    def pace(self) -> None:
        """Between pieces of work: stop if the caller has gone, and take turns once the call is slow."""
        if self._lane and (self._slow or time.thread_time() - self._started > 2 * QUICK_SECONDS):
            self._take_turn(self._lane)

    def rest(self) -> None:
        """Give up the turn, before waiting for anything but the processor."""
        if self._lane and self._turn:
            self._lane.turns.give_up(self.caller, self._turn)
            self._turn = None

    def finish(self) -> None:
        if self._lane and self._slow:
            self.rest()
            self._lane.quota.give_back(self.caller)

    def wait(self, read: "futures.Future[Result]", *, patient: bool = False) -> Result:
        """Wait for Neo4j, which may hang, but give up in time for the caller to hear why.

        A `patient` wait is for work that grows with the whole graph, and is bounded by the deadline alone.
        """
        self.rest()
        left = min(self._deadline - time.monotonic(), math.inf if patient else _LONGEST_READ_SECONDS)
        give_up = time.monotonic() + max(0.8 * left, left - 1)
        while not futures.wait([read], min(_NOTICE_SECONDS, give_up - time.monotonic())).done:
            if time.monotonic() >= give_up:
                raise Unavailable(_TOO_SLOW)
            self._check()
        return read.result()

    @contextmanager
    def in_turn(self, turns: Turns) -> Iterator[None]:
        """Wait for one of some other turns than the processor's, and keep it for the block."""
        self.rest()
        turn = turns.ask(self.caller)
        try:
            while not turn.wait(_NOTICE_SECONDS):
                self._check()
            yield
        finally:
            turns.give_up(self.caller, turn)

    def _take_turn(self, lane: SlowLane) -> None:
        if self._turn and time.monotonic() < self._turn_ends:
            return
        if not self._slow:
            lane.quota.take(self.caller)
            self._slow = True
        self.rest()
        self._check()
        self._turn = lane.turns.ask(self.caller)
        while not self._turn.wait(_NOTICE_SECONDS):
            self._check()
        self._turn_ends = time.monotonic() + _TURN_SECONDS

    def _check(self) -> None:
        if time.monotonic() > self._deadline:
            raise DeadlineExceeded("The deadline passed.")
        if not self._is_active():
            raise Cancelled("The call was cancelled.")


IN_PROCESS = Call()
