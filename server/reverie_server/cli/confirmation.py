"""Asking before a graph, or what it has observed, is destroyed."""

import argparse
import sys

from reverie.text import counted
from reverie_graph.source import Head
from reverie_graph.store.claim import Guard
from reverie_graph.store.publication import keep_observed
from reverie_server.cli.output import note


def agrees(question: str) -> bool:
    """Ask, if someone is at a terminal to answer."""
    if not (sys.stdin.isatty() and sys.stderr.isatty()):
        return False
    note(f"{question} [y/N]")
    return sys.stdin.readline().strip().lower() in ("y", "yes")


def observed_guard(head: Head | None, args: argparse.Namespace) -> Guard:
    """Return a guard for the observed images. A yes at a terminal covers only those asked about."""
    agreed = 0
    if head and head.observed:
        images = f"{counted(head.observed, 'observed image')} of graph {head.load.graph!r}"
        if args.discard_observed:
            note(f"Discarding the {images}.")
        elif agrees(f"This destroys the {images}, which may exist nowhere else. Go on?"):
            agreed = head.observed

    def guard(now: Head | None) -> None:
        if now and now.observed > agreed and not args.discard_observed:
            keep_observed(now)

    guard(head)
    return guard
