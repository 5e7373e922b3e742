"""Dividing a server among its callers, so that none can crowd the others out."""

import threading
from collections import deque

from reverie.errors import ResourceExhausted

_SHARE = 3  # a caller may hold this many times what is left: a first caller gets three quarters


class Quota:
    """Room for a number of calls, of which no caller gets all."""

    def __init__(self, room: int, what: str, most_each: int | None = None) -> None:
        self._free, self._what = room, what
        self._most_each = most_each or room
        self._held: dict[str, int] = {}
        self._lock = threading.Lock()

    @property
    def is_idle(self) -> bool:
        return not self._held

    def take(self, caller: str) -> None:
        with self._lock:
            held = self._held.get(caller, 0)
            if held >= min(self._most_each, _SHARE * self._free):
                whose = " of yours" if self._free else ""
                raise ResourceExhausted(f"Too many {self._what}{whose} are under way. Try again later.")
            self._held[caller] = held + 1
            self._free -= 1

    def give_back(self, caller: str) -> None:
        with self._lock:
            self._free += 1
            if held := self._held.pop(caller) - 1:
                self._held[caller] = held


class Turns:
    """Lets a few calls work at once. The callers that wait are served in rotation."""

    def __init__(self, width: int) -> None:
        self._free = width
        self._waiting: dict[str, deque[threading.Event]] = {}
        self._lock = threading.Lock()

    def ask(self, caller: str) -> threading.Event:
        """Return an event that is set when the turn begins."""
        turn = threading.Event()
        with self._lock:
            self._waiting.setdefault(caller, deque()).append(turn)
            self._grant()
        return turn

    def give_up(self, caller: str, turn: threading.Event) -> None:
        """End a turn, or stop waiting for it."""
        with self._lock:
            if turn.is_set():
                self._free += 1
                self._grant()
            else:
                self._waiting[caller].remove(turn)
                if not self._waiting[caller]:
                    del self._waiting[caller]

    def _grant(self) -> None:
        if self._free and self._waiting:
            self._free -= 1
            caller = next(iter(self._waiting))
            queue = self._waiting.pop(caller)
            queue.popleft().set()
            if queue:
                self._waiting[caller] = queue  # behind the other callers
