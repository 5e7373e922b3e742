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
    """Say once why the first command after an install is slow."""
    from numba.core import event

    class Announcer(event.Listener):  # type: ignore[misc]
        said = False

        def on_start(self, _: object) -> None:
            if not Announcer.said:
                Announcer.said = True
                note("Compiling, for about ten seconds. This happens only once.")

        def on_end(self, _: object) -> None:
            pass

    event.register("numba:compile", Announcer())
