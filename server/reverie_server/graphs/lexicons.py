"""A graph's lexicon, which is made when it is first needed, and grows with the graph."""

import atexit
import sys
import threading
from collections.abc import Callable, Mapping, Sequence
from typing import NoReturn

from tqdm import tqdm

from reverie_server.graphs.names import Names
from reverie_server.words.lexicon import Lexicon

_LONGEST_STEP_SECONDS = 3


class Wording:
    """Shared by all the contents of one graph."""

    def __init__(self, synonyms: Mapping[str, Sequence[str]]) -> None:
        self.synonyms = synonyms
        self._lexicon = Lexicon(())
        self._extending = threading.Lock()
        self._covered = 0
        self._preparing = threading.Lock()
        self._prepared = 0

    def lexicon(self, names: Names) -> Lexicon:
        if self._covered < len(names.ranks):
            with self._extending:
                self._lexicon.extend(names.labels[self._covered : len(names.ranks)], self.synonyms)
                self._covered = len(self._lexicon)
        return self._lexicon

    def prepare(self, names: Names, wait: bool) -> None:
        """Have the labels' meanings worked out. That can take minutes, so no caller with a deadline waits."""
        if self._prepared >= len(names.ranks):
            return
        if wait:
            with tqdm(
                desc="Learning what labels mean", unit=" labels", delay=1, leave=False, disable=None
            ) as bar:
                self._prepare(names, lambda done, total: _show(bar, done, total))
        elif not self._preparing.locked():
            threading.Thread(
                target=self._prepare_unless_exiting, args=[names], name="meaning", daemon=True
            ).start()

    def _prepare(self, names: Names, progress: Callable[[int, int], object]) -> None:
        with self._preparing:
            self.lexicon(names).prepare(progress)
            self._prepared = max(self._prepared, len(names.ranks))

    def _prepare_unless_exiting(self, names: Names) -> None:
        """A process that ends while a thread is inside the model aborts, so exiting waits for a pause."""
        exiting, ended = threading.Event(), threading.Event()

        def stop() -> None:
            exiting.set()
            ended.wait(_LONGEST_STEP_SECONDS)

        atexit.register(stop)
        try:
            self._prepare(names, lambda done, total: exiting.is_set() and sys.exit())
        finally:
            ended.set()
            atexit.unregister(stop)


def _show(bar: "tqdm[NoReturn]", done: int, total: int) -> None:
    bar.total = total
    bar.update(done - bar.n)
