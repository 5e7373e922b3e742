"""What a graph knows of its past, beside the images that it holds."""

from collections.abc import Iterable
from dataclasses import dataclass, field

from reverie_graph.changes import Change


@dataclass
class History:
    observed: dict[str, int] = field(default_factory=dict)  # by id: its sequence, or 0 before format 3
    forgotten: set[str] = field(default_factory=set)  # ids, which a later load must not bring back unasked
    row_files: dict[str, str] = field(default_factory=dict)  # see `row_ids.full_prefix`, by the load's prefix

    def add(self, changes: Iterable[Change], after: int) -> None:
        """Take in the changes that follow this sequence."""
        for sequence, change in enumerate(changes, after + 1):
            if not change.forgets:
                self.observed[change.id] = sequence
                self.forgotten.discard(change.id)
            else:
                self.observed.pop(change.id, None)
                if not change.lapses:
                    self.forgotten.add(change.id)
