"""Showing that a long command is at work."""

import sys
from functools import cache
from typing import Any

from reverie_server.cli.output import note

_PHASES = {
    "reading": "Reading",
    "clearing": "Clearing an unfinished load",
    "labels": "Writing labels",
    "edges": "Writing edges",
    "images": "Writing images",
    "publishing": "Publishing",
    "deleting": "Deleting the old graph",
    "checking": "Checking ids",
    "appending": "Appending",
}
_COMPILED = {"pairs": "the lookups", "solvers": "the solver", "layout": "the layout"}  # by folder


class Progress:
    """A bar for each phase on a terminal; elsewhere, a line as each begins."""

    def __init__(self) -> None:
        self._phase = ""
        self._bar: Any = None

    def __call__(self, phase: str, done: int, total: int) -> None:
        if phase != self._phase:
            self.close()
            self._phase, title = phase, _PHASES.get(phase, phase)
            if sys.stderr.isatty():
                from tqdm import tqdm

                shape = "{desc}: {percentage:3.0f}%|{bar}| {elapsed}<{remaining}"
                self._bar = tqdm(desc=title, total=total, leave=False, bar_format=shape)
            else:
                note(f"{title}…")
        if self._bar is not None:
            self._bar.total = max(total, done)
            self._bar.update(done - self._bar.n)

    def close(self) -> None:
        if self._bar is not None:
            self._bar.close()
            self._bar = None


@cache
def announce_compiling() -> None:
    """Say once why the first command after an install is slow, and name each part as it is compiled."""
    from numba.core import event

    waiting = list(_COMPILED)

    class Announcer(event.Listener):  # type: ignore[misc]
        def on_start(self, started: Any) -> None:
            module = started.data["dispatcher"].py_func.__module__
            for part in [part for part in waiting if f".{part}." in module]:
                if len(waiting) == len(_COMPILED):
                    note("Compiling takes about ten seconds, and happens only once.")
                note(f"Compiling {_COMPILED[part]}…")
                waiting.remove(part)

        def on_end(self, _: object) -> None:
            pass

    event.register("numba:compile", Announcer())
