"""A graph's lexicon, which is made when it is first needed, and grows with the graph."""

import threading
from collections.abc import Mapping, Sequence

from reverie_server.graphs.names import Names
from reverie_server.words.lexicon import Lexicon


class Wording:
    """Shared by all the contents of one graph."""

    def __init__(self, synonyms: Mapping[str, Sequence[str]]) -> None:
        self._synonyms = synonyms
        self._lexicon = Lexicon(())
        self._extending = threading.Lock()
        self._covered = 0
        self._preparing = threading.Lock()
        self._prepared = 0

    def lexicon(self, names: Names) -> Lexicon:
        if self._covered < len(names.ranks):
            with self._extending:
                self._lexicon.extend(names.labels[self._covered : len(names.ranks)], self._synonyms)
                self._covered = len(self._lexicon)
        return self._lexicon

    def prepare(self, names: Names, wait: bool) -> None:
        """Have the labels' meanings worked out. That can take minutes, so no caller with a deadline waits."""
        if self._prepared >= len(names.ranks):
            return
        if wait:
            self._prepare(names)
        elif not self._preparing.locked():
            threading.Thread(target=self._prepare, args=[names], name="meaning", daemon=True).start()

    def _prepare(self, names: Names) -> None:
        with self._preparing:
            self.lexicon(names).prepare()
            self._prepared = max(self._prepared, len(names.ranks))
