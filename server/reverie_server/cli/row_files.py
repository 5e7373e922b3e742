"""What `load` and `observe --each` share about files without ids."""

from collections.abc import Mapping
from pathlib import Path
from typing import TYPE_CHECKING

from reverie.text import counted
from reverie_server.cli.flags import Flags
from reverie_server.cli.output import note

if TYPE_CHECKING:  # it brings numpy and scipy, which one observation should not wait for
    from reverie_graph.row_ids import Match


def add_row_flags(flags: Flags) -> None:
    choice = flags.add_mutually_exclusive_group()
    for name, meaning in ("new", "holds new images"), ("corrected", "is that file, moved or corrected"):
        said = f"a file without ids, which is like an earlier one, {meaning}"
        choice.add_argument(f"--as-{name}", dest="rows_are", action="store_const", const=name, help=said)


def report_matches(found: Mapping[Path, "Match"]) -> None:
    for path, match in found.items():
        if match.was_rewritten:
            note(f"{path} has changed since it was last given, and its rows are taken as new images.")
        if match.stale:
            note(f"Taking out {counted(len(match.stale), 'earlier row')}, which {path} replaces.")
