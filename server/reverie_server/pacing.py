"""A call's deadline and cancellation, and the turns that keep slow calls from starving quick ones."""

import math
import threading
import time
from collections import deque
from collections.abc import Callable, Hashable
from concurrent import futures
from typing import TypeVar

from reverie.errors import Cancelled, DeadlineExceeded, ResourceExhausted, Unavailable

Result = TypeVar("Result")

QUICK_SECONDS = 0.001  # of processor time
_TURN_SECONDS = 0.02
_NOTICE_SECONDS = 0.1  # how soon a waiting call notices that its caller has gone
_LONGEST_READ_SECONDS = 60
_MOST_KINDS = 10_000


class SlowLane:
    """Lets a few slow calls work at once, in turns, while a bounded queue of them waits."""

    def __init__(self, width: int, queue: int) -> None:
        self._free = width
        self._room = width + queue
        self._waiting: deque[threading.Event] = deque()
        self._lock = threading.Lock()
        self.slow_runs: dict[Hashable, int] = {}  # how many times running a kind of work has been slow

    def admit(self) -> None:
        with self._lock:
            if not self._room:
                raise ResourceExhausted("Too many slow calls are waiting. Try again later.")
            self._room -= 1

    def dismiss(self) -> None:
        with self._lock:
            self._room += 1

    def ask_for_turn(self) -> threading.Event:
        turn = threading.Event()
        with self._lock:
            self._waiting.append(turn)
            self._grant()
        return turn

    def give_up(self, turn: threading.Event) -> None:
        with self._lock:
            if turn.is_set():
                self._free += 1
                self._grant()
            else:
                self._waiting.remove(turn)

    def _grant(self) -> None:
        if self._free and self._waiting:
            self._free -= 1
            self._waiting.popleft().set()


class Call:
    """One call's limits. In process there are none, and one Call can serve for all."""

    def __init__(
        self,
        seconds: float = math.inf,
        is_active: Callable[[], bool] = lambda: True,
        lane: SlowLane | None = None,
    ) -> None:
        self._deadline = time.monotonic() + seconds
        self._is_active = is_active
        self._lane = lane
        self._slow = False
        self._turn: threading.Event | None = None
        self._turn_ends = 0.0
        self._started = self._work_started = time.thread_time() if lane else 0.0
        self._work: Hashable = None

    def expect(self, work: Hashable) -> None:
        """Name the work ahead. If the like has been slow, it waits for a turn before it starts."""
        if self._lane:
            if self._lane.slow_runs.get(work, 0) > 1:  # once may have been a hiccup
                try:
                    self._take_turn(self._lane)
                except ResourceExhausted:
                    self._lane.slow_runs[work] = 1  # or work that has become quick could never show it
                    raise
            self._work, self._work_started = work, time.thread_time()

    def learn(self) -> None:
        """Note whether the work that just ended was slow."""
        if self._lane:
            runs = self._lane.slow_runs
            if time.thread_time() - self._work_started <= QUICK_SECONDS:
                runs.pop(self._work, None)
                return
            if len(runs) > _MOST_KINDS:
                runs.clear()
            runs[self._work] = runs.get(self._work, 0) + 1

    def pace(self) -> None:
        """Between pieces of work: stop if the caller has gone, and take turns once the call is slow."""
        if self._lane and (self._slow or time.thread_time() - self._started > 2 * QUICK_SECONDS):
            self._take_turn(self._lane)

    def rest(self) -> None:
        """Give up the turn, before waiting for anything but the processor."""
        if self._lane and self._turn:
            self._lane.give_up(self._turn)
            self._turn = None

    def finish(self) -> None:
        if self._lane and self._slow:
            self.rest()
            self._lane.dismiss()

    def wait(self, read: "futures.Future[Result]") -> Result:
        """Wait for Neo4j, which may hang, but give up in time for the caller to hear why."""
        self.rest()
        left = min(self._deadline - time.monotonic(), _LONGEST_READ_SECONDS)
        give_up = time.monotonic() + max(0.8 * left, left - 1)
        while not futures.wait([read], min(_NOTICE_SECONDS, give_up - time.monotonic())).done:
            if time.monotonic() >= give_up:
                raise Unavailable("Neo4j did not answer in time.")
            self._check()
        return read.result()

    def _take_turn(self, lane: SlowLane) -> None:
        if self._turn and time.monotonic() < self._turn_ends:
            return
        if not self._slow:
            lane.admit()
            self._slow = True
        self.rest()
        self._check()
        self._turn = lane.ask_for_turn()
        while not self._turn.wait(_NOTICE_SECONDS):
            self._check()
        self._turn_ends = time.monotonic() + _TURN_SECONDS

    def _check(self) -> None:
        if time.monotonic() > self._deadline:
            raise DeadlineExceeded("The deadline passed.")
        if not self._is_active():
            raise Cancelled("The call was cancelled.")


IN_PROCESS = Call()
