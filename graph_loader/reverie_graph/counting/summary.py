"""What reading a corpus kept and dropped, and how its files were understood."""

from collections import Counter
from dataclasses import dataclass, field

from reverie_graph.readers.findings import Counted, Note, Understood


@dataclass
class Summary:
    """The counting fills this in, from the readers' notes and its own."""

    files: Counter[str] = field(default_factory=Counter)  # by format
    images_read: int = 0
    images_dropped: int = 0  # for too few labels
    labels_read: int = 0
    understood: list[str] = field(default_factory=list)  # what was decided about a file
    counts: Counter[str] = field(default_factory=Counter)  # of things set aside or merged
    warnings: list[str] = field(default_factory=list)

    def take(self, note: Note) -> None:
        if not isinstance(note, Counted):
            (self.understood if isinstance(note, Understood) else self.warnings).append(note.text)
        elif note.number:
            self.counts[note.what] += note.number
