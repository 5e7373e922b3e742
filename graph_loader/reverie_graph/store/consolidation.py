"""A consolidation in a child process. Run as a module, this is the child."""

import json
import os
import subprocess
import sys
import threading
from dataclasses import asdict

from reverie_graph import errors
from reverie_graph.errors import StoreError
from reverie_graph.store import publication
from reverie_graph.store.connection import Connection
from reverie_graph.store.settings import Neo4jSettings

_KINDS = errors.StoreUnavailable, errors.GraphBusy, errors.NoSuchGraph, StoreError
_QUICK_DELETION_STEPS = 4  # those of a graph with up to 2,000 images and labels


def consolidate_apart(settings: Neo4jSettings, name: str, insist: bool) -> None:
    """Return once the new load is current. A large old one is deleted afterwards, since that is slow."""
    # -P keeps the working folder's files from being imported. The password travels by pipe, unseen by others.
    command = [sys.executable, "-P", "-m", __name__]
    pipe = subprocess.PIPE
    child = subprocess.Popen(command, stdin=pipe, stdout=pipe, text=True, start_new_session=True)
    assert child.stdin and child.stdout
    try:
        print(json.dumps([asdict(settings), name, insist]), file=child.stdin, flush=True)
        outcome = child.stdout.readline()
    finally:
        threading.Thread(target=child.communicate, daemon=True).start()  # this closes its input first
    if not outcome:
        raise StoreError(
            f"The consolidation of graph {name!r} ended with status {child.wait()}. Nothing is lost."
        )
    if failure := json.loads(outcome):
        raise _KINDS[failure[0]](failure[1])


def _main() -> None:
    settings, name, insist = json.loads(sys.stdin.readline())
    answered = threading.Event()

    def answer(failure: tuple[int, str] | None = None) -> None:
        if not answered.is_set():
            answered.set()
            print(json.dumps(failure), flush=True)

    def answer_before_deleting(phase: str, done: int, total: int) -> None:
        if phase == "deleting" and total > _QUICK_DELETION_STEPS:
            answer()

    def end_if_parent_gives_up() -> None:
        os.read(sys.stdin.fileno(), 1)
        if not answered.is_set():
            os._exit(0)

    threading.Thread(target=end_if_parent_gives_up, daemon=True).start()
    if hasattr(os, "nice") and not insist:
        os.nice(10)  # nobody is waiting for this, so the server's callers come first
    connection = Connection(Neo4jSettings(**settings))
    try:
        publication.consolidate(connection, name, insist, None, answer_before_deleting)
    except StoreError as error:
        answer((next(at for at, kind in enumerate(_KINDS) if isinstance(error, kind)), str(error)))
    answer()
    connection.close()


if __name__ == "__main__":
    _main()
