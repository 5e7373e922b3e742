"""What reading a corpus kept and dropped, and how its files were understood."""

from collections import Counter
from dataclasses import dataclass, field


@dataclass
class Summary:
    """The readers and the counting fill this in as they go."""

    files: Counter[str] = field(default_factory=Counter)  # by format
    images_read: int = 0
    images_dropped: int = 0  # for too few labels
    labels_read: int = 0
    understood: list[str] = field(default_factory=list)  # what was decided about a file
    counts: Counter[str] = field(default_factory=Counter)  # of things set aside or merged
    warnings: list[str] = field(default_factory=list)

    def count(self, what: str, number: int = 1) -> None:
        if number:
            self.counts[what] += int(number)
