"""What `load` and `observe --each` share about files without ids."""

import argparse
from collections.abc import Mapping
from pathlib import Path

from reverie_graph.row_ids import Match
from reverie_server.cli.output import counted, note


def add_row_options(parser: argparse.ArgumentParser) -> None:
    choice = parser.add_mutually_exclusive_group()
    for name, meaning in ("new", "holds new images"), ("corrected", "is that file, moved or corrected"):
        choice.add_argument(
            f"--as-{name}",
            dest="rows_are",
            action="store_const",
            const=name,
            help=f"a file without ids, which is like an earlier one, {meaning}",
        )


def report_matches(found: Mapping[Path, Match]) -> None:
    for path, match in found.items():
        if match.was_rewritten:
            note(f"{path} has changed since it was last given, and its rows are taken as new images.")
        if match.stale:
            note(f"Taking out {counted(len(match.stale), 'earlier row')}, which {path} replaces.")
